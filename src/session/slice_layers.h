// What a slice is painted from: for each channel and label map, where to sample it and which colour
// each value gets.
#ifndef SESSION_SLICE_LAYERS_H
#define SESSION_SLICE_LAYERS_H

#include "document/instances.h"

// A table has that many bins across its span, and one more on either side.
enum { LAYER_BINS = 4096, MAX_SLICE_LAYERS = 4 * OPR_MAX_INSTANCES };

typedef enum layer_kind {
    LAYER_LIGHT,   // adds up with those before, as light on a screen does
    LAYER_OVERLAY, // covers them by its opacity
    LAYER_LABELS,
} layer_kind;

typedef struct slice_layer {
    layer_kind kind;
    const document_volume *item;
    const opr_volume *volume;
    int channel, frame;
    opr_sampling sampling;

    double span[2];
    bool logarithmic;
    int slab_sign; // a slab shows the highest value for 1, the lowest for -1, and for 0 the largest
    uint8_t colors[LAYER_BINS + 2][4]; // premultiplied

    opr_label_map labels;
    double label_opacity;
} slice_layer;

typedef struct slice_layers {
    slice_layer all[MAX_SLICE_LAYERS]; // from the bottom
    int count;
} slice_layers;

// The first volume that shows is the ground, and the others lie over it. Labels come last.
opr_status slice_layers_list(const document *doc, slice_layers *out, opr_error *err);

// Whether an instance of the list has a grey window on the slices.
bool instance_uses_window(const instance_list *list, size_t index);

// Of a volume's overlay, or with `of_labels` of its labels.
double slice_opacity_of(const instance_list *list, const document_volume *item, bool of_labels);

#endif
