// Pictures in memory, and smooth lines and text on them. None of this needs OpenGL.
#ifndef SESSION_DRAWING_H
#define SESSION_DRAWING_H

#include <opalray/session.h>

typedef opr_picture picture;

// Transparent.
opr_status picture_create(picture *self, int width, int height, opr_error *err);
// Keeps one that has the size already, with what it holds.
opr_status picture_fit(picture *self, int width, int height, opr_error *err);
void picture_release(picture *self);

static inline uint8_t *picture_at(const picture *self, int x, int y)
{
    return self->pixels + 4 * ((size_t)y * (size_t)self->width + (size_t)x);
}

// Blends a premultiplied colour over a pixel.
static inline void cover_pixel(uint8_t pixel[4], const uint8_t color[4])
{
    for (int c = 0; c < 4 && color[3]; c++)
        pixel[c] = (uint8_t)(color[c] + (pixel[c] * (255 - color[3]) + 127) / 255);
}

// Blends one picture over another, with its lower left corner there.
void picture_paste(const picture *onto, const picture *part, int left, int bottom);

// Colours are red, green, blue and opacity, not premultiplied. Whatever lies outside is cut off.
void draw_box(const picture *self, int left, int bottom, int width, int height,
              const double color[4]);
void draw_line(const picture *self, const double from[2], const double to[2], double width,
               const double color[4]);

// The font is monospaced. `size` is the height of a line, and `middle` the y of its middle.
double text_width(const char *text, double size);
void draw_text(const picture *self, const char *text, double left, double middle, double size,
               const double color[4]);

// Receives the overlay image of one annotation, and where its lower left corner goes.
typedef void overlay_fn(void *user, const picture *image, int left, int bottom);

#endif
