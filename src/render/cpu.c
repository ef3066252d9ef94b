// The CPU back end. It copies the grid into bricks, and reads the table where it lies.
#include "core/filter.h"
#include "core/memory.h"
#include "kernels/cpu/bricks.h"
#include "kernels/cpu/kernels.h"
#include "render/backend.h"
#include "util/common.h"

#include <omp.h>
#include <stdlib.h>

typedef struct cpu_device {
    opr_device base;
    opr_cpu_marcher marcher;
    void *bricks;
    size_t bricks_bytes;
    opr_cell_maps maps;
    void *maps_memory;
    size_t maps_bytes;
    void *between; // the two passes of a filter
    size_t between_bytes;
    opr_render_stats stats;
} cpu_device;

static opr_status cpu_open(const opr_renderer_params *params, opr_device **out, opr_error *err)
{
    cpu_device *self = calloc(1, sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "a renderer");
    self->base = (opr_device){
        .ops = &opr_cpu_backend, .log = params->log, .cuda_ordinal = -1, .fetch_scale = 1};
    const int threads = omp_get_max_threads();
    self->marcher = opr_cpu_choose_marcher();
    snprintf(self->base.name, sizeof self->base.name, "%d thread%s, %s", threads,
             threads == 1 ? "" : "s", self->marcher.name);
    *out = &self->base;
    return OPR_OK;
}

static void cpu_close(opr_device *device)
{
    cpu_device *self = (cpu_device *)device;
    free(self->bricks);
    free(self->maps_memory);
    free(self->between);
    free(self);
}

static opr_status cpu_begin(opr_device *device, const opr_target *target, opr_error *err)
{
    (void)device;
    if (target->memory != OPR_MEMORY_HOST)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the CPU back end cannot reach device memory; render to host memory");
    return OPR_OK;
}

// Keeps the memory if it is of the right size already.
static opr_status resize(void **memory, size_t *bytes, size_t wanted, const char *purpose,
                         opr_error *err)
{
    if (*bytes == wanted)
        return OPR_OK;
    free(*memory);
    *memory = opr_allocate_large(wanted);
    *bytes = *memory ? wanted : 0;
    return *memory ? OPR_OK : opr_fail_memory(err, wanted, purpose);
}

static opr_status cpu_set_grid(opr_device *device, opr_grid *grid, opr_field *field, opr_error *err)
{
    cpu_device *self = (cpu_device *)device;
    if (grid->memory != OPR_MEMORY_HOST)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the CPU back end cannot reach a volume in device memory; use CUDA, or "
                        "keep the voxels on the host");
    OPR_TRY(resize(&self->maps_memory, &self->maps_bytes, opr_cell_maps_bytes(field),
                   "the map of empty space", err));
    self->maps = opr_cell_maps_in(self->maps_memory, field);
    field->voxels = grid->voxels;
    OPR_TRY(
        resize(&self->bricks, &self->bricks_bytes, opr_cpu_plan_bricks(field), "the voxels", err));
    field->bricks = self->bricks;
    opr_cpu_fill_bricks(field, self->bricks);
    opr_cpu_find_ranges(field, self->maps.ranges);
    self->stats.voxel_bytes = self->bricks_bytes;
    return OPR_OK;
}

static opr_status cpu_set_table(opr_device *device, const opr_table *table, bool remap,
                                opr_medium *medium, opr_error *err)
{
    (void)err;
    cpu_device *self = (cpu_device *)device;
    opr_connect(medium, table, &self->maps);
    if (remap)
        opr_cpu_map_cells(medium, &self->maps);
    return OPR_OK;
}

static opr_status cpu_march(opr_device *device, const opr_frame *frame, unsigned variant,
                            const opr_scene *scene, const opr_target *target, opr_error *err)
{
    (void)target;
    cpu_device *self = (cpu_device *)device;
    const double start = opr_now_ms();
    uint64_t samples = 0;
    if (opr_may_fuse(frame, variant))
        variant |= OPR_VARIANT_FUSED;
    if (!opr_cpu_march(self->marcher, frame, variant, scene, &samples))
        return OPR_FAIL(err, OPR_ERR_CANCELLED, "the render was cancelled");
    self->stats.march_ms = opr_now_ms() - start;
    self->stats.samples = scene->count_samples ? samples : 0;
    return OPR_OK;
}

static opr_status cpu_filter(opr_device *device, const opr_filter *filter, const void *source,
                             const opr_target *target, opr_error *err)
{
    cpu_device *self = (cpu_device *)device;
    if (filter->separable)
        OPR_TRY(resize(&self->between, &self->between_bytes,
                       opr_picture_bytes(target->width, target->height, OPR_PIXEL_RGBA32F),
                       "filtering", err));
    opr_filter_pass passes[2];
    const int count =
        opr_plan_filter(filter, filter->weights, source, self->between, target, passes);
    for (int i = 0; i < count; i++)
        opr_cpu_convolve(&passes[i]);
    return OPR_OK;
}

static void cpu_stats(opr_device *device, bool wait, opr_render_stats *stats)
{
    (void)wait;
    *stats = ((cpu_device *)device)->stats;
}

const opr_backend_ops opr_cpu_backend = {
    .backend = OPR_BACKEND_CPU,
    .open = cpu_open,
    .close = cpu_close,
    .begin = cpu_begin,
    .set_grid = cpu_set_grid,
    .set_table = cpu_set_table,
    .march = cpu_march,
    .filter = cpu_filter,
    .stats = cpu_stats,
};
