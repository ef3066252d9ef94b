// The marcher's entry point on the CPU: every core takes patches from a queue.
#include "kernels/cpu/kernels.h"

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

bool opr_cpu_march(opr_cpu_marcher marcher, const opr_frame *frame, unsigned variant,
                   const opr_scene *scene, uint64_t *samples)
{
    const int columns = (frame->film.width + OPR_PATCH - 1) / OPR_PATCH;
    const int patches = columns * ((frame->film.height + OPR_PATCH - 1) / OPR_PATCH);
    atomic_bool cancelled = false;
    uint64_t total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
    for (int i = 0; i < patches; i++) {
        if (atomic_load(&cancelled))
            continue;
        total += marcher.patch(frame, variant, i % columns * OPR_PATCH, i / columns * OPR_PATCH);
        if (scene->cancel && omp_get_thread_num() == 0 && scene->cancel(scene->cancel_user))
            atomic_store(&cancelled, true);
    }
    *samples = total;
    return !atomic_load(&cancelled);
}
