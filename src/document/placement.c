#include "document/placement.h"

#include "base/common.h"

#include <math.h>

// Another way to read a mesh's coordinates.
typedef struct reading {
    double factor;
    bool other_space;
} reading;

// The share of the mesh that would lie in the box, from a sample of its vertices.
static double share_inside(const opr_mesh *mesh, reading as, const bounds *box)
{
    const size_t count = mesh->indices ? 3 * mesh->triangle_count : mesh->vertex_count;
    const size_t stride = count / 4096 + 1;
    double inside = 0, all = 0;
    for (size_t i = 0; i < count; i += stride) {
        const float *position = mesh->positions + 3 * (mesh->indices ? mesh->indices[i] : i);
        bool within = true;
        for (int axis = 0; axis < 3; axis++) {
            const double at = position[axis] * (as.other_space && axis < 2 ? -1 : 1) * as.factor;
            within &= at >= box->low[axis] && at <= box->high[axis];
        }
        inside += within;
        all++;
    }
    return inside / fmax(all, 1);
}

// Finds the simplest reading that puts most of the mesh inside, if most of it is not. A mesh in
// metres shrinks to a speck at the origin, so a speck gets a hint even if it lies inside.
static bool find_reading(const opr_mesh *mesh, const bounds *box, reading *best)
{
    static const reading readings[] = {
        {1, true}, {1000, false}, {1000, true}, {0.001, false}, {0.001, true}};
    const double size =
        distance_between(mesh->low_mm, mesh->high_mm) / distance_between(box->low, box->high);
    const bool speck = size > 0 && size < 0.002;
    const bool inside = share_inside(mesh, (reading){1, false}, box) >= 0.5;
    bool found = false;
    double to_beat = 0.75;
    for (const reading *r = readings; r < readings + OPR_COUNT(readings); r++) {
        // Shrinking brings anything to the origin, so what is left must have some size.
        if ((inside && !(speck && r->factor > 1)) || (r->factor < 1 && size * r->factor < 0.05))
            continue;
        const double share = share_inside(mesh, *r, box);
        // Among equals a speck takes the larger reading.
        if (share >= to_beat || (speck && found && best->factor == 1 && share >= 0.75)) {
            *best = *r;
            to_beat = share + 0.01;
            found = true;
        }
    }
    return found;
}

static bool is_apart(const opr_mesh *mesh, const bounds *box)
{
    bool apart = false;
    for (int axis = 0; axis < 3; axis++)
        apart |= mesh->low_mm[axis] > box->high[axis] || mesh->high_mm[axis] < box->low[axis];
    return apart;
}

static void hint_at_reading(const document_mesh *item, reading better, bool speck, char *hint,
                            size_t size)
{
    const char *space =
        item->data->mesh.file_space == OPR_SPACE_RAS ? " `mesh-space lps`" : " `mesh-space ras`";
    const double unit = item->data->scale * better.factor;
    char scale[64] = "";
    if (better.factor != 1)
        snprintf(scale, sizeof scale, " `mesh-scale %g`%s", unit,
                 unit == 1000    ? " (metres)"
                 : unit == 0.001 ? " (micrometres)"
                                 : "");
    snprintf(hint, size, "%s %s the volume; it would fit inside with%s%s", item->name,
             speck ? "is a speck in" : "lies outside", better.other_space ? space : "", scale);
}

bool explain_placement(const document_mesh *item, bounds box, char *hint, size_t size)
{
    reading better = {1, false};
    // The options act before a transform, so what fits after one says nothing about them.
    if (!transform_is_set(&item->settings.source.transform) &&
        find_reading(&item->data->mesh, &box, &better))
        hint_at_reading(item, better,
                        share_inside(&item->data->mesh, (reading){1, false}, &box) >= 0.5, hint,
                        size);
    else if (is_apart(&item->data->mesh, &box))
        snprintf(hint, size, "%s lies outside the volume; %s", item->name,
                 transform_is_set(&item->settings.source.transform)
                     ? "check the direction and the space of its `mesh-transform`"
                     : "if it belongs inside, move it with `mesh-move` or `mesh-transform`");
    else
        return false;
    return true;
}
