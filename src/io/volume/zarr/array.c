#include "io/volume/zarr/array.h"

#include <errno.h>
#include <math.h>

// Blosc stops just short of 2 GiB.
enum { MAX_CHUNK_BYTES = INT32_MAX - 32, MAX_INDEX_BYTES = 256 << 20 };

static opr_status get_list(const json_t *object, const char *key, int rank, int64_t least,
                           int64_t *out, opr_error *err)
{
    const json_t *list = json_object_get(object, key);
    bool valid = json_array_size(list) == (size_t)rank;
    for (int i = 0; i < rank && valid; i++) {
        const json_t *item = json_array_get(list, (size_t)i);
        out[i] = json_integer_value(item);
        valid = json_is_integer(item) && out[i] >= least && out[i] <= INT64_MAX / 4;
    }
    return valid ? OPR_OK : opr_zarr_invalid(key, err);
}

opr_status opr_zarr_array_shape(const opr_zarr_node *node, opr_zarr_array *array, opr_error *err)
{
    if (!node->is_array)
        return OPR_FAIL(
            err, OPR_ERR_FORMAT,
            "is missing or is no Zarr array; copy the store again, with its hidden files");
    const size_t rank = json_array_size(json_object_get(node->metadata, "shape"));
    if (rank < 2 || rank > OPR_ZARR_AXES)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has %zu dimensions, which is not supported; save an array with 2 to 5",
                        rank);
    *array = (opr_zarr_array){.rank = (int)rank};
    return get_list(node->metadata, "shape", array->rank, 0, array->shape, err);
}

// `order` lists the dimensions from slowest to fastest.
static opr_status set_strides(int rank, const int64_t *shape, const int *order, size_t item,
                              size_t limit, int64_t *stride, size_t *bytes, opr_error *err)
{
    *bytes = item;
    for (int i = rank; i-- > 0;) {
        stride[order[i]] = (int64_t)(*bytes / item);
        if (__builtin_mul_overflow(*bytes, (size_t)shape[order[i]], bytes) || *bytes > limit)
            return OPR_FAIL(
                err, OPR_ERR_UNSUPPORTED,
                "claims chunks or shard indices of more than %zu bytes; save it with smaller ones",
                limit);
    }
    return OPR_OK;
}

// ---- Types and fill values ----

static opr_status set_type(const char *name, const char *stated, opr_zarr_array *array,
                           opr_error *err)
{
    static const opr_type_names names = {
        [OPR_U8] = "u1 uint8 b1 bool", [OPR_I8] = "i1 int8",    [OPR_U16] = "u2 uint16 f2 float16",
        [OPR_I16] = "i2 int16",        [OPR_U32] = "u4 uint32", [OPR_I32] = "i4 int32",
        [OPR_U64] = "u8 uint64",       [OPR_I64] = "i8 int64",  [OPR_F32] = "f4 float32",
        [OPR_F64] = "f8 float64",
    };
    array->is_half = opr_text_among(opr_text_string(name), "f2 float16");
    // In NumPy's names a capital U is text.
    array->type = *name == 'U' ? 0 : opr_type_named(opr_text_string(name), names);
    return array->type ? OPR_OK
                       : opr_zarr_unsupported("data type", *stated ? stated : "structured", err);
}

static bool parse_bits(const char *text, int base, uint64_t *bits)
{
    char *end = NULL;
    errno = 0;
    *bits = strtoull(text, &end, base);
    return opr_is_digit(*text) && !*end && !errno;
}

static uint16_t half_bits(double value)
{
    const double size = fabs(value);
    const int exponent = size >= 0x1p-14 && size < 65520 ? ilogb(size) : -14;
    // The leading 1 of a normal number carries into the exponent's field.
    const long bits = isnan(value)    ? 0x7e00
                      : size >= 65520 ? 0x7c00
                                      : ((exponent + 14) << 10) + lrint(ldexp(size, 10 - exponent));
    return (uint16_t)(bits | (signbit(value) ? 0x8000 : 0));
}

static bool float_bits(const json_t *fill, opr_type type, uint64_t *bits)
{
    const char *text = opr_zarr_string(fill);
    double value = json_number_value(fill);
    if (!strncmp(text, "0x", 2))
        return parse_bits(text, 16, bits);
    if (!json_is_number(fill) && !opr_parse_double(opr_text_string(text), &value))
        return false;
    uint32_t narrow = 0;
    memcpy(&narrow, &(float){(float)value}, sizeof narrow);
    *bits = type == OPR_U16 ? half_bits(value) : narrow;
    if (type == OPR_F64)
        memcpy(bits, &value, sizeof value);
    return true;
}

static bool integer_bits(const json_t *fill, opr_type type, uint64_t *bits)
{
    const bool is_signed = type == OPR_I8 || type == OPR_I16 || type == OPR_I32 || type == OPR_I64;
    const uint64_t most = UINT64_MAX >> (64 - 8 * opr_type_size(type) + is_signed);
    if (json_is_string(fill))
        return parse_bits(opr_zarr_string(fill), 10, bits) && *bits <= most;
    const double real = json_real_value(fill);
    if (real != floor(real) || fabs(real) >= 0x1p63 ||
        (!json_is_number(fill) && !json_is_boolean(fill)))
        return false;
    const int64_t value =
        json_is_integer(fill) ? json_integer_value(fill) : json_is_true(fill) + (int64_t)real;
    *bits = (uint64_t)value;
    return value < 0 ? is_signed && ~*bits <= most : *bits <= most;
}

