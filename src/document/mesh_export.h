// Writes where a mesh has been placed, for other programs. Both are in LPS millimetres.
#ifndef DOCUMENT_MESH_EXPORT_H
#define DOCUMENT_MESH_EXPORT_H

#include "document/document.h"

// What `mesh-transform` would take to put it there: as ITK's, for a name that ends in .tfm, and
// otherwise as four rows of numbers.
opr_status document_save_transform(const document *self, int mesh, const char *path,
                                   opr_error *err);

// Its triangles, as binary STL.
opr_status document_save_mesh(const document *self, int mesh, const char *path, opr_error *err);

#endif
