// The CPU back end. It copies the grid into bricks, and reads the table where it lies.
#include "base/common.h"
#include "base/memory.h"
#include "core/filter.h"
#include "kernels/device/cpu/bricks.h"
#include "kernels/device/cpu/kernels.h"
#include "render/backend/paging.h"

#include <stdlib.h>

typedef struct cpu_slot {
    opr_buffer bricks, ranges;
} cpu_slot;

typedef struct cpu_device {
    opr_device base;
    opr_cpu_marcher marcher;
    cpu_slot slots[OPR_SLOTS];
    opr_buffer light_textures[OPR_LIGHT_TEXTURES];
    opr_buffer reserved[OPR_SCRATCHES];
    opr_buffer between; // the two passes of a filter
    opr_render_stats stats;
} cpu_device;

static opr_status cpu_open(const opr_renderer_params *params, opr_device **out, opr_error *err)
{
    cpu_device *self = calloc(1, sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "a renderer");
    self->base = (opr_device){.ops = &opr_cpu_backend, .log = params->log, .cuda_ordinal = -1};
    const int callers_limit =
        opr_limit_threads(params->threads ? params->threads : opr_thread_count());
    const int threads = opr_thread_count();
    opr_limit_threads(callers_limit);
    self->marcher = opr_cpu_choose_marcher();
    snprintf(self->base.name, sizeof self->base.name, "%d thread%s, %s", threads,
             threads == 1 ? "" : "s", self->marcher.name);
    *out = &self->base;
    return OPR_OK;
}

static void cpu_release_grid(opr_device *device, int slot)
{
    cpu_slot *held = &((cpu_device *)device)->slots[slot];
    device->voxel_bytes -= held->bricks.bytes;
    free(held->bricks.memory);
    free(held->ranges.memory);
    *held = (cpu_slot){0};
}

static void cpu_close(opr_device *device)
{
    cpu_device *self = (cpu_device *)device;
    for (int slot = 0; slot < OPR_SLOTS; slot++)
        cpu_release_grid(device, slot);
    for (int i = 0; i < OPR_LIGHT_TEXTURES; i++)
        free(self->light_textures[i].memory);
    free(self->between.memory);
    for (int i = 0; i < OPR_SCRATCHES; i++)
        free(self->reserved[i].memory);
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
static opr_status resize(opr_buffer *held, size_t wanted, const char *purpose, opr_error *err)
{
    if (held->bytes == wanted)
        return OPR_OK;
    free(held->memory);
    held->memory = opr_allocate_large(wanted ? wanted : 1);
    held->bytes = held->memory ? wanted : 0;
    return held->memory ? OPR_OK : opr_fail_memory(err, wanted, purpose);
}

static uint64_t cpu_cost(const opr_device *device, const int size[3], opr_type type)
{
    (void)device;
    opr_field field;
    opr_set_field_size(&field, size, type);
    return opr_macrocell_count(&field) > UINT32_MAX
               ? UINT64_MAX
               : opr_cpu_plan_bricks(&field) + opr_ranges_bytes(&field);
}

static opr_status cpu_reserve(opr_device *device, opr_scratch which, size_t bytes, void **memory,
                              opr_error *err)
{
    opr_buffer *held = &((cpu_device *)device)->reserved[which];
    OPR_TRY(bytes > held->bytes ? resize(held, bytes, "a render", err) : OPR_OK);
    *memory = held->memory;
    return OPR_OK;
}

static opr_status cpu_copy(opr_device *device, void *to, const void *from, size_t bytes,
                           opr_error *err)
{
    (void)device, (void)err;
    memcpy(to, from, bytes);
    return OPR_OK;
}

static opr_status cpu_set_grid(opr_device *device, int slot, opr_grid *grid, opr_field *field,
                               opr_units *units, opr_error *err)
{
    cpu_slot *held = &((cpu_device *)device)->slots[slot];
    if (grid->memory != OPR_MEMORY_HOST)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the CPU back end cannot reach a volume in device memory; use CUDA, or "
                        "keep the voxels on the host");
    OPR_TRY(resize(&held->ranges, opr_ranges_bytes(field), "the min-max grid", err));
    device->voxel_bytes -= held->bricks.bytes;
    OPR_TRY(resize(&held->bricks, opr_cpu_plan_bricks(field), "the voxels", err));
    device->voxel_bytes += held->bricks.bytes;
    field->cpu.rows = grid->voxels;
    field->cpu.bricks = held->bricks.memory;
    field->has_missing = grid->stored.has_missing;
    const opr_index_box voxels = opr_whole_box(field->size), all = opr_whole_box(field->macrocells);
    float *marked = NULL;
    if (field->has_missing) {
        marked = opr_allocate_large(grid->count * sizeof *marked);
        if (!marked)
            return opr_fail_memory(err, grid->count * sizeof *marked, "the voxels");
        opr_cpu_find_ranges(field, &voxels, &all, held->ranges.memory);
        opr_cpu_add_stand_ins(field, held->ranges.memory, marked);
        field->cpu.rows = marked;
    }
    opr_cpu_fill_bricks(field, held->bricks.memory);
    opr_cpu_find_ranges(field, &voxels, &all, held->ranges.memory);
    free(marked);
    field->cpu.rows = NULL;
    *units = (opr_units){1, 0};
    return OPR_OK;
}

static opr_status cpu_patch_grid(opr_device *device, int slot, const opr_patch *patch,
                                 const opr_field *field, bool *fits, opr_error *err)
{
    (void)err;
    const cpu_slot *held = &((cpu_device *)device)->slots[slot];
    opr_field with_part = *field;
    with_part.cpu.rows = patch->part->voxels;
    opr_cpu_patch_bricks(&with_part, &patch->voxels, held->bricks.memory);
    opr_cpu_find_ranges(&with_part, &patch->voxels, &patch->macrocells, held->ranges.memory);
    *fits = true;
    return OPR_OK;
}