static opr_status set_fill(const json_t *fill, opr_zarr_array *array, opr_error *err)
{
    uint64_t bits = 0;
    const bool real = array->is_half || opr_type_is_real(array->type);
    if (fill && !json_is_null(fill) &&
        !(real ? float_bits : integer_bits)(fill, array->type, &bits))
        return opr_zarr_invalid("fill_value", err);
    const size_t size = opr_type_size(array->type);
    memcpy(array->fill, (char *)&bits + (OPR_HOST_BIG_ENDIAN ? sizeof bits - size : 0), size);
    return OPR_OK;
}

// ---- Codecs ----

static opr_status add_byte_codec(const char *name, opr_zarr_codecs *codecs, opr_error *err)
{
    opr_text word = opr_text_string(name);
    opr_text_skip(&word, "numcodecs.");
    if (opr_text_is(word, "crc32c") && !codecs->outer_crc) {
        codecs->outer_crc = true;
        return OPR_OK;
    }
    const opr_zarr_compressor found = opr_text_is(word, "blosc")          ? OPR_ZARR_BLOSC
                                      : opr_text_is(word, "zstd")         ? OPR_ZARR_ZSTD
                                      : opr_text_among(word, "gzip zlib") ? OPR_ZARR_DEFLATE
                                                                          : OPR_ZARR_RAW;
    if (!found || codecs->compressor)
        return opr_zarr_unsupported(found ? "second compressor" : "codec", name, err);
    *codecs = (opr_zarr_codecs){codecs->big_endian, codecs->outer_crc, found, false};
    return OPR_OK;
}

// An extension is an object with a name, or only the name.
static const char *name_of(const json_t *extension)
{
    return json_is_string(extension) ? opr_zarr_string(extension)
                                     : opr_zarr_text(extension, "name");
}

static const json_t *settings_of(const json_t *extension)
{
    return json_object_get(extension, "configuration");
}

// Parses the codecs from index `first` on: the array-to-bytes codec "bytes", and then the
// bytes-to-bytes codecs.
static opr_status parse_bytes(const json_t *list, size_t first, opr_zarr_codecs *codecs,
                              opr_error *err)
{
    const json_t *bytes = json_array_get(list, first);
    if (!*name_of(bytes))
        return opr_zarr_invalid("codecs", err);
    if (!opr_text_among(opr_text_string(name_of(bytes)), "bytes endian"))
        return opr_zarr_unsupported("codec", name_of(bytes), err);
    const char *endian = opr_zarr_text(settings_of(bytes), "endian");
    codecs->big_endian = !strcmp(endian, "big");
    if (*endian && !codecs->big_endian && strcmp(endian, "little"))
        return opr_zarr_invalid("endian", err);
    for (size_t i = first + 1; i < json_array_size(list); i++)
        OPR_TRY(add_byte_codec(name_of(json_array_get(list, i)), codecs, err));
    return OPR_OK;
}

// Applies the leading transpositions to `order`, and counts them.
static opr_status parse_transposes(const json_t *list, int rank, int *order, size_t *count,
                                   opr_error *err)
{
    for (*count = 0; !strcmp(name_of(json_array_get(list, *count)), "transpose"); ++*count) {
        int64_t from[OPR_ZARR_AXES];
        int before[OPR_ZARR_AXES];
        OPR_TRY(get_list(settings_of(json_array_get(list, *count)), "order", rank, 0, from, err));
        memcpy(before, order, sizeof before);
        for (int i = 0; i < rank; i++) {
            if (from[i] >= rank || before[from[i]] < 0)
                return opr_zarr_invalid("order", err);
            order[i] = before[from[i]];
            before[from[i]] = -1;
        }
    }
    return OPR_OK;
}

// The sharding configuration refers to the dimensions after any preceding transpose codecs.
static opr_status parse_sharding(const json_t *settings, const int *order, opr_zarr_array *array,
                                 opr_error *err)
{
    const int rank = array->rank;
    int64_t inner[OPR_ZARR_AXES], counts[OPR_ZARR_AXES];
    OPR_TRY(get_list(settings, "chunk_shape", rank, 1, inner, err));
    for (int i = 0; i < rank; i++) {
        if (array->file_shape[order[i]] % inner[i])
            return opr_zarr_invalid("chunk_shape", err);
        array->chunk[order[i]] = inner[i];
        counts[order[i]] = array->file_shape[order[i]] / inner[i];
    }
    const char *location = opr_zarr_text(settings, "index_location");
    array->sharded = true;
    array->index_first = !strcmp(location, "start");
    if (*location && !array->index_first && strcmp(location, "end"))
        return opr_zarr_invalid("index_location", err);
    OPR_TRY(parse_bytes(json_object_get(settings, "index_codecs"), 0, &array->index_codecs, err));
    if (array->index_codecs.compressor)
        return opr_zarr_invalid("index_codecs", err);
    return set_strides(rank, counts, order, OPR_ZARR_ENTRY_BYTES, MAX_INDEX_BYTES,
                       array->index_stride, &array->index_bytes, err);
}

