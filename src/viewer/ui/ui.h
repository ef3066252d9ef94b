// Dear ImGui, as much of it as the panels need, for C. Nothing behind this header knows of scenes.
// Lengths are in pixels. A widget returns whether the user has changed or pressed it.
#ifndef VIEWER_UI_UI_H
#define VIEWER_UI_UI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ui_rect {
    double left, top, width, height;
} ui_rect;

static inline bool ui_contains(ui_rect rect, const double point[2])
{
    return point[0] >= rect.left && point[0] < rect.left + rect.width && point[1] >= rect.top &&
           point[1] < rect.top + rect.height;
}

// ---- context.cpp ----

typedef enum ui_event_kind { UI_MOVE, UI_BUTTON, UI_SCROLL, UI_KEY, UI_CHARACTER } ui_event_kind;

typedef struct ui_event {
    ui_event_kind kind;
    int code; // GLFW's for a button or key, or a character
    bool down, repeats, shift, control;
    double at[2], scroll, time_ms;
} ui_event;

// Needs a current context.
bool ui_create(void *window);
void ui_release(void);

// Makes the fonts for this scale, if they are for another. ui_begin_frame() does so too.
void ui_set_scale(float scale);

// A frame sees one state of each button and key, so build one after each event.
void ui_feed(const ui_event *event);
void ui_begin_frame(int width, int height, float scale, double time_ms);
void ui_end_frame(void);
// The last frame built, over the bound framebuffer.
void ui_draw(void);

bool ui_wants_pointer(void);
bool ui_wants_keys(void);
// Whether something is being dragged or typed into.
bool ui_is_busy(void);
// Returns whether one was open.
bool ui_close_menus(void);
// The height of a line of text.
double ui_em(void);

// Hears of every widget that shows, by its label.
extern void (*ui_placed)(const char *label, ui_rect rect);

// ---- widgets.cpp ----

void ui_window_begin(const char *name, ui_rect rect, bool is_dialog);
// A window as high as its content, with that share of the spare height above it.
void ui_prompt_begin(const char *name, double left, double width, double top_share);
void ui_window_end(void);
// A part that scrolls. A height of 0 or less is counted from the window's lower edge.
void ui_part_begin(const char *name, double height, bool framed);
void ui_part_end(void);
// Of a framed part with that many rows of widgets.
double ui_rows_height(double rows);
void ui_push_number(int number); // to tell repeated labels apart
void ui_pop_number(void);
void ui_disable_begin(bool disabled);
void ui_disable_end(void);

void ui_heading(const char *text);
void ui_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
void ui_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void ui_tip(const char *text); // for the widget before
void ui_same_line(void);
void ui_progress(double share, const char *text);

// The next `count` buttons or check boxes share what is left of the line.
void ui_row(int count);
bool ui_button(const char *label);
bool ui_toggle(const char *label, bool is_on);
bool ui_check(const char *label, bool *value);

// The parts of a line in a list. `text` may be anything, and leaves `spare` pixels free.
bool ui_box(const char *label, bool *value);
bool ui_swatch(const char *label, double rgb[3]);
void ui_swatch_shown(const double rgb[3]); // it cannot be changed
bool ui_item(const char *text, bool is_chosen, double spare);
bool ui_cross(const char *label);
bool ui_was_double_click(void);

// These stand on a line of their own, with the label to their left.
void ui_label(const char *label);

bool ui_numbers(const char *label, double *values, int count, double per_pixel, const char *format);
bool ui_integers(const char *label, int *values, int count, int low, int high);
bool ui_slider(const char *label, double *value, double low, double high, bool logarithmic);
bool ui_whole_slider(const char *label, int *value, int low, int high);
// With a `width` of 0 it fills the line. True on Enter, or with `as_typed` on every change.
bool ui_line(const char *label, char *text, size_t size, double width, bool as_typed);
void ui_focus_next(void);
bool ui_menu_begin(const char *label, const char *chosen); // then items, and if true the end
void ui_menu_end(void);

// A rectangle across the line, for painting on.
typedef struct ui_area {
    ui_rect rect;
    double pointer[2], scroll;
    bool hovered, pressed, held, right_pressed;
} ui_area;

ui_area ui_make_area(const char *label, double height);

// ---- paint.cpp ----
// These paint in the present window, or without one behind all of them.

typedef uint32_t ui_ink;
#define UI_INK(r, g, b, a) ((ui_ink)(r) | (ui_ink)(g) << 8 | (ui_ink)(b) << 16 | (ui_ink)(a) << 24)

void ui_clip_begin(ui_rect rect);
void ui_clip_end(void);
void ui_paint_rect(ui_rect rect, ui_ink left, ui_ink right);
void ui_paint_line(const double from[2], const double to[2], double width, ui_ink color);
void ui_paint_path(const double *points, int count, double width, ui_ink color); // x, y, x, y...
void ui_paint_disc(const double centre[2], double radius, ui_ink color, ui_ink edge);
// `align` is the share of the text that lies left of `x`.
void ui_paint_text(double x, double top, double align, const char *text, ui_ink color);
void ui_paint_texture(ui_rect rect, unsigned texture); // bottom row first

// ---- text_box.cpp ----

typedef struct ui_text_line {
    const char *text;
    ui_ink color;
} ui_text_line;

typedef struct ui_placement {
    int width, height; // of the framebuffer
    float scale;
    ui_rect area;
    double across, down; // from 0 to 1 within that
} ui_placement;

// Draws monospaced lines on a translucent box at once, outside any frame. Long lines wrap.
void ui_draw_text_box(const ui_text_line *lines, int count, ui_placement where);

#ifdef __cplusplus
}
#endif

#endif
