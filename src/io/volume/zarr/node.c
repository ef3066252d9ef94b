// Loads the JSON metadata of a Zarr group or array.
#include "io/volume/zarr/node.h"

#include "io/volume/ome.h"

#include <limits.h>

enum { MAX_JSON_BYTES = 64 << 20 };

// Returns the first token: a quoted string, a bare word or a single character.
static opr_text next_token(opr_text text)
{
    const char *at = text.at;
    if (*at == '"') {
        for (at++; at < text.end && *at != '"'; at++)
            at += *at == '\\' && at + 1 < text.end;
        at += at < text.end;
    } else {
        while (at < text.end && !opr_is_space(*at) && !strchr("\"{}[],:", *at))
            at++;
    }
    return (opr_text){text.at, at + (at == text.at), text.file};
}

// Whether Jansson would reject this token unless it is quoted: Python's bare NaN and Infinity, or
// an integer above 63 bits.
static bool needs_quotes(opr_text token)
{
    const char *at = token.at;
    while (at < token.end && opr_is_digit(*at))
        at++;
    if (at == token.end)
        return opr_text_size(token) >= strlen("9223372036854775808");
    return opr_text_among(token, "NaN Infinity -Infinity");
}

static opr_status parse(opr_text text, json_t **out, opr_error *err)
{
    char *quoted = malloc(2 * opr_text_size(text) + 1);
    if (!quoted)
        return opr_fail_memory(err, 2 * opr_text_size(text), "the metadata");
    size_t size = 0;
    while (text.at < text.end) {
        const opr_text token = next_token(text);
        const bool quote = needs_quotes(token);
        if (quote)
            quoted[size++] = '"';
        memcpy(quoted + size, token.at, opr_text_size(token));
        size += opr_text_size(token);
        if (quote)
            quoted[size++] = '"';
        text.at = token.end;
    }
    json_error_t error;
    *out = json_loadb(quoted, size, 0, &error);
    free(quoted);
    if (!*out)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is not valid JSON (line %d: %s)" OPR_AGAIN,
                        error.line, error.text);
    return OPR_OK;
}

static opr_status load_file(const opr_zarr_file *file, json_t **out, opr_error *err)
{
    if (file->size > MAX_JSON_BYTES)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is too large for metadata" OPR_AGAIN);
    char *bytes = file->archive ? malloc(file->size + 1) : NULL;
    if (file->archive && !bytes)
        return opr_fail_memory(err, file->size, "the metadata");
    opr_text text;
    opr_status status = file->archive
                            ? opr_zarr_file_read(file, 0, bytes, file->size, err)
                            : opr_file_load_text(&file->plain, file->size, &bytes, &text, err);
    if (status == OPR_OK)
        status = parse(file->archive ? opr_text_of(bytes, file->size) : text, out, err);
    free(bytes);
    return status;
}

// Leaves `out` NULL where there is no such file.
static opr_status load(const opr_zarr_node *node, const char *name, json_t **out, opr_error *err)
{
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s%s", node->folder, name);
    opr_zarr_file file;
    opr_status status = opr_zarr_file_open(node->archive, path, &file, err);
    if (status == OPR_OK && file.exists)
        status = load_file(&file, out, err);
    opr_zarr_file_close(&file);
    return opr_blame(name, status, err);
}

static opr_status load_node(opr_zarr_node *node, opr_error *err)
{
    OPR_TRY(load(node, "zarr.json", &node->metadata, err));
    if (node->metadata) {
        node->version = 3;
        node->is_array = !strcmp(opr_zarr_text(node->metadata, "node_type"), "array");
        node->attributes = json_incref(json_object_get(node->metadata, "attributes"));
    } else {
        OPR_TRY(load(node, ".zarray", &node->metadata, err));
        node->is_array = node->metadata != NULL;
        if (!node->is_array)
            OPR_TRY(load(node, ".zgroup", &node->metadata, err));
        OPR_TRY(load(node, ".zattrs", &node->attributes, err));
        node->version = node->metadata || node->attributes ? 2 : 0;
    }
    if (node->metadata &&
        json_integer_value(json_object_get(node->metadata, "zarr_format")) != node->version)
        return opr_zarr_invalid("zarr_format", err);
    return OPR_OK;
}

opr_status opr_zarr_node_load(const opr_zarr_node *parent, const char *path, opr_zarr_node *node,
                              opr_error *err)
{
    *node = (opr_zarr_node){.archive = parent->archive};
    OPR_TRY(opr_ome_check_path(path, err));
    const char *slash = *opr_base_name(parent->folder) ? "/" : "";
    if (asprintf(&node->folder, "%s%s%s%s", parent->folder, slash, path, *path ? "/" : "") < 0) {
        node->folder = NULL;
        return opr_fail_memory(err, strlen(parent->folder) + strlen(path), "a path");
    }
    const opr_status status = load_node(node, err);
    return *path ? opr_blame(path, status, err) : status;
}

void opr_zarr_node_free(opr_zarr_node *node)
{
    free(node->folder);
    json_decref(node->metadata);
    json_decref(node->attributes);
    *node = (opr_zarr_node){0};
}
