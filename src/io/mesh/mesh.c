#include "io/mesh/mesh.h"

#include "io/common/input.h"
#include "io/mesh/transform.h"

#include <inttypes.h>
#include <math.h>

static opr_status store_position(opr_mesh_builder *mesh, size_t vertex, const double position[3],
                                 opr_error *err)
{
    for (int axis = 0; axis < 3; axis++) {
        mesh->positions[vertex][axis] = position[axis];
        if (!isfinite((float)position[axis]))
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "vertex %zu has a coordinate that is not finite; repair the mesh",
                            vertex + 1);
    }
    return OPR_OK;
}

opr_status opr_mesh_add_vertex(opr_mesh_builder *mesh, const double position[3], opr_error *err)
{
    if (mesh->vertex_count == mesh->vertex_capacity)
        OPR_TRY(opr_reserve(&mesh->positions, &mesh->vertex_capacity, mesh->vertex_count + 1,
                            sizeof *mesh->positions, err));
    return store_position(mesh, mesh->vertex_count++, position, err);
}

static opr_status extend_colors(opr_mesh_builder *mesh, opr_error *err)
{
    OPR_TRY(opr_reserve(&mesh->colors, &mesh->color_capacity, mesh->vertex_count,
                        sizeof *mesh->colors, err));
    for (; mesh->color_count < mesh->vertex_count; mesh->color_count++)
        for (int i = 0; i < 3; i++)
            mesh->colors[mesh->color_count][i] = NAN;
    return OPR_OK;
}

opr_status opr_mesh_color_vertex(opr_mesh_builder *mesh, const double color[3], opr_error *err)
{
    OPR_TRY(extend_colors(mesh, err));
    for (int i = 0; i < 3; i++)
        mesh->colors[mesh->vertex_count - 1][i] = (float)fmin(fmax(color[i], 0), 255);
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

void opr_mesh_note(const opr_mesh_builder *mesh, const char *text)
{
    opr_input_note(&(opr_input){.name = mesh->path, .log = mesh->log}, "%s", text);
}

opr_status opr_mesh_check_params(opr_mesh_params *params, opr_error *err)
{
    if ((unsigned)params->space > OPR_SPACE_RAS)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the space %d is unknown; use an opr_space",
                        (int)params->space);
    if (!(params->unit_mm >= 0) || !isfinite(params->unit_mm))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "a unit of %g mm was given; make it positive",
                        params->unit_mm);
    opr_matrix map = OPR_IDENTITY;
    bool given = false;
    for (int i = 0; i < 16; i++)
        given |= params->transform[i] != 0;
    if (given)
        memcpy(map.m, params->transform, sizeof map.m);
    else
        memcpy(params->transform, map.m, sizeof map.m);
    return opr_transform_check(&map, OPR_ERR_ARGUMENT, err);
}

static opr_status finish_faces(opr_mesh_builder *mesh, opr_error *err)
{
    if (!mesh->triangle_count && !(mesh->is_cloud && mesh->vertex_count))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "holds no triangles; export a surface, or points as a PLY without faces");
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            if (mesh->triangles[i][corner] >= mesh->vertex_count)
                return fail_index(mesh, mesh->triangles[i][corner], err);
    for (size_t i = 0; i < mesh->polygon_count; i++)
        OPR_TRY(opr_mesh_triangulate(mesh, mesh->polygons[i], err));
    return OPR_OK;
}

static opr_status finish_colors(opr_mesh_builder *mesh, opr_error *err)
{
    if (!mesh->color_count)
        return OPR_OK;
    OPR_TRY(extend_colors(mesh, err));
    float *values = (float *)mesh->colors, full = 1;
    // Colours run to 1 or to 255. A value just over 1 is rounding or overshoot, so only 2 or more
    // selects the scale of 255.
    for (size_t i = 0; i < 3 * mesh->color_count; i++)
        full = values[i] >= 2 ? 255 : full;
    for (size_t i = 0; i < 3 * mesh->color_count; i++)
        values[i] = values[i] < full ? values[i] / full : 1;
    return OPR_OK;
}

