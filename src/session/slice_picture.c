#include "session/slice_picture.h"

#include "base/common.h"
#include "session/slice_layers.h"

#include <opalray/threads.h>

#include <stdatomic.h>
#include <stdlib.h>

enum { BAND_ROWS = SLICE_BAND_ROWS, KNOWN_LABELS = 256 };

typedef struct painter {
    const slice_request *request;
    const picture *out;
    slice_layers layers;
    int apron;           // pixels around a band that an outline looks at
    const bool *is_kept; // for each band that has progress, or NULL
    atomic_flag has_failed;
    opr_error failure;
} painter;

// Some rows of the picture, and room for their values.
typedef struct band {
    const painter *by;
    int bottom, rows;
    double *values, *spare;
    size_t *pending; // its own count, or NULL
} band;

// ---- Sampling ----

static opr_lattice lattice_of(const band *self, const opr_matrix *from_world, int apron)
{
    const camera *eye = self->by->request->eye;
    const picture *out = self->by->out;
    const double pixel = eye->ortho_height / out->height;
    opr_lattice made = {.width = out->width + 2 * apron,
                        .height = self->rows + 2 * apron,
                        .is_picture = true,
                        .pending = self->pending};
    double first[3];
    advance(eye->target, eye->right, (0.5 - apron - out->width / 2.0) * pixel, first);
    advance(first, eye->up, (self->bottom + 0.5 - apron - out->height / 2.0) * pixel, first);
    opr_matrix_map_point(from_world, first, made.first);
    opr_matrix_map_direction(from_world, eye->right, made.across);
    opr_matrix_map_direction(from_world, eye->up, made.up);
    for (int i = 0; i < 3; i++) {
        made.across[i] *= pixel;
        made.up[i] *= pixel;
    }
    return made;
}

// The planes of a slab, a voxel apart and counted from its middle, as far as the volume reaches. A
// large pyramid is read at the level of the pixels, so its planes are no closer than half of one.
static double find_slab(const slice_request *request, const document_volume *item, double pixel_mm,
                        int ends[2])
{
    const double *back = request->eye->back, half = request->doc->settings.slices.slab / 2;
    const opr_matrix to_index = opr_matrix_inverse(document_volume_grid(item));
    const bounds box = document_volume_bounds(item);
    double rates[3];
    opr_matrix_map_direction(&to_index, back, rates);
    const double step =
        fmax(1 / length_of(rates), opr_volume_summary_level(item->volume) ? pixel_mm / 2 : 0);
    const double middle = dot(request->eye->target, back);
    const double low = -bounds_reach(box, (double[]){-back[0], -back[1], -back[2]}) - middle;
    ends[0] = (int)ceil(clamp(fmax(low, -half) / step - 1e-6, -1e9, 1e9));
    ends[1] =
        (int)floor(clamp(fmin(bounds_reach(box, back) - middle, half) / step + 1e-6, -1e9, 1e9));
    return step;
}

static void keep_extremes(const band *self, int sign, int count)
{
    for (int i = 0; i < count; i++) {
        const double kept = self->values[i], next = self->spare[i];
        if (isnan(kept) || (sign ? sign * next > sign * kept : fabs(next) > fabs(kept)))
            self->values[i] = next;
    }
}

// Labels come with an apron, and only from the middle of a slab.
static opr_status sample_band(const band *self, const slice_layer *layer, opr_error *err)
{
    const slice_request *request = self->by->request;
    const bool has_labels = layer->kind == LAYER_LABELS;
    const opr_matrix from_world = opr_matrix_inverse(document_volume_pose(layer->item));
    const opr_lattice middle = lattice_of(self, &from_world, has_labels ? self->by->apron : 0);
    OPR_TRY(opr_volume_sample_lattice(layer->volume, layer->channel, layer->frame, layer->sampling,
                                      &middle, self->values, err));
    if (has_labels || request->doc->settings.slices.slab == 0)
        return OPR_OK;
    int ends[2];
    double back[3];
    const double step =
        find_slab(request, layer->item, request->eye->ortho_height / self->by->out->height, ends);
    opr_matrix_map_direction(&from_world, request->eye->back, back);
    for (int plane = ends[0]; plane <= ends[1]; plane++) {
        opr_lattice beside = middle;
        advance(middle.first, back, plane * step, beside.first);
        OPR_TRY(opr_volume_sample_lattice(layer->volume, layer->channel, layer->frame,
                                          layer->sampling, &beside, self->spare, err));
        keep_extremes(self, layer->slab_sign, middle.width * middle.height);
    }
    return OPR_OK;
}

// ---- Painting ----

