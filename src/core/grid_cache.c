#include "core/grid_cache.h"

#include "base/common.h"
#include "base/memory.h"
#include "core/chunk_cache.h"
#include "core/derived.h"
#include "core/levels.h"
#include "core/missing.h"
#include "core/overview.h"
#include "core/strides.h"
#include "core/transects.h"

static opr_status read_grid(const opr_volume *volume, int channel, int frame, opr_grid **out,
                            opr_error *err)
{
    const opr_volume_params *header = &volume->header;
    if (header->streamed)
        return opr_overview_create(volume, channel, frame, NULL, out, err);
    const opr_region whole = {.size = {header->size[0], header->size[1], header->size[2]},
                              .channel = channel,
                              .frame = frame};
    if (header->voxels && opr_type_is_native(header->type) &&
        (header->memory == OPR_MEMORY_DEVICE || opr_is_packed(header)))
        return opr_grid_create(header, opr_address_of(header, &whole), NULL, out, err);

    void *voxels = opr_allocate_large(opr_grid_bytes(header));
    if (!voxels)
        return opr_fail_memory(err, opr_grid_bytes(header), "the voxels");
    const opr_status status = opr_volume_read_locked(header, &whole, voxels, err);
    if (status != OPR_OK) {
        free(voxels);
        return status;
    }
    return opr_grid_create(header, voxels, voxels, out, err);
}

// Empties the place unless it holds this grid already.
static bool is_kept(opr_kept_grid *kept, int channel, int frame)
{
    if (kept->channel != channel || kept->frame != frame)
        opr_grid_release(&kept->grid);
    kept->channel = channel;
    kept->frame = frame;
    return kept->grid != NULL;
}

static opr_status keep_channel(opr_volume *self, int channel, int frame, opr_error *err)
{
    opr_kept_grid *kept = &self->kept[channel % OPR_MAX_INSTANCES];
    opr_kept_grid *ahead = &self->ahead[channel % OPR_MAX_INSTANCES];
    if (is_kept(kept, channel, frame))
        return OPR_OK;
    opr_status status = OPR_OK;
    pthread_mutex_lock(&self->reading);
    if (ahead->grid && ahead->channel == channel && ahead->frame == frame) {
        kept->grid = ahead->grid;
        ahead->grid = NULL;
    } else {
        status = read_grid(self, channel, frame, &kept->grid, err);
    }
    pthread_mutex_unlock(&self->reading);
    return status;
}

static opr_status read_ahead(opr_volume *self, int channel, int frame, opr_error *err)
{
    const opr_kept_grid *kept = &self->kept[channel % OPR_MAX_INSTANCES];
    opr_kept_grid *ahead = &self->ahead[channel % OPR_MAX_INSTANCES];
    pthread_mutex_lock(&self->lock);
    const bool is_there = kept->grid && kept->channel == channel && kept->frame == frame;
    pthread_mutex_unlock(&self->lock);
    pthread_mutex_lock(&self->reading);
    const opr_status status = is_there || is_kept(ahead, channel, frame)
                                  ? OPR_OK
                                  : read_grid(self, channel, frame, &ahead->grid, err);
    pthread_mutex_unlock(&self->reading);
    return status;
}

// A derived channel needs its last component to exist, and its voxels on the host.
static opr_status check_channel(const opr_volume *volume, int channel, int frame, opr_error *err)
{
    if (!volume || !opr_is_derived(channel))
        return opr_volume_check_grid(volume, channel, frame, err);
    const int count = opr_component_count(&volume->header, channel);
    if (volume->header.channels < count)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s needs %d channels, but the volume has %d; choose one by its number",
                        channel == OPR_CHANNEL_RGB ? "RGB" : "a magnitude", count,
                        volume->header.channels);
    OPR_TRY(opr_volume_check_grid(volume, 0, frame, err));
    return opr_volume_check_on_host(volume, err);
}

opr_status opr_volume_prefetch(const opr_volume *volume, int channel, int frame, opr_error *err)
{
    OPR_TRY(check_channel(volume, channel, frame, err));
    OPR_TRY(opr_volume_check_on_host(volume, err));
    volume = opr_summary_of(volume);
    if (!opr_is_derived(channel))
        return read_ahead(opr_volume_insides(volume), channel, frame, err);
    for (int c = 0; c < opr_component_count(&volume->header, channel); c++)
        OPR_TRY(read_ahead(opr_volume_insides(volume), c, frame, err));
    return OPR_OK;
}

static opr_status keep_derived(opr_volume *self, int channel, int frame, opr_error *err)
{
    opr_kept_grid *kept = self->kept;
    opr_grid **out = &kept[OPR_KEPT_DERIVED].grid;
    if (is_kept(&kept[OPR_KEPT_DERIVED], channel, frame))
        return OPR_OK;
    if (self->header.streamed) {
        const bool has_rule = self->facts->missing != OPR_MISSING_NONE;
        OPR_TRY(has_rule ? keep_channel(self, 0, frame, err) : OPR_OK);
        return opr_overview_create(self, channel, frame, has_rule ? kept[0].grid : NULL, out, err);
    }
    for (int c = 0; c < opr_component_count(&self->header, channel); c++)
        OPR_TRY(keep_channel(self, c, frame, err));
    return opr_grid_derive(&self->header, channel,
                           (opr_grid *[]){kept[0].grid, kept[1].grid, kept[2].grid}, NULL, out,
                           err);
}

