// Points and directions in double precision, as arrays of three. matrix.h has their maps.
#ifndef OPR_BASE_VECTOR_H
#define OPR_BASE_VECTOR_H

#include "base/bounds.h"

static inline double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void cross(const double a[3], const double b[3], double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

// `out` may be either of the others.
static inline void advance(const double from[3], const double along[3], double by, double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = from[i] + along[i] * by;
}

static inline double length_of(const double v[3])
{
    return hypot(hypot(v[0], v[1]), v[2]);
}

static inline double distance_between(const double a[3], const double b[3])
{
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

// Returns the length it had.
static inline double normalize(double v[3])
{
    const double length = sqrt(dot(v, v));
    for (int i = 0; i < 3 && length > 0; i++)
        v[i] /= length;
    return length;
}

// Turns `v` about a unit axis, by Rodrigues' formula.
static inline void rotate(double v[3], const double axis[3], double angle)
{
    double across[3];
    cross(axis, v, across);
    const double along = dot(axis, v) * (1 - cos(angle));
    for (int i = 0; i < 3; i++)
        v[i] = v[i] * cos(angle) + across[i] * sin(angle) + axis[i] * along;
}

static inline double clamp(double value, double low, double high)
{
    return value > high ? high : value > low ? value : low;
}

static const double world_axes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

#endif
