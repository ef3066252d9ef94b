// Rendered pixels as a PNG. One filter and zlib's fastest level keep writing a picture from taking
// longer than loading and drawing it.
#include <opalray/io.h>

#include "io/support.h"

#include <zlib.h>

// With these limits the pixels always fit one chunk, whose length has 31 bits.
enum { MAX_PIXELS = OPR_MAX_PNG_PIXELS, MAX_WIDTH = 1 << 21 };

// A chunk is its length, its type, its data and a checksum.
enum { CHUNK_LEAD = 8, CHUNK_EXTRA = 12, HEADER_BYTES = 13 };

static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};

typedef struct picture {
    const uint8_t *pixels;
    size_t width, height, channels; // the last as in the file
} picture;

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
        memcpy(out, in, 3);
        if (channels == 4)
            out[3] = in[3];
        for (int c = 0; c < 3 && alpha != 255; c++)
            out[c] = (uint8_t)(alpha ? opr_min((in[c] * 255U + alpha / 2) / alpha, 255) : 0);
    }
}

static size_t row_bytes(const picture *p)
{
    return 1 + p->width * p->channels;
}

// Each row starts with its filter's number. "Up" stores the difference from the row above.
static void filter_rows(const picture *p, uint8_t *rows)
{
    enum { FILTER_UP = 2 };
    const size_t stride = row_bytes(p);
    for (size_t y = 0; y < p->height; y++) {
        rows[y * stride] = FILTER_UP;
        convert_row(p->pixels + (p->height - 1 - y) * p->width * 4, p->width, p->channels,
                    rows + y * stride + 1);
    }
    for (size_t y = p->height - 1; y > 0; y--)
        for (size_t i = y * stride + 1; i < (y + 1) * stride; i++)
            rows[i] -= rows[i - stride];
}

static void put_number(uint8_t *out, size_t number)
{
    for (int i = 0; i < 4; i++)
        out[i] = (uint8_t)(number >> (24 - 8 * i));
}

// Frames data that are already in place. Returns where the next chunk starts.
static uint8_t *close_chunk(uint8_t *chunk, const char type[4], size_t size)
{
    put_number(chunk, size);
    memcpy(chunk + 4, type, 4);
    put_number(chunk + CHUNK_LEAD + size, crc32_z(0, chunk + 4, 4 + size));
    return chunk + CHUNK_EXTRA + size;
}

static uint8_t *put_header(uint8_t *file, const picture *p)
{
    enum { BITS = 8, RGB = 2, RGBA = 6 };
    uint8_t header[HEADER_BYTES] = {[8] = BITS, [9] = p->channels == 3 ? RGB : RGBA};
    put_number(header, p->width);
    put_number(header + 4, p->height);
    uint8_t *chunk = mempcpy(file, signature, sizeof signature);
    memcpy(chunk + CHUNK_LEAD, header, sizeof header);
    return close_chunk(chunk, "IHDR", sizeof header);
}

// Returns the file, which the caller frees, or NULL for want of memory.
static uint8_t *encode(const picture *p, size_t *size)
{
    const size_t bytes = p->height * row_bytes(p);
    uLongf packed = compressBound(bytes);
    uint8_t *rows = malloc(bytes);
    uint8_t *file = malloc(sizeof signature + 3 * CHUNK_EXTRA + HEADER_BYTES + packed);
    *size = 0;
    if (rows && file) {
        filter_rows(p, rows);
        uint8_t *chunk = put_header(file, p);
        if (compress2(chunk + CHUNK_LEAD, &packed, rows, bytes, Z_BEST_SPEED) == Z_OK)
            *size = (size_t)(close_chunk(close_chunk(chunk, "IDAT", packed), "IEND", 0) - file);
    }
    free(rows);
    if (*size)
        return file;
    free(file);
    return NULL;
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
    picture p = {.pixels = pixels, .width = (size_t)width, .height = (size_t)height};
    p.channels = is_opaque(pixels, p.width * p.height) ? 3 : 4;
    size_t size = 0;
    uint8_t *file = encode(&p, &size);
    if (!file)
        return opr_blame(path, opr_fail_memory(err, p.height * row_bytes(&p), "the picture"), err);
    const opr_status status = opr_file_write(path, file, size, err);
    free(file);
    return status;
}
