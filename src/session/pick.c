#include "session/pick.h"

#include "base/common.h"
#include "document/instances.h"

enum { MESH_SIDE = 129 }; // odd, and wide enough for the largest point to reach its middle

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
    slice_plane_draw(&self->renderer->plane, &pass);
    float depth = 1;
    glReadPixels(MESH_SIDE / 2, MESH_SIDE / 2, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    return depth < 1 ? range[0] + depth * (range[1] - range[0]) : INFINITY;
}

static opr_status meet_meshes(const picker *self, double least_opacity, double *t, opr_error *err)
{
    *t = INFINITY;
    if (!self->doc->mesh_count && !self->renderer->plane.is_shown)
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

// ---- Both ----

static opr_status meet_anything(const picker *self, double *t, opr_error *err)
{
    mat4 view, projection;
    opr_scene *scene =
        opr_scene(.instances = self->list.count ? self->list.instances : NULL,
                  .instance_count = self->list.count, .view = view[0], .projection = projection[0]);
    aim(self, self->range, 1, scene->view_origin_mm, view, projection);
    opr_pick_result found = OPR_INIT(opr_pick_result);
    double mesh = INFINITY;
    OPR_TRY(opr_pick(opr_gl_renderer(self->renderer->gl), scene,
                     opr_pick_params(.width = 1, .height = 1, .x = 0.5, .y = 0.5), &found, err));
    OPR_TRY(meet_meshes(self, 0.5, &mesh, err));
    const bool counts = found.kind == OPR_PICK_SURFACE || (found.kind && isinf(mesh));
    if (isinf(mesh) && (!found.kind || found.kind == OPR_PICK_EXTREME))
        OPR_TRY(meet_meshes(self, 0, &mesh, err));
    *t = fmin(mesh, counts ? self->range[0] + found.distance_mm : INFINITY);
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
