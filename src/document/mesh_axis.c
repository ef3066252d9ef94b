// The axis is that along which the surface spreads most. Weighing by area makes it independent of
// how finely each part is triangulated.
#include "document/mesh_axis.h"

#include "base/vector.h"

#include <string.h>

typedef struct moments {
    double weight, first[3], second[3][3];
} moments;

static void vertex_of(const opr_mesh *mesh, size_t corner, double out[3])
{
    const float *p = mesh->offsets + 3 * (mesh->indices ? mesh->indices[corner] : corner);
    for (int i = 0; i < 3; i++)
        out[i] = p[i];
}

static void add_point(moments *self, const double p[3], double weight)
{
    self->weight += weight;
    advance(self->first, p, weight, self->first);
    for (int i = 0; i < 3; i++)
        advance(self->second[i], p, weight * p[i], self->second[i]);
}

// The middles of a triangle's edges have exactly its moments.
static moments moments_of(const opr_mesh *mesh)
{
    moments sum = {0};
    double p[3][3], a[3], b[3], normal[3];
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        for (size_t i = 0; i < 3; i++)
            vertex_of(mesh, 3 * t + i, p[i]);
        advance(p[1], p[0], -1, a);
        advance(p[2], p[0], -1, b);
        cross(a, b, normal);
        const double area = sqrt(dot(normal, normal));
        for (int i = 0; i < 3; i++) {
            advance(p[i], p[(i + 1) % 3], 1, a);
            add_point(&sum, (double[]){a[0] / 2, a[1] / 2, a[2] / 2}, area);
        }
    }
    for (size_t i = 0; i < mesh->vertex_count && !mesh->triangle_count; i++) {
        vertex_of(mesh, i, a);
        add_point(&sum, a, 1);
    }
    return sum;
}

// A high power of a symmetric matrix has only the greatest eigenvector left in its rows.
static void find_main_axis(double matrix[3][3], double axis[3])
{
    memcpy(axis, world_axes[2], 3 * sizeof *axis);
    for (int power = 0; power < 24; power++) {
        const double trace = matrix[0][0] + matrix[1][1] + matrix[2][2];
        if (!(trace > 0))
            return;
        double square[3][3];
        for (int i = 0; i < 9; i++)
            square[i / 3][i % 3] = dot(matrix[i / 3], matrix[i % 3]) / trace / trace;
        memcpy(matrix, square, sizeof square);
    }
    int most = 2;
    for (int i = 1; i >= 0; i--)
        most = matrix[i][i] > matrix[most][most] ? i : most;
    normalize(memcpy(axis, matrix[most], 3 * sizeof *axis));
}

void mesh_find_ends(const opr_mesh *mesh, double ends[2][3])
{
    moments sum = moments_of(mesh);
    double centre[3], axis[3], p[3];
    advance((double[3]){0}, sum.first, sum.weight > 0 ? 1 / sum.weight : 0, centre);
    for (int i = 0; i < 3; i++)
        advance(sum.second[i], centre, -sum.first[i], sum.second[i]);
    find_main_axis(sum.second, axis);

    // The second pass finds how thick the outer tenth is at each end.
    const size_t count = mesh->triangle_count ? 3 * mesh->triangle_count : mesh->vertex_count;
    double reach[2] = {0, 0}, thickness[2] = {0, 0};
    for (size_t i = 0; i < 2 * count; i++) {
        vertex_of(mesh, i < count ? i : i - count, p);
        advance(p, centre, -1, p);
        const double along = dot(p, axis);
        const int end = along > 0;
        if (i < count)
            reach[end] = fmax(reach[end], fabs(along));
        else if (fabs(along) >= reach[end] - (reach[0] + reach[1]) / 10)
            thickness[end] = fmax(thickness[end], dot(p, p) - along * along);
    }
    const int tip = thickness[1] <= thickness[0] * 1.001;
    advance(centre, axis, -reach[0], ends[!tip]);
    advance(centre, axis, reach[1], ends[tip]);
}
