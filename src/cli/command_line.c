#include "cli/command_line.h"

#include "base/common.h"
#include "cli/terminal.h"
#include "document/edit.h"
#include "document/option_parse.h"
#include "document/paths.h"
#include "document/scene_format.h"
#include "document/scene_read.h"
#include "document/shared.h"
#include "session/export.h"

#include <strings.h>

#define USAGE(err, ...) OPR_FAIL(err, OPR_ERR_ARGUMENT, __VA_ARGS__)

typedef struct parser {
    command_line *out;

    // What a scene file has set, and the command line has not yet overridden: each list, for the
    // scene or for each volume; and each volume's range.
    bool inherited[MAX_OPTIONS][MAX_VOLUMES];
    bool inherited_range[MAX_VOLUMES];
} parser;

// ---- Overriding a scene file ----

static void mark_inherited(parser *self)
{
    const int volumes = self->out->doc->volume_count;
    for (int index = 0; index < MAX_VOLUMES; index++) {
        self->inherited_range[index] = index < volumes;
        for (size_t i = 0; i < option_count; i++)
            self->inherited[i][index] = options[i].kind == OPTION_LIST &&
                                        (options[i].scope == SCOPE_SCENE || index < volumes);
    }
}

static void drop_inherited(parser *self, const option *o, int index)
{
    if (self->inherited[o - options][index])
        document_reset(self->out->doc, o, index);
    self->inherited[o - options][index] = false;
}

// A scene file's edits of a transfer function give way to a new function, or to a new range.
static void override_property(parser *self, const option *o, int index)
{
    const bool has_own_values = o->kind == OPTION_PROPERTY_FILE || o->kind == OPTION_PRESET;
    const bool is_source = o->offset == offsetof(volume_settings, property);
    const bool is_range = o == option_named("range") || o == option_named("log");
    if (self->inherited_range[index] && has_own_values) {
        document_reset(self->out->doc, option_named("range"), index);
        document_reset(self->out->doc, option_named("log"), index);
    }
    self->inherited_range[index] &= !is_range;
    if (is_source)
        drop_inherited(self, option_named("channel-color"), index);
    if (has_own_values || is_range)
        drop_inherited(self, option_named("channel-range"), index);
    if (is_source || is_range) {
        drop_inherited(self, option_named("opacity-point"), index);
        drop_inherited(self, option_named("color-point"), index);
    }
}

// ---- Words ----

// Options that come before any volume or mesh apply to the first. So they start one without a path,
// and the first name then goes to that.
static bool awaits_volume(const document *doc)
{
    return doc->volume_count && !doc->volumes->settings.source.path;
}

static bool awaits_mesh(const document *doc)
{
    return doc->mesh_count && !doc->meshes->settings.source.path;
}

static opr_status apply(parser *self, const option *o, const char *text, opr_error *err)
{
    document *doc = self->out->doc;
    if (o->scope == SCOPE_FRONT_END)
        return option_parse(o, text, &self->out->run, self->out->texts, err);
    if (o->kind == OPTION_PATH)
        return awaits_mesh(doc) ? document_set_mesh_path(doc, 0, text, err)
                                : document_add_mesh(doc, text, err);
    if (o->scope == SCOPE_MESH) {
        if (!doc->mesh_count)
            OPR_TRY(document_add_mesh(doc, NULL, err));
        return document_set(doc, o, doc->mesh_count - 1, text, err);
    }
    if (o->scope == SCOPE_VOLUME && !doc->volume_count)
        OPR_TRY(document_add_volume(doc, NULL, err));
    const int index = o->scope == SCOPE_VOLUME ? doc->volume_count - 1 : 0;
    if (o->scope == SCOPE_VOLUME)
        override_property(self, o, index);
    drop_inherited(self, o, index);
    return document_set(doc, o, index, text, err);
}

static const option *find_option(const char *word, size_t length)
{
    char name[32];
    if (word[1] == '-' && length - 2 < sizeof name) {
        snprintf(name, sizeof name, "%.*s", (int)length - 2, word + 2);
        return program_option_named(name);
    }
    for (size_t i = 0; length == 2 && program_option_at(i); i++)
        if (word[1] == option_letter(program_option_at(i)))
            return program_option_at(i);
    return NULL;
}

// Reads the option at argv[*index], and moves past its value.
static opr_status parse_option(parser *self, char **argv, int *index, opr_error *err)
{
    const char *word = argv[*index];
    const size_t length = strcspn(word, "=");
    const option *o = find_option(word, length);
    if (!o)
        return USAGE(err, "there is no option %.*s", (int)length, word);
    const char *value = word[length] ? word + length + 1 : NULL;
    if (o->kind == OPTION_FLAG)
        return apply(self, o, value ? value : "", err);
    if (!value)
        value = argv[++*index];
    if (!value || !*value)
        return USAGE(err, "--%s needs a value: %s", o->name, o->help);
    return apply(self, o, value, err);
}

