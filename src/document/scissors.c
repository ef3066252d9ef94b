// Each outline is filled into a stencil in the plane of its view, and each voxel looks itself up in
// those. The mask is a volume with a reader, so it is paged where its scan is, with the same
// levels.
#include "document/scissors.h"

#include "base/common.h"
#include "base/level.h"
#include "base/vector.h"
#include "document/outline.h"
#include "document/shared.h"

#include <stdlib.h>

enum {
    SIDE = 1024,        // of a stencil, which spans its outline
    CUT_LABEL = -30000, // beside the volume's own labels, with which it mostly fits 16 bits
};

typedef struct stencil {
    double rows[3][4]; // from the volume's space to x, y and w, with the stencil at x/w and y/w
    bool keeps;
    uint8_t inside[SIDE][SIDE];
} stencil;

typedef struct masker {
    volume_source *scan;
    label_map *labels; // may be NULL
    scissor_settings made_as;
    int count;
    stencil stencils[];
} masker;

// ---- Stencils ----

static void project(const stencil *self, const double p[3], double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = dot(self->rows[i], p) + self->rows[i][3];
}

// Looks from the eye at the middle of the points.
static void aim(stencil *self, const double eye[4], double points[][3], int count)
{
    double middle[3] = {0, 0, 0}, *ahead = self->rows[2];
    for (int i = 0; i < count; i++)
        advance(middle, points[i], 1.0 / count, middle);
    const bool is_parallel = eye[3] == 0;
    advance(is_parallel ? (double[3]){0} : middle, eye, -1, ahead);
    normalize(ahead);
    cross(ahead, world_axes[fabs(ahead[2]) < 0.9 ? 2 : 1], self->rows[0]);
    cross(ahead, self->rows[0], self->rows[1]);
    for (int i = 0; i < 3; i++)
        self->rows[i][3] = -dot(self->rows[i], is_parallel ? middle : eye);
    if (is_parallel)
        memcpy(ahead, (double[]){0, 0, 0, 1}, sizeof self->rows[2]);
}

// By the even-odd rule: each edge turns over what lies to its right.
static void fill(stencil *self, double corners[][2], int count)
{
    for (int i = 0; i < count; i++) {
        const double *a = corners[i], *b = corners[(i + 1) % count];
        for (int y = 0; y < SIDE; y++)
            if ((a[1] > y + 0.5) != (b[1] > y + 0.5)) {
                const double x = a[0] + (b[0] - a[0]) * (y + 0.5 - a[1]) / (b[1] - a[1]);
                for (int n = (int)clamp(x + 0.5, 0, SIDE); n < SIDE; n++)
                    self->inside[y][n] ^= 1;
            }
    }
}

// False if the eye does not have an area of the outline in front of it.
static bool make_stencil(stencil *self, const outline *drawn)
{
    double points[MAX_OUTLINE_POINTS][3], corners[MAX_OUTLINE_POINTS][2];
    const int count = outline_parse(drawn->points, points);
    aim(self, drawn->eye, points, count);
    bounds box = empty_bounds;
    for (int i = 0; i < count; i++) {
        double seen[3];
        project(self, points[i], seen);
        if (!(seen[2] > 0))
            return false;
        bounds_include(&box, (double[]){corners[i][0] = seen[0] / seen[2],
                                        corners[i][1] = seen[1] / seen[2], 0});
    }
    for (int axis = 0; axis < 2; axis++) {
        const double scale = SIDE / (box.high[axis] - box.low[axis]);
        if (!isnormal(scale))
            return false;
        for (int i = 0; i < 4; i++)
            self->rows[axis][i] = (self->rows[axis][i] - box.low[axis] * self->rows[2][i]) * scale;
        for (int i = 0; i < count; i++)
            corners[i][axis] = (corners[i][axis] - box.low[axis]) * scale;
    }
    fill(self, corners, count);
    return true;
}

// ---- The mask ----

