// A transfer function's opacity or colours, as few enough points to edit by hand.
#ifndef VIEWER_TOOLS_CURVE_H
#define VIEWER_TOOLS_CURVE_H

#include "document/channel_style.h"

enum { MAX_CURVE_POINTS = 32 };

typedef struct curve {
    int levels; // 1 for opacity and 3 for colour
    int count;
    double points[MAX_CURVE_POINTS][4]; // a value, rising, and its levels
} curve;

// All of its points if they were set by hand or are few, and otherwise those that matter most.
curve curve_of(const opr_transfer_params *property, int levels, bool is_edited);

// Returns the new point's index, or -1 if there is no room.
int curve_insert(curve *self, double value, const double *levels);
// A curve keeps at least one point.
void curve_remove(curve *self, int index);
// A point cannot pass its neighbours.
void curve_move(curve *self, int index, double value);

#endif
