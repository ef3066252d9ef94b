// Ear clipping, for the concave faces of a mesh.
#include "io/mesh/mesh.h"

#include <math.h>

// Ear clipping takes at least quadratic time in the number of corners.
enum { MAX_CONCAVE_CORNERS = 4096 };

// A polygon's projection onto the coordinate plane in which its area is largest. The axes u and v
// are ordered so that it winds counter-clockwise.
typedef struct view {
    double (*positions)[3];
    int u, v;
} view;

static uint32_t fan_corner(uint32_t (*fan)[3], size_t corner)
{
    return corner < 2 ? fan[0][corner] : fan[corner - 2][2];
}

// Twice the signed area of a triangle.
static double turn(const view *seen, uint32_t a, uint32_t b, uint32_t c)
{
    const double *p = seen->positions[a], *q = seen->positions[b], *r = seen->positions[c];
    const int u = seen->u, v = seen->v;
    return (q[u] - p[u]) * (r[v] - p[v]) - (q[v] - p[v]) * (r[u] - p[u]);
}

static view choose_view(double (*positions)[3], uint32_t (*fan)[3], size_t triangles)
{
    view best = {positions, 0, 1};
    double largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        const view seen = {positions, (axis + 1) % 3, (axis + 2) % 3};
        double area = 0;
        for (size_t i = 0; i < triangles; i++)
            area += turn(&seen, fan[i][0], fan[i][1], fan[i][2]);
        if (fabs(area) > largest) {
            largest = fabs(area);
            best = area > 0 ? seen : (view){positions, seen.v, seen.u};
        }
    }
    return best;
}

static bool coincide(const view *seen, uint32_t a, uint32_t b)
{
    const double *p = seen->positions[a], *q = seen->positions[b];
    return p[seen->u] == q[seen->u] && p[seen->v] == q[seen->v];
}

static bool is_ear(const view *seen, const uint32_t ear[3], const uint32_t *ring, size_t count)
{
    if (turn(seen, ear[0], ear[1], ear[2]) < 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        bool inside = true;
        for (int side = 0; side < 3 && inside; side++)
            inside = turn(seen, ear[side], ear[(side + 1) % 3], ring[i]) >= 0 &&
                     !coincide(seen, ear[side], ring[i]);
        if (inside)
            return false;
    }
    return true;
}

static void clip_ears(const view *seen, uint32_t (*triangles)[3], size_t count)
{
    uint32_t ring[MAX_CONCAVE_CORNERS];
    for (size_t i = 0; i < count; i++)
        ring[i] = fan_corner(triangles, i);
    // A self-intersecting polygon can run out of ears. From then on, any corner is clipped.
    for (size_t at = 0, misses = 0; count >= 3; at %= count) {
        const uint32_t ear[] = {ring[(at + count - 1) % count], ring[at], ring[(at + 1) % count]};
        if (misses < count && !is_ear(seen, ear, ring, count)) {
            misses++;
            at++;
            continue;
        }
        misses = misses < count ? 0 : misses;
        memcpy(*triangles++, ear, sizeof ear);
        count--;
        memmove(ring + at, ring + at + 1, (count - at) * sizeof *ring);
    }
}

opr_status opr_mesh_triangulate(opr_mesh_builder *mesh, opr_polygon polygon, opr_error *err)
{
    uint32_t(*fan)[3] = mesh->triangles + polygon.first_triangle;
    const view seen = choose_view(mesh->positions, fan, polygon.corners - 2);
    bool folds = false;
    for (size_t i = 0; i < polygon.corners - 2; i++)
        folds |= turn(&seen, fan[i][0], fan[i][1], fan[i][2]) < 0;
    if (folds && polygon.corners > MAX_CONCAVE_CORNERS)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has a concave face of %zu corners, where the limit is %d; export it as "
                        "triangles",
                        polygon.corners, MAX_CONCAVE_CORNERS);
    if (folds)
        clip_ears(&seen, fan, polygon.corners);
    return OPR_OK;
}