static opr_status place(opr_mesh_builder *mesh, const opr_mesh_params *params, opr_space space,
                        opr_error *err)
{
    static const double upright[16] = {[0] = 1, [6] = 1, [9] = -1, [15] = 1};
    const double unit = params->unit_mm > 0
                            ? params->unit_mm
                            : opr_unit_length_mm(mesh->unit ? mesh->unit : params->default_unit);
    const double across = space == OPR_SPACE_RAS ? -unit : unit;
    opr_matrix map = opr_matrix_of(params->transform);
    const bool mirrors = opr_matrix_determinant(&map) < 0; // RAS to LPS never mirrors
    map = opr_matrix_multiply(map, opr_matrix_scaling((double[]){across, across, unit}));
    if (mesh->is_y_up)
        map = opr_matrix_multiply(map, opr_matrix_of(upright));
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        double to[3];
        opr_matrix_map_point(&map, mesh->positions[i], to);
        if (store_position(mesh, i, to, NULL) != OPR_OK)
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "the unit or transform takes it out of range; use a smaller one");
    }
    for (size_t i = 0; mirrors && i < mesh->triangle_count; i++) {
        const uint32_t second = mesh->triangles[i][1];
        mesh->triangles[i][1] = mesh->triangles[i][2];
        mesh->triangles[i][2] = second;
    }
    return OPR_OK;
}

// The bounding box of a surface leaves out vertices that no triangle uses.
static void measure(const opr_mesh_builder *mesh, opr_mesh *out)
{
    const uint32_t *indices = (const uint32_t *)mesh->triangles;
    const size_t count = indices ? 3 * mesh->triangle_count : mesh->vertex_count;
    double low[] = {INFINITY, INFINITY, INFINITY}, high[] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        const double *position = mesh->positions[indices ? indices[i] : i];
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = position[axis] < low[axis] ? position[axis] : low[axis];
            high[axis] = position[axis] > high[axis] ? position[axis] : high[axis];
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        out->low_mm[axis] = low[axis];
        out->high_mm[axis] = high[axis];
        out->centre_mm[axis] = (low[axis] + high[axis]) / 2;
    }
}

// Rounds to floats last of all, so that the offsets lose nothing to the distance from the origin.
static opr_status round_positions(const opr_mesh_builder *mesh, opr_mesh *out, opr_error *err)
{
    const size_t bytes = 3 * mesh->vertex_count * sizeof(float);
    out->positions = malloc(bytes + 1);
    out->offsets = malloc(bytes + 1);
    if (!out->positions || !out->offsets)
        return opr_fail_memory(err, 2 * bytes, "a mesh");
    for (size_t i = 0; i < mesh->vertex_count; i++)
        for (size_t axis = 0; axis < 3; axis++) {
            const double position = mesh->positions[i][axis];
            out->positions[3 * i + axis] = (float)position;
            out->offsets[3 * i + axis] = (float)(position - out->centre_mm[axis]);
        }
    return OPR_OK;
}

opr_status opr_mesh_finish(opr_mesh_builder *mesh, const opr_mesh_params *params, opr_mesh **out,
                           opr_error *err)
{
    const opr_space stated = params->space ? params->space : mesh->tagged;
    const opr_space space = stated ? stated : OPR_SPACE_LPS;
    // A space that was asked for says what the file's own axes are.
    mesh->is_y_up &= !stated;
    OPR_TRY(finish_faces(mesh, err));
    OPR_TRY(finish_colors(mesh, err));
    OPR_TRY(place(mesh, params, space, err));
    *out = malloc(sizeof **out);
    if (!*out)
        return opr_fail_memory(err, sizeof **out, "a mesh");
    **out = (opr_mesh){.vertex_count = mesh->vertex_count,
                       .triangle_count = mesh->triangle_count,
                       .indices = (uint32_t *)mesh->triangles,
                       .file_space = space,
                       .colors = (float *)mesh->colors,
                       .unit = mesh->unit};
    measure(mesh, *out);
    mesh->colors = NULL;
    mesh->triangles = NULL;
    const opr_status status = round_positions(mesh, *out, err);
    if (status != OPR_OK)
        opr_mesh_destroy(out);
    return status;
}

void opr_mesh_builder_free(opr_mesh_builder *mesh)
{
    free(mesh->positions);
    free(mesh->colors);
    free(mesh->triangles);
    free(mesh->polygons);
}

void opr_mesh_destroy(opr_mesh **mesh)
{
    if (!mesh || !*mesh)
        return;
    free((*mesh)->positions);
    free((*mesh)->offsets);
    free((*mesh)->colors);
    free((*mesh)->indices);
    free(*mesh);
    *mesh = NULL;
}
