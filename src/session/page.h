// Where annotations go, and how they look.
#ifndef SESSION_PAGE_H
#define SESSION_PAGE_H

#include "session/drawing.h"
#include "session/scene_renderer.h"

// Lengths are in `em`, the height of a line.
#define PAGE_MARGIN 0.8
#define PAGE_MARKER_SIDE 6.0

typedef struct page {
    const draw_request *request;
    overlay_fn *take;
    void *user;
    double em, ink[4];
    double paper[4]; // what text lies on, to stay readable over the picture
} page;

static inline int page_pixels(const page *self, double ems)
{
    return (int)fmax(round(ems * self->em), 1);
}

// Hands an image over and releases it. `across` and `up` run from 0 to 1 between the margins.
static inline void page_place(const page *self, picture *image, double across, double up)
{
    const int margin = page_pixels(self, PAGE_MARGIN), *cropped = self->request->cropped;
    const int room = self->request->width - cropped[0] - cropped[1] - 2 * margin - image->width;
    self->take(self->user, image, cropped[0] + margin + (int)(across * room),
               margin + (int)(up * (self->request->height - 2 * margin - image->height)));
    picture_release(image);
}

// The greatest of 1, 2 and 5 times a power of ten that is at most `limit`.
static inline double round_down(double limit)
{
    const double power = pow(10, floor(log10(limit)));
    return power * (limit >= 5 * power ? 5 : limit >= 2 * power ? 2 : 1);
}

#endif
