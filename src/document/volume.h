// One volume of a document: its settings, and what has been loaded for them.
#ifndef DOCUMENT_VOLUME_H
#define DOCUMENT_VOLUME_H

#include "base/matrix.h"
#include "document/labels.h"
#include "document/property.h"
#include "document/scissors.h"

typedef struct document_volume {
    volume_settings settings;
    unsigned id;      // the same in every copy of the document
    const char *name; // a file's own name, without its folder

    // Whether the rest agrees with the settings. Cuts, hidden channels, turn, move and what is for
    // the slices are read when drawing, and need no load.
    bool is_loaded;
    volume_source *source;
    const opr_volume *volume;   // the source's
    label_map *labels;          // may be NULL
    label_map *own_labels;      // NULL, unless it holds labels that need a map of their own
    scissor_map *cut;           // NULL, unless scissors have cut it
    int frame;                  // that shows
    opr_content content;        // as set, stated or guessed
    opr_content content_set_as; // the setting that it was found under
    opr_matrix transform;       // as its settings or their file give it
    const char *transform_file; // that it was read from, or NULL
    channel_choice channels;
    transfer_set *base, *transfers; // without and with the edits
    double fitted_greys[2];         // see slice_window.h; 0 and 0 until a slice needs them
} document_volume;

// A copy that was made by assignment must take its own hold on what is shared.
void document_volume_hold(const document_volume *self);
void document_volume_release(document_volume *self);

// Takes these settings, and reads or computes whatever they need that it lacks. What it chose for
// them (the series and the channels) is written into them, so that later edits
// and a saved scene keep it. A failure changes nothing.
opr_status document_volume_load(document_volume *self, const volume_settings *wanted,
                                const load_context *context, text_pool *texts, opr_error *err);

// These two let go of all that was found in its file, or in that of its labels.
void document_volume_forget(document_volume *self);
void document_volume_forget_labels(document_volume *self);
// Lets go of the voxels that can be read again.
void document_volume_unload(document_volume *self);
// Shares those of another copy of this volume, where it has none.
void document_volume_share_voxels(document_volume *self, const document_volume *from);

// From its own space to the world, and the box around it there.
opr_matrix document_volume_pose(const document_volume *self);
bounds document_volume_bounds(const document_volume *self);

// From its voxels' indices to the world.
opr_matrix document_volume_grid(const document_volume *self);

// The map of the labels that it has or is, at its time point, as the legend and the slices show
// them. False if there is none but a mask. `place` is among its channels.
bool document_volume_labels(const document_volume *self, int place, opr_label_map *out);

// Whether its transfer functions are a colour or colour map over a range.
bool document_volume_has_ramp(const document_volume *self);

// Its settings with another source for the property. That starts without the edits of the old one,
// except that a colour map keeps the range of a ramp before it.
volume_settings document_volume_with_property(const document_volume *self, property_source source);

// Reads that time point, or the last if there are fewer. Its settings and transfer functions stay
// as they are.
opr_status document_volume_set_frame(document_volume *self, int frame, opr_error *err);
// Reads it ahead.
opr_status document_volume_prefetch(const document_volume *self, int frame, opr_error *err);

// The frame itself, or the last of a volume that has fewer.
int nearest_frame(const opr_volume *volume, int frame);

#endif
