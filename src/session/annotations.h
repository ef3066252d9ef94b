// The orientation marker, scale bar, legend, time label and rulers. They scale with the picture, so
// an export of any size looks like the window.
#ifndef SESSION_ANNOTATIONS_H
#define SESSION_ANNOTATIONS_H

#include "session/drawing.h"
#include "session/scene_renderer.h"

// Receives the overlay image of one annotation, and where its lower left corner goes.
typedef void overlay_fn(void *user, const picture *image, int left, int bottom);

// Draws those that the request's view asks for.
opr_status annotate(const draw_request *request, overlay_fn *take, void *user, opr_error *err);
opr_status annotate_picture(const draw_request *request, picture *onto, opr_error *err);

#endif
