#include "render/eviction.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare
#define FOR_EACH_ENTRY(entry, cache)                                                               \
    for (opr_cache_entry *entry = (cache)->entries;                                                \
         entry < (cache)->entries + (cache)->entry_count; entry++)
// NOLINTEND(bugprone-macro-parentheses)

// From the best entry for a need to the worst. One that has memory can often take the next frame of
// a time series, or the next block, without allocating.
typedef enum match { HOLDS_GRID, HAS_MEMORY, IS_EMPTY } match;

static opr_cache_entry *find_entry(opr_voxel_cache *cache, const opr_grid_key *key, match how)
{
    FOR_EACH_ENTRY (entry, cache) {
        const bool suits = how == HOLDS_GRID   ? opr_same_grid(&entry->key, key)
                           : how == HAS_MEMORY ? entry->is_used && !entry->is_kept &&
                                                     entry->key.is_labels == key->is_labels
                                               : !entry->is_used;
        if (suits && !entry->is_needed)
            return entry;
    }
    return how == IS_EMPTY ? &cache->entries[cache->entry_count++] : NULL;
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

// The entry with the highest of these is evicted first. Blocks that the last picture did not use go
// first, oldest first. Among the others it is the most recently used that goes: every picture
// cycles through the same blocks, so that is the one which will be needed last.
static uint64_t dispensability(const opr_voxel_cache *cache, const opr_cache_entry *entry)
{
    if (entry->is_lasting)
        return 0;
    return entry->last_frame + 1 < cache->frames ? UINT64_MAX - entry->last_march
                                                 : entry->last_march;
}

// Marks as kept the other regions of the needed grids, as far as they fit beside those.
static void choose_kept(opr_voxel_cache *cache, const opr_device *device,
                        const opr_grid_needs *needs, uint64_t room)
{
    uint64_t bytes = 0;
    int slots = needs->count;
    for (int n = 0; n < needs->count && room; n++)
        bytes += opr_grid_need_bytes(device, &needs->list[n]);
    FOR_EACH_ENTRY (entry, cache) {
        entry->is_kept = false;
        for (int n = 0; n < needs->count && room && !entry->is_needed; n++)
            entry->is_kept |= opr_same_but_for_region(&entry->key, &needs->list[n].key);
        bytes += entry->is_kept ? entry->bytes : 0;
        slots += entry->is_kept;
    }
    while (bytes > room || slots > OPR_SLOTS) {
        opr_cache_entry *gone = NULL;
        FOR_EACH_ENTRY (entry, cache)
            if (entry->is_kept &&
                (!gone || dispensability(cache, entry) > dispensability(cache, gone)))
                gone = entry;
        if (!gone)
            return;
        gone->is_kept = false;
        bytes -= gone->bytes;
        slots--;
    }
}

void opr_assign_entries(opr_voxel_cache *cache, opr_device *device, const opr_grid_needs *needs,
                        const opr_selection *regions, opr_cache_entry *assigned[OPR_MAX_NEEDS])
{
    FOR_EACH_ENTRY (entry, cache)
        entry->is_needed = false;
    match_all(cache, needs, HOLDS_GRID, assigned);
    choose_kept(cache, device, needs, regions->room);
    // Grids are replaced one after another. With several under a budget, those still waiting their
    // turn could hold more than the budget has left, so then all are freed first.
    if (needs->count == 1 || !regions->room)
        match_all(cache, needs, HAS_MEMORY, assigned);
    FOR_EACH_ENTRY (entry, cache)
        if (entry->is_used && !entry->is_needed && !entry->is_kept) {
            device->ops->release_grid(device, entry->slot);
            opr_cache_entry_release(entry);
            *entry = (opr_cache_entry){0};
        }
    match_all(cache, needs, IS_EMPTY, assigned);
    cache->marches++;
    FOR_EACH_ENTRY (entry, cache)
        if (entry->is_needed) {
            entry->is_lasting = regions->is_lasting;
            entry->last_frame = cache->frames;
            entry->last_march = cache->marches;
        }
}
