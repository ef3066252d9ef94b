// Rendered pixels as a PNG. One filter and zlib's fastest level keep writing a picture from taking
// longer than loading and drawing it.
#include <opalray/io.h>

#include "io/common/support.h"

#include <zlib.h>

enum { MAX_WIDTH = 1 << 21, CHUNK_BYTES = 1 << 16 };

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

static void put_number(uint8_t *out, size_t number)
{
    for (int i = 0; i < 4; i++)
        out[i] = (uint8_t)(number >> (24 - 8 * i));
}

// Its length, its type, its data and a checksum. Returns whether all of it was written.
static bool put_chunk(FILE *file, const char type[4], const uint8_t *data, size_t size)
{
    uint8_t lead[8], sum[4];
    put_number(lead, size);
    memcpy(lead + 4, type, 4);
    put_number(sum, crc32_z(crc32_z(0, lead + 4, 4), data, size));
    return fwrite(lead, 1, 8, file) + fwrite(data, 1, size, file) + fwrite(sum, 1, 4, file) ==
           size + 12;
}

static bool put_header(FILE *file, const picture *p)
{
    enum { BITS = 8, RGB = 2, RGBA = 6 };
    uint8_t header[13] = {[8] = BITS, [9] = p->channels == 3 ? RGB : RGBA};
    put_number(header, p->width);
    put_number(header + 4, p->height);
    return fwrite(signature, sizeof signature, 1, file) &&
           put_chunk(file, "IHDR", header, sizeof header);
}

// Each row starts with its filter's number. "Up" stores the difference from the row above.
// `room` is zeroed, and holds a chunk and then two rows.
static bool put_rows(FILE *file, const picture *p, z_stream *z, uint8_t *room)
{
    enum { FILTER_UP = 2 };
    const size_t bytes = p->width * p->channels;
    uint8_t *above = room + CHUNK_BYTES, *row = above + 1 + bytes;
    z->next_out = room;
    z->avail_out = CHUNK_BYTES;
    for (size_t y = p->height; y-- > 0;) {
        convert_row(p->pixels + y * p->width * 4, p->width, p->channels, row + 1);
        *above = FILTER_UP;
        for (size_t i = 1; i <= bytes; i++)
            above[i] = (uint8_t)(row[i] - above[i]);
        z->next_in = above;
        z->avail_in = (uInt)(1 + bytes);
        for (bool ended = false; y ? z->avail_in : !ended;) {
            ended = deflate(z, y ? Z_NO_FLUSH : Z_FINISH) == Z_STREAM_END;
            if (z->avail_out && !ended)
                continue;
            if (!put_chunk(file, "IDAT", room, CHUNK_BYTES - z->avail_out))
                return false;
            z->next_out = room;
            z->avail_out = CHUNK_BYTES;
        }
        uint8_t *const spent = above;
        above = row;
        row = spent;
    }
    return true;
}

// Returns the file, which the caller frees, or NULL for want of memory.
static char *encode(const picture *p, size_t *size)
{
    char *bytes = NULL;
    z_stream z = {0};
    FILE *file = open_memstream(&bytes, size);
    uint8_t *room = calloc(CHUNK_BYTES + 2 * (1 + p->width * p->channels), 1);
    bool whole = file && room && deflateInit(&z, Z_BEST_SPEED) == Z_OK && put_header(file, p) &&
                 put_rows(file, p, &z, room) && put_chunk(file, "IEND", room, 0);
    whole &= file && fclose(file) == 0;
    deflateEnd(&z);
    free(room);
    if (whole)
        return bytes;
    free(bytes);
    return NULL;
}

opr_status opr_png_encode(int width, int height, const uint8_t *pixels, void **bytes, size_t *size,
                          opr_error *err)
{
    if (!pixels || !bytes || !size)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_png_encode: `pixels`, `bytes` or `size` is NULL");
    *bytes = NULL;
    if (width < 1 || height < 1 || width > MAX_WIDTH)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "cannot write a PNG of %dx%d; use 1 to %d pixels across", width, height,
                        MAX_WIDTH);
    picture p = {.pixels = pixels, .width = (size_t)width, .height = (size_t)height};
    p.channels = is_opaque(pixels, p.width * p.height) ? 3 : 4;
    *bytes = encode(&p, size);
    return *bytes ? OPR_OK : opr_fail_memory(err, p.height * p.width * p.channels, "the picture");
}

opr_status opr_png_write(const char *path, int width, int height, const uint8_t *pixels,
                         opr_error *err)
{
    if (!path || !pixels)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_png_write: `path` or `pixels` is NULL");
    void *file = NULL;
    size_t size = 0;
    OPR_TRY(opr_blame(path, opr_png_encode(width, height, pixels, &file, &size, err), err));
    const opr_status status = opr_file_write(path, file, size, err);
    free(file);
    return status;
}
