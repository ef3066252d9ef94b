// Picking. It draws one ray, so cuts, labels, modes and models count exactly as in the picture.
#include "core/footprint.h"
#include "core/strides.h"
#include "render/camera.h"
#include "render/request.h"
#include "render/state.h"
#include "render/transforms.h"

enum { BISECTIONS = 18 };

// An orthographic view along the ray. Its window depth is linear, from 0 where the ray nears the
// volumes to 1 where it has passed them; below, that is called a place.
typedef struct picker {
    opr_renderer *renderer;
    opr_request request;
    float view[16], projection[16];
    double direction[3], length; // in the world, from the scene's `view_origin_mm`
    double skipped;              // the way there from the near plane
    double voxel;                // the least, as a share of the length
    double pixel_mm;             // of the picture; a pyramid is picked at the level that suits it
} picker;

static void look_along(picker *self)
{
    const double *d = self->direction;
    double axes[3][3] = {{0}, {0}, {-d[0], -d[1], -d[2]}};
    cross(d, world_axes[fabs(d[2]) < 0.9 ? 2 : 1], axes[0]);
    normalize(axes[0]);
    cross(axes[2], axes[0], axes[1]);
    for (int i = 0; i < 9; i++)
        self->view[i / 3 * 4 + i % 3] = (float)axes[i % 3][i / 3];
    float *p = self->projection;
    p[0] = p[5] = (float)(2 / fmax(self->voxel * self->length, self->pixel_mm));
    p[10] = (float)(-2 / self->length);
    p[14] = -1;
    self->view[15] = p[15] = 1;
}

// Leaves the length at 0 if nothing lies between the near and the far plane.
static opr_status aim(picker *self, const opr_pick_params *at, opr_error *err)
{
    opr_scene *scene = &self->request.scene;
    const opr_scene_space space = opr_nominal_space(scene);
    opr_optics lens;
    OPR_TRY(opr_find_optics(scene, &(opr_target){.clip_zero_to_one = at->clip_zero_to_one}, &space,
                            &lens, err));
    const opr_exact_ray ray =
        opr_exact_ray_at(&lens, 2 * at->x / at->width - 1, 2 * at->y / at->height - 1);
    const double near = ray.near_height / ray.near_w;
    const double far = ray.far_w / ray.near_w > 0 ? ray.far_height / ray.far_w : INFINITY;
    const double first = fmax(near, -lens.offset - 1.01 * space.radius);
    const double last = fmin(far, -lens.offset + 1.01 * space.radius);
    if (!(first < last))
        return OPR_OK;

    const opr_matrix to_world = opr_matrix_multiply(
        opr_anchor_of(scene), opr_aligned_space(space.centre_mm, space.step_mm));
    double start[3], along[4];
    advance(ray.origin, ray.direction, first, start);
    opr_matrix_map_point(&to_world, start, scene->view_origin_mm);
    opr_matrix_apply(&to_world, (double[]){ray.direction[0], ray.direction[1], ray.direction[2], 0},
                     along);
    self->length = (last - first) * length_of(along);
    self->skipped = (first - near) * length_of(along);
    advance(self->direction, along, 1 / length_of(along), self->direction);
    self->voxel = 1;
    for (const opr_instance *one = scene->instances; one < scene->instances + scene->instance_count;
         one++)
        self->voxel =
            fmin(self->voxel, opr_least_spacing(one->volume, opr_model_of(one)) / self->length);
    const opr_pixel_footprint pixel = opr_pixel_footprint_of(&lens, &space, at->width, at->height);
    self->pixel_mm = (pixel.at_centre + pixel.growth * (pixel.nearest + pixel.farthest) / 2) *
                     opr_scale_of(opr_anchor_of(scene));
    look_along(self);
    scene->view = self->view;
    scene->projection = self->projection;
    scene->z_order = OPR_Z_STANDARD;
    scene->log_depth_far = 0;
    scene->display = OPR_DISPLAY_PICTURE;
    scene->refinement = 4;
    scene->disable_jitter = true;
    scene->preview = false;
    return OPR_OK;
}

// Gives the ray's opacity up to a place. `only` is an instance, or -1 for all.
static opr_status march(const picker *self, int only, double place, opr_target *target,
                        double *opacity, opr_error *err)
{
    float pixel[4] = {0};
    opr_target own = *target;
    own.width = own.height = 1;
    own.pixel_format = OPR_PIXEL_RGBA32F;
    own.pixels = pixel;
    own.depth = &(float){(float)place};
    self->renderer->probe = (opr_probe){true, only < 0 ? 0 : ~(1U << only)};
    const opr_status status = opr_render(self->renderer, &self->request.scene, &own, err);
    self->renderer->probe = (opr_probe){0};
    *opacity = pixel[3];
    return status;
}

