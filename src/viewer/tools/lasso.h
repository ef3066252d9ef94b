// The scissors: an outline that is drawn with the mouse, and cuts the chosen volume.
#ifndef VIEWER_TOOLS_LASSO_H
#define VIEWER_TOOLS_LASSO_H

#include "viewer/state/editor.h"
#include "viewer/state/panes.h"

typedef struct lasso {
    double pixels[MAX_OUTLINE_POINTS + 1][2];
    int count;
} lasso;

// Once it is full, the point that shapes it least makes room.
void lasso_add(lasso *self, const double pixel[2]);
void lasso_paint(const lasso *self);
// Cuts along the lines of sight of the pane that it was drawn in.
void lasso_cut(const lasso *self, editor *edit, const pane *over);

#endif
