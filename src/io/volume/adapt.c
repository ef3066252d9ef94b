#include "io/volume/adapt.h"

enum { SLAB_BYTES = 32 << 20 };

typedef struct adapter {
    opr_volume_params inner;
    opr_progress progress;
} adapter;

static void release(void *user)
{
    adapter *self = user;
    self->inner.release(self->inner.user);
    free(self);
}

static opr_status wrap(opr_volume_params *header, opr_read_fn read, opr_error *err)
{
    adapter *self = calloc(1, sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "reading");
    self->inner = *header;
    header->read = read;
    header->release = release;
    header->user = self;
    return OPR_OK;
}

static size_t voxel_count(const opr_region *region)
{
    return (size_t)(region->size[0] * region->size[1] * region->size[2]);
}

static float widen(uint16_t half)
{
    const uint32_t exponent = half >> 10 & 31U, fraction = half & 1023U;
    const uint32_t bits = (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
    float value = (float)fraction * 0x1p-24F;
    if (exponent)
        memcpy(&value, &bits, sizeof value);
    return half >> 15 ? -value : value;
}

static opr_status read_halves(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const adapter *self = user;
    OPR_TRY(self->inner.read(self->inner.user, region, voxels, err));
    // Widening in place goes backwards, so that no value is overwritten before it is read.
    for (size_t i = voxel_count(region); i-- > 0;) {
        uint16_t half = 0;
        memcpy(&half, (char *)voxels + i * sizeof half, sizeof half);
        const float value = widen(half);
        memcpy((char *)voxels + i * sizeof value, &value, sizeof value);
    }
    return OPR_OK;
}

opr_status opr_adapt_halves(opr_volume_params *header, opr_error *err)
{
    OPR_TRY(wrap(header, read_halves, err));
    header->type = OPR_F32;
    return OPR_OK;
}

static opr_status read_nibbles(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const adapter *self = user;
    const int64_t odd = region->origin[0] % 2, width = region->size[0];
    opr_region packed = *region;
    packed.origin[0] /= 2;
    packed.size[0] = (odd + width + 1) / 2;
    // The packed rows are never longer than the wanted ones, so they too expand in place.
    OPR_TRY(self->inner.read(self->inner.user, &packed, voxels, err));
    uint8_t *bytes = voxels;
    for (int64_t row = region->size[1] * region->size[2]; row-- > 0;)
        for (int64_t x = width; x-- > 0;)
            bytes[row * width + x] =
                bytes[row * packed.size[0] + (x + odd) / 2] >> (x + odd) % 2 * 4 & 15;
    return OPR_OK;
}

opr_status opr_adapt_nibbles(opr_volume_params *header, int64_t width, opr_error *err)
{
    OPR_TRY(wrap(header, read_nibbles, err));
    header->size[0] = width;
    return OPR_OK;
}

// Transposes a slab: its slices become columns of `out`, whose rows have `width` voxels.
static void turn(const char *slab, const int64_t extent[3], char *out, size_t width, size_t size)
{
    const size_t depth = (size_t)extent[0], height = (size_t)extent[1];
#pragma omp parallel for if (depth * height > 4096)
    for (size_t y = 0; y < height; y++)
        for (size_t z = 0; z < depth; z++)
            opr_gather(out + (z * height + y) * width * size, slab + (y * depth + z) * size,
                       (size_t)extent[2], depth * height, size);
}

static opr_status read_transposed(void *user, const opr_region *region, void *voxels,
                                  opr_error *err)
{
    const adapter *self = user;
    const size_t size = opr_type_size(self->inner.type), width = (size_t)region->size[0];
    const size_t slice_bytes = (size_t)(region->size[1] * region->size[2]) * size;
    const size_t step = opr_min(width, SLAB_BYTES / slice_bytes + 1);
    char *slab = malloc(step * slice_bytes);
    if (!slab)
        return opr_fail_memory(err, step * slice_bytes, "reordering voxels");
    opr_region stored = *region;
    stored.origin[0] = region->origin[2];
    stored.size[0] = region->size[2];
    opr_status status = OPR_OK;
    for (size_t x = 0; x < width && status == OPR_OK; x += step) {
        stored.origin[2] = region->origin[0] + (int64_t)x;
        stored.size[2] = (int64_t)opr_min(step, width - x);
        status = self->inner.read(self->inner.user, &stored, slab, err);
        if (status != OPR_OK)
            break;
        turn(slab, stored.size, (char *)voxels + x * size, width, size);
        status = opr_advance(&self->progress, opr_min(x + step, width), width, err);
    }
    free(slab);
    return status;
}

opr_status opr_adapt_transposed(opr_volume_params *header, const opr_progress *progress,
                                opr_error *err)
{
    OPR_TRY(wrap(header, read_transposed, err));
    adapter *self = header->user;
    self->progress = *progress;
    header->size[0] = self->inner.size[2];
    header->size[2] = self->inner.size[0];
    return OPR_OK;
}