static bool absorbs(const opr_instance *instance)
{
    const opr_mode mode = opr_transfer_describe(instance->transfer)->mode;
    return mode == OPR_MODE_COMPOSITE || mode == OPR_MODE_ISO;
}

// ---- Composite volumes and isosurfaces ----

// The one that takes most of the light around a place.
static opr_status find_absorber(const picker *self, double place, int *index, opr_error *err)
{
    const opr_scene *scene = &self->request.scene;
    double least = INFINITY;
    for (int i = 0; i < (int)scene->instance_count; i++) {
        double before = 0, after = 0;
        if (!absorbs(&scene->instances[i]))
            continue;
        if (scene->instance_count > 1) {
            OPR_TRY(
                march(self, i, place - self->voxel / 4, opr_target(.depth = NULL), &before, err));
            OPR_TRY(
                march(self, i, place + self->voxel / 4, opr_target(.depth = NULL), &after, err));
        }
        const double left = (1 - after) / fmax(1 - before, 1e-9);
        *index = left < least ? i : *index;
        least = fmin(left, least);
    }
    return OPR_OK;
}

static opr_status meet_opacity(const picker *self, double threshold, opr_pick_result *out,
                               double *place, opr_error *err)
{
    const double least_seen = 0.02;
    float depth = NAN;
    double opacity = 0;
    opr_pick_kind kind = OPR_PICK_SURFACE;
    opr_target *target = opr_target(.surface_depth = &depth, .surface_opacity = threshold);
    OPR_TRY(march(self, -1, 1, target, &opacity, err));
    if (isnan(depth) && opacity > least_seen) {
        kind = OPR_PICK_FAINT;
        target->surface_opacity = opacity / 2;
        OPR_TRY(march(self, -1, 1, target, &opacity, err));
    }
    if (isnan(depth))
        return OPR_OK;
    out->kind = kind;
    *place = depth;
    return find_absorber(self, depth, &out->instance, err);
}

// ---- Projections ----

// A projection has no depth, but stopping its ray short of the extreme value changes the pixel. So
// this bisects for the nearest stop that still gives the whole ray's opacity.
static opr_status bisect(const picker *self, int index, double *opacity, double *place,
                         opr_error *err)
{
    OPR_TRY(march(self, index, 1, opr_target(.depth = NULL), opacity, err));
    double near = 0;
    *place = 1;
    for (int i = 0; *opacity > 0 && i < BISECTIONS; i++) {
        const double stop = (near + *place) / 2;
        double so_far = 0;
        OPR_TRY(march(self, index, stop, opr_target(.depth = NULL), &so_far, err));
        *(so_far >= *opacity - 1e-6 ? place : &near) = stop;
    }
    return OPR_OK;
}

// The user's function may be flat at the extreme, so the instance is drawn with one whose opacity
// grows towards it over all of its values. `strength` says how much that value shows.
static opr_status meet_extreme(picker *self, int index, double *strength, double *place,
                               opr_error *err)
{
    const double top = 0.9; // short of ending the ray early
    opr_instance *instance = &self->request.instances[index];
    const opr_transfer *users = instance->transfer;
    const opr_transfer_params *own = opr_transfer_describe(users);
    const bool is_least = own->mode == OPR_MODE_MINIMUM;
    const double *range = self->renderer->ranges[index], low = range[0];
    const double high = range[1] > low ? range[1] : low + fmax(fabs(low), 1);
    const opr_opacity_point rising[2] = {{low, is_least ? top : top / 1000},
                                         {high, is_least ? top / 1000 : top}};
    opr_transfer *gauge = NULL;
    OPR_TRY(opr_transfer_create(
        opr_transfer_params(.opacity = rising, .opacity_count = 2, .sampling = own->sampling,
                            .mode = is_least ? OPR_MODE_MINIMUM : OPR_MODE_MAXIMUM),
        &gauge, err));
    double opacity = 0, rgba[4];
    instance->transfer = gauge;
    const opr_status status = bisect(self, index, &opacity, place, err);
    instance->transfer = users;
    opr_transfer_destroy(&gauge);
    const double share = (opacity / top - 1e-3) / (1 - 1e-3);
    opr_transfer_evaluate(
        users, is_least ? high - share * (high - low) : low + share * (high - low), rgba);
    // The share decides between functions that are both at their brightest.
    *strength = (opacity > 0) * rgba[3] * fmax(fmax(rgba[0], rgba[1]), fmax(rgba[2], is_least)) *
                (1 + share / 1000);
    return status;
}

static opr_status meet_projections(picker *self, opr_pick_result *out, double *place,
                                   opr_error *err)
{
    opr_scene *scene = &self->request.scene;
    scene->refinement = 16;
    double best = 1e-3;
    for (int i = 0; i < (int)scene->instance_count; i++) {
        double strength = 0, own = 0;
        if (!absorbs(&scene->instances[i]))
            OPR_TRY(meet_extreme(self, i, &strength, &own, err));
        if (strength > best) {
            best = strength;
            *place = own;
            out->kind = OPR_PICK_EXTREME;
            out->instance = i;
        }
    }
    return OPR_OK;
}

