// What scissors leave of a volume, as a label map on its grid in which the rest is hidden. An
// instance has one map, so this takes over the volume's own labels and their styles.
#ifndef DOCUMENT_SCISSORS_H
#define DOCUMENT_SCISSORS_H

#include "document/labels.h"

// It is shared; see shared.h.
typedef struct scissor_map {
    volume_source *mask;
    opr_label_style *styles;
    opr_label_map map; // of its first time point
} scissor_map;

static inline bool scissors_have_cut(const scissor_settings *settings)
{
    return settings->hidden.count || settings->kept.count;
}

// Gives NULL if nothing is cut. `labels` and `older` may be NULL; the latter's voxels are taken if
// they still serve.
opr_status scissor_map_load(const scissor_map *older, volume_source *scan, label_map *labels,
                            const scissor_settings *settings, scissor_map **out, opr_error *err);

#endif
