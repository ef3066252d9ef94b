// Turns the tags of one file into a layout, and a place and a scale for each image.
#include "base/vector.h"
#include "io/volume/dicom/dicom.h"

#include <math.h>

enum {
    TRANSFER_SYNTAX = 0x00020010,
    DIRECTORY_RECORDS = 0x00041220,
    IMAGE_TYPE = 0x00080008,
    SOP_CLASS = 0x00080016,
    SOP_INSTANCE = 0x00080018,
    SERIES_DESCRIPTION = 0x0008103E,
    SLICE_THICKNESS = 0x00180050,
    ECHO_NUMBER = 0x00180086,
    SLICE_SPACING = 0x00180088,
    FRAME_TIME = 0x00181063,
    FRAME_TIMES = 0x00181065,
    IMAGER_SPACING = 0x00181164,
    SERIES_UID = 0x0020000E,
    SERIES_NUMBER = 0x00200011,
    ACQUISITION = 0x00200012,
    INSTANCE_NUMBER = 0x00200013,
    POSITION = 0x00200032,
    ORIENTATION = 0x00200037,
    TEMPORAL_POSITION = 0x00200100,
    FRAME_CONTENT = 0x00209111,
    PLANE_POSITION = 0x00209113,
    PLANE_ORIENTATION = 0x00209116,
    TEMPORAL_INDEX = 0x00209128,
    SAMPLES = 0x00280002,
    PHOTOMETRIC = 0x00280004,
    PLANAR = 0x00280006,
    FRAMES = 0x00280008,
    ROWS = 0x00280010,
    COLUMNS = 0x00280011,
    PIXEL_SPACING = 0x00280030,
    BITS_ALLOCATED = 0x00280100,
    BITS_STORED = 0x00280101,
    HIGH_BIT = 0x00280102,
    SIGNED = 0x00280103,
    INTERCEPT = 0x00281052,
    SLOPE = 0x00281053,
    MODALITY_LUT = 0x00283000,
    PIXEL_MEASURES = 0x00289110,
    VALUE_TRANSFORM = 0x00289145,
    DETECTORS = 0x00540022,
    FRAME_OFFSETS = 0x3004000C,
    DOSE_SCALING = 0x3004000E,
    SHARED_GROUPS = 0x52009229,
    FRAME_GROUPS = 0x52009230,
};

static bool take_number(opr_text *text, double *value)
{
    opr_text word;
    opr_text_split(text, '\\', &word);
    return opr_parse_double(opr_text_trim(word), value) && fabs(*value) < 1e30;
}

// Leaves `values` alone unless all are there.
static bool get_numbers(opr_dcm_item *item, uint32_t tag, double *values, size_t count)
{
    char text[256];
    double found[6];
    if (!opr_dcm_text(item, tag, text, sizeof text))
        return false;
    // Some writers use their locale's decimal comma, against the standard.
    for (char *comma = text; (comma = strchr(comma, ','));)
        *comma = '.';
    opr_text rest = opr_text_string(text);
    for (size_t i = 0; i < count; i++)
        if (!take_number(&rest, &found[i]))
            return false;
    memcpy(values, found, count * sizeof *values);
    return true;
}

static double get_number(opr_dcm_item *item, uint32_t tag, double otherwise)
{
    get_numbers(item, tag, &otherwise, 1);
    return otherwise;
}

static unsigned get_count(opr_dcm_item *item, uint32_t tag, unsigned otherwise)
{
    const double value = get_number(item, tag, otherwise);
    return value >= 0 && value <= INT32_MAX ? (unsigned)value : 0;
}

// ---- Layout ----

static opr_status find_codec(opr_dcm_item *meta, dcm_codec *codec, opr_error *err)
{
    static const char *const endings[] = {[DCM_NATIVE] = ".1 .2",
                                          [DCM_DEFLATED] = ".1.99",
                                          [DCM_RLE] = ".5",
                                          [DCM_JPEG] =
                                              ".4.50 .4.51 .4.53 .4.55 .4.57 .4.70 .4.80 .4.81",
                                          [DCM_JPEG_2000] = ".4.90 .4.91 .4.201 .4.202 .4.203"};
    char uid[DCM_UID_BYTES];
    opr_dcm_text(meta, TRANSFER_SYNTAX, uid, sizeof uid);
    opr_text ending = opr_text_string(uid);
    const bool standard = opr_text_skip(&ending, "1.2.840.10008.1.2");
    *codec = DCM_NATIVE;
    if (!opr_text_size(ending))
        return OPR_OK;
    for (size_t i = 0; standard && i < OPR_COUNT(endings); i++)
        if (opr_text_among(ending, endings[i])) {
            *codec = (dcm_codec)i;
            return OPR_OK;
        }
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "has the transfer syntax %s, which is not supported; export it uncompressed",
                    uid);
}

