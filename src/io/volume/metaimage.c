// MetaImage: lines of "Key = value", the last of which says where the data lie.
#include "io/formats.h"
#include "io/volume/header.h"
#include "io/volume/payload.h"

enum { MAX_DIMENSIONS = 4 };

typedef enum key {
    OBJECT_TYPE,
    DIMENSIONS,
    SIZE,
    TYPE,
    CHANNELS,
    SPACING,
    ELEMENT_SIZE,
    ORIGIN,
    DIRECTIONS,
    ANATOMY,
    MODALITY,
    UNIT,
    SLOPE,
    INTERCEPT,
    BINARY,
    BIG_ENDIAN_DATA,
    COMPRESSED,
    COMPRESSED_SIZE,
    HEADER_SIZE,
    DATA_FILE,
    KEY_COUNT,
} key;

static const char *const key_names[KEY_COUNT] = {
    [OBJECT_TYPE] = "ObjectType",
    [DIMENSIONS] = "NDims",
    [SIZE] = "DimSize",
    [TYPE] = "ElementType",
    [CHANNELS] = "ElementNumberOfChannels",
    [SPACING] = "ElementSpacing",
    [ELEMENT_SIZE] = "ElementSize",
    [ORIGIN] = "Offset Position Origin",
    [DIRECTIONS] = "TransformMatrix Rotation Orientation",
    [ANATOMY] = "AnatomicalOrientation",
    [MODALITY] = "Modality",
    [UNIT] = "DistanceUnits",
    [SLOPE] = "ElementToIntensityFunctionSlope",
    [INTERCEPT] = "ElementToIntensityFunctionOffset",
    [BINARY] = "BinaryData",
    [BIG_ENDIAN_DATA] = "BinaryDataByteOrderMSB ElementByteOrderMSB",
    [COMPRESSED] = "CompressedData",
    [COMPRESSED_SIZE] = "CompressedDataSize",
    [HEADER_SIZE] = "HeaderSize",
    [DATA_FILE] = "ElementDataFile",
};

typedef struct fields {
    opr_text values[KEY_COUNT]; // `at` is NULL for a key that is absent
    opr_text rest;
    int dimensions;
} fields;

// Stops after the data file's key, and returns whether there was one.
static bool scan(opr_text text, fields *file)
{
    for (opr_text line, name; !file->values[DATA_FILE].at && opr_text_line(&text, &line);)
        if (opr_text_split(&line, '=', &name))
            for (int i = 0; i < KEY_COUNT; i++)
                if (opr_text_among(opr_text_trim(name), key_names[i]))
                    file->values[i] = opr_text_trim(line);
    file->rest = text;
    return file->values[DATA_FILE].at != NULL;
}

bool opr_metaimage_sniff(const opr_input *input)
{
    fields file = {0};
    scan(input->text, &file);
    const char *dimensions = file.values[DIMENSIONS].at;
    return dimensions && !memchr(input->text.at, '\0', (size_t)(dimensions - input->text.at));
}

// The functions that get values leave their defaults in place where the key is absent.

static opr_status check_used_up(opr_text value, opr_error *err)
{
    opr_text word;
    return opr_text_word(&value, &word) ? opr_text_unexpected(word, "the line's end", err) : OPR_OK;
}

static opr_status get_doubles(opr_text value, int count, double *numbers, opr_error *err)
{
    if (!value.at)
        return OPR_OK;
    for (int i = 0; i < count; i++)
        OPR_TRY(opr_text_double(&value, &numbers[i], err));
    opr_text rest = value;
    if (count == 2 && opr_text_double(&rest, &(double){0}, NULL) == OPR_OK)
        value = rest; // some writers give a plane three spacings
    return check_used_up(value, err);
}

static opr_status get_integers(opr_text value, int count, int64_t *numbers, opr_error *err)
{
    if (!value.at)
        return OPR_OK;
    for (int i = 0; i < count; i++)
        OPR_TRY(opr_text_integer(&value, &numbers[i], err));
    return check_used_up(value, err);
}

static opr_status get_flag(opr_text value, bool *flag, opr_error *err)
{
    if (!value.at)
        return OPR_OK;
    *flag = opr_text_among(value, "True T 1");
    if (!*flag && !opr_text_among(value, "False F 0"))
        return opr_text_unexpected(value, "True or False", err);
    return OPR_OK;
}

