// Out-of-core rendering, as a ray sees it. src/render/outofcore/blocks.c is the host's side.
//
// A scene too large for the device is drawn in blocks, nearest first, with a launch for each. A ray
// is saved where it leaves one block and resumed in the next. Blocks divide it only at points of
// its lattice, so it takes the samples that it would in one march. A sample may therefore lie a
// little outside its block, in the apron that the block is loaded with.
#ifndef OPR_KERNELS_INTEGRATOR_BLOCKS_H
#define OPR_KERNELS_INTEGRATOR_BLOCKS_H

#include "kernels/integrator/saved_ray.h"
#include "kernels/integrator/stops.h"

// The nearest even point of the lattice, so that no double step is divided either.
OPR_KERNEL float opr_round_to_lattice(float t)
{
    return 2 * opr_floor(opr_clamp(t, -(float)OPR_MAX_STEPS, (float)OPR_MAX_STEPS) / 2 + 0.5F);
}

// The stretch of a pixel's ray that belongs to the block. Neighbouring blocks compute the same t
// for the face that they share, so they leave no gap and no overlap.
OPR_KERNEL opr_range opr_range_in_block(const opr_launch_params *params, int x, int y)
{
    const opr_block_pass *block = &params->block;
    const opr_ray ray = opr_pixel_ray(params, x, y);
    const float jitter = opr_pixel_jitter(params, x, y);
    opr_path path = {opr_map(&block->to_grid, ray.origin),
                     opr_transform(block->to_grid.rows, ray.direction),
                     ray.direction,
                     -FLT_MAX,
                     FLT_MAX,
                     0};
    opr_clip_to_box(&path, block->low, block->high);
    const opr_range range = {opr_round_to_lattice(path.t_min - jitter),
                             opr_round_to_lattice(path.t_max - jitter)};
    return range;
}

OPR_KERNEL opr_saved_ray *opr_saved_ray_of(const opr_launch_params *params, const opr_stops *stops)
{
    const size_t index = opr_pixel_index(&params->film, stops->x, stops->y);
    return (opr_saved_ray *)((char *)params->block.saved +
                             index * (size_t)params->block.record_bytes);
}

OPR_KERNEL opr_saved_instance *opr_saved_instances_of(opr_saved_ray *saved)
{
    return (opr_saved_instance *)(saved + 1);
}

// Saves a fresh ray at the start of `range`. When several processes share the picture, that is part
// of the way along it: the layers before are another's to draw, and only that other process knows
// which isosurfaces enclose the ray.
OPR_KERNEL void opr_save_fresh_ray(const opr_launch_params *params, opr_stops *stops,
                                   opr_range range)
{
    while (opr_next_layer(params, stops->x, stops->y, &stops->layers_passed) < range.low)
        stops->layers_passed++;
    const opr_saved_ray ray = {{0, 0, 0}, 1, FLT_MAX, stops->layers_passed, 0};
    const opr_saved_instance instance = {
        {0, 0, {0, 0, 0, 0}}, range.low > -OPR_MAX_STEPS ? OPR_BAND_UNKNOWN : OPR_BAND_EMPTY};
    opr_saved_ray *saved = opr_saved_ray_of(params, stops);
    *saved = ray;
    const size_t instances = ((size_t)params->block.record_bytes - sizeof ray) / sizeof instance;
    for (size_t n = 0; n < instances; n++)
        opr_saved_instances_of(saved)[n] = instance;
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

// Confines the search for isosurfaces to the block. A ray that does not know which solids it is in
// finds out as it would at the near plane. It then starts a little early, since a surface that two
// processes both draw shows less than one that both miss.
OPR_KERNEL void opr_resume_search(const opr_block_pass *block, opr_range range, int band,
                                  opr_instance_ray *own)
{
    if (band == OPR_BAND_UNKNOWN && range.low - block->overlap > own->path.t_min) {
        own->path.t_min = range.low - block->overlap;
        own->hit.starts_uncapped = true;
    }
    own->path.t_max = opr_min(own->path.t_max, range.high + block->overlap);
    own->hit.t_interval =
        band == OPR_BAND_UNKNOWN ? own->path.t_min : opr_max(own->path.t_min, range.low);
    own->hit.band = band < 0 ? own->hit.band : band;
    own->hit.t = block->kind == OPR_PASS_MARCH ? -FLT_MAX : FLT_MAX;
}

OPR_KERNEL void opr_load_ray(const opr_launch_params *params, unsigned features, opr_range range,
                             opr_stops *stops, opr_ray_state *ray,
                             opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    opr_saved_ray *saved = opr_saved_ray_of(params, stops);
    ray->r[0] = saved->light.x;
    ray->g[0] = saved->light.y;
    ray->b[0] = saved->light.z;
    ray->transmittance = saved->transmittance;
    ray->t_surface = saved->t_surface;
    // A launch counts its own samples. Only the one that writes pixels needs the total.
    ray->samples = params->block.kind == OPR_PASS_END ? saved->samples : 0;
    stops->layers_passed = saved->layers_passed;
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_PROJECTION | OPR_FEATURE_ISOSURFACE) {
        const opr_saved_instance *own = &opr_saved_instances_of(saved)[n];
        instance_rays[n].reduction = own->reduction;
        if (params->instances[n].medium.features & OPR_FEATURE_ISOSURFACE)
            opr_resume_search(&params->block, range, own->band, &instance_rays[n]);
    }
}

