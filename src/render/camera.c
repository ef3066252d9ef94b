#include "render/camera.h"

#include "base/common.h"
#include "render/transforms.h"

#include <math.h>

// Rays start at the eye. For a distant volume they start a whole multiple of this many steps
// nearer, which keeps t small enough for a float and moves no sample.
enum { ORIGIN_INTERVAL = 1 << 14 };

opr_scene_space opr_scene_space_of(const opr_scene *scene, double step_mm)
{
    opr_scene_space space = {.step_mm = step_mm, .radius = 1, .half_sides = {1, 1, 1}};
    if (!scene->instance_count)
        return space;
    bounds all = empty_bounds;
    for (size_t i = 0; i < scene->instance_count; i++)
        opr_add_instance_to_bounds(scene, &scene->instances[i], &all);
    bounds_centre(all, space.centre_mm);
    space.radius = distance_between(all.high, all.low) / 2 / step_mm;
    for (int axis = 0; axis < 3; axis++)
        space.half_sides[axis] = (all.high[axis] - all.low[axis]) / 2 / step_mm;
    return space;
}

opr_scene_space opr_nominal_space(const opr_scene *scene)
{
    return opr_scene_space_of(scene, opr_scene_space_of(scene, 1).radius / 1000);
}

// Unprojects the pixel's near and far points, and finds the direction from one to the other.
static void unproject(const opr_optics *lens, double x, double y, double near[4], double far[4],
                      double direction[3])
{
    opr_matrix_apply(&lens->from_clip, (double[]){x, y * lens->up, lens->near_z, 1}, near);
    opr_matrix_apply(&lens->from_clip, (double[]){x, y * lens->up, lens->far_z, 1}, far);
    for (int i = 0; i < 3; i++)
        direction[i] = far[i] * near[3] - near[i] * far[3];
}

// Unprojected w is the reciprocal of distance, so in perspective it shows which end is near.
static void find_z_order(const opr_scene *scene, const opr_target *target, bool perspective,
                         const double eye_from_clip[16], opr_optics *lens)
{
    const bool detected = eye_from_clip[perspective ? 11 : 10] > 0;
    const bool reversed = scene->z_order ? scene->z_order == OPR_Z_REVERSED : detected;
    const double low = target->clip_zero_to_one ? 0 : -1;
    lens->near_z = reversed ? 1 : low;
    lens->far_z = reversed ? low : 1;
    lens->up = target->top_row_first ? -1 : 1;
}

opr_status opr_find_optics(const opr_scene *scene, const opr_target *target,
                           const opr_scene_space *space, opr_optics *lens, opr_error *err)
{
    opr_matrix to_world = opr_matrix_multiply(opr_anchor_of(scene),
                                              opr_aligned_space(space->centre_mm, space->step_mm));
    advance(to_world.m + 12, scene->view_origin_mm, -1, to_world.m + 12);
    const opr_matrix to_eye = opr_matrix_multiply(opr_matrix_of_floats(scene->view), to_world);
    opr_matrix from_eye, eye_from_clip;
    if (!opr_matrix_invert(to_eye, &from_eye) ||
        !opr_matrix_invert(opr_matrix_of_floats(scene->projection), &eye_from_clip))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the view or projection matrix is singular or not finite; check the "
                        "camera's eye, up, near and far");
    lens->from_clip = opr_matrix_multiply(from_eye, eye_from_clip);

    // In perspective the plane is the one where clip w is 0, and the eye is the point that also
    // has clip x = y = 0. In an orthographic view the plane is square to the rays.
    const float *p = scene->projection;
    const double *v = to_eye.m;
    const bool perspective = p[3] != 0 || p[7] != 0 || p[11] != 0;
    if (scene->log_depth_far > 0 && !perspective)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "logarithmic depth needs a perspective projection");
    find_z_order(scene, target, perspective, eye_from_clip.m, lens);
    const double *eye = perspective ? &lens->from_clip.m[8] : &from_eye.m[12];
    double near[4], far[4];
    unproject(lens, 0, 0, near, far, lens->normal);
    for (int i = 0; i < 3; i++) {
        lens->eye[i] = eye[i] / eye[3];
        lens->right[i] = from_eye.m[i];
        lens->above[i] = from_eye.m[4 + i];
        if (perspective)
            lens->normal[i] = (double)p[3] * v[4 * i] + (double)p[7] * v[4 * i + 1] +
                              (double)p[11] * v[4 * i + 2];
    }
    const double length = sqrt(dot(lens->normal, lens->normal));
    for (int i = 0; i < 3; i++)
        lens->normal[i] /= length;
    lens->height_per_w = perspective ? 1 / length : 0;
    const double eye_offset = dot(lens->normal, lens->eye);
    lens->offset = fmod(eye_offset, ORIGIN_INTERVAL);
    if (!isfinite(eye_offset))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the view and projection matrices do not describe a camera; pass them "
                        "column-major");
    return OPR_OK;
}

