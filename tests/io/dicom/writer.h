// Writes small DICOM files, without the toolkit that reads them.
#ifndef TESTS_IO_DICOM_WRITER_H
#define TESTS_IO_DICOM_WRITER_H

#include "io/fixture.h"

typedef enum syntax { EXPLICIT, IMPLICIT, BIG, DEFLATED, RLE, JPEG, JPEG_2000, SYNTAXES } syntax;

// Zeros give one 16-bit slice of the ramp. An enhanced file's frames go down from `z`.
typedef struct slice {
    syntax syntax;
    bool bare, is_signed, planar, enhanced, unplaced, cine, no_pixels, unknown_types;
    int series, number, acquisition, z, time;
    int columns, rows, samples, frames, bits, stored, low_bit, claimed_rows;
    uint32_t claimed_bytes; // of a private value that is not there
    double position[3];     // added to 0, 0, 2 z
    double slope;
    const char *orientation, *model, *uid, *image_type, *frame_offsets, *patient;
    const int *values;  // interleaved
    const blob *stream; // the compressed frame, ready made
} slice;

const char *write_slice(const char *folder, const char *name, slice s);
#define WRITE(folder, name, ...) write_slice(folder, name, (slice){__VA_ARGS__})

// Writes the ramp's slices, with names and numbers against their order. Returns the last path.
const char *write_ramp(const char *folder, const char *prefix, slice s);

// Each call gives the name of a new, empty folder, for the functions above and scratch_path().
const char *new_folder(void);

#endif
