#include "core/strides.h"

#include "base/common.h"

#include <inttypes.h>
#include <math.h>

#include <opalray/threads.h>

static int64_t count_along(const opr_volume_params *header, int axis)
{
    return axis < 3 ? header->size[axis] : axis == 3 ? header->channels : header->frames;
}

opr_status opr_check_strides(const opr_volume_params *header, opr_error *err)
{
    const int64_t width = (int64_t)opr_type_size(header->type);
    double packed = (double)width;
    for (int axis = 0; axis < 5; axis++) {
        const int64_t given = header->strides[axis];
        packed = (given ? (double)given : packed) * (double)count_along(header, axis);
        if (given && (!header->voxels || given % width || fabs(packed) > 0x1p60))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "stride %d is %" PRId64
                            "; strides go with `voxels`, and count bytes in "
                            "multiples of %" PRId64,
                            axis, given, width);
    }
    return OPR_OK;
}

void opr_strides_of(const opr_volume_params *header, int64_t strides[5])
{
    uint64_t packed = opr_type_size(header->type);
    for (int axis = 0; axis < 5; axis++) {
        strides[axis] = header->strides[axis] ? header->strides[axis] : (int64_t)packed;
        packed = (uint64_t)strides[axis] * (uint64_t)count_along(header, axis);
    }
}

bool opr_is_packed(const opr_volume_params *header)
{
    int64_t s[5];
    opr_strides_of(header, s);
    return s[0] == (int64_t)opr_type_size(header->type) && s[1] == s[0] * header->size[0] &&
           s[2] == s[1] * header->size[1];
}

const char *opr_address_of(const opr_volume_params *header, const opr_region *region)
{
    int64_t s[5];
    opr_strides_of(header, s);
    const int64_t *at = region->origin;
    return (const char *)header->voxels + (at[0] * s[0] + at[1] * s[1] + at[2] * s[2] +
                                           region->channel * s[3] + region->frame * s[4]);
}

// With a constant width, each copy is one move.
static inline void gather_row(char *to, const char *from, int64_t count, int64_t stride,
                              size_t width)
{
    for (int64_t x = 0; x < count; x++)
        memcpy(to + (size_t)x * width, from + x * stride, width);
}

typedef struct gathering {
    const char *first;
    char *out;
    int64_t strides[5], size[3], width;
} gathering;

static void gather_any_row(void *user, size_t index)
{
    const gathering *self = user;
    const int64_t *s = self->strides, *size = self->size, width = self->width, row = (int64_t)index;
    const char *from = self->first + (row % size[1] * s[1] + row / size[1] * s[2]);
    char *to = self->out + row * size[0] * width;
    if (s[0] == width)
        memmove(to, from, (size_t)(size[0] * width));
    else if (width == 4)
        gather_row(to, from, size[0], s[0], 4);
    else if (width == 2)
        gather_row(to, from, size[0], s[0], 2);
    else
        gather_row(to, from, size[0], s[0], (size_t)width);
}

void opr_gather_region(const opr_volume_params *header, const opr_region *region, void *out)
{
    const int64_t *size = region->size;
    gathering job = {opr_address_of(header, region), out, .size = {size[0], size[1], size[2]},
                     .width = (int64_t)opr_type_size(header->type)};
    opr_strides_of(header, job.strides);
    opr_parallel_for((size_t)(size[1] * size[2]), (size_t)((1 << 18) / size[0]), gather_any_row,
                     &job);
}

void opr_gather_all(const opr_volume_params *header, void *out)
{
    opr_region all = {.size = {header->size[0], header->size[1], header->size[2]}};
    const size_t bytes =
        (size_t)(all.size[0] * all.size[1] * all.size[2]) * opr_type_size(header->type);
    char *next = out;
    for (all.frame = 0; all.frame < header->frames; all.frame++)
        for (all.channel = 0; all.channel < header->channels; all.channel++, next += bytes)
            opr_gather_region(header, &all, next);
}
