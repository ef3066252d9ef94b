// Opens a glTF or GLB file: the container, its JSON and its buffers.
#include "io/mesh/gltf/gltf.h"

#include <inttypes.h>
#include <limits.h>

enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

// ---- JSON ----

static bool to_size(const json_t *value, size_t *out)
{
    const double number = json_number_value(value);
    if (!json_is_number(value) || !(number >= 0 && number < 0x1p48))
        return false;
    *out = (size_t)number;
    return (double)*out == number;
}

opr_status opr_gltf_size(const json_t *object, const char *key, size_t *out, opr_error *err)
{
    const json_t *value = json_object_get(object, key);
    return !value || to_size(value, out) ? OPR_OK : opr_gltf_invalid(key, err);
}

opr_status opr_gltf_numbers(const json_t *object, const char *key, size_t count, double *out,
                            opr_error *err)
{
    const json_t *list = json_object_get(object, key);
    for (size_t i = 0; list && i < count; i++) {
        if (json_array_size(list) != count || !json_is_number(json_array_get(list, i)))
            return opr_gltf_invalid(key, err);
        out[i] = json_number_value(json_array_get(list, i));
    }
    return OPR_OK;
}

opr_status opr_gltf_item(const opr_gltf *self, const char *list, const json_t *index,
                         const json_t **out, opr_error *err)
{
    size_t at = 0;
    *out = to_size(index, &at) ? json_array_get(json_object_get(self->root, list), at) : NULL;
    if (json_is_object(*out))
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_FORMAT, "refers to an entry that its \"%s\" lack" OPR_AGAIN, list);
}

static opr_text text_of(const json_t *string)
{
    return opr_text_string(json_is_string(string) ? json_string_value(string) : "");
}

// ---- The container ----

static opr_status fail_version(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "is a version of glTF other than 2, which is not supported; export glTF 2.0");
}

static opr_status split_glb(opr_gltf *self, const char *bytes, size_t size, opr_text *json,
                            opr_error *err)
{
    if (size < GLB_HEADER || opr_unpack(bytes + 8, 4, false) > size)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is cut short at byte %zu" OPR_AGAIN, size);
    if (opr_unpack(bytes + 4, 4, false) != 2)
        return fail_version(err);
    *json = opr_text_of(bytes, 0);
    size = opr_unpack(bytes + 8, 4, false);
    for (size_t at = GLB_HEADER; at + CHUNK_HEADER <= size;) {
        const char *kind = bytes + at + 4, *data = bytes + at + CHUNK_HEADER;
        const size_t length = opr_unpack(bytes + at, 4, false);
        if (length > size - at - CHUNK_HEADER)
            return OPR_FAIL(err, OPR_ERR_FORMAT, "has a chunk that runs past its end" OPR_AGAIN);
        if (at == GLB_HEADER && !memcmp(kind, "JSON", 4))
            *json = opr_text_of(data, length);
        if (!self->binary.at && !memcmp(kind, "BIN\0", 4))
            self->binary = (opr_gltf_bytes){data, length};
        at += CHUNK_HEADER + length;
    }
    // Some writers pad with zeros where spaces belong.
    while (json->at < json->end && !json->end[-1])
        json->end--;
    return OPR_OK;
}

// Extensions for materials, textures and lights leave the shapes as they are.
static opr_status check_extensions(const json_t *required, opr_error *err)
{
    for (size_t i = 0; i < json_array_size(required); i++) {
        const opr_text name = text_of(json_array_get(required, i));
        if (!opr_text_is(name, "KHR_mesh_quantization") && !opr_text_contains(name, "_texture_") &&
            !opr_text_contains(name, "_materials_") && !opr_text_contains(name, "_lights_"))
            return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                            "needs the extension %.*s, which is not supported; export it without "
                            "compression or extensions",
                            OPR_QUOTE(name));
    }
    return OPR_OK;
}

static size_t buffer_count(const opr_gltf *self)
{
    return json_array_size(json_object_get(self->root, "buffers"));
}

opr_status opr_gltf_open(opr_gltf *self, const char *path, char *bytes, size_t size, opr_error *err)
{
    *self = (opr_gltf){.path = path};
    opr_text text;
    if (size >= 4 && !memcmp(bytes, "glTF", 4))
        OPR_TRY(split_glb(self, bytes, size, &text, err));
    else
        text = opr_text_of(bytes, size);
    json_error_t fault;
    self->root = json_loadb(text.at, opr_text_size(text), JSON_DECODE_INT_AS_REAL, &fault);
    if (!self->root)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "its JSON is broken in line %d (%s)" OPR_AGAIN,
                        fault.line, fault.text);
    opr_text version = text_of(json_object_get(json_object_get(self->root, "asset"), "version"));
    if (!opr_text_size(version))
        return opr_gltf_invalid("asset", err);
    if (*version.at != '2')
        return fail_version(err);
    OPR_TRY(check_extensions(json_object_get(self->root, "extensionsRequired"), err));
    self->buffers = calloc(buffer_count(self) + 1, sizeof(char *));
    return self->buffers ? OPR_OK : opr_fail_memory(err, size, "the file's contents");
}

