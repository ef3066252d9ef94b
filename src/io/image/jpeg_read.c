// JPEG, through libjpeg-turbo.
#include "io/image/picture.h"

#include <jpeglib.h>
#include <setjmp.h>

#include <jerror.h>

typedef struct decoder {
    struct jpeg_decompress_struct jpeg; // first, so that a handler finds the rest
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    char message[JMSG_LENGTH_MAX];
} decoder;

static void on_error(j_common_ptr common)
{
    decoder *self = (decoder *)common;
    self->errors.format_message(common, self->message);
    longjmp(self->escape, 1);
}

// The library only warns where it makes up pixels for data that are cut or damaged.
static void on_message(j_common_ptr common, int level)
{
    const int code = common->err->msg_code;
    if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM &&
        code != JWRN_NOT_SEQUENTIAL)
        on_error(common);
}

static void read_rows(struct jpeg_decompress_struct *jpeg, const opr_picture_layout *layout,
                      uint8_t *pixels)
{
    jpeg->out_color_space = !layout->color ? JCS_GRAYSCALE : layout->alpha ? JCS_EXT_RGBA : JCS_RGB;
    jpeg_start_decompress(jpeg);
    if (jpeg->output_width != layout->width || jpeg->output_height != layout->height ||
        jpeg->output_components != opr_picture_channels(layout))
        ERREXIT(jpeg, JERR_CONVERSION_NOTIMPL);
    const size_t row_bytes = (size_t)jpeg->output_width * (size_t)jpeg->output_components;
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){pixels + jpeg->output_scanline * row_bytes}, 1);
    jpeg_finish_decompress(jpeg);
}

static bool try_decoding(decoder *self, FILE *file, opr_picture_layout *layout, void *pixels)
{
    if (setjmp(self->escape))
        return false;
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, file);
    jpeg_read_header(jpeg, TRUE);
    if (pixels)
        read_rows(jpeg, layout, pixels);
    else
        *layout = (opr_picture_layout){jpeg->image_width, jpeg->image_height, OPR_U8, 8,
                                       .color = jpeg->num_components > 1};
    return true;
}

static opr_status decode(FILE *file, opr_picture_layout *layout, void *pixels, opr_error *err)
{
    decoder self = {0};
    self.jpeg.err = jpeg_std_error(&self.errors);
    self.errors.error_exit = on_error;
    self.errors.emit_message = on_message;
    const bool is_done = try_decoding(&self, file, layout, pixels);
    jpeg_destroy_decompress(&self.jpeg);
    return is_done ? OPR_OK
                   : OPR_FAIL(err, OPR_ERR_FORMAT,
                              "is a JPEG that is cut short, corrupt or unusual (%s)" OPR_AGAIN,
                              self.message);
}

opr_status opr_jpeg_read_layout(FILE *file, opr_picture_layout *out, opr_error *err)
{
    return decode(file, out, NULL, err);
}

opr_status opr_jpeg_read_pixels(FILE *file, const opr_picture_layout *layout, void *pixels,
                                opr_error *err)
{
    opr_picture_layout wanted = *layout;
    return decode(file, &wanted, pixels, err);
}
