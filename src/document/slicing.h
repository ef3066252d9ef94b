// Where a loaded document's three slices lie. They are numbered by the world's axis that each most
// nearly lies across: sagittal, coronal and axial. Along a mesh or ruler, the last lies across
// that.
#ifndef DOCUMENT_SLICING_H
#define DOCUMENT_SLICING_H

#include "document/document.h"
#include "document/layout.h"

// What they span: the volumes, or without any the meshes.
bounds slices_bounds(const document *doc);

// The point that they pass through.
void slices_cursor(const document *doc, double out[3]);
// Moves a point to the centre of its voxel, if the slices are those of a volume.
void slices_snap(const document *doc, double point[3]);

// An orthographic view of one, with its target in the plane. The first shows all of it.
camera slice_camera_of_whole(const document *doc, int axis, double aspect);
camera slice_camera(const document *doc, int axis, double aspect);

// Whether two of those show the same.
static inline bool slice_views_agree(const camera *a, const camera *b)
{
    return distance_between(a->target, b->target) == 0 && distance_between(a->back, b->back) == 0 &&
           distance_between(a->up, b->up) == 0 && a->ortho_height == b->ortho_height;
}

// Where a slice lies among those that were acquired.
typedef struct slice_place {
    double forwards[3]; // of unit length, across the slice
    double spacing;     // from one slice to the next
    int64_t count;      // or 0, if it is parallel to none
    double index;       // from 0; it rises or falls forwards, and is whole on an acquired one
} slice_place;

slice_place slice_place_of(const document *doc, const camera *view);

// Moves a point of the slice by whole slices, onto an acquired one and not beyond the last.
void slice_step(const document *doc, const camera *view, double steps, double point[3]);

// Such as "Axial" or "xy".
const char *slice_name(const document *doc, int axis);
// Which way a direction points, such as "L", "LP" or "+x".
void direction_name(const document *doc, const double direction[3], char text[8]);

#endif
