// The adaptive step: a ray crosses two spans with one batch where the error would barely show.
//
// A segment's error reaches the pixel weighted by its opacity and by the transmittance in front of
// it, so there are two such places: behind something that already hides most of the light, and in
// a faint medium with nothing dense nearby. src/render sets the thresholds, in stepping.c and
// table_data.c.
#ifndef OPR_KERNELS_INTEGRATOR_ADAPTIVE_H
#define OPR_KERNELS_INTEGRATOR_ADAPTIVE_H

#include "kernels/accel/skip.h"
#include "kernels/integrator/state.h"

// A ray always enters a medium in single steps, since the surface is where errors show most. Double
// steps start only at even spans, so that the rays of a tile stay in step with each other.
OPR_KERNEL bool opr_may_double_step(const opr_medium *medium, const opr_ray_state *ray, int span)
{
    return span % 2 == 0 && medium->adaptive_step && opr_is_in_medium(ray);
}

OPR_KERNEL bool opr_is_occluded(const opr_medium *medium, const opr_ray_state *ray)
{
    return ray->transmittance < medium->table.occluded_transmittance;
}

// Asking this first saves most lookups in the map.
OPR_KERNEL bool opr_is_faint_here(const opr_medium *medium, const opr_ray_state *ray)
{
    return ray->last_alpha <= medium->table.faint_opacity;
}

// Whether every macrocell of the next two spans is faint.
OPR_KERNEL bool opr_is_faint_ahead(const opr_medium *medium, unsigned features,
                                   const opr_path *path, int span)
{
    const float start = (float)(span * OPR_SPAN);
    const opr_macrocell_box box =
        opr_macrocells_along(&medium->field, path, start + 1, start + (2 * OPR_SPAN - 1));
    return opr_box_is_faint(medium, features, box);
}

#endif