static opr_status cpu_set_table(opr_device *device, int slot, opr_instance_memory *memory,
                                const opr_table_data *table, bool remap, opr_medium *medium,
                                opr_error *err)
{
    const opr_range *ranges = ((cpu_device *)device)->slots[slot].ranges.memory;
    OPR_TRY(
        resize(&memory->maps, opr_skip_maps_bytes(&medium->field), "the map of empty space", err));
    const opr_skip_maps maps = opr_connect(medium, table, ranges, memory->maps.memory);
    if (remap)
        opr_cpu_build_skip_maps(medium, &maps);
    return OPR_OK;
}

static opr_status cpu_patch_maps(opr_device *device, int slot, opr_instance_memory *memory,
                                 const opr_table_data *table, const opr_index_box *patched,
                                 opr_medium *medium, opr_error *err)
{
    const opr_range *ranges = ((cpu_device *)device)->slots[slot].ranges.memory;
    opr_skip_maps maps = opr_connect(medium, table, ranges, memory->maps.memory);
    OPR_TRY(opr_confine(device, patched, &maps, err));
    opr_cpu_build_skip_maps(medium, &maps);
    return OPR_OK;
}

// The styles are read where they lie.
static opr_status cpu_set_styles(opr_device *device, opr_instance_memory *memory,
                                 const opr_rgba **styles, size_t count, opr_error *err)
{
    (void)device, (void)memory, (void)styles, (void)count, (void)err;
    return OPR_OK;
}

static void cpu_release_instance(opr_device *device, opr_instance_memory *memory)
{
    (void)device;
    free(memory->maps.memory);
    *memory = (opr_instance_memory){0};
}

static opr_status cpu_set_light_volume(opr_device *device, opr_light_volume *light_volume,
                                       opr_error *err)
{
    for (int i = 0; i < OPR_LIGHT_TEXTURES; i++) {
        opr_buffer *held = &((cpu_device *)device)->light_textures[i];
        opr_texture3d *texture = opr_light_texture_at(light_volume, i);
        // Filtering reads past the end.
        const size_t slice = (size_t)texture->size[0] * (size_t)texture->size[1] * sizeof(uint32_t);
        OPR_TRY(resize(held, slice * (size_t)(texture->size[2] + 2), "shadows", err));
        texture->cpu.words = held->memory;
        memset((char *)held->memory + slice * (size_t)texture->size[2], 0, 2 * slice);
    }
    return OPR_OK;
}

static opr_status cpu_march(opr_device *device, const opr_job *job, const opr_scene *scene,
                            const opr_target *target, opr_error *err)
{
    (void)target;
    cpu_device *self = (cpu_device *)device;
    const double start = opr_now_ms();
    uint64_t samples = 0;
    if (job->light_volume) {
        self->marcher.light(job->light_volume);
        job->light_volume->is_stale = false;
    }
    const double light_ms = job->light_volume ? opr_now_ms() - start : 0;
    const bool is_cubic = job->features & OPR_FEATURE_CUBIC;
    const unsigned fused =
        opr_may_fuse(&job->params, job->features) && !is_cubic ? OPR_FEATURE_FUSED : 0;
    opr_patch_fn *patch = job->params.pass.kind >= OPR_PASS_AIM      ? opr_cpu_patch_walk
                          : job->integrator == OPR_INTEGRATOR_SIMPLE ? opr_cpu_patch_simple
                                                                     : self->marcher.patch;
    if (!opr_cpu_march(patch, &job->params, job->features | fused, scene, &samples))
        return OPR_FAIL(err, OPR_ERR_CANCELLED, "the render was cancelled");
    self->stats.march_ms = opr_now_ms() - start;
    self->stats.light_ms = light_ms;
    self->stats.samples = scene->count_samples ? samples : 0;
    return OPR_OK;
}

static opr_status cpu_filter(opr_device *device, const opr_filter *filter, const void *source,
                             const opr_target *target, opr_error *err)
{
    cpu_device *self = (cpu_device *)device;
    if (filter->separable)
        OPR_TRY(resize(&self->between,
                       opr_picture_bytes(target->width, target->height, OPR_PIXEL_RGBA32F),
                       "filtering", err));
    opr_filter_pass passes[2];
    const int count =
        opr_plan_filter(filter, filter->weights, source, self->between.memory, target, passes);
    for (int i = 0; i < count; i++)
        opr_cpu_convolve(&passes[i]);
    return OPR_OK;
}

static void cpu_stats(opr_device *device, bool wait, opr_render_stats *stats)
{
    (void)wait;
    const cpu_device *self = (cpu_device *)device;
    *stats = self->stats;
    stats->voxel_bytes = device->voxel_bytes;
}

const opr_backend_ops opr_cpu_backend = {
    .backend = OPR_BACKEND_CPU,
    .paging = &opr_cpu_paging,
    .open = cpu_open,
    .close = cpu_close,
    .begin = cpu_begin,
    .cost = cpu_cost,
    .reserve = cpu_reserve,
    .copy = cpu_copy,
    .set_grid = cpu_set_grid,
    .release_grid = cpu_release_grid,
    .patch_grid = cpu_patch_grid,
    .set_table = cpu_set_table,
    .patch_maps = cpu_patch_maps,
    .set_styles = cpu_set_styles,
    .release_instance = cpu_release_instance,
    .set_light_volume = cpu_set_light_volume,
    .march = cpu_march,
    .filter = cpu_filter,
    .stats = cpu_stats,
};
