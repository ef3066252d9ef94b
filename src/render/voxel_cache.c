#include "render/voxel_cache.h"

#include "base/common.h"
#include "render/eviction.h"
#include "render/patch.h"
#include "render/transforms.h"

static opr_status read_region(const opr_grid_need *need, opr_label_list *labels, opr_grid **out,
                              opr_error *err)
{
    const opr_grid_key *key = &need->key;
    return key->is_labels ? opr_grid_of_labels(need->volume, key->channel, key->frame, &key->region,
                                               out, labels, err)
                          : opr_volume_region_grid(need->volume, key->channel, key->frame,
                                                   &key->region, out, err);
}

static void place_region(const opr_grid_need *need, opr_cache_entry *entry)
{
    const opr_grid_region *region = &need->key.region;
    const opr_matrix whole = opr_grid_space(need->volume);
    float low[3], high[3];
    opr_matrix_apply(&whole, (double[]){region->origin[0], region->origin[1], region->origin[2], 1},
                     entry->to_volume.m + 12);
    for (int i = 0; i < 12; i++)
        entry->to_volume.m[i] = whole.m[i] * region->stride;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = (float)-region->origin[axis];
        high[axis] = (float)(opr_full_header(need->volume)->size[axis] - region->origin[axis]) /
                     (float)region->stride;
    }
    entry->low = (opr_vec3){low[0], low[1], low[2]};
    entry->high = (opr_vec3){high[0], high[1], high[2]};
}

// Gradients transform by the inverse transpose, and central differences span two voxels.
static void scale_gradients(const opr_grid_need *need, opr_cache_entry *entry)
{
    const double range =
        (entry->measured.high - entry->measured.low) / entry->units.scale * need->key.region.stride;
    const double factor =
        range > 0 ? OPR_GRADIENT_SCALE * opr_mean_spacing(need->volume) / range / 2 : 0;
    const opr_matrix inverse =
        opr_matrix_inverse(opr_matrix_of(opr_full_header(need->volume)->index_to_lps));
    for (int row = 0; row < 3; row++) {
        const double *m = inverse.m + 4 * row;
        entry->field.to_gradient[row] =
            (opr_vec3){(float)(m[0] * factor), (float)(m[1] * factor), (float)(m[2] * factor)};
    }
}

// An entry whose load fails names no grid, but may still have memory.
static opr_status load(opr_voxel_cache *self, opr_device *device, const opr_grid_need *need,
                       opr_cache_entry *entry, opr_error *err)
{
    entry->is_used = true;
    entry->key = (opr_grid_key){.is_labels = need->key.is_labels};
    entry->slot = (int)(entry - self->entries);
    entry->load_serial = ++self->loads;
    entry->patched_serial = 0;
    opr_cache_entry_release(entry);
    opr_grid *read = NULL, *grid = &entry->measured;
    OPR_TRY(read_region(need, &entry->labels, &read, err));
    opr_grid_view(read, grid);
    opr_set_field_size(&entry->field, grid->size, grid->type);
    opr_status status =
        device->ops->set_grid(device, entry->slot, grid, &entry->field, &entry->units, err);
    if (status == OPR_OK && !need->key.is_labels &&
        opr_region_is_whole(need->volume, &need->key.region))
        status = opr_transects_create(grid->size, &entry->transects, err);
    if (status == OPR_OK)
        status = opr_cache_entry_survey(entry, device, grid, (int[3]){0}, err);
    opr_grid_release(&read);
    grid->voxels = NULL;
    OPR_TRY(status);
    scale_gradients(need, entry);
    place_region(need, entry);
    entry->key = need->key;
    return OPR_OK;
}

opr_status opr_voxel_cache_load(opr_voxel_cache *self, opr_device *device, const opr_scene *scene,
                                const opr_selection *regions,
                                opr_instance_voxels out[OPR_MAX_INSTANCES], opr_error *err)
{
    opr_grid_needs needs;
    opr_cache_entry *entries[OPR_MAX_NEEDS] = {0};
    opr_list_grid_needs(scene, regions, &needs);
    for (int n = 0; n < needs.count; n++)
        OPR_TRY(opr_patch_cache(self, device, &needs.list[n], err));
    if (needs.count)
        opr_assign_entries(self, device, &needs, regions, entries);
    for (int n = 0; n < needs.count; n++) {
        opr_cache_entry *entry = entries[n];
        if (!opr_same_grid(&entry->key, &needs.list[n].key))
            OPR_TRY(load(self, device, &needs.list[n], entry, err));
        entry->bytes = device->ops->cost(device, entry->field.size, entry->field.type) +
                       (uint64_t)needs.list[n].classifiers * opr_skip_maps_bytes(&entry->field);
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

bool opr_voxel_cache_has(const opr_voxel_cache *self, const opr_scene *scene,
                         const opr_selection *regions)
{
    opr_grid_needs needs;
    opr_list_grid_needs(scene, regions, &needs);
    for (const opr_grid_need *need = needs.list; need < needs.list + needs.count; need++) {
        int i = 0;
        while (i < self->entry_count && !opr_same_grid(&self->entries[i].key, &need->key))
            i++;
        if (i == self->entry_count)
            return false;
    }
    return true;
}

opr_status opr_cache_entry_want_gradients(opr_cache_entry *entry, opr_device *device,
                                          opr_error *err)
{
    return device->ops->store_gradients
               ? device->ops->store_gradients(device, entry->slot, &entry->field, err)
               : OPR_OK;
}

void opr_voxel_cache_release(opr_voxel_cache *self)
{
    for (int i = 0; i < self->entry_count; i++)
        opr_cache_entry_release(&self->entries[i]);
}
