// Decodes the image of a colour map.
#ifndef OPR_IO_TRANSFER_STRIP_IMAGE_H
#define OPR_IO_TRANSFER_STRIP_IMAGE_H

#include "io/common/support.h"

typedef struct opr_strip_image {
    int width, height;
    uint16_t *rgba; // top row first, with straight alpha
} opr_strip_image;

// `out` starts zeroed. The caller frees its pixels, even after a failure.
opr_status opr_strip_image_decode(const uint8_t *bytes, size_t size, opr_strip_image *out,
                                  opr_error *err);

#endif
