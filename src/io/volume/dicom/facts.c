// What a series says of its content, from the file of its first image.
#include "io/transfer/color_space.h"
#include "io/volume/dicom/tags.h"

// The shared groups, or else the first frame's, or else the file's top.
static opr_dcm_item *first_holder(opr_dcm_item *data, uint32_t group)
{
    opr_dcm_item *found = opr_dcm_first(opr_dcm_first(data, SHARED_GROUPS), group);
    found = found ? found : opr_dcm_first(opr_dcm_first(data, FRAME_GROUPS), group);
    return found ? found : opr_dcm_first(data, group) ? opr_dcm_first(data, group) : data;
}

enum { TEXT_BYTES = 256 };

// Text in another character set than UTF-8 keeps only its ASCII.
static void read_text(opr_dcm_item *data, opr_dcm_item *item, uint32_t tag, char text[TEXT_BYTES])
{
    enum { CHARACTER_SET = 0x00080005 };
    char set[DCM_UID_BYTES];
    opr_dcm_text(item, tag, text, TEXT_BYTES);
    opr_dcm_text(data, CHARACTER_SET, set, sizeof set);
    if (strcmp(set, "ISO_IR 192"))
        dcm_keep_ascii(text);
}

// It lasts as long as the draft.
static const char *text_of(opr_dcm_item *data, opr_dcm_item *item, uint32_t tag,
                           opr_volume_params *header)
{
    char text[TEXT_BYTES];
    read_text(data, item, tag, text);
    return opr_facts_text(header, text, sizeof text);
}

void opr_dicom_offer(const opr_input *input, const dcm_file *file, size_t images, bool is_chosen)
{
    enum { STUDY_DATE = 0x00080020 };
    opr_dcm_file *source = opr_dcm_open(file->path, &(bool){false});
    if (!source)
        return;
    opr_dcm_item *data = opr_dcm_data(source);
    char description[TEXT_BYTES], patient[TEXT_BYTES], date[TEXT_BYTES];
    read_text(data, data, SERIES_DESCRIPTION, description);
    read_text(data, data, PATIENT_NAME, patient);
    read_text(data, data, SERIES_DATE, date);
    if (!*date)
        read_text(data, data, STUDY_DATE, date);
    opr_dcm_close(&source);
    input->offers.hear(input->offers.user, &(opr_offer){true, is_chosen, file->series, description,
                                                        patient, date, images});
}

// DICOM scales CIELAB to 16 bits.
static void take_segments(opr_dcm_item *data, opr_volume_params *header)
{
    for (opr_dcm_item *item = opr_dcm_first(data, SEGMENTS); item; item = opr_dcm_next(item)) {
        double lab[3] = {0}, rgb[3];
        opr_label_facts label = {dcm_get_count(item, SEGMENT_NUMBER, 0),
                                 .has_color = dcm_get_numbers(item, SEGMENT_COLOR, lab, 3),
                                 .name = text_of(data, item, SEGMENT_LABEL, header)};
        opr_lab_to_rgb(
            (double[]){lab[0] * 100 / UINT16_MAX, lab[1] / 257 - 128, lab[2] / 257 - 128}, rgb);
        for (int c = 0; c < 3; c++)
            label.rgb[c] = (float)rgb[c];
        if (label.label)
            opr_facts_add_label(header, label);
    }
}

static opr_content content_of(opr_dcm_item *data, const dcm_image *image)
{
    // Some cone-beam scanners store grey levels from 0, which are no Hounsfield units.
    const opr_type type = image->file->layout.type;
    const bool may_be_hounsfield = type == OPR_I16 || image->intercept < 0;
    return image->file->is_labels                                    ? OPR_CONTENT_LABELS
           : dcm_is_among(data, MODALITY, "CT") && may_be_hounsfield ? OPR_CONTENT_CT
           : dcm_is_among(data, MODALITY, "MR")                      ? OPR_CONTENT_MR
           : dcm_is_among(data, MODALITY, "PT NM")                   ? OPR_CONTENT_PET
           : dcm_is_among(data, MODALITY, "RTDOSE")                  ? OPR_CONTENT_DOSE
                                                                     : OPR_CONTENT_UNKNOWN;
}

