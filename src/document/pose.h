// The `turn` and `move` that place a mesh or a volume.
#ifndef DOCUMENT_POSE_H
#define DOCUMENT_POSE_H

#include "base/matrix.h"

// Turns about the middle of the box, by degrees about x, then y, then z; and then moves.
opr_matrix turned_and_moved(bounds box, const double turn[3], const double move[3]);

#endif
