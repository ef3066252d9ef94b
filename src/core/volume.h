// What the rest of the core library needs from a volume.
#ifndef OPR_CORE_VOLUME_H
#define OPR_CORE_VOLUME_H

#include "core/grid.h"

// A number that no other volume or transfer function has had. Caches compare these, because a
// new object can reuse the address of a destroyed one.
uint64_t opr_next_serial(void);
uint64_t opr_volume_serial(const opr_volume *volume);

// Reads a grid, or reuses the channel's last one. That of a streamed volume is its overview, which
// has the range of the whole. Release it with opr_grid_release().
opr_status opr_volume_grid(const opr_volume *volume, int channel, int frame, opr_grid **out,
                           opr_error *err);

// The same, but the grid may lie in device memory.
opr_status opr_volume_grid_anywhere(const opr_volume *volume, int channel, int frame,
                                    opr_grid **out, opr_error *err);

// The same, in host memory and with a survey.
opr_status opr_volume_surveyed(const opr_volume *volume, int channel, int frame, opr_grid **out,
                               opr_error *err);

static inline int opr_kept_channels(const opr_volume_params *header)
{
    return header->channels < OPR_MAX_INSTANCES ? header->channels : OPR_MAX_INSTANCES;
}

// The length of the diagonal of the volume's world-aligned box.
double opr_volume_diagonal_mm(const opr_volume *volume);

#endif
