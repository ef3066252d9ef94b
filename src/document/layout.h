// How a picture is shared out among the 3D view and the slices.
#ifndef DOCUMENT_LAYOUT_H
#define DOCUMENT_LAYOUT_H

#include "document/settings.h"

enum { MAX_PANES = 4, PANE_3D = -1 };

typedef struct layout_pane {
    int axis;                        // that a slice lies across, or PANE_3D
    int left, bottom, width, height; // in pixels, and never empty
} layout_pane;

// Returns how many there are. The 3D view comes first, if there is one.
int layout_panes(layout_kind kind, int width, int height, layout_pane out[MAX_PANES]);

// The axis of the one slice that it names, or PANE_3D.
static inline int layout_axis(layout_kind kind)
{
    return kind >= LAYOUT_AXIAL && kind <= LAYOUT_SAGITTAL ? (int)(LAYOUT_SAGITTAL - kind)
                                                           : PANE_3D;
}

static inline layout_kind layout_of_axis(int axis)
{
    return (layout_kind)(LAYOUT_SAGITTAL - axis);
}

static inline bool layout_has_slices(layout_kind kind)
{
    return kind > LAYOUT_3D;
}

// Whether a slice shows, by itself or in the 3D view.
static inline bool slices_are_shown(const slice_settings *settings)
{
    return layout_has_slices(settings->layout) || layout_axis(settings->plane) != PANE_3D;
}

// The width of the 3D view over its height.
double layout_aspect(layout_kind kind, int width, int height);

#endif
