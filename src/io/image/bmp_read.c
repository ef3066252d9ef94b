// BMP, through stb_image. That reads zeros past the end of a file, so cuts are found here.
#include "io/image/picture.h"

#include <stb_image.h>

enum { FILE_HEADER = 14, OLD_HEADER = 12 };

static opr_status fail_decoding(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "is a BMP that cannot be decoded (%s); save it as a PNG",
                    stbi_failure_reason() ? stbi_failure_reason() : "corrupt");
}

// A CT scanner's slices have a palette of greys.
static bool has_color(const uint8_t *head, size_t size, size_t bits)
{
    const size_t header = head[FILE_HEADER], entry = header == OLD_HEADER ? 3 : 4;
    const size_t end = opr_min(opr_unpack(head + 10, 4, false), size);
    for (size_t at = FILE_HEADER + header; bits <= 8 && at + entry <= end; at += entry)
        if (head[at] != head[at + 1] || head[at] != head[at + 2])
            return true;
    return bits > 8;
}

opr_status opr_bmp_read_layout(FILE *file, opr_picture_layout *out, opr_error *err)
{
    uint8_t head[FILE_HEADER + 124 + 4 * 256] = {0};
    const size_t count = fread(head, 1, sizeof head, file);
    const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    int width = 0, height = 0, channels = 0;
    if (!stbi_info_from_memory(head, (int)count, &width, &height, &channels))
        return fail_decoding(err);
    const size_t bits = opr_unpack(head + (head[FILE_HEADER] == OLD_HEADER ? 24 : 28), 2, false);
    // One that is stored from the top down has a negative height.
    *out = (opr_picture_layout){width,
                                llabs(height),
                                OPR_U8,
                                (int)opr_min(bits, 8),
                                has_color(head, count, bits),
                                .alpha = channels == 4};
    const uint64_t row = ((uint64_t)(uint32_t)width * bits + 31) / 32 * 4;
    const double bytes = (double)row * (double)out->height;
    if (width < 1 || bytes == 0 || (double)opr_unpack(head + 10, 4, false) + bytes > (double)size)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short or corrupt" OPR_AGAIN);
    return OPR_OK;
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

opr_status opr_bmp_read_pixels(FILE *file, const opr_picture_layout *layout, void *pixels,
                               opr_error *err)
{
    int width = 0, height = 0, channels = 0;
    stbi_uc *decoded =
        stbi_load_from_file(file, &width, &height, &channels, opr_picture_channels(layout));
    const bool fits = decoded && width == layout->width && height == layout->height;
    const bool flipped = fits && stb_flips_rows();
    const ptrdiff_t row = (ptrdiff_t)width * opr_picture_channels(layout);
    for (int y = 0; y < height && fits; y++)
        memcpy((char *)pixels + y * row, decoded + (flipped ? height - 1 - y : y) * row,
               (size_t)row);
    stbi_image_free(decoded);
    return fits ? OPR_OK : fail_decoding(err);
}
