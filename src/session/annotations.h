// All that is drawn over a pane: the marks, orientation marker, scale bar, legend and time label,
// and a slice's notes. They scale with the picture, so an export of any size looks like the window.
#ifndef SESSION_ANNOTATIONS_H
#define SESSION_ANNOTATIONS_H

#include "session/page.h"

// The height of a line of text, in a picture of that size and the document's layout.
double annotation_em(const document *doc, int width, int height);

// Whether a scale bar or a legend with that setting shows somewhere.
static inline bool annotation_shows(const document *doc, toggle setting)
{
    return setting ? setting == TOGGLE_ON : layout_has_slices(doc->settings.slices.layout);
}

// Draws those that the document asks for.
opr_status annotate(page self, opr_error *err);
// The same onto a picture, whose size the page takes.
opr_status annotate_picture(page self, picture *onto, opr_error *err);

#endif
