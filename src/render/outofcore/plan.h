// Decides whether a scene is held whole. If not, it chooses the volumes to page, and shares the
// budget out among their overviews, their page tables and the brick pool.
#ifndef OPR_RENDER_OUTOFCORE_PLAN_H
#define OPR_RENDER_OUTOFCORE_PLAN_H

#include "render/grid_needs.h"

typedef struct opr_budget {
    uint64_t given;        // 0 for the default
    uint64_t device, host; // in bytes
    uint64_t fingerprint;  // of the shapes of the volumes that those were found for
} opr_budget;

typedef struct opr_plan {
    const char *reason; // completes "it is paged because"; NULL if it is not
    const opr_team *team;
    uint64_t gradient_room;

    // What the voxel cache holds: all of each volume, or the overview of one that is paged.
    opr_selection held;

    // The rest is for a scene that is paged. The arrays go by the list of needs.
    opr_grid_needs needs;
    bool is_paged[OPR_MAX_NEEDS];
    int finest_level[OPR_MAX_NEEDS]; // whose page table is not too large
    uint64_t pages[OPR_MAX_NEEDS];   // in the levels from there on
    uint64_t reached[OPR_MAX_NEEDS]; // those of them that this process's rays can get to
    bool fits;                       // level 0 of everything would be within the budget
    int bits;                        // of a page's side
    bool stores_gradients;
    uint64_t pool_bytes;
    uint32_t most_pending; // bricks on their way at once
} opr_plan;

opr_status opr_plan_scene(opr_budget *budget, opr_device *device, const opr_scene *scene,
                          opr_plan *out, opr_error *err);

// Whether a finished picture must show level 0 of a volume.
static inline bool opr_keeps_level(const opr_volume *volume)
{
    return !volume->summary || volume->header.keeps_level;
}

#endif
