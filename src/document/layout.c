#include "document/layout.h"

int layout_panes(layout_kind kind, int width, int height, layout_pane out[MAX_PANES])
{
    out[0] = (layout_pane){layout_axis(kind), 0, 0, width, height};
    if (kind < LAYOUT_FOUR || width < 3 || height < 3)
        return 1;
    if (kind == LAYOUT_SIDE) {
        const int column = (height < width ? height : width) / 3;
        out[0].width -= column;
        for (int axis = 2; axis >= 0; axis--) {
            const int bottom = axis * height / 3, top = (axis + 1) * height / 3;
            out[3 - axis] = (layout_pane){axis, width - column, bottom, column, top - bottom};
        }
        return MAX_PANES;
    }
    // Axial and 3D above, coronal and sagittal below: slices that share an axis line up.
    const int x = width / 2, y = height / 2;
    out[0] = (layout_pane){PANE_3D, x, y, width - x, height - y};
    out[1] = (layout_pane){2, 0, y, x, height - y};
    out[2] = (layout_pane){1, 0, 0, x, y};
    out[3] = (layout_pane){0, x, 0, width - x, y};
    return MAX_PANES;
}

double layout_aspect(layout_kind kind, int width, int height)
{
    layout_pane panes[MAX_PANES];
    layout_panes(kind, width, height, panes);
    return fmax(panes->width, 1) / fmax(panes->height, 1);
}
