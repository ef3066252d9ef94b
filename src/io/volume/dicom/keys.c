// The tags that tell apart the images at one position: time, echo, diffusion and so on.
#include "io/volume/dicom/tags.h"

// Vendors' own tags, for classic files, which have no standard place for diffusion.
enum {
    SIEMENS_B_VALUE = 0x0019100C,
    SIEMENS_DIRECTION = 0x0019100E,
    GE_DIRECTION = 0x001910BB, // and the next two
    GE_COMPONENT = 0x0043102F,
    GE_B_VALUE = 0x00431039,
    PHILIPS_B_VALUE = 0x20011003,
    PHILIPS_DIRECTION = 0x200510B0, // and the next two
    PHILIPS_GRADIENT = 0x20051413,
    UIH_B_VALUE = 0x00651009,
    UIH_DIRECTION = 0x00651037,
};

unsigned dcm_spatial_indices(opr_dcm_item *data)
{
    unsigned bits = 0, i = 0;
    for (opr_dcm_item *item = opr_dcm_first(data, DIMENSIONS); item && i < DCM_INDICES;
         item = opr_dcm_next(item), i++)
        bits |= (unsigned)dcm_is_among(item, INDEX_POINTER, "(0020,9057) (0020,0032) (0020,9113)")
                << i;
    return bits;
}

static void read_indices(opr_dcm_item *content, unsigned spatial, double *keys)
{
    char text[256];
    if (!opr_dcm_text(content, INDEX_VALUES, text, sizeof text))
        return;
    opr_text rest = opr_text_string(text);
    double index = 0;
    for (unsigned i = 0; i < DCM_INDICES && dcm_take_number(&rest, &index); i++)
        keys[DCM_KEY_INDEX + i] = spatial >> i & 1 ? 0 : index;
}

// Magnitude comes first. A classic file says which it is among the words of its type.
static void read_component(opr_dcm_item *item, double *key)
{
    static const char *const names[] = {"M MAGNITUDE", "P PHASE", "R REAL", "I IMAGINARY"};
    char text[256];
    if (!opr_dcm_text(item, COMPLEX_COMPONENT, text, sizeof text))
        opr_dcm_text(item, IMAGE_TYPE, text, sizeof text);
    opr_text rest = opr_text_string(text), word;
    while (opr_text_size(rest)) {
        opr_text_split(&rest, '\\', &word);
        for (size_t i = 0; i < OPR_COUNT(names); i++)
            *key = opr_text_among(opr_text_trim(word), names[i]) ? (double)i : *key;
    }
}

static void read_three_tags(opr_dcm_item *item, uint32_t first, double *keys)
{
    for (uint32_t i = 0; i < 3; i++)
        dcm_get_numbers(item, first + i, &keys[i], 1);
}

static void read_private_keys(opr_dcm_item *data, double *keys)
{
    char name[DCM_UID_BYTES];
    opr_dcm_text(data, MANUFACTURER, name, sizeof name);
    opr_text maker = opr_text_string(name);
    if (opr_text_skip(&maker, "Siemens")) {
        dcm_get_numbers(data, SIEMENS_B_VALUE, &keys[DCM_KEY_B_VALUE], 1);
        dcm_get_numbers(data, SIEMENS_DIRECTION, &keys[DCM_KEY_DIRECTION], 3);
    } else if (opr_text_skip(&maker, "Philips")) {
        dcm_get_numbers(data, PHILIPS_B_VALUE, &keys[DCM_KEY_B_VALUE], 1);
        dcm_get_numbers(data, PHILIPS_GRADIENT, &keys[DCM_KEY_GRADIENT], 1);
        read_three_tags(data, PHILIPS_DIRECTION, &keys[DCM_KEY_DIRECTION]);
    } else if (opr_text_skip(&maker, "GE") && dcm_is_among(data, MODALITY, "MR")) {
        keys[DCM_KEY_B_VALUE] = fmod(dcm_get_number(data, GE_B_VALUE, 0), 1e9); // a flag is added
        dcm_get_numbers(data, GE_COMPONENT, &keys[DCM_KEY_COMPONENT], 1);
        read_three_tags(data, GE_DIRECTION, &keys[DCM_KEY_DIRECTION]);
    } else if (opr_text_skip(&maker, "UIH")) {
        dcm_get_numbers(data, UIH_B_VALUE, &keys[DCM_KEY_B_VALUE], 1);
        dcm_get_numbers(data, UIH_DIRECTION, &keys[DCM_KEY_DIRECTION], 3);
    }
}

