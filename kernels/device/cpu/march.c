// The marcher's entry point on the CPU: every core takes patches from a queue.
#include "kernels/device/cpu/kernels.h"

#include <pthread.h>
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

typedef struct march {
    opr_patch_fn *patch;
    const opr_launch_params *params;
    unsigned features;
    const opr_scene *scene;
    pthread_t caller; // who alone may ask whether to cancel
    int left, bottom, columns;
    atomic_bool is_cancelled;
    atomic_uint_fast64_t samples;
} march;

static void march_patch(void *user, size_t index)
{
    march *self = user;
    const opr_scene *scene = self->scene;
    if (self->is_cancelled)
        return;
    self->samples += self->patch(self->params, self->features,
                                 self->left + (int)index % self->columns * OPR_PATCH,
                                 self->bottom + (int)index / self->columns * OPR_PATCH);
    if (scene->cancel && pthread_equal(pthread_self(), self->caller) &&
        scene->cancel(scene->cancel_user))
        self->is_cancelled = true;
}

bool opr_cpu_march(opr_patch_fn *patch, const opr_launch_params *params, unsigned features,
                   const opr_scene *scene, uint64_t *samples)
{
    // A pass that writes no pixels has nothing to clear.
    const opr_film *film = &params->film;
    const int sides[2] = {OPR_TILE_WIDTH, OPR_TILE_HEIGHT};
    int first[2] = {0, 0}, end[2] = {film->width, film->height};
    for (int axis = 0; axis < 2 && params->pass.kind > OPR_PASS_END; axis++) {
        first[axis] = film->first_tile[axis] * sides[axis];
        end[axis] = first[axis] + film->tiles[axis] * sides[axis];
    }
    const int columns = (end[0] - first[0] + OPR_PATCH - 1) / OPR_PATCH;
    const int patches = columns * ((end[1] - first[1] + OPR_PATCH - 1) / OPR_PATCH);
    march all = {patch,    params,   features, scene, pthread_self(),
                 first[0], first[1], columns,  false, 0};
    opr_parallel_for((size_t)patches, 1, march_patch, &all);
    *samples = all.samples;
    return !all.is_cancelled;
}
