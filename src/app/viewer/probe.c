#include "app/viewer/probe.h"

#include "app/viewer/viewer.h"
#include "base/common.h"

enum { PROJECTION_SAMPLES = 4096 };

typedef struct ray {
    double origin[3], direction[3];
    double pixel_mm, range[2];
} ray;

// The functions below give a distance along the ray, or infinity.

// By Moeller and Trumbore.
static double meet_triangle(const ray *sight, double p[3][3])
{
    double first[3], second[3], from[3], h[3], q[3];
    advance(p[1], p[0], -1, first);
    advance(p[2], p[0], -1, second);
    advance(sight->origin, p[0], -1, from);
    cross(sight->direction, second, h);
    cross(from, first, q);
    const double area = dot(first, h), u = dot(from, h) / area;
    const double v = dot(sight->direction, q) / area, t = dot(second, q) / area;
    return u >= 0 && v >= 0 && u + v <= 1 && t > 0 ? t : INFINITY;
}

static double meet_mesh(const ray *sight, const scene_mesh *item)
{
    const opr_mesh *mesh = item->mesh;
    const pose stands = scene_mesh_pose(item);
    double nearest = INFINITY, p[3][3];
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        for (size_t i = 0; i < 3; i++)
            pose_apply(&stands, mesh->positions + 3 * (size_t)mesh->indices[3 * t + i], p[i]);
        nearest = fmin(nearest, meet_triangle(sight, p));
    }
    for (size_t i = 0; i < mesh->vertex_count && !mesh->triangle_count; i++) {
        pose_apply(&stands, mesh->positions + 3 * i, p[0]);
        advance(p[0], sight->origin, -1, p[1]);
        const double t = dot(p[1], sight->direction);
        advance(sight->origin, sight->direction, t, p[1]);
        if (t > 0 && distance_between(p[0], p[1]) < item->options.point_pixels * sight->pixel_mm)
            nearest = fmin(nearest, t);
    }
    return nearest;
}

static double meet_meshes(const ray *sight, const scene *shown, double least_opacity)
{
    double nearest = INFINITY;
    for (const scene_mesh *item = shown->meshes; item < shown->meshes + shown->mesh_count; item++)
        if (scene_mesh_is_visible(item) && item->options.opacity >= least_opacity)
            nearest = fmin(nearest, meet_mesh(sight, item));
    return nearest;
}

// Marches the one ray, to where it has gathered `*opacity`. That becomes what it gathers in all.
static double meet_matter(viewer *self, const ray *sight, const scene_instances *list,
                          double *opacity)
{
    camera eye = self->eye;
    const double *d = sight->direction;
    camera_look_from(&eye, (double[]){-d[0], -d[1], -d[2]}, self->eye.up);
    advance(sight->origin, d, eye.distance, eye.target);
    eye.ortho_height = sight->pixel_mm;
    eye.near = sight->range[0];
    eye.far = sight->range[1];
    mat4 view, projection;
    camera_matrices(&eye, scene_bounds(self->shown), 1, -1, 1, view, projection);
    float pixel[4] = {0}, depth = NAN;
    opr_error err;
    overlay_check(
        self,
        opr_render(opr_gl_renderer(self->set.gl),
                   opr_scene(.instances = list->instances, .instance_count = list->count,
                             .view = view[0], .projection = projection[0], .refinement = 4),
                   opr_target(.width = 1, .height = 1, .pixel_format = OPR_PIXEL_RGBA32F,
                              .pixels = pixel, .surface_depth = &depth,
                              .surface_opacity = *opacity),
                   &err),
        &err);
    *opacity = pixel[3];
    return isnan(depth) ? INFINITY : eye.near + depth * (eye.far - eye.near);
}

