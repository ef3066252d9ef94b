#include "app/scene.h"

#include "app/demo.h"
#include "app/placement.h"
#include "app/report.h"
#include "util/common.h"

#include <math.h>
#include <stdlib.h>

// Cool colours, which stand out from the warm ones of most transfer functions.
static const float palette[][3] = {
    {0.35F, 0.70F, 0.95F}, {0.40F, 0.85F, 0.55F}, {0.72F, 0.58F, 0.98F}, {0.95F, 0.85F, 0.30F}};

static void check_placement(scene *self, const scene_mesh *item)
{
    if (self->volume && !(self->is_demo && item == self->meshes) &&
        explain_placement(item, self->volume, self->hint, sizeof self->hint))
        opr_note(&self->heard.log, "%s", self->hint);
}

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

// Takes over `look` on success.
static opr_status adopt_look(scene *self, opr_transfer **look, const volume_settings *options,
                             opr_error *err)
{
    OPR_TRY(replace_transfer(self, *look, options, err));
    opr_transfer_destroy(&self->look);
    self->look = *look;
    *look = NULL;
    return OPR_OK;
}

static opr_status replace_look(scene *self, const opr_volume *volume,
                               const volume_settings *options, look_source source, opr_error *err)
{
    opr_transfer *look = NULL;
    OPR_TRY(load_look(volume, options, source, &look, err));
    const opr_status status = adopt_look(self, &look, options, err);
    opr_transfer_destroy(&look);
    return status;
}

static opr_status check_has_volume(const scene *self, opr_error *err)
{
    if (!self->volume)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a transfer function needs a volume; open one first");
    return OPR_OK;
}

opr_status scene_set_look(scene *self, look_source source, opr_error *err)
{
    OPR_TRY(check_has_volume(self, err));
    return replace_look(self, self->volume, &self->options, source, err);
}

opr_status scene_restyle(scene *self, opr_error *err)
{
    return self->volume ? replace_transfer(self, self->look, &self->options, err) : OPR_OK;
}

static void release_mesh(scene_mesh *item)
{
    opr_mesh_destroy(&item->mesh);
    free(item->corners);
}

static void remove_meshes(scene *self)
{
    while (self->mesh_count)
        release_mesh(&self->meshes[--self->mesh_count]);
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

// The transfer function is the new volume's already.
static void adopt_volume(scene *self, opr_volume *volume, const char *name,
                         const volume_settings *options)
{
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
}

opr_status scene_set_volume(scene *self, opr_volume *volume, const char *name,
                            const volume_settings *options, opr_error *err)
{
    opr_status status = opr_volume_load(volume, options->channel, options->frame, err);
    if (status != OPR_OK)
        blame_file(name, err);
    else
        status = replace_look(self, volume, options, options->look, err);
    if (status == OPR_OK)
        adopt_volume(self, volume, name, options);
    else
        opr_volume_destroy(&volume);
    return status;
}

static opr_status check_room(const scene *self, const char *path, opr_error *err)
{
    if (self->mesh_count == MAX_MESHES)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "%s: the scene has %d meshes already; merge some",
                        path, MAX_MESHES);
    return OPR_OK;
}

// `place` among the scene's meshes gives its colour.
static opr_status read_mesh(const mesh_settings *options, listener heard, int place,
                            scene_mesh *out, opr_error *err)
{
    *out = (scene_mesh){
        .point_pixels = (float)options->point_pixels,
        .scale = options->scale,
        .transformed = options->transform.file || options->transform.matrix[15] != 0,
    };
    OPR_TRY(open_mesh(options, heard, &out->mesh, err));
    if (out->mesh->triangle_count && shade_mesh(out->mesh, &out->corners, err) != OPR_OK) {
        release_mesh(out);
        return blame_file(options->path, err);
    }
    snprintf(out->name, sizeof out->name, "%s", last_component(options->path));
    out->own_colors = out->mesh->colors && isnan(options->color[0]);
    const float *fallback = palette[(size_t)place % OPR_COUNT(palette)];
    for (int i = 0; i < 3; i++)
        out->color[i] = isnan(options->color[i]) ? fallback[i] : (float)options->color[i];
    return OPR_OK;
}

static void adopt_mesh(scene *self, const scene_mesh *item)
{
    self->meshes[self->mesh_count++] = *item;
    self->mesh_revision++;
    check_placement(self, &self->meshes[self->mesh_count - 1]);
}

opr_status scene_add_mesh(scene *self, const mesh_settings *options, opr_error *err)
{
    scene_mesh item;
    OPR_TRY(check_room(self, options->path, err));
    OPR_TRY(read_mesh(options, self->heard, self->mesh_count, &item, err));
    adopt_mesh(self, &item);
    return OPR_OK;
}

static opr_status open_volume_file(scene *self, const volume_settings *file, opr_error *err)
{
    opr_volume *volume = NULL;
    OPR_TRY(open_volume(file, self->heard, &volume, err));
    return scene_set_volume(self, volume, file->path, file, err);
}

static opr_status read_part(const scene *self, const volume_settings *file, opr_file_kind kind,
                            scene *part, opr_error *err)
{
    if (kind == OPR_FILE_VOLUME)
        return open_volume_file(part, file, err);
    if (kind == OPR_FILE_TRANSFER) {
        OPR_TRY(check_has_volume(self, err));
        return opr_transfer_load(file->path, self->volume, self->options.channel, &part->look, err);
    }
    mesh_settings mesh = default_mesh_settings;
    mesh.path = file->path;
    OPR_TRY(check_room(self, file->path, err));
    OPR_TRY(read_mesh(&mesh, part->heard, self->mesh_count, part->meshes, err));
    part->mesh_count = 1;
    return OPR_OK;
}

opr_status scene_read_part(const scene *self, const char *path, listener heard, scene *part,
                           opr_error *err)
{
    *part = (scene){.heard = heard};
    volume_settings file = default_volume_settings;
    file.path = path;
    opr_file_kind kind = OPR_FILE_VOLUME;
    OPR_TRY(identify_file(&file, &kind, err));
    return read_part(self, &file, kind, part, err) == OPR_OK ? OPR_OK : blame_file(path, err);
}

opr_status scene_merge(scene *self, scene *part, opr_error *err)
{
    if (part->look)
        OPR_TRY(adopt_look(self, &part->look, part->volume ? &part->options : &self->options, err));
    if (part->volume)
        adopt_volume(self, part->volume, part->name, &part->options);
    if (part->mesh_count)
        adopt_mesh(self, part->meshes);
    part->volume = NULL;
    part->mesh_count = 0;
    return OPR_OK;
}

opr_status scene_load(scene *self, const settings *given, listener heard, opr_error *err)
{
    *self = (scene){.heard = heard};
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
