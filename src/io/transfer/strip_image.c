#include "io/transfer/strip_image.h"

#include "io/image/picture.h"

#include <inttypes.h>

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

static opr_status read_image(FILE *file, opr_strip_image *out, opr_error *err)
{
    opr_picture_layout layout;
    OPR_TRY(opr_picture_read_layout(file, &layout, err));
    OPR_TRY(allocate(layout.width, layout.height, out, err));
    layout.color = layout.alpha = true;
    OPR_TRY(opr_picture_read_pixels(file, &layout, out->rgba, err));
    for (size_t i = (size_t)(4 * layout.width * layout.height); layout.type == OPR_U8 && i-- > 0;)
        out->rgba[i] = (uint16_t)(257 * ((const uint8_t *)out->rgba)[i]);
    return OPR_OK;
}

opr_status opr_strip_image_decode(const uint8_t *bytes, size_t size, opr_strip_image *out,
                                  opr_error *err)
{
    if (!opr_is_picture(bytes, size))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "does not start like a PNG, JPEG or BMP file" OPR_AGAIN);
    FILE *file = fmemopen((void *)(uintptr_t)bytes, size, "rb");
    if (!file)
        return opr_fail_memory(err, BUFSIZ, "reading the file");
    const opr_status status = read_image(file, out, err);
    fclose(file);
    return status;
}
