// The general tile renderer, for all that opr_render_plain_tile() leaves out, and the entry point
// that chooses between the two.
//
// It repeats three steps until every ray has passed its last depth: choose each ray's next stop
// (stops.h), march all rays up to theirs (single.h or multi.h), and do there what the stop is for.
#ifndef OPR_KERNELS_INTEGRATOR_TILE_H
#define OPR_KERNELS_INTEGRATOR_TILE_H

#include "kernels/integrator/multi.h"
#include "kernels/integrator/single.h"
#include "kernels/paging/resume.h"

// Sets up a pixel's stops, and returns its whole path, up to the farther depth. Beyond the film's
// edge a tile repeats the edge's rays, with nothing to march or to write.
OPR_KERNEL opr_path opr_start_pixel(const opr_launch_params *params, unsigned features, int x,
                                    int y, opr_stops *stops,
                                    opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    const opr_film *film = &params->film;
    const int depth_count = opr_depth_count(params, features);
    const int ray_x = opr_min_int(x, film->width - 1), ray_y = opr_min_int(y, film->height - 1);
    const opr_ray ray = opr_pixel_ray(params, ray_x, ray_y);
    const float a = opr_t_at_geometry(params, &ray, 0, ray_x, ray_y);
    const float b = depth_count > 1 ? opr_t_at_geometry(params, &ray, 1, ray_x, ray_y) : a;
    const bool swapped = depth_count > 1 && b < a, is_on_film = opr_is_on_film(film, x, y);
    const float t_stop = swapped ? a : b, jitter = opr_pixel_jitter(params, x, y);

    stops->x = x;
    stops->y = y;
    stops->nearer_buffer = swapped;
    stops->depths[0] = (swapped ? b : a) - jitter;
    stops->depths[1] = t_stop - jitter;
    stops->depths_passed = is_on_film ? 0 : depth_count;
    stops->layers_passed = 0;
    stops->t = -FLT_MAX;
    stops->kind = OPR_AT_DEPTH;

    if (features & OPR_FEATURE_MULTI)
        return opr_start_instance_rays(params, features, &ray, t_stop, jitter, is_on_film,
                                       instance_rays);
    opr_path path = opr_path_through(&params->media[0], &ray, t_stop);
    if (features & OPR_FEATURE_CLIPPED)
        opr_clip_to_planes(params->instances, &path);
    opr_jitter_path(&path, jitter);
    path.t_max = is_on_film && params->instance_count ? path.t_max : path.t_min;
    return path;
}

// A march that goes on from a stop need not start at the beam's beginning.
OPR_KERNEL int opr_earliest_span(const opr_ray_state rays[OPR_OWN_RAYS])
{
    int first = OPR_MAX_STEPS;
    OPR_EACH_RAY (i)
        first = opr_min_int(first, rays[i].next_span);
    return (int)opr_tile_min((float)first);
}

OPR_KERNEL uint64_t opr_render_general_tile(const opr_launch_params *params, unsigned features,
                                            int column, int row)
{
    const int depth_count = opr_depth_count(params, features);
    const bool is_paged = (features & OPR_FEATURE_PAGED) && params->pass.kind != OPR_PASS_WHOLE;
    const bool writes_pixels = !is_paged || opr_writes_pixels(&params->pass);
    if (is_paged && opr_tile_is_idle(params, column, row))
        return 0;

    // These are separate arrays because the last is indexed by instance, which puts it in local
    // memory on the GPU. In one struct with it, the others would leave the registers too.
    opr_stops stops[OPR_OWN_RAYS];
    opr_path paths[OPR_OWN_RAYS];
    opr_ray_state rays[OPR_OWN_RAYS];
    opr_instance_ray instance_rays[OPR_OWN_RAYS][OPR_MAX_INSTANCES];
    OPR_EACH_RAY (i) {
        paths[i] = opr_start_pixel(params, features, opr_tile_x(column, i), opr_tile_y(row, i),
                                   &stops[i], instance_rays[i]);
        opr_start_ray(&rays[i]);
        if (is_paged)
            opr_resume_ray(params, features, &stops[i], &paths[i], &rays[i], instance_rays[i]);
    }
    const opr_beam beam = features & OPR_FEATURE_MULTI
                              ? opr_beam_through_instances(params, features, paths, instance_rays)
                              : opr_beam_through(&params->media[0], features, paths);

    bool unfinished = false;
    do {
        OPR_EACH_RAY (i) {
            opr_path stretch = paths[i];
            if (stops[i].depths_passed < depth_count)
                opr_aim_at_next_stop(params, features, &stops[i], &rays[i], instance_rays[i],
                                     &stretch);
            else
                stretch.t_max = stretch.t_min;
            opr_set_path(params, &stretch, &rays[i]);
            if (is_paged)
                opr_resume_medium(params, &stops[i], &rays[i]);
        }

        if (features & OPR_FEATURE_MULTI)
            opr_march_multi(params, features, &beam, opr_earliest_span(rays), rays, instance_rays);
        else
            opr_march_single(params, features, &beam, opr_earliest_span(rays), rays);

        unfinished = false;
        OPR_EACH_RAY (i) {
            if (stops[i].kind != OPR_AT_DEPTH)
                opr_pass_surface(params, features, &stops[i], &rays[i], instance_rays[i]);
            else if (stops[i].depths_passed < depth_count && !writes_pixels)
                opr_save_ray(params, features, &stops[i], &rays[i], instance_rays[i]);
            else if (stops[i].depths_passed < depth_count)
                opr_pass_depth(params, features, &stops[i], &rays[i], instance_rays[i]);
            unfinished |= stops[i].depths_passed < depth_count;
        }
    } while (opr_tile_any(unfinished));
    return opr_count_samples(rays);
}

// Returns the number of samples that this thread's rays took.
OPR_KERNEL uint64_t opr_render_tile(const opr_launch_params *params, unsigned features, int column,
                                    int row)
{
    return features & (OPR_GENERAL_FEATURES | OPR_FEATURE_MULTI | OPR_FEATURE_PAGED)
               ? opr_render_general_tile(params, features, column, row)
               : opr_render_plain_tile(params, features, column, row);
}

#endif
