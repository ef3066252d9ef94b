// A colour map as a picture: a strip from left to right, or from bottom to top.
#include "io/common/picture.h"
#include "io/formats.h"
#include "io/transfer/fit.h"

#include <math.h>
#include <stb_image.h>

enum { MAX_SIDE = 1 << 16, MAX_PIXELS = 1 << 24, FULL = 65535 };

// ---- Whether the file is whole: stb_image reads zeros past its end ----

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

static bool is_image(const uint8_t *bytes, size_t size)
{
    return opr_is_png(bytes, size) || is_jpeg(bytes, size) || is_bmp(bytes, size);
}

// The marks are short enough for raw voxels to start with one.
bool opr_color_image_sniff(const opr_input *input)
{
    return is_image((const uint8_t *)input->head, sizeof input->head) &&
           !opr_has_extension(input->name, ".raw");
}

// Older stb_image trusts these counts, and writes past its tables.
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

// ---- Decoding ----

typedef struct picture {
    int width, height;
    uint16_t *rgba;
} picture;

static opr_status fail_decoding(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "cannot be decoded (%s); save it again as a PNG",
                    stbi_failure_reason() ? stbi_failure_reason() : "corrupt");
}

static opr_status fail_damaged(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short or corrupt" OPR_AGAIN);
}

static opr_status decode(const uint8_t *bytes, size_t size, picture *out, opr_error *err)
{
    if (!is_image(bytes, size))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "does not start like a PNG, JPEG or BMP file" OPR_AGAIN);
    if ((opr_is_png(bytes, size) && opr_png_check(bytes, size, NULL) != OPR_OK) ||
        (is_jpeg(bytes, size) && !jpeg_is_whole(bytes, size)))
        return fail_damaged(err);
    int width = 0, height = 0, stored = 0;
    if (!stbi_info_from_memory(bytes, (int)size, &width, &height, &stored))
        return fail_decoding(err);
    // A BMP that is stored from the top down has a negative height.
    const int64_t rows = llabs(height);
    if (width < 1 || rows < 1 || width > MAX_SIDE || rows > MAX_SIDE || width * rows > MAX_PIXELS)
        return OPR_FAIL(
            err, OPR_ERR_FORMAT,
            "is %dx%lld pixels, which is no size for a colour map; crop it to the strip", width,
            (long long)rows);
    if (is_bmp(bytes, size) && !bmp_is_whole(bytes, size, (uint64_t)width, (uint64_t)rows))
        return fail_damaged(err);
    out->rgba = stbi_load_16_from_memory(bytes, (int)size, &out->width, &out->height, &stored, 4);
    return out->rgba ? OPR_OK : fail_decoding(err);
}

// ---- The strip ----

// A way through the picture from low values to high ones. The steps count samples.
typedef struct strip {
    const uint16_t *first;
    ptrdiff_t along, across;
    int length, breadth;
} strip;

static const uint16_t *pixel(const strip *s, int index, int lane)
{
    return s->first + index * s->along + lane * s->across;
}

static double distance(const uint16_t *a, const uint16_t *b)
{
    double most = 0;
    for (int i = 0; i < 4; i++)
        most = fmax(most, abs(a[i] - b[i]));
    return most / FULL;
}

// How much the two sides of the middle differ, on average. The edges may be a frame.
static double unevenness(const strip *s)
{
    double sum = 0;
    for (int i = 0; i < s->length; i++)
        for (int side = 1; side < 3; side++)
            sum += distance(pixel(s, i, s->breadth / 2), pixel(s, i, s->breadth * side / 3));
    return sum / s->length / 2;
}

static opr_status find_strip(const picture *image, strip *out, opr_error *err)
{
    const ptrdiff_t row = 4 * (ptrdiff_t)image->width;
    const bool flipped = opr_stb_flips_rows();
    const uint16_t *bottom = image->rgba + (flipped ? 0 : (image->height - 1) * row);
    const ptrdiff_t up = flipped ? row : -row;
    const strip level = {bottom, 4, up, image->width, image->height};
    const strip upright = {bottom, up, 4, image->height, image->width};
    // The shape decides, unless the picture is nearly square.
    const bool squarish = image->width < 2 * image->height && image->height < 2 * image->width;
    const bool vertical =
        squarish ? unevenness(&upright) < unevenness(&level) : image->height > image->width;
    *out = vertical ? upright : level;
    if (unevenness(out) < 0.05)
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "is not a colour map, since it changes across its length too; crop it to the "
                    "strip");
}

static opr_status create(const strip *s, const opr_volume *volume, opr_span range,
                         opr_color_point *color, opr_opacity_point *opacity, opr_transfer **out,
                         opr_error *err)
{
    bool alpha_varies = false;
    for (int i = 0; i < s->length; i++) {
        const uint16_t *p = pixel(s, i, s->breadth / 2);
        const double value = opr_span_at(range, i / fmax(s->length - 1, 1)), full = FULL;
        color[i] = (opr_color_point){value, {p[0] / full, p[1] / full, p[2] / full}};
        opacity[i] = (opr_opacity_point){value, p[3] / full};
        alpha_varies |= opacity[i].opacity != opacity[0].opacity;
    }
    const opr_opacity_point ramp[] = {{range.low, 0}, {range.high, 1}};
    const opr_transfer_params params = {
        .struct_size = sizeof params,
        .opacity = alpha_varies ? opacity : ramp,
        .opacity_count = alpha_varies ? (size_t)s->length : OPR_COUNT(ramp),
        .color = color,
        .color_count = (size_t)s->length,
        .opacity_unit_mm = opr_fit_cell_mm(volume),
    };
    return opr_transfer_create(&params, out, err);
}

static opr_status convert(const picture *image, const opr_volume *volume, int channel,
                          opr_transfer **out, opr_error *err)
{
    strip found;
    opr_span range;
    OPR_TRY(find_strip(image, &found, err));
    OPR_TRY(opr_fit_range(volume, channel, &range, err));
    const size_t count = (size_t)found.length;
    opr_color_point *color = calloc(count, sizeof *color);
    opr_opacity_point *opacity = calloc(count, sizeof *opacity);
    const opr_status status = color && opacity
                                  ? create(&found, volume, range, color, opacity, out, err)
                                  : opr_fail_memory(err, count * sizeof *color, "a colour map");
    free(color);
    free(opacity);
    return status;
}

opr_status opr_color_image_read(opr_text text, const opr_volume *volume, int channel,
                                opr_transfer **out, opr_error *err)
{
    picture image = {0};
    OPR_TRY(decode((const uint8_t *)text.at, opr_text_size(text), &image, err));
    const opr_status status = convert(&image, volume, channel, out, err);
    stbi_image_free(image.rgba);
    return status;
}
