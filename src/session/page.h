// Where the annotations of one pane go, and how they look.
#ifndef SESSION_PAGE_H
#define SESSION_PAGE_H

#include "document/layout.h"
#include "document/readout.h"
#include "session/drawing.h"

// Lengths are in `em`, the height of a line.
#define PAGE_MARGIN 0.8
#define PAGE_MARKER_SIDE 6.0

// What the spheres measure. That takes a pass over their voxels, so all panes share it.
typedef struct captions {
    char of_sphere[MAX_MARKS][MARK_TEXT_BYTES];
} captions;

typedef struct page {
    const document *doc;
    const camera *eye;
    int axis; // that its slice lies across, or PANE_3D
    int width, height;
    int cropped[2]; // pixels on the left and right that the window's panel hides
    double em;
    bool is_refining; // parts of its slice are still coarse
    const captions *spheres;
    overlay_fn *take;
    void *user;

    // annotate() sets these.
    double ink[4];
    double paper[4]; // what text lies on, to stay readable over the picture
} page;

// For the slices, by their axes, and for the marker.
extern const double axis_colors[3][4];

static inline int page_pixels(const page *self, double ems)
{
    return (int)fmax(round(ems * self->em), 1);
}

// Slices have little room to spare.
static inline int page_margin(const page *self)
{
    return page_pixels(self, self->axis == PANE_3D ? PAGE_MARGIN : 0.3);
}

// Hands an image over and releases it. `across` and `up` run from 0 to 1 between the margins.
void page_place(const page *self, picture *image, double across, double up);

// Makes an image of text on paper. It may have several lines.
opr_status page_label(const page *self, const char *text, const double ink[4],
                      const double paper[4], picture *out, opr_error *err);
// Places one in the page's own colours.
opr_status page_write(const page *self, const char *text, double across, double up, opr_error *err);

// In pixels from the lower left. A point behind the eye has no place.
bool page_project(const page *self, const double point[3], double pixel[2]);

// The greatest of 1, 2 and 5 times a power of ten that is at most `limit`.
static inline double round_down(double limit)
{
    const double power = pow(10, floor(log10(limit)));
    return power * (limit >= 5 * power ? 5 : limit >= 2 * power ? 2 : 1);
}

#endif
