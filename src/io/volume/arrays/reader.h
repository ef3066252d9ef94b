// Serves a volume's regions from one array of a store.
#ifndef OPR_IO_VOLUME_ARRAYS_READER_H
#define OPR_IO_VOLUME_ARRAYS_READER_H

#include "io/volume/arrays/store.h"
#include "io/volume/header.h"

typedef struct opr_array_reader {
    opr_store store;
    opr_array array;
    opr_progress progress;
    char letters[OPR_MAX_RANK];  // what each dimension is read as, out of "xyzct"; or 0
    int64_t start[OPR_MAX_RANK]; // of the part that is the volume
} opr_array_reader;

// These two take the stores' lock themselves.
opr_status opr_array_read(void *user, const opr_region *region, void *voxels, opr_error *err);
void opr_array_release(void *user);

// Gives a header what the array's attributes say of its values: packing, fill value, name and unit.
void opr_array_take_values(opr_array_reader *reader, const char *name, opr_volume_params *header);

// Then makes the values outside its valid range missing.
opr_status opr_array_take_valid_range(opr_array_reader *reader, const char *name,
                                      opr_volume_params *header, opr_error *err);

// Reads the coordinates of the dimensions that are `axes`, which may have gaps of '-', and places a
// header that has its reader by them.
opr_status opr_array_take_coordinates(const opr_input *input, opr_array_reader *reader,
                                      const char *name, const char *axes, opr_volume_params *header,
                                      opr_error *err);

// The axis, out of "tczyx", that a dimension's name or attributes say it is; or 0.
char opr_array_dimension_letter(opr_store *store, const char *dimension);

#endif