static void paint_values(const band *self, const slice_layer *layer)
{
    const bool logarithmic = layer->logarithmic;
    const bool is_first = layer == self->by->layers.all;
    const double low = logarithmic ? log(layer->span[0]) : layer->span[0];
    const double per_value =
        LAYER_BINS / ((logarithmic ? log(layer->span[1]) : layer->span[1]) - low);
    uint8_t *pixel = picture_at(self->by->out, 0, self->bottom);
    for (int i = 0; i < self->rows * self->by->out->width; i++, pixel += 4) {
        const double value = self->values[i];
        if (isnan(value))
            continue;
        const double place = ((logarithmic ? log(value) : value) - low) * per_value;
        const uint8_t *color = layer->colors[place > 0 ? 1 + (int)clamp(place, 0, LAYER_BINS) : 0];
        if (layer->kind == LAYER_OVERLAY)
            cover_pixel(pixel, color);
        else if (is_first)
            memcpy(pixel, color, 4);
        else
            for (int c = 0; c < 4; c++)
                pixel[c] = (uint8_t)(pixel[c] + color[c] - pixel[c] * color[c] / 255);
    }
}

typedef struct known_label {
    int64_t label; // 0 has no colour
    uint8_t color[4];
} known_label;

static const uint8_t *color_of_label(const slice_layer *layer, int64_t label,
                                     known_label known[KNOWN_LABELS])
{
    known_label *own = &known[label & (KNOWN_LABELS - 1)];
    if (own->label == label)
        return own->color;
    double rgba[4] = {0, 0, 0, 1};
    opr_volume_label(layer->volume, layer->channel, label, rgba);
    const double opacity = label_map_colors(&layer->labels, label, rgba) ? layer->label_opacity : 0;
    own->label = label;
    for (int c = 0; c < 4; c++)
        own->color[c] = (uint8_t)lround(255 * rgba[c] * opacity);
    return own->color;
}

// An outline lies within its label.
static void paint_labels(const band *self, const slice_layer *layer)
{
    const picture *out = self->by->out;
    const ptrdiff_t apron = self->by->apron, pitch = out->width + 2 * apron;
    known_label known[KNOWN_LABELS] = {0};
    for (int y = 0; y < self->rows; y++)
        for (int x = 0; x < out->width; x++) {
            const double *at = self->values + (y + apron) * pitch + x + apron;
            if (*at == 0 || !(fabs(*at) < 0x1p62) ||
                (layer->item->settings.outlines_labels && *at == at[apron] && *at == at[-apron] &&
                 *at == at[apron * pitch] && *at == at[-apron * pitch]))
                continue;
            cover_pixel(picture_at(out, x, self->bottom + y),
                        color_of_label(layer, (int64_t)*at, known));
        }
}

static opr_status paint_layers(const band *self, opr_error *err)
{
    const slice_layers *layers = &self->by->layers;
    const uint8_t ground[4] = {0, 0, 0, self->by->request->is_cut_out ? 0 : 255};
    uint8_t *pixels = picture_at(self->by->out, 0, self->bottom);
    for (ptrdiff_t i = 0; i < (ptrdiff_t)self->rows * self->by->out->width; i++)
        memcpy(pixels + 4 * i, ground, 4);
    for (const slice_layer *layer = layers->all; layer < layers->all + layers->count; layer++) {
        OPR_TRY(sample_band(self, layer, err));
        (layer->kind == LAYER_LABELS ? paint_labels : paint_values)(self, layer);
    }
    return OPR_OK;
}

static void paint_band(void *user, size_t index)
{
    painter *self = user;
    slice_progress *progress = index < MOST_SLICE_BANDS ? self->request->progress : NULL;
    if (progress && self->is_kept && self->is_kept[index])
        return;
    const int bottom = (int)index * BAND_ROWS, left = self->out->height - bottom;
    const size_t count =
        (size_t)(self->out->width + 2 * self->apron) * (size_t)(BAND_ROWS + 2 * self->apron);
    double *room = malloc(2 * count * sizeof *room);
    size_t pending = 0;
    opr_error err;
    const opr_status status =
        room ? paint_layers(&(band){self, bottom, left < BAND_ROWS ? left : BAND_ROWS, room,
                                    room + count, progress ? &pending : NULL},
                            &err)
             : opr_fail_memory(&err, 2 * count * sizeof *room, "a slice");
    if (status != OPR_OK && !atomic_flag_test_and_set(&self->has_failed))
        self->failure = err;
    if (progress)
        progress->is_sharp[index] = status == OPR_OK && !pending;
    free(room);
}

static opr_status paint_volumes(painter *self, opr_error *err)
{
    OPR_TRY(slice_layers_list(self->request->doc, &self->layers, err));
    for (int i = 0; i < self->layers.count; i++) { // so that no band waits for a whole file
        const slice_layer *layer = &self->layers.all[i];
        OPR_TRY(opr_volume_sample_lattice(layer->volume, layer->channel, layer->frame,
                                          layer->sampling, &(opr_lattice){.width = 0}, &(double){0},
                                          err));
    }
    opr_parallel_for((size_t)(self->out->height + BAND_ROWS - 1) / BAND_ROWS, 1, paint_band, self);
    return self->failure.status ? OPR_FAIL(err, self->failure.status, "%s", self->failure.message)
                                : OPR_OK;
}

