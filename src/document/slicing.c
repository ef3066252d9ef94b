#include "document/slicing.h"

#include "base/common.h"

// A slice this near to an acquired one, in slices, is on it.
static const double tolerance = 1e-3;

// ---- What they follow ----

// The one whose slices count. NULL without any.
static const document_volume *sliced_volume(const document *doc)
{
    const slice_settings *given = &doc->settings.slices;
    const bool is_named = given->axes < AXES_MESH && given->along;
    return doc->volume_count ? &doc->volumes[is_named ? given->along - 1 : 0] : NULL;
}

// The two ends of the mesh or ruler that they follow, if they do.
static bool find_line(const document *doc, double ends[2][3])
{
    const slice_settings *given = &doc->settings.slices;
    if (given->axes < AXES_MESH)
        return false;
    const int index = (given->along ? given->along : document_count_of(doc, given->axes)) - 1;
    if (given->axes == AXES_MESH)
        document_mesh_ends(&doc->meshes[index], ends[0], ends[1]);
    else
        memcpy(ends, doc->settings.marks[MARK_RULER].items[index].points, 2 * sizeof *ends);
    return distance_between(ends[0], ends[1]) > 0;
}

// The normal of the planes in which one index stays the same. Its length is that index's rate.
static void index_gradient(const opr_matrix *to_index, int axis, double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = to_index->m[4 * i + axis];
}

// For each slice, its normal and the direction within a row of voxels that runs with that.
typedef struct frame {
    double normals[3][3], edges[3][3];
} frame;

