#include "document/normals.h"

#include "base/common.h"

#include <cglm/cglm.h>
#include <stdlib.h>

// Where more triangles meet, only this many are blended: the work grows with their square.
enum { MAX_NEIGHBOURS = 32 };
static const float crease_cosine = 0.7F; // about 45 degrees
static const uint32_t none = UINT32_MAX;

typedef struct face {
    vec3 normal;
    float area; // relative to the mesh's size
} face;

// Lists the corners that share a position. STL repeats positions, so indices would not tell.
typedef struct corner_lists {
    uint32_t *heads; // a hash table
    size_t mask;
    uint32_t *next;
} corner_lists;

static float *position_of(const opr_mesh *mesh, size_t corner)
{
    return &mesh->offsets[3 * (size_t)mesh->indices[corner]];
}

static uint32_t *head_for(const corner_lists *lists, const opr_mesh *mesh, size_t corner)
{
    float *position = position_of(mesh, corner);
    uint64_t hash = 0;
    for (int i = 0; i < 3; i++) {
        const float coordinate = position[i] + 0.0F; // -0 becomes 0
        uint32_t bits = 0;
        memcpy(&bits, &coordinate, sizeof bits);
        hash = (hash ^ hash >> 29 ^ bits) * 0x9e3779b97f4a7c15U;
    }
    for (size_t slot = (size_t)(hash >> 24);; slot++) {
        uint32_t *head = &lists->heads[slot & lists->mask];
        if (*head == none || glm_vec3_eqv(position_of(mesh, *head), position))
            return head;
    }
}

static face face_of(const opr_mesh *mesh, size_t triangle, float size)
{
    vec3 a, b;
    face result;
    glm_vec3_sub(position_of(mesh, 3 * triangle + 1), position_of(mesh, 3 * triangle), a);
    glm_vec3_sub(position_of(mesh, 3 * triangle + 2), position_of(mesh, 3 * triangle), b);
    glm_vec3_divs(a, size, a);
    glm_vec3_divs(b, size, b);
    glm_vec3_cross(a, b, result.normal);
    result.area = glm_vec3_norm(result.normal);
    glm_vec3_scale(result.normal, result.area > 0 ? 1 / result.area : 0, result.normal);
    return result;
}

static void blend_normal(const corner_lists *lists, face *faces, uint32_t first, face *own,
                         vec3 normal)
{
    glm_vec3_scale(own->normal, own->area * 1e-3F, normal);
    int seen = 0;
    for (uint32_t corner = first; corner != none && seen++ < MAX_NEIGHBOURS;
         corner = lists->next[corner]) {
        face *other = &faces[corner / 3];
        if (glm_vec3_dot(other->normal, own->normal) > crease_cosine)
            glm_vec3_muladds(other->normal, other->area, normal);
    }
    const float length = glm_vec3_norm(normal);
    glm_vec3_scale(normal, length > 0 ? 1 / length : 0, normal);
}

static void fill_vertices(const opr_mesh *mesh, corner_lists *lists, face *faces,
                          shaded_vertex *vertices)
{
    double size = 1e-30;
    for (int axis = 0; axis < 3; axis++)
        size = fmax(size, mesh->high_mm[axis] - mesh->low_mm[axis]);
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++)
        faces[triangle] = face_of(mesh, triangle, (float)size);

    const size_t corners = 3 * mesh->triangle_count;
    memset(lists->heads, 0xff, (lists->mask + 1) * sizeof *lists->heads);
    for (size_t corner = 0; corner < corners; corner++) {
        uint32_t *head = head_for(lists, mesh, corner);
        lists->next[corner] = *head;
        *head = (uint32_t)corner;
    }
    for (size_t corner = 0; corner < corners; corner++) {
        glm_vec3_copy(position_of(mesh, corner), vertices[corner].position);
        blend_normal(lists, faces, *head_for(lists, mesh, corner), &faces[corner / 3],
                     vertices[corner].normal);
    }
}

opr_status shade_mesh(const opr_mesh *mesh, shaded_vertex **out, opr_error *err)
{
    const size_t corners = 3 * mesh->triangle_count;
    if (corners == 0 || corners > INT32_MAX)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "a mesh of %zu triangles is too large to draw; decimate it",
                        mesh->triangle_count);
    size_t slots = 16;
    while (slots < 2 * mesh->vertex_count)
        slots *= 2;
    corner_lists lists = {malloc(slots * sizeof(uint32_t)), slots - 1,
                          calloc(corners, sizeof(uint32_t))};
    face *faces = calloc(mesh->triangle_count, sizeof *faces);
    *out = lists.heads && lists.next && faces ? malloc(corners * sizeof **out) : NULL;
    if (*out)
        fill_vertices(mesh, &lists, faces, *out);
    free(lists.heads);
    free(lists.next);
    free(faces);
    return *out ? OPR_OK : opr_fail_memory(err, corners * sizeof **out, "a mesh");
}
