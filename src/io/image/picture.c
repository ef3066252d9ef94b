#include "io/image/picture.h"

enum { MARK_BYTES = 30 };

static bool is_jpeg(const uint8_t *bytes, size_t size)
{
    return size >= 4 && !memcmp(bytes, "\xFF\xD8\xFF", 3) && bytes[3] >= 0xC0;
}

static bool is_bmp(const uint8_t *bytes, size_t size)
{
    if (size < MARK_BYTES || memcmp(bytes, "BM", 2))
        return false;
    const uint64_t header = opr_unpack(bytes + 14, 4, false);
    return header == 12 || header == 40 || header == 56 || header == 108 || header == 124;
}

bool opr_is_picture(const void *bytes, size_t size)
{
    return opr_is_png(bytes, size) || is_jpeg(bytes, size) || is_bmp(bytes, size);
}

typedef struct codec {
    opr_layout_fn *read_layout;
    opr_pixels_fn *read_pixels;
} codec;

// What is neither of the others goes to libpng, which says that it is no PNG.
static codec codec_of(FILE *file)
{
    uint8_t head[MARK_BYTES];
    rewind(file);
    const size_t size = fread(head, 1, sizeof head, file);
    rewind(file);
    return is_jpeg(head, size)  ? (codec){opr_jpeg_read_layout, opr_jpeg_read_pixels}
           : is_bmp(head, size) ? (codec){opr_bmp_read_layout, opr_bmp_read_pixels}
                                : (codec){opr_png_read_layout, opr_png_read_pixels};
}

opr_status opr_picture_read_layout(FILE *file, opr_picture_layout *out, opr_error *err)
{
    return codec_of(file).read_layout(file, out, err);
}

opr_status opr_picture_read_pixels(FILE *file, const opr_picture_layout *layout, void *pixels,
                                   opr_error *err)
{
    return codec_of(file).read_pixels(file, layout, pixels, err);
}