// Gives each of the world's axes the volume's that is most like it.
static frame frame_of_volume(const document_volume *item)
{
    static const int orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                     {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    const opr_matrix grid = document_volume_grid(item), to_index = opr_matrix_inverse(grid);
    frame best = {0};
    double most = -1;
    for (int n = 0; n < 6; n++) {
        frame one;
        double likeness = 0;
        for (int axis = 0; axis < 3; axis++) {
            double *normal = one.normals[axis];
            index_gradient(&to_index, orders[n][axis], normal);
            const double sign = copysign(1, normal[axis]);
            advance((double[3]){0}, normal, sign / length_of(normal), normal);
            advance((double[3]){0}, grid.m + 4 * orders[n][axis], sign, one.edges[axis]);
            likeness += normal[axis];
        }
        best = likeness > most + 1e-9 ? one : best;
        most = fmax(likeness, most);
    }
    return best;
}

// The first end is up, and the view across the line looks from there, with z upwards if it can.
static frame frame_of_line(double ends[2][3])
{
    frame made;
    double *up = made.normals[2];
    advance(ends[0], ends[1], -1, up);
    normalize(up);
    cross(fabs(up[2]) < 0.9 ? world_axes[2] : (double[]){0, copysign(1, up[2]), 0}, up,
          made.normals[0]);
    normalize(made.normals[0]);
    cross(up, made.normals[0], made.normals[1]);
    memcpy(made.edges, made.normals, sizeof made.edges);
    return made;
}

// ---- The cursor ----

bounds slices_bounds(const document *doc)
{
    return (doc->volume_count ? document_bounds_of_volumes : document_bounds)(doc);
}

void slices_snap(const document *doc, double point[3])
{
    const document_volume *item = sliced_volume(doc);
    if (!item || doc->settings.slices.axes >= AXES_MESH)
        return;
    const opr_matrix grid = document_volume_grid(item), to_index = opr_matrix_inverse(grid);
    double index[3];
    opr_matrix_map_point(&to_index, point, index);
    for (int axis = 0; axis < 3; axis++)
        index[axis] = floor(index[axis] + 0.5 + tolerance);
    opr_matrix_map_point(&grid, index, point);
}

void slices_cursor(const document *doc, double out[3])
{
    const optional_vector *cursor = &doc->settings.slices.cursor;
    const document_volume *item = sliced_volume(doc);
    double ends[2][3];
    if (cursor->is_set) {
        memcpy(out, cursor->value, sizeof cursor->value);
    } else if (find_line(doc, ends)) {
        for (int i = 0; i < 3; i++)
            out[i] = (ends[0][i] + ends[1][i]) / 2;
    } else {
        bounds_centre(item ? document_volume_bounds(item) : document_bounds(doc), out);
        slices_snap(doc, out);
    }
}

// ---- The views ----

// As radiologists look at them: from the left, from the front and from the feet. A field's xy plane
// is seen from above, with y up, and so is the plane across a line.
static void face_slice(const document *doc, int axis, camera *view)
{
    const document_volume *item = sliced_volume(doc);
    double ends[2][3], back[3], up[3];
    const bool has_line = find_line(doc, ends);
    frame axes;
    memcpy(axes.normals, world_axes, sizeof world_axes);
    memcpy(axes.edges, world_axes, sizeof world_axes);
    if (has_line)
        axes = frame_of_line(ends);
    else if (item && doc->settings.slices.axes == AXES_VOLUME)
        axes = frame_of_volume(item);
    const bool from_above = has_line || document_orientation(doc) == OPR_ORIENTATION_PLAIN;
    const double sign = axis == 0 || (axis == 2 && from_above) ? 1 : -1;
    advance((double[3]){0}, axes.normals[axis], sign, back);
    advance((double[3]){0}, axes.edges[axis == 2 ? 1 : 2], axis == 2 ? sign : 1, up);
    camera_look_from(view, back, up);
}

// How far the volumes, or else the meshes, reach in a direction.
static double reach_of(const document *doc, const double direction[3])
{
    double reach = doc->volume_count ? -INFINITY : bounds_reach(document_bounds(doc), direction);
    for (int i = 0; i < doc->volume_count; i++) {
        const opr_matrix grid = document_volume_grid(&doc->volumes[i]);
        const int64_t *size = opr_volume_header(doc->volumes[i].volume)->size;
        double own = dot(grid.m + 12, direction);
        for (int axis = 0; axis < 3; axis++) {
            const double rate = dot(grid.m + 4 * axis, direction);
            own += rate * (rate > 0 ? (double)size[axis] - 0.5 : -0.5);
        }
        reach = fmax(reach, own);
    }
    return reach;
}

// Moves the target along a direction to the middle of the volumes, and returns their extent.
static double centre_along(const document *doc, const double direction[3], double target[3])
{
    const double high = reach_of(doc, direction);
    const double low = -reach_of(doc, (double[]){-direction[0], -direction[1], -direction[2]});
    advance(target, direction, (low + high) / 2 - dot(target, direction), target);
    return high - low;
}

camera slice_camera_of_whole(const document *doc, int axis, double aspect)
{
    camera view = {0};
    face_slice(doc, axis, &view);
    slices_cursor(doc, view.target);
    const double width = centre_along(doc, view.right, view.target);
    const double height = centre_along(doc, view.up, view.target);
    const bounds box = slices_bounds(doc);
    view.distance = distance_between(box.low, box.high) + 1e-30;
    view.ortho_height = fmax(fmax(height, width / aspect), 1e-3 * view.distance);
    return view;
}

camera slice_camera(const document *doc, int axis, double aspect)
{
    const double room_for_letters = 1.15;
    const slice_view *given = &doc->settings.slices.view;
    camera view = slice_camera_of_whole(doc, axis, aspect);
    view.ortho_height *= room_for_letters / fmax(given->zoom, 1);
    if (given->zoom > 0)
        advance(given->centre, view.back,
                dot(view.target, view.back) - dot(given->centre, view.back), view.target);
    return view;
}

// ---- Stepping ----

static slice_place place_of(const document *doc, const camera *view, double *index_per_mm)
{
    const double *back = view->back;
    const int major = fabs(back[0]) > fmax(fabs(back[1]), fabs(back[2])) ? 0
                      : fabs(back[1]) > fabs(back[2])                    ? 1
                                                                         : 2;
    slice_place place = {.spacing = view->distance / 200};
    advance(place.forwards, back, copysign(1, back[major]), place.forwards);
    const document_volume *item = sliced_volume(doc);
    if (!item)
        return place;
    const opr_matrix to_index = opr_matrix_inverse(document_volume_grid(item));
    double index[3], rates[3];
    opr_matrix_map_point(&to_index, view->target, index);
    opr_matrix_map_direction(&to_index, place.forwards, rates);
    place.spacing = 1 / length_of(rates);
    for (int axis = 0; axis < 3; axis++) {
        double normal[3], across[3];
        index_gradient(&to_index, axis, normal);
        normalize(normal);
        cross(normal, back, across);
        if (length_of(across) > 1e-6)
            continue;
        const double whole = round(index[axis]);
        place.spacing = 1 / fabs(rates[axis]);
        place.count = opr_volume_header(item->volume)->size[axis];
        place.index = fabs(index[axis] - whole) < tolerance ? whole : index[axis];
        *index_per_mm = rates[axis];
    }
    return place;
}

slice_place slice_place_of(const document *doc, const camera *view)
{
    return place_of(doc, view, &(double){0});
}

void slice_step(const document *doc, const camera *view, double steps, double point[3])
{
    double rate = 0;
    const slice_place place = place_of(doc, view, &rate);
    if (place.count) {
        const double by = rate > 0 ? steps : -steps;
        const double next = (by > 0 ? floor(place.index) : ceil(place.index)) + by;
        advance(point, place.forwards,
                (clamp(next, 0, (double)place.count - 1) - place.index) / rate, point);
        return;
    }
    double towards[3];
    advance((double[3]){0}, place.forwards, copysign(1, steps), towards);
    const double room = fmax(reach_of(doc, towards) - dot(point, towards), 0);
    advance(point, towards, fmin(fabs(steps), floor(room / place.spacing)) * place.spacing, point);
}

// ---- Names ----

const char *slice_name(const document *doc, int axis)
{
    static const char *const names[3][3] = {
        {"yz", "xz", "xy"}, {"Sagittal", "Coronal", "Axial"}, {"Along, turned", "Along", "Across"}};
    return names[doc->settings.slices.axes >= AXES_MESH
                     ? 2
                     : document_orientation(doc) == OPR_ORIENTATION_ANATOMICAL][axis];
}

// Each axis that it leans towards by more than about 20 degrees, the nearest first.
void direction_name(const document *doc, const double direction[3], char text[8])
{
    static const char *const names[2][3][2] = {{{"-x", "+x"}, {"-y", "+y"}, {"-z", "+z"}},
                                               {{"R", "L"}, {"A", "P"}, {"I", "S"}}};
    const bool is_anatomical = document_orientation(doc) == OPR_ORIENTATION_ANATOMICAL;
    double left[3] = {direction[0], direction[1], direction[2]};
    for (int turn = 0, used = 0; turn < 3; turn++) {
        int axis = 0;
        for (int i = 1; i < 3; i++)
            axis = fabs(left[i]) > fabs(left[axis]) ? i : axis;
        if (turn == 0 || fabs(left[axis]) > 0.35)
            used += snprintf(text + used, (size_t)(8 - used), "%s",
                             names[is_anatomical][axis][left[axis] > 0]);
        left[axis] = 0;
    }
}
