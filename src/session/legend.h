// Draws the legend.
#ifndef SESSION_LEGEND_H
#define SESSION_LEGEND_H

#include "session/page.h"

// `width` gets the pixels that it takes at the right.
opr_status draw_legend(const page *self, int *width, opr_error *err);

#endif