static void take_channel(opr_dcm_item *data, const dcm_image *image, opr_volume_params *header)
{
    opr_dcm_item *mapping = image->is_mapped ? first_holder(data, REAL_WORLD_MAPPING) : NULL;
    const char *unit =
        mapping ? text_of(data, opr_dcm_first(mapping, MEASUREMENT_UNITS), CODE_VALUE, header)
        : opr_header_facts(header)->content == OPR_CONTENT_CT ? "HU"
        : dcm_is_among(data, DOSE_UNITS, "GY")                ? "Gy"
        : dcm_is_among(data, PET_UNITS, "BQML")               ? "Bq/ml"
        : dcm_is_among(data, PET_UNITS, "GML")                ? "g/ml"
        : dcm_is_among(data, PET_UNITS, "CNTS")               ? "counts"
                                                              : NULL;
    opr_facts_name_channel(header, 0, text_of(data, mapping, REAL_WORLD_LABEL, header),
                           unit && strcmp(unit, "1") ? unit : NULL);
    opr_dcm_item *window = mapping ? NULL : first_holder(data, FRAME_WINDOW);
    const double centre = dcm_get_number(window, WINDOW_CENTRE, 0),
                 width = dcm_get_number(window, WINDOW_WIDTH, 0);
    opr_facts_set_window(header, 0, centre - width / 2, centre + width / 2);
}

// Takes the first key that rises from each frame to the next.
static void take_times(opr_dcm_item *data, const dcm_stack *stack, opr_volume_params *header)
{
    static const dcm_key clocks[] = {DCM_KEY_TRIGGER, DCM_KEY_REFERENCE_TIME, DCM_KEY_CLOCK};
    const dcm_image *images = stack->images;
    if (images->file && images->file->is_cine)
        opr_facts_set_time_step(header, 0, dcm_get_number(data, FRAME_TIME, 0) / 1000, true);
    for (size_t k = 0; k < OPR_COUNT(clocks) && !opr_header_facts(header)->frame_times; k++) {
        const dcm_key key = clocks[k];
        bool rises = stack->times > 1;
        for (size_t t = 1; t < stack->times; t++)
            rises &= images[t].file && images[t - 1].file &&
                     images[t].keys[key] > images[t - 1].keys[key];
        double *times = rises ? opr_facts_frame_times(header, true) : NULL;
        for (size_t t = 0; times && t < stack->times; t++)
            times[t] = key == DCM_KEY_CLOCK ? images[t].keys[key] - images->keys[key]
                                            : images[t].keys[key] / 1000;
    }
}

opr_status opr_dicom_take_facts(const dcm_stack *stack, opr_volume_params *header, opr_error *err)
{
    const dcm_image *image = dcm_first_image(stack);
    opr_dcm_file *source = opr_dcm_open(image->file->path, &(bool){false});
    if (!source)
        return opr_fail_memory(err, sizeof *image->file, "a DICOM file");
    opr_dcm_item *data = opr_dcm_data(source);
    opr_volume_facts *facts = opr_header_facts(header);
    const bool is_sized = image->spacing[0] > 0;
    const bool has_depth = image->placed ? stack->slice_count > 1 || image->spacing[2] != 0
                                         : is_sized && image->spacing[2] != 0;
    opr_header_state_geometry(header, (bool[]){is_sized, is_sized, has_depth && is_sized},
                              image->placed);
    facts->unit = is_sized ? OPR_UNIT_MM : OPR_UNIT_NONE;
    facts->orientation = image->placed ? OPR_ORIENTATION_ANATOMICAL : OPR_ORIENTATION_PICTURES;
    facts->content = header->is_rgb ? OPR_CONTENT_UNKNOWN : content_of(data, image);
    facts->low_is_bright = dcm_is_among(data, PHOTOMETRIC, "MONOCHROME1");
    facts->description = text_of(data, data, SERIES_DESCRIPTION, header);
    facts->patient = text_of(data, data, PATIENT_NAME, header);
    facts->date = text_of(data, data, SERIES_DATE, header);
    take_channel(data, image, header);
    take_times(data, stack, header);
    if (image->file->is_labels)
        take_segments(data, header);
    opr_dcm_close(&source);
    return OPR_OK;
}