static bool take_command(run_settings *run, const char *word)
{
    for (command c = COMMAND_RENDER; c < COMMAND_COUNT && run->command == COMMAND_WINDOW; c++)
        if (strcmp(word, command_names[c]) == 0) {
            run->command = c;
            return true;
        }
    return false;
}

static bool draws(const run_settings *run)
{
    return run->command == COMMAND_WINDOW || run->command == COMMAND_RENDER;
}

// A scene, mesh or transfer function may be named without its option.
static opr_status add_file(parser *self, const char *word, opr_error *err)
{
    document *doc = self->out->doc;
    const opr_format *format = NULL;
    if (draws(&self->out->run) && is_scene_file(word))
        return apply(self, program_option_named("scene"), word, err);
    if (draws(&self->out->run) && opr_file_identify(word, &format, NULL) == OPR_OK &&
        format->kind != OPR_FILE_VOLUME)
        return apply(self, option_named(format->kind == OPR_FILE_MESH ? "mesh" : "tf"), word, err);
    self->out->named_volumes++;
    return awaits_volume(doc) ? document_set_volume_path(doc, 0, word, err)
                              : document_add_volume(doc, word, err);
}

static bool awaits_store(const command_line *self)
{
    return self->run.command == COMMAND_CONVERT && !self->run.store;
}

static bool is_zarr_name(const char *path)
{
    size_t length = strlen(path);
    while (length && path[length - 1] == '/')
        length--;
    return length >= 5 && strncasecmp(path + length - 5, ".zarr", 5) == 0;
}

// The steps of one series, as a shell's wildcard lists them, are one volume. Moves past them.
static opr_status add_files(parser *self, char **argv, int *index, bool only_files, opr_error *err)
{
    const char *const *words = (const char *const *)argv + *index;
    size_t count = 1;
    while (words[count] && (only_files || *words[count] != '-'))
        count++;
    if (awaits_store(self->out) && count > 1) // the last may be named like the others
        count -= is_zarr_name(words[count - 1]);
    char pattern[PATH_MAX];
    const opr_format *format = NULL;
    count = opr_series_pattern(words, count, pattern, sizeof pattern);
    if (!count || opr_file_identify(*words, &format, NULL) != OPR_OK ||
        format->kind != OPR_FILE_VOLUME)
        return add_file(self, *words, err);
    if (!*pattern)
        return USAGE(
            err,
            "%s to %s are steps of one series, but no pattern names just those; name their "
            "folder, or to draw them together put an option between them",
            *words, words[count - 1]);
    *index += (int)count - 1;
    return add_file(self, pattern, err);
}

// Starts a new document, from the scene file if there is one.
static opr_status parse_words(command_line *out, int argc, char **argv, command implied,
                              const char *scene, opr_error *err)
{
    parser self = {.out = out};
    out->run = default_run_settings;
    out->run.command = implied;
    document_destroy(&out->doc);
    OPR_TRY(document_create((load_context){.log = stderr_log}, &out->doc, err));
    if (scene) {
        OPR_TRY(scene_file_read(scene, out->doc, err));
        mark_inherited(&self);
    }
    const int inherited = out->named_volumes = out->doc->volume_count;
    bool only_files = false;
    for (int i = 1; i < argc; i++) {
        if (!only_files && strcmp(argv[i], "--") == 0)
            only_files = true;
        else if (!only_files && argv[i][0] == '-' && argv[i][1])
            OPR_TRY(parse_option(&self, argv, &i, err));
        else if (!only_files && out->named_volumes == inherited && take_command(&out->run, argv[i]))
            out->command_word = i;
        else if (awaits_store(out) && out->named_volumes > inherited)
            out->run.store = argv[i];
        else
            OPR_TRY(add_files(&self, argv, &i, only_files, err));
    }
    return OPR_OK;
}

// ---- The whole ----

static bool names_files(const command_line *self)
{
    return self->named_volumes || (self->doc->mesh_count && !awaits_mesh(self->doc));
}

static opr_status check_output(const command_line *self, opr_error *err)
{
    const run_settings *run = &self->run;
    const opr_export_params params = command_line_export(self);
    const bool is_movie = export_is_movie(self->doc, &params);
    const bool saves_results = run->saved_mesh || run->saved_transform || run->saved_measurements;
    if (saves_results && run->command != COMMAND_RENDER)
        return USAGE(err, "--save-mesh, --save-transform and --save-measurements are for `opalray "
                          "render`; the window has buttons for them");
    if (run->command == COMMAND_RENDER && !run->output && !run->saved_scene &&
        !run->saved_transfer && !saves_results)
        return USAGE(err, "render needs a file to write: add -o OUT.png");
    if (run->output && is_mp4_name(run->output) && !is_movie)
        return USAGE(err,
                     "%s: a movie needs `opalray render` with --turntable, --keyframe or --play",
                     run->output);
    return run->output ? export_check_name(run->output, is_movie, err) : OPR_OK;
}

