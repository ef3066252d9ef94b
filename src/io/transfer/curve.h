// VTK's curves, and their conversion to the straight pieces of an opr_transfer.
#ifndef OPR_IO_TRANSFER_CURVE_H
#define OPR_IO_TRANSFER_CURVE_H

#include "io/transfer/color_space.h"
#include "io/transfer/fit.h"

// Midpoint and sharpness shape the segment to the right of a node.
typedef struct opr_node {
    double x;
    double levels[3]; // a colour, or an opacity in the first
    double midpoint, sharpness;
    size_t order; // set by opr_curve_add()
} opr_node;

typedef struct opr_curve {
    opr_node *nodes;
    size_t count, capacity;
    opr_blend blend;
    bool logarithmic; // only if every x is positive

    double *points; // the result of opr_curve_tabulate()
    size_t point_count, point_capacity;
} opr_curve;

// Checks a node and appends it. Messages name it as a point of `key`.
opr_status opr_curve_add(opr_curve *curve, const char *key, opr_node node, opr_error *err);
void opr_curve_free(opr_curve *curve);

// Nodes at one x keep their order, and make a step.
void opr_curve_sort(opr_curve *curve);

// The value at `t`, from 0 to 1, on the curve's scale.
double opr_curve_between(const opr_curve *curve, opr_span span, double t);

// Makes the `points` of a sorted curve: an x and 1 or 3 levels each.
opr_status opr_curve_tabulate(opr_curve *curve, size_t levels, opr_error *err);

// Adds nodes to a sorted curve, so that it follows the shortest path in CIEDE2000 distance.
opr_status opr_curve_follow_ciede2000(opr_curve *curve, opr_error *err);

#endif
