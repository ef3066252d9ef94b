// Which of the back end's slots holds which grid, and which grid has to go.
#ifndef OPR_RENDER_SLOTS_H
#define OPR_RENDER_SLOTS_H

#include "render/holdings.h"

// A grid that a march needs, and where to note which slot has it.
typedef struct opr_need {
    const opr_volume *volume;
    int channel, frame;
    opr_role role;
    const opr_grid_region *region;
    uint64_t transfer_serial;
    opr_holding **holding;
} opr_need;

size_t opr_list_needs(const opr_scene *scene, const opr_selection *regions, opr_held *held,
                      opr_need needs[OPR_MAX_NEEDS]);
bool opr_holds(const opr_holding *holding, const opr_need *wanted);

// Gives each need a slot, and empties those for which there is no longer room.
void opr_assign_slots(opr_holdings *self, opr_device *device, const opr_need *needs, size_t count,
                      const opr_selection *regions);

#endif
