// Which grids of voxels a march reads, each listed once however many instances read it.
#ifndef OPR_RENDER_GRID_NEEDS_H
#define OPR_RENDER_GRID_NEEDS_H

#include "core/grid_cache.h"
#include "render/backend/backend.h"

// The stride at which the voxel cache holds each instance's volume and labels. That of a pyramid
// with a summary goes through the summary.
typedef struct opr_selection {
    int values[OPR_MAX_INSTANCES], labels[OPR_MAX_INSTANCES];
    bool is_for_paging; // marches with other entries will come in between
} opr_selection;

opr_selection opr_select_whole(void);

// Names a grid. A serial of 0 names none.
typedef struct opr_grid_key {
    uint64_t volume_serial;
    int channel, frame;
    bool is_labels; // it holds indices into a list of labels, not the volume's own values
    int stride;
} opr_grid_key;

bool opr_same_source(const opr_grid_key *a, const opr_grid_key *b);
bool opr_same_grid(const opr_grid_key *a, const opr_grid_key *b);

typedef struct opr_grid_need {
    opr_grid_key key;
    const opr_volume *volume;
    int classifiers; // how many instances take their values from it, each with its own skip maps
} opr_grid_need;

// An instance reads its values, perhaps three colours, and perhaps labels.
enum { OPR_GRID_VALUES, OPR_GRID_RED, OPR_GRID_LABELS = OPR_GRID_RED + 3, OPR_GRIDS_PER_INSTANCE };
enum { OPR_MAX_NEEDS = OPR_GRIDS_PER_INSTANCE * OPR_MAX_INSTANCES };
_Static_assert((int)OPR_MAX_NEEDS == (int)OPR_SLOTS, "a back end has a slot for each");

typedef struct opr_grid_needs {
    opr_grid_need list[OPR_MAX_NEEDS];
    int count;
    int of[OPR_MAX_INSTANCES][OPR_GRIDS_PER_INSTANCE]; // indices into the list, or -1
} opr_grid_needs;

void opr_list_grid_needs(const opr_scene *scene, const opr_selection *selection,
                         opr_grid_needs *out);

opr_grid_region opr_region_of_need(const opr_grid_need *need);

// Other types are converted on loading, to the narrowest that their range allows.
opr_type opr_widest_type(const opr_grid_need *need);

// The most that a grid of this size takes on the device, with its instances' skip maps but without
// stored gradients. UINT64_MAX if the device cannot hold it at all.
uint64_t opr_grid_need_bytes(const opr_device *device, const opr_grid_need *need,
                             const int size[3]);

#endif
