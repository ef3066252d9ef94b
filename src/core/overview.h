// The coarse level that a streamed volume keeps in memory.
#ifndef OPR_CORE_OVERVIEW_H
#define OPR_CORE_OVERVIEW_H

#include "core/minmax.h"

// Reads all of the volume: once, or twice if its voxels have to be converted. The overview has the
// range and the min-max grid of the whole. A derived channel takes its rule for missing values from
// `component`, the overview of one that it is made from, unless that is NULL.
opr_status opr_overview_create(const opr_volume *volume, int channel, int frame,
                               const opr_grid *component, opr_grid **out, opr_error *err);

#endif
