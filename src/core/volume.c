#include "core/volume.h"

#include "base/common.h"
#include "base/matrix.h"
#include "base/vector.h"
#include "core/strides.h"

#include <math.h>

uint64_t opr_next_serial(void)
{
    static atomic_uint_least64_t last;
    return atomic_fetch_add(&last, 1) + 1;
}

uint64_t opr_volume_serial(const opr_volume *volume)
{
    return volume->serial;
}

size_t opr_box_bytes(const opr_volume_params *header, const int64_t size[3])
{
    return (size_t)(size[0] * size[1] * size[2]) * opr_type_size(header->type);
}

size_t opr_grid_bytes(const opr_volume_params *header)
{
    return opr_box_bytes(header, header->size);
}

const opr_volume_params *opr_volume_header(const opr_volume *volume)
{
    return volume ? &volume->shown_header : NULL;
}

const opr_volume_facts *opr_volume_describe(const opr_volume *volume)
{
    return volume ? volume->facts : NULL;
}

void opr_volume_bounds(const opr_volume *volume, double low_mm[3], double high_mm[3])
{
    const opr_matrix to_world = opr_matrix_of(volume->header.index_to_lps);
    bounds box = {.low = {-0.5, -0.5, -0.5}};
    for (int axis = 0; axis < 3; axis++)
        box.high[axis] = (double)volume->header.size[axis] - 0.5;
    box = opr_matrix_map_bounds(&to_world, box);
    memcpy(low_mm, box.low, sizeof box.low);
    memcpy(high_mm, box.high, sizeof box.high);
}

double opr_volume_diagonal_mm(const opr_volume *volume)
{
    double low[3], high[3];
    opr_volume_bounds(volume, low, high);
    return distance_between(high, low);
}

opr_status opr_volume_check_grid(const opr_volume *volume, int channel, int frame, opr_error *err)
{
    if (!volume)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the volume is NULL");
    const opr_volume_params *header = &volume->header;
    if (channel < 0 || channel >= header->channels)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "there is no channel %d; choose one from 0 to %d",
                        channel, header->channels - 1);
    if (frame < 0 || frame >= header->frames)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "there is no frame %d; choose one from 0 to %d",
                        frame, header->frames - 1);
    return OPR_OK;
}

opr_status opr_volume_check_on_host(const opr_volume *volume, opr_error *err)
{
    if (volume && volume->header.memory != OPR_MEMORY_HOST)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the volume lies in device memory, where only a CUDA renderer can read it");
    return OPR_OK;
}

opr_status opr_volume_read_locked(const opr_volume_params *header, const opr_region *region,
                                  void *voxels, opr_error *err)
{
    if (header->read)
        return header->read(header->user, region, voxels, err);
    opr_gather_region(header, region, voxels);
    return OPR_OK;
}

opr_status opr_volume_check_region(const opr_volume *volume, const opr_region *region,
                                   opr_error *err)
{
    if (!region)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the region is NULL");
    OPR_TRY(opr_volume_check_grid(volume, region->channel, region->frame, err));
    const opr_level *level = opr_volume_level(volume, region->level);
    if (!level)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "there is no level %d; choose one from 0 to %d",
                        region->level, volume->header.level_count - 1);
    for (int axis = 0; axis < 3; axis++)
        if (region->origin[axis] < 0 || region->size[axis] < 1 ||
            region->size[axis] > level->size[axis] - region->origin[axis])
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "the region is empty or leaves the volume along %c", "xyz"[axis]);
    return OPR_OK;
}

opr_status opr_volume_read(const opr_volume *volume, const opr_region *region, void *voxels,
                           opr_error *err)
{
    if (!region || !voxels)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_volume_read: `region` or `voxels` is NULL");
    OPR_TRY(opr_volume_check_region(volume, region, err));
    OPR_TRY(opr_volume_check_on_host(volume, err));
    if (volume->header.concurrent)
        return opr_volume_read_locked(&volume->header, region, voxels, err);
    pthread_mutex_lock(&opr_volume_insides(volume)->reading);
    const opr_status status = opr_volume_read_locked(&volume->header, region, voxels, err);
    pthread_mutex_unlock(&opr_volume_insides(volume)->reading);
    return status;
}
