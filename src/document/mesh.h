// One mesh of a document: its settings, its vertices, and where it stands.
#ifndef DOCUMENT_MESH_H
#define DOCUMENT_MESH_H

#include "base/matrix.h"
#include "base/vector.h"
#include "document/normals.h"
#include "document/source.h"

#include <opalray/document.h>

// It is shared; see shared.h.
typedef struct mesh_data {
    opr_mesh mesh;
    shaded_vertex *corners; // NULL for points
    opr_mesh *from_file;    // owns the arrays; without it they are this struct's own
    mesh_source read_as;
    double ends[2][3]; // see mesh_axis.h
    double scale;      // as mesh_scale() gave it
} mesh_data;

typedef struct document_mesh {
    mesh_settings settings;
    unsigned id; // the same in every copy of the document
    const char *name;
    mesh_data *data; // NULL until it is loaded
} document_mesh;

// Copies a mesh's arrays, and checks them.
opr_status mesh_data_copy(const opr_mesh_arrays *from, mesh_data **out, opr_error *err);

// Whether its data agree with its settings.
bool document_mesh_is_loaded(const document_mesh *self, mesh_units beside);
// Reads its file. A failure changes nothing.
opr_status document_mesh_load(document_mesh *self, mesh_units beside, const load_context *context,
                              opr_error *err);

static inline bool document_mesh_is_visible(const document_mesh *self)
{
    return !self->settings.hidden && self->settings.opacity > 0;
}

// Its place among the scene's meshes gives it a colour, if nothing else does. Returns whether its
// vertices' own colours show instead.
bool document_mesh_color(const document_mesh *self, int place, double rgb[3]);

// Takes the `offsets` of its vertices to the world, after its aim, slide, `turn` and `move`.
opr_matrix document_mesh_pose(const document_mesh *self);

// Maps one of its vertices.
static inline void map_vertex(const opr_matrix *matrix, const float vertex[3], double out[3])
{
    opr_matrix_map_point(matrix, (double[]){vertex[0], vertex[1], vertex[2]}, out);
}

// Where its own axis leaves it.
void document_mesh_ends(const document_mesh *self, double head[3], double tip[3]);

// The point that it turns about.
void document_mesh_centre(const document_mesh *self, double out[3]);
void document_mesh_place(document_mesh *self, const double centre[3]);
void document_mesh_turn(document_mesh *self, const double axis[3], double angle);
bounds document_mesh_bounds(const document_mesh *self);

#endif
