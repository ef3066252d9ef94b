// The orientation marker, scale bar, legend, time label and rulers. They scale with the picture, so
// an export of any size looks like the window.
#ifndef SESSION_ANNOTATIONS_H
#define SESSION_ANNOTATIONS_H

#include "session/drawing.h"
#include "session/scene_renderer.h"

// Draws those that the request's view asks for.
opr_status annotate(const draw_request *request, overlay_fn *take, void *user, opr_error *err);
opr_status annotate_picture(const draw_request *request, picture *onto, opr_error *err);

#endif
