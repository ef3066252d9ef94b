#include "render/launch_params.h"

#include "base/common.h"
#include "base/matrix.h"
#include "render/request.h"
#include "render/transforms.h"

#include <math.h>

// Rays start at the eye. For a distant volume they start a whole multiple of this many steps
// nearer, which keeps t small enough for a float and moves no sample.
enum { ORIGIN_INTERVAL = 1 << 14 };

// The camera, in scene space.
typedef struct optics {
    opr_matrix from_clip;
    double near_z, far_z, up; // in normalized device coordinates
    double height_per_w;      // 0 in an orthographic view
    double eye[3], right[3], above[3];
    double normal[3]; // of the plane on which rays start; it points away from the eye
    double offset;    // height = normal . point - offset
} optics;

// The fields of opr_camera, for one point of the screen.
typedef struct exact_ray {
    double origin[3], direction[3];
    double near_height, near_w, far_height, far_w;
} exact_ray;

opr_scene_space opr_scene_space_of(const opr_scene *scene, double step_mm)
{
    opr_scene_space space = {.step_mm = step_mm, .radius = 1};
    if (!scene->instance_count)
        return space;
    bounds all = empty_bounds;
    for (size_t i = 0; i < scene->instance_count; i++)
        opr_add_volume_to_bounds(scene->instances[i].volume, &all);
    bounds_centre(all, space.centre_mm);
    space.radius = distance_between(all.high, all.low) / 2 / step_mm;
    return space;
}

// Unprojects the pixel's near and far points, and finds the direction from one to the other.
static void unproject(const optics *lens, double x, double y, double near[4], double far[4],
                      double direction[3])
{
    opr_matrix_apply(&lens->from_clip, (double[]){x, y * lens->up, lens->near_z, 1}, near);
    opr_matrix_apply(&lens->from_clip, (double[]){x, y * lens->up, lens->far_z, 1}, far);
    for (int i = 0; i < 3; i++)
        direction[i] = far[i] * near[3] - near[i] * far[3];
}

// Unprojected w is the reciprocal of distance, so in perspective it shows which end is near.
static void find_z_order(const opr_scene *scene, const opr_target *target, bool perspective,
                         const double eye_from_clip[16], optics *lens)
{
    const bool detected = eye_from_clip[perspective ? 11 : 10] > 0;
    const bool reversed = scene->z_order ? scene->z_order == OPR_Z_REVERSED : detected;
    const double low = target->clip_zero_to_one ? 0 : -1;
    lens->near_z = reversed ? 1 : low;
    lens->far_z = reversed ? low : 1;
    lens->up = target->top_row_first ? -1 : 1;
}

static opr_status find_optics(const opr_scene *scene, const opr_target *target,
                              const opr_scene_space *space, optics *lens, opr_error *err)
{
    opr_matrix from_eye, eye_from_clip;
    if (!opr_matrix_invert(opr_matrix_of_floats(scene->view), &from_eye) ||
        !opr_matrix_invert(opr_matrix_of_floats(scene->projection), &eye_from_clip))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the view or projection matrix is singular or not finite; check the "
                        "camera's eye, up, near and far");
    for (int i = 0; i < 16; i++)
        if (i % 4 < 3)
            from_eye.m[i] =
                (from_eye.m[i] - (space->centre_mm[i % 4] - scene->view_origin_mm[i % 4]) *
                                     from_eye.m[i / 4 * 4 + 3]) /
                space->step_mm;
    lens->from_clip = opr_matrix_multiply(from_eye, eye_from_clip);

    // In perspective the plane is the one where clip w is 0, and the eye is the point that also
    // has clip x = y = 0. In an orthographic view the plane is square to the rays.
    const float *p = scene->projection, *v = scene->view;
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
    lens->height_per_w = perspective ? 1 / (length * space->step_mm) : 0;
    const double eye_offset = dot(lens->normal, lens->eye);
    lens->offset = fmod(eye_offset, ORIGIN_INTERVAL);
    if (!isfinite(eye_offset))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the view and projection matrices do not describe a camera; pass them "
                        "column-major");
    return OPR_OK;
}

