// A coarse copy of a volume in device memory, by which the host can fit a look and a view to it.
#include "base/common.h"
#include "base/vector.h"
#include "core/strides.h"
#include "core/volume.h"
#include "render/backend/backend.h"

#include <stdlib.h>

enum { MOST_VOXELS = 1 << 17 };

typedef struct sampler {
    const opr_volume *whole;
    int64_t step[3], first[3];
} sampler;

static void store(opr_type type, const float *values, size_t count, void *out)
{
    for (size_t i = 0; i < count; i++)
        if (type == OPR_U8)
            ((uint8_t *)out)[i] = (uint8_t)values[i];
        else if (type == OPR_I16)
            ((int16_t *)out)[i] = (int16_t)values[i];
        else if (type == OPR_U16)
            ((uint16_t *)out)[i] = (uint16_t)values[i];
        else
            ((float *)out)[i] = values[i];
}

static opr_status read_samples(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const sampler *self = user;
    const opr_volume_params *header = opr_volume_header(self->whole);
    opr_region start = *region;
    int64_t strides[5];
    opr_strides_of(header, strides);
    for (int axis = 0; axis < 3; axis++) {
        start.origin[axis] = self->first[axis] + region->origin[axis] * self->step[axis];
        strides[axis] *= self->step[axis];
    }
    const size_t count = (size_t)(region->size[0] * region->size[1] * region->size[2]);
    float *values = malloc(count * sizeof *values);
    const opr_status status = values ? opr_cuda_fetch(opr_address_of(header, &start), header->type,
                                                      region->size, strides, values, err)
                                     : opr_fail_memory(err, count * sizeof *values, "a sample");
    if (status == OPR_OK)
        store(header->type, values, count, voxels);
    free(values);
    return status;
}

// The axis that has most left is thinned out next.
static void choose_steps(const int64_t size[3], sampler *self, int64_t left[3])
{
    for (int axis = 0; axis < 3; axis++) {
        self->step[axis] = 1;
        left[axis] = size[axis];
    }
    while ((double)left[0] * (double)left[1] * (double)left[2] > MOST_VOXELS) {
        const int axis = left[0] > left[1] && left[0] > left[2] ? 0 : left[1] > left[2] ? 1 : 2;
        left[axis] = size[axis] / ++self->step[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        self->first[axis] = (size[axis] - 1 - (left[axis] - 1) * self->step[axis]) / 2;
}

opr_status opr_volume_create_stand_in(const opr_volume *volume, opr_volume **out, opr_error *err)
{
    if (!out || !volume || opr_volume_header(volume)->memory != OPR_MEMORY_DEVICE)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_volume_create_stand_in needs a volume in device memory, and `out`");
    sampler *self = malloc(sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "a volume");
    const opr_volume_params *whole = opr_volume_header(volume);
    opr_volume_params *header =
        opr_volume_params(.type = whole->type, .channels = whole->channels, .frames = whole->frames,
                          .slope = whole->slope, .intercept = whole->intercept,
                          .is_rgb = whole->is_rgb, .facts = opr_volume_describe(volume),
                          .read = read_samples, .release = free, .user = self);
    self->whole = volume;
    choose_steps(whole->size, self, header->size);
    memcpy(header->channel_colors, whole->channel_colors, sizeof whole->channel_colors);
    double *m = memcpy(header->index_to_lps, whole->index_to_lps, sizeof whole->index_to_lps);
    for (size_t axis = 0; axis < 3; axis++) {
        advance(m + 12, m + 4 * axis, (double)self->first[axis], m + 12);
        advance((double[3]){0}, m + 4 * axis, (double)self->step[axis], m + 4 * axis);
    }
    const opr_status status = opr_volume_create(header, out, err);
    if (status != OPR_OK)
        free(self);
    return status;
}