// Turns a ray that has just been started into the saved one, confined to this pass's block. The
// block's far side takes the place of its depth. A ray with nothing to do here is marked as done.
OPR_KERNEL void opr_resume_ray(const opr_launch_params *params, unsigned features, opr_stops *stops,
                               opr_path *path, opr_ray_state *ray,
                               opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    const opr_block_pass_kind kind = params->block.kind;
    const opr_range range = opr_range_in_block(params, stops->x, stops->y);
    bool goes_on = !stops->depths_passed; // it is on the film
    if (goes_on && kind == OPR_PASS_BEGIN)
        opr_save_fresh_ray(params, stops, range);
    if (goes_on && kind != OPR_PASS_END)
        goes_on = range.low < range.high &&
                  opr_saved_ray_of(params, stops)->transmittance > params->end_transmittance;
    if (goes_on && (kind == OPR_PASS_PROBE || kind == OPR_PASS_MARCH))
        goes_on = opr_has_work_in(params, features, path, instance_rays, range);
    ray->samples = goes_on && kind == OPR_PASS_PROBE;
    goes_on &= kind != OPR_PASS_BEGIN && kind != OPR_PASS_PROBE;

    path->t_min = opr_max(path->t_min, range.low);
    path->t_max =
        goes_on && kind == OPR_PASS_MARCH ? opr_min(path->t_max, range.high) : path->t_min;
    stops->depths[0] =
        kind == OPR_PASS_END ? stops->depths[0] : opr_min(stops->depths[0], range.high);
    stops->depths_passed = !goes_on;
    if (goes_on)
        opr_load_ray(params, features, range, stops, ray, instance_rays);
}

// The search may already have found a surface beyond this block. The next block will find it again,
// so that step is taken back.
OPR_KERNEL int opr_band_at_end(const opr_hit *hit)
{
    return fabsf(hit->t) < FLT_MAX ? hit->band + (hit->rising ? -1 : 1) : hit->band;
}

// For a ray that has reached the block's far side, or its depth.
OPR_KERNEL void opr_save_ray(const opr_launch_params *params, unsigned features, opr_stops *stops,
                             const opr_ray_state *ray,
                             const opr_instance_ray instance_rays[OPR_MAX_INSTANCES])
{
    opr_saved_ray *saved = opr_saved_ray_of(params, stops);
    stops->depths_passed++;
    saved->light = opr_gathered_light(ray);
    saved->transmittance = ray->transmittance;
    saved->t_surface = ray->t_surface;
    saved->samples += ray->samples;
    saved->layers_passed = stops->layers_passed;
    OPR_EACH_INSTANCE (n, params, features, OPR_FEATURE_PROJECTION | OPR_FEATURE_ISOSURFACE) {
        const opr_saved_instance own = {instance_rays[n].reduction,
                                        opr_band_at_end(&instance_rays[n].hit)};
        opr_saved_instances_of(saved)[n] = own;
    }
}

#endif
