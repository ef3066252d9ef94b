// The side panel. It is built anew from the viewer's state for each event and each frame.
#ifndef APP_PANEL_PANEL_H
#define APP_PANEL_PANEL_H

#include "app/viewer/edits.h"

// Also lays out the slices, the handles and the dialogs.
void panel_build(viewer *self, double time_ms);
void panel_draw(viewer *self, bool only_camera_moved);

// Its parts, each in a file of its own.
typedef void panel_part(viewer *self);
panel_part panel_items, panel_look, panel_function, panel_cut, panel_mesh, panel_view, panel_export,
    panel_speed, panel_dialog, panel_question, panel_recovery;

// The check boxes that two tabs have.
void panel_annotations(viewer *self);

// Buttons in a row or a menu, for values that count from `first`. The names end with NULL.
bool panel_buttons(const char *label, const char *const *names, int first, int *value);
bool panel_menu(const char *label, const char *const *names, int first, int *value);

// As hexadecimal digits, and a swatch that opens a picker.
bool panel_color(const char *label, double rgb[3]);

// Lengths, dragged at a pace that suits the scene.
bool panel_lengths(const viewer *self, const char *label, double *mm, int count);

// Where OPALRAY_LAYOUT names a file, the widgets' places are written to it, for scripts to click
// on.
void layout_begin(void);
void layout_write(const viewer *self);

#endif
