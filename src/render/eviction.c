#include "render/eviction.h"

// From the best entry for a need to the worst. One that has memory can often take the next frame of
// a time series without allocating.
typedef enum match { HOLDS_GRID, HAS_MEMORY, IS_EMPTY } match;

static opr_cache_entry *find_entry(opr_voxel_cache *cache, const opr_grid_key *key, match how)
{
    for (opr_cache_entry *entry = cache->entries; entry < cache->entries + OPR_SLOTS; entry++) {
        const bool suits = how == HOLDS_GRID ? opr_same_grid(&entry->key, key)
                           : how == HAS_MEMORY
                               ? entry->is_used && entry->key.is_labels == key->is_labels
                               : !entry->is_used;
        if (suits && !entry->is_needed)
            return entry;
    }
    return NULL;
}

static void match_all(opr_voxel_cache *cache, const opr_grid_needs *needs, match how,
                      opr_cache_entry *assigned[OPR_MAX_NEEDS])
{
    for (int n = 0; n < needs->count; n++) {
        if (!assigned[n])
            assigned[n] = find_entry(cache, &needs->list[n].key, how);
        if (assigned[n])
            assigned[n]->is_needed = true;
    }
}

void opr_assign_entries(opr_voxel_cache *cache, opr_device *device, const opr_grid_needs *needs,
                        opr_cache_entry *assigned[OPR_MAX_NEEDS])
{
    for (opr_cache_entry *entry = cache->entries; entry < cache->entries + OPR_SLOTS; entry++)
        entry->is_needed = false;
    match_all(cache, needs, HOLDS_GRID, assigned);
    match_all(cache, needs, HAS_MEMORY, assigned);
    for (opr_cache_entry *entry = cache->entries; entry < cache->entries + OPR_SLOTS; entry++)
        if (entry->is_used && !entry->is_needed) {
            device->ops->release_grid(device, entry->slot);
            opr_cache_entry_release(entry);
            *entry = (opr_cache_entry){0};
        }
    match_all(cache, needs, IS_EMPTY, assigned);
}
