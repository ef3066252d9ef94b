// Changes to a volume's voxels. It remembers the latest regions, so that each renderer can catch up
// from wherever it was.
#ifndef OPR_CORE_UPDATE_H
#define OPR_CORE_UPDATE_H

#include "core/volume.h"

enum { OPR_MAX_CHANGES = 16 };

// Lists what has changed in a channel of a frame since the volume had that serial, and returns the
// number of regions; too many are merged. Returns -1 if it never had it, or no longer knows.
int opr_volume_changes_since(const opr_volume *volume, uint64_t serial, int channel, int frame,
                             opr_region out[OPR_MAX_CHANGES]);

#endif
