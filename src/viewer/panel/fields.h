// Fields that several tabs use.
#ifndef VIEWER_PANEL_FIELDS_H
#define VIEWER_PANEL_FIELDS_H

#include "viewer/state/editor.h"
#include "viewer/ui/ui.h"

// Buttons in a row or a menu, for values that count from `first`. The names end with NULL.
bool panel_buttons(const char *label, const char *const *names, int first, int *value);
bool panel_menu(const char *label, const char *const *names, int first, int *value);

// As hexadecimal digits, and a swatch that opens a picker.
bool panel_color(const char *label, double rgb[3]);

// Lengths, dragged at a pace that suits the scene.
bool panel_lengths(const editor *self, const char *label, double *mm, int count);

// A point, in the convention that positions are read out in.
bool panel_point(const editor *self, const char *label, double point[3]);

// The check boxes for the annotations, and the background.
void panel_annotations(editor *self);

// With the unit and the axes of the scene's coordinates, if it has any.
void panel_place_heading(const editor *self, const char *subject);
// The same over panel_point().
void panel_point_heading(const editor *self, const char *subject);

#endif
