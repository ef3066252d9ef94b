// A trackball camera. Its state is in doubles so that long orbits do not drift.
#ifndef DOCUMENT_CAMERA_H
#define DOCUMENT_CAMERA_H

#include "base/vector.h"
#include "document/settings.h"

#include <cglm/cglm.h>

typedef struct camera {
    double target[3];
    double right[3], up[3], back[3]; // unit axes; the eye is `distance` behind the target
    double distance;
    double pole[3];            // what camera_spin() turns about
    double fov;                // vertical, in radians
    double ortho_height;       // 0 in perspective
    optional_number near, far; // by default they fit the scene
} camera;

// Takes what is given, and frames `box` for the rest. `aspect` is width over height.
opr_status camera_init(camera *self, const camera_settings *given, bounds box, opr_orientation axes,
                       double aspect, opr_error *err);

// What camera_init() makes this camera from.
camera_settings camera_describe(const camera *self);

// The camera a share `t` of the way from one to the other, on an arc about a moving target.
camera camera_between(const camera *a, const camera *b, double t);

// Of the view, at the target.
double camera_view_height(const camera *self);

// Looks from `back` at the same target.
void camera_look_from(camera *self, const double back[3], const double up[3]);

// Angles are in radians, and a pan is in heights of the view. The scene follows the motion.
void camera_orbit(camera *self, double rightwards, double upwards);
void camera_spin(camera *self, double angle);
void camera_roll(camera *self, double clockwise);
void camera_pan(camera *self, double rightwards, double upwards);
void camera_zoom(camera *self, double factor, bounds box);
void camera_centre_on(camera *self, const double point[3]);
void camera_toggle_projection(camera *self);

// A place in the view is rightwards and upwards from its centre, in heights of the view. A point
// behind the eye has none. The ray's direction has unit length.
bool camera_project(const camera *self, const double point[3], double out[2]);
void camera_ray(const camera *self, const double place[2], double origin[3], double direction[3]);

// The distances from the eye between which everything in `box` lies.
void camera_distance_range(const camera *self, bounds box, double range[2]);
// Clip z runs from `near_z` at the near plane to `far_z` at the far one. The view takes points less
// `origin`, which is the world's own unless the box lies far from that.
void camera_matrices(const camera *self, bounds box, double aspect, double near_z, double far_z,
                     double origin[3], mat4 view, mat4 projection);

#endif
