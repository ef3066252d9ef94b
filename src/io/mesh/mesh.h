// Collects the vertices and faces that a mesh reader finds.
#ifndef OPR_IO_MESH_MESH_H
#define OPR_IO_MESH_MESH_H

#include <opalray/io.h>

#include "io/common/support.h"
#include "io/common/text.h"

// A face of four or more corners, stored as a fan until all vertices are known.
typedef struct opr_polygon {
    size_t first_triangle, corners;
} opr_polygon;

// Starts out zeroed, but for the path, the log and the progress.
typedef struct opr_mesh_builder {
    const char *path;
    opr_log log;
    opr_progress progress;
    unsigned steps; // counts calls of opr_mesh_advance()

    double (*positions)[3];
    size_t vertex_count, vertex_capacity;
    float (*colors)[3]; // up to the last vertex that has one; NaN for those that have none
    size_t color_count, color_capacity;
    uint32_t (*triangles)[3];
    size_t triangle_count, triangle_capacity;
    opr_polygon *polygons;
    size_t polygon_count, polygon_capacity;

    size_t corners;       // the corners so far of the face being added
    uint32_t first, last; // the vertices at its first and latest corners
    opr_space tagged;     // what a SPACE= tag said
    opr_unit unit;        // what the format measures in
    bool is_y_up;         // and z to the front, where LPS has z up and y to the back
    bool is_cloud;        // a point cloud: the vertices are drawn as points
} opr_mesh_builder;

// Reports progress. It is cheap enough to call for every line or face, since most calls only count.
static inline opr_status opr_mesh_advance(opr_mesh_builder *mesh, uint64_t done, uint64_t total,
                                          opr_error *err)
{
    return mesh->steps++ % 4096 ? OPR_OK : opr_advance(&mesh->progress, done, total, err);
}

// The same, where `rest` is what is left of the file.
static inline opr_status opr_mesh_advance_to(opr_mesh_builder *mesh, opr_text rest, opr_error *err)
{
    return opr_mesh_advance(mesh, (uint64_t)(rest.at - rest.file), (uint64_t)(rest.end - rest.file),
                            err);
}

opr_status opr_mesh_add_vertex(opr_mesh_builder *mesh, const double position[3], opr_error *err);

// Colours the last vertex. A file's colours run from 0 to 1, or all of them to 255.
opr_status opr_mesh_color_vertex(opr_mesh_builder *mesh, const double color[3], opr_error *err);

// Takes the next three words as a vertex.
opr_status opr_mesh_parse_vertex(opr_mesh_builder *mesh, opr_text *text, opr_error *err);

// To add a face, add each corner as a zero-based vertex index and then end the face. The vertices
// themselves may be added later. Faces of fewer than three corners are dropped.
opr_status opr_mesh_add_corner(opr_mesh_builder *mesh, int64_t vertex, opr_error *err);
opr_status opr_mesh_end_face(opr_mesh_builder *mesh, opr_error *err);

// For indices that were read as doubles. One that cannot be any becomes -1.
static inline int64_t opr_mesh_index(double value)
{
    return value >= 0 && value < 0x1p53 ? (int64_t)value : -1;
}

// Looks for SPACE=LPS or SPACE=RAS in a comment.
void opr_mesh_read_tag(opr_mesh_builder *mesh, opr_text comment);

void opr_mesh_note(const opr_mesh_builder *mesh, const char *text);

// Checks a caller's parameters, and fills in the default transform.
opr_status opr_mesh_check_params(opr_mesh_params *params, opr_error *err);

// Checks and triangulates what was added, and moves it into a mesh in LPS.
opr_status opr_mesh_finish(opr_mesh_builder *mesh, const opr_mesh_params *params, opr_mesh **out,
                           opr_error *err);
void opr_mesh_builder_free(opr_mesh_builder *mesh);

// Replaces the polygon's fan if it is concave, where a fan would cover what lies outside it.
opr_status opr_mesh_triangulate(opr_mesh_builder *mesh, opr_polygon polygon, opr_error *err);

#endif
