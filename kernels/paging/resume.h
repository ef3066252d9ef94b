// A paged march, as a ray sees it: it is resumed where it was saved, and goes on up to its limit.
//
// Within a stage, limits lie on the ray's lattice, so it takes the samples that it would in one
// march. walk.h sets them.
#ifndef OPR_KERNELS_PAGING_RESUME_H
#define OPR_KERNELS_PAGING_RESUME_H

#include "kernels/integrator/lockstep.h"
#include "kernels/integrator/stops.h"
#include "kernels/paging/records.h"

// Whether no ray of a tile has anything to march, as is usual in the later passes of a picture.
OPR_KERNEL bool opr_tile_is_idle(const opr_launch_params *params, int column, int row)
{
    bool has_work = params->pass.kind != OPR_PASS_MARCH;
    OPR_EACH_RAY (i) {
        const int x = opr_tile_x(column, i), y = opr_tile_y(row, i);
        if (!has_work && opr_is_on_film(&params->film, x, y))
            has_work = opr_progress_of(params, x, y)->t < opr_progress_of(params, x, y)->t_limit;
    }
    return !opr_tile_any(has_work);
}

OPR_KERNEL bool opr_meets(const opr_path *path, opr_range range)
{
    return opr_max(path->t_min, range.low) < opr_min(path->t_max, range.high);
}

// Whether the ray has anything to march, or any isosurface to search for, within `range`.
OPR_KERNEL bool opr_has_work_in(const opr_launch_params *params, unsigned features,
                                const opr_path *path,
                                const opr_instance_ray instance_rays[OPR_MAX_INSTANCES],
                                opr_range range)
{
    bool meets = opr_meets(path, range);
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_ISOSURFACE)
        meets |= opr_meets(&instance_rays[n].path, range);
    return meets;
}

// Confines the search for isosurfaces to `range`. A ray that does not know which solids it is in
// finds out as it would at the near plane. It then starts a little early, since a surface that two
// processes both draw shows less than one that both miss.
OPR_KERNEL void opr_resume_search(const opr_paged_pass *pass, opr_range range, int band,
                                  opr_instance_ray *own)
{
    if (band == OPR_BAND_UNKNOWN && range.low - pass->overlap > own->path.t_min) {
        own->path.t_min = range.low - pass->overlap;
        own->hit.starts_uncapped = true;
    }
    own->path.t_max = opr_min(own->path.t_max, range.high + pass->overlap);
    own->hit.t_interval =
        band == OPR_BAND_UNKNOWN ? own->path.t_min : opr_max(own->path.t_min, range.low);
    own->hit.band = band < 0 ? own->hit.band : band;
    own->hit.t = pass->kind == OPR_PASS_MARCH ? -FLT_MAX : FLT_MAX;
}

OPR_KERNEL void opr_load_ray(const opr_launch_params *params, unsigned features, opr_range range,
                             opr_stops *stops, opr_ray_state *ray,
                             opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    opr_saved_ray *saved = opr_saved_ray_of(params, stops->x, stops->y);
    ray->r[0] = saved->light.x;
    ray->g[0] = saved->light.y;
    ray->b[0] = saved->light.z;
    ray->transmittance = saved->transmittance;
    ray->t_surface = saved->t_surface;
    // A launch counts its own samples. Only the one that writes pixels needs the total.
    ray->samples = params->pass.kind == OPR_PASS_END ? saved->samples : 0;
    stops->layers_passed = saved->layers_passed;
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_PROJECTION | OPR_FEATURE_ISOSURFACE) {
        const opr_saved_instance *own = &opr_saved_instances_of(saved)[n];
        instance_rays[n].reduction = own->reduction;
        if (params->instances[n].medium.features & OPR_FEATURE_ISOSURFACE)
            opr_resume_search(&params->pass, range, own->band, &instance_rays[n]);
    }
}

// Turns a ray that has just been started into the saved one, confined to its next stretch. The end
// of that takes the place of its depth. A ray with nothing to do here is marked as done.
OPR_KERNEL void opr_resume_ray(const opr_launch_params *params, unsigned features, opr_stops *stops,
                               opr_path *path, opr_ray_state *ray,
                               opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    const opr_paged_pass_kind kind = params->pass.kind;
    bool goes_on = !stops->depths_passed; // it is on the film
    opr_range range = {0, 0};
    if (goes_on && kind != OPR_PASS_END) {
        const opr_ray_progress *progress = opr_progress_of(params, stops->x, stops->y);
        range.low = progress->t;
        range.high = kind == OPR_PASS_MARCH ? progress->t_limit : progress->t_end;
        goes_on =
            kind != OPR_PASS_MARCH || opr_has_work_in(params, features, path, instance_rays, range);
        stops->depths[0] = opr_min(stops->depths[0], range.high);
    }
    path->t_min = opr_max(path->t_min, range.low);
    path->t_max =
        goes_on && kind == OPR_PASS_MARCH ? opr_min(path->t_max, range.high) : path->t_min;
    stops->depths_passed = !goes_on;
    if (goes_on)
        opr_load_ray(params, features, range, stops, ray, instance_rays);
}

// Comes after opr_set_path(), so that a ray that stalls in a medium goes on as if it had not. A
// span that begins at its limit would take a last sample that belongs to no segment.
OPR_KERNEL void opr_resume_medium(const opr_launch_params *params, const opr_stops *stops,
                                  opr_ray_state *ray)
{
    if (stops->depths_passed || params->pass.kind != OPR_PASS_MARCH)
        return;
    ray->last_span -= (float)ray->last_span * OPR_SPAN == ray->path.t_max;
    const opr_ray_progress *progress = opr_progress_of(params, stops->x, stops->y);
    ray->last_alpha = ray->path.t_min == progress->t ? progress->last_alpha : 0;
    ray->last_value = progress->last_value;
}

// The search may already have found a surface beyond the limit. The next pass will find it again,
// so that step is taken back.
OPR_KERNEL int opr_band_at_end(const opr_hit *hit)
{
    return fabsf(hit->t) < FLT_MAX ? hit->band + (hit->rising ? -1 : 1) : hit->band;
}

// For a ray that has reached its limit, or its depth.
OPR_KERNEL void opr_save_ray(const opr_launch_params *params, unsigned features, opr_stops *stops,
                             const opr_ray_state *ray,
                             const opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    opr_saved_ray *saved = opr_saved_ray_of(params, stops->x, stops->y);
    stops->depths_passed++;
    saved->light = opr_gathered_light(ray);
    saved->transmittance = ray->transmittance;
    saved->t_surface = ray->t_surface;
    saved->samples += ray->samples;
    saved->layers_passed = stops->layers_passed;
    opr_ray_progress *progress = opr_progress_of(params, stops->x, stops->y);
    progress->last_alpha = ray->last_alpha;
    progress->last_value = ray->last_value;
    if (opr_has_ended(params, ray))
        progress->t_reached = (float)ray->spans_reached * OPR_SPAN;
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_PROJECTION | OPR_FEATURE_ISOSURFACE) {
        const opr_saved_instance own = {instance_rays[n].reduction,
                                        opr_band_at_end(&instance_rays[n].hit)};
        opr_saved_instances_of(saved)[n] = own;
    }
}

#endif
