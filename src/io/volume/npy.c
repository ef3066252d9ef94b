// NumPy's .npy: a Python dictionary that describes the array after it.
#include "io/formats.h"
#include "io/volume/adapt.h"
#include "io/volume/payload.h"

enum { MAX_DIMENSIONS = 5, MAX_HEADER_BYTES = 1 << 20, MAX_LAST_CHANNELS = 4 };

typedef struct array {
    opr_type type;
    bool half, big_endian, fortran;
    int dimensions;
    int64_t shape[MAX_DIMENSIONS];
} array;

bool opr_npy_sniff(const opr_input *input)
{
    return !memcmp(input->head, "\x93NUMPY", 6);
}

// Finds all that follows the key's colon.
static opr_status find_value(opr_text text, const char *key, opr_text *value, opr_error *err)
{
    for (opr_text before; opr_text_split(&text, ':', &before);) {
        before = opr_text_trim(before);
        if ((opr_text_drop(&before, "'") || opr_text_drop(&before, "\"")) &&
            opr_text_drop(&before, key)) {
            *value = opr_text_trim(text);
            return OPR_OK;
        }
    }
    return OPR_FAIL(err, OPR_ERR_FORMAT, "the header lacks '%s'" OPR_AGAIN, key);
}

static opr_status parse_type(opr_text value, array *out, opr_error *err)
{
    static const opr_type_names names = {
        [OPR_U8] = "u1 b1 ?", [OPR_I8] = "i1",  [OPR_U16] = "u2 f2", [OPR_I16] = "i2",
        [OPR_U32] = "u4",     [OPR_I32] = "i4", [OPR_U64] = "u8",    [OPR_I64] = "i8",
        [OPR_F32] = "f4",     [OPR_F64] = "f8",
    };
    opr_text name;
    if (!opr_text_skip(&value, "'") && !opr_text_skip(&value, "\""))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "holds a structured array, which is not supported; save one field of it");
    opr_text_split(&value, value.at[-1], &name);
    out->big_endian = opr_text_skip(&name, ">");
    if (!out->big_endian && !opr_text_skip(&name, "<")) {
        out->big_endian = OPR_HOST_BIG_ENDIAN;
        if (!opr_text_skip(&name, "|"))
            opr_text_skip(&name, "=");
    }
    // Case matters here: U2 is a string.
    const int kind = opr_text_size(name) ? *name.at : 0;
    out->type = kind == opr_lower(kind) ? opr_type_named(name, names) : 0;
    out->half = opr_text_is(name, "f2");
    if (out->type)
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "holds %s of type '%.*s', which are not supported; save real numbers, for "
                    "example with astype('float32')",
                    kind == 'c'   ? "complex numbers"
                    : kind == 'O' ? "Python objects"
                                  : "values",
                    OPR_QUOTE(name));
}

static opr_status parse_shape(opr_text value, array *out, opr_error *err)
{
    opr_text list, item;
    if (!opr_text_skip(&value, "(") || !opr_text_split(&value, ')', &list))
        return opr_text_unexpected(value, "a shape in brackets", err);
    for (list = opr_text_trim(list); opr_text_size(list); out->dimensions++) {
        opr_text_split(&list, ',', &item);
        item = opr_text_trim(item);
        opr_text_drop(&item, "L"); // as Python 2 wrote long integers
        if (!opr_parse_integer(item, &out->shape[out->dimensions % MAX_DIMENSIONS]))
            return opr_text_unexpected(item, "a whole number", err);
    }
    if (out->dimensions < 2 || out->dimensions > MAX_DIMENSIONS)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "holds a %d-dimensional array; reshape it to 2 to 5 dimensions",
                        out->dimensions);
    return OPR_OK;
}

