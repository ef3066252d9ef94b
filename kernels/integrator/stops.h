// A stop is a t at which a ray leaves the march to do something else:
//
//   - at a translucent layer or an isosurface, it composites that surface and goes on;
//   - at a depth, it writes a pixel. Under multisampling it then goes on to a second depth.
//
// The march is cut exactly at each stop, so surfaces blend in their true place within a segment.
#ifndef OPR_KERNELS_INTEGRATOR_STOPS_H
#define OPR_KERNELS_INTEGRATOR_STOPS_H

#include "kernels/film/layers.h"
#include "kernels/integrator/instances.h"
#include "kernels/integrator/state.h"

typedef enum opr_stop_kind { OPR_AT_DEPTH, OPR_AT_LAYER, OPR_AT_ISOSURFACE } opr_stop_kind;

// One pixel's progress through its stops. Every t is on the pixel's jittered lattice.
typedef struct opr_stops {
    int x, y;
    int nearer_buffer;            // the depth buffer that gave `depths[0]`
    float depths[OPR_MAX_DEPTHS]; // as t, in rising order
    int depths_passed, layers_passed;
    float t; // of the stop that the ray is marching to, or has just reached
    opr_stop_kind kind;
} opr_stops;

OPR_KERNEL int opr_depth_count(const opr_launch_params *params, unsigned features)
{
    return (features & OPR_FEATURE_TWO_DEPTHS) && params->film.pixels[1] ? 2 : 1;
}

// Chooses the ray's next stop, and shortens its path to the stretch between the last stop and that.
OPR_KERNEL void opr_aim_at_next_stop(const opr_launch_params *params, unsigned features,
                                     opr_stops *stops, opr_ray_state *ray,
                                     opr_instance_ray instance_rays[OPR_MAX_INSTANCES],
                                     opr_path *stretch)
{
    float t = stops->depths_passed ? stops->depths[1] : stops->depths[0];
    stops->kind = OPR_AT_DEPTH;
    if (!opr_has_ended(params, ray)) {
        if (features & OPR_FEATURE_LAYERS) {
            const float layer = opr_next_layer(params, stops->x, stops->y, &stops->layers_passed);
            stops->kind = layer < t ? OPR_AT_LAYER : stops->kind;
            t = opr_min(layer, t);
        }
        OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_ISOSURFACE) {
            const opr_kernel_instance *instance = &params->instances[n];
            opr_instance_ray *own = &instance_rays[n];
            const float hit = opr_next_hit(instance, opr_features_of(params, n, features),
                                           &own->path, &own->hit, &ray->samples);
            stops->kind = hit < t ? OPR_AT_ISOSURFACE : stops->kind;
            t = opr_min(hit, t);
        }
    }
    stretch->t_min = opr_max(stretch->t_min, stops->t);
    stops->t = opr_max(t, stops->t);
    stretch->t_max = opr_min(stretch->t_max, stops->t);
}

// Composites a surface, whose colour is not premultiplied, with the projections so far over it.
OPR_KERNEL void opr_composite_surface(const opr_launch_params *params, unsigned features, float t,
                                      opr_rgba color, opr_ray_state *ray,
                                      const opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    const opr_rgba over = opr_projected_so_far(params, features, instance_rays);
    const float before = ray->transmittance;
    ray->transmittance = opr_max(before - before * color.a, params->end_transmittance);
    const float weight = before - ray->transmittance;
    ray->r[0] += weight * (over.r + (1 - over.a) * color.r);
    ray->g[0] += weight * (over.g + (1 - over.a) * color.g);
    ray->b[0] += weight * (over.b + (1 - over.a) * color.b);
    if (before > params->surface_transmittance &&
        ray->transmittance <= params->surface_transmittance)
        ray->t_surface = t;
}

// The colour of the isosurfaces at `t`, which then count as passed. Several may lie in one place,
// like the caps of a volume's channels. They mix by optical depth, as overlapping volumes do.
OPR_KERNEL opr_rgba opr_take_isosurfaces(const opr_launch_params *params, unsigned features,
                                         float t, opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    const float same_place = 1 / 64.0F; // in steps
    opr_rgba sum = opr_color(0, 0, 0, 0);
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_ISOSURFACE) {
        const opr_kernel_instance *instance = &params->instances[n];
        opr_hit *hit = &instance_rays[n].hit;
        if (hit->t > t + same_place)
            continue;
        const opr_rgba c =
            opr_hit_color(&params->light, instance, opr_features_of(params, n, features),
                          &instance_rays[n].path, hit);
        const float tau = opr_optical_depth(c.a);
        const float light = tau * instance->medium.gain;
        sum = opr_color(sum.r + c.r * light, sum.g + c.g * light, sum.b + c.b * light, sum.a + tau);
        hit->t = -FLT_MAX;
    }
    const float per_tau = 1 / opr_max(sum.a, 1e-30F);
    return opr_color(sum.r * per_tau, sum.g * per_tau, sum.b * per_tau,
                     1 - opr_exp2(-fabsf(sum.a)));
}

// For a ray that has reached a layer or an isosurface.
OPR_KERNEL void opr_pass_surface(const opr_launch_params *params, unsigned features,
                                 opr_stops *stops, opr_ray_state *ray,
                                 opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    const opr_rgba color =
        (features & OPR_FEATURE_ISOSURFACE) && stops->kind == OPR_AT_ISOSURFACE
            ? opr_take_isosurfaces(params, features, stops->t, instance_rays)
            : opr_layer_color(params, stops->x, stops->y, stops->layers_passed++);
    if (features & OPR_FEATURE_PAGED)
        ray->spans_reached = opr_span_at(opr_min(stops->t, OPR_MAX_STEPS)) + 1;
    opr_composite_surface(params, features, stops->t, color, ray, instance_rays);
}

// For a ray that has reached one of its depths: writes the picture that goes with that depth.
OPR_KERNEL void opr_pass_depth(const opr_launch_params *params, unsigned features, opr_stops *stops,
                               const opr_ray_state *ray,
                               const opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    const int buffer = stops->depths_passed != stops->nearer_buffer;
    stops->depths_passed++;
    opr_rgba color = opr_premultiplied(params, opr_gathered_light(ray), ray->transmittance);
    if ((features & OPR_FEATURE_PROJECTION) && !opr_has_ended(params, ray)) {
        // The share of the ray that nothing has absorbed shows the projections of all its length.
        const opr_rgba over = opr_projected_so_far(params, features, instance_rays);
        const float left = ray->transmittance;
        const float light = left * params->light_unit;
        color = opr_color(color.r + light * over.r, color.g + light * over.g,
                          color.b + light * over.b, color.a + left * over.a);
    }
    opr_write_pixel(params, buffer, stops->x, stops->y, color, ray->samples);
    if ((features & OPR_FEATURE_SURFACE_DEPTH) && params->film.surface_depth)
        opr_write_surface_depth(params, stops->x, stops->y, ray->t_surface);
}

#endif