static opr_status check_conversion(const command_line *self, opr_error *err)
{
    const run_settings *run = &self->run;
    if (self->named_volumes != 1 || !run->store || run->output)
        return USAGE(err, "convert needs one volume and then the store to write: opalray convert "
                          "VOLUME OUT.ome.zarr");
    if (!is_zarr_name(run->store))
        return USAGE(err, "%s: convert writes only OME-Zarr; end the name in .ome.zarr",
                     run->store);
    const volume_settings *volume = &self->doc->volumes->settings;
    if (volume->channel != CHANNEL_DEFAULT || volume->frame != FRAME_OF_SCENE ||
        volume->labels.source.file)
        return USAGE(err, "convert writes all channels and time points of one file; leave out "
                          "`channel`, `frame`, `labels` and `mask`");
    return OPR_OK;
}

static opr_status check_command(const command_line *self, opr_error *err)
{
    const document *doc = self->doc;
    if (self->run.command == COMMAND_RENDER && !names_files(self))
        return USAGE(err, "render needs a volume: opalray render VOLUME -o OUT.png");
    if (self->run.command == COMMAND_CONVERT)
        OPR_TRY(check_conversion(self, err));
    OPR_TRY(check_output(self, err));
    if (self->run.command == COMMAND_INFO && self->named_volumes != 1)
        return USAGE(err, "info needs exactly one file: opalray info FILE");
    if (self->run.command == COMMAND_DOCTOR && self->named_volumes)
        return USAGE(err, "doctor takes no files");
    OPR_TRY(settings_check_camera(&doc->settings.camera, err));
    for (int i = 0; i < doc->volume_count; i++)
        OPR_TRY(settings_check_volume(&doc->settings, &doc->volumes[i].settings, err));
    return OPR_OK;
}

static opr_status settle_unnamed_items(const command_line *self, opr_error *err)
{
    document *doc = self->doc;
    if (!names_files(self) && !doc->volume_count)
        OPR_TRY(document_add_volume(doc, NULL, err));
    if (!names_files(self))
        return doc->mesh_count ? OPR_OK : document_add_mesh(doc, NULL, err);
    if (awaits_volume(doc))
        document_remove_volume(doc, 0);
    if (awaits_mesh(doc) && draws(&self->run)) // `info` takes a mesh's options for its one file
        document_remove_mesh(doc, 0);
    return OPR_OK;
}

// A file that is opened later gets as much as each of these.
static void share_budget(const command_line *self)
{
    uint64_t count = 0;
    for (int i = 0; i < self->named_volumes; i++)
        count += self->doc->volumes[i].settings.labels.source.file ? 2 : 1;
    self->doc->context.memory_budget =
        command_line_session(self).memory_budget / (count ? count : 1);
}

opr_status command_line_parse(command_line *self, int argc, char **argv, command implied,
                              opr_error *err)
{
    *self = (command_line){.texts = text_pool_create()};
    if (!self->texts)
        return opr_fail_memory(err, sizeof *self, "the command line");
    const run_settings *run = &self->run;
    OPR_TRY(parse_words(self, argc, argv, implied, NULL, err));
    if (run->help || run->manual || run->completion || run->version)
        return OPR_OK;
    if (run->scene) // wherever it was named, it comes first
        OPR_TRY(parse_words(self, argc, argv, implied, run->scene, err));
    OPR_TRY(check_command(self, err));
    OPR_TRY(settle_unnamed_items(self, err));
    share_budget(self);
    return OPR_OK;
}

void command_line_release(command_line *self)
{
    document_destroy(&self->doc);
    shared_drop(self->texts);
}

opr_session_params command_line_session(const command_line *self)
{
    return *opr_session_params(.backend = self->run.backend, .integrator = self->run.integrator,
                               .log = stderr_log, .tile = self->run.tile,
                               .memory_budget = (uint64_t)(self->run.budget_mib * (1 << 20)));
}

opr_export_params command_line_export(const command_line *self)
{
    const run_settings *run = &self->run;
    return *opr_export_params(.still = run->still || run->command != COMMAND_RENDER,
                              .first_frame = run->frames[0],
                              .frame_count = run->frames[1] < MAX_MOVIE_FRAMES
                                                 ? run->frames[1] - run->frames[0] + 1
                                                 : 0);
}
