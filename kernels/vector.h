// Arithmetic for the kernels. Include a device's fetch.h before this and any other kernel header:
// it defines OPR_KERNEL, the loops over samples and rays, and how voxels and tables are read.
#ifndef OPR_KERNELS_VECTOR_H
#define OPR_KERNELS_VECTOR_H

#include "kernels/passes.h"

#include <float.h>
#include <math.h>

OPR_KERNEL opr_vec3 opr_vec(float x, float y, float z)
{
    const opr_vec3 v = {x, y, z};
    return v;
}

OPR_KERNEL opr_rgba opr_color(float r, float g, float b, float a)
{
    const opr_rgba c = {r, g, b, a};
    return c;
}

OPR_KERNEL float opr_dot(opr_vec3 a, opr_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

OPR_KERNEL opr_vec3 opr_scaled(opr_vec3 v, float factor)
{
    return opr_vec(v.x * factor, v.y * factor, v.z * factor);
}

// origin + t x direction
OPR_KERNEL opr_vec3 opr_along(opr_vec3 origin, opr_vec3 direction, float t)
{
    return opr_vec(origin.x + direction.x * t, origin.y + direction.y * t,
                   origin.z + direction.z * t);
}

OPR_KERNEL opr_vec3 opr_transform(const opr_vec3 rows[3], opr_vec3 v)
{
    return opr_vec(opr_dot(rows[0], v), opr_dot(rows[1], v), opr_dot(rows[2], v));
}

OPR_KERNEL opr_vec3 opr_map(const opr_affine *map, opr_vec3 p)
{
    return opr_along(map->shift, opr_transform(map->rows, p), 1);
}

OPR_KERNEL opr_vec3 opr_position(const opr_batch *batch, int i)
{
    return opr_vec(batch->x[i], batch->y[i], batch->z[i]);
}

OPR_KERNEL opr_vec3 opr_gradient(const opr_batch *batch, int i)
{
    return opr_vec(batch->gx[i], batch->gy[i], batch->gz[i]);
}

OPR_KERNEL void opr_set_position(opr_batch *batch, int i, opr_vec3 p)
{
    batch->x[i] = p.x;
    batch->y[i] = p.y;
    batch->z[i] = p.z;
}

// NaN becomes `low`.
OPR_KERNEL float opr_clamp(float x, float low, float high)
{
    return opr_min(opr_max(x, low), high);
}

OPR_KERNEL float opr_mix(float a, float b, float fraction)
{
    return a + (b - a) * fraction;
}

OPR_KERNEL int opr_min_int(int a, int b)
{
    return a < b ? a : b;
}

OPR_KERNEL int opr_max_int(int a, int b)
{
    return a > b ? a : b;
}

OPR_KERNEL bool opr_is_finite(float x)
{
    return fabsf(x) <= FLT_MAX;
}

// Of a voxel in a field that has missing ones; see volume/missing.h.
OPR_KERNEL bool opr_is_missing(float voxel)
{
    return (int)!opr_is_finite(voxel) | ((opr_bits_of(voxel) & 1) != 0);
}

OPR_KERNEL opr_vec3 opr_least(opr_vec3 a, opr_vec3 b)
{
    return opr_vec(opr_min(a.x, b.x), opr_min(a.y, b.y), opr_min(a.z, b.z));
}

OPR_KERNEL opr_vec3 opr_greatest(opr_vec3 a, opr_vec3 b)
{
    return opr_vec(opr_max(a.x, b.x), opr_max(a.y, b.y), opr_max(a.z, b.z));
}

#endif
