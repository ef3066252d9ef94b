#include "render/backend/cuda_volume.h"

#include "kernels/device/cuda/kernels.h"
#include "render/backend/cuda_check.h"

#include <float.h>
#include <math.h>

static struct cudaExtent extent_of(const int size[3])
{
    return (struct cudaExtent){(size_t)size[0], (size_t)size[1], (size_t)size[2]};
}

static enum cudaChannelFormatKind kind_of(opr_type type)
{
    return type == OPR_F32 ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned;
}

void opr_cuda_texture_release(opr_cuda_texture *texture)
{
    if (texture->linear)
        opr_cuda_ignore(cudaDestroyTextureObject(texture->linear));
    if (texture->point)
        opr_cuda_ignore(cudaDestroyTextureObject(texture->point));
    if (texture->surface)
        opr_cuda_ignore(cudaDestroySurfaceObject(texture->surface));
    if (texture->array)
        opr_cuda_ignore(cudaFreeArray(texture->array));
    *texture = (opr_cuda_texture){0};
}

opr_status opr_cuda_texture_create(opr_cuda_texture *texture, const int size[3],
                                   struct cudaChannelFormatDesc format, const char *purpose,
                                   opr_error *err)
{
    const struct cudaExtent extent = extent_of(size);
    const size_t bits = (size_t)format.x * (format.z ? 4 : format.y ? 2 : 1);
    const size_t bytes = extent.width * extent.height * extent.depth * bits / 8;
    OPR_TRY(opr_cuda_check_memory(
        cudaMalloc3DArray(&texture->array, &format, extent, cudaArraySurfaceLoadStore), bytes,
        purpose, err));
    texture->bytes = bytes;

    const struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray,
                                              .res.array.array = texture->array};
    struct cudaTextureDesc sampler = {
        .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp},
        .filterMode = cudaFilterModePoint,
        .readMode = format.f == cudaChannelFormatKindFloat ? cudaReadModeElementType
                                                           : cudaReadModeNormalizedFloat,
    };
    cudaError_t result = cudaCreateSurfaceObject(&texture->surface, &resource);
    if (result == cudaSuccess)
        result = cudaCreateTextureObject(&texture->point, &resource, &sampler, NULL);
    sampler.filterMode = cudaFilterModeLinear;
    if (result == cudaSuccess)
        result = cudaCreateTextureObject(&texture->linear, &resource, &sampler, NULL);
    return opr_cuda_check(result, "create a texture", err);
}

struct cudaChannelFormatDesc opr_cuda_format_of(opr_type type)
{
    return (struct cudaChannelFormatDesc){.x = (int)opr_type_size(type) * 8, .f = kind_of(type)};
}

static double full_level_of(opr_type type)
{
    return type == OPR_U8 ? UINT8_MAX : UINT16_MAX;
}

int opr_cuda_gain_of(const opr_grid *grid)
{
    return (int)(full_level_of(grid->type) / fmax(grid->high - grid->low, 1));
}

opr_units opr_cuda_units_of(const opr_grid *grid)
{
    return grid->type == OPR_F32
               ? (opr_units){1, 0}
               : (opr_units){full_level_of(grid->type) / opr_cuda_gain_of(grid), grid->low};
}

static opr_status stretch_integers(const opr_cuda_volume *volume, const opr_grid *grid,
                                   const opr_index_box *box, cudaStream_t stream, opr_error *err)
{
    const int gain = opr_cuda_gain_of(grid);
    if (grid->type == OPR_F32 || (gain == 1 && grid->low == 0))
        return OPR_OK;
    return opr_cuda_check(
        opr_cuda_stretch(volume->voxels.surface, box, grid->type, (int)grid->low, gain, stream),
        "prepare the voxels", err);
}

bool opr_cuda_volume_fits(const opr_cuda_volume *volume, const opr_grid *grid)
{
    return volume->type == grid->type && !memcmp(volume->size, grid->size, sizeof grid->size);
}

static opr_status allocate(opr_cuda_volume *volume, const opr_grid *grid, const opr_field *field,
                           opr_error *err)
{
    OPR_TRY(opr_cuda_texture_create(&volume->voxels, grid->size, opr_cuda_format_of(grid->type),
                                    "the voxels", err));
    void *memory = NULL;
    const size_t bytes = opr_ranges_bytes(field) + OPR_CUDA_SCRATCH_BYTES;
    OPR_TRY(opr_cuda_check_memory(cudaMalloc(&memory, bytes), bytes, "the min-max grid", err));
    volume->ranges = memory;
    volume->scratch = volume->ranges + opr_macrocell_count(field);
    volume->type = grid->type;
    memcpy(volume->size, grid->size, sizeof volume->size);
    return OPR_OK;
}

// Waits for the copy, so that the voxels' owner may change or free them once the render returns.
// Those in device memory are measured on the way.
static opr_status copy_voxels(const opr_cuda_volume *volume, opr_cuda_uploader *uploader,
                              opr_grid *grid, const opr_index_box *box, cudaStream_t stream,
                              opr_error *err)
{
    if (grid->memory == OPR_MEMORY_DEVICE) {
        opr_range range;
        OPR_TRY(opr_cuda_check_pointer(grid->voxels, "the volume's voxels", err));
        OPR_TRY(opr_cuda_check(opr_cuda_import(grid->voxels, grid->strides, grid->type, box,
                                               volume->voxels.surface, volume->scratch, &range,
                                               &grid->stored.has_missing, stream),
                               "copy the voxels", err));
        grid->low = range.low <= range.high ? range.low : 0;
        grid->high = range.low <= range.high ? range.high : 0;
        return OPR_OK;
    }
    return opr_cuda_check(opr_cuda_upload(uploader, grid->voxels, opr_type_size(grid->type), box,
                                          volume->voxels.array, stream),
                          "copy the voxels", err);
}

