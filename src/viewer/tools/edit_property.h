// The changes that the panel, the keys and the mouse make to a volume property. One that fails says
// why and changes nothing. The document must have a volume, for all but the two drags.
#ifndef VIEWER_TOOLS_EDIT_PROPERTY_H
#define VIEWER_TOOLS_EDIT_PROPERTY_H

#include "viewer/state/editor.h"
#include "viewer/tools/curve.h"

bool edits_set_options(editor *self, document_volume *item, const volume_settings *wanted);
void edits_set_source(editor *self, document_volume *item, property_source source);
void edits_set_hidden(editor *self, int channel, bool hidden);
void edits_set_color(editor *self, int channel, const double rgb[3]);

// These are for the chosen channel.
void edits_set_span(editor *self, const double span[2]);
void edits_set_curve(editor *self, const curve *points);
void edits_set_logarithmic(editor *self, bool logarithmic);
// Forgets its range and points, and fits its transfer function to the present time point.
void edits_refit(editor *self);

// Window and level, by a drag in heights of the view.
void edits_drag_contrast(editor *self, bool on_slice, double rightwards, double upwards);
void edits_drag_opacity(editor *self, double upwards);

#endif
