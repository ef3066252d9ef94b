#include "session/pick.h"

#include "base/common.h"
#include "document/channel_style.h"
#include "document/instances.h"

enum { MESH_SIDE = 129 }; // odd, and wide enough for the largest point to reach its middle
enum { BISECTIONS = 18 };

// The functions below give a distance along the ray, or infinity.
typedef struct picker {
    scene_renderer *renderer;
    const document *doc;
    const pick_ray *ray;
    instance_list list;
    double range[2]; // the distances between which the scene lies
} picker;

// An orthographic view along the ray, whose window depth is linear from one distance to the other.
static void aim(const picker *self, const double range[2], int pixels, double origin[3], mat4 view,
                mat4 projection)
{
    const double *d = self->ray->direction;
    camera eye = {.ortho_height = pixels * self->ray->pixel_mm,
                  .near = {true, 0},
                  .far = {true, range[1] - range[0]}};
    camera_look_from(&eye, (double[]){-d[0], -d[1], -d[2]}, world_axes[fabs(d[2]) < 0.9 ? 2 : 1]);
    advance(self->ray->origin, d, range[0], eye.target);
    camera_matrices(&eye, document_bounds(self->doc), 1, -1, 1, origin, view, projection);
}

// ---- Meshes ----

static double draw_mesh_depth(const picker *self, const double range[2], double least_opacity)
{
    // Points count at twice their size, so that they can be hit.
    geometry_pass pass = {.doc = self->doc,
                          .meshes = MESHES_FOR_PICKING,
                          .least_opacity = least_opacity,
                          .magnification = 2};
    aim(self, range, MESH_SIDE, pass.origin, pass.view, pass.projection);
    glClearBufferfv(GL_DEPTH, 0, &(float){1});
    geometry_draw(&self->renderer->shapes, &pass);
    float depth = 1;
    glReadPixels(MESH_SIDE / 2, MESH_SIDE / 2, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    return depth < 1 ? range[0] + depth * (range[1] - range[0]) : INFINITY;
}

static opr_status meet_meshes(const picker *self, double least_opacity, double *t, opr_error *err)
{
    *t = INFINITY;
    if (!self->doc->mesh_count)
        return OPR_OK;
    canvas target = {0};
    OPR_TRY(geometry_update(&self->renderer->shapes, self->doc, err));
    OPR_TRY(canvas_resize(&target, MESH_SIDE, MESH_SIDE, GL_DEPTH_COMPONENT32F, 0, err));
    scene_renderer_reset_clipping(self->renderer);
    glViewport(0, 0, MESH_SIDE, MESH_SIDE);
    glDepthFunc(GL_LESS);
    glEnable(GL_DEPTH_TEST);
    *t = draw_mesh_depth(self, self->range, least_opacity);
    if (isfinite(*t)) { // again in a thin slab, where floats are finer
        const double margin = (self->range[1] - self->range[0]) / 1000;
        const double finer =
            draw_mesh_depth(self, (double[]){*t - margin, *t + margin}, least_opacity);
        *t = isfinite(finer) ? finer : *t;
    }
    glDisable(GL_DEPTH_TEST);
    canvas_release(&target);
    return OPR_OK;
}

// ---- Volumes ----

// Marches the one ray into `target`, and gives its opacity.
static opr_status march(const picker *self, const opr_instance *instances, bool of_projection,
                        opr_target *target, double *opacity, opr_error *err)
{
    mat4 view, projection;
    double origin[3];
    aim(self, self->range, 1, origin, view, projection);
    float pixel[4] = {0};
    target->width = target->height = 1;
    target->pixel_format = OPR_PIXEL_RGBA32F;
    target->pixels = pixel;
    // A projection is marched many times, so it must not load every block of a large volume.
    const opr_scene *scene =
        opr_scene(.instances = self->list.count ? instances : NULL,
                  .instance_count = self->list.count, .view = view[0], .projection = projection[0],
                  .refinement = of_projection ? 16 : 4, .disable_jitter = of_projection,
                  .preview = of_projection, .view_origin_mm = {origin[0], origin[1], origin[2]});
    const opr_status status = opr_render(opr_gl_renderer(self->renderer->gl), scene, target, err);
    target->pixels = NULL;
    *opacity = pixel[3];
    return status;
}

// Where the ray's opacity passes `*opacity`, which becomes that of the whole ray.
static opr_status meet_opacity(const picker *self, double *opacity, double *t, opr_error *err)
{
    float depth = NAN;
    OPR_TRY(march(self, self->list.instances, false,
                  opr_target(.surface_depth = &depth, .surface_opacity = *opacity), opacity, err));
    *t = isnan(depth) ? INFINITY : self->range[0] + depth * (self->range[1] - self->range[0]);
    return OPR_OK;
}

// A projection has no depth, but stopping its ray short of the extreme value changes the pixel. So
// this bisects for the nearest stop that still gives the whole ray's opacity.
static opr_status bisect_projection(const picker *self, const opr_instance *instances,
                                    double *opacity, double *t, opr_error *err)
{
    OPR_TRY(march(self, instances, true, opr_target(.depth = NULL), opacity, err));
    double near = 0, far = 1;
    for (int i = 0; *opacity > 0 && i < BISECTIONS; i++) {
        const float stop = (float)((near + far) / 2);
        double so_far = 0;
        OPR_TRY(march(self, instances, true, opr_target(.depth = &stop), &so_far, err));
        *(so_far >= *opacity - 1e-6 ? &far : &near) = stop;
    }
    *t = *opacity > 0 ? self->range[0] + far * (self->range[1] - self->range[0]) : INFINITY;
    return OPR_OK;
}

// Finds one instance's extreme value, which for an average is its greatest. The user's function may
// be flat there, so the instance is drawn with one whose opacity grows towards the extreme over all
// of its values. The others are made clear rather than left out, so that the renderer keeps their
// voxels.
static opr_status meet_extreme(const picker *self, size_t index, double *value, double *t,
                               opr_error *err)
{
    static const double top = 0.9; // short of ending the ray early
    const opr_instance *what = &self->list.instances[index];
    const opr_transfer_params *own = opr_transfer_describe(what->transfer);
    const bool is_least = own->mode == OPR_MODE_MINIMUM;
    opr_statistics values = {.struct_size = sizeof values};
    OPR_TRY(opr_volume_statistics(what->volume, what->channel, what->frame, &values, err));
    const double low = values.min, high = values.max > low ? values.max : low + fmax(fabs(low), 1);
    const opr_opacity_point rising[2] = {{low, is_least ? top : 0}, {high, is_least ? 0 : top}};
    opr_transfer *gauge = NULL, *clear = NULL;
    opr_status status = opr_transfer_create(
        opr_transfer_params(.opacity = rising, .opacity_count = 2, .sampling = own->sampling,
                            .mode = is_least ? OPR_MODE_MINIMUM : OPR_MODE_MAXIMUM),
        &gauge, err);
    if (status == OPR_OK)
        status =
            opr_transfer_create(opr_transfer_params(.opacity = &(opr_opacity_point){0, 0},
                                                    .opacity_count = 1, .mode = OPR_MODE_MAXIMUM),
                                &clear, err);
    opr_instance instances[OPR_MAX_INSTANCES];
    for (size_t i = 0; i < self->list.count; i++) {
        instances[i] = self->list.instances[i];
        instances[i].transfer = i == index ? gauge : clear;
    }
    double opacity = 0;
    if (status == OPR_OK)
        status = bisect_projection(self, instances, &opacity, t, err);
    *value = is_least ? high - opacity / top * (high - low) : low + opacity / top * (high - low);
    opr_transfer_destroy(&gauge);
    opr_transfer_destroy(&clear);
    return status;
}

// Of several projections, the one whose extreme lies farthest into its own function's span.
static opr_status meet_projections(const picker *self, double *t, opr_error *err)
{
    double best = 0;
    *t = INFINITY;
    for (size_t i = 0; i < self->list.count; i++) {
        const opr_transfer_params *own = opr_transfer_describe(self->list.instances[i].transfer);
        if (own->mode == OPR_MODE_COMPOSITE || own->mode == OPR_MODE_ISO)
            continue;
        double span[2], value = 0, at = INFINITY;
        OPR_TRY(meet_extreme(self, i, &value, &at, err));
        transfer_span(own, span);
        const double share = span_share(span, false, value);
        const double strength = own->mode == OPR_MODE_MINIMUM ? 1 - share : share;
        if (isfinite(at) && strength > best) {
            best = strength;
            *t = at;
        }
    }
    return OPR_OK;
}

static opr_status meet_anything(const picker *self, double *t, opr_error *err)
{
    double mesh = INFINITY, volume = INFINITY, opacity = 0.5;
    OPR_TRY(meet_meshes(self, 0.5, &mesh, err));
    OPR_TRY(meet_opacity(self, &opacity, &volume, err));
    if (isinf(mesh) && isinf(volume) && opacity > 0.02)
        OPR_TRY(meet_opacity(self, &(double){opacity / 2}, &volume, err));
    if (isinf(mesh) && isinf(volume)) {
        OPR_TRY(meet_projections(self, &volume, err));
        OPR_TRY(meet_meshes(self, 0, &mesh, err));
    }
    *t = fmin(mesh, volume);
    return OPR_OK;
}

opr_status pick_point(scene_renderer *renderer, const document *doc, const pick_ray *ray,
                      bool *is_found, double point[3], opr_error *err)
{
    picker self = {.renderer = renderer, .doc = doc, .ray = ray};
    document_list_instances(doc, &self.list);
    const bounds box = document_bounds(doc);
    double offset[3], t = INFINITY;
    bounds_centre(box, offset);
    advance(offset, ray->origin, -1, offset);
    const double centre = dot(offset, ray->direction);
    const double radius = fmax(0.505 * distance_between(box.low, box.high), ray->pixel_mm);
    self.range[0] = fmax(centre - radius, 0);
    self.range[1] = fmax(centre, 0) + radius;
    *is_found = false;
    OPR_TRY(meet_anything(&self, &t, err));
    *is_found = isfinite(t);
    if (*is_found)
        advance(ray->origin, ray->direction, t, point);
    return OPR_OK;
}
