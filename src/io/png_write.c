// Rendered pixels as a PNG, encoded by stb_image_write.
#include <opalray/io.h>

#include "io/support.h"

#include <stb_image_write.h>

// stb_image_write counts bytes in an int, and doubles its buffer as it grows.
enum { MAX_PIXELS = 1 << 27, MAX_WIDTH = 1 << 21 };

typedef struct destination {
    const char *path;
    opr_status status;
    opr_error *err;
} destination;

static bool is_opaque(const uint8_t *pixels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pixels[4 * i + 3] != 255)
            return false;
    return true;
}

// PNG has straight alpha.
static void convert_row(const uint8_t *in, size_t width, size_t channels, uint8_t *out)
{
    for (size_t x = 0; x < width; x++, in += 4, out += channels) {
        const unsigned alpha = in[3];
        memcpy(out, in, channels);
        for (int c = 0; c < 3 && alpha != 255; c++)
            out[c] = (uint8_t)(alpha ? opr_min((in[c] * 255U + alpha / 2) / alpha, 255) : 0);
    }
}

// stb_image_write delivers the whole file in one call.
static void write_encoded(void *user, void *bytes, int size)
{
    destination *to = user;
    to->status = opr_file_write(to->path, bytes, (size_t)size, to->err);
}

opr_status opr_png_write(const char *path, int width, int height, const uint8_t *pixels,
                         opr_error *err)
{
    if (!path || !pixels)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_png_write: `path` or `pixels` is NULL");
    if (width < 1 || height < 1 || width > MAX_WIDTH || width > MAX_PIXELS / height)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s: cannot write a PNG of %dx%d; use 1 to %d pixels, at most %d across",
                        path, width, height, MAX_PIXELS, MAX_WIDTH);
    const size_t columns = (size_t)width, rows = (size_t)height;
    const size_t channels = is_opaque(pixels, columns * rows) ? 3 : 4;
    const size_t row_bytes = columns * channels;
    uint8_t *top_first = malloc(rows * row_bytes);
    for (size_t y = 0; y < rows && top_first; y++)
        convert_row(pixels + (rows - 1 - y) * columns * 4, columns, channels,
                    top_first + y * row_bytes);

    destination to = {path, OPR_OK, err};
    if (!top_first || !stbi_write_png_to_func(write_encoded, &to, width, height, (int)channels,
                                              top_first, (int)row_bytes))
        to.status = opr_blame(path, opr_fail_memory(err, rows * row_bytes, "the picture"), err);
    free(top_first);
    return to.status;
}
