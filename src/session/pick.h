// Finds what shows under a pixel. It draws that pixel with the scene renderer, so cuts, labels,
// modes and the meshes' poses count exactly as they do in the picture.
#ifndef SESSION_PICK_H
#define SESSION_PICK_H

#include "session/scene_renderer.h"

typedef struct pick_ray {
    double origin[3], direction[3]; // of unit length
    double pixel_mm;                // the width of a pixel, which sets that of points
} pick_ray;

// In order of preference: the nearer of a mostly opaque mesh and the place where the volumes'
// opacity passes one half; the middle of a fainter volume; the nearer of a projection's extreme and
// any mesh. It changes the framebuffer binding and the viewport.
opr_status pick_point(scene_renderer *renderer, const document *doc, const pick_ray *ray,
                      bool *is_found, double point[3], opr_error *err);

#endif
