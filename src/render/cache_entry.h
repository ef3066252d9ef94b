// One grid of the voxel cache: one channel of one time frame, as the back end holds it. A level
// that is paged has an entry too, in its page table.
#ifndef OPR_RENDER_CACHE_ENTRY_H
#define OPR_RENDER_CACHE_ENTRY_H

#include "base/matrix.h"
#include "core/labels.h"
#include "core/transects.h"
#include "core/update.h"
#include "render/grid_needs.h"

#include <stdlib.h>

typedef struct opr_cache_entry {
    opr_grid_key key;
    int slot;             // the back end's
    uint64_t load_serial; // differs after each load of any entry, and is 0 before one

    // If the last load only patched it: the serial before that, and the macrocells that changed.
    uint64_t patched_serial;
    opr_index_box patched[OPR_MAX_CHANGES];
    int patch_count;

    opr_grid measured;    // without voxels, but with its range known even if they lie on the device
    opr_matrix to_volume; // from its grid space to the volume's own
    opr_vec3 low, high;   // the volume's corners, in its grid space
    opr_units units;
    opr_field field; // with no sampling chosen
    opr_label_list labels;
    opr_transects *transects; // if it is whole, and no label map

    bool is_used;   // the slot may have memory
    bool is_needed; // by the scene at hand
    bool is_kept;   // its instances' data stays through marches that do not read it
} opr_cache_entry;

// Sets its matrix, its corners and the scale of its gradients. It has its sizes and units already.
void opr_cache_entry_place(opr_cache_entry *entry, const opr_volume *volume, int level, int stride);

// The least spacing of its voxels, in anchor space.
double opr_cache_entry_spacing(const opr_cache_entry *entry, opr_matrix placement);

// Frees the host's side of it.
static inline void opr_cache_entry_release(opr_cache_entry *entry)
{
    opr_label_list_release(&entry->labels);
    free(entry->transects);
    entry->transects = NULL;
}

// Brings its transects up to date with a part of its grid, in any memory.
static inline opr_status opr_cache_entry_survey(opr_cache_entry *entry, opr_device *device,
                                                const opr_grid *part, const int origin[3],
                                                opr_error *err)
{
    if (!entry->transects)
        return OPR_OK;
    if (part->memory == OPR_MEMORY_DEVICE)
        return device->ops->gather(device, part, origin, entry->transects, err);
    opr_transects_add(entry->transects, part, origin);
    return OPR_OK;
}

typedef struct opr_voxel_cache {
    opr_cache_entry entries[OPR_SLOTS];
} opr_voxel_cache;

#endif
