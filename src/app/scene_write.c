// Writes what differs from the defaults, one key a line, with numbers as short as keeps them exact.
#include "app/scene_file.h"

#include "app/options.h"
#include "app/output.h"
#include "app/paths.h"
#include "app/report.h"
#include "base/common.h"

#include <errno.h>
#include <math.h>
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

static void shorten(double number, char text[32])
{
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, 32, "%.*g", digits, number + 0.0);
        if (strtod(text, NULL) == number)
            return;
    }
}

// Up to the first NaN. One number stands bare.
static void put_numbers(writer *self, const double *numbers, int count)
{
    for (int i = 0; i < count && !isnan(numbers[i]); i++) {
        char text[32];
        shorten(numbers[i], text);
        fprintf(self->text, "%s%s", i ? ", " : count > 1 ? "[" : "", text);
    }
    fputs(count > 1 ? "]" : "", self->text);
}

static void put_text(writer *self, const char *key, const char *text)
{
    json_t *string = json_bytes(text);
    put_key(self, key);
    if (!string || json_dumpf(string, self->text, JSON_ENCODE_ANY) != 0)
        opr_fail_memory(&self->failure, strlen(text), "the scene's text");
    json_decref(string);
}

static void put_path(writer *self, const char *key, const char *prefix, const char *path)
{
    char name[PATH_MAX] = "", text[PATH_MAX + 16];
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

static void put_list(writer *self, const char *key, const double *numbers, int count)
{
    put_key(self, key);
    put_numbers(self, numbers, count);
}

static void put_rows(writer *self, const option *o, const number_rows *rows)
{
    put_key(self, o->name);
    for (int i = 0; i < rows->count; i++) {
        fputs(i ? ", " : "[", self->text);
        put_numbers(self, rows->rows[i], o->count);
    }
    fputs("]", self->text);
}

static void put_filter(writer *self, const option *o, const filter_settings *filter)
{
    char sigma[32], text[64];
    shorten(filter->sigma, sigma);
    snprintf(text, sizeof text, "%s%s%s", filter_names[filter->kind], filter->sigma > 0 ? ":" : "",
             filter->sigma > 0 ? sigma : "");
    if (filter->kind == OPR_FILTER_KERNEL)
        put_path(self, o->name, "kernel:", filter->file);
    else if (filter->kind)
        put_text(self, o->name, text);
}

static void put_transform(writer *self, const option *o, const transform_source *source)
{
    double rows[12];
    for (int i = 0; i < 12; i++)
        rows[i] = source->matrix[i % 4 * 4 + i / 4];
    if (source->file)
        put_path(self, o->name, "", source->file);
    else if (source->matrix[15] != 0)
        put_list(self, o->name, rows, 12);
}

static void put_look(writer *self, const option *o, const look_source *look)
{
    const char *name = o->kind == OPTION_PRESET     ? look->preset
                       : o->kind == OPTION_COLORMAP ? look->colormap
                                                    : NULL;
    if (name)
        put_text(self, o->name, name);
    if (o->kind == OPTION_LOOK_FILE && look->file)
        put_path(self, o->name, "", look->file);
    if (o->kind == OPTION_LOOK_COLOR && !o->fault(look->color))
        put_list(self, o->name, look->color, 3);
}

static void put_whole(writer *self, const option *o, const int *field)
{
    double numbers[3] = {0, 0, 0};
    const int count = o->count < 3 ? o->count : 3;
    for (int i = 0; i < count; i++)
        numbers[i] = field[i];
    if (o->kind == OPTION_CHOICE)
        put_text(self, o->name, o->choice(*field));
    else if (o->kind == OPTION_CHANNEL && *field < 0)
        put_text(self, o->name, *field == CHANNEL_ALL ? "all" : "rgb");
    else
        put_list(self, o->name, numbers, count);
}

static void put_option(writer *self, const option *o, const void *field, const void *usual)
{
    const size_t count = o->count ? (size_t)o->count : 1;
    const double *numbers = field;
    const label_source *labels = field;
    switch (o->kind) {
    case OPTION_FLAG:
        if (*(const bool *)field)
            fprintf(self->text, "%s\"%s\": true", self->lead, o->name);
        break;
    case OPTION_TEXT:
    case OPTION_LABEL_LIST:
        if (*(const char *const *)field)
            put_text(self, o->name, *(const char *const *)field);
        break;
    case OPTION_NUMBERS:
    case OPTION_POSITIVE:
    case OPTION_BACKGROUND:
        if (o->kind == OPTION_BACKGROUND && numbers[3] == 0)
            put_text(self, o->name, "transparent");
        else if (!isnan(*numbers) && memcmp(field, usual, count * sizeof(double)) != 0)
            put_list(self, o->name, numbers, o->count);
        break;
    case OPTION_INTEGERS:
    case OPTION_CHANNEL:
    case OPTION_CHOICE:
        if (memcmp(field, usual, count * sizeof(int)) != 0)
            put_whole(self, o, field);
        break;
    case OPTION_ROWS:
        if (((const number_rows *)field)->count)
            put_rows(self, o, field);
        break;
    case OPTION_LOOK_FILE:
    case OPTION_PRESET:
    case OPTION_COLORMAP:
    case OPTION_LOOK_COLOR:
        put_look(self, o, field);
        break;
    case OPTION_LABELS:
    case OPTION_MASK:
        if (labels->file && labels->is_mask == (o->kind == OPTION_MASK))
            put_path(self, o->name, "", labels->file);
        break;
    case OPTION_FILTER:
        put_filter(self, o, field);
        break;
    case OPTION_TRANSFORM:
        put_transform(self, o, field);
        break;
    case OPTION_PATH: // these are passing
    case OPTION_MESH: // and this is the item's "path"
        break;
    }
}

static void put_options(writer *self, option_scope scope, const void *given, const void *usual)
{
    for (const option *o = options; o < options + option_count; o++)
        if (o->scope == scope && !o->passing && !(self->only_edits && o->viewing))
            put_option(self, o, (const char *)given + o->offset, (const char *)usual + o->offset);
}

static void put_items(writer *self, option_scope scope, const settings *given)
{
    const bool of_meshes = scope == SCOPE_MESH;
    const int count = of_meshes ? given->mesh_count : given->file_count;
    for (int i = 0; i < count; i++) {
        if (i == 0)
            fprintf(self->text, ",\n  \"%s\": [\n", of_meshes ? "meshes" : "volumes");
        self->lead = "    {\n      ";
        put_path(self, "path", "", of_meshes ? given->meshes[i].path : given->files[i].path);
        self->lead = ",\n      ";
        if (of_meshes)
            put_options(self, scope, &given->meshes[i], &default_mesh_settings);
        else
            put_options(self, scope, &given->files[i], &default_volume_settings);
        fputs(i + 1 < count ? "\n    },\n" : "\n    }\n  ]", self->text);
    }
}

static opr_status compose(writer self, const settings *given, char **text, opr_error *err)
{
    size_t size = 0;
    *text = NULL;
    self.text = open_memstream(text, &size);
    if (!self.text)
        return opr_fail_memory(err, sizeof *given, "the scene's text");
    fprintf(self.text, "{\n  \"" SCENE_VERSION_KEY "\": %d", SCENE_VERSION);
    self.lead = ",\n  ";
    put_options(&self, SCOPE_ALL, given, &default_settings);
    put_items(&self, SCOPE_VOLUME, given);
    put_items(&self, SCOPE_MESH, given);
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

opr_status scene_file_text(const char *path, const settings *given, char **text, opr_error *err)
{
    return compose((writer){.path = path && output_is_stream(path) ? NULL : path}, given, text,
                   err);
}

char *scene_describe_edits(const settings *given)
{
    char *text = NULL;
    compose((writer){.only_edits = true}, given, &text, NULL);
    return text;
}

opr_status scene_file_write(const char *path, const settings *given, opr_error *err)
{
    char *text = NULL;
    OPR_TRY(scene_file_text(path, given, &text, err));
    const opr_status status =
        output_write((output){OUTPUT_SCENE, .path = path, .run = given}, text, strlen(text), err);
    free(text);
    return status;
}