static opr_status parse_codecs(const json_t *list, int *order, opr_zarr_array *array,
                               opr_error *err)
{
    size_t at = 0;
    OPR_TRY(parse_transposes(list, array->rank, order, &at, err));
    if (!strcmp(name_of(json_array_get(list, at)), "sharding_indexed")) {
        if (at + 1 < json_array_size(list))
            return opr_zarr_unsupported("codec for whole shards",
                                        name_of(json_array_get(list, at + 1)), err);
        const json_t *settings = settings_of(json_array_get(list, at));
        OPR_TRY(parse_sharding(settings, order, array, err));
        list = json_object_get(settings, "codecs");
        OPR_TRY(parse_transposes(list, array->rank, order, &at, err));
    }
    return parse_bytes(list, at, &array->codecs, err);
}

// ---- The two versions ----

static opr_status set_separator(const json_t *object, const char *key, opr_zarr_array *array,
                                opr_error *err)
{
    const char *stated = opr_zarr_text(object, key);
    if (*stated && !opr_text_among(opr_text_string(stated), ". /"))
        return opr_zarr_invalid(key, err);
    if (*stated)
        array->separator = *stated;
    return OPR_OK;
}

static opr_status parse_v2(const json_t *metadata, int *order, opr_zarr_array *array,
                           opr_error *err)
{
    const char *type = opr_zarr_text(metadata, "dtype"), *layout = opr_zarr_text(metadata, "order");
    OPR_TRY(set_type(type + (*type && strchr("<>|", *type)), type, array, err));
    array->codecs.big_endian = *type == '>';
    OPR_TRY(get_list(metadata, "chunks", array->rank, 1, array->chunk, err));
    memcpy(array->file_shape, array->chunk, sizeof array->chunk);
    if (strcmp(layout, "C") && strcmp(layout, "F"))
        return opr_zarr_invalid("order", err);
    for (int i = 0; *layout == 'F' && i < array->rank; i++)
        order[i] = array->rank - 1 - i;
    const json_t *filter = json_array_get(json_object_get(metadata, "filters"), 0);
    if (filter)
        return opr_zarr_unsupported("filter", opr_zarr_text(filter, "id"), err);
    const json_t *compressor = json_object_get(metadata, "compressor");
    if (compressor && !json_is_null(compressor))
        OPR_TRY(add_byte_codec(opr_zarr_text(compressor, "id"), &array->codecs, err));
    return set_separator(metadata, "dimension_separator", array, err);
}

static opr_status parse_v3(const json_t *metadata, int *order, opr_zarr_array *array,
                           opr_error *err)
{
    const char *type = name_of(json_object_get(metadata, "data_type"));
    OPR_TRY(set_type(type, type, array, err));
    const json_t *transformer =
        json_array_get(json_object_get(metadata, "storage_transformers"), 0);
    if (transformer)
        return opr_zarr_unsupported("storage transformer", name_of(transformer), err);

    const json_t *grid = json_object_get(metadata, "chunk_grid");
    if (strcmp(name_of(grid), "regular"))
        return opr_zarr_unsupported("chunk grid", name_of(grid), err);
    OPR_TRY(get_list(settings_of(grid), "chunk_shape", array->rank, 1, array->chunk, err));
    memcpy(array->file_shape, array->chunk, sizeof array->chunk);

    const json_t *keys = json_object_get(metadata, "chunk_key_encoding");
    array->key_prefix = !strcmp(name_of(keys), "default");
    if (!array->key_prefix && strcmp(name_of(keys), "v2"))
        return opr_zarr_unsupported("chunk key encoding", name_of(keys), err);
    array->separator = array->key_prefix ? '/' : '.';
    OPR_TRY(set_separator(settings_of(keys), "separator", array, err));
    return parse_codecs(json_object_get(metadata, "codecs"), order, array, err);
}

opr_status opr_zarr_array_parse(const opr_zarr_node *node, opr_zarr_array *array, opr_error *err)
{
    int order[OPR_ZARR_AXES] = {0, 1, 2, 3, 4};
    OPR_TRY(opr_zarr_array_shape(node, array, err));
    // Early stores keep their chunks in nested folders without declaring a dimension separator.
    const char found = opr_zarr_find_separator(node->archive, node->folder);
    array->separator = found == '/' ? '/' : '.';
    OPR_TRY((node->version == 2 ? parse_v2 : parse_v3)(node->metadata, order, array, err));
    OPR_TRY(set_fill(json_object_get(node->metadata, "fill_value"), array, err));
    if (found && found != array->separator)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has '%c' in the names of its chunks where its metadata say '%c'; correct "
                        "the separator",
                        found, array->separator);
    array->is_empty = !found;
    return set_strides(array->rank, array->chunk, order, opr_type_size(array->type),
                       MAX_CHUNK_BYTES, array->stride, &array->chunk_bytes, err);
}
