// Writes rendered pixels as a PNG, with libpng.
#include <opalray/io.h>

#include "base/alpha.h"
#include "io/common/support.h"

#include <png.h>

enum { MAX_WIDTH = 1 << 21 };

typedef struct picture {
    const uint8_t *pixels; // premultiplied RGBA, bottom row first
    size_t width, height;
    bool opaque;
} picture;

static bool is_opaque(const uint8_t *pixels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pixels[4 * i + 3] != 255)
            return false;
    return true;
}

// libpng's own handlers print. With a valid size and a file in memory, only allocation can fail.
static void on_error(png_structp png, png_const_charp message)
{
    (void)message;
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void write_picture(png_structp png, png_infop info, const picture *p, uint8_t *scratch_row)
{
    // One filter and zlib's fastest level: with the defaults, writing a picture takes longer than
    // loading and rendering it.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_level(png, 1);
    png_set_compression_buffer_size(png, 1 << 16);
    png_set_user_limits(png, MAX_WIDTH, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, (png_uint_32)p->width, (png_uint_32)p->height, 8,
                 p->opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_write_info(png, info);
    if (p->opaque)
        png_set_filler(png, 0, PNG_FILLER_AFTER); // drops the fourth byte of each pixel
    for (size_t y = p->height; y-- > 0;) {
        const uint8_t *row = p->pixels + y * p->width * 4;
        png_write_row(png, p->opaque ? row : opr_unpremultiply(row, p->width, scratch_row));
    }
    png_write_end(png, NULL);
}

static bool try_writing(png_structp png, png_infop info, const picture *p, uint8_t *scratch_row)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    write_picture(png, info, p, scratch_row);
    return true;
}

// Returns the file's bytes, which the caller frees, or NULL if memory runs out.
static char *encode(const picture *p, size_t *size)
{
    char *bytes = NULL;
    FILE *file = open_memstream(&bytes, size);
    uint8_t *scratch_row = malloc(4 * p->width);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    bool written = file && scratch_row && info && try_writing(png, info, p, scratch_row);
    written &= file && fclose(file) == 0;
    png_destroy_write_struct(&png, &info);
    free(scratch_row);
    if (written)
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
    p.opaque = is_opaque(pixels, p.width * p.height);
    *bytes = encode(&p, size);
    return *bytes ? OPR_OK : opr_fail_memory(err, 4 * p.height * p.width, "the picture");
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
