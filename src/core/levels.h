// The levels of a volume's pyramid.
#ifndef OPR_CORE_LEVELS_H
#define OPR_CORE_LEVELS_H

#include "core/volume.h"

// Checks the caller's levels, and points the header to a copy of them in `levels`, with defaults.
opr_status opr_resolve_levels(opr_volume_params *header, opr_level levels[OPR_MAX_LEVELS],
                              opr_error *err);

#endif
