// The volume property: a transfer function for each channel that a volume shows.
//
// It is made in two steps. The base functions come from a file or a preset, or are fitted to the
// values, which can be slow. The mode, lighting and the channels' edits are then applied to copies.
#ifndef DOCUMENT_PROPERTY_H
#define DOCUMENT_PROPERTY_H

#include "document/labels.h"

// Those that a volume shows: numbers in its file, or one that is derived from several.
typedef struct channel_choice {
    int count;
    int numbers[OPR_MAX_INSTANCES];
} channel_choice;

// Everything that base functions depend on, apart from the voxels.
typedef struct transfer_recipe {
    channel_choice channels;
    property_source source;
    double range[2];
    bool logarithmic;
    int frame;
    bool is_fitted; // and not a file or preset
    opr_mode mode;  // that it is fitted for; 0 to leave that to the content
    opr_content content;
} transfer_recipe;

#define SEE_THROUGH_BY_DEFAULT 0.7

// It is shared; see shared.h.
typedef struct transfer_set {
    opr_transfer *of[OPR_MAX_INSTANCES];
    transfer_recipe recipe;

    // For each channel, the maximum and the minimum projection by which it would show through other
    // volumes. Either may be NULL.
    opr_transfer *through[OPR_MAX_INSTANCES][2];

    // For labels: the first that occur in each channel. If `needs_label_map`, a transfer function
    // cannot tell them apart.
    label_census labels[OPR_MAX_INSTANCES];
    bool needs_label_map;
} transfer_set;

// Whether a file, preset, colour map or colour is named.
bool property_has_source(const property_source *source);
// The same, or a range or scale is set.
bool property_is_chosen(const volume_settings *settings);

// Whether the base functions give each label a colour.
bool property_shows_labels(const transfer_recipe *recipe);

// Whether a volume of labels needs a map of itself, to tell them apart or to style some.
bool property_needs_label_map(const transfer_set *base, const volume_settings *settings);

// Whether the user has set the value from which a channel's function shows, as overlay.h asks.
bool property_has_edge(const transfer_set *set, int place, const volume_settings *settings);

// Gives the base functions: `older`, which may be NULL, if it still serves.
opr_status property_load_base(transfer_set *older, const opr_volume *volume,
                              const channel_choice *channels, opr_content content,
                              const volume_settings *settings, transfer_set **out, opr_error *err);

// `frame` is the one that shows.
opr_status property_apply_edits(const transfer_set *base, const opr_volume *volume, int frame,
                                const volume_settings *settings, transfer_set **out,
                                opr_error *err);

#endif
