// How a ray begins a stage: fresh in the first, and carried over to each later one.
#ifndef OPR_KERNELS_PAGING_BEGIN_H
#define OPR_KERNELS_PAGING_BEGIN_H

#include "kernels/film/layers.h"
#include "kernels/paging/records.h"
#include "kernels/volume/path.h"

// One pixel's ray, as far as the walks need it.
typedef struct opr_walker {
    opr_ray ray;
    float jitter, t_stop;
} opr_walker;

// The nearest even point of the lattice, so that no double step is divided.
OPR_KERNEL float opr_round_to_lattice(float t)
{
    return 2 * opr_floor(opr_clamp(t, -(float)OPR_MAX_STEPS, (float)OPR_MAX_STEPS) / 2 + 0.5F);
}

// Saves a fresh ray where it enters this process's box. Neighbours compute the same t for the face
// that they share, so they leave no gap and no overlap. The layers before are another's to draw,
// and only that other process knows which isosurfaces enclose the ray.
OPR_KERNEL void opr_begin_ray(const opr_launch_params *params, const opr_walker *walker, int x,
                              int y)
{
    const opr_paged_pass *pass = &params->pass;
    opr_path path = {opr_map(&pass->to_grid, walker->ray.origin),
                     opr_transform(pass->to_grid.rows, walker->ray.direction),
                     walker->ray.direction,
                     -FLT_MAX,
                     FLT_MAX,
                     0};
    opr_clip_to_box(&path, pass->low, pass->high);
    const float first = opr_round_to_lattice(path.t_min - walker->jitter);
    const float last = opr_round_to_lattice(path.t_max - walker->jitter);
    const opr_ray_progress progress = {first, first, first < last ? last : -(float)OPR_MAX_STEPS,
                                       0,     0,     0};
    *opr_progress_of(params, x, y) = progress;

    opr_saved_ray ray = {{0, 0, 0}, 1, FLT_MAX, 0, 0};
    while (opr_next_layer(params, x, y, &ray.layers_passed) < first)
        ray.layers_passed++;
    const opr_saved_instance instance = {
        {0, 0, {0, 0, 0, 0}}, first > -OPR_MAX_STEPS ? OPR_BAND_UNKNOWN : OPR_BAND_EMPTY};
    opr_saved_ray *saved = opr_saved_ray_of(params, x, y);
    *saved = ray;
    for (size_t n = 0; n < ((size_t)pass->record_bytes - sizeof ray) / sizeof instance; n++)
        opr_saved_instances_of(saved)[n] = instance;
}

// What lies beyond all volumes stays there.
OPR_KERNEL float opr_carried_t(const opr_paged_pass *pass, const opr_walker *walker, float t)
{
    const float carried = (t + walker->jitter) * pass->height_gain +
                          pass->height_shift * walker->ray.steps_per_height - walker->jitter;
    return fabsf(t) < OPR_MAX_STEPS ? carried : t;
}

// Takes a saved ray over to this stage's step and units.
OPR_KERNEL void opr_carry_ray(const opr_launch_params *params, const opr_walker *walker, int x,
                              int y)
{
    const opr_paged_pass *pass = &params->pass;
    opr_ray_progress *progress = opr_progress_of(params, x, y);
    opr_saved_ray *saved = opr_saved_ray_of(params, x, y);
    progress->t = opr_carried_t(pass, walker, progress->t);
    progress->t_end = opr_carried_t(pass, walker, progress->t_end);
    progress->last_alpha = 0;
    if (saved->t_surface < FLT_MAX)
        saved->t_surface = opr_carried_t(pass, walker, saved->t_surface);
    for (int n = 0; n < params->instance_count; n++) {
        const opr_kernel_instance *instance = &params->instances[n];
        if (!(instance->medium.features & OPR_FEATURE_PROJECTION))
            continue;
        opr_reduction *sum = &opr_saved_instances_of(saved)[n].reduction;
        const float k = instance->mode == OPR_MODE_AVERAGE ? pass->height_gain : 1;
        const opr_reduction carried = {
            k * sum->weight,
            k * (sum->value * instance->carried_gain + sum->weight * instance->carried_bias),
            {k * sum->tint.r, k * sum->tint.g, k * sum->tint.b, k * sum->tint.a}};
        *sum = carried;
    }
}

#endif
