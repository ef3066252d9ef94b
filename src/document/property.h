// The volume property: a transfer function for each channel that a volume shows.
//
// It is made in two steps. The base functions come from a file or a preset, or are fitted to the
// values, which can be slow. The mode, lighting and the channels' edits are then applied to copies.
#ifndef DOCUMENT_PROPERTY_H
#define DOCUMENT_PROPERTY_H

#include "document/settings.h"

// Those that a volume shows: numbers in its file, or OPR_CHANNEL_RGB.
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
    opr_mode fitted_mode; // 0 for a file or preset, which is not fitted
} transfer_recipe;

// It is shared; see shared.h.
typedef struct transfer_set {
    opr_transfer *of[OPR_MAX_INSTANCES];
    transfer_recipe recipe;
} transfer_set;

// Whether a file, preset, colour map or colour is named.
bool property_has_source(const property_source *source);
// The same, or a range or scale is set.
bool property_is_chosen(const volume_settings *settings);

// Gives the base functions: `older`, which may be NULL, if it still serves.
opr_status property_load_base(transfer_set *older, const opr_volume *volume,
                              const channel_choice *channels, const volume_settings *settings,
                              transfer_set **out, opr_error *err);
opr_status property_apply_edits(const transfer_set *base, const volume_settings *settings,
                                transfer_set **out, opr_error *err);

#endif
