// Draws the legend.
#ifndef SESSION_LEGEND_H
#define SESSION_LEGEND_H

#include "session/page.h"

opr_status draw_legend(const page *self, opr_error *err);

#endif
