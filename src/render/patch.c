#include "render/patch.h"

#include "base/memory.h"
#include "core/derived.h"
#include "core/missing.h"
#include "core/strides.h"

// Widens a region to all the voxels of the macrocells that depend on it. Neighbours share a layer.
static opr_patch patch_around(const opr_cache_entry *entry, opr_region *region)
{
    opr_patch patch = {.whole = &entry->measured};
    for (int axis = 0; axis < 3; axis++) {
        const int origin = (int)region->origin[axis], size = entry->field.size[axis];
        const int first = (origin ? origin - 1 : 0) / OPR_MACROCELL_SIDE;
        const int end = (origin + (int)region->size[axis] - 1) / OPR_MACROCELL_SIDE + 1;
        const int end_voxel = end * OPR_MACROCELL_SIDE + 1;
        patch.macrocells.first[axis] = first;
        patch.macrocells.size[axis] = end - first;
        patch.voxels.first[axis] = first * OPR_MACROCELL_SIDE;
        patch.voxels.size[axis] = (end_voxel < size ? end_voxel : size) - patch.voxels.first[axis];
        region->origin[axis] = patch.voxels.first[axis];
        region->size[axis] = patch.voxels.size[axis];
    }
    return patch;
}

// As it is stored. Release `out` even on failure.
static opr_status read_part(const opr_volume *volume, const opr_region *region, opr_grid **out,
                            opr_error *err)
{
    const opr_volume_params *whole = opr_full_header(volume);
    opr_volume_params header = *whole;
    memcpy(header.size, region->size, sizeof header.size);
    if (header.memory == OPR_MEMORY_DEVICE) {
        opr_strides_of(whole, header.strides);
        return opr_grid_wrap(&header, opr_address_of(whole, region), NULL, out, err);
    }
    void *voxels = opr_allocate_large(opr_grid_bytes(&header));
    if (!voxels)
        return opr_fail_memory(err, opr_grid_bytes(&header), "the voxels");
    OPR_TRY(opr_grid_wrap(&header, voxels, voxels, out, err));
    return opr_volume_read(volume, region, voxels, err);
}

// Tables, gradients and the voxels' own type all rest on the range of the whole.
static opr_status convert_values(const opr_volume *volume, const opr_grid *whole, opr_grid *part,
                                 bool *fits, opr_error *err)
{
    opr_extremes extremes = opr_extremes_start(opr_full_header(volume));
    opr_extremes_add(&extremes, part);
    *fits = !extremes.stated_count && !extremes.not_finite_count &&
            extremes.ends[0].value >= whole->stored.valid[0] &&
            -extremes.ends[1].value <= whole->stored.valid[1];
    return *fits ? opr_grid_fit(part, &whole->stored, err) : OPR_OK;
}

static opr_status convert_labels(opr_cache_entry *entry, opr_grid *part, bool *fits, opr_error *err)
{
    uint16_t *indices = opr_allocate_large(part->count * sizeof *indices);
    if (!indices)
        return opr_fail_memory(err, part->count * sizeof *indices, "the labels");
    *fits = opr_index_known_labels(part, &entry->labels, indices);
    for (size_t i = 0; i < part->count && *fits; i++) // label 0 is listed even if it never occurs
        *fits = indices[i] >= entry->measured.low;
    free(part->owned);
    part->voxels = part->owned = indices;
    part->type = OPR_U16;
    return OPR_OK;
}

static opr_status patch_region(opr_device *device, const opr_volume *volume, opr_region region,
                               opr_cache_entry *entry, bool *fits, opr_error *err)
{
    opr_patch patch = patch_around(entry, &region);
    opr_status status = read_part(volume, &region, &patch.part, err);
    if (status == OPR_OK && patch.part->memory == OPR_MEMORY_HOST)
        status = entry->key.is_labels ? convert_labels(entry, patch.part, fits, err)
                                      : convert_values(volume, patch.whole, patch.part, fits, err);
    if (status == OPR_OK && *fits)
        status = device->ops->patch_grid(device, entry->slot, &patch, &entry->field, fits, err);
    if (status == OPR_OK && *fits)
        status = opr_cache_entry_survey(entry, device, patch.part, patch.voxels.first, err);
    entry->patched[entry->patch_count++] = patch.macrocells;
    opr_grid_release(&patch.part);
    return status;
}

static opr_status patch_entry(opr_device *device, const opr_volume *volume, opr_cache_entry *entry,
                              opr_error *err)
{
    opr_grid_key *key = &entry->key;
    opr_region regions[OPR_MAX_CHANGES];
    const int count =
        opr_volume_changes_since(volume, key->volume_serial, key->channel, key->frame, regions);
    if (count < 0 || (count && (entry->field.has_missing || opr_is_derived(key->channel))))
        return OPR_OK;
    if (count) {
        entry->patched_serial = entry->load_serial;
        entry->load_serial = opr_next_serial();
        entry->patch_count = 0;
    }
    key->volume_serial = 0; // until all has gone well
    bool fits = true;
    for (int i = 0; i < count && fits; i++)
        OPR_TRY(patch_region(device, volume, regions[i], entry, &fits, err));
    key->volume_serial = fits ? opr_volume_serial(volume) : 0;
    return OPR_OK;
}

opr_status opr_patch_cache(opr_voxel_cache *cache, opr_device *device, const opr_grid_need *need,
                           opr_error *err)
{
    if (need->key.stride > 1 || opr_full_header(need->volume)->streamed)
        return OPR_OK;
    for (opr_cache_entry *entry = cache->entries; entry < cache->entries + OPR_SLOTS; entry++) {
        opr_grid_key older = need->key;
        older.volume_serial = entry->key.volume_serial;
        if (older.volume_serial && opr_same_grid(&entry->key, &older))
            OPR_TRY(patch_entry(device, need->volume, entry, err));
    }
    return OPR_OK;
}
