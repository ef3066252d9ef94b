// A volume's label map, styled as its settings say.
#ifndef DOCUMENT_LABELS_H
#define DOCUMENT_LABELS_H

#include "document/source.h"

// The labels for a legend: the first that occur, without 0.
enum { MAX_CENSUS_LABELS = 32 };
typedef struct label_census {
    int64_t first[MAX_CENSUS_LABELS];
    size_t count; // of all
} label_census;

// Of the last frame. A volume that would have to be read again gives those that its file names.
void label_census_take(const opr_volume *volume, int channel, label_census *out);

// It is shared; see shared.h.
typedef struct label_map {
    volume_source *source;
    volume_source *merged; // its layers as one, or NULL if it has only one
    label_census census;
    label_settings styled_as;
    opr_label_style *styles;
    opr_label_map map; // of its first time point
} label_map;

// Gives the map that the settings of the volume `scan` ask for, or NULL if they name none. As much
// as serves is taken from `older`, which may be NULL.
opr_status label_map_load(label_map *older, const opr_volume *scan, int frame,
                          const volume_settings *settings, const load_context *context,
                          label_map **out, opr_error *err);

// A map by which a volume of labels colours itself.
opr_status label_map_of_itself(volume_source *source, int channel, const label_settings *given,
                               label_map **out, opr_error *err);

// Gives a label's colour, which starts as the volume's own for it. False for a label that is hidden
// or has none. A later style holds over an earlier one.
bool label_map_colors(const opr_label_map *map, int64_t label, double rgb[3]);
bool label_map_hides(const opr_label_map *map, int64_t label);

#endif
