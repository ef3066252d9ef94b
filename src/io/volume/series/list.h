// The files of a folder that make one volume: its slices, or its time points.
#ifndef OPR_IO_VOLUME_SERIES_LIST_H
#define OPR_IO_VOLUME_SERIES_LIST_H

#include "io/common/input.h"

// Lists what a folder holds, or what matches its pattern, in no order and without hidden files.
opr_status opr_folder_list(const opr_input *folder, opr_paths *paths, opr_error *err);

// The same for the PNG and the TIFF files among those. JPEG and BMP files may take the PNGs' place.
opr_status opr_slices_find(const opr_input *folder, opr_paths *png, opr_paths *tiff,
                           opr_error *err);

// Whether two files' names differ only in their numbers.
bool opr_named_alike(const char *a, const char *b);

// Brings the files of each series together, in order of their numbers.
void opr_series_sort(opr_paths *files);

// Keeps the one series among sorted files, with notes on strays.
opr_status opr_series_select(const opr_input *folder, const opr_open_params *params,
                             opr_paths *files, opr_error *err);

#endif
