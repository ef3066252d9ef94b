// Keeps the rays of a tile in the same span, so that they read the same voxels at the same time.
//
// A tile is rendered by a warp with one ray for each thread, or by one CPU thread with all of them.
// OPR_EACH_RAY visits a thread's own rays. The opr_tile_...() functions combine results across the
// tile, so all of its threads must call those together. A march is this loop:
//
//     do {
//         opr_leap(...);
//         OPR_EACH_RAY (i) {
//             if (opr_is_due(...))
//                 advance the ray;
//             opr_report(...);
//         }
//     } while (opr_next_span(...));
#ifndef OPR_KERNELS_INTEGRATOR_LOCKSTEP_H
#define OPR_KERNELS_INTEGRATOR_LOCKSTEP_H

#include "kernels/accel/beam.h"
#include "kernels/integrator/state.h"

typedef struct opr_lockstep {
    int span;        // the one at hand
    bool unfinished; // one of this thread's rays has more spans to cross
    bool in_medium;  // and one of those is inside a medium
} opr_lockstep;

// The pixel of one of this thread's rays.
OPR_KERNEL int opr_tile_x(int column, int own_ray)
{
    return column * OPR_TILE_WIDTH + opr_ray_number(own_ray) % OPR_TILE_WIDTH;
}

OPR_KERNEL int opr_tile_y(int row, int own_ray)
{
    return row * OPR_TILE_HEIGHT + opr_ray_number(own_ray) / OPR_TILE_WIDTH;
}

// Begins a turn of the loop. While all of the tile's rays are in empty space, the beam takes them
// to the next span that may hold something.
OPR_KERNEL void opr_leap(const opr_launch_params *params, const opr_beam *beam, opr_lockstep *tile)
{
    if (!opr_tile_any(tile->in_medium) && params->media[0].skip_empty)
        tile->span = opr_beam_next(beam, tile->span);
    tile->unfinished = tile->in_medium = false;
}

// Ends a turn. Returns false once all of the tile's rays are done.
OPR_KERNEL bool opr_next_span(opr_lockstep *tile)
{
    tile->span++;
    return opr_tile_any(tile->unfinished);
}

// A ray sits a span out before it enters the volume, after it has left or ended, and in the second
// half of a double step.
OPR_KERNEL bool opr_is_due(const opr_ray_state *ray, const opr_lockstep *tile)
{
    return ray->next_span <= tile->span && tile->span <= ray->last_span;
}

// Notes that a ray has crossed `stride` spans.
OPR_KERNEL void opr_finish_spans(const opr_launch_params *params, int span, int stride,
                                 opr_ray_state *ray)
{
    ray->spans_reached = span + stride;
    ray->next_span = opr_has_ended(params, ray) ? OPR_MAX_STEPS : span + stride;
}

OPR_KERNEL void opr_report(const opr_ray_state *ray, opr_lockstep *tile)
{
    const bool goes_on = opr_max_int(ray->next_span, tile->span + 1) <= ray->last_span;
    tile->unfinished |= goes_on;
    tile->in_medium |= goes_on && opr_is_in_medium(ray);
}

OPR_KERNEL uint64_t opr_count_samples(const opr_ray_state rays[OPR_OWN_RAYS])
{
    uint64_t samples = 0;
    OPR_EACH_RAY (i)
        samples += (uint64_t)rays[i].samples;
    return samples;
}

#endif
