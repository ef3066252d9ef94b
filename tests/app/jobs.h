// What the tests of whole jobs share: their data, and looking at what came out.
#ifndef TESTS_APP_JOBS_H
#define TESTS_APP_JOBS_H

#include "hands.h"

#define WINDOW "--size", "840x720", "--overlay", "off", "--refine", "1"

enum { N = 32 };

typedef double field(double x, double y, double z, int layer);

// An NRRD of N voxels a side. Coordinates run from -1 to 1 across it, and the origin is in its
// middle. `kind` is that of the axis of layers.
void write_field(const char *name, field *value, double spacing_mm, const char *kind, int layers);

// Pixels of a hue: bright in the channels that `rgb` names with a capital, and dim in the others.
int count_on_screen(const char rgb[3], spot within);
int count_in_png(const char *name, const char rgb[3]);

// The Export tab must be open.
void export_picture(const char *width, const char *height, const char *name);

#endif
