// Reads PNG files with libpng. Samples stay as stored: gamma and colour profiles are not applied.
#ifndef OPR_IO_IMAGE_PNG_READ_H
#define OPR_IO_IMAGE_PNG_READ_H

#include "io/common/support.h"

#include <stdio.h>

typedef struct opr_png_layout {
    int64_t width, height;
    opr_type type;   // OPR_U8 or OPR_U16
    int stored_bits; // of a sample in the file
    bool color;      // RGB or a palette; otherwise grey
    bool alpha;      // an alpha channel, which a tRNS chunk is not

    int palette_size; // 0 without one
    uint8_t palette[256][3];
    bool indexed; // set this to read the palette's indices, and not its colours
} opr_png_layout;

static inline int opr_png_channels(const opr_png_layout *layout)
{
    return layout->indexed ? 1 : (layout->color ? 3 : 1) + layout->alpha;
}

bool opr_is_png(const void *bytes, size_t size);

// Both of these read `file` from its start.
opr_status opr_png_read_layout(FILE *file, opr_png_layout *out, opr_error *err);

// Fills `pixels`, top row first, with interleaved samples in the host's byte order. `layout` has
// the file's size, and may widen its format: from 8 bits to 16, from grey to colour, or by alpha.
opr_status opr_png_read_pixels(FILE *file, const opr_png_layout *layout, void *pixels,
                               opr_error *err);

#endif