opr_status opr_volume_grid_anywhere(const opr_volume *volume, int channel, int frame,
                                    opr_grid **out, opr_error *err)
{
    OPR_TRY(check_channel(volume, channel, frame, err));
    const bool is_derived = opr_is_derived(channel);
    opr_volume *self = opr_volume_insides(opr_summary_of(volume));
    pthread_mutex_lock(&self->lock);
    const opr_status status = is_derived ? keep_derived(self, channel, frame, err)
                                         : keep_channel(self, channel, frame, err);
    if (status == OPR_OK)
        *out = opr_grid_retain(
            self->kept[is_derived ? OPR_KEPT_DERIVED : channel % OPR_MAX_INSTANCES].grid);
    pthread_mutex_unlock(&self->lock);
    return status;
}

opr_status opr_volume_grid(const opr_volume *volume, int channel, int frame, opr_grid **out,
                           opr_error *err)
{
    OPR_TRY(opr_volume_check_on_host(volume, err));
    return opr_volume_grid_anywhere(volume, channel, frame, out, err);
}

static opr_status summarise(opr_grid *grid, opr_error *err)
{
    if (!grid->transects) {
        OPR_TRY(opr_transects_create(grid->size, &grid->transects, err));
        opr_transects_add(grid->transects, grid, (int[3]){0});
    }
    return grid->minmax ? OPR_OK : opr_minmax_attach(grid, err);
}

opr_status opr_volume_grid_with_minmax(const opr_volume *volume, int channel, int frame,
                                       opr_grid **out, opr_error *err)
{
    volume = opr_summary_of(volume);
    OPR_TRY(opr_volume_grid(volume, channel, frame, out, err));
    pthread_mutex_lock(&opr_volume_insides(volume)->lock);
    const opr_status status = summarise(*out, err);
    pthread_mutex_unlock(&opr_volume_insides(volume)->lock);
    if (status != OPR_OK)
        opr_grid_release(out);
    return status;
}

opr_status opr_volume_load(const opr_volume *volume, int channel, int frame, opr_error *err)
{
    opr_grid *grid = NULL;
    OPR_TRY(opr_volume_grid(volume, channel, frame, &grid, err));
    opr_grid_release(&grid);
    return OPR_OK;
}

void opr_volume_forget_grids(opr_volume *volume)
{
    for (opr_volume *one = volume; one; one = one->summary) {
        opr_background_stop(&one->background);
        opr_chunk_cache_clear(one->chunks);
        for (int i = 0; i < OPR_KEPT_GRIDS; i++) {
            opr_grid_release(&one->kept[i].grid);
            opr_grid_release(&one->ahead[i].grid);
        }
    }
}

typedef struct region_copy {
    const opr_grid *from;
    const opr_grid_region *region;
    int stride;
    char *to;
} region_copy;

static void copy_row(void *user, size_t row)
{
    const region_copy *self = user;
    const int *origin = self->region->origin, *size = self->region->size, *whole = self->from->size;
    const int y = opr_coarse_source((int)(row % (size_t)size[1]), self->stride, whole[1]);
    const int z = opr_coarse_source((int)(row / (size_t)size[1]), self->stride, whole[2]);
    opr_grid_copy_row(self->from, origin[0], origin[1] + y, origin[2] + z, size[0], self->stride,
                      self->to + row * (size_t)size[0] * opr_type_size(self->from->type));
}

static opr_status copy_region(const opr_grid *from, const opr_grid_region *region, int stride,
                              opr_grid **out, opr_error *err)
{
    const size_t bytes = opr_region_voxels(region) * opr_type_size(from->type);
    char *voxels = opr_allocate_large(bytes);
    if (!voxels)
        return opr_fail_memory(err, bytes, "the voxels");
    opr_parallel_for((size_t)region->size[1] * (size_t)region->size[2],
                     OPR_TURN / (size_t)region->size[0], copy_row,
                     &(region_copy){from, region, stride, voxels});
    return opr_grid_like(from, region->size, voxels, out, err);
}

opr_status opr_grid_copy_box(const opr_grid *from, const opr_grid_region *box, opr_grid **out,
                             opr_error *err)
{
    return copy_region(from, box, 1, out, err);
}

opr_status opr_volume_coarse_grid(const opr_volume *volume, int channel, int frame, int stride,
                                  opr_grid **out, opr_error *err)
{
    opr_grid *kept = NULL;
    OPR_TRY(opr_volume_grid_anywhere(volume, channel, frame, &kept, err));
    const int coarseness = opr_volume_coarseness(opr_summary_of(volume));
    if (stride == coarseness) {
        *out = kept;
        return OPR_OK;
    }
    const opr_grid_region all = opr_whole_region(opr_summary_of(volume), stride);
    const opr_scan scan = {opr_summary_of(volume), channel, frame, .kept = kept};
    const opr_status status = stride == 1 ? opr_scan_read(&scan, &all, out, err)
                                          : copy_region(kept, &all, stride / coarseness, out, err);
    opr_grid_release(&kept);
    return status;
}
