#include "document/mesh.h"

#include "base/common.h"
#include "document/mesh_axis.h"
#include "document/paths.h"
#include "document/pose.h"
#include "document/shared.h"

#include <stdlib.h>

// Cool colours, which stand out from the warm ones of most transfer functions.
static const float palette[][3] = {
    {0.35F, 0.70F, 0.95F}, {0.40F, 0.85F, 0.55F}, {0.72F, 0.58F, 0.98F}, {0.95F, 0.85F, 0.30F}};

static const double degree = M_PI / 180;

// ---- Loading ----

static void destroy(void *object)
{
    mesh_data *self = object;
    if (!self->from_file) {
        free(self->mesh.positions);
        free(self->mesh.indices);
        free(self->mesh.colors);
    }
    opr_mesh_destroy(&self->from_file);
    free(self->corners);
}

// Adds the axis and the normals, and hands the data to the caller if all went well.
static opr_status finish(mesh_data *made, opr_status status, mesh_data **out, opr_error *err)
{
    if (status == OPR_OK)
        mesh_find_ends(&made->mesh, made->ends);
    if (status == OPR_OK && made->mesh.triangle_count)
        status = shade_mesh(&made->mesh, &made->corners, err);
    if (status == OPR_OK)
        *out = made;
    else
        shared_drop(made);
    return status;
}

static opr_status measure_vertices(opr_mesh *mesh, opr_error *err)
{
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        if (!(fabsf(mesh->positions[i]) <= FARTHEST_MM))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT, "vertex %zu is not finite, or lies too far out",
                            i / 3);
    bounds box = empty_bounds;
    for (size_t i = 0; i < (mesh->indices ? 3 * mesh->triangle_count : mesh->vertex_count); i++) {
        const size_t vertex = mesh->indices ? mesh->indices[i] : i;
        if (vertex >= mesh->vertex_count)
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "triangle %zu names vertex %zu, but there are only %zu", i / 3, vertex,
                            mesh->vertex_count);
        const float *p = mesh->positions + 3 * vertex;
        bounds_include(&box, (double[]){p[0], p[1], p[2]});
    }
    memcpy(mesh->low_mm, box.low, sizeof box.low);
    memcpy(mesh->high_mm, box.high, sizeof box.high);
    return OPR_OK;
}

static void *copy_of(const void *bytes, size_t size)
{
    void *copy = bytes && size ? malloc(size) : NULL;
    return copy ? memcpy(copy, bytes, size) : NULL;
}

opr_status mesh_data_copy(const opr_mesh_arrays *from, mesh_data **out, opr_error *err)
{
    if (!from->positions || !from->vertex_count || (from->triangle_count && !from->indices))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a mesh needs vertices, and its triangles need indices");
    if (from->vertex_count > INT32_MAX || from->triangle_count > INT32_MAX / 3)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "the mesh is too large to draw; decimate it");
    mesh_data *made = shared_create(sizeof *made, destroy);
    if (!made)
        return opr_fail_memory(err, sizeof *made, "a mesh");
    const size_t bytes = 3 * from->vertex_count * sizeof(float);
    opr_mesh *mesh = &made->mesh;
    *mesh = (opr_mesh){from->vertex_count,
                       from->triangle_count,
                       copy_of(from->positions, bytes),
                       copy_of(from->indices, 3 * from->triangle_count * sizeof(uint32_t)),
                       .file_space = OPR_SPACE_LPS,
                       .colors = copy_of(from->colors, bytes)};
    mesh->offsets = mesh->positions;
    const bool is_whole = mesh->positions && (mesh->indices || !mesh->triangle_count) &&
                          (mesh->colors || !from->colors);
    return finish(made,
                  is_whole ? measure_vertices(mesh, err) : opr_fail_memory(err, bytes, "a mesh"),
                  out, err);
}

bool document_mesh_is_loaded(const document_mesh *self, mesh_units beside)
{
    const mesh_source *wanted = &self->settings.source;
    if (!self->data || !wanted->path)
        return self->data;
    const mesh_source *own = &self->data->read_as;
    bool is_same = is_same_text(own->path, wanted->path) && own->space == wanted->space &&
                   self->data->scale == mesh_scale(wanted, beside, self->data->mesh.unit) &&
                   is_same_text(own->transform.file, wanted->transform.file);
    for (int i = 0; i < 16; i++)
        is_same &= own->transform.matrix[i] == wanted->transform.matrix[i];
    return is_same;
}

opr_status document_mesh_load(document_mesh *self, mesh_units beside, const load_context *context,
                              opr_error *err)
{
    mesh_data *made = shared_create(sizeof *made, destroy), *older = self->data;
    if (!made)
        return opr_fail_memory(err, sizeof *made, "a mesh");
    made->read_as = self->settings.source;
    const opr_status status = open_mesh(&made->read_as, beside, context, &made->from_file, err);
    if (status == OPR_OK)
        made->mesh = *made->from_file;
    made->scale = mesh_scale(&made->read_as, beside, made->mesh.unit);
    if (finish(made, status, &self->data, err) != OPR_OK)
        return status == OPR_OK ? blame_file(self->settings.source.path, err) : status;
    shared_drop(older);
    return OPR_OK;
}