// ---- What is there ----

// The eight voxels around a point become a volume on the host.
static opr_status sample_on_device(const picker *self, const opr_instance *instance,
                                   opr_sampling sampling, const double point[3], double *value,
                                   opr_error *err)
{
    const opr_volume_params *header = opr_full_header(instance->volume);
    const opr_matrix to_index = opr_matrix_inverse(opr_matrix_of(header->index_to_lps));
    double at[3], low[3], within[3];
    opr_matrix_map_point(&to_index, point, at);
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = floor(at[axis]);
        within[axis] = at[axis] - low[axis];
    }
    float room[8];
    const size_t width = opr_type_size(header->type);
    opr_device *device = self->renderer->device;
    for (size_t corner = 0; corner < 8; corner++) {
        opr_region one = {.channel = instance->channel, .frame = instance->frame};
        for (int axis = 0; axis < 3; axis++)
            one.origin[axis] = (int64_t)fmin(fmax(low[axis] + (double)(corner >> axis & 1), 0),
                                             (double)header->size[axis] - 1);
        OPR_TRY(device->ops->copy(device, (char *)room + corner * width,
                                  opr_address_of(header, &one), width, err));
    }
    opr_volume *part = NULL;
    OPR_TRY(
        opr_volume_create(opr_volume_params(.size = {2, 2, 2}, .type = header->type, .voxels = room,
                                            .slope = header->slope, .intercept = header->intercept),
                          &part, err));
    const opr_status status = opr_volume_sample(part, 0, 0, sampling, within, 1, value, err);
    opr_volume_destroy(&part);
    return status;
}

static opr_status sample(const picker *self, const opr_instance *instance, opr_sampling sampling,
                         const double point[3], double *value, opr_error *err)
{
    if (opr_full_header(instance->volume)->memory == OPR_MEMORY_DEVICE)
        return sample_on_device(self, instance, sampling, point, value, err);
    return opr_volume_sample(instance->volume, instance->channel, instance->frame, sampling, point,
                             1, value, err);
}

// A surface may lie on the very face of a voxel or of the volume, so what has cells is read a
// little way behind it.
static opr_status describe(const picker *self, double place, opr_pick_result *out, opr_error *err)
{
    const opr_instance *instance = &self->request.instances[out->instance];
    const opr_matrix to_own = opr_matrix_inverse(opr_model_of(instance));
    double behind[3], own[3], own_behind[3];
    out->distance_mm = self->skipped + place * self->length;
    advance(self->request.scene.view_origin_mm, self->direction, place * self->length,
            out->point_mm);
    advance(out->point_mm, self->direction, self->voxel * self->length / 8, behind);
    opr_matrix_map_point(&to_own, out->point_mm, own);
    opr_matrix_map_point(&to_own, behind, own_behind);
    if (opr_transfer_describe(instance->transfer)->sampling != OPR_SAMPLING_NEAREST)
        OPR_TRY(sample(self, instance, OPR_SAMPLING_LINEAR, own, &out->value, err));
    if (isnan(out->value))
        OPR_TRY(sample(self, instance, OPR_SAMPLING_NEAREST, own_behind, &out->value, err));
    const opr_label_map *map = instance->labels;
    double label = NAN;
    if (map)
        OPR_TRY(opr_volume_sample(map->volume, map->channel, map->frame, OPR_SAMPLING_NEAREST,
                                  own_behind, 1, &label, err));
    out->label = isnan(label) ? 0 : llround(label);
    return OPR_OK;
}

opr_status opr_pick(opr_renderer *renderer, const opr_scene *scene, const opr_pick_params *params,
                    opr_pick_result *out, opr_error *err)
{
    opr_pick_params at;
    OPR_TRY(OPR_STRUCT_IN(opr_pick_params, &at, params, err));
    if (!renderer || at.width < 1 || at.height < 1 || !isfinite(at.x + at.y))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "picking needs a renderer, the viewport's size and a point");
    picker self = {.renderer = renderer};
    opr_pick_result found = {.instance = -1, .value = NAN};
    double place = 0;
    OPR_TRY(opr_resolve_scene(scene, &self.request, err));
    if (self.request.scene.instance_count)
        OPR_TRY(aim(&self, &at, err));
    if (self.length > 0)
        OPR_TRY(meet_opacity(&self, at.surface_opacity, &found, &place, err));
    if (self.length > 0 && !found.kind)
        OPR_TRY(meet_projections(&self, &found, &place, err));
    if (found.kind)
        OPR_TRY(describe(&self, place, &found, err));
    return OPR_STRUCT_OUT(opr_pick_result, out, &found, err);
}
