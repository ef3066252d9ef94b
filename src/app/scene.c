#include "app/scene.h"

#include "app/demo.h"
#include "app/report.h"
#include "util/common.h"

#include <math.h>

// Cool colours, which stand out from the warm ones of most transfer functions.
static const float palette[][3] = {
    {0.35F, 0.70F, 0.95F}, {0.40F, 0.85F, 0.55F}, {0.72F, 0.58F, 0.98F}, {0.95F, 0.85F, 0.30F}};

opr_status identify_file(const volume_settings *file, opr_file_kind *kind, opr_error *err)
{
    const opr_format *format = NULL;
    if (!file->raw_size[0] && !file->raw_type)
        OPR_TRY(opr_file_identify(file->path, &format, err));
    *kind = format ? format->kind : OPR_FILE_VOLUME;
    return OPR_OK;
}

opr_status open_volume(const volume_settings *file, opr_log log, opr_volume **out, opr_error *err)
{
    opr_open_params *params =
        opr_open_params(.raw_offset = file->raw_offset, .raw_type = (opr_type)file->raw_type,
                        .raw_big_endian = file->raw_big_endian, .log = log, .series = file->series,
                        .array = file->array, .level = file->level, .progress = file->progress);
    for (int axis = 0; axis < 3; axis++) {
        params->spacing_mm[axis] = file->spacing_mm[axis];
        params->raw_size[axis] = file->raw_size[axis];
    }
    return opr_volume_open(file->path, params, out, err);
}

opr_status open_mesh(const mesh_settings *file, opr_log log, opr_mesh **out, opr_error *err)
{
    opr_mesh_params *params =
        opr_mesh_params(.log = log, .space = (opr_space)file->space, .unit_mm = file->scale);
    memcpy(params->transform, file->transform.matrix, sizeof params->transform);
    if (file->transform.file)
        OPR_TRY(opr_transform_load(file->transform.file, params->transform, err));
    return opr_mesh_load(file->path, params, out, err);
}

// ---- Meshes that miss the volume ----

// Another way to read a mesh's coordinates.
typedef struct reading {
    double factor;
    bool other_space;
} reading;

static double diagonal(const double low[3], const double high[3])
{
    return hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
}

// The share of the mesh that would lie in the box, from a sample of its vertices.
static double share_inside(const opr_mesh *mesh, reading as, const bounds *box)
{
    const size_t count = mesh->indices ? 3 * mesh->triangle_count : mesh->vertex_count;
    const size_t stride = count / 4096 + 1;
    double inside = 0, all = 0;
    for (size_t i = 0; i < count; i += stride) {
        const float *position = mesh->positions + 3 * (mesh->indices ? mesh->indices[i] : i);
        bool within = true;
        for (int axis = 0; axis < 3; axis++) {
            const double at = position[axis] * (as.other_space && axis < 2 ? -1 : 1) * as.factor;
            within &= at >= box->low[axis] && at <= box->high[axis];
        }
        inside += within;
        all++;
    }
    return inside / fmax(all, 1);
}

// Finds the simplest reading that puts most of the mesh inside, if most of it is not. A mesh in
// metres is a speck at the origin, which is no better for being inside.
static bool find_reading(const opr_mesh *mesh, const bounds *box, reading *best)
{
    static const reading readings[] = {
        {1, true}, {1000, false}, {1000, true}, {0.001, false}, {0.001, true}};
    const double size = diagonal(mesh->low_mm, mesh->high_mm) / diagonal(box->low, box->high);
    const bool speck = size > 0 && size < 0.002;
    const bool inside = share_inside(mesh, (reading){1, false}, box) >= 0.5;
    bool found = false;
    double to_beat = 0.75;
    for (const reading *r = readings; r < readings + OPR_COUNT(readings); r++) {
        // Shrinking brings anything to the origin, so what is left must have some size.
        if ((inside && !(speck && r->factor > 1)) || (r->factor < 1 && size * r->factor < 0.05))
            continue;
        const double share = share_inside(mesh, *r, box);
        // Among equals a speck takes the larger reading.
        if (share >= to_beat || (speck && found && best->factor == 1 && share >= 0.75)) {
            *best = *r;
            to_beat = share + 0.01;
            found = true;
        }
    }
    return found;
}

static bool is_apart(const opr_mesh *mesh, const bounds *box)
{
    bool apart = false;
    for (int axis = 0; axis < 3; axis++)
        apart |= mesh->low_mm[axis] > box->high[axis] || mesh->high_mm[axis] < box->low[axis];
    return apart;
}

