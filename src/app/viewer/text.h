// Lines of monospaced text on translucent panels, for the on-screen display.
#ifndef APP_TEXT_H
#define APP_TEXT_H

#include "app/display.h"

#include <stb_truetype.h>

enum { TEXT_FIRST_GLYPH = 32, TEXT_GLYPHS = 352 }; // through Latin Extended-A
enum { TEXT_MAX_QUADS = 4096, TEXT_MAX_LINES = 48, TEXT_LINE_BYTES = 1100 };

typedef enum ink { INK_PLAIN, INK_DIM, INK_ACCENT, INK_WARNING } ink;

typedef struct text_panel {
    struct {
        char text[TEXT_LINE_BYTES];
        ink color;
    } lines[TEXT_MAX_LINES];
    int count;
} text_panel;

typedef enum text_corner { TEXT_TOP_LEFT, TEXT_TOP_RIGHT, TEXT_BOTTOM_LEFT } text_corner;

typedef struct text_vertex {
    float x, y, u, v;
    float ink[4];
} text_vertex;

typedef struct text_painter {
    GLuint program, atlas, vertex_array, buffer;
    float pixel_height; // of the glyphs in the atlas
    stbtt_bakedchar glyphs[TEXT_GLYPHS];
    text_vertex vertices[6 * TEXT_MAX_QUADS];
    int quads;
    int width, height;
    int left, right; // panels stay between these
} text_painter;

// Release it even on failure.
opr_status text_create(text_painter *self, opr_error *err);
void text_release(text_painter *self);

void text_line(text_panel *panel, ink color, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Collects panels between text_begin() and text_draw(). `scale` is the monitor's.
void text_begin(text_painter *self, int width, int height, float scale);
// Long lines wrap at the window's edge.
void text_add_panel(text_painter *self, const text_panel *panel, text_corner corner);
void text_draw(text_painter *self);

#endif
