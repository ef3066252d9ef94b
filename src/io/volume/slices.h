// Folders with a picture for each slice: which files, in which order.
#ifndef OPR_IO_VOLUME_SLICES_H
#define OPR_IO_VOLUME_SLICES_H

#include "io/common/input.h"

// Lists the PNG and the TIFF files of a folder, in no order.
opr_status opr_slices_find(const opr_input *folder, opr_paths *png, opr_paths *tiff,
                           opr_error *err);

// Brings the files of each series together, in order of their numbers.
void opr_slices_sort(opr_paths *slices);

// Keeps the one series among sorted files, with notes on strays and gaps.
opr_status opr_slices_select(const opr_input *folder, opr_paths *slices, opr_error *err);

#endif
