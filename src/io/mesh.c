#include "io/mesh.h"

#include <inttypes.h>
#include <math.h>

opr_status opr_mesh_add_vertex(opr_mesh_builder *mesh, const double position[3], opr_error *err)
{
    if (mesh->vertex_count == mesh->vertex_capacity)
        OPR_TRY(opr_reserve(&mesh->positions, &mesh->vertex_capacity, mesh->vertex_count + 1,
                            sizeof *mesh->positions, err));
    float *stored = mesh->positions[mesh->vertex_count++];
    for (int axis = 0; axis < 3; axis++) {
        stored[axis] = (float)position[axis];
        if (!isfinite(stored[axis]))
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "vertex %zu has a coordinate that is not finite; repair the mesh",
                            mesh->vertex_count);
    }
    return OPR_OK;
}

opr_status opr_mesh_parse_vertex(opr_mesh_builder *mesh, opr_text *text, opr_error *err)
{
    double position[3];
    for (int axis = 0; axis < 3; axis++)
        OPR_TRY(opr_text_double(text, &position[axis], err));
    return opr_mesh_add_vertex(mesh, position, err);
}

static opr_status fail_index(const opr_mesh_builder *mesh, int64_t vertex, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "a face uses vertex %" PRId64 " (counted from 0), but there are %zu" OPR_AGAIN,
                    vertex, mesh->vertex_count);
}

opr_status opr_mesh_add_corner(opr_mesh_builder *mesh, int64_t vertex, opr_error *err)
{
    if (vertex < 0 || vertex > UINT32_MAX)
        return fail_index(mesh, vertex, err);
    if (mesh->corners >= 2) {
        if (mesh->triangle_count == mesh->triangle_capacity)
            OPR_TRY(opr_reserve(&mesh->triangles, &mesh->triangle_capacity,
                                mesh->triangle_count + 1, sizeof *mesh->triangles, err));
        const uint32_t triangle[] = {mesh->first, mesh->last, (uint32_t)vertex};
        memcpy(mesh->triangles[mesh->triangle_count++], triangle, sizeof triangle);
    }
    mesh->last = (uint32_t)vertex;
    if (mesh->corners++ == 0)
        mesh->first = mesh->last;
    return OPR_OK;
}

opr_status opr_mesh_end_face(opr_mesh_builder *mesh, opr_error *err)
{
    const size_t corners = mesh->corners;
    mesh->corners = 0;
    if (corners <= 3)
        return OPR_OK;
    OPR_TRY(opr_reserve(&mesh->polygons, &mesh->polygon_capacity, mesh->polygon_count + 1,
                        sizeof *mesh->polygons, err));
    mesh->polygons[mesh->polygon_count++] =
        (opr_polygon){mesh->triangle_count - (corners - 2), corners};
    return OPR_OK;
}

void opr_mesh_read_tag(opr_mesh_builder *mesh, opr_text comment)
{
    if (!mesh->tagged && opr_text_contains(comment, "SPACE=RAS"))
        mesh->tagged = OPR_SPACE_RAS;
    if (!mesh->tagged && opr_text_contains(comment, "SPACE=LPS"))
        mesh->tagged = OPR_SPACE_LPS;
}

// Also checks the indices. Vertices that no triangle uses stay outside the box.
static opr_status measure(const opr_mesh_builder *mesh, opr_mesh *result, opr_error *err)
{
    float low[] = {INFINITY, INFINITY, INFINITY}, high[] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++) {
            const uint32_t vertex = mesh->triangles[i][corner];
            if (vertex >= mesh->vertex_count)
                return fail_index(mesh, vertex, err);
            for (int axis = 0; axis < 3; axis++) {
                const float value = mesh->positions[vertex][axis];
                low[axis] = value < low[axis] ? value : low[axis];
                high[axis] = value > high[axis] ? value : high[axis];
            }
        }
    for (int axis = 0; axis < 3; axis++) {
        result->low_mm[axis] = low[axis];
        result->high_mm[axis] = high[axis];
    }
    return OPR_OK;
}

opr_status opr_mesh_finish(opr_mesh_builder *mesh, opr_space space, opr_mesh **out, opr_error *err)
{
    if (!mesh->triangle_count)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "holds no triangles; export a surface, not just points or lines");
    opr_mesh result = {.vertex_count = mesh->vertex_count,
                       .triangle_count = mesh->triangle_count,
                       .positions = (float *)mesh->positions,
                       .indices = (uint32_t *)mesh->triangles,
                       .file_space = space ? space : mesh->tagged};
    if (!result.file_space)
        result.file_space = OPR_SPACE_LPS;
    // A half turn about z, so the winding stays. Subtracting from 0 avoids -0.
    for (size_t i = 0; i < mesh->vertex_count && result.file_space == OPR_SPACE_RAS; i++)
        for (int axis = 0; axis < 2; axis++)
            mesh->positions[i][axis] = 0 - mesh->positions[i][axis];
    OPR_TRY(measure(mesh, &result, err));
    for (size_t i = 0; i < mesh->polygon_count; i++)
        OPR_TRY(opr_mesh_triangulate(mesh, mesh->polygons[i], err));

    *out = malloc(sizeof **out);
    if (!*out)
        return opr_fail_memory(err, sizeof **out, "a mesh");
    **out = result;
    mesh->positions = NULL;
    mesh->triangles = NULL;
    return OPR_OK;
}

void opr_mesh_builder_free(opr_mesh_builder *mesh)
{
    free(mesh->positions);
    free(mesh->triangles);
    free(mesh->polygons);
}

void opr_mesh_destroy(opr_mesh **mesh)
{
    if (!mesh || !*mesh)
        return;
    free((*mesh)->positions);
    free((*mesh)->indices);
    free(*mesh);
    *mesh = NULL;
}
