// Each value becomes the text that its option would take, so both are checked in one place.
#include "document/scene_read.h"

#include "base/common.h"
#include "document/json.h"
#include "document/option_parse.h"
#include "document/paths.h"
#include "document/scene_format.h"
#include "document/scene_migrate.h"

#include <stdlib.h>

typedef struct reader {
    const char *path, *text;
    document *out;
    const char *list; // "volumes" or "meshes", while in one
    size_t index;
} reader;

// Jansson keeps no places, so this walks the text, which is valid JSON, for a key of the object at
// hand. Without the key, it gives the line on which that object starts.
static int line_of(const reader *self, const char *key)
{
    int line = 1, depth = 0, start = 1;
    bool in_list = false;
    size_t index = 0;
    for (const char *c = self->text; *c; c++) {
        line += *c == '\n';
        depth += (*c == '{' || *c == '[') - (*c == '}' || *c == ']');
        index += in_list && depth == 2 && *c == ',';
        const bool at_hand =
            self->list ? in_list && depth == 3 && index == self->index : depth == 1;
        start = at_hand && *c == '{' ? line : start;
        if (*c != '"')
            continue;
        const char *name = ++c;
        for (; *c != '"'; c++)
            c += *c == '\\';
        const size_t length = (size_t)(c - name);
        if (c[1 + strspn(c + 1, " \t\r\n")] != ':')
            continue;
        if (at_hand && strlen(key) == length && !strncmp(name, key, length))
            return line;
        if (depth == 1)
            in_list =
                self->list && strlen(self->list) == length && !strncmp(name, self->list, length);
    }
    return start;
}

static opr_status blame_key(const reader *self, const char *key, const char *fault, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "%s:%d: \"%.60s\": %s", self->path, line_of(self, key),
                    key, fault);
}

// The last may be a text, where the option takes one.
static bool join_numbers(const option *o, const json_t *value, char text[PATH_MAX])
{
    const size_t count = json_is_array(value) ? json_array_size(value) : 1;
    int used = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *number = json_is_array(value) ? json_array_get(value, i) : value;
        char room[PATH_MAX];
        const char *tail = json_bytes_value(number, room);
        if (tail && o->list && o->list->text_offset && i == (size_t)o->count && i + 1 == count)
            return snprintf(text + used, (size_t)(PATH_MAX - used), ",%s", tail) < PATH_MAX - used;
        if (!json_is_number(number) || i == 32)
            return false;
        used += snprintf(text + used, 32, "%s%.17g", i ? "," : "", json_number_value(number));
    }
    return count > 0;
}

static bool text_of(const reader *self, const option *o, const json_t *value, char text[PATH_MAX])
{
    static const char kernel[] = "kernel:";
    char room[PATH_MAX];
    const char *string = json_bytes_value(value, room);
    if (json_is_boolean(value))
        return snprintf(text, PATH_MAX, "%s", json_is_true(value) ? "on" : "off") > 0;
    if (!string)
        return (!option_takes_file(o) || o->kind == OPTION_TRANSFORM) &&
               join_numbers(o, value, text);
    if (option_takes_file(o))
        return *string && path_beside(self->path, string, text);
    char file[PATH_MAX];
    if (o->kind == OPTION_FILTER && strncmp(string, kernel, sizeof kernel - 1) == 0)
        return path_beside(self->path, string + sizeof kernel - 1, file) &&
               snprintf(text, PATH_MAX, "%s%s", kernel, file) < PATH_MAX;
    return *string && snprintf(text, PATH_MAX, "%s", string) < PATH_MAX;
}

static opr_status store_value(const reader *self, const option *o, const json_t *value,
                              opr_error *err)
{
    char text[PATH_MAX];
    if (!text_of(self, o, value, text) ||
        (json_is_boolean(value) && o->kind != OPTION_FLAG && o->kind != OPTION_CHOICE))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "the value is of the wrong kind; this takes %s (%s)",
                        o->argument ? o->argument
                        : o->choice ? "a name"
                                    : "true or false",
                        o->help);
    document *out = self->out;
    const int index = (int)self->index;
    if (o->kind == OPTION_PATH)
        return (o->scope == SCOPE_MESH ? document_set_mesh_path
                                       : document_set_volume_path)(out, index, text, err);
    // Not document_set(): the keys of an object have no order, so none overrides another.
    void *settings = o->scope == SCOPE_VOLUME ? (void *)&out->volumes[index].settings
                     : o->scope == SCOPE_MESH ? (void *)&out->meshes[index].settings
                                              : &out->settings;
    if (o->kind == OPTION_TRANSFORM && !json_is_array(value) && !json_is_number(value)) {
        transform_source *transform = (void *)((char *)settings + o->offset);
        return text_pool_keep(out->texts, text, &transform->file,
                              err); // even if it reads as numbers
    }
    return option_parse(o, text, settings, out->texts, err);
}

