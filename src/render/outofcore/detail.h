// The level of detail. A pixel's footprint grows with distance, so rays are cut into stages at the
// distances where a coarser level will do. Each stage has one level of each grid, and one step.
#ifndef OPR_RENDER_OUTOFCORE_DETAIL_H
#define OPR_RENDER_OUTOFCORE_DETAIL_H

#include "render/outofcore/plan.h"

enum {
    OPR_HELD = -1, // in the place of a level: what the voxel cache holds
    OPR_MAX_STAGES = 2 * OPR_MAX_LEVELS,
};

typedef struct opr_stage {
    int values[OPR_MAX_INSTANCES], labels[OPR_MAX_INSTANCES]; // levels; colours have the values'
    double far_mm; // along the view, from the centre of the volumes; it may be infinite
} opr_stage;

// A preview has further stages after those in view, for the rays that have stalled. Each is coarser
// than the one before, and the last pages nothing.
typedef struct opr_stages {
    opr_stage list[OPR_MAX_STAGES];
    int count, in_view;
} opr_stages;

opr_status opr_choose_stages(const opr_scene *scene, const opr_target *target, const opr_plan *plan,
                             bool is_preview, opr_stages *out, opr_error *err);

bool opr_stage_is_held(const opr_stage *stage, const opr_scene *scene);

// Adds what a stage shows to the statistics' levels and coarseness.
void opr_note_stage(const opr_stage *stage, const opr_scene *scene, const opr_plan *plan,
                    bool is_preview, opr_render_stats *stats);

#endif
