// Which grids of voxels a march reads, each listed once however many instances read it.
#ifndef OPR_RENDER_GRID_NEEDS_H
#define OPR_RENDER_GRID_NEEDS_H

#include "core/grid_cache.h"
#include "render/backend/backend.h"

// Which region of each instance's volume and labels a march reads.
typedef struct opr_selection {
    opr_grid_region values[OPR_MAX_INSTANCES], labels[OPR_MAX_INSTANCES];

    // Other regions of the same volumes stay cached for as long as all fit in this many bytes.
    // Those that were selected as lasting are evicted last.
    uint64_t room;
    bool is_lasting;
} opr_selection;

// Names a grid. A serial of 0 names none.
typedef struct opr_grid_key {
    uint64_t volume_serial;
    int channel, frame;
    bool is_labels; // it holds indices into a list of labels, not the volume's own values
    opr_grid_region region;
} opr_grid_key;

bool opr_same_but_for_region(const opr_grid_key *a, const opr_grid_key *b);
bool opr_same_grid(const opr_grid_key *a, const opr_grid_key *b);

typedef struct opr_grid_need {
    opr_grid_key key;
    const opr_volume *volume;
    int classifiers; // how many instances take their values from it, each with its own skip maps
} opr_grid_need;

// An instance reads its values, perhaps three colours, and perhaps labels.
enum { OPR_GRID_VALUES, OPR_GRID_RED, OPR_GRID_LABELS = OPR_GRID_RED + 3, OPR_GRIDS_PER_INSTANCE };
enum { OPR_MAX_NEEDS = OPR_GRIDS_PER_INSTANCE * OPR_MAX_INSTANCES };

typedef struct opr_grid_needs {
    opr_grid_need list[OPR_MAX_NEEDS];
    int count;
    int of[OPR_MAX_INSTANCES][OPR_GRIDS_PER_INSTANCE]; // indices into the list, or -1
} opr_grid_needs;

void opr_list_grid_needs(const opr_scene *scene, const opr_selection *regions, opr_grid_needs *out);

// The most that a grid takes on the device, with its instances' skip maps but without stored
// gradients. UINT64_MAX if the device cannot hold it at all.
uint64_t opr_grid_need_bytes(const opr_device *device, const opr_grid_need *need);

#endif
