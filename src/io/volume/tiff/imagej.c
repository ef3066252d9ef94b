// The description that ImageJ gives its stacks and hyperstacks.
#include "io/volume/header.h"
#include "io/volume/tiff/stack.h"

#include <inttypes.h>

// The value on the line "key=value"; empty where there is none.
static opr_text value_of(opr_text description, const char *key)
{
    opr_text line, name;
    while (opr_text_line(&description, &line))
        if (opr_text_split(&line, '=', &name) && opr_text_is(name, key))
            break;
    return line;
}

static opr_status get_count(opr_text description, const char *key, int64_t *count, opr_error *err)
{
    const opr_text value = value_of(description, key);
    if (opr_text_size(value) &&
        (!opr_parse_integer(value, count) || *count < 1 || *count > INT32_MAX))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "its ImageJ description has %s=%.*s" OPR_AGAIN, key,
                        OPR_QUOTE(value));
    return OPR_OK;
}

static void set_spacing(const opr_input *input, opr_tiff_stack *stack, TIFF *tiff,
                        opr_text description)
{
    static const char *const unit_keys[] = {"unit", "yunit", "zunit"};
    float per_unit[2] = {0};
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &per_unit[0]);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &per_unit[1]);
    double steps[] = {per_unit[0] > 0 ? 1.0 / per_unit[0] : 1,
                      per_unit[1] > 0 ? 1.0 / per_unit[1] : 1, 1};
    if (!opr_parse_double(value_of(description, "spacing"), &steps[2]) || steps[2] == 0)
        steps[2] = 1;
    const double common = opr_unit_mm(input, value_of(description, "unit"));
    for (int axis = 0; axis < 3; axis++) {
        const opr_text own = value_of(description, unit_keys[axis]);
        const double unit = axis && opr_text_size(own) ? opr_unit_mm(input, own) : common;
        stack->layout.spacing_mm[axis] = (steps[axis] < 0 ? -steps[axis] : steps[axis]) * unit;
    }
}

opr_status opr_tiff_lay_out_imagej(const opr_input *input, opr_tiff_stack *stack, TIFF *tiff,
                                   opr_text description, opr_error *err)
{
    int64_t *count = stack->layout.count, images = (int64_t)stack->page_count;
    count[OPR_TIFF_Z] = 0;
    OPR_TRY(get_count(description, "images", &images, err));
    OPR_TRY(get_count(description, "slices", &count[OPR_TIFF_Z], err));
    OPR_TRY(get_count(description, "channels", &count[OPR_TIFF_C], err));
    OPR_TRY(get_count(description, "frames", &count[OPR_TIFF_T], err));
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
    set_spacing(input, stack, tiff, description);
    return OPR_OK;
}
