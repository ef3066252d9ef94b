// Validation of the transform that is applied to a mesh.
#ifndef OPR_IO_MESH_TRANSFORM_H
#define OPR_IO_MESH_TRANSFORM_H

#include "base/matrix.h"

#include <opalray/base.h>

// Fails with `status` unless the matrix is finite, affine and invertible.
opr_status opr_transform_check(const opr_matrix *map, opr_status status, opr_error *err);

#endif
