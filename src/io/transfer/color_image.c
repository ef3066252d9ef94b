// A colour map as a picture: a strip from left to right, or from bottom to top.
#include "io/formats.h"
#include "io/image/picture.h"
#include "io/transfer/fit.h"
#include "io/transfer/strip_image.h"

#include <math.h>

enum { FULL = 65535 };

// The signatures are so short that raw voxels may start with one.
bool opr_color_image_sniff(const opr_input *input)
{
    return opr_is_picture(input->head, sizeof input->head) &&
           !opr_has_extension(input->name, ".raw");
}

// The image as seen along the colour map, from low values to high ones. Strides are in samples.
typedef struct strip {
    const uint16_t *first;
    ptrdiff_t along, across;
    int length, breadth;
} strip;

static const uint16_t *pixel(const strip *s, int index, int lane)
{
    return s->first + index * s->along + lane * s->across;
}

static double distance(const uint16_t *a, const uint16_t *b)
{
    double most = 0;
    for (int i = 0; i < 4; i++)
        most = fmax(most, abs(a[i] - b[i]));
    return most / FULL;
}

// The mean difference between the strip's centre line and the lines a third of the way in from each
// edge. The edges themselves are avoided, since they may be a drawn border.
static double unevenness(const strip *s)
{
    double sum = 0;
    for (int i = 0; i < s->length; i++)
        for (int side = 1; side < 3; side++)
            sum += distance(pixel(s, i, s->breadth / 2), pixel(s, i, s->breadth * side / 3));
    return sum / s->length / 2;
}

static opr_status find_strip(const opr_strip_image *image, strip *out, opr_error *err)
{
    const ptrdiff_t row = 4 * (ptrdiff_t)image->width;
    const uint16_t *bottom = image->rgba + (image->height - 1) * row;
    const ptrdiff_t up = -row;
    const strip level = {bottom, 4, up, image->width, image->height};
    const strip upright = {bottom, up, 4, image->height, image->width};
    // The strip runs along the longer side. In a nearly square image, it runs in the direction in
    // which the colour changes.
    const bool squarish = image->width < 2 * image->height && image->height < 2 * image->width;
    const bool vertical =
        squarish ? unevenness(&upright) < unevenness(&level) : image->height > image->width;
    *out = vertical ? upright : level;
    if (unevenness(out) < 0.05)
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "is not a colour map, since it changes across its length too; crop it to the "
                    "strip");
}

static opr_status create(const strip *s, const opr_volume *volume, opr_span range,
                         opr_color_point *color, opr_opacity_point *opacity, opr_transfer **out,
                         opr_error *err)
{
    bool alpha_varies = false;
    for (int i = 0; i < s->length; i++) {
        const uint16_t *p = pixel(s, i, s->breadth / 2);
        const double value = opr_span_at(range, i / fmax(s->length - 1, 1)), full = FULL;
        color[i] = (opr_color_point){value, {p[0] / full, p[1] / full, p[2] / full}};
        opacity[i] = (opr_opacity_point){value, p[3] / full};
        alpha_varies |= opacity[i].opacity != opacity[0].opacity;
    }
    const opr_opacity_point ramp[] = {{range.low, 0}, {range.high, 1}};
    const opr_transfer_params params = {
        .struct_size = sizeof params,
        .opacity = alpha_varies ? opacity : ramp,
        .opacity_count = alpha_varies ? (size_t)s->length : OPR_COUNT(ramp),
        .color = color,
        .color_count = (size_t)s->length,
        .opacity_unit_mm = opr_fit_cell_mm(volume),
    };
    return opr_transfer_create(&params, out, err);
}

static opr_status convert(const opr_strip_image *image, const opr_volume *volume, int channel,
                          opr_transfer **out, opr_error *err)
{
    strip found;
    opr_span range;
    OPR_TRY(find_strip(image, &found, err));
    OPR_TRY(opr_fit_range(volume, channel, &range, err));
    const size_t count = (size_t)found.length;
    opr_color_point *color = calloc(count, sizeof *color);
    opr_opacity_point *opacity = calloc(count, sizeof *opacity);
    const opr_status status = color && opacity
                                  ? create(&found, volume, range, color, opacity, out, err)
                                  : opr_fail_memory(err, count * sizeof *color, "a colour map");
    free(color);
    free(opacity);
    return status;
}

opr_status opr_color_image_read(opr_text text, const opr_volume *volume, int channel,
                                opr_transfer **out, opr_error *err)
{
    opr_strip_image image = {0};
    opr_status status =
        opr_strip_image_decode((const uint8_t *)text.at, opr_text_size(text), &image, err);
    if (status == OPR_OK)
        status = convert(&image, volume, channel, out, err);
    free(image.rgba);
    return status;
}
