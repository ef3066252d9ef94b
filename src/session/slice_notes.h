// What a slice says of itself: where it lies, which way round it is, and its window.
#ifndef SESSION_SLICE_NOTES_H
#define SESSION_SLICE_NOTES_H

#include "session/page.h"

// Each line is where another slice crosses this one, and has that slice's colour.
opr_status draw_crosshair(const page *self, opr_error *err);

// `taken` is the width at the right that the legend has.
opr_status draw_slice_notes(const page *self, int taken, opr_error *err);

// Such as "Axial 12 / 20".
void describe_slice(const document *doc, int axis, const camera *view, char *text, size_t size);

#endif