static opr_status store_all(const reader *self, const option *o, const json_t *value,
                            opr_error *err)
{
    if (o->kind != OPTION_LIST)
        return store_value(self, o, value, err);
    if (!json_is_array(value) || (!json_is_array(json_array_get(value, 0)) &&
                                  o->count - o->omissible > 1 && json_array_size(value)))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "this takes a list of lists, each of %s", o->argument);
    for (size_t i = 0; i < json_array_size(value); i++)
        OPR_TRY(store_value(self, o, json_array_get(value, i), err));

    return OPR_OK;
}

static opr_status read_key(const reader *self, option_scope scope, const char *key,
                           const json_t *value, opr_error *err)
{
    static const char *const places[] = {"belongs at the top level",
                                         "belongs in one of the \"volumes\"",
                                         "belongs in one of the \"meshes\""};
    static const option volume_path = {
        .argument = "FILE", .help = "a file or folder", .scope = SCOPE_VOLUME, .kind = OPTION_PATH};
    const option *o = option_named(key);
    if (strcmp(key, "path") == 0)
        o = scope == SCOPE_MESH ? option_named("mesh") : &volume_path;
    if (!o)
        return blame_key(self, key, "a scene has no such key; keys are named like the options",
                         err);
    if (o->scope != scope)
        return blame_key(self, key, places[o->scope], err);
    return store_all(self, o, value, err) == OPR_OK ? OPR_OK
                                                    : blame_key(self, key, err->message, err);
}

static opr_status read_item(reader *self, option_scope scope, json_t *item, opr_error *err)
{
    document *out = self->out;
    OPR_TRY((scope == SCOPE_VOLUME ? document_add_volume : document_add_mesh)(out, NULL, err));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (item, key, value)
        OPR_TRY(read_key(self, scope, key, value, err));
    if (!json_object_get(item, "path"))
        return blame_key(self, "path", "is missing; name the file", err);

    if (scope == SCOPE_VOLUME &&
        settings_check_volume(&out->settings, &out->volumes[self->index].settings, err) != OPR_OK)
        return blame_key(self, "path", err->message, err);
    return OPR_OK;
}

static opr_status read_list(reader self, const json_t *root, const char *name, option_scope scope,
                            opr_error *err)
{
    const json_t *list = json_object_get(root, name);
    bool valid =
        !list || (json_is_array(list) &&
                  json_array_size(list) <= (scope == SCOPE_MESH ? MAX_MESHES : MAX_VOLUMES));
    for (size_t i = 0; i < json_array_size(list); i++)
        valid &= json_is_object(json_array_get(list, i));
    if (!valid)
        return blame_key(&self, name, "must be a list of objects: up to 8 volumes, and 64 meshes",
                         err);
    self.list = name;
    for (; self.index < json_array_size(list); self.index++)
        OPR_TRY(read_item(&self, scope, json_array_get(list, self.index), err));
    return OPR_OK;
}

static opr_status read_root(const reader *self, json_t *root, opr_error *err)
{
    const json_int_t version = json_integer_value(json_object_get(root, SCENE_VERSION_KEY));
    if (version < 1)
        return blame_key(self, SCENE_VERSION_KEY,
                         "is missing or no version number, so this is no scene; name a file that "
                         "Opalray saved",
                         err);
    if (version > SCENE_VERSION)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "%s: is a scene of version %lld, from a newer Opalray; this one reads up "
                        "to version %d, so upgrade it",
                        self->path, (long long)version, SCENE_VERSION);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (root, key, value)
        if (strcmp(key, SCENE_VERSION_KEY) != 0 && strcmp(key, "volumes") != 0 &&
            strcmp(key, "meshes") != 0 && strcmp(key, SCENE_RECOVERY_KEY) != 0)
            OPR_TRY(read_key(self, SCOPE_SCENE, key, value, err));
    OPR_TRY(read_list(*self, root, "volumes", SCOPE_VOLUME, err));
    OPR_TRY(read_list(*self, root, "meshes", SCOPE_MESH, err));
    scene_migrate(self->out, (int)version);
    return OPR_OK;
}

static opr_status parse(const char *path, const char *text, document *out, opr_error *err)
{
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t why;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &why);
    if (!root)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "%s:%d: is not valid JSON (%s); correct it", path,
                        why.line, why.text);
    const opr_status status =
        read_root(&(reader){.path = path, .text = text, .out = out}, root, err);
    json_decref(root);
    return status;
}

opr_status scene_file_read(const char *path, document *out, opr_error *err)
{
    char *text = NULL;
    OPR_TRY(read_file(path, SCENE_MOST_BYTES, &text, &(size_t){0}, err));
    out->file->checksum = scene_text_checksum(text);
    const opr_status status = parse(path, text, out, err);
    free(text);
    OPR_TRY(status);
    return text_pool_keep(out->texts, path, &out->file->path, err);
}