static opr_status find_ranges(const opr_cuda_volume *volume, const opr_field *field,
                              opr_index_box macrocells, cudaStream_t stream, opr_error *err)
{
    return opr_cuda_check(opr_cuda_find_ranges(field, &macrocells, volume->ranges, stream),
                          "map empty space", err);
}

opr_status opr_cuda_volume_upload(opr_cuda_volume *volume, opr_cuda_uploader *uploader,
                                  opr_grid *grid, opr_field *field, opr_units *units,
                                  cudaStream_t stream, opr_error *err)
{
    if (!opr_cuda_volume_fits(volume, grid))
        OPR_TRY(allocate(volume, grid, field, err));
    const opr_index_box all = opr_whole_box(grid->size);
    volume->gradients_current = false;
    OPR_TRY(copy_voxels(volume, uploader, grid, &all, stream, err));
    OPR_TRY(stretch_integers(volume, grid, &all, stream, err));
    *units = opr_cuda_units_of(grid);
    field->cuda = (opr_cuda_voxels){.linear = volume->voxels.linear, .point = volume->voxels.point};
    field->has_missing = grid->stored.has_missing;
    if (field->has_missing) {
        OPR_TRY(find_ranges(volume, field, opr_whole_box(field->macrocells), stream, err));
        OPR_TRY(opr_cuda_check(
            opr_cuda_add_stand_ins(field, volume->ranges, volume->voxels.surface, stream),
            "prepare the voxels", err));
    }
    return find_ranges(volume, field, opr_whole_box(field->macrocells), stream, err);
}

static opr_status store_gradients(const opr_cuda_volume *volume, const opr_field *field,
                                  opr_index_box box, cudaStream_t stream, opr_error *err)
{
    opr_field unfiltered = *field;
    unfiltered.cuda.linear = volume->voxels.point;
    return opr_cuda_check(
        opr_cuda_store_gradients(&unfiltered, &box, &box, volume->gradients.surface, stream),
        "store gradients", err);
}

opr_status opr_cuda_volume_patch(const opr_cuda_volume *volume, opr_cuda_uploader *uploader,
                                 const opr_patch *patch, const opr_field *field, bool *fits,
                                 cudaStream_t stream, opr_error *err)
{
    const opr_grid *whole = patch->whole, *part = patch->part;
    OPR_TRY(copy_voxels(volume, uploader, patch->part, &patch->voxels, stream, err));
    *fits = part->memory == OPR_MEMORY_HOST ||
            (!part->stored.has_missing && part->low >= whole->low && part->high <= whole->high);
    if (!*fits)
        return OPR_OK;
    OPR_TRY(stretch_integers(volume, whole, &patch->voxels, stream, err));
    if (volume->gradients_current)
        OPR_TRY(store_gradients(volume, field, opr_grown_box(patch->voxels, 1, field->size), stream,
                                err));
    return find_ranges(volume, field, patch->macrocells, stream, err);
}

bool opr_cuda_can_spare(uint64_t bytes)
{
    size_t free_bytes = 0, total_bytes = 0;
    opr_cuda_ignore(cudaMemGetInfo(&free_bytes, &total_bytes));
    return bytes <= free_bytes / 4 * 3;
}

static bool allocate_gradients(opr_cuda_volume *volume, const opr_log *log)
{
    const struct cudaExtent extent = extent_of(volume->size);
    const size_t bytes = extent.width * extent.height * extent.depth * OPR_GRADIENT_BYTES;
    const struct cudaChannelFormatDesc format = {16, 16, 16, 16, kind_of(volume->type)};
    if (opr_cuda_can_spare(bytes) && opr_cuda_texture_create(&volume->gradients, volume->size,
                                                             format, "gradients", NULL) == OPR_OK)
        return true;
    opr_cuda_texture_release(&volume->gradients);
    opr_note(log,
             "the GPU has no room for %zu MiB of stored gradients; lighting will look the same "
             "but run slower",
             bytes >> 20);
    return false;
}

// Beside integer voxels, gradients are 16-bit levels with zero in the middle. The gain is a power
// of two, so that this level comes back as exactly zero.
void opr_cuda_scale_gradients(opr_field *field)
{
    float steepest = FLT_MIN;
    for (const opr_vec3 *row = field->to_gradient; row < field->to_gradient + 3; row++)
        steepest = fmaxf(steepest, fabsf(row->x) + fabsf(row->y) + fabsf(row->z));
    const bool levels = field->type != OPR_F32;
    field->cuda.gradient_gain = levels ? exp2f(ceilf(log2f(2 * steepest))) : 1;
    field->cuda.gradient_bias = levels ? -field->cuda.gradient_gain * (32768.0F / UINT16_MAX) : 0;
}

opr_status opr_cuda_volume_want_gradients(opr_cuda_volume *volume, opr_field *field,
                                          const opr_log *log, cudaStream_t stream, opr_error *err)
{
    opr_cuda_scale_gradients(field);
    if (!volume->gradients.array && !volume->gradients_refused)
        volume->gradients_refused = !allocate_gradients(volume, log);
    if (volume->gradients_refused || volume->gradients_current)
        return OPR_OK;
    OPR_TRY(store_gradients(volume, field, opr_whole_box(field->size), stream, err));
    volume->gradients_current = true;
    return OPR_OK;
}

void opr_cuda_volume_release(opr_cuda_volume *volume)
{
    opr_cuda_texture_release(&volume->voxels);
    opr_cuda_texture_release(&volume->gradients);
    if (volume->ranges)
        opr_cuda_ignore(cudaFree(volume->ranges));
    *volume = (opr_cuda_volume){0};
}
