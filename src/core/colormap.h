// The colour maps built in.
#ifndef OPR_CORE_COLORMAP_H
#define OPR_CORE_COLORMAP_H

#include <opalray/opalray.h>

// NULL for an unknown name.
const opr_colormap *opr_colormap_named(const char *name);

// Whether it runs from one colour through a neutral middle to another.
bool opr_colormap_diverges(const opr_colormap *map);

// For `t` from 0 to 1.
void opr_colormap_color(const opr_colormap *map, double t, double rgb[3]);

#endif