static void hint_at_reading(scene *self, const scene_mesh *item, reading better, bool speck)
{
    const char *space = item->mesh->file_space == OPR_SPACE_RAS ? "lps" : "ras";
    const double unit = item->scale * better.factor;
    char scale[64] = "";
    if (better.factor != 1)
        snprintf(scale, sizeof scale, " --mesh-scale %g%s", unit,
                 unit == 1000    ? " (metres)"
                 : unit == 0.001 ? " (micrometres)"
                                 : "");
    snprintf(self->hint, sizeof self->hint, "%s %s the volume; it would fit inside with%s%s%s",
             item->name, speck ? "is a speck in" : "lies outside",
             better.other_space ? " --mesh-space " : "", better.other_space ? space : "", scale);
}

static void check_placement(scene *self, const scene_mesh *item)
{
    if (!self->volume || (self->is_demo && item == self->meshes))
        return;
    bounds box;
    opr_volume_bounds(self->volume, box.low, box.high);
    reading better = {1, false};
    // The options act before a transform, so what fits after one says nothing about them.
    if (!item->transformed && find_reading(item->mesh, &box, &better))
        hint_at_reading(self, item, better,
                        share_inside(item->mesh, (reading){1, false}, &box) >= 0.5);
    else if (is_apart(item->mesh, &box))
        snprintf(self->hint, sizeof self->hint, "%s lies outside the volume; %s", item->name,
                 item->transformed ? "check the direction and the space of its --mesh-transform"
                                   : "if it belongs inside, move it with --mesh-transform");
    else
        return;
    opr_note(&self->log, "%s", self->hint);
}

// ---- Changes to the scene ----

static opr_status load_look(const opr_volume *volume, const volume_settings *options,
                            look_source source, opr_transfer **out, opr_error *err)
{
    if (source.file)
        return opr_transfer_load(source.file, volume, options->channel, out, err);
    if (source.preset)
        return opr_transfer_create_preset(source.preset, volume, options->channel, out, err);
    return opr_transfer_create_automatic(volume, options->channel, options->frame, out, err);
}

static opr_status replace_transfer(scene *self, const opr_transfer *look,
                                   const volume_settings *options, opr_error *err)
{
    opr_transfer_params params = *opr_transfer_describe(look);
    if (options->lighting)
        params.lighting = (opr_lighting)options->lighting;
    if (options->sampling)
        params.sampling = (opr_sampling)options->sampling;
    if (!isnan(options->opacity_unit_mm))
        params.opacity_unit_mm = options->opacity_unit_mm;
    opr_transfer *transfer = NULL;
    OPR_TRY(opr_transfer_create(&params, &transfer, err));
    opr_transfer_destroy(&self->transfer);
    self->transfer = transfer;
    return OPR_OK;
}

static opr_status replace_look(scene *self, const opr_volume *volume,
                               const volume_settings *options, look_source source, opr_error *err)
{
    opr_transfer *look = NULL;
    OPR_TRY(load_look(volume, options, source, &look, err));
    const opr_status status = replace_transfer(self, look, options, err);
    if (status == OPR_OK) {
        opr_transfer_destroy(&self->look);
        self->look = look;
    } else {
        opr_transfer_destroy(&look);
    }
    return status;
}

opr_status scene_set_look(scene *self, look_source source, opr_error *err)
{
    if (!self->volume)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a transfer function needs a volume; open one first");
    return replace_look(self, self->volume, &self->options, source, err);
}

opr_status scene_restyle(scene *self, opr_error *err)
{
    return self->volume ? replace_transfer(self, self->look, &self->options, err) : OPR_OK;
}

static void remove_meshes(scene *self)
{
    while (self->mesh_count)
        opr_mesh_destroy(&self->meshes[--self->mesh_count].mesh);
    self->mesh_revision++;
}

static const char *last_component(const char *path)
{
    const char *start = path;
    for (const char *c = path; *c; c++)
        if (c[0] == '/' && c[1] && c[1] != '/')
            start = c + 1;
    return start;
}

