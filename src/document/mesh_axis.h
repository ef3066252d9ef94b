// The long axis of a mesh, along which an implant is aimed and slid.
#ifndef DOCUMENT_MESH_AXIS_H
#define DOCUMENT_MESH_AXIS_H

#include <opalray/io.h>

// Gives where the axis leaves the mesh, in the space of its `offsets`: at the thicker end, and then
// at the thinner one, which is its tip.
void mesh_find_ends(const opr_mesh *mesh, double ends[2][3]);

#endif
