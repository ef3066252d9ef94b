// A libtiff handle that never prints, and that notices a file cut short.
#ifndef OPR_IO_VOLUME_TIFF_FILE_H
#define OPR_IO_VOLUME_TIFF_FILE_H

#include "io/common/input.h"

#include <tiffio.h>

// It must stay at one address while open.
typedef struct opr_tiff_file {
    TIFF *tiff;
    opr_file file;
    uint64_t position;
    // What libtiff is given in place of the file's first bytes.
    uint8_t header[16];
    size_t header_size;
    bool cut;     // libtiff asked for bytes past the end
    bool damaged; // a decoder made up pixels
    char message[256];
} opr_tiff_file;

// Call opr_tiff_file_close() afterwards, whether or not this succeeds.
opr_status opr_tiff_file_open(const char *path, opr_tiff_file *file, opr_error *err);

// The same, but `tiff` is NULL until the file is turned to the page whose directory has that
// offset.
opr_status opr_tiff_file_open_pages(const char *path, opr_tiff_file *file, opr_error *err);
opr_status opr_tiff_file_turn_to(opr_tiff_file *file, uint64_t directory, opr_error *err);

void opr_tiff_file_close(opr_tiff_file *file);

// The current page's ImageDescription, NUL-terminated. It is valid until another page is selected.
opr_text opr_tiff_file_description(const opr_tiff_file *file);

// Turns a libtiff call's result into a status. The call also fails if it read past the end of the
// file or a decoder reported damage.
opr_status opr_tiff_file_check(opr_tiff_file *file, bool succeeded, opr_error *err);

#endif
