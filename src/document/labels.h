// A volume's label map, styled as its settings say.
#ifndef DOCUMENT_LABELS_H
#define DOCUMENT_LABELS_H

#include "document/source.h"

// It is shared; see shared.h.
typedef struct label_map {
    volume_source *source;
    label_settings styled_as;
    opr_label_style *styles;
    opr_label_map map; // of its first time point
} label_map;

// Gives the map that the settings of the volume `scan` ask for, or NULL if they name none. As much
// as serves is taken from `older`, which may be NULL.
opr_status label_map_load(label_map *older, const opr_volume *scan, const volume_settings *settings,
                          const load_context *context, label_map **out, opr_error *err);

#endif
