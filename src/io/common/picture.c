#include "io/common/picture.h"

#include "io/common/text.h"

#include <stb_image.h>
#include <zlib.h>

enum { SIGNATURE_BYTES = 8, CHUNK_FRAME_BYTES = 12 };

bool opr_is_png(const void *bytes, size_t size)
{
    return size >= SIGNATURE_BYTES && !memcmp(bytes, "\x89PNG\r\n\x1A\n", SIGNATURE_BYTES);
}

opr_status opr_png_check(const uint8_t *bytes, size_t size, opr_error *err)
{
    for (size_t at = SIGNATURE_BYTES; size - at >= CHUNK_FRAME_BYTES;) {
        const size_t length = opr_unpack(bytes + at, 4, true);
        const uint8_t *name = bytes + at + 4;
        if (length > size - at - CHUNK_FRAME_BYTES)
            break;
        const bool used = opr_lower(name[0]) != name[0] || !memcmp(name, "tRNS", 4);
        if (used && crc32_z(0, name, 4 + length) != opr_unpack(name + 4 + length, 4, true))
            return OPR_FAIL(err, OPR_ERR_FORMAT, "is corrupt (a checksum is wrong)" OPR_AGAIN);
        if (!memcmp(name, "IEND", 4))
            return OPR_OK;
        at += CHUNK_FRAME_BYTES + length;
    }
    return OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short" OPR_AGAIN);
}

bool opr_stb_flips_rows(void)
{
    static const stbi_uc dark_over_light[] = "P5 1 2 255 \x01\xFF";
    int width = 0, height = 0, channels = 0;
    stbi_uc *pixels = stbi_load_from_memory(dark_over_light, sizeof dark_over_light, &width,
                                            &height, &channels, 1);
    const bool flipped = pixels && pixels[0] > pixels[1];
    stbi_image_free(pixels);
    return flipped;
}
