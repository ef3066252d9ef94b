// A volume's label map, styled as the options say.
#ifndef APP_LABELS_H
#define APP_LABELS_H

#include "app/files.h"

enum { MAX_LISTED_LABELS = 1 << 16 };

typedef struct label_map {
    opr_volume *volume; // NULL for none
    opr_label_style *styles;
    opr_label_map map;
} label_map;

// Counts the labels of a list like "0,3,7-9", and writes them to `styles` unless that is NULL.
// A bad list has none.
size_t labels_in_list(const char *list, opr_label_style *styles);

// For the volume `scan`, with these options. Release it even on failure.
opr_status label_map_load(label_map *self, const opr_volume *scan, const volume_settings *options,
                          listener heard, opr_error *err);
void label_map_release(label_map *self);

#endif
