// A label map as a grid of 16-bit indices into a list of its labels.
#ifndef OPR_CORE_LABELS_H
#define OPR_CORE_LABELS_H

#include "core/scan.h"

// The different labels of a map, as they first occur. Label 0 comes first, even if it never does.
typedef struct opr_label_list {
    int64_t *labels;
    size_t count;
    uint32_t *places; // a hash table of indices plus 1
} opr_label_list;

// Starts one that has only label 0. Here and below, release the list even on failure.
opr_status opr_label_list_create(opr_label_list *list, opr_error *err);

// Finds a label, and adds it if it is new.
opr_status opr_label_list_add(opr_label_list *list, double label, uint16_t *index, opr_error *err);

// Gives a grid of indices into a new list. `stride` is as in opr_volume_coarse_grid().
opr_status opr_grid_of_labels(const opr_volume *volume, int channel, int frame, int stride,
                              opr_grid **out, opr_label_list *list, opr_error *err);

// The same for any grid. With `is_stored`, its missing voxels have not been replaced by NaN.
opr_status opr_index_grid(const opr_grid *grid, bool is_stored, opr_grid **out,
                          opr_label_list *list, opr_error *err);

// Whether converting the volume's voxels to that grid may have rounded labels.
static inline bool opr_loses_labels(const opr_volume *volume, const opr_grid *grid)
{
    return grid->type == OPR_F32 && !opr_type_is_native(opr_full_header(volume)->type);
}

// Writes the indices of some voxels as they are stored. False if any has a label that is not
// listed; the list is then no longer of use.
bool opr_index_known_labels(const opr_grid *stored, opr_label_list *list, uint16_t *indices);

// The list's count if the label is not in it.
size_t opr_label_index(const opr_label_list *list, int64_t label);
void opr_label_list_release(opr_label_list *list);

#endif
