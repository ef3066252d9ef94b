// NumPy's .npy is a Python dictionary that describes the array after it, and .npz a ZIP of those.
#include "io/common/archive.h"
#include "io/formats.h"
#include "io/volume/adapt.h"
#include "io/volume/axes.h"
#include "io/volume/choice.h"
#include "io/volume/payload.h"

enum { MAX_DIMENSIONS = 5, MAX_HEADER_BYTES = 1 << 20 };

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

// Finds where the dictionary lies, from the first 12 bytes.
static opr_status find_header(const char *head, uint64_t file_size, size_t *start, size_t *end,
                              opr_error *err)
{
    if (file_size < 12 || memcmp(head, "\x93NUMPY", 6))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "does not start as a NumPy file does" OPR_AGAIN);
    const int version = (uint8_t)head[6];
    if (version < 1 || version > 3)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "is of .npy version %d, which is not supported; save it as version 1 to 3",
                        version);
    *start = version == 1 ? 10 : 12;
    const size_t size = opr_unpack(head + 8, *start - 8, false);
    if (size > MAX_HEADER_BYTES)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "claims a header of %zu bytes" OPR_AGAIN, size);
    *end = *start + size;
    return OPR_OK;
}

static opr_status attach(const opr_input *input, const opr_open_params *params, const array *stored,
                         opr_payload *payload, opr_volume_params *header, opr_error *err)
{
    const char *axes = opr_guess_axes(stored->dimensions, stored->shape);
    OPR_TRY(opr_choose_axes(input, params, &axes, true, header, err));
    const opr_axis_plan plan = opr_plan_axes(axes, stored->shape, stored->fortran);
    for (int i = 0; i < stored->dimensions; i++)
        payload->order[i] = plan.read_as[stored->fortran ? i : stored->dimensions - 1 - i];
    if (!strchr(payload->order, 'z'))
        payload->order[stored->dimensions] = 'z';
    payload->big_endian = stored->big_endian;
    header->type = stored->type;
    OPR_TRY(opr_header_set_shape(header, plan.shape, err));
    OPR_TRY(opr_payload_attach(payload, input, header, err));
    OPR_TRY(opr_finish_axes(&plan, &params->progress, header, err));
    return stored->half ? opr_adapt_halves(header, err) : OPR_OK;
}

opr_status opr_npy_open(const opr_input *input, const opr_open_params *params,
                        opr_volume_params *header, opr_error *err)
{
    array stored = {0};
    size_t start = 0, end = 0;
    char *bytes = NULL;
    OPR_TRY(find_header(input->head, input->file.size, &start, &end, err));
    OPR_TRY(opr_file_load(&input->file, end, &bytes, err));
    const opr_status status =
        parse_dictionary(opr_text_of(bytes + start, end - start), &stored, err);
    free(bytes);
    OPR_TRY(status);
    return attach(input, params, &stored, &(opr_payload){.start.offset = end}, header, err);
}

// ---- Archives ----

// The name of a ZIP's first member follows 30 bytes of its header.
bool opr_npz_sniff(const opr_input *input)
{
    const size_t length = opr_unpack(input->head + 26, 2, false);
    return opr_is_zip(input->head) && length > 4 && 30 + length <= sizeof input->head &&
           !memcmp(input->head + 30 + length - 4, ".npy", 4);
}

static opr_status describe_member(opr_archive *archive, const opr_member *member, array *out,
                                  size_t *end, opr_error *err)
{
    char head[4096] = "";
    size_t start = 0;
    const size_t size = opr_min(member->size, sizeof head);
    OPR_TRY(opr_archive_read(archive, member, 0, head, size, err));
    OPR_TRY(find_header(head, size, &start, end, err));
    *out = (array){0};
    return parse_dictionary(opr_text_of(head + start, opr_min(*end, sizeof head) - start), out,
                            err);
}

// Arrays that cannot be volumes are listed too, so that asking for one gives the reason.
static opr_status choose_member(const opr_input *input, const char *wanted, opr_archive *archive,
                                opr_candidates *all, size_t *chosen, opr_error *err)
{
    size_t count = 0;
    const opr_member *members = opr_archive_members(archive, &count);
    for (const opr_member *member = members; member < members + count; member++) {
        array stored = {0};
        opr_text name = opr_text_string(member->name);
        const opr_status status = opr_text_drop(&name, ".npy")
                                      ? describe_member(archive, member, &stored, &(size_t){0}, err)
                                      : OPR_ERR_UNSUPPORTED;
        if (status != OPR_OK && status != OPR_ERR_UNSUPPORTED)
            return opr_blame(member->name, status, err);
        OPR_TRY(opr_candidates_add(
            all, name, status ? 0 : opr_merit_of_shape(stored.dimensions, stored.shape), err));
    }
    return count == 1 && !wanted ? OPR_OK : opr_candidates_choose(all, input, wanted, chosen, err);
}

static opr_status open_member(const opr_input *input, const opr_open_params *params,
                              opr_archive *archive, opr_candidates *all, opr_volume_params *header,
                              opr_error *err)
{
    size_t chosen = 0, end = 0;
    array stored;
    OPR_TRY(choose_member(input, params->array, archive, all, &chosen, err));
    const opr_member *member = opr_archive_members(archive, &(size_t){0}) + chosen;
    OPR_TRY(opr_blame(member->name, describe_member(archive, member, &stored, &end, err), err));
    double bytes = (double)opr_type_size(stored.type);
    for (int i = 0; i < stored.dimensions; i++)
        bytes *= (double)stored.shape[i];
    if (bytes + (double)end != (double)member->size)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "%.60s has another size than its shape needs" OPR_AGAIN, member->name);
    opr_payload payload = {
        .start.offset = member->index, .skip = (int64_t)end, .encoding = OPR_ENCODING_ZIP};
    OPR_TRY(attach(input, params, &stored, &payload, header, err));
    if (header->channels == 1 && chosen < all->count)
        opr_facts_name_channel(header, 0, all->items[chosen].name, NULL);
    return OPR_OK;
}

opr_status opr_npz_open(const opr_input *input, const opr_open_params *params,
                        opr_volume_params *header, opr_error *err)
{
    opr_archive *archive = NULL;
    opr_candidates all = {0};
    OPR_TRY(opr_archive_open(input->path, &archive, err));
    const opr_status status = open_member(input, params, archive, &all, header, err);
    opr_candidates_free(&all);
    opr_archive_close(&archive);
    return status;
}