static opr_status read_bits(opr_dcm_item *data, dcm_layout *layout, opr_error *err)
{
    const unsigned bits = get_count(data, BITS_ALLOCATED, 0);
    const bool is_signed = get_count(data, SIGNED, 0);
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has samples of %u bits; export it with 8, 16 or 32", bits);
    layout->type = bits == 8    ? (is_signed ? OPR_I8 : OPR_U8)
                   : bits == 16 ? (is_signed ? OPR_I16 : OPR_U16)
                   : bits == 32 ? (is_signed ? OPR_I32 : OPR_U32)
                                : OPR_F64;
    const unsigned stored = layout->bits_stored = get_count(data, BITS_STORED, bits);
    if (!stored || stored > bits)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "claims to store %u bits in %u" OPR_AGAIN, stored,
                        bits);
    // JPEG decoders return the value in the low bits, so High Bit applies only to raw and RLE data.
    const unsigned top = get_count(data, HIGH_BIT, 0) + 1;
    layout->low_bit = layout->codec < DCM_JPEG && top > stored && top <= bits ? top - stored : 0;
    return OPR_OK;
}

static opr_status read_colour(opr_dcm_item *data, dcm_file *file, opr_error *err)
{
    dcm_layout *layout = &file->layout;
    char name[DCM_UID_BYTES];
    opr_dcm_text(data, PHOTOMETRIC, name, sizeof name);
    const opr_text model = opr_text_string(name);
    const bool is_native = layout->codec <= DCM_DEFLATED, is_colour = layout->samples == 3;
    layout->ybr = is_colour && opr_text_among(model, "YBR_FULL YBR_FULL_422");
    layout->half_chroma = layout->ybr && is_native && opr_text_is(model, "YBR_FULL_422");
    layout->planar = is_colour && is_native && !layout->half_chroma && get_count(data, PLANAR, 0);
    if (opr_text_is(model, "MONOCHROME1"))
        file->caveat = "low values are meant to look bright (MONOCHROME1); they are not inverted";
    if (opr_text_is(model, "PALETTE COLOR"))
        file->caveat = "the palette is not applied; the values are its indices";
    if (opr_dcm_first(data, MODALITY_LUT))
        file->caveat = "the modality look-up table is not applied; the values are as stored";
    if (layout->samples == 1 || (is_colour && opr_text_among(model, "RGB YBR_ICT YBR_RCT")) ||
        (layout->ybr && layout->type == OPR_U8 && !(layout->half_chroma && layout->columns % 2)))
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "has %zu samples a pixel in the colour model \"%s\"; export it as grey or RGB",
                    layout->samples, name);
}

static opr_status read_layout(opr_dcm_file *source, dcm_file *file, opr_error *err)
{
    opr_dcm_item *data = opr_dcm_data(source);
    dcm_layout *layout = &file->layout;
    layout->columns = get_count(data, COLUMNS, 0);
    layout->rows = get_count(data, ROWS, 0);
    layout->samples = get_count(data, SAMPLES, 1);
    if (!layout->columns || !layout->rows || (layout->columns | layout->rows) > UINT16_MAX)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "claims images of %zu x %zu pixels" OPR_AGAIN,
                        layout->columns, layout->rows);
    char type[256];
    opr_dcm_text(data, IMAGE_TYPE, type, sizeof type);
    if (strstr(type, "\\MOSAIC"))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "is a Siemens mosaic; convert the series to NIfTI with dcm2niix");
    OPR_TRY(find_codec(opr_dcm_meta(source), &layout->codec, err));
    OPR_TRY(read_bits(data, layout, err));
    OPR_TRY(read_colour(data, file, err));
    if (dcm_image_bytes(layout) > INT32_MAX)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "claims an image of over 2 GiB" OPR_AGAIN);
    return OPR_OK;
}

// ---- Geometry and scale ----

// A classic file has these tags at its top, and an enhanced one in functional groups.
static opr_dcm_item *holder(opr_dcm_item *item, bool grouped, uint32_t group)
{
    return grouped ? opr_dcm_first(item, group) : item;
}

// Overrides what `item` states.
static void read_plane(opr_dcm_item *item, bool grouped, dcm_image *image)
{
    image->placed |=
        get_numbers(holder(item, grouped, PLANE_POSITION), POSITION, image->position, 3);
    get_numbers(holder(item, grouped, PLANE_ORIENTATION), ORIENTATION, image->orientation, 6);

    opr_dcm_item *measures = holder(item, grouped, PIXEL_MEASURES);
    double pair[2];
    if ((get_numbers(measures, PIXEL_SPACING, pair, 2) ||
         get_numbers(measures, IMAGER_SPACING, pair, 2)) &&
        pair[0] > 0 && pair[1] > 0) {
        image->spacing[0] = pair[1]; // the distance between rows comes first
        image->spacing[1] = pair[0];
    }
    const double step = get_number(measures, SLICE_SPACING, 0);
    image->spacing[2] = step != 0 ? step : get_number(measures, SLICE_THICKNESS, image->spacing[2]);

    opr_dcm_item *transform = holder(item, grouped, VALUE_TRANSFORM);
    const double slope = get_number(transform, SLOPE, 0);
    image->slope = slope != 0 ? slope : image->slope;
    get_numbers(transform, INTERCEPT, &image->intercept, 1);
    get_numbers(holder(item, grouped, FRAME_CONTENT), grouped ? TEMPORAL_INDEX : TEMPORAL_POSITION,
                &image->order[0], 1);
}

