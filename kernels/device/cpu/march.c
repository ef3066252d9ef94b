// The marcher's entry point on the CPU: every core takes patches from a queue.
#include "kernels/device/cpu/kernels.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>

opr_cpu_marcher opr_cpu_choose_marcher(void)
{
#ifdef __x86_64__
    const char *portable = getenv("OPALRAY_PORTABLE");
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && !(portable && *portable))
        return (opr_cpu_marcher){"AVX2", opr_cpu_patch_avx2, opr_cpu_light_avx2};
#endif
    return (opr_cpu_marcher){"portable", opr_cpu_patch_portable, opr_cpu_light_portable};
}

bool opr_cpu_march(opr_patch_fn *patch, const opr_launch_params *params, unsigned features,
                   const opr_scene *scene, uint64_t *samples)
{
    // A block leaves the rest of the picture alone.
    const opr_film *film = &params->film;
    const int sides[2] = {OPR_TILE_WIDTH, OPR_TILE_HEIGHT};
    int first[2] = {0, 0}, end[2] = {film->width, film->height};
    for (int axis = 0; axis < 2 && params->block.kind; axis++) {
        first[axis] = film->first_tile[axis] * sides[axis];
        end[axis] = first[axis] + film->tiles[axis] * sides[axis];
    }
    const int columns = (end[0] - first[0] + OPR_PATCH - 1) / OPR_PATCH;
    const int patches = columns * ((end[1] - first[1] + OPR_PATCH - 1) / OPR_PATCH);
    atomic_bool cancelled = false;
    uint64_t total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
    for (int i = 0; i < patches; i++) {
        if (atomic_load(&cancelled))
            continue;
        total += patch(params, features, first[0] + i % columns * OPR_PATCH,
                       first[1] + i / columns * OPR_PATCH);
        if (scene->cancel && omp_get_thread_num() == 0 && scene->cancel(scene->cancel_user))
            atomic_store(&cancelled, true);
    }
    *samples = total;
    return !atomic_load(&cancelled);
}
