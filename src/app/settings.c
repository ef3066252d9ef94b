// Reads the command line. Options must be spelled in full, so that a new one never changes what
// an existing command means.
#include "app/options.h"

#include "app/paths.h"
#include "app/scene_file.h"
#include "base/common.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define UNSET3                                                                                     \
    {                                                                                              \
        NAN, NAN, NAN                                                                              \
    }

const volume_settings default_volume_settings = {
    .opacity_unit_mm = NAN, .channel = CHANNEL_DEFAULT, .fit_frame = -1, .cuts.crop = {NAN}};
const mesh_settings default_mesh_settings = {
    .color = UNSET3, .opacity = 1, .scale = 1, .point_pixels = 3};

const settings default_settings = {
    .camera = {UNSET3, UNSET3, UNSET3, NAN, NAN, NAN, NAN},
    .view = {.background = {0.06, 0.07, 0.09, 1}},
    .cuts.crop = {NAN},
    .slices = {.cursor = {NAN}, .view = {NAN}},
    .supersample = 1,
    .tile = 8192,
    .movie = {.per_second = 30, .range = {0, MAX_MOVIE_FRAMES}},
    .bench_voxels = 512,
};

void settings_size(const settings *given, int *width, int *height)
{
    *width = given->size[0] ? given->size[0] : 1280;
    *height = given->size[1] ? given->size[1] : 720;
}

bool is_mp4_name(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".mp4") == 0;
}

bool settings_ask_for_movie(const settings *given)
{
    const movie_settings *movie = &given->movie;
    return !given->still && (movie->turntable || movie->keyframes.count || movie->plays);
}

void rows_remove(number_rows *self, int index)
{
    memmove(self->rows[index], self->rows + index + 1,
            (size_t)(--self->count - index) * sizeof *self->rows);
    memset(self->rows[self->count], 0, sizeof *self->rows);
}

static void drop_inherited(number_rows *rows)
{
    if (rows->inherited)
        *rows = (number_rows){0};
}

// What a scene file made of its look gives way to a new look, or to a new range.
static void override_look(volume_settings *volume, const option *o)
{
    const bool has_own_values = o->kind == OPTION_LOOK_FILE || o->kind == OPTION_PRESET;
    const bool is_look = o->offset == offsetof(volume_settings, look);
    const bool is_range = o->offset == offsetof(volume_settings, range) ||
                          o->offset == offsetof(volume_settings, logarithmic);
    if (volume->inherited_range && has_own_values) {
        volume->range[0] = volume->range[1] = 0;
        volume->logarithmic = false;
    }
    volume->inherited_range &= !is_range;
    if (is_look)
        drop_inherited(&volume->channels.colors);
    if (has_own_values || is_range)
        drop_inherited(&volume->channels.ranges);
    if (is_look || is_range) {
        drop_inherited(&volume->channels.opacity_points);
        drop_inherited(&volume->channels.color_points);
    }
}

// A series is one of the segmentation that is being replaced.
static void override_labels(label_settings *labels)
{
    if (labels->source.file)
        labels->series = NULL;
}

// Options that come before any volume or mesh apply to the first.
static opr_status apply(settings *s, const option *o, const char *text, opr_error *err)
{
    if (o->kind == OPTION_MESH && ++s->mesh_count > MAX_MESHES)
        return USAGE(err, "there are more than %d meshes; merge some", MAX_MESHES);
    void *scope = s;
    if (o->scope == SCOPE_VOLUME)
        scope = &s->files[s->file_count ? s->file_count - 1 : 0];
    if (o->scope == SCOPE_MESH)
        scope = &s->meshes[s->mesh_count ? s->mesh_count - 1 : 0];
    if (o->scope == SCOPE_VOLUME)
        override_look(scope, o);
    if (o->kind == OPTION_LABELS || o->kind == OPTION_MASK)
        override_labels(&((volume_settings *)scope)->labels);
    OPR_TRY(option_store(o, text, (char *)scope + o->offset, err));
    if (o->offset == offsetof(settings, camera.fov_degrees) && o->scope == SCOPE_ALL)
        s->camera.ortho_height = NAN; // of --fov and --ortho, the last wins
    return OPR_OK;
}

static const option *find_option(const char *word, size_t length)
{
    for (const option *o = options; o < options + option_count; o++)
        if (word[1] == '-'
                ? strlen(o->name) == length - 2 && !strncmp(word + 2, o->name, length - 2)
                : length == 2 && word[1] == o->letter)
            return o;
    return NULL;
}

// Reads the option at argv[*index], and moves past its value.
static opr_status parse_option(settings *s, char **argv, int *index, opr_error *err)
{
    const char *word = argv[*index];
    const size_t length = strcspn(word, "=");
    const option *o = find_option(word, length);
    if (!o)
        return USAGE(err, "there is no option %.*s", (int)length, word);
    const char *value = word[length] ? word + length + 1 : NULL;
    if (o->kind == OPTION_FLAG)
        return apply(s, o, value ? value : "", err);
    if (!value)
        value = argv[++*index];
    if (!value || !*value)
        return USAGE(err, "--%s needs a value: %s", o->name, o->help);
    return apply(s, o, value, err);
}

