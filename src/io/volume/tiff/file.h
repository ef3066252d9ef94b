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
    bool cut;     // libtiff asked for bytes past the end
    bool damaged; // a decoder made up pixels
    char message[256];
} opr_tiff_file;

// Call opr_tiff_file_close() afterwards, whether or not this succeeds.
opr_status opr_tiff_file_open(const char *path, opr_tiff_file *file, opr_error *err);
void opr_tiff_file_close(opr_tiff_file *file);

// Of the current page, and valid until the file is turned to another. It ends in a NUL.
opr_text opr_tiff_file_description(const opr_tiff_file *file);

// Judges a libtiff call by its own result and by what happened during it.
opr_status opr_tiff_file_check(opr_tiff_file *file, bool succeeded, opr_error *err);

#endif
