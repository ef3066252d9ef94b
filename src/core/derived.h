// Grids that are worked out from others: the brightness of colours, and the indices of labels.
#ifndef OPR_CORE_DERIVED_H
#define OPR_CORE_DERIVED_H

#include "core/pieces.h"

// The greatest of three channels of one volume.
opr_volume_params opr_header_of_brightness(const opr_volume_params *header);
opr_status opr_grid_of_brightness(const opr_volume_params *header, const opr_grid *const colors[3],
                                  opr_grid **out, opr_error *err);

// The different labels of a map, as they first occur. Label 0 comes first, even if it never does.
typedef struct opr_label_list {
    int64_t *labels;
    size_t count;
    uint32_t *places; // a hash table of indices plus 1
} opr_label_list;

// Gives a grid of indices into `list`. Release the list even on failure.
opr_status opr_grid_of_labels(const opr_volume *volume, int channel, int frame,
                              const opr_piece *piece, opr_grid **out, opr_label_list *list,
                              opr_error *err);

// The list's count if the label is not in it.
size_t opr_label_index(const opr_label_list *list, int64_t label);
void opr_label_list_release(opr_label_list *list);

#endif
