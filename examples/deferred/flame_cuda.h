#ifndef EXAMPLES_FLAME_CUDA_H
#define EXAMPLES_FLAME_CUDA_H

#include "flame.h"

#ifdef __cplusplus
extern "C" {
#endif

opr_status flame_cuda_create(flame *fire, int device, opr_error *err);
void flame_cuda_destroy(flame *fire);

// Queues a step from `heat` into `spare`.
opr_status flame_cuda_step(flame *fire, opr_error *err);

#ifdef __cplusplus
}
#endif

#endif