// RT dose and nuclear medicine files give only the first frame's position. The others are offset
// from it along the normal.
static opr_status spread_frames(opr_dcm_item *data, dcm_file *file, opr_error *err)
{
    const size_t size = 24 * file->count + 256;
    char *text = malloc(size);
    if (!text)
        return opr_fail_memory(err, size, "the frames' positions");
    const bool listed = opr_dcm_text(data, FRAME_OFFSETS, text, size);
    opr_text offsets = opr_text_string(text);
    bool complete = true;
    double first = 0;
    for (size_t i = 0; i < file->count && complete; i++) {
        dcm_image *image = &file->images[i];
        double offset = (double)i * (image->spacing[2] != 0 ? image->spacing[2] : 1);
        complete = !listed || take_number(&offsets, &offset);
        first = i ? first : offset;
        double normal[3];
        cross(image->orientation, image->orientation + 3, normal);
        advance(image->position, normal, offset - first, image->position);
    }
    free(text);
    return complete ? OPR_OK
                    : OPR_FAIL(err, OPR_ERR_FORMAT, "has fewer offsets than frames" OPR_AGAIN);
}

static opr_status read_planes(opr_dcm_item *data, dcm_file *file, opr_error *err)
{
    dcm_image common = {.file = file,
                        .orientation = {1, 0, 0, 0, 1, 0},
                        .slope = get_number(data, DOSE_SCALING, 1),
                        .order = {0, get_number(data, ECHO_NUMBER, 0),
                                  get_number(data, ACQUISITION, 0),
                                  get_number(data, INSTANCE_NUMBER, 0)}};
    read_plane(opr_dcm_first(data, DETECTORS), false, &common);
    read_plane(data, false, &common);
    read_plane(opr_dcm_first(data, SHARED_GROUPS), true, &common);
    opr_dcm_item *groups = opr_dcm_first(data, FRAME_GROUPS);
    const bool enhanced = groups != NULL;
    for (size_t i = 0; i < file->count; i++, groups = opr_dcm_next(groups)) {
        if (enhanced && !groups)
            return OPR_FAIL(err, OPR_ERR_FORMAT, "describes only %zu of its %zu frames" OPR_AGAIN,
                            i, file->count);
        common.frame = i;
        common.offset = file->images[i].offset;
        common.size = file->images[i].size;
        file->images[i] = common;
        read_plane(groups, true, &file->images[i]);
    }
    if (enhanced || file->count == 1)
        return OPR_OK;
    file->is_cine = get_number(data, FRAME_TIME, 0) > 0 || opr_dcm_has(data, FRAME_TIMES);
    return common.placed && !file->is_cine ? spread_frames(data, file, err) : OPR_OK;
}

// ---- Files ----

static void keep_ascii(char *text)
{
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}

static void read_identity(opr_dcm_item *data, dcm_file *file)
{
    opr_dcm_text(data, SERIES_UID, file->series, sizeof file->series);
    opr_dcm_text(data, SOP_INSTANCE, file->instance, sizeof file->instance);
    opr_dcm_text(data, SOP_CLASS, file->sop_class, sizeof file->sop_class);
    opr_dcm_text(data, SERIES_DESCRIPTION, file->title, sizeof file->title);
    keep_ascii(file->title);  // it may be in any character set
    keep_ascii(file->series); // it goes into scene files, even if it is damaged
    file->series_number = get_number(data, SERIES_NUMBER, NAN);
}

static opr_status describe(opr_dcm_file *source, bool intact, dcm_file *file, opr_error *err)
{
    opr_dcm_item *data = opr_dcm_data(source);
    const bool has_rows = opr_dcm_has(data, ROWS);
    if (opr_dcm_has(data, DIRECTORY_RECORDS))
        return OPR_OK;
    // In a truncated file the UID may be incomplete, so it is trusted only if a later tag follows.
    if (intact || has_rows)
        read_identity(data, file);
    if (!intact || (!has_rows && !*file->series))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "has a DICOM header that is cut or damaged" OPR_AGAIN);
    if (!has_rows)
        return OPR_OK;
    OPR_TRY(read_layout(source, file, err));
    OPR_TRY(opr_dicom_locate(source, get_count(data, FRAMES, 1), file, err));
    return read_planes(data, file, err);
}

opr_status opr_dicom_describe(dcm_file *file, opr_error *err)
{
    opr_file readable;
    OPR_TRY(opr_file_open(file->path, &readable, err));
    opr_file_close(&readable);
    bool intact = false;
    opr_dcm_file *source = opr_dcm_open(file->path, &intact);
    if (!source)
        return opr_fail_memory(err, readable.size, "a DICOM file");
    const opr_status status = describe(source, intact, file, err);
    opr_dcm_close(&source);
    if (status != OPR_OK)
        file->count = 0;
    return status;
}
