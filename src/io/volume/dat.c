// A .dat file of "Key: value" lines beside raw voxels, in the dialects of OpenQVis, Voreen, Inviwo
// and MegaMol.
#include "io/formats.h"
#include "io/volume/adapt.h"
#include "io/volume/header.h"
#include "io/volume/payload.h"

#include <unistd.h>

typedef enum key {
    DATA_FILE,
    SIZE,
    TYPE,
    SPACING,
    BASIS_X,
    BASIS_Y,
    BASIS_Z,
    CORNER,
    UNIT,
    MODEL,
    CHANNELS,
    FRAMES,
    ORDER,
    SKIP,
    GRID,
    KEY_COUNT,
} key;

static const char *const key_names[KEY_COUNT] = {
    [DATA_FILE] = "ObjectFileName RawFile",
    [SIZE] = "Resolution Dimensions Dimension",
    [TYPE] = "Format",
    [SPACING] = "SliceThickness Spacing",
    [BASIS_X] = "BasisVector1",
    [BASIS_Y] = "BasisVector2",
    [BASIS_Z] = "BasisVector3",
    [CORNER] = "Offset",
    [UNIT] = "Unit",
    [MODEL] = "ObjectModel",
    [CHANNELS] = "Components",
    [FRAMES] = "TimeSteps NumFrames Sequences",
    [ORDER] = "ByteOrder Endianness Endianess",
    [SKIP] = "DataOffset ByteOffset",
    [GRID] = "GridType",
};

// `at` stays NULL for a key that is absent.
static void scan(opr_text text, opr_text values[KEY_COUNT])
{
    for (opr_text line; opr_text_line(&text, &line);) {
        opr_text name = line;
        while (line.at < line.end && *line.at != ':' && *line.at != '=' && !opr_is_space(*line.at))
            line.at++;
        name.end = line.at;
        line = opr_text_trim(line);
        if (!opr_text_skip(&line, ":"))
            opr_text_skip(&line, "=");
        int64_t count = 0;
        // In MegaMol's files "Dimensions" counts the axes.
        if (opr_text_is(name, "Dimensions") && opr_parse_integer(opr_text_trim(line), &count))
            continue;
        for (int i = 0; i < KEY_COUNT; i++)
            if (opr_text_among(name, key_names[i]))
                values[i] = opr_text_trim(line);
    }
}

// TU Wien's data sets share the extension: three 16-bit sizes, and then 16-bit voxels.
static bool has_binary_header(const opr_input *input, int64_t shape[3])
{
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = (int64_t)opr_unpack(input->head + 2 * axis, 2, false);
    return input->file.size == (uint64_t)(6 + 2 * shape[0] * shape[1] * shape[2]);
}

bool opr_dat_sniff(const opr_input *input)
{
    opr_text values[KEY_COUNT] = {0};
    scan(input->text, values);
    return values[DATA_FILE].at && (values[SIZE].at || values[TYPE].at);
}

// Takes `least` to `most` numbers, or none if the key is absent.
static opr_status get_doubles(opr_text value, int least, int most, double *numbers, opr_error *err)
{
    for (int i = 0; value.at && i < most && (i < least || opr_text_size(value)); i++)
        OPR_TRY(opr_text_double(&value, &numbers[i], err));
    return OPR_OK;
}

static opr_status get_integers(opr_text value, int least, int most, int64_t *numbers,
                               opr_error *err)
{
    for (int i = 0; value.at && i < most && (i < least || opr_text_size(value)); i++)
        OPR_TRY(opr_text_integer(&value, &numbers[i], err));
    return OPR_OK;
}

static opr_status set_type(opr_text value, int64_t *channels, bool *half, opr_volume_params *header,
                           opr_error *err)
{
    static const opr_type_names names = {
        [OPR_U8] = "UCHAR UINT8 BYTE UBYTE UNSIGNED_CHAR UNSIGNED_BYTE",
        [OPR_I8] = "CHAR INT8",
        [OPR_U16] = "USHORT UINT16 USHORT_12 UNSIGNED_SHORT HALF FLOAT16",
        [OPR_I16] = "SHORT INT16",
        [OPR_U32] = "UINT UINT32 UNSIGNED_INT",
        [OPR_I32] = "INT INT32",
        [OPR_U64] = "ULONG UINT64",
        [OPR_I64] = "LONG INT64",
        [OPR_F32] = "FLOAT FLOAT32",
        [OPR_F64] = "DOUBLE FLOAT64",
    };
    opr_text name;
    opr_text_word(&value, &name);
    if (opr_text_skip(&name, "Vec") && opr_text_size(name) && opr_is_digit(*name.at))
        *channels = *name.at++ - '0';
    *half = opr_text_among(name, "HALF FLOAT16");
    header->type = opr_type_named(name, names);
    return header->type ? OPR_OK : opr_text_unexpected(name, "a type such as USHORT", err);
}

static opr_status set_shape(const opr_text *values, bool *half, opr_volume_params *header,
                            opr_error *err)
{
    static const char *const models[] = {"I", "LA", "RGB", "RGBA"};
    int64_t shape[] = {1, 1, 1, 1, 1};
    for (int i = 0; values[MODEL].at && i < (int)OPR_COUNT(models); i++)
        if (opr_text_is(values[MODEL], models[i]))
            shape[3] = i + 1;
    OPR_TRY(set_type(values[TYPE], &shape[3], half, header, err));
    OPR_TRY(get_integers(values[SIZE], 2, 3, shape, err));
    OPR_TRY(get_integers(values[CHANNELS], 1, 1, &shape[3], err));
    OPR_TRY(get_integers(values[FRAMES], 1, 1, &shape[4], err));
    header->is_rgb = shape[3] >= 3 && values[MODEL].at && opr_text_among(values[MODEL], "RGB RGBA");
    return opr_header_set_shape(header, shape, err);
}

