// Draws rulers, angles, points and spheres, with what they measure.
#ifndef SESSION_MARKS_H
#define SESSION_MARKS_H

#include "session/page.h"

void captions_write(const document *doc, captions *out);

// In 3D they show through everything. A slice shows those that lie on it, and faintly the lines
// that cross it.
opr_status draw_marks(const page *self, opr_error *err);

// How near to a slice a point must be to lie on it. `height` is that of its pane.
double slice_tolerance(const document *doc, const camera *view, double height);

#endif