static void cut_row(const stencil *self, const opr_lattice *row, double *labels)
{
    double seen[3], step[3];
    project(self, row->first, seen);
    for (int i = 0; i < 3; i++)
        step[i] = dot(self->rows[i], row->across);
    for (int n = 0; n < row->width; n++) {
        const double per_w = 1 / (seen[2] + n * step[2]);
        const double x = (seen[0] + n * step[0]) * per_w, y = (seen[1] + n * step[1]) * per_w;
        const bool is_inside =
            per_w > 0 && x >= 0 && x < SIDE && y >= 0 && y < SIDE && self->inside[(int)y][(int)x];
        labels[n] = is_inside == self->keeps ? labels[n] : CUT_LABEL;
    }
}

typedef struct mask_job {
    const masker *from;
    const opr_region *region;
    void *voxels;
    opr_matrix grid; // from the indices of the region's level
} mask_job;

static void make_row(void *user, size_t index)
{
    enum { RUN = 1024 };
    const mask_job *job = user;
    const masker *self = job->from;
    const int64_t *origin = job->region->origin, *size = job->region->size;
    const opr_matrix grid = job->grid;
    const int64_t y = origin[1] + (int64_t)index % size[1],
                  z = origin[2] + (int64_t)index / size[1];
    for (int64_t x = 0; x < size[0]; x += RUN) {
        opr_lattice row = {.across = {grid.m[0], grid.m[1], grid.m[2]},
                           .width = size[0] - x < RUN ? (int)(size[0] - x) : RUN,
                           .height = 1};
        opr_matrix_map_point(&grid, (double[]){(double)(origin[0] + x), (double)y, (double)z},
                             row.first);
        double labels[RUN] = {0};
        if (self->labels) // which have been loaded, so this cannot fail
            opr_volume_sample_lattice(self->labels->map.volume, self->labels->map.channel,
                                      job->region->frame, OPR_SAMPLING_NEAREST, &row, labels, NULL);
        for (int i = 0; i < self->count; i++)
            cut_row(&self->stencils[i], &row, labels);
        const size_t first = index * (size_t)size[0] + (size_t)x;
        for (size_t i = 0; i < (size_t)row.width; i++)
            if (self->labels)
                ((int32_t *)job->voxels)[first + i] =
                    fabs(labels[i]) <= INT32_MAX ? (int32_t)lround(labels[i]) : 0;
            else
                ((uint8_t *)job->voxels)[first + i] = labels[i] == CUT_LABEL;
    }
}

static opr_status read_mask(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const masker *self = user;
    if (self->labels)
        OPR_TRY(opr_volume_load(self->labels->map.volume, self->labels->map.channel, region->frame,
                                err));
    const opr_volume *scan = self->scan->volume;
    const opr_level *level = opr_volume_level(scan, region->level);
    const opr_matrix grid =
        opr_matrix_multiply(opr_matrix_of(opr_volume_header(scan)->index_to_lps),
                            opr_level_to_finest(level->scale, level->shift));
    opr_parallel_for((size_t)(region->size[1] * region->size[2]), 64, make_row,
                     &(mask_job){self, region, voxels, grid});
    return OPR_OK;
}

static void release_masker(void *user)
{
    masker *self = user;
    shared_drop(self->labels);
    shared_drop(self->scan);
    free(self);
}

static opr_status create_volume(masker *self, opr_volume **out, opr_error *err)
{
    const scissor_settings *given = &self->made_as;
    for (int i = 0; i < self->count; i++) {
        const bool keeps = self->stencils[i].keeps = i >= given->hidden.count;
        if (!make_stencil(&self->stencils[i], keeps ? &given->kept.items[i - given->hidden.count]
                                                    : &given->hidden.items[i]))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "an outline of the `scissors` has no area, or lies around its eye; "
                            "draw it again");
    }
    const opr_volume_params *scan = opr_volume_header(self->scan->volume);
    const opr_volume_params *labels =
        self->labels ? opr_volume_header(self->labels->map.volume) : NULL;
    if (labels && labels->streamed)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "`scissors` cannot cut a volume whose labels are streamed; raise the "
                        "memory budget, or cut with `crop` and `clip`");
    opr_volume_params *header =
        opr_volume_params(.size = {scan->size[0], scan->size[1], scan->size[2]},
                          .type = labels ? OPR_I32 : OPR_U8, .frames = labels ? labels->frames : 1,
                          .read = read_mask, .release = release_masker, .user = self,
                          .memory_budget = scan->memory_budget, .team = scan->team);
    opr_level levels[OPR_MAX_LEVELS];
    for (const opr_level *level;
         (level = opr_volume_level(self->scan->volume, header->level_count));)
        levels[header->level_count++] = *level;
    header->levels = levels;
    header->keeps_level = scan->keeps_level;
    header->concurrent = true;
    memcpy(header->index_to_lps, scan->index_to_lps, sizeof header->index_to_lps);
    return opr_volume_create(header, out, err);
}

