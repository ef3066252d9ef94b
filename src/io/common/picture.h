// What the users of stb_image must make up for.
#ifndef OPR_IO_COMMON_PICTURE_H
#define OPR_IO_COMMON_PICTURE_H

#include "io/common/support.h"

bool opr_is_png(const void *bytes, size_t size);

// stb_image checks no checksums, and reads zeros past the end of a file.
opr_status opr_png_check(const uint8_t *bytes, size_t size, opr_error *err);

// OpenGL programs often set stb_image's global flag that flips rows. It has no getter.
bool opr_stb_flips_rows(void);

#endif
