#include "render/voxel_cache.h"

#include "base/common.h"
#include "render/eviction.h"
#include "render/patch.h"

static opr_status read_grid(const opr_grid_need *need, opr_label_list *labels, opr_grid **out,
                            opr_error *err)
{
    const opr_grid_key *key = &need->key;
    return key->is_labels ? opr_grid_of_labels(need->volume, key->channel, key->frame, key->stride,
                                               out, labels, err)
                          : opr_volume_coarse_grid(need->volume, key->channel, key->frame,
                                                   key->stride, out, err);
}

// An entry whose load fails names no grid, but may still have memory.
static opr_status load(opr_voxel_cache *self, opr_device *device, const opr_grid_need *need,
                       opr_cache_entry *entry, opr_error *err)
{
    entry->is_used = true;
    entry->key = (opr_grid_key){.is_labels = need->key.is_labels};
    entry->slot = (int)(entry - self->entries);
    entry->load_serial = opr_next_serial();
    entry->patched_serial = 0;
    opr_cache_entry_release(entry);
    opr_grid *read = NULL, *grid = &entry->measured;
    OPR_TRY(read_grid(need, &entry->labels, &read, err));
    opr_grid_view(read, grid);
    opr_set_field_size(&entry->field, grid->size, grid->type);
    opr_status status =
        device->ops->set_grid(device, entry->slot, grid, &entry->field, &entry->units, err);
    if (status == OPR_OK && !need->key.is_labels && need->key.stride == 1)
        status = opr_transects_create(grid->size, &entry->transects, err);
    if (status == OPR_OK)
        status = opr_cache_entry_survey(entry, device, grid, (int[3]){0}, err);
    opr_grid_release(&read);
    grid->voxels = NULL;
    OPR_TRY(status);
    opr_cache_entry_place(entry, need->volume, need->volume->summary_level, need->key.stride);
    entry->key = need->key;
    return OPR_OK;
}

opr_status opr_voxel_cache_load(opr_voxel_cache *self, opr_device *device, const opr_scene *scene,
                                const opr_selection *selection,
                                opr_instance_voxels out[OPR_MAX_INSTANCES], opr_error *err)
{
    opr_grid_needs needs;
    opr_cache_entry *entries[OPR_MAX_NEEDS] = {0};
    opr_list_grid_needs(scene, selection, &needs);
    for (int n = 0; n < needs.count; n++)
        OPR_TRY(opr_patch_cache(self, device, &needs.list[n], err));
    if (needs.count)
        opr_assign_entries(self, device, &needs, entries);
    for (int n = 0; n < needs.count; n++) {
        opr_cache_entry *entry = entries[n];
        if (!opr_same_grid(&entry->key, &needs.list[n].key))
            OPR_TRY(load(self, device, &needs.list[n], entry, err));
        entry->is_kept = selection->is_for_paging;
    }
    for (size_t i = 0; i < scene->instance_count; i++) {
        opr_cache_entry *own[OPR_GRIDS_PER_INSTANCE];
        for (int grid = 0; grid < OPR_GRIDS_PER_INSTANCE; grid++)
            own[grid] = needs.of[i][grid] < 0 ? NULL : entries[needs.of[i][grid]];
        out[i] =
            (opr_instance_voxels){own[OPR_GRID_VALUES],
                                  {own[OPR_GRID_RED], own[OPR_GRID_RED + 1], own[OPR_GRID_RED + 2]},
                                  own[OPR_GRID_LABELS]};
    }
    return OPR_OK;
}

opr_status opr_cache_entry_want_gradients(opr_cache_entry *entry, opr_device *device,
                                          opr_error *err)
{
    return device->ops->store_gradients && !entry->field.paging.pages
               ? device->ops->store_gradients(device, entry->slot, &entry->field, err)
               : OPR_OK;
}

void opr_voxel_cache_release(opr_voxel_cache *self)
{
    for (int i = 0; i < OPR_SLOTS; i++)
        opr_cache_entry_release(&self->entries[i]);
}
