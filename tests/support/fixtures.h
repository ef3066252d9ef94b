// Volumes, transfer functions and cameras whose pictures are known in closed form.
#ifndef TESTS_SUPPORT_FIXTURES_H
#define TESTS_SUPPORT_FIXTURES_H

#include "support/check.h"

#include <cglm/cglm.h>

#define LEVEL (1 / 255.0)

// The back end that the program's first argument names.
extern opr_backend backend;

// Exits as skipped, saying why, if that back end cannot run here.
void choose_backend(int argc, char **argv);

// One volume, a camera, and the scene that points at both.
typedef struct setup {
    opr_volume *volume;
    opr_transfer *transfer;
    mat4 view, projection;
    opr_instance instance;
    opr_scene scene;
} setup;

// The scene, brought up to date with `volume` and `transfer`.
const opr_scene *scene_of(setup *s);
void release_setup(setup *s);

// White, unlit fog with an extinction of 1 per unit, filling a box centred on the origin.
// A ray that travels L through it has alpha = 1 - exp(-L).
void make_fog(setup *s, double x, double y, double z);
opr_transfer *fog_transfer(double unit);
double fog_alpha(double length);

// The fog, 1 thick along z and 4 wide, seen orthographically from z = 3 through a 2x2 window.
void make_slab(setup *s);

// Three bright blobs in an empty volume 2 units wide, lit, seen in perspective.
void make_blobs(setup *s, opr_type type);

// A volume whose centre is the origin. `value` gets each voxel's position.
opr_volume *make_volume(opr_type type, const int size[3], const double spacing[3],
                        double (*value)(const double p[3]));

// Opacity rises from 0 at `low` to `top` at `high`, and the colour from red to white.
opr_transfer *ramp_transfer(double low, double high, double top, opr_transfer_params style);

// Replaces the function by one that differs in a field or more: RESTYLE(&s, p.mode = ...).
#define RESTYLE(s, ...)                                                                            \
    do {                                                                                           \
        opr_transfer_params p = *opr_transfer_describe((s)->transfer);                             \
        opr_transfer *restyled = NULL;                                                             \
        assert_ok(opr_transfer_create((__VA_ARGS__, &p), &restyled, &err));                        \
        opr_transfer_destroy(&(s)->transfer);                                                      \
        (s)->transfer = restyled;                                                                  \
    } while (0)

// The slab's camera on other values, in a box of that size and 8 x 8 x 10 voxels. Opacity is a
// hundredth of the value, and colour is white.
void make_graded_slab(setup *s, opr_type type, double (*value)(const double p[3]));

void look_at(setup *s, vec3 eye, vec3 target, vec3 up);

// A pixel's ray, worked out by plain unprojection in double precision.
typedef struct ray {
    double origin[3]; // on the near plane
    double direction[3];
} ray;
ray ray_of(const setup *s, int x, int y, int width, int height);

// How much of the ray, up to `limit`, lies in the box from -half to half.
double length_in_box(ray r, const double half[3], double limit);

// The distance along the ray to the plane normal . p = offset.
double distance_to_plane(ray r, const double normal[3], double offset);

// The window depth of the point `distance` along the ray.
double depth_at(const setup *s, ray r, double distance);

#endif
