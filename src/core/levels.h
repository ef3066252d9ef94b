// The levels of a volume's pyramid.
#ifndef OPR_CORE_LEVELS_H
#define OPR_CORE_LEVELS_H

#include "core/volume.h"

// Checks the caller's levels, and points the header to a copy of them in `levels`, with defaults.
opr_status opr_resolve_levels(opr_volume_params *header, opr_level levels[OPR_MAX_LEVELS],
                              opr_error *err);

// Whether a volume whose budget is resolved is a pyramid that is too large to open by reading it.
bool opr_opens_coarsely(const opr_volume_params *header);

// Gives such a volume its summary: the finest level that is quick to read, as a volume of its own.
opr_status opr_create_summary(opr_volume *volume, opr_error *err);

// That summary, or else the volume itself, which may be NULL.
static inline const opr_volume *opr_summary_of(const opr_volume *volume)
{
    return volume && volume->summary ? volume->summary : volume;
}

// The size of a level's voxels, along the axis that is longest among those that it has coarsened.
// It is 0 for level 0.
double opr_level_voxel_mm(const opr_volume *volume, int level);

// The coarsest level whose voxels are no larger than a pixel.
int opr_level_for_pixel(const opr_volume *volume, double pixel_mm);

// The shape in which to read a level into a cache of so many bytes.
void opr_choose_chunk(const opr_volume_params *header, int level, uint64_t capacity,
                      int64_t shape[3]);

#endif
