// Each value becomes the text that its option would take, so both are checked in one place.
#include "app/scene_file.h"

#include "app/options.h"
#include "app/paths.h"
#include "app/report.h"
#include "base/common.h"

#include <stdlib.h>
#include <zlib.h>

enum { MOST_BYTES = 16 << 20 };

typedef struct reader {
    const char *path, *text;
    settings *out;
    const char *list; // "volumes" or "meshes", while in one
    size_t index;
} reader;

bool is_scene_file(const char *path)
{
    const char *extension = strrchr(path, '.');
    const size_t most = extension && strcasecmp(extension, ".json") == 0 ? MOST_BYTES : 256;
    char *text = NULL;
    const bool found = read_file(path, most, &text, &(size_t){0}, NULL) == OPR_OK &&
                       strstr(text, "\"" SCENE_VERSION_KEY "\"");
    free(text);
    return found;
}

uint32_t scene_text_checksum(const char *text)
{
    return (uint32_t)crc32_z(0, (const Bytef *)text, strlen(text));
}

uint32_t scene_file_checksum(const char *path)
{
    char *text = NULL;
    if (read_file(path, MOST_BYTES, &text, &(size_t){0}, NULL) != OPR_OK)
        return 0;
    const uint32_t checksum = scene_text_checksum(text);
    free(text);
    return checksum;
}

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

static bool names_file(const option *o)
{
    return o->kind == OPTION_MESH || o->kind == OPTION_LOOK_FILE || o->kind == OPTION_LABELS ||
           o->kind == OPTION_MASK || o->kind == OPTION_TRANSFORM;
}

static bool join_numbers(const json_t *value, char text[PATH_MAX])
{
    const size_t count = json_is_array(value) ? json_array_size(value) : 1;
    int used = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *number = json_is_array(value) ? json_array_get(value, i) : value;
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
        return (!names_file(o) || o->kind == OPTION_TRANSFORM) && join_numbers(value, text);
    if (names_file(o))
        return *string && path_beside(self->path, string, text);
    char file[PATH_MAX];
    if (o->kind == OPTION_FILTER && strncmp(string, kernel, sizeof kernel - 1) == 0)
        return path_beside(self->path, string + sizeof kernel - 1, file) &&
               snprintf(text, PATH_MAX, "%s%s", kernel, file) < PATH_MAX;
    return *string && snprintf(text, PATH_MAX, "%s", string) < PATH_MAX;
}

static opr_status store_value(const reader *self, const option *o, const json_t *value, void *field,
                              opr_error *err)
{
    char text[PATH_MAX];
    if (!text_of(self, o, value, text) ||
        (json_is_boolean(value) && o->kind != OPTION_FLAG && o->kind != OPTION_CHOICE))
        return USAGE(err, "the value is of the wrong kind; this takes %s (%s)",
                     o->argument ? o->argument
                     : o->choice ? "a name"
                                 : "true or false",
                     o->help);
    const char *kept = kept_text(text);
    if (!kept)
        return opr_fail_memory(err, strlen(text), "a scene");
    if (o->kind != OPTION_TRANSFORM || json_is_array(value) || json_is_number(value))
        return option_store(o, kept, field, err);
    *(transform_source *)field = (transform_source){.file = kept};
    return OPR_OK;
}

static opr_status store_all(const reader *self, const option *o, const json_t *value, void *field,
                            opr_error *err)
{
    if (o->kind != OPTION_ROWS)
        return store_value(self, o, value, field, err);
    if (!json_is_array(value) || (!json_is_array(json_array_get(value, 0)) &&
                                  o->count - o->optional > 1 && json_array_size(value)))
        return USAGE(err, "this takes a list of lists, each of %s", o->argument);
    for (size_t i = 0; i < json_array_size(value); i++)
        OPR_TRY(store_value(self, o, json_array_get(value, i), field, err));
    ((number_rows *)field)->inherited = true;
    return OPR_OK;
}

static opr_status read_key(const reader *self, option_scope scope, const char *key,
                           const json_t *value, void *into, opr_error *err)
{
    static const char *const places[] = {"belongs at the top level",
                                         "belongs in one of the \"volumes\"",
                                         "belongs in one of the \"meshes\""};
    static const option volume_path = {.argument = "FILE",
                                       .help = "a file or folder",
                                       .scope = SCOPE_VOLUME,
                                       .offset = offsetof(volume_settings, path),
                                       .kind = OPTION_MESH};
    const option *o = option_named(key);
    if (strcmp(key, "path") == 0)
        o = scope == SCOPE_MESH ? option_named("mesh") : &volume_path;
    if (!o || o->passing)
        return blame_key(self, key, "a scene has no such key; keys are named like the options",
                         err);
    if (o->scope != scope)
        return blame_key(self, key, places[o->scope], err);
    return store_all(self, o, value, (char *)into + o->offset, err) == OPR_OK
               ? OPR_OK
               : blame_key(self, key, err->message, err);
}

static opr_status read_item(reader *self, option_scope scope, json_t *item, opr_error *err)
{
    settings *out = self->out;
    volume_settings *volume = scope == SCOPE_VOLUME ? &out->files[out->file_count++] : NULL;
    void *into = volume ? (void *)volume : &out->meshes[out->mesh_count++];
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (item, key, value)
        OPR_TRY(read_key(self, scope, key, value, into, err));
    if (!json_object_get(item, "path"))
        return blame_key(self, "path", "is missing; name the file", err);
    if (volume)
        volume->inherited_range = true;
    if (volume && settings_check_volume(out, volume, err) != OPR_OK)
        return blame_key(self, "path", err->message, err);
    return OPR_OK;
}

static opr_status read_list(reader self, const json_t *root, const char *name, option_scope scope,
                            opr_error *err)
{
    const json_t *list = json_object_get(root, name);
    bool valid =
        !list || (json_is_array(list) &&
                  json_array_size(list) <= (scope == SCOPE_MESH ? MAX_MESHES : OPR_MAX_INSTANCES));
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
                         "--save-scene wrote",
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
            OPR_TRY(read_key(self, SCOPE_ALL, key, value, self->out, err));
    OPR_TRY(read_list(*self, root, "volumes", SCOPE_VOLUME, err));
    return read_list(*self, root, "meshes", SCOPE_MESH, err);
}

static opr_status parse(const char *path, const char *text, settings *out, opr_error *err)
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

opr_status scene_file_read(const char *path, settings *out, opr_error *err)
{
    char *text = NULL;
    OPR_TRY(read_file(path, MOST_BYTES, &text, &(size_t){0}, err));
    out->scene_checksum = scene_text_checksum(text);
    const opr_status status = parse(path, text, out, err);
    free(text);
    return status;
}
