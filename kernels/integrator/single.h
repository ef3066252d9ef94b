// The fast integrator for one volume. It computes the sum of simple.h, with four changes:
//
//   - The rays of a tile advance together, a span at a time (lockstep.h).
//   - Empty spans are skipped: for the whole tile by its beam, and for one ray by the macrocells.
//   - A span's samples go through the pipeline as one batch (batch.h).
//   - Steps double where that barely shows (adaptive.h).
//
// opr_render_plain_tile(), at the end, is all that most pictures run. Read upwards from there.
#ifndef OPR_KERNELS_INTEGRATOR_SINGLE_H
#define OPR_KERNELS_INTEGRATOR_SINGLE_H

#include "kernels/film/film.h"
#include "kernels/integrator/adaptive.h"
#include "kernels/integrator/channels.h"
#include "kernels/integrator/lockstep.h"

// The first two stages, for the ray's one volume. Returns false if the batch is plainly empty.
OPR_KERNEL bool opr_sample_and_classify(const opr_batch_job *job, unsigned features,
                                        opr_ray_state *ray, opr_batch *batch)
{
    opr_sample_batch(job, features, batch);

    // A batch starts where the last one ended, so only after a skip is that value fetched anew.
    float start = -FLT_MAX;
    if (features & OPR_FEATURE_PREINTEGRATED)
        start = opr_is_in_medium(ray) ? ray->last_value : opr_value_at_start(job, features);
    ray->last_value = batch->value[OPR_SPAN - 1];
    return opr_classify_batch(job, features, start, batch);
}

// Samples, classifies, shades and composites one batch.
OPR_KERNEL void opr_integrate_batch(const opr_launch_params *params, unsigned features,
                                    bool is_regular, opr_segments at, opr_ray_state *ray)
{
    const opr_batch_job job = {
        &params->media[0], params->instances, &params->first_labelling, &ray->path, at,
        at.stride,         is_regular};
    opr_batch batch;
    ray->samples += (is_regular ? OPR_SPAN : opr_count_covered(&ray->path, at)) *
                    (features & OPR_FEATURE_CHANNELS ? params->instance_count : 1);
    if (features & OPR_FEATURE_CHANNELS ? !opr_mix_channels(params, &job, features, &batch)
                                        : !opr_sample_and_classify(&job, features, ray, &batch)) {
        ray->last_alpha = 0;
        return;
    }
    ray->last_alpha = batch.alpha[OPR_SPAN - 1];

    opr_shade_batch(&params->light, &job, features, &batch);
    if (!is_regular)
        opr_trim_opacities(&ray->path, at, &batch);
    opr_composite(params, features, at, &batch, ray);
}

// Takes a ray across a span, or in double steps across two.
OPR_KERNEL void opr_advance_single(const opr_launch_params *params, unsigned features, int span,
                                   opr_ray_state *ray)
{
    // Inside a medium the next span is hardly ever empty, so the lookup is saved. In a brick, it
    // would take a warp longer than the fetches.
    const opr_medium *medium = &params->media[0];
    const bool looks = OPR_OWN_RAYS > 1 || !opr_is_paged(&medium->field, features);
    if (looks && !opr_is_in_medium(ray) && medium->skip_empty &&
        opr_batch_is_empty(medium, features, &ray->path, opr_segments_from(span, 1)))
        return;

    const bool doubles =
        opr_may_double_step(medium, ray, span) &&
        (opr_is_occluded(medium, ray) || (opr_is_faint_here(medium, ray) &&
                                          opr_is_faint_ahead(medium, features, &ray->path, span)));
    const opr_segments at = opr_segments_from(span, doubles ? 2 : 1);

    // The batch is compiled twice, so that the regular one does not pay for the other's registers.
    if (opr_rays_agree(opr_covers(&ray->path, at)) && medium->table.gradient_scale == 0)
        opr_integrate_batch(params, features, true, at, ray);
    else
        opr_integrate_batch(params, features, false, at, ray);
    opr_finish_spans(params, span, at.stride, ray);
}

// Adds to each ray what lies along its path.
OPR_KERNEL void opr_march_single(const opr_launch_params *params, unsigned features,
                                 const opr_beam *beam, int first_span,
                                 opr_ray_state rays[OPR_OWN_RAYS])
{
    opr_lockstep tile = {first_span, false, false};
    do {
        opr_leap(params, beam, &tile);
        OPR_EACH_RAY (i) {
            if (opr_is_due(&rays[i], &tile))
                opr_advance_single(params, features, tile.span, &rays[i]);
            opr_report(&rays[i], &tile);
        }
    } while (opr_next_span(&tile));
}

// Renders a tile of one volume whose rays have nothing to stop at but one depth buffer. Returns the
// number of samples that this thread's rays took.
OPR_KERNEL uint64_t opr_render_plain_tile(const opr_launch_params *params, unsigned features,
                                          int column, int row)
{
    const opr_film *film = &params->film;
    opr_path paths[OPR_OWN_RAYS];
    opr_ray_state rays[OPR_OWN_RAYS];
    OPR_EACH_RAY (i) {
        // Beyond the film's edge a tile repeats the edge's rays, with nothing to march.
        const int x = opr_tile_x(column, i), y = opr_tile_y(row, i);
        const int ray_x = opr_min_int(x, film->width - 1), ray_y = opr_min_int(y, film->height - 1);
        const opr_ray ray = opr_pixel_ray(params, ray_x, ray_y);
        const float t_stop = opr_t_at_geometry(params, &ray, 0, ray_x, ray_y);
        paths[i] = opr_path_through(&params->media[0], &ray, t_stop);
        opr_jitter_path(&paths[i], opr_pixel_jitter(params, x, y));
        if (!opr_is_on_film(film, x, y) || !params->instance_count)
            paths[i].t_max = paths[i].t_min;
    }
    const opr_beam beam = opr_beam_through(&params->media[0], features, paths);

    OPR_EACH_RAY (i) {
        opr_start_ray(&rays[i]);
        opr_set_path(params, &paths[i], &rays[i]);
    }
    opr_march_single(params, features, &beam, beam.first, rays);

    OPR_EACH_RAY (i) {
        const int x = opr_tile_x(column, i), y = opr_tile_y(row, i);
        if (opr_is_on_film(film, x, y)) {
            const opr_rgba color =
                opr_premultiplied(params, opr_gathered_light(&rays[i]), rays[i].transmittance);
            opr_write_pixel(params, 0, x, y, color, rays[i].samples);
        }
    }
    return opr_count_samples(rays);
}

#endif