static opr_status set_type(opr_text value, opr_volume_params *header, opr_error *err)
{
    static const opr_type_names names = {
        [OPR_U8] = "MET_UCHAR",         [OPR_I8] = "MET_CHAR",
        [OPR_I16] = "MET_SHORT",        [OPR_U16] = "MET_USHORT",
        [OPR_I32] = "MET_INT MET_LONG", [OPR_U32] = "MET_UINT MET_ULONG",
        [OPR_I64] = "MET_LONG_LONG",    [OPR_U64] = "MET_ULONG_LONG",
        [OPR_F32] = "MET_FLOAT",        [OPR_F64] = "MET_DOUBLE",
    };
    opr_text name = value;
    opr_text_drop(&name, "_ARRAY");
    header->type = opr_type_named(name, names);
    return header->type ? OPR_OK : opr_text_unexpected(value, "a type such as MET_SHORT", err);
}

static opr_status set_shape(fields *file, opr_volume_params *header, opr_error *err)
{
    const opr_text *values = file->values;
    if (values[OBJECT_TYPE].at && !opr_text_is(values[OBJECT_TYPE], "Image"))
        return opr_text_unexpected(values[OBJECT_TYPE], "the object type Image", err);
    for (key needed = DIMENSIONS; needed <= TYPE; needed++)
        if (!values[needed].at)
            return OPR_FAIL(err, OPR_ERR_FORMAT, "the header lacks %s; add it before %s",
                            key_names[needed], key_names[DATA_FILE]);
    int64_t dimensions = 0, channels = 1, size[MAX_DIMENSIONS] = {1, 1, 1, 1};
    OPR_TRY(get_integers(values[DIMENSIONS], 1, &dimensions, err));
    if (dimensions < 2 || dimensions > MAX_DIMENSIONS)
        return opr_text_unexpected(values[DIMENSIONS], "a count of 2 to 4 dimensions", err);
    file->dimensions = (int)dimensions;
    OPR_TRY(get_integers(values[SIZE], file->dimensions, size, err));
    OPR_TRY(get_integers(values[CHANNELS], 1, &channels, err));
    OPR_TRY(set_type(values[TYPE], header, err));
    OPR_TRY(get_doubles(values[SLOPE], 1, &header->slope, err));
    OPR_TRY(get_doubles(values[INTERCEPT], 1, &header->intercept, err));
    OPR_TRY(opr_header_set_shape(header, (int64_t[]){size[0], size[1], size[2], channels, size[3]},
                                 err));
    opr_header_guess_rgb(header);
    return OPR_OK;
}

// The directions are ITK's, in LPS. VTK, which knows of no patient, writes the identity with the
// letters "???". Letters alone do not move the grid, as in ITK, so only the identity's then hold.
static bool is_anatomical(const fields *file, const double *directions)
{
    const opr_text letters = file->values[ANATOMY];
    const int n = file->dimensions;
    if (!file->values[DIRECTIONS].at)
        return letters.at && opr_text_is(letters, "RAI");
    bool turned = false;
    for (int axis = 0; axis < n; axis++)
        turned |= directions[axis * n + axis] != 1;
    return n > 2 && (turned || !letters.at || !opr_text_is(letters, "???"));
}

static opr_status set_geometry(const opr_input *input, const fields *file,
                               opr_volume_params *header, opr_error *err)
{
    const opr_text *values = file->values;
    const int n = file->dimensions, spatial = n < 3 ? n : 3;
    double spacing[MAX_DIMENSIONS] = {0}, origin[MAX_DIMENSIONS] = {0};
    double directions[MAX_DIMENSIONS * MAX_DIMENSIONS] = {0}; // one axis after another
    for (int axis = 0; axis < n; axis++)
        directions[axis * n + axis] = 1;
    OPR_TRY(get_doubles(values[values[SPACING].at ? SPACING : ELEMENT_SIZE], n, spacing, err));
    OPR_TRY(get_doubles(values[ORIGIN], n, origin, err));
    OPR_TRY(get_doubles(values[DIRECTIONS], n * n, directions, err));

    double *m = header->index_to_lps;
    opr_header_set_spacing(header, spacing);
    for (int axis = 0; axis < spatial; axis++) {
        const double step = m[5 * axis];
        for (int row = 0; row < spatial; row++)
            m[4 * axis + row] = directions[axis * n + row] * step;
        m[12 + axis] = origin[axis];
    }
    const double unit = values[UNIT].at ? opr_header_take_unit(input, values[UNIT], header) : 1;
    opr_header_scale_world(header, unit, unit, unit);
    opr_header_assume_mm(header);
    if (is_anatomical(file, directions))
        opr_header_facts(header)->orientation = OPR_ORIENTATION_ANATOMICAL;
    const bool stated[] = {opr_is_spacing(spacing[0]), opr_is_spacing(spacing[1]),
                           opr_is_spacing(spacing[2])};
    opr_header_state_geometry(header, stated, values[ORIGIN].at || values[DIRECTIONS].at);
    return OPR_OK;
}

