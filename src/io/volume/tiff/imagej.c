// The slices, channels and frames of ImageJ's stacks and hyperstacks.
#include "io/volume/tiff/stack.h"

#include <inttypes.h>

opr_text opr_imagej_value(opr_text description, const char *key)
{
    opr_text line, name;
    while (opr_text_line(&description, &line))
        if (opr_text_split(&line, '=', &name) && opr_text_is(name, key))
            break;
    return line;
}

static opr_status get_count(opr_text description, const char *key, int64_t *count, opr_error *err)
{
    const opr_text value = opr_imagej_value(description, key);
    if (opr_text_size(value) &&
        (!opr_parse_integer(value, count) || *count < 1 || *count > INT32_MAX))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "its ImageJ description has %s=%.*s" OPR_AGAIN, key,
                        OPR_QUOTE(value));
    return OPR_OK;
}

opr_status opr_tiff_lay_out_imagej(opr_tiff_stack *stack, TIFF *tiff, opr_text description,
                                   opr_error *err)
{
    int64_t *count = stack->layout.count, images = (int64_t)stack->page_count;
    count[OPR_TIFF_Z] = 0;
    OPR_TRY(get_count(description, "images", &images, err));
    OPR_TRY(get_count(description, "slices", &count[OPR_TIFF_Z], err));
    OPR_TRY(get_count(description, "channels", &count[OPR_TIFF_C], err));
    OPR_TRY(get_count(description, "frames", &count[OPR_TIFF_T], err));
    // In 48-bit RGB, ImageJ counts the samples of a page as channels, and perhaps as images.
    const int64_t samples = stack->pages->samples;
    const int64_t stated = (count[OPR_TIFF_Z] ? count[OPR_TIFF_Z] : 1) * count[OPR_TIFF_T];
    if (samples > 1 && count[OPR_TIFF_C] == samples &&
        (stack->pages->bits > 8 || stated == (int64_t)stack->page_count)) {
        count[OPR_TIFF_C] = 1;
        images /= images == samples * (int64_t)stack->page_count ? samples : 1;
    }
    const int64_t per_slice = count[OPR_TIFF_C] * count[OPR_TIFF_T];
    if (!count[OPR_TIFF_Z])
        count[OPR_TIFF_Z] = images / per_slice;
    if (images % per_slice || images / per_slice != count[OPR_TIFF_Z] ||
        ((size_t)images != stack->page_count && !opr_tiff_may_continue(stack, tiff)))
        return OPR_FAIL(
            err, OPR_ERR_FORMAT,
            "has %zu pages where its ImageJ description has %" PRId64 " images in %" PRId64
            " slices, %" PRId64 " channels and %" PRId64 " frames; save it again from ImageJ",
            stack->page_count, images, count[OPR_TIFF_Z], count[OPR_TIFF_C], count[OPR_TIFF_T]);
    return OPR_OK;
}