static opr_status parse_dictionary(opr_text text, array *out, opr_error *err)
{
    opr_text value;
    OPR_TRY(find_value(text, "descr", &value, err));
    OPR_TRY(parse_type(value, out, err));
    OPR_TRY(find_value(text, "fortran_order", &value, err));
    out->fortran = opr_text_skip(&value, "True");
    if (!out->fortran && !opr_text_skip(&value, "False"))
        return opr_text_unexpected(value, "True or False", err);
    OPR_TRY(find_value(text, "shape", &value, err));
    return parse_shape(value, out, err);
}

static opr_status read_header(const opr_input *input, array *out, uint64_t *end, opr_error *err)
{
    if (!opr_npy_sniff(input) || input->file.size < 12)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "does not start as a NumPy file does" OPR_AGAIN);
    const int version = (uint8_t)input->head[6];
    if (version < 1 || version > 3)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "is of .npy version %d, which is not supported; save it as version 1 to 3",
                        version);
    const size_t start = version == 1 ? 10 : 12;
    const size_t size = opr_unpack(input->head + 8, start - 8, false);
    if (size > MAX_HEADER_BYTES)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "claims a header of %zu bytes" OPR_AGAIN, size);
    char *bytes = NULL;
    *end = start + size;
    OPR_TRY(opr_file_load(&input->file, *end, &bytes, err));
    const opr_status status = parse_dictionary(opr_text_of(bytes + start, size), out, err);
    free(bytes);
    return status;
}

// The file does not name its axes, so this follows the conventions of scikit-image and OME.
static const char *name_axes(const array *stored)
{
    if (stored->dimensions < 4)
        return stored->dimensions == 2 ? "yx" : "zyx";
    if (stored->shape[stored->dimensions - 1] <= MAX_LAST_CHANNELS)
        return stored->dimensions == 4 ? "zyxc" : "tzyxc";
    return stored->dimensions == 4 ? "tzyx" : "tczyx";
}

opr_status opr_npy_open(const opr_input *input, const opr_open_params *params,
                        opr_volume_params *header, opr_error *err)
{
    array stored = {0};
    opr_payload payload = {0};
    OPR_TRY(read_header(input, &stored, &payload.start.offset, err));
    const char *axes = params->axes ? params->axes : name_axes(&stored);
    if (strlen(axes) != (size_t)stored.dimensions)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "has %d axes, but \"%s\" names %zu; give one letter for each",
                        stored.dimensions, axes, strlen(axes));
    if (stored.dimensions > 3 && !params->axes) {
        opr_header_facts(header)->assumed |= OPR_ASSUMED_AXES;
        opr_input_note(input, "taking its axes as %s, where c is the channel and t the frame",
                       axes);
    }

    // A payload has x, y and z in that order, fastest first. So the spatial axes are read under
    // those names whatever they are, and then renamed.
    static const char letters[] = "xyzct";
    int64_t shape[] = {1, 1, 1, 1, 1};
    char renamed[sizeof letters] = "";
    size_t spatial = 0;
    for (int i = 0; i < stored.dimensions; i++) {
        const int index = stored.fortran ? i : stored.dimensions - 1 - i;
        size_t axis = strcspn(letters, (char[]){axes[index], '\0'});
        if (axis < 3) {
            renamed[spatial] = axes[index];
            axis = spatial++;
        }
        shape[axis] = stored.shape[index];
        payload.order[i] = letters[axis];
    }
    char read_as[sizeof letters] = "";
    memcpy(read_as, letters, spatial);
    memcpy(payload.order + stored.dimensions, letters + spatial, 3 - spatial);
    payload.big_endian = stored.big_endian;
    header->type = stored.type;
    OPR_TRY(opr_header_set_shape(header, shape, err));
    if (axes[stored.dimensions - 1] == 'c')
        opr_header_guess_rgb(header);
    OPR_TRY(opr_payload_attach(&payload, input, header, err));
    OPR_TRY(opr_adapt_axes(header, read_as, renamed, &params->progress, err));
    snprintf(opr_header_draft(header)->axes, sizeof letters, "%s", axes);
    return stored.half ? opr_adapt_halves(header, err) : OPR_OK;
}