// From HHMMSS.FFFFFF.
static double seconds_of_day(double time)
{
    return floor(time / 1e4) * 3600 + fmod(floor(time / 100), 100) * 60 + fmod(time, 100);
}

void dcm_read_keys(opr_dcm_item *item, bool grouped, unsigned spatial_indices, dcm_image *image)
{
    static const struct {
        dcm_key key;
        uint32_t classic, group, enhanced;
    } plain[] = {
        {DCM_KEY_TEMPORAL, TEMPORAL_POSITION, FRAME_CONTENT, TEMPORAL_INDEX},
        {DCM_KEY_ECHO, ECHO_NUMBER, MR_ECHO, ECHO_NUMBER},
        {DCM_KEY_ECHO_TIME, ECHO_TIME, MR_ECHO, EFFECTIVE_ECHO_TIME},
        {DCM_KEY_INVERSION, INVERSION_TIME, MR_MODIFIER, INVERSION_TIMES},
        {DCM_KEY_TRIGGER, TRIGGER_TIME, CARDIAC_SYNCHRONIZATION, TRIGGER_DELAY},
        {DCM_KEY_REFERENCE_TIME, FRAME_REFERENCE_TIME, FRAME_CONTENT, FRAME_REFERENCE_TIME},
        {DCM_KEY_B_VALUE, B_VALUE, MR_DIFFUSION, B_VALUE},
        {DCM_KEY_SEGMENT, REFERENCED_SEGMENT, SEGMENT_IDENTIFICATION, REFERENCED_SEGMENT},
        {DCM_KEY_ACQUISITION, ACQUISITION, FRAME_CONTENT, ACQUISITION},
        {DCM_KEY_INSTANCE, INSTANCE_NUMBER, FRAME_CONTENT, INSTANCE_NUMBER},
    };
    double *keys = image->keys;
    if (!item)
        return;
    if (!grouped)
        read_private_keys(item, keys);
    for (size_t i = 0; i < OPR_COUNT(plain); i++)
        dcm_get_numbers(dcm_holder(item, grouped, plain[i].group),
                        grouped ? plain[i].enhanced : plain[i].classic, &keys[plain[i].key], 1);
    opr_dcm_item *diffusion = dcm_holder(item, grouped, MR_DIFFUSION);
    dcm_get_numbers(dcm_holder(diffusion, grouped, DIFFUSION_DIRECTIONS), DIFFUSION_DIRECTION,
                    &keys[DCM_KEY_DIRECTION], 3);
    for (int i = 0; i < 3; i++) // slices of one volume may differ in the last digits
        keys[DCM_KEY_DIRECTION + i] = round(keys[DCM_KEY_DIRECTION + i] * 1e3) / 1e3;
    read_component(dcm_holder(item, grouped, MR_FRAME_TYPE), &keys[DCM_KEY_COMPONENT]);
    if (grouped)
        read_indices(opr_dcm_first(item, FRAME_CONTENT), spatial_indices, keys);
    else if (opr_dcm_has(item, ACQUISITION_TIME))
        keys[DCM_KEY_CLOCK] = seconds_of_day(dcm_get_number(item, ACQUISITION_TIME, 0));
}

void dcm_read_vectors(opr_dcm_item *data, dcm_file *file)
{
    // Energy window, detector, phase, rotation, R-R interval, time slot and time slice.
    static const uint32_t vectors[] = {0x00540010, 0x00540020, 0x00540030, 0x00540050,
                                       0x00540060, 0x00540070, 0x00540100};
    _Static_assert(OPR_COUNT(vectors) <= DCM_INDICES, "each takes the place of an index");
    size_t count = 0;
    bool has_any = false;
    for (size_t v = 0; v < OPR_COUNT(vectors); v++) {
        const uint16_t *numbers = opr_dcm_words(data, vectors[v], &count);
        has_any |= count == file->count;
        for (size_t i = 0; i < count && count == file->count; i++)
            file->images[i].keys[DCM_KEY_INDEX + v] = numbers[i];
    }
    const uint16_t *slices = opr_dcm_words(data, SLICE_VECTOR, &count);
    for (size_t i = 0; i < count && count == file->count; i++)
        file->images[i].slice = slices[i];
    // Without slices, the frames are pictures of the same place.
    file->is_cine = slices ? false : file->is_cine || has_any;
}
