// What a ray keeps from one block to the next. The host merges these too, when several processes
// share a picture.
//
// A pixel's record is an opr_saved_ray. If any instance is a projection or an isosurface, an
// opr_saved_instance for each instance follows it.
#ifndef OPR_KERNELS_INTEGRATOR_SAVED_RAY_H
#define OPR_KERNELS_INTEGRATOR_SAVED_RAY_H

#include "kernels/types.h"

typedef struct opr_saved_ray {
    opr_vec3 light;
    float transmittance;
    float t_surface;
    int layers_passed;
    int samples;
} opr_saved_ray;

// A projection's weighted totals over the samples so far. An extreme is one sample, of weight 1.
typedef struct opr_reduction {
    float weight, value;
    opr_rgba tint; // an opr_tint, with `untinted` in the place of alpha
} opr_reduction;

// A fresh ray is in empty space, unless it starts part of the way along.
enum { OPR_BAND_EMPTY = -1, OPR_BAND_UNKNOWN = -2 };

typedef struct opr_saved_instance {
    opr_reduction reduction;
    int band; // as in opr_hit, or one of those two
} opr_saved_instance;

#endif
