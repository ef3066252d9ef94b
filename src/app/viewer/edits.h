// The changes that the panel and the mouse make to whatever is chosen in the panel. One that fails
// says why and changes nothing.
#ifndef APP_VIEWER_EDITS_H
#define APP_VIEWER_EDITS_H

#include "app/viewer/curve.h"
#include "app/viewer/viewer.h"

// ---- edit_looks.c ----

typedef struct chosen_channel {
    scene_volume *item;
    int place, number;            // among those that it shows, and in its file
    const opr_transfer *transfer; // until the next edit
} chosen_channel;

// The scene must have a volume, here and for all but the two drags.
chosen_channel edits_channel(const viewer *self, int channel);

bool edits_set_options(viewer *self, scene_volume *item, const volume_settings *wanted);
void edits_set_look(viewer *self, scene_volume *item, look_source source);
void edits_set_hidden(viewer *self, int channel, bool hidden);
void edits_set_color(viewer *self, int channel, const double rgb[3]);

// These are for the chosen channel.
void edits_set_span(viewer *self, const double span[2]);
void edits_set_curve(viewer *self, const curve *points);
void edits_set_logarithmic(viewer *self, bool logarithmic);
// Forgets its range and points, and fits its look to the present time point.
void edits_refit(viewer *self);

// Window and level, by a drag in heights of the view.
void edits_drag_contrast(viewer *self, bool on_slice, double rightwards, double upwards);
void edits_drag_opacity(viewer *self, double upwards);

// ---- edit_shapes.c ----

cut_settings *edits_cuts(viewer *self);
// The volumes' own box, while there is none.
bounds edits_crop(viewer *self);
void edits_set_crop_face(viewer *self, int face, double mm);

// NULL while the crop box is chosen.
const double *edits_plane(viewer *self);
void edits_set_plane(viewer *self, const double normal[3], const double through[3]);
// Chooses it too. False if there is no room.
bool edits_add_plane(viewer *self, const double normal[3], const double through[3]);

// NULL if the scene has none.
scene_mesh *edits_mesh(viewer *self);
void edits_mesh_moved(viewer *self);
// Reads the chosen mesh again with these options, or without any removes it.
void edits_replace_mesh(viewer *self, const mesh_settings *options);
void edits_remove_volume(viewer *self, int index);

// The second call completes a ruler.
void edits_add_ruler_end(viewer *self, const double point[3]);

#endif