static opr_status make_mask(volume_source *scan, label_map *labels,
                            const scissor_settings *settings, volume_source **out, opr_error *err)
{
    const int count = settings->hidden.count + settings->kept.count;
    const size_t bytes = sizeof(masker) + (size_t)count * sizeof(stencil);
    masker *self = calloc(1, bytes);
    if (!self)
        return opr_fail_memory(err, bytes, "the scissors");
    *self = (masker){shared_hold(scan), shared_hold(labels), *settings, count};
    opr_volume *volume = NULL;
    const opr_status status = create_volume(self, &volume, err);
    if (status != OPR_OK) {
        release_masker(self);
        return status;
    }
    return volume_source_wrap(volume, volume, out, err);
}

// ---- The map ----

static bool are_same_outlines(const outline_list *a, const outline_list *b)
{
    bool are_same = a->count == b->count;
    for (int i = 0; i < a->count && are_same; i++)
        are_same = is_same_text(a->items[i].points, b->items[i].points) &&
                   distance_between(a->items[i].eye, b->items[i].eye) == 0 &&
                   a->items[i].eye[3] == b->items[i].eye[3];
    return are_same;
}

static bool still_serves(const scissor_map *older, const volume_source *scan,
                         const label_map *labels, const scissor_settings *settings)
{
    const masker *made = opr_volume_header(older->mask->volume)->user;
    return made->scan == scan &&
           (made->labels && labels ? made->labels->map.volume == labels->map.volume &&
                                         made->labels->map.channel == labels->map.channel
                                   : made->labels == labels) &&
           are_same_outlines(&made->made_as.hidden, &settings->hidden) &&
           are_same_outlines(&made->made_as.kept, &settings->kept);
}

static void destroy(void *object)
{
    scissor_map *self = object;
    shared_drop(self->mask);
    free(self->styles);
}

static opr_status add_styles(scissor_map *self, const label_map *labels, opr_error *err)
{
    const size_t count = labels ? labels->map.style_count : 0;
    self->styles = calloc(count + 1, sizeof *self->styles);
    if (!self->styles)
        return opr_fail_memory(err, count * sizeof *self->styles, "the labels' styles");
    for (size_t i = 0; i < count; i++)
        self->styles[i] = labels->styles[i];
    self->styles[count] =
        (opr_label_style){.label = labels ? CUT_LABEL : 1, .effect = OPR_LABEL_HIDDEN};
    self->map = *opr_label_map(.volume = self->mask->volume, .styles = self->styles,
                               .style_count = count + 1,
                               .others = labels ? labels->map.others : OPR_LABEL_PLAIN);
    return OPR_OK;
}

opr_status scissor_map_load(const scissor_map *older, volume_source *scan, label_map *labels,
                            const scissor_settings *settings, scissor_map **out, opr_error *err)
{
    *out = NULL;
    if (!scissors_have_cut(settings))
        return OPR_OK;
    scissor_map *self = *out = shared_create(sizeof *self, destroy);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "the scissors");
    if (older && still_serves(older, scan, labels, settings))
        self->mask = shared_hold(older->mask);
    else
        OPR_TRY(make_mask(scan, labels, settings, &self->mask, err));
    return add_styles(self, labels, err);
}
