// The orientation marker, scale bar, legend, time label and rulers. They scale with the picture, so
// an export of any size looks like the window.
#ifndef APP_ANNOTATIONS_H
#define APP_ANNOTATIONS_H

#include "app/drawing.h"
#include "app/stage.h"

// Receives one annotation, and where its lower left corner goes.
typedef void sheet_fn(void *user, const picture *sheet, int left, int bottom);

// Draws those that the frame's view asks for.
opr_status annotate(const shot *frame, sheet_fn *take, void *user, opr_error *err);
opr_status annotate_picture(const shot *frame, picture *onto, opr_error *err);

// In whichever unit from nanometres to kilometres suits it.
void describe_length(double mm, char *text, size_t size);

#endif
