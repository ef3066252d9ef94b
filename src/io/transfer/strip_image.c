// Decodes the image of a colour map: PNG with libpng, and JPEG and BMP with stb_image.
#include "io/transfer/strip_image.h"

#include "io/image/png_read.h"

#include <inttypes.h>
#include <stb_image.h>

enum { MAX_SIDE = 1 << 16, MAX_PIXELS = 1 << 24 };

static opr_status allocate(int64_t width, int64_t height, opr_strip_image *out, opr_error *err)
{
    if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE ||
        width * height > MAX_PIXELS)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is %" PRId64 "x%" PRId64
                        " pixels, which is no size for a colour map; crop it to the strip",
                        width, height);
    const size_t bytes = (size_t)(width * height) * 4 * sizeof *out->rgba;
    *out = (opr_strip_image){(int)width, (int)height, malloc(bytes)};
    return out->rgba ? OPR_OK : opr_fail_memory(err, bytes, "a colour map");
}

// ---- PNG ----

static opr_status read_png(FILE *file, opr_strip_image *out, opr_error *err)
{
    opr_png_layout layout;
    OPR_TRY(opr_png_read_layout(file, &layout, err));
    OPR_TRY(allocate(layout.width, layout.height, out, err));
    layout.type = OPR_U16;
    layout.color = layout.alpha = true;
    return opr_png_read_pixels(file, &layout, out->rgba, err);
}

static opr_status decode_png(const uint8_t *bytes, size_t size, opr_strip_image *out,
                             opr_error *err)
{
    FILE *file = fmemopen((void *)(uintptr_t)bytes, size, "rb");
    if (!file)
        return opr_fail_memory(err, BUFSIZ, "reading the file");
    const opr_status status = read_png(file, out, err);
    fclose(file);
    return status;
}

// ---- JPEG and BMP. stb_image reads zeros past the end of a file, so cuts are found here. ----

static bool is_jpeg(const uint8_t *bytes, size_t size)
{
    return size >= 4 && !memcmp(bytes, "\xFF\xD8\xFF", 3) && bytes[3] >= 0xC0;
}

static bool is_bmp(const uint8_t *bytes, size_t size)
{
    if (size < 30 || memcmp(bytes, "BM", 2))
        return false;
    const uint64_t header = opr_unpack(bytes + 14, 4, false);
    return header == 12 || header == 40 || header == 56 || header == 108 || header == 124;
}

// stb_image 2.27 trusts the number of Huffman codes, and writes past its tables.
static bool huffman_tables_fit(const uint8_t *bytes, size_t size)
{
    size_t at = 0;
    while (at + 17 <= size) {
        size_t codes = 0;
        for (size_t i = 1; i <= 16; i++)
            codes += bytes[at + i];
        if (codes > 256)
            return false;
        at += 17 + codes;
    }
    return at == size;
}

static bool jpeg_is_whole(const uint8_t *bytes, size_t size)
{
    enum { TABLES = 0xC4, FIRST_RESTART = 0xD0, END = 0xD9, SCAN = 0xDA };
    bool scanned = false;
    for (size_t at = 2; at + 1 < size; at++) {
        const int marker = bytes[at + 1];
        if (bytes[at] != 0xFF || !marker || marker == 0xFF ||
            (marker >= FIRST_RESTART && marker < END))
            continue;
        if (marker == END)
            return scanned;
        const size_t length = at + 4 <= size ? opr_unpack(bytes + at + 2, 2, true) : 0;
        if (length < 2 || length > size - at - 2 ||
            (marker == TABLES && !huffman_tables_fit(bytes + at + 4, length - 2)))
            return false;
        scanned |= marker == SCAN;
        at += 1 + length;
    }
    return false;
}

static bool bmp_is_whole(const uint8_t *bytes, size_t size, uint64_t width, uint64_t height)
{
    const uint64_t bits = opr_unpack(bytes + (bytes[14] == 12 ? 24 : 28), 2, false);
    return opr_unpack(bytes + 10, 4, false) + (width * bits + 31) / 32 * 4 * height <= size;
}

// OpenGL programs often set stb_image's global flag that flips rows. It has no getter.
static bool stb_flips_rows(void)
{
    static const stbi_uc dark_over_light[] = "P5 1 2 255 \x01\xFF";
    int width = 0, height = 0, channels = 0;
    stbi_uc *pixels = stbi_load_from_memory(dark_over_light, sizeof dark_over_light, &width,
                                            &height, &channels, 1);
    const bool flipped = pixels && pixels[0] > pixels[1];
    stbi_image_free(pixels);
    return flipped;
}

static opr_status fail_decoding(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "cannot be decoded (%s); save it again as a PNG",
                    stbi_failure_reason() ? stbi_failure_reason() : "corrupt");
}

static opr_status fail_damaged(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short or corrupt" OPR_AGAIN);
}

static opr_status decode_jpeg_or_bmp(const uint8_t *bytes, size_t size, opr_strip_image *out,
                                     opr_error *err)
{
    if (is_jpeg(bytes, size) && !jpeg_is_whole(bytes, size))
        return fail_damaged(err);
    int width = 0, height = 0, channels = 0;
    if (!stbi_info_from_memory(bytes, (int)size, &width, &height, &channels))
        return fail_decoding(err);
    // A BMP that is stored from the top down has a negative height.
    OPR_TRY(allocate(width, llabs(height), out, err));
    if (is_bmp(bytes, size) && !bmp_is_whole(bytes, size, (uint64_t)width, (uint64_t)out->height))
        return fail_damaged(err);
    uint16_t *rgba = stbi_load_16_from_memory(bytes, (int)size, &width, &height, &channels, 4);
    if (!rgba)
        return fail_decoding(err);
    const bool flipped = stb_flips_rows();
    const ptrdiff_t row = 4 * (ptrdiff_t)width;
    for (int y = 0; y < height; y++)
        memcpy(out->rgba + y * row, rgba + (flipped ? height - 1 - y : y) * row,
               (size_t)row * sizeof *rgba);
    stbi_image_free(rgba);
    return OPR_OK;
}

// ---- Any of them ----

bool opr_is_strip_image(const void *bytes, size_t size)
{
    return opr_is_png(bytes, size) || is_jpeg(bytes, size) || is_bmp(bytes, size);
}

opr_status opr_strip_image_decode(const uint8_t *bytes, size_t size, opr_strip_image *out,
                                  opr_error *err)
{
    if (!opr_is_strip_image(bytes, size))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "does not start like a PNG, JPEG or BMP file" OPR_AGAIN);
    return opr_is_png(bytes, size) ? decode_png(bytes, size, out, err)
                                   : decode_jpeg_or_bmp(bytes, size, out, err);
}
