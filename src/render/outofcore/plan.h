// Decides whether a scene is drawn whole, and if not, cuts it into blocks that keep to the budget.
//
// The blocks divide the grid of the lead volume, which is the one with most voxels, extended to
// hold all the others. For each block, every volume loads the box of its own voxels around it.
#ifndef OPR_RENDER_OUTOFCORE_PLAN_H
#define OPR_RENDER_OUTOFCORE_PLAN_H

#include "render/grid_needs.h"
#include "render/transforms.h"

typedef struct opr_budget {
    uint64_t given;        // 0 for the default
    uint64_t device, host; // in bytes
    uint64_t fingerprint;  // of the shapes of the volumes that those were found for
} opr_budget;

typedef struct opr_plan {
    bool is_split;
    const char *reason; // completes "it is drawn in blocks because"
    const opr_team *team;

    // Bytes for the blocks that the back end holds, or beside whole volumes for their gradients.
    uint64_t room;

    opr_matrix placements[OPR_MAX_INSTANCES];
    double least_spacing, step_mm; // the step is at most this
    size_t lead_instance;
    const opr_volume *lead;
    opr_matrix to_anchor; // from its grid space
    bounds all, share;    // in that space: what holds all volumes, and this member's part of it
    int counts[3];        // of the blocks in the share
} opr_plan;

opr_status opr_plan_scene(opr_budget *budget, opr_device *device, const opr_scene *scene,
                          opr_plan *out, opr_error *err);

// How many of a volume's voxels a sample may lie outside its block.
int opr_plan_overshoot(const opr_plan *self, const opr_volume *volume, size_t instance);

bounds opr_plan_share_of(const opr_plan *self, int rank);
bounds opr_plan_block(const opr_plan *self, const int index[3]);

// What to load: everything; a block with its apron; one voxel of each volume, which is enough to
// set up the tables; and coarser levels that fit beside the blocks.
opr_selection opr_select_whole(const opr_scene *scene);
opr_selection opr_select_block(const opr_plan *self, const opr_scene *scene, const bounds *block);
opr_selection opr_select_least(const opr_plan *self, const opr_scene *scene);
opr_selection opr_select_coarse(const opr_plan *self, const opr_device *device,
                                const opr_scene *scene);

#endif
