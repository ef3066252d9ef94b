#include "flame.h"

#include "flame_cuda.h"
#include "flame_step.h"

#include <stdlib.h>

opr_status flame_create(flame *fire, int cuda_device, opr_error *err)
{
    *fire = (flame){0};
#ifdef FLAME_CUDA
    if (cuda_device >= 0)
        return flame_cuda_create(fire, cuda_device, err);
#else
    (void)cuda_device;
#endif
    fire->heat = calloc(FLAME_CELLS, sizeof(float));
    fire->spare = calloc(FLAME_CELLS, sizeof(float));
    return fire->heat && fire->spare ? OPR_OK : opr_fail(err, OPR_ERR_MEMORY, "out of memory");
}

void flame_destroy(flame *fire)
{
#ifdef FLAME_CUDA
    if (fire->on_device) {
        flame_cuda_destroy(fire);
        return;
    }
#endif
    free(fire->heat);
    free(fire->spare);
}

static opr_status step(flame *fire, opr_error *err)
{
#ifdef FLAME_CUDA
    if (fire->on_device)
        return flame_cuda_step(fire, err);
#else
    (void)err;
#endif
    for (int cell = 0; cell < FLAME_CELLS; cell++)
        fire->spare[cell] = flame_step(fire->heat, cell, fire->steps);
    return OPR_OK;
}

opr_status flame_advance(flame *fire, opr_error *err)
{
    const opr_status status = step(fire, err);
    float *const newest = fire->spare;
    fire->spare = fire->heat;
    fire->heat = newest;
    fire->steps++;
    return status;
}
