// One instance, as functions of a point in the world.
#ifndef TESTS_RENDER_REFERENCE_BODY_H
#define TESTS_RENDER_REFERENCE_BODY_H

#include "base/matrix.h"
#include "support/fixtures.h"

typedef struct point {
    double x, y, z;
} point;

static inline point plus(point a, point b, double times)
{
    return (point){a.x + b.x * times, a.y + b.y * times, a.z + b.z * times};
}

static inline point scaled(point a, double times)
{
    return plus((point){0}, a, times);
}

static inline double dot(point a, point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline point unit(point a)
{
    return scaled(a, 1 / sqrt(dot(a, a)));
}

static inline double clamp01(double x)
{
    return fmin(fmax(x, 0), 1);
}

// Numbers at whole indices, the same beyond the edges.
typedef struct lattice {
    int size[3];
    double *at;
} lattice;

lattice lattice_create(int x, int y, int z);
double *lattice_node(const lattice *self, int x, int y, int z);
double lattice_sample(const lattice *self, point index, opr_sampling sampling);

// Keeps normal . p + offset >= 0, with a normal of length 1.
typedef struct side {
    point normal;
    double offset;
} side;

enum { BOX_SIDES = 6 };

typedef struct body {
    const opr_instance *instance;
    const opr_transfer_params *transfer;
    opr_matrix to_index, to_label_index;
    double mean_spacing, range, white;
    lattice voxels; // with the missing ones, for which `values` has stand-ins
    lattice values, gradients[3], colors[3], labels;
    side sides[2 * BOX_SIDES + OPR_MAX_CLIP_PLANES]; // of the volume's box, then the cuts
    int side_count;
} body;

body body_create(const opr_instance *instance);
void body_release(body *self);

static inline bool body_is_projection(const body *self)
{
    return self->transfer->mode != OPR_MODE_COMPOSITE && self->transfer->mode != OPR_MODE_ISO;
}

double body_value(const body *self, point p, opr_sampling sampling);
point body_gradient(const body *self, point p, opr_sampling sampling); // per mean spacing

// Whether a value lies in the solid of an isosurface.
bool body_encloses(const body *self, double isovalue, double value);

double body_opacity(const body *self, double value);
point body_color(const body *self, double value);

// Per millimetre, with gradient opacity.
double body_extinction(const body *self, point p, opr_sampling sampling);

// A colour becomes `own` times itself, plus `tint` times its brightness.
typedef struct tinting {
    double own;
    point tint;
    bool hidden;
} tinting;

tinting body_tint(const body *self, point p);
point tinted(point color, tinting with);

#endif
