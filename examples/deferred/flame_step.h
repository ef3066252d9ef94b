// One step of the simulation for one cell, in the part of C that CUDA shares.
#ifndef EXAMPLES_FLAME_STEP_H
#define EXAMPLES_FLAME_STEP_H

#include "flame.h"

#include <math.h>

#ifdef __CUDACC__
#define FLAME_FUNCTION static inline __device__
#else
#define FLAME_FUNCTION static inline
#endif

// Trilinear, and cold outside the grid.
FLAME_FUNCTION float flame_sample(const float *heat, float x, float y, float z)
{
    if (x < 0 || y < 0 || z < 0 || x >= FLAME_WIDTH - 1 || y >= FLAME_WIDTH - 1 ||
        z >= FLAME_HEIGHT - 1)
        return 0;
    float sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        const int i = (int)x + corner % 2, j = (int)y + corner / 2 % 2, k = (int)z + corner / 4;
        sum += heat[(k * FLAME_WIDTH + j) * FLAME_WIDTH + i] * (1 - fabsf(x - (float)i)) *
               (1 - fabsf(y - (float)j)) * (1 - fabsf(z - (float)k));
    }
    return sum;
}

// A cell takes the heat from upwind of it (semi-Lagrangian advection).
FLAME_FUNCTION float flame_step(const float *heat, int cell, int step)
{
    const int i = cell % FLAME_WIDTH, j = cell / FLAME_WIDTH % FLAME_WIDTH;
    const int k = cell / (FLAME_WIDTH * FLAME_WIDTH);
    const float middle = (FLAME_WIDTH - 1) / 2.0f, t = 0.1f * (float)step;
    const float x = (float)i - middle, y = (float)j - middle, z = (float)k;

    if (k < 3) {
        const float patches = 0.75f + 0.25f * sinf(0.6f * x + 2 * t) * sinf(0.6f * y - 3 * t);
        return patches * fminf(fmaxf((17 - hypotf(x, y)) / 4, 0), 1);
    }
    const float rise = 0.22f * z - 3 * t, gust = 0.3f + 0.008f * z;
    const float wind_x = -0.05f * y - 0.014f * x + gust * sinf(0.35f * y + rise);
    const float wind_y = 0.05f * x - 0.014f * y + gust * cosf(0.3f * x + 1.3f * rise);
    const float wind_z = 2 + 0.7f * sinf(0.4f * x + t) * cosf(0.4f * y - t);
    return (0.995f - 0.0011f * z) *
           flame_sample(heat, (float)i - wind_x, (float)j - wind_y, z - wind_z);
}

#endif
