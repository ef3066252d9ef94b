// Reads PNG files with libpng.
// PNG, through libpng.
#include "io/image/picture.h"

#include <png.h>

typedef struct decoder {
    FILE *file;
    opr_picture_layout layout;
    uint8_t *pixels; // NULL to read only the layout
    opr_error *err;
} decoder;

bool opr_is_png(const void *bytes, size_t size)
{
    return size >= 8 && !png_sig_cmp(bytes, 0, 8);
}

// Replaces libpng's handler, which prints.
static void on_error(png_structp png, png_const_charp message)
{
    const decoder *self = png_get_error_ptr(png);
    if (feof(self->file))
        opr_fail(self->err, OPR_ERR_FORMAT, "is cut short" OPR_AGAIN);
    else if (png_get_io_state(png) & PNG_IO_SIGNATURE)
        opr_fail(self->err, OPR_ERR_FORMAT, "does not start like a PNG file" OPR_AGAIN);
    else
        opr_fail(self->err, OPR_ERR_FORMAT, "is corrupt (%s)" OPR_AGAIN, message);
    png_longjmp(png, 1);
}

// libpng warns of a damaged optional chunk and drops it. Only tRNS would change the pixels.
static void on_warning(png_structp png, png_const_charp message)
{
    if (!strcmp(message, "tRNS: CRC error"))
        png_error(png, message);
}

static opr_picture_layout stored_layout(png_structp png, png_infop info)
{
    const int color_type = png_get_color_type(png, info);
    opr_picture_layout layout = {
        .width = png_get_image_width(png, info),
        .height = png_get_image_height(png, info),
        .type = png_get_bit_depth(png, info) == 16 ? OPR_U16 : OPR_U8,
        .stored_bits = png_get_bit_depth(png, info),
        .color = color_type & PNG_COLOR_MASK_COLOR,
        .alpha = color_type & PNG_COLOR_MASK_ALPHA,
    };
    png_colorp colors = NULL;
    if (color_type == PNG_COLOR_TYPE_PALETTE &&
        png_get_PLTE(png, info, &colors, &layout.palette_size))
        memcpy(layout.palette, colors, (size_t)layout.palette_size * sizeof *colors);
    return layout;
}

static void widen_to(png_structp png, const opr_picture_layout *to)
{
    png_set_expand(png); // palettes, grey below 8 bits, and tRNS
    if (to->type == OPR_U16)
        png_set_expand_16(png);
    if (to->color)
        png_set_gray_to_rgb(png);
    if (to->alpha)
        png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);
    else
        png_set_strip_alpha(png);
}

static void read_rows(png_structp png, png_infop info, const opr_picture_layout *to,
                      uint8_t *pixels)
{
    if (to->indexed)
        png_set_packing(png);
    else
        widen_to(png, to);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    const size_t height = (size_t)to->height, sample_bytes = opr_type_size(to->type);
    const size_t row_samples = (size_t)(to->width * opr_picture_channels(to));
    const size_t row_bytes = row_samples * sample_bytes;
    if (png_get_rowbytes(png, info) != row_bytes || png_get_image_height(png, info) != height)
        png_error(png, "it changed while being read");
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++)
            png_read_row(png, pixels + y * row_bytes, NULL);
    png_read_end(png, NULL);
    if (!OPR_HOST_BIG_ENDIAN)
        opr_swap_bytes(pixels, height * row_samples, sample_bytes);
}

static opr_status decode_with(png_structp png, png_infop info, decoder *self)
{
    if (setjmp(png_jmpbuf(png)))
        return OPR_ERR_FORMAT;
    rewind(self->file);
    png_init_io(png, self->file);
    // Callers limit the image's size. Metadata of any size are skipped without being parsed.
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png, 0);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    if (self->pixels)
        read_rows(png, info, &self->layout, self->pixels);
    else
        self->layout = stored_layout(png, info);
    return OPR_OK;
}

static opr_status decode(decoder *self)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, self, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    const opr_status status = info ? decode_with(png, info, self)
                                   : opr_fail_memory(self->err, 1 << 12, "the PNG decoder");
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

opr_status opr_png_read_layout(FILE *file, opr_picture_layout *out, opr_error *err)
{
    decoder self = {.file = file, .err = err};
    const opr_status status = decode(&self);
    *out = self.layout;
    return status;
}

opr_status opr_png_read_pixels(FILE *file, const opr_picture_layout *layout, void *pixels,
                               opr_error *err)
{
    return decode(&(decoder){file, *layout, pixels, err});
}