void opr_gltf_close(opr_gltf *self)
{
    for (size_t i = 0; self->buffers && i < buffer_count(self); i++)
        free(self->buffers[i]);
    free(self->buffers);
    json_decref(self->root);
}

// ---- Buffers ----

static opr_status fail_short(uint64_t found, size_t size, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "is cut short: a buffer has %" PRIu64 " of its %zu bytes" OPR_AGAIN, found,
                    size);
}

static int base64_digit(char c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (opr_is_digit(c))
        return c - '0' + 52;
    return c == '+' ? 62 : c == '/' ? 63 : -1;
}

static opr_status decode_data_uri(opr_text uri, size_t size, char **out, opr_error *err)
{
    opr_text media;
    if (!opr_text_split(&uri, ',', &media) || !opr_text_drop(&media, ";base64"))
        return opr_gltf_invalid("uri", err);
    if (opr_text_size(uri) * 3 / 4 < size)
        return fail_short(opr_text_size(uri) * 3 / 4, size, err);
    *out = malloc(size);
    if (!*out)
        return opr_fail_memory(err, size, "a buffer");
    for (size_t done = 0, bits = 0, held = 0; done < size;) {
        const int digit = base64_digit(*uri.at++);
        if (digit < 0)
            return OPR_FAIL(err, OPR_ERR_FORMAT, "has a buffer of damaged base64" OPR_AGAIN);
        bits = bits << 6 | (size_t)digit;
        held += 6;
        if (held >= 8) {
            held -= 8;
            (*out)[done++] = (char)(bits >> held & 0xff);
        }
    }
    return OPR_OK;
}

static int hex_digit(char c)
{
    const int letter = opr_lower(c);
    return opr_is_digit(c) ? c - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

// Undoes percent escapes, and returns false if the name does not fit or holds a NUL.
static bool unescape(opr_text uri, char name[PATH_MAX])
{
    size_t used = 0;
    for (const char *c = uri.at; c < uri.end; c++, used++) {
        const int high = *c == '%' && uri.end - c > 2 ? hex_digit(c[1]) : -1;
        const int low = high < 0 ? -1 : hex_digit(c[2]);
        name[used] = low < 0 ? *c : (char)(16 * high + low);
        c += low < 0 ? 0 : 2;
        if (!name[used] || used + 1 == PATH_MAX)
            return false;
    }
    name[used] = '\0';
    return used > 0;
}

static bool stays_in_folder(opr_text name)
{
    if (*name.at == '/' || opr_text_contains(name, ":/") || opr_text_contains(name, ":\\"))
        return false;
    for (opr_text part; opr_text_split(&name, '/', &part);)
        if (opr_text_is(part, ".."))
            return false;
    return true;
}

static opr_status load_beside(const char *model, opr_text uri, size_t size, char **out,
                              opr_error *err)
{
    char name[PATH_MAX], *path = NULL;
    if (!unescape(uri, name))
        return opr_gltf_invalid("uri", err);
    if (!stays_in_folder(opr_text_string(name)))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "its buffer \"%.*s\" is not beside it; move it there and correct the "
                        "\"uri\", or export a .glb",
                        OPR_QUOTE(uri));
    OPR_TRY(opr_path_beside(model, opr_text_string(name), &path, err));
    opr_file file;
    opr_status status = opr_file_open(path, &file, err);
    if (status == OPR_OK)
        status = file.size < size ? fail_short(file.size, size, err)
                                  : opr_file_load(&file, size, out, err);
    opr_file_close(&file);
    free(path);
    return opr_blame(name, status, err);
}

opr_status opr_gltf_buffer(opr_gltf *self, const json_t *index, opr_gltf_bytes *out, opr_error *err)
{
    const json_t *buffer = NULL;
    size_t size = 0;
    OPR_TRY(opr_gltf_item(self, "buffers", index, &buffer, err));
    OPR_TRY(opr_gltf_size(buffer, "byteLength", &size, err));
    if (!size)
        return opr_gltf_invalid("byteLength", err);
    const size_t number = (size_t)json_number_value(index);
    const json_t *source = json_object_get(buffer, "uri");
    if (!source && number == 0 && self->binary.at) {
        *out = (opr_gltf_bytes){self->binary.at, size};
        return size <= self->binary.size ? OPR_OK : fail_short(self->binary.size, size, err);
    }
    char **kept = &self->buffers[number];
    if (!*kept) {
        opr_text uri = text_of(source);
        OPR_TRY(opr_text_skip(&uri, "data:") ? decode_data_uri(uri, size, kept, err)
                                             : load_beside(self->path, uri, size, kept, err));
    }
    *out = (opr_gltf_bytes){*kept, size};
    return OPR_OK;
}
