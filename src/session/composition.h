// Puts a picture together from the panes of its layout, each with its annotations.
#ifndef SESSION_COMPOSITION_H
#define SESSION_COMPOSITION_H

#include "session/annotations.h"
#include "session/slice_picture.h"

// A slice's page, without a receiver. It points to `view`.
page slice_page(const document *doc, int axis, const camera *view, double em,
                const captions *spheres);
// Its values and outlines, in the size of `out`. `progress` may be NULL.
opr_status slice_page_paint(const page *self, const picture *out, slice_progress *progress,
                            opr_error *err);

// `out` has the picture's size. `scene` is its 3D view, if it has one, and is annotated in place;
// in a layout of nothing else, it is `out`.
opr_status compose_picture(const document *doc, const camera *eye, picture *scene, picture *out,
                           opr_error *err);

#endif