static opr_status set_geometry(const opr_input *input, const opr_text *values,
                               opr_volume_params *header, opr_error *err)
{
    if (values[GRID].at && !opr_text_among(values[GRID], "EQUIDISTANT CARTESIAN UNIFORM"))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has a grid of type %.*s, which is not supported; resample it evenly",
                        OPR_QUOTE(values[GRID]));
    double spacing[3] = {0}, *m = header->index_to_lps;
    OPR_TRY(get_doubles(values[SPACING], header->size[2] > 1 ? 3 : 2, 3, spacing, err));
    opr_header_set_spacing(header, spacing);
    // Inviwo gives the edges of the whole box, and its corner.
    const bool has_basis = values[BASIS_X].at && values[BASIS_Y].at && values[BASIS_Z].at;
    if (has_basis) {
        OPR_TRY(get_doubles(values[CORNER], 3, 3, m + 12, err));
        for (int axis = 0; axis < 3; axis++) {
            double edge[3] = {0};
            OPR_TRY(get_doubles(values[BASIS_X + axis], 3, 3, edge, err));
            for (int row = 0; row < 3; row++) {
                m[4 * axis + row] = edge[row] / (double)header->size[axis];
                m[12 + row] += (m[4 * axis + row] - (values[CORNER].at ? 0 : edge[row])) / 2;
            }
        }
    }
    const double unit = values[UNIT].at ? opr_header_take_unit(input, values[UNIT], header) : 1;
    opr_header_scale_world(header, unit, unit, unit);
    bool stated[3];
    for (int axis = 0; axis < 3; axis++)
        stated[axis] = has_basis || opr_is_spacing(spacing[axis]);
    opr_header_state_geometry(header, stated, has_basis);
    return OPR_OK;
}

// Scanners write the path that the file had on their own disk, so also look beside the header.
static opr_status name_file(const opr_input *input, opr_text name, opr_paths *files, opr_error *err)
{
    if (opr_text_skip(&name, "\""))
        opr_text_drop(&name, "\"");
    if (!opr_text_size(name))
        return opr_text_unexpected(name, "the name of a data file", err);
    OPR_TRY(opr_paths_add(files, input->path, name, err));
    opr_text base = name;
    for (const char *c = name.at; c + 1 < name.end; c++)
        if (*c == '/' || *c == '\\')
            base.at = c + 1;
    if (base.at == name.at || access(files->items[0], F_OK) == 0)
        return OPR_OK;
    opr_paths_free(files);
    OPR_TRY(opr_paths_add(files, input->path, base, err));
    opr_input_note(input, "\"%.*s\" is not there; looking beside the header", OPR_QUOTE(name));
    return OPR_OK;
}

static opr_status locate_data(const opr_input *input, const opr_text *values, opr_payload *payload,
                              opr_error *err)
{
    const opr_text order = values[ORDER];
    payload->big_endian = order.at && opr_text_among(order, "big bigendian big_endian big-endian");
    if (order.at && !payload->big_endian &&
        !opr_text_among(order, "little littleendian little_endian little-endian"))
        return opr_text_unexpected(order, "LittleEndian or BigEndian", err);
    OPR_TRY(get_integers(values[SKIP], 1, 1, &payload->skip, err));
    if (payload->skip < 0)
        return opr_text_unexpected(values[SKIP], "a count of bytes", err);
    opr_text name = values[DATA_FILE];
    OPR_TRY(name_file(input, name, &payload->files, err));
    opr_text_drop(&name, "\"");
    payload->encoding = opr_text_drop(&name, ".gz") ? OPR_ENCODING_DEFLATE : OPR_ENCODING_RAW;
    return OPR_OK;
}

static opr_status open_text(const opr_input *input, opr_text text, opr_payload *payload,
                            opr_volume_params *header, opr_error *err)
{
    static const char *const needed[] = {"ObjectFileName", "Resolution", "Format"};
    opr_text values[KEY_COUNT] = {0};
    scan(text, values);
    for (key i = DATA_FILE; i <= TYPE; i++)
        if (!values[i].at)
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "has no %s line; add it, or give the size and type if it is raw data",
                            needed[i]);
    bool half = false;
    OPR_TRY(set_shape(values, &half, header, err));
    OPR_TRY(set_geometry(input, values, header, err));
    OPR_TRY(locate_data(input, values, payload, err));
    OPR_TRY(opr_payload_attach(payload, input, header, err));
    return half ? opr_adapt_halves(header, err) : OPR_OK;
}

opr_status opr_dat_open(const opr_input *input, const opr_open_params *params,
                        opr_volume_params *header, opr_error *err)
{
    opr_payload payload = {.order = "cxyzt"};
    int64_t shape[] = {1, 1, 1, 1, 1};
    if (!opr_dat_sniff(input) && has_binary_header(input, shape)) {
        header->type = OPR_U16;
        payload.skip = 6;
        OPR_TRY(opr_header_set_shape(header, shape, err));
        return opr_payload_attach(&payload, input, header, err);
    }
    if (!opr_dat_sniff(input) && opr_raw_is_named(input))
        return opr_raw_open(input, params, header, err);

    char *bytes = NULL;
    const size_t size = opr_min(input->file.size, 1 << 20);
    opr_text text;
    opr_status status = opr_file_load_text(&input->file, size, &bytes, &text, err);
    if (status == OPR_OK)
        status = open_text(input, text, &payload, header, err);
    opr_paths_free(&payload.files);
    free(bytes);
    return status;
}
