// Writes what differs from the defaults, one key a line, with numbers as short as keeps them exact.
#include "document/scene_write.h"

#include "base/common.h"
#include "document/edit.h"
#include "document/json.h"
#include "document/option_value.h"
#include "document/paths.h"
#include "document/scene_format.h"

#include <errno.h>
#include <stdlib.h>

typedef struct writer {
    const char *path; // NULL for absolute paths
    bool only_edits;
    FILE *text;
    const char *lead; // what comes before the next key
    opr_error failure;
} writer;

static void put_key(writer *self, const char *key)
{
    fprintf(self->text, "%s\"%s\": ", self->lead, key);
}

static void put_string(writer *self, const char *text)
{
    json_t *string = json_bytes(text);
    if (!string || json_dumpf(string, self->text, JSON_ENCODE_ANY) != 0)
        opr_fail_memory(&self->failure, strlen(text), "the scene's text");
    json_decref(string);
}

// With `is_list` unset, the one number stands bare.
static void put_numbers(writer *self, const option_value *value, bool is_list)
{
    fputs(is_list ? "[" : "", self->text);
    for (int i = 0; i < value->count; i++) {
        char text[32];
        format_number(value->numbers[i], text);
        fprintf(self->text, "%s%s", i ? ", " : "", text);
    }
    if (value->tail) {
        fputs(", ", self->text);
        put_string(self, value->tail);
    }
    fputs(is_list ? "]" : "", self->text);
}

static void put_text(writer *self, const char *key, const char *text)
{
    put_key(self, key);
    put_string(self, text);
}

static void put_path(writer *self, const char *key, const char *prefix, const char *path)
{
    char name[PATH_MAX] = "", text[PATH_MAX + 64];
    // The last resort is for a scan whose disk has been unplugged: its plan can still be saved.
    if (self->only_edits)
        snprintf(name, sizeof name, "%s", path);
    else if (!(self->path && path_seen_from(self->path, path, name)) && !path_from_root(path, name))
        opr_fail(&self->failure, OPR_ERR_IO,
                 "a scene cannot name %s (%s); check that the working folder exists", path,
                 strerror(errno));
    snprintf(text, sizeof text, "%s%s", prefix, name);
    put_text(self, key, text);
}

static void put_list(writer *self, const option *o, const void *settings)
{
    const int count = option_value_count(o, settings);
    if (count)
        put_key(self, o->name);
    for (int i = 0; i < count; i++) {
        const option_value item = option_value_at(o, settings, i);
        fputs(i ? ", " : "[", self->text);
        put_numbers(self, &item, o->count > 1);
    }
    fputs(count ? "]" : "", self->text);
}

static bool is_same_value(const option_value *a, const option_value *b)
{
    bool is_same = a->kind == b->kind && a->is_on == b->is_on && strcmp(a->lead, b->lead) == 0 &&
                   strcmp(a->text, b->text) == 0;
    for (int i = 0; i < a->count; i++)
        is_same &= a->numbers[i] == b->numbers[i];
    return is_same;
}

static void put_option(writer *self, const option *o, const void *settings)
{
    const option_value value = option_value_at(o, settings, 0);
    const option_value usual = option_value_at(o, default_settings_of(o), 0);
    if (value.kind == VALUE_UNSET || is_same_value(&value, &usual))
        return;
    if (value.kind == VALUE_PATH) {
        put_path(self, o->name, value.lead, value.text);
    } else if (value.kind == VALUE_TEXT) {
        put_text(self, o->name, *value.lead ? value.lead : value.text);
    } else if (value.kind == VALUE_NUMBERS) {
        put_key(self, o->name);
        put_numbers(self, &value, value.count > 1);
    } else {
        put_key(self, o->name);
        fputs(value.is_on ? "true" : "false", self->text);
    }
}

// A mesh's file is written as its "path", and not under its option.
static void put_options(writer *self, option_scope scope, const void *settings)
{
    for (const option *o = options; o < options + option_count; o++)
        if (o->scope == scope && o->kind != OPTION_PATH && !(self->only_edits && o->viewing))
            (o->kind == OPTION_LIST ? put_list : put_option)(self, o, settings);
}

static void put_source(writer *self, const char *path, const char *name, unsigned id)
{
    if (path)
        put_path(self, "path", "", path);
    else if (self->only_edits)
        fprintf(self->text, "%s\"id\": %u", self->lead, id);
    else if (!self->failure.status)
        opr_fail(&self->failure, OPR_ERR_UNSUPPORTED,
                 "%s has no file for a scene to name; open files in its place", name);
}

static void put_items(writer *self, option_scope scope, const document *doc)
{
    const bool of_meshes = scope == SCOPE_MESH;
    const int count = of_meshes ? doc->mesh_count : doc->volume_count;
    for (int i = 0; i < count; i++) {
        if (i == 0)
            fprintf(self->text, ",\n  \"%s\": [\n", of_meshes ? "meshes" : "volumes");
        self->lead = "    {\n      ";
        if (of_meshes)
            put_source(self, doc->meshes[i].settings.source.path, doc->meshes[i].name,
                       doc->meshes[i].id);
        else
            put_source(self, doc->volumes[i].settings.source.path, doc->volumes[i].name,
                       doc->volumes[i].id);
        self->lead = ",\n      ";
        put_options(self, scope,
                    of_meshes ? (const void *)&doc->meshes[i].settings : &doc->volumes[i].settings);
        fputs(i + 1 < count ? "\n    },\n" : "\n    }\n  ]", self->text);
    }
}

static opr_status compose(writer self, const document *doc, char **text, opr_error *err)
{
    size_t size = 0;
    *text = NULL;
    self.text = open_memstream(text, &size);
    if (!self.text)
        return opr_fail_memory(err, sizeof *doc, "the scene's text");
    fprintf(self.text, "{\n  \"" SCENE_VERSION_KEY "\": %d", SCENE_VERSION);
    self.lead = ",\n  ";
    put_options(&self, SCOPE_SCENE, &doc->settings);
    put_items(&self, SCOPE_VOLUME, doc);
    put_items(&self, SCOPE_MESH, doc);
    fputs("\n}\n", self.text);
    const bool is_cut = ferror(self.text);
    if (fclose(self.text) != 0 || is_cut)
        opr_fail_memory(&self.failure, size, "the scene's text");
    const opr_status status = self.failure.status;
    if (status == OPR_OK && *text)
        return OPR_OK;
    free(*text);
    *text = NULL;
    return OPR_FAIL(err, status ? status : OPR_ERR_MEMORY, "%s", self.failure.message);
}

opr_status scene_file_text(const char *path, const document *doc, char **text, opr_error *err)
{
    return compose((writer){.path = path}, doc, text, err);
}

char *scene_describe_edits(const document *doc)
{
    char *text = NULL;
    compose((writer){.only_edits = true}, doc, &text, NULL);
    return text;
}
