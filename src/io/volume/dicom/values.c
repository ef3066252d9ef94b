// How a file's stored numbers become data values.
#include "io/volume/dicom/tags.h"

void dcm_read_scale(opr_dcm_item *item, bool grouped, dcm_image *image)
{
    opr_dcm_item *transform = dcm_holder(item, grouped, VALUE_TRANSFORM);
    const double slope = dcm_get_number(transform, SLOPE, 0);
    const double dose = dcm_get_number(item, DOSE_SCALING, 0);
    const bool is_for_format_1 = image->file->is_for_format_1;
    if (slope != 0 || dose != 0)
        image->slope =
            (slope != 0 ? slope : 1) * (dose != 0 && !(is_for_format_1 && slope != 0) ? dose : 1);
    dcm_get_numbers(transform, INTERCEPT, &image->intercept, 1);

    // Where a file has both, other programs follow its rescaling.
    opr_dcm_item *mapping = opr_dcm_first(item, REAL_WORLD_MAPPING);
    const double real_slope = dcm_get_number(mapping, REAL_WORLD_SLOPE, 0);
    if (real_slope != 0 && !is_for_format_1 &&
        (image->is_mapped || (image->slope == 1 && image->intercept == 0))) {
        image->slope = real_slope;
        image->intercept = dcm_get_number(mapping, REAL_WORLD_INTERCEPT, 0);
        image->is_mapped = true;
    }
}

// Whether a number of 16 bits is signed depends on the pixels, which a parser may not heed.
static double like_pixels(const dcm_layout *layout, double number)
{
    if (layout->type == OPR_I16 && number > INT16_MAX)
        return number - (UINT16_MAX + 1);
    return layout->type == OPR_U16 && number < 0 ? number + (UINT16_MAX + 1) : number;
}

// The descriptor is the number of entries, the first stored value that has one, and their bits.
static opr_status read_table(opr_dcm_item *item, uint32_t descriptor, uint32_t first_data,
                             size_t planes, dcm_file *file, opr_error *err)
{
    double about[3];
    if (!dcm_get_numbers(item, descriptor, about, 3) || !opr_dcm_has(item, first_data))
        return OPR_FAIL(
            err, OPR_ERR_UNSUPPORTED,
            "has a segmented or incomplete look-up table; export it as RGB or plain values");
    const uint16_t stated = (uint16_t)(int)fmod(about[0], UINT16_MAX + 1);
    const size_t count = stated ? stated : UINT16_MAX + 1;
    dcm_table *table = &file->table;
    *table = (dcm_table){calloc(count * planes, sizeof *table->entries), count, planes,
                         like_pixels(&file->layout, about[1])};
    if (!table->entries)
        return opr_fail_memory(err, count * planes * sizeof *table->entries, "a look-up table");
    uint16_t most = 0;
    for (size_t plane = 0; plane < planes; plane++) {
        size_t length = 0;
        const uint16_t *words = opr_dcm_words(item, first_data + (uint32_t)plane, &length);
        const bool are_bytes = length < count; // two to a word
        if (2 * length < count)
            return OPR_FAIL(err, OPR_ERR_FORMAT, "has a look-up table that is too short" OPR_AGAIN);
        for (size_t i = 0; i < count; i++) {
            const uint16_t entry =
                (uint16_t)(are_bytes ? words[i / 2] >> i % 2 * 8 & 0xff : words[i]);
            table->entries[i * planes + plane] = entry;
            most = entry > most ? entry : most;
        }
    }
    for (size_t i = 0; i < count * planes && planes == 3 && most > UINT8_MAX; i++)
        table->entries[i] >>= 8;
    return OPR_OK;
}

opr_status dcm_read_values(opr_dcm_item *data, dcm_file *file, opr_error *err)
{
    const dcm_layout *layout = &file->layout;
    file->is_labels = dcm_is_among(data, SEGMENTATION_TYPE, "LABELMAP");
    if (dcm_is_among(data, SEGMENTATION_TYPE, "BINARY FRACTIONAL") && layout->type == OPR_U8 &&
        layout->samples == 1 && !file->is_for_format_1) {
        file->is_labels = true;
        file->segment_top = dcm_is_among(data, SEGMENTATION_TYPE, "BINARY")
                                ? 1
                                : fmax(dcm_get_count(data, FRACTION_TOP, UINT8_MAX), 1);
    }
    double value = 0;
    file->has_padding = layout->samples == 1 && !file->is_labels &&
                        (dcm_get_numbers(data, PADDING, &value, 1) ||
                         dcm_get_numbers(data, FLOAT_PADDING, &value, 1));
    const double a = like_pixels(layout, value),
                 b = like_pixels(layout, dcm_get_number(data, PADDING_LIMIT, value));
    file->padding[0] = fmin(a, b);
    file->padding[1] = fmax(a, b);
    if (file->is_for_format_1 || file->is_labels || layout->samples > 1)
        return OPR_OK;
    char model[DCM_UID_BYTES];
    opr_dcm_text(data, PHOTOMETRIC, model, sizeof model);
    if (opr_text_is(opr_text_string(model), "PALETTE COLOR"))
        return read_table(data, PALETTE_DESCRIPTOR, PALETTE_RED, 3, file, err);
    opr_dcm_item *table = opr_dcm_first(data, MODALITY_LUT);
    return table ? read_table(table, LUT_DESCRIPTOR, LUT_DATA, 1, file, err) : OPR_OK;
}