// ---- Colour and place ----

bool document_mesh_color(const document_mesh *self, int place, double rgb[3])
{
    const optional_vector *chosen = &self->settings.color;
    for (int i = 0; i < 3; i++)
        rgb[i] = chosen->is_set ? chosen->value[i] : palette[(size_t)place % OPR_COUNT(palette)][i];
    return self->data->mesh.colors && !chosen->is_set;
}

static bounds box_as_read(const document_mesh *self)
{
    bounds box;
    memcpy(box.low, self->data->mesh.low_mm, sizeof box.low);
    memcpy(box.high, self->data->mesh.high_mm, sizeof box.high);
    return box;
}

// The shortest turn that takes one unit direction to another.
static opr_matrix turn_between(const double from[3], const double to[3])
{
    double axis[3];
    cross(from, to, axis);
    const double angle = atan2(length_of(axis), dot(from, to));
    if (length_of(axis) < 1e-9)
        cross(from, world_axes[fabs(from[0]) < 0.9 ? 0 : 1], axis);
    normalize(axis);
    opr_matrix turn = OPR_IDENTITY;
    for (int i = 0; i < 3; i++)
        rotate(turn.m + 4 * i, axis, angle);
    return turn;
}

// Takes its offsets to the world, after its aim and slide.
static opr_matrix aimed_pose(const document_mesh *self)
{
    const mesh_settings *given = &self->settings;
    const double *tip = self->data->ends[!given->is_flipped];
    double own[3], wanted[3], turned[3];
    advance(tip, self->data->ends[given->is_flipped], -1, own);
    normalize(own);
    opr_matrix pose = OPR_IDENTITY;
    advance(self->data->mesh.centre_mm, own, given->slide, pose.m + 12);
    if (!given->aim.is_set)
        return pose;
    advance(given->aim.value[1], given->aim.value[0], -1, wanted);
    normalize(wanted);
    pose = turn_between(own, wanted);
    opr_matrix_map_direction(&pose, tip, turned);
    advance(given->aim.value[1], turned, -1, pose.m + 12);
    advance(pose.m + 12, wanted, given->slide, pose.m + 12);
    return pose;
}

static void aimed_centre(const document_mesh *self, double out[3])
{
    const opr_matrix pose = aimed_pose(self);
    double offset[3];
    bounds_centre(box_as_read(self), offset);
    advance(offset, self->data->mesh.centre_mm, -1, offset);
    opr_matrix_map_point(&pose, offset, out);
}

static opr_matrix turn_and_move(const document_mesh *self)
{
    bounds pivot;
    aimed_centre(self, pivot.low);
    memcpy(pivot.high, pivot.low, sizeof pivot.high);
    return turned_and_moved(pivot, self->settings.turn, self->settings.move);
}

opr_matrix document_mesh_pose(const document_mesh *self)
{
    return opr_matrix_multiply(turn_and_move(self), aimed_pose(self));
}

void document_mesh_ends(const document_mesh *self, double head[3], double tip[3])
{
    const opr_matrix pose = document_mesh_pose(self);
    opr_matrix_map_point(&pose, self->data->ends[self->settings.is_flipped], head);
    opr_matrix_map_point(&pose, self->data->ends[!self->settings.is_flipped], tip);
}

void document_mesh_centre(const document_mesh *self, double out[3])
{
    aimed_centre(self, out);
    advance(out, self->settings.move, 1, out);
}

void document_mesh_place(document_mesh *self, const double centre[3])
{
    double aimed[3];
    aimed_centre(self, aimed);
    advance(centre, aimed, -1, self->settings.move);
}

void document_mesh_turn(document_mesh *self, const double axis[3], double angle)
{
    opr_matrix now = turn_and_move(self);
    for (int i = 0; i < 3; i++)
        rotate(now.m + 4 * i, axis, angle);
    const double *x = now.m, *y = now.m + 4, *z = now.m + 8, level = hypot(x[0], x[1]);
    // With its x axis upright, turns about x and z are the same, and z takes all of it.
    const double angles[3] = {level > 1e-9 ? atan2(y[2], z[2]) : 0, atan2(-x[2], level),
                              level > 1e-9 ? atan2(x[1], x[0]) : atan2(-y[0], y[1])};
    for (int i = 0; i < 3; i++)
        self->settings.turn[i] = round(angles[i] / degree * 1e9) / 1e9 + 0.0;
}

bounds document_mesh_bounds(const document_mesh *self)
{
    const opr_matrix now = document_mesh_pose(self);
    bounds box = empty_bounds;
    for (int corner = 0; corner < 8; corner++) {
        double offset[3], p[3];
        bounds_corner(box_as_read(self), corner, offset);
        advance(offset, self->data->mesh.centre_mm, -1, offset);
        opr_matrix_map_point(&now, offset, p);
        bounds_include(&box, p);
    }
    return box;
}
