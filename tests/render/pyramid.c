#include "render/pyramid.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct source {
    pyramid *all;
    int first;
} source;

static void fill(const pyramid *self, opr_region region, void *voxels)
{
    const int64_t *size = region.size, side = self->side >> region.level;
    for (int64_t i = 0; i < size[0] * size[1] * size[2]; i++) {
        const int64_t at[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
        double p[3];
        for (int axis = 0; axis < 3; axis++)
            p[axis] = (region.origin[axis] + at[axis] + 0.5) * 2 / side - 1;
        const double value = self->value(p, &region);
        if (self->type == OPR_U8)
            ((uint8_t *)voxels)[i] = fmin(value, UINT8_MAX);
        else if (self->type == OPR_U16)
            ((uint16_t *)voxels)[i] = value;
        else if (self->type == OPR_I32)
            ((int32_t *)voxels)[i] = value;
        else
            ((float *)voxels)[i] = value;
    }
}

static opr_status read_region(void *user, const opr_region *region, void *voxels,
                              opr_error *failure)
{
    const source *from = user;
    pyramid *self = from->all;
    opr_region own = *region;
    own.level += from->first;
    self->chunks_read[own.level]++;
    const double z = own.origin[2] * 2.0 / self->side - 1;
    for (double lowest = self->lowest_z;
         !own.level && z < lowest && !atomic_compare_exchange_weak(&self->lowest_z, &lowest, z);) {
    }
    if (self->side >> own.level > 32) {
        self->reads_stuck += self->is_stuck;
        while (self->is_stuck)
            usleep(1000);
        if (self->fails)
            return opr_fail(failure, OPR_ERR_IO, "the disk is gone");
    }
    fill(self, own, voxels);
    return OPR_OK;
}

static opr_volume_params header_of(const pyramid *self, int level)
{
    const int64_t side = self->side >> level;
    opr_volume_params header = *opr_volume_params(.size = {side, side, side}, .type = self->type,
                                                  .channels = self->channels,
                                                  .frames = self->frames, .index_to_lps[15] = 1);
    for (int axis = 0; axis < 3; axis++) {
        header.index_to_lps[5 * axis] = 2.0 / side;
        header.index_to_lps[12 + axis] = 1.0 / side - 1;
    }
    return header;
}

opr_volume *pyramid_open(pyramid *self, int first)
{
    opr_level levels[OPR_MAX_LEVELS];
    opr_volume_params header = header_of(self, first);
    for (int64_t side = header.size[0]; side >= 16; side /= 2)
        levels[header.level_count++] =
            (opr_level){{side, side, side}, .chunk = {PYRAMID_CHUNK, PYRAMID_CHUNK, PYRAMID_CHUNK}};
    source *from = header.user = malloc(sizeof *from);
    require(from);
    *from = (source){self, first};
    header.levels = levels;
    header.read = read_region;
    header.release = free;
    header.concurrent = true;
    header.keeps_level = self->keeps_level;
    header.memory_budget = self->budget;
    header.team = self->team;
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(&header, &volume, &err));
    return volume;
}

opr_volume *pyramid_level(const pyramid *self, int level)
{
    opr_volume_params header = header_of(self, level);
    const int64_t side = header.size[0];
    const size_t bytes = side * side * side * opr_type_size(self->type);
    const int channels = self->channels ? self->channels : 1;
    const int grids = channels * (self->frames ? self->frames : 1);
    char *voxels = malloc(grids * bytes);
    require(voxels);
    for (int i = 0; i < grids; i++)
        fill(self, (opr_region){{0, 0, 0}, {side, side, side}, i % channels, i / channels, level},
             voxels + i * bytes);
    header.voxels = voxels;
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(&header, &volume, &err));
    free(voxels);
    return volume;
}

size_t pyramid_reads(pyramid *self)
{
    size_t all = 0;
    for (int level = 0; level < OPR_MAX_LEVELS; level++)
        all += atomic_exchange(&self->chunks_read[level], 0);
    self->lowest_z = 1;
    return all;
}
