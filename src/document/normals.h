// Shading normals for meshes, which are smooth across gentle edges and sharp across creases.
#ifndef DOCUMENT_NORMALS_H
#define DOCUMENT_NORMALS_H

#include <opalray/io.h>

typedef struct shaded_vertex {
    float position[3];
    float normal[3];
} shaded_vertex;

// Makes three vertices for each triangle. The caller frees them.
opr_status shade_mesh(const opr_mesh *mesh, shaded_vertex **out, opr_error *err);

#endif