static exact_ray ray_through(const optics *lens, double x, double y)
{
    exact_ray ray;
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

static opr_linear linear(double centre, double right, double top, double unit)
{
    return (opr_linear){(float)(centre / unit), (float)((right - centre) / unit),
                        (float)((top - centre) / unit)};
}

// Everything about a ray is linear across the screen, so three exact rays determine the rest.
static void set_up_camera(const optics *lens, opr_camera *camera)
{
    const exact_ray o = ray_through(lens, 0, 0), x = ray_through(lens, 1, 0),
                    y = ray_through(lens, 0, 1);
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

static void set_up_depth(const opr_scene *scene, const opr_target *target, const optics *lens,
                         opr_camera *camera)
{
    const bool reversed = lens->near_z > lens->far_z;
    const bool logarithmic = scene->log_depth_far > 0;
    camera->near_depth = logarithmic ? 0 : (float)target->depth_range[reversed];
    camera->far_depth = logarithmic ? 1 : (float)target->depth_range[!reversed];
    camera->log_range = (float)log2(1 + scene->log_depth_far);
    camera->height_per_w = (float)lens->height_per_w;
}

static opr_vec3 narrowed(double x, double y, double z, double factor)
{
    return (opr_vec3){(float)(x * factor), (float)(y * factor), (float)(z * factor)};
}

// Above the eye and to its left, unless the scene says where.
static opr_vec3 find_light(const opr_scene *scene, const optics *lens)
{
    const double *given = scene->light_direction;
    const double length = length_of(given);
    if (length > 0)
        return narrowed(given[0] / length, given[1] / length, given[2] / length, 1);
    const double *right = lens->right, *up = lens->above;
    double towards[3];
    for (int i = 0; i < 3; i++)
        towards[i] = -0.5 * right[i] / sqrt(dot(right, right)) + 0.6 * up[i] / sqrt(dot(up, up)) -
                     0.6 * lens->normal[i];
    return narrowed(towards[0], towards[1], towards[2], 1 / sqrt(dot(towards, towards)));
}

static void set_up_film(const opr_scene *scene, const opr_target *target,
                        const opr_scene_space *space, const optics *lens, opr_film *film)
{
    double low = scene->display_range[0], high = scene->display_range[1];
    const bool given = low != high;
    if (scene->display == OPR_DISPLAY_DEPTH) {
        const double distance = sqrt(dot(lens->eye, lens->eye));
        low = given ? low / space->step_mm : fmax(distance - space->radius, 0);
        high = given ? high / space->step_mm : distance + space->radius;
    } else if (!given) {
        low = 0;
        high = 2 * space->radius;
    }
    const int n = target->downscale;
    *film = (opr_film){
        .width = (target->width + n - 1) / n,
        .height = (target->height + n - 1) / n,
        .downscale = n,
        .depth_width = target->width,
        .depth_height = target->height,
        .depth_encoding = target->depth_encoding,
        .pixel_format = target->pixel_format,
        .display = scene->display,
        .display_low = (float)low,
        .display_scale = (float)(1 / (high - low)),
        .depth = {target->depth, target->second_depth},
        .pixels = {target->pixels, target->second_pixels},
        .surface_depth = target->surface_depth,
        .layers = target->layers.count ? target->layers : (opr_layers){0},
    };
}

void opr_film_cover(opr_film *film, opr_rectangle covered)
{
    const int width = OPR_TILE_WIDTH * film->downscale, height = OPR_TILE_HEIGHT * film->downscale;
    film->first_tile[0] = covered.x / width;
    film->first_tile[1] = covered.y / height;
    film->tiles[0] = (covered.x + covered.width + width - 1) / width - film->first_tile[0];
    film->tiles[1] = (covered.y + covered.height + height - 1) / height - film->first_tile[1];
}

opr_status opr_launch_params_set_up(const opr_scene *scene, const opr_target *target,
                                    const opr_scene_space *space, opr_launch_params *params,
                                    opr_error *err)
{
    if (!(space->radius <= OPR_MAX_STEPS / 8.0))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a step of %g mm gives rays of %.3g samples, over the limit of %d; "
                        "lengthen the step, or check the spacing and the origins",
                        space->step_mm, 2 * space->radius, OPR_MAX_STEPS / 4);
    optics lens;
    OPR_TRY(find_optics(scene, target, space, &lens, err));
    set_up_camera(&lens, &params->camera);
    set_up_depth(scene, target, &lens, &params->camera);
    set_up_film(scene, target, space, &lens, &params->film);
    opr_film_cover(&params->film, target->layers.count
                                      ? (opr_rectangle){0, 0, target->width, target->height}
                                      : opr_footprint(scene, target->width, target->height,
                                                      target->top_row_first, target->downscale));
    params->light.direction = find_light(scene, &lens);
    // Multiples of the golden ratio: any run of seeds spreads a pixel's samples evenly.
    params->jitter_shift = (uint32_t)scene->jitter_seed * 2654435769U;
    params->surface_transmittance = (float)(1 - target->surface_opacity);
    params->end_transmittance = (float)(1 - scene->end_opacity);
    // At the default end opacity less than a level of light is left, and an opaque surface must not
    // let it through.
    params->ended_gain =
        scene->end_opacity >= OPR_END_OPACITY ? (float)(1 / scene->end_opacity) : 1;
    return OPR_OK;
}
