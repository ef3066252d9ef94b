// Reads PNG, JPEG and BMP files. Samples stay as stored: gamma and colour profiles are not applied.
#ifndef OPR_IO_IMAGE_PICTURE_H
#define OPR_IO_IMAGE_PICTURE_H

#include "io/common/support.h"

#include <stdio.h>

typedef struct opr_picture_layout {
    int64_t width, height;
    opr_type type;   // OPR_U8 or OPR_U16
    int stored_bits; // of a sample in the file
    bool color;      // RGB or a palette; otherwise grey
    bool alpha;      // an alpha channel, which a tRNS chunk is not

    int palette_size; // 0 without one
    uint8_t palette[256][3];
    bool indexed; // set this to read the palette's indices, and not its colours
} opr_picture_layout;

static inline int opr_picture_channels(const opr_picture_layout *layout)
{
    return layout->indexed ? 1 : (layout->color ? 3 : 1) + layout->alpha;
}

// Both of these read `file` from its start.
typedef opr_status opr_layout_fn(FILE *file, opr_picture_layout *out, opr_error *err);

// Fills `pixels`, top row first, with interleaved samples in the host's byte order. `layout` has
// the file's size, and may widen its format: from grey to colour, by alpha, or for a PNG to 16
// bits.
typedef opr_status opr_pixels_fn(FILE *file, const opr_picture_layout *layout, void *pixels,
                                 opr_error *err);

// For any of the three.
bool opr_is_picture(const void *bytes, size_t size);
opr_layout_fn opr_picture_read_layout;
opr_pixels_fn opr_picture_read_pixels;

bool opr_is_png(const void *bytes, size_t size);
opr_layout_fn opr_png_read_layout, opr_jpeg_read_layout, opr_bmp_read_layout;
opr_pixels_fn opr_png_read_pixels, opr_jpeg_read_pixels, opr_bmp_read_pixels;

#endif
