// Typed arrays in the buffers.
#include "io/mesh/gltf/gltf.h"

#include <math.h>

// A sparse accessor without a buffer view starts as zeros, so the file's size does not limit its
// count. MAX_UNBACKED does.
enum { MAX_UNBACKED = 1 << 24, MAX_STRIDE = 252 };

static opr_status read_type(const json_t *object, opr_type *out, opr_error *err)
{
    enum { GL_FIRST_TYPE = 5120 };
    static const opr_type types[] = {OPR_I8, OPR_U8, OPR_I16, OPR_U16, 0, OPR_U32, OPR_F32};
    size_t code = 0;
    OPR_TRY(opr_gltf_size(object, "componentType", &code, err));
    *out = code - GL_FIRST_TYPE < OPR_COUNT(types) ? types[code - GL_FIRST_TYPE] : 0;
    return *out ? OPR_OK : opr_gltf_invalid("componentType", err);
}

static size_t element_size(const opr_gltf_accessor *of)
{
    return of->components * opr_type_size(of->type);
}

// Points an accessor of known type and count at the buffer view and offset that `object` names.
// Sizes are below 2^48 and strides below 2^8, so nothing here overflows.
static opr_status locate(opr_gltf *self, const json_t *object, opr_gltf_accessor *out,
                         opr_error *err)
{
    const json_t *view = NULL;
    size_t start = 0, length = 0, offset = 0, stride = 0;
    OPR_TRY(opr_gltf_item(self, "bufferViews", json_object_get(object, "bufferView"), &view, err));
    OPR_TRY(opr_gltf_size(view, "byteOffset", &start, err));
    OPR_TRY(opr_gltf_size(view, "byteLength", &length, err));
    OPR_TRY(opr_gltf_size(view, "byteStride", &stride, err));
    OPR_TRY(opr_gltf_size(object, "byteOffset", &offset, err));
    out->stride = stride ? stride : element_size(out);
    if (out->stride < element_size(out) || out->stride > MAX_STRIDE)
        return opr_gltf_invalid("byteStride", err);
    if (!out->count)
        return OPR_OK;
    if (offset + (out->count - 1) * out->stride + element_size(out) > length)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has an accessor of %zu elements that runs past its buffer view" OPR_AGAIN,
                        out->count);
    opr_gltf_bytes buffer = {0};
    OPR_TRY(opr_gltf_buffer(self, json_object_get(view, "buffer"), &buffer, err));
    if (start + length > buffer.size)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has a buffer view that runs past its buffer" OPR_AGAIN);
    out->first = buffer.at + start + offset;
    return OPR_OK;
}

static opr_status apply_sparse(opr_gltf *self, const json_t *sparse, opr_gltf_accessor *out,
                               opr_error *err)
{
    opr_gltf_accessor places = {.components = 1}, values = *out;
    OPR_TRY(opr_gltf_size(sparse, "count", &places.count, err));
    if (!places.count || places.count > out->count || (!out->first && out->count > MAX_UNBACKED))
        return opr_gltf_invalid("sparse", err);
    values.count = places.count;
    OPR_TRY(read_type(json_object_get(sparse, "indices"), &places.type, err));
    OPR_TRY(locate(self, json_object_get(sparse, "indices"), &places, err));
    OPR_TRY(locate(self, json_object_get(sparse, "values"), &values, err));

    const size_t size = element_size(out);
    out->copy = calloc(out->count, size);
    if (!out->copy)
        return opr_fail_memory(err, out->count * size, "a sparse accessor");
    for (size_t i = 0; out->first && i < out->count; i++)
        memcpy(out->copy + i * size, out->first + i * out->stride, size);
    for (size_t i = 0, place = 0; i < places.count; i++) {
        OPR_TRY(opr_gltf_index(&places, i, out->count, &place, err));
        memcpy(out->copy + place * size, values.first + i * values.stride, size);
    }
    out->first = out->copy;
    out->stride = size;
    return OPR_OK;
}

opr_status opr_gltf_access(opr_gltf *self, const json_t *index, const char *shapes,
                           opr_gltf_accessor *out, opr_error *err)
{
    const json_t *accessor = NULL;
    OPR_TRY(opr_gltf_item(self, "accessors", index, &accessor, err));
    const char *shape = json_string_value(json_object_get(accessor, "type"));
    if (!shape || !opr_text_among(opr_text_string(shape), shapes))
        return opr_gltf_invalid("type", err);
    *out = (opr_gltf_accessor){
        .components = opr_is_digit(shape[3]) ? (size_t)(shape[3] - '0') : 1,
        .normalized = json_is_true(json_object_get(accessor, "normalized")),
    };
    if (!json_object_get(accessor, "count"))
        return opr_gltf_invalid("count", err);
    OPR_TRY(opr_gltf_size(accessor, "count", &out->count, err));
    OPR_TRY(read_type(accessor, &out->type, err));
    const json_t *sparse = json_object_get(accessor, "sparse");
    if (!sparse || json_object_get(accessor, "bufferView"))
        OPR_TRY(locate(self, accessor, out, err));
    return sparse ? apply_sparse(self, sparse, out, err) : OPR_OK;
}

double opr_gltf_value(const opr_gltf_accessor *from, size_t element, size_t component)
{
    const size_t size = opr_type_size(from->type);
    const union {
        uint32_t bits;
        float real;
    } found = {
        (uint32_t)opr_unpack(from->first + element * from->stride + component * size, size, false)};
    if (from->type == OPR_F32)
        return found.real;
    const double range = (double)((uint64_t)1 << 8 * size), value = found.bits;
    if (from->type != OPR_I8 && from->type != OPR_I16)
        return from->normalized ? value / (range - 1) : value;
    const double with_sign = value < range / 2 ? value : value - range;
    return from->normalized ? fmax(with_sign / (range / 2 - 1), -1) : with_sign;
}

opr_status opr_gltf_index(const opr_gltf_accessor *from, size_t element, size_t limit, size_t *out,
                          opr_error *err)
{
    if (from->type == OPR_F32)
        return opr_gltf_invalid("componentType", err);
    *out = opr_unpack(from->first + element * from->stride, opr_type_size(from->type), false);
    if (*out >= limit)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "uses vertex %zu (counted from 0), but there are %zu" OPR_AGAIN, *out,
                        limit);
    return OPR_OK;
}