static opr_status add_word(settings *s, const char *word, bool may_be_command, opr_error *err)
{
    if (may_be_command && s->command == COMMAND_WINDOW)
        for (command c = COMMAND_RENDER; c < COMMAND_COUNT; c++)
            if (strcmp(word, command_names[c]) == 0) {
                s->command = c;
                return OPR_OK;
            }
    // A scene, mesh or transfer function may be named without its option.
    const opr_format *format = NULL;
    const bool draws = s->command == COMMAND_WINDOW || s->command == COMMAND_RENDER;
    if (draws && is_scene_file(word))
        return apply(s, option_named("scene"), word, err);
    if (draws && opr_file_identify(word, &format, NULL) == OPR_OK &&
        format->kind != OPR_FILE_VOLUME) {
        return apply(s, option_named(format->kind == OPR_FILE_MESH ? "mesh" : "tf"), word, err);
    }
    if (s->file_count == MAX_FILES)
        return USAGE(err, "at most %d volumes can be shown together; for slices, name their folder",
                     MAX_FILES);
    s->files[s->file_count++].path = word;
    return OPR_OK;
}

opr_status settings_check_volume(const settings *given, const volume_settings *volume,
                                 opr_error *err)
{
    const volume_settings *v = volume;
    const label_settings *labels = &v->labels;
    const bool has_range = v->range[0] < v->range[1];
    if ((v->look.file || v->look.preset) && (has_range || v->logarithmic))
        return USAGE(err, "--range and --log shape a --colormap or --color; --tf and --preset have "
                          "their own values");
    if (v->logarithmic && has_range && v->range[0] <= 0)
        return USAGE(err, "--log needs a --range that starts above 0");
    if (!labels->source.file &&
        (labels->series || labels->hidden || labels->only || labels->colors.count))
        return USAGE(err, "labels need a segmentation: add --labels FILE after the same volume");
    if (v->cuts.planes.count + given->cuts.planes.count > OPR_MAX_CLIP_PLANES)
        return USAGE(err, "--clip and --clip-all give a volume more than %d planes",
                     OPR_MAX_CLIP_PLANES);
    return OPR_OK;
}

static opr_status check_output(const settings *s, opr_error *err)
{
    const char *extension = s->output ? strrchr(s->output, '.') : NULL;
    const bool is_mp4 = s->output && is_mp4_name(s->output);
    if (s->command == COMMAND_RENDER && !s->output && !s->saved_scene && !s->saved_look)
        return USAGE(err, "render needs a file to write: add -o OUT.png");
    if (is_mp4 && (s->command != COMMAND_RENDER || !settings_ask_for_movie(s)))
        return USAGE(err,
                     "%s: a movie needs `opalray render` with --turntable, --keyframe or --play",
                     s->output);
    if (!is_mp4 && extension && !strchr(extension, '/') && strcasecmp(extension, ".png") != 0)
        return USAGE(
            err, "%s: pictures are written as PNG and movies as MP4; end the name in .png or .mp4",
            s->output);
    return OPR_OK;
}

static opr_status check_command(const settings *s, opr_error *err)
{
    if (s->command == COMMAND_RENDER && !s->file_count && !s->mesh_count)
        return USAGE(err, "render needs a volume: opalray render VOLUME -o OUT.png");
    OPR_TRY(check_output(s, err));
    if (s->command == COMMAND_INFO && s->file_count != 1)
        return USAGE(err, "info needs exactly one file: opalray info FILE");
    if (s->command == COMMAND_DOCTOR && s->file_count)
        return USAGE(err, "doctor takes no files");
    if (s->camera.near >= s->camera.far)
        return USAGE(err, "--near must be less than --far");
    if (s->camera.near <= 0 && isnan(s->camera.ortho_height))
        return USAGE(err, "--near must be above 0 in a perspective view");
    for (int i = 0; i == 0 || i < s->file_count; i++)
        OPR_TRY(settings_check_volume(s, &s->files[i], err));
    return OPR_OK;
}

uint32_t settings_own_checksum(const settings *given, const char *path)
{
    return given->scene && is_same_file(given->scene, path) ? given->scene_checksum : 0;
}

void settings_reset(settings *s)
{
    *s = default_settings;
    for (int i = 0; i < MAX_FILES; i++)
        s->files[i] = default_volume_settings;
    for (int i = 0; i < MAX_MESHES; i++)
        s->meshes[i] = default_mesh_settings;
}

static opr_status parse_words(int argc, char **argv, settings *s, opr_error *err)
{
    const int inherited = s->file_count;
    bool only_files = false;
    for (int i = 1; i < argc; i++) {
        if (only_files || argv[i][0] != '-' || !argv[i][1])
            OPR_TRY(add_word(s, argv[i], !only_files && s->file_count == inherited, err));
        else if (strcmp(argv[i], "--") == 0)
            only_files = true;
        else
            OPR_TRY(parse_option(s, argv, &i, err));
    }
    return OPR_OK;
}

opr_status settings_parse(int argc, char **argv, settings *out, opr_error *err)
{
    settings_reset(out);
    OPR_TRY(parse_words(argc, argv, out, err));
    if (out->help || out->manual || out->completion || out->version)
        return OPR_OK;
    const char *scene = out->scene;
    if (scene) { // wherever it was named, it comes first
        settings_reset(out);
        OPR_TRY(scene_file_read(scene, out, err));
        OPR_TRY(parse_words(argc, argv, out, err));
    }
    return check_command(out, err);
}
