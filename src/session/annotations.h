// All that is drawn over a pane: the marks, orientation marker, scale bar, legend and time label,
// and a slice's notes. They scale with the picture, so an export of any size looks like the window.
#ifndef SESSION_ANNOTATIONS_H
#define SESSION_ANNOTATIONS_H

#include "session/page.h"

// The height of a line of text, in a picture of that size and the document's layout.
double annotation_em(const document *doc, int width, int height);

// Whether they show somewhere. By default both come with slices, but no legend with a mere column.
static inline bool shows_scale_bar(const scene_settings *settings)
{
    const toggle given = settings->view.scale_bar;
    return given ? given == TOGGLE_ON : layout_has_slices(settings->slices.layout);
}

static inline bool shows_legend(const scene_settings *settings)
{
    const layout_kind layout = settings->slices.layout;
    return settings->view.legend ? settings->view.legend == TOGGLE_ON
                                 : layout_has_slices(layout) && layout != LAYOUT_SIDE;
}

// Draws those that the document asks for.
opr_status annotate(page self, opr_error *err);
// The same onto a picture, whose size the page takes.
opr_status annotate_picture(page self, picture *onto, opr_error *err);

#endif
