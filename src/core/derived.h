// Channels that are computed from several of a volume's own: the brightness of RGB, which is the
// greatest of the three, and the magnitude of a vector.
#ifndef OPR_CORE_DERIVED_H
#define OPR_CORE_DERIVED_H

#include "core/grid.h"

#include <math.h>

enum { OPR_MAX_COMPONENTS = 3 };

static inline bool opr_is_derived(int channel)
{
    return channel == OPR_CHANNEL_RGB || channel == OPR_CHANNEL_MAGNITUDE;
}

// How many of the first channels a derived one is made from.
static inline int opr_component_count(const opr_volume_params *header, int channel)
{
    return channel == OPR_CHANNEL_MAGNITUDE && header->channels < 3 ? 2 : 3;
}

// What to fit a part of a channel to. The overview of a derived one notes the missing range of its
// components, which says nothing of its own values.
static inline opr_value_ranges opr_ranges_of_channel(const opr_grid *kept, int channel)
{
    opr_value_ranges ranges = kept->stored;
    if (opr_is_derived(channel)) {
        ranges.missing[0] = INFINITY;
        ranges.missing[1] = -INFINITY;
    }
    return ranges;
}

// The header with the type and the scale of this channel's voxels.
opr_volume_params opr_header_of_channel(const opr_volume_params *header, int channel);

// A voxel is missing if any component is. Where the components are still as they are stored,
// `missing` is the range of their missing values; otherwise it is NULL.
opr_status opr_grid_derive(const opr_volume_params *header, int channel,
                           opr_grid *const components[OPR_MAX_COMPONENTS], const double *missing,
                           opr_grid **out, opr_error *err);

#endif
