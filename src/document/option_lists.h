// How the items of each list in the settings correspond to the numbers of an option.
#ifndef DOCUMENT_OPTION_LISTS_H
#define DOCUMENT_OPTION_LISTS_H

#include <stddef.h>

typedef struct list_type {
    size_t items_offset, item_size; // the list's count comes first
    int capacity;
    void (*from_numbers)(const double *numbers, int count, void *item);
    int (*to_numbers)(const void *item, double *numbers); // returns how many

    // For items that take a text after their numbers: where its pointer lies, and else 0.
    size_t text_offset;
    const char *(*text_fault)(const char *text); // what is wrong with it or its absence. Optional.
} list_type;

extern const list_type ruler_list_type, angle_list_type, point_list_type, sphere_list_type,
    outline_list_type, plane_list_type, isosurface_list_type, keyframe_list_type,
    label_color_list_type, channel_list_type, channel_color_list_type, channel_range_list_type,
    opacity_point_list_type, color_point_list_type;

#endif
