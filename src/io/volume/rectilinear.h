// Grids that give a coordinate for each sample along each axis.
#ifndef OPR_IO_VOLUME_RECTILINEAR_H
#define OPR_IO_VOLUME_RECTILINEAR_H

#include "io/volume/header.h"

// Sets the matrix of a header that has its reader and its rule for missing values. An axis whose
// coordinates are uneven is resampled, with a note; one whose coordinates are NULL has no spacing.
opr_status opr_place_rectilinear(const opr_input *input, double *const coordinates[3],
                                 opr_volume_params *header, opr_error *err);

// Turns the `count` + 1 edges of cells into their centres.
static inline void opr_edges_to_centres(double *edges, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        edges[i] = (edges[i] + edges[i + 1]) / 2;
}

#endif
