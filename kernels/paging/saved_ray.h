// What a ray keeps from one pass to the next. The host merges the records too, when several
// processes share a picture.
//
// A pixel's record is an opr_saved_ray. If any instance is a projection or an isosurface, an
// opr_saved_instance for each instance follows it.
#ifndef OPR_KERNELS_PAGING_SAVED_RAY_H
#define OPR_KERNELS_PAGING_SAVED_RAY_H

#include "kernels/types.h"

// How far a ray has come. Each t is on its jittered lattice, in the steps of the stage at hand.
typedef struct opr_ray_progress {
    float t, t_limit; // the stretch to march next
    float t_end;      // where it leaves this process's box
    float t_reached;  // where it ended or finished the stage; FLT_MAX while it goes on
    float last_alpha, last_value;
} opr_ray_progress;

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