opr_status scene_set_volume(scene *self, opr_volume *volume, const char *name,
                            const volume_settings *options, opr_error *err)
{
    opr_status status = opr_volume_load(volume, options->channel, options->frame, err);
    if (status != OPR_OK)
        blame_file(name, err);
    else
        status = replace_look(self, volume, options, options->look, err);
    if (status != OPR_OK) {
        opr_volume_destroy(&volume);
        return status;
    }
    opr_volume_destroy(&self->volume);
    self->volume = volume;
    snprintf(self->name, sizeof self->name, "%s", last_component(name));
    self->options = *options;
    self->options.path = NULL;
    self->options.look = (look_source){0};
    if (self->is_demo)
        remove_meshes(self);
    self->is_demo = false;
    *self->hint = '\0';
    for (int i = 0; i < self->mesh_count; i++)
        check_placement(self, &self->meshes[i]);
    return OPR_OK;
}

opr_status scene_add_mesh(scene *self, const mesh_settings *options, opr_error *err)
{
    if (self->mesh_count == MAX_MESHES)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "%s: the scene has %d meshes already; merge some",
                        options->path, MAX_MESHES);
    scene_mesh *added = &self->meshes[self->mesh_count];
    *added = (scene_mesh){
        .point_pixels = (float)options->point_pixels,
        .scale = options->scale,
        .transformed = options->transform.file || options->transform.matrix[15] != 0,
    };
    OPR_TRY(open_mesh(options, self->log, &added->mesh, err));
    snprintf(added->name, sizeof added->name, "%s", last_component(options->path));
    added->own_colors = added->mesh->colors && isnan(options->color[0]);
    const float *fallback = palette[(size_t)self->mesh_count % OPR_COUNT(palette)];
    for (int i = 0; i < 3; i++)
        added->color[i] = isnan(options->color[i]) ? fallback[i] : (float)options->color[i];
    self->mesh_count++;
    self->mesh_revision++;
    check_placement(self, added);
    return OPR_OK;
}

static opr_status open_volume_file(scene *self, const volume_settings *file, opr_error *err)
{
    opr_volume *volume = NULL;
    OPR_TRY(open_volume(file, self->log, &volume, err));
    return scene_set_volume(self, volume, file->path, file, err);
}

static opr_status open_as(scene *self, const volume_settings *file, opr_file_kind kind,
                          opr_error *err)
{
    if (kind == OPR_FILE_TRANSFER)
        return scene_set_look(self, (look_source){.file = file->path}, err);
    if (kind == OPR_FILE_MESH) {
        mesh_settings mesh = default_mesh_settings;
        mesh.path = file->path;
        return scene_add_mesh(self, &mesh, err);
    }
    return open_volume_file(self, file, err);
}

opr_status scene_open_file(scene *self, const volume_settings *file, opr_file_kind *kind,
                           opr_error *err)
{
    OPR_TRY(identify_file(file, kind, err));
    return open_as(self, file, *kind, err) == OPR_OK ? OPR_OK : blame_file(file->path, err);
}

opr_status scene_load(scene *self, const settings *given, opr_error *err)
{
    *self = (scene){.log = stderr_log};
    const filter_settings *filter = &given->filter;
    if (filter->kind == OPR_FILTER_KERNEL)
        OPR_TRY(opr_filter_load(filter->file, &self->filter, err));
    else if (filter->kind)
        OPR_TRY(opr_filter_create(opr_filter_params(.kind = filter->kind, .sigma = filter->sigma),
                                  &self->filter, err));
    if (!given->file_count && !given->mesh_count)
        return demo_load(self, given, err);
    if (given->file_count)
        OPR_TRY(open_volume_file(self, &given->files[0], err));
    if (given->file_count > 1)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "%s: this release shows one volume at a time; name only one",
                        given->files[1].path);

    for (int i = 0; i < given->mesh_count; i++)
        OPR_TRY(scene_add_mesh(self, &given->meshes[i], err));
    return OPR_OK;
}

void scene_release(scene *self)
{
    remove_meshes(self);
    opr_filter_destroy(&self->filter);
    opr_transfer_destroy(&self->transfer);
    opr_transfer_destroy(&self->look);
    opr_volume_destroy(&self->volume);
}

bounds scene_bounds(const scene *self)
{
    bounds box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    if (self->volume)
        opr_volume_bounds(self->volume, box.low, box.high);
    for (int i = 0; i < self->mesh_count; i++)
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = fmin(box.low[axis], self->meshes[i].mesh->low_mm[axis]);
            box.high[axis] = fmax(box.high[axis], self->meshes[i].mesh->high_mm[axis]);
        }
    return box;
}