// HeaderSize counts from the start of the data file; -1 puts the data at its end.
static opr_status apply_header_size(const opr_input *input, const fields *file,
                                    opr_payload *payload, opr_error *err)
{
    const opr_text value = file->values[HEADER_SIZE];
    int64_t size = 0, compressed_size = 0;
    OPR_TRY(get_integers(value, 1, &size, err));
    OPR_TRY(get_integers(file->values[COMPRESSED_SIZE], 1, &compressed_size, err));
    if (size < -1 || (size > 0 && (uint64_t)size < payload->start.offset))
        return opr_text_unexpected(value, "-1 or the offset of the data", err);
    if (size > 0)
        payload->start.offset = (uint64_t)size;
    if (size == -1 && payload->encoding == OPR_ENCODING_RAW)
        payload->skip = OPR_SKIP_TO_END;
    if (size == -1 && payload->encoding == OPR_ENCODING_DEFLATE && compressed_size > 0 &&
        payload->files.count <= 1) {
        opr_file data;
        const char *path = payload->files.count ? payload->files.items[0] : input->path;
        OPR_TRY(opr_blame(path, opr_file_open(path, &data, err), err));
        opr_file_close(&data);
        payload->start.offset = data.size - opr_min((uint64_t)compressed_size, data.size);
    }
    return OPR_OK;
}

static opr_status locate_data(const opr_input *input, const fields *file, int64_t slices,
                              opr_payload *payload, opr_error *err)
{
    const opr_text *values = file->values;
    bool binary = true, compressed = false;
    OPR_TRY(get_flag(values[BINARY], &binary, err));
    OPR_TRY(get_flag(values[COMPRESSED], &compressed, err));
    OPR_TRY(get_flag(values[BIG_ENDIAN_DATA], &payload->big_endian, err));
    payload->encoding = compressed ? OPR_ENCODING_DEFLATE
                        : binary   ? OPR_ENCODING_RAW
                                   : OPR_ENCODING_TEXT;
    if (opr_text_is(values[DATA_FILE], "LOCAL"))
        OPR_TRY(opr_payload_follow_header(payload, input, file->rest, err));
    else
        OPR_TRY(opr_payload_name_files(payload, input, values[DATA_FILE], file->rest, slices, err));
    return apply_header_size(input, file, payload, err);
}

static opr_status describe(const opr_input *input, opr_text text, opr_payload *payload,
                           opr_volume_params *header, opr_error *err)
{
    fields file = {0};
    if (!scan(text, &file))
        return OPR_FAIL(
            err, OPR_ERR_FORMAT,
            "has no ElementDataFile line, so it is cut short or no MetaImage" OPR_AGAIN);
    OPR_TRY(set_shape(&file, header, err));
    OPR_TRY(set_geometry(input, &file, header, err));
    opr_header_guess_vectors(header);
    if (file.values[MODALITY].at && opr_text_is(file.values[MODALITY], "MET_MOD_MR"))
        opr_header_facts(header)->content = OPR_CONTENT_MR;
    const int64_t slices = file.dimensions == 4 ? header->frames : header->size[2];
    *payload = (opr_payload){.order = "cxyzt"};
    return locate_data(input, &file, slices, payload, err);
}

opr_status opr_metaimage_open(const opr_input *input, const opr_open_params *params,
                              opr_volume_params *header, opr_error *err)
{
    (void)params;
    return opr_payload_open_described(input, describe, header, err);
}