// ---- Meshes ----

// Takes a mesh's vertices to the picture's pixels, and to pixels in front of its plane.
static opr_matrix pose_on_slice(const camera *eye, const document_mesh *item, const picture *out)
{
    const double *const axes[3] = {eye->right, eye->up, eye->back};
    const double per_mm = out->height / eye->ortho_height;
    const double middle[3] = {out->width / 2.0, out->height / 2.0, 0};
    opr_matrix world = document_mesh_pose(item), made = OPR_IDENTITY;
    advance(world.m + 12, eye->target, -1, world.m + 12);
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 3; axis++)
            made.m[4 * axis + i] = dot(axes[i], world.m + 4 * axis) * per_mm;
        made.m[12 + i] = dot(axes[i], world.m + 12) * per_mm + middle[i];
    }
    return made;
}

static void add_outline(const slice_request *request, int index, const picture *out)
{
    const document_mesh *item = &request->doc->meshes[index];
    const opr_mesh *mesh = &item->data->mesh;
    const opr_matrix to_slice = pose_on_slice(request->eye, item, out);
    double color[4] = {0, 0, 0, 1}, p[3][3], ends[2][2];
    document_mesh_color(item, index, color);
    for (size_t i = 0; i < mesh->vertex_count && !mesh->triangle_count; i++) {
        map_vertex(&to_slice, mesh->offsets + 3 * i, *p);
        if (fabs(p[0][2]) < request->line_pixels)
            draw_line(out, *p, *p, 2 * request->line_pixels, color);
    }
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        int found = 0;
        for (size_t i = 0; i < 3; i++)
            map_vertex(&to_slice, mesh->offsets + 3 * (size_t)mesh->indices[3 * t + i], p[i]);
        for (int i = 0; i < 3; i++) {
            const double *a = p[i], *b = p[(i + 1) % 3];
            if ((a[2] > 0) == (b[2] > 0))
                continue;
            for (int c = 0; c < 2; c++)
                ends[found][c] = a[c] + (b[c] - a[c]) * a[2] / (a[2] - b[2]);
            found++;
        }
        if (found == 2)
            draw_line(out, ends[0], ends[1], request->line_pixels, color);
    }
}

static opr_status paint_all(const slice_request *request, const bool *is_kept, const picture *out,
                            opr_error *err)
{
    painter *self = malloc(sizeof *self); // its tables are large, and few are used
    if (!self)
        return opr_fail_memory(err, sizeof *self, "a slice");
    self->request = request;
    self->out = out;
    self->apron = (int)clamp(round(request->line_pixels), 1, 64);
    self->failure.status = OPR_OK;
    self->is_kept = is_kept;
    atomic_flag_clear(&self->has_failed);
    const opr_status status = paint_volumes(self, err);
    free(self);
    OPR_TRY(status);
    for (int i = 0; i < request->doc->mesh_count && !request->is_cut_out; i++)
        if (document_mesh_is_visible(&request->doc->meshes[i]))
            add_outline(request, i, out);
    return OPR_OK;
}

// Tries the first few coarse bands again. The others must not get their outlines twice.
static opr_status paint_more(const slice_request *request, int bands, const picture *out,
                             opr_error *err)
{
    const slice_progress *progress = request->progress;
    bool is_kept[MOST_SLICE_BANDS] = {false};
    for (int i = 0, tried = 0; i < bands; i++)
        is_kept[i] = progress->is_sharp[i] || tried++ >= progress->at_once;
    const size_t row_bytes = 4 * (size_t)out->width;
    picture before;
    OPR_TRY(picture_create(&before, out->width, out->height, err));
    memcpy(before.pixels, out->pixels, row_bytes * (size_t)out->height);
    const opr_status status = paint_all(request, is_kept, out, err);
    for (int y = 0; y < out->height && y < BAND_ROWS * bands; y++)
        if (is_kept[y / BAND_ROWS])
            memcpy(picture_at(out, 0, y), picture_at(&before, 0, y), row_bytes);
    picture_release(&before);
    return status;
}

// While no band gets sharp, they may be pushing each other's voxels out, so fewer are tried.
opr_status slice_picture(const slice_request *request, const picture *out, opr_error *err)
{
    slice_progress *progress = request->progress;
    if (!progress)
        return paint_all(request, NULL, out, err);
    const int bands = (int)fmin(ceil((double)out->height / BAND_ROWS), MOST_SLICE_BANDS);
    const int before = progress->pending;
    const opr_status status =
        before ? paint_more(request, bands, out, err) : paint_all(request, NULL, out, err);
    progress->pending = 0;
    for (int i = 0; i < bands; i++)
        progress->pending += !progress->is_sharp[i];
    const int more = before ? 2 * progress->at_once : bands;
    progress->at_once =
        (int)clamp(progress->pending == before ? progress->at_once / 2 : more, 1, bands);
    return status;
}