opr_exact_ray opr_exact_ray_at(const opr_optics *lens, double x, double y)
{
    opr_exact_ray ray;
    double near[4], far[4];
    unproject(lens, x, y, near, far, ray.direction);
    ray.near_w = near[3];
    ray.near_height = dot(lens->normal, near) - lens->offset * near[3];
    ray.far_w = far[3];
    ray.far_height = dot(lens->normal, far) - lens->offset * far[3];
    const double gain = dot(lens->normal, ray.direction);
    for (int i = 0; i < 3; i++) {
        ray.direction[i] /= gain;
        ray.origin[i] = (near[i] - ray.direction[i] * ray.near_height) / near[3];
    }
    return ray;
}

// The side is linear in the distance, so the shorter one at two distances determines it.
opr_pixel_footprint opr_pixel_footprint_of(const opr_optics *lens, const opr_scene_space *space,
                                           int width, int height)
{
    const opr_exact_ray rays[3] = {opr_exact_ray_at(lens, 0, 0), opr_exact_ray_at(lens, 1, 0),
                                   opr_exact_ray_at(lens, 0, 1)};
    double half = 0, sides[2];
    for (int axis = 0; axis < 3; axis++)
        half += fabs(lens->normal[axis]) * space->half_sides[axis];
    const double nearest = fmax(-half, rays->near_height / rays->near_w + lens->offset);
    for (int i = 0; i < 2; i++) {
        double points[3][3];
        for (int n = 0; n < 3; n++)
            advance(rays[n].origin, rays[n].direction, nearest + i * space->radius - lens->offset,
                    points[n]);
        sides[i] = 2 * fmin(distance_between(points[1], *points) / width,
                            distance_between(points[2], *points) / height);
    }
    const double growth = lens->height_per_w != 0 ? (sides[1] - sides[0]) / space->radius : 0;
    return (opr_pixel_footprint){(sides[0] - growth * nearest) * space->step_mm, growth,
                                 nearest * space->step_mm, half * space->step_mm};
}

static opr_linear linear(double centre, double right, double top, double unit)
{
    return (opr_linear){(float)(centre / unit), (float)((right - centre) / unit),
                        (float)((top - centre) / unit)};
}

// Everything about a ray is linear across the screen, so three exact rays determine the rest.
static void set_up_camera(const opr_optics *lens, opr_camera *camera)
{
    const opr_exact_ray o = opr_exact_ray_at(lens, 0, 0), x = opr_exact_ray_at(lens, 1, 0),
                        y = opr_exact_ray_at(lens, 0, 1);
    for (int i = 0; i < 3; i++) {
        camera->origin[i] = linear(o.origin[i], x.origin[i], y.origin[i], 1);
        camera->direction[i] = linear(o.direction[i], x.direction[i], y.direction[i], 1);
    }
    const double unit = fabs(o.near_w); // homogeneous numbers may be any size; floats may not
    camera->near_height = linear(o.near_height, x.near_height, y.near_height, unit);
    camera->near_w = linear(o.near_w, x.near_w, y.near_w, unit);
    camera->far_height = linear(o.far_height, x.far_height, y.far_height, unit);
    camera->far_w = linear(o.far_w, x.far_w, y.far_w, unit);
    camera->eye_height = (float)(dot(lens->normal, lens->eye) - lens->offset);
}

static void set_up_depth(const opr_scene *scene, const opr_target *target, const opr_optics *lens,
                         opr_camera *camera)
{
    const bool reversed = lens->near_z > lens->far_z;
    const bool logarithmic = scene->log_depth_far > 0;
    camera->near_depth = logarithmic ? 0 : (float)target->depth_range[reversed];
    camera->far_depth = logarithmic ? 1 : (float)target->depth_range[!reversed];
    camera->log_range = (float)log2(1 + scene->log_depth_far);
    camera->height_per_w = (float)lens->height_per_w;
}

opr_camera opr_camera_of(const opr_scene *scene, const opr_target *target, const opr_optics *lens)
{
    opr_camera camera;
    set_up_camera(lens, &camera);
    set_up_depth(scene, target, lens, &camera);
    return camera;
}
