// Boxes that are aligned with the axes.
#ifndef OPR_BASE_BOUNDS_H
#define OPR_BASE_BOUNDS_H

#include <math.h>

typedef struct bounds {
    double low[3], high[3];
} bounds;

static inline void bounds_centre(bounds box, double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = (box.low[i] + box.high[i]) / 2;
}

// The bits of `corner` choose the high side of each axis.
static inline void bounds_corner(bounds box, int corner, double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = corner >> i & 1 ? box.high[i] : box.low[i];
}

static inline void bounds_include(bounds *box, const double p[3])
{
    for (int i = 0; i < 3; i++) {
        box->low[i] = fmin(box->low[i], p[i]);
        box->high[i] = fmax(box->high[i], p[i]);
    }
}

// The greatest dot product of a direction with any point of the box.
static inline double bounds_reach(bounds box, const double direction[3])
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += direction[i] * (direction[i] > 0 ? box.high[i] : box.low[i]);
    return sum;
}

static const bounds empty_bounds = {{INFINITY, INFINITY, INFINITY},
                                    {-INFINITY, -INFINITY, -INFINITY}};

#endif