static bool is_kept(const opr_instance *what, const double p[3])
{
    bool kept = true;
    for (int i = 0; i < 3 && what->crop; i++)
        kept &= p[i] >= what->crop->low_mm[i] && p[i] <= what->crop->high_mm[i];
    for (size_t i = 0; i < what->clip_plane_count; i++)
        kept &= dot(what->clip_planes[i].normal, p) + what->clip_planes[i].offset >= 0;
    return kept;
}

// The most extreme value, measured by each function's span. An average has none, so its greatest.
static double meet_projections(const ray *sight, const scene_instances *list)
{
    static double points[PROJECTION_SAMPLES][3], values[PROJECTION_SAMPLES];
    const double step = (sight->range[1] - sight->range[0]) / PROJECTION_SAMPLES;
    for (int i = 0; i < PROJECTION_SAMPLES; i++)
        advance(sight->origin, sight->direction, sight->range[0] + i * step, points[i]);
    double found = INFINITY, best = 0;
    for (const opr_instance *what = list->instances; what < list->instances + list->count; what++) {
        const opr_transfer_params *look = opr_transfer_describe(what->transfer);
        double span[2];
        look_span(look, span);
        if (look->mode == OPR_MODE_COMPOSITE || look->mode == OPR_MODE_ISO ||
            opr_volume_sample(what->volume, what->channel, what->frame, OPR_SAMPLING_LINEAR,
                              *points, PROJECTION_SAMPLES, values, NULL) != OPR_OK)
            continue;
        for (int i = 0; i < PROJECTION_SAMPLES; i++) {
            const double share = span_share(span, false, values[i]);
            const double strength = look->mode == OPR_MODE_MINIMUM ? 1 - share : share;
            if (isfinite(strength) && strength > best && is_kept(what, points[i])) {
                best = strength;
                found = sight->range[0] + i * step;
            }
        }
    }
    return found;
}

bool probe_point(viewer *self, const pane *over, const double pixel[2], double point[3])
{
    if (over->axis >= 0) {
        pane_point(over, pixel, point);
        return true;
    }
    ray sight = {.pixel_mm = pane_pixel_mm(over, over->eye.target)};
    pane_ray(over, pixel, sight.origin, sight.direction);
    camera_distance_range(&over->eye, scene_bounds(self->shown), sight.range);
    scene_instances list;
    scene_list_instances(self->shown, &list);
    double opacity = 0.5;
    double t =
        fmin(meet_meshes(&sight, self->shown, 0.5), meet_matter(self, &sight, &list, &opacity));
    if (isinf(t) && opacity > 0.02) // faint matter counts where there is nothing else
        t = meet_matter(self, &sight, &list, &(double){opacity / 2});
    if (isinf(t))
        t = fmin(meet_projections(&sight, &list), meet_meshes(&sight, self->shown, 0));
    if (isinf(t))
        return false;
    advance(sight.origin, sight.direction, t, point);
    return true;
}

static void append_value(const opr_volume *volume, int channel, int frame, const double point[3],
                         const char *lead, char *text, size_t size)
{
    const size_t used = strlen(text);
    double value = NAN;
    opr_volume_sample(volume, channel, frame, OPR_SAMPLING_NEAREST, point, 1, &value, NULL);
    if (isnan(value))
        snprintf(text + used, size - used, "%snone", lead);
    else
        snprintf(text + used, size - used, "%s%.6g", lead, value);
}

void probe_describe(const scene *shown, const double point[3], char *text, size_t size)
{
    scene_instances list;
    scene_list_instances(shown, &list);
    *text = '\0';
    for (size_t i = 0; i < list.count; i++) {
        const opr_instance *what = &list.instances[i];
        const bool is_rgb = what->channel == OPR_CHANNEL_RGB;
        for (int part = 0; part < (is_rgb ? 3 : 1); part++)
            append_value(what->volume, is_rgb ? part : what->channel, what->frame, point,
                         *text ? ", " : "", text, size);
        if (what->labels && (i + 1 == list.count || what[1].labels != what->labels))
            append_value(what->labels->volume, 0, what->labels->frame, point, ", label ", text,
                         size);
    }
}
