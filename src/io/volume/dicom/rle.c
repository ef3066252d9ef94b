// DICOM's run-length coding: a PackBits segment for each byte of each sample, the highest first.
// DCMTK's decoder fills in segments that end early, which would hide damage.
#include "io/volume/dicom/dicom.h"

enum { HEADER_BYTES = 64, MAX_SEGMENTS = 15, MAX_RATIO = 64 };

static bool unpack(const uint8_t *from, const uint8_t *end, uint8_t *to, size_t count,
                   size_t stride)
{
    while (count && end - from >= 2) {
        const size_t code = *from++;
        if (code == 128)
            continue;
        const bool literal = code < 128;
        const size_t run = opr_min(literal ? code + 1 : 257 - code, count);
        const size_t used = literal ? run : 1;
        if (used > (size_t)(end - from))
            return false;
        for (size_t i = 0; i < run; i++)
            to[i * stride] = from[literal ? i : 0];
        from += used;
        count -= run;
        to += count ? run * stride : 0;
    }
    return !count;
}

opr_status opr_dicom_rle(const dcm_layout *layout, uint8_t *bytes, size_t size, void *pixels,
                         opr_error *err)
{
    const size_t width = opr_type_size(layout->type), segments = width * layout->samples;
    if (size < HEADER_BYTES || segments > MAX_SEGMENTS || opr_unpack(bytes, 4, false) != segments ||
        dcm_image_bytes(layout) > MAX_RATIO * size)
        return dcm_fail_damaged("RLE", err);
    for (size_t i = 0; pixels && i < segments; i++) {
        const size_t start = opr_unpack(bytes + 4 + 4 * i, 4, false);
        const size_t end = i + 1 < segments ? opr_unpack(bytes + 8 + 4 * i, 4, false) : size;
        const size_t place = OPR_HOST_BIG_ENDIAN ? i : i / width * width + width - 1 - i % width;
        if (start < HEADER_BYTES || start > end || end > size ||
            !unpack(bytes + start, bytes + end, (uint8_t *)pixels + place,
                    layout->columns * layout->rows, segments))
            return dcm_fail_damaged("RLE", err);
    }
    return OPR_OK;
}
