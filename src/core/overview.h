// The coarse level that a streamed volume keeps in memory.
#ifndef OPR_CORE_OVERVIEW_H
#define OPR_CORE_OVERVIEW_H

#include "core/minmax.h"

// Reads all of the volume once. The overview has the range and the min-max grid of the whole.
opr_status opr_overview_create(const opr_volume *volume, int channel, int frame, opr_grid **out,
                               opr_error *err);

#endif
