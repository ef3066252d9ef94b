// Reads the command line. Options must be spelled in full, so that a new one never changes what
// an existing command means.
#include "app/options.h"

#include "app/labels.h"
#include "util/common.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define UNSET3                                                                                     \
    {                                                                                              \
        NAN, NAN, NAN                                                                              \
    }
#define USAGE(err, ...) OPR_FAIL(err, OPR_ERR_ARGUMENT, __VA_ARGS__)

const volume_settings default_volume_settings = {
    .opacity_unit_mm = NAN, .channel = CHANNEL_DEFAULT, .cuts.crop = {NAN}};
const mesh_settings default_mesh_settings = {
    .color = UNSET3, .opacity = 1, .scale = 1, .point_pixels = 3};

static const settings default_settings = {
    .camera = {UNSET3, UNSET3, UNSET3, NAN, NAN, NAN, NAN},
    .view = {.background = {0.06, 0.07, 0.09, 1}},
    .cuts.crop = {NAN},
    .bench_voxels = 512,
};

void settings_size(const settings *given, int *width, int *height)
{
    *width = given->size[0] ? given->size[0] : 1280;
    *height = given->size[1] ? given->size[1] : 720;
}

static opr_status parse_numbers(const option *o, const char *text, double *values, opr_error *err)
{
    const bool whole = o->kind == OPTION_INTEGERS || o->kind == OPTION_CHANNEL,
               positive = o->kind == OPTION_POSITIVE;
    const char *cursor = text;
    for (int i = 0; i < o->count; i++) {
        char *end = NULL;
        values[i] = whole ? (double)strtoll(cursor, &end, 10) : strtod(cursor, &end);
        const bool separated = *end == ',' || (whole && (*end == 'x' || *end == 'X'));
        const bool is_last = *end == '\0' && i + 1 >= o->count - o->optional;
        if (end == cursor || !(is_last || (separated && i + 1 < o->count)))
            return USAGE(err, "--%s needs %s (%s), not \"%s\"", o->name, o->argument, o->help,
                         text);
        if (!(values[i] >= o->low && values[i] <= o->high) || (positive && values[i] == 0))
            return USAGE(err, "--%s %s is out of range: it must be %s %.10g and at most %.10g",
                         o->name, text, positive ? "above" : "at least", o->low, o->high);
        if (is_last)
            break;
        cursor = end + 1;
    }
    const char *fault = o->fault ? o->fault(values) : NULL;
    return fault ? USAGE(err, "--%s %s: %s", o->name, text, fault) : OPR_OK;
}

static opr_status add_row(const option *o, const char *text, number_rows *to, opr_error *err)
{
    if (to->count == o->most)
        return USAGE(err, "--%s can be given at most %d times", o->name, o->most);
    double *row = to->rows[to->count++];
    for (int i = 0; i < o->count; i++)
        row[i] = NAN;
    return parse_numbers(o, text, row, err);
}

static opr_status parse_channel(const option *o, const char *text, int *channel, opr_error *err)
{
    double number = strcasecmp(text, "all") == 0   ? CHANNEL_ALL
                    : strcasecmp(text, "rgb") == 0 ? OPR_CHANNEL_RGB
                                                   : 0;
    if (number == 0)
        OPR_TRY(parse_numbers(o, text, &number, err));
    *channel = (int)number;
    return OPR_OK;
}

static opr_status parse_choice(const option *o, const char *text, int *value, opr_error *err)
{
    for (*value = (int)o->low; o->choice(*value); ++*value)
        if (strcasecmp(text, o->choice(*value)) == 0)
            return OPR_OK;
    char names[512];
    option_list_choices(o, ", ", names, sizeof names);
    return USAGE(err, "--%s has no \"%s\"; choose from %s", o->name, text, names);
}

static opr_status parse_filter(const option *o, const char *text, filter_settings *filter,
                               opr_error *err)
{
    static const char *const names[] = {[0] = "off",
                                        [OPR_FILTER_KERNEL] = "kernel",
                                        [OPR_FILTER_SHARPEN] = "sharpen",
                                        [OPR_FILTER_BLUR] = "blur",
                                        [OPR_FILTER_BLOOM] = "bloom"};
    const size_t length = strcspn(text, ":");
    const char *detail = text[length] ? text + length + 1 : NULL;
    for (opr_filter_kind kind = 0; kind < OPR_COUNT(names); kind++) {
        if (strlen(names[kind]) != length || strncasecmp(text, names[kind], length) != 0)
            continue;
        *filter = (filter_settings){.kind = kind, .file = detail};
        if (detail && (kind == OPR_FILTER_BLUR || kind == OPR_FILTER_BLOOM))
            return parse_numbers(o, detail, &filter->sigma, err);
        if (kind == OPR_FILTER_KERNEL ? detail && *detail : !detail)
            return OPR_OK;
    }
    return USAGE(err, "--filter needs %s, not \"%s\"", o->help, text);
}

// What is nothing but two or more numbers is a matrix, and anything else the name of a file.
static opr_status parse_transform(const char *text, transform_source *source, opr_error *err)
{
    *source = (transform_source){0};
    if (text[strspn(text, "0123456789+-.eE, \t\r\n")] || !strpbrk(text, ", \t\n"))
        source->file = text;
    else if (opr_transform_parse(text, source->matrix, err) != OPR_OK)
        return USAGE(err, "--mesh-transform: %s", err->message);
    return OPR_OK;
}

static opr_status store(const option *o, const char *text, void *field, opr_error *err)
{
    double numbers[4] = {0};
    int index = 0;
    switch (o->kind) {
    case OPTION_FLAG:
        *(bool *)field = true;
        break;
    case OPTION_TEXT:
    case OPTION_MESH:
        *(const char **)field = text;
        break;
    case OPTION_NUMBERS:
    case OPTION_POSITIVE:
        return parse_numbers(o, text, field, err);
    case OPTION_INTEGERS:
        OPR_TRY(parse_numbers(o, text, numbers, err));
        for (int i = 0; i < o->count; i++)
            ((int *)field)[i] = (int)numbers[i];
        break;
    case OPTION_ROWS:
        return add_row(o, text, field, err);
    case OPTION_CHANNEL:
        return parse_channel(o, text, field, err);
    case OPTION_CHOICE:
        return parse_choice(o, text, field, err);
    case OPTION_BACKGROUND:
        if (strcasecmp(text, "transparent") != 0) {
            OPR_TRY(parse_numbers(o, text, numbers, err));
            numbers[3] = 1;
        }
        memcpy(field, numbers, sizeof numbers);
        break;
    case OPTION_FILTER:
        return parse_filter(o, text, field, err);
    case OPTION_TRANSFORM:
        return parse_transform(text, field, err);
    case OPTION_LOOK_FILE:
        *(look_source *)field = (look_source){.file = text};
        break;
    case OPTION_PRESET:
        OPR_TRY(parse_choice(o, text, &index, err));
        *(look_source *)field = (look_source){.preset = o->choice(index)};
        break;
    case OPTION_COLORMAP:
        OPR_TRY(parse_choice(o, text, &index, err));
        *(look_source *)field = (look_source){.colormap = o->choice(index)};
        break;
    case OPTION_LOOK_COLOR:
        *(look_source *)field = (look_source){0};
        return parse_numbers(o, text, ((look_source *)field)->color, err);
    case OPTION_LABELS:
    case OPTION_MASK:
        *(label_source *)field = (label_source){text, o->kind == OPTION_MASK};
        break;
    case OPTION_LABEL_LIST:
        *(const char **)field = text;
        if (!labels_in_list(text, NULL))
            return USAGE(err,
                         "--%s needs whole numbers or ranges, such as 0,3,7-9, and at most %d in "
                         "all; not \"%s\"",
                         o->name, MAX_LISTED_LABELS, text);
        break;
    }
    return OPR_OK;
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
    OPR_TRY(store(o, text, (char *)scope + o->offset, err));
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
    if (o->kind == OPTION_FLAG && value)
        return USAGE(err, "--%s takes no value", o->name);
    if (o->kind == OPTION_FLAG)
        return apply(s, o, "", err);
    if (!value)
        value = argv[++*index];
    if (!value || !*value)
        return USAGE(err, "--%s needs a value: %s", o->name, o->help);
    return apply(s, o, value, err);
}

static opr_status add_word(settings *s, const char *word, bool may_be_command, opr_error *err)
{
    if (may_be_command && s->command == COMMAND_WINDOW && s->file_count == 0)
        for (command c = COMMAND_RENDER; c < COMMAND_COUNT; c++)
            if (strcmp(word, command_names[c]) == 0) {
                s->command = c;
                return OPR_OK;
            }
    // A mesh or transfer function may be named without its option.
    const opr_format *format = NULL;
    const bool draws = s->command == COMMAND_WINDOW || s->command == COMMAND_RENDER;
    if (draws && opr_file_identify(word, &format, NULL) == OPR_OK &&
        format->kind != OPR_FILE_VOLUME) {
        const char *name = format->kind == OPR_FILE_MESH ? "--mesh" : "--tf";
        return apply(s, find_option(name, strlen(name)), word, err);
    }
    if (s->file_count == MAX_FILES)
        return USAGE(err, "there are more than %d files; for slices, name their folder", MAX_FILES);
    s->files[s->file_count++].path = word;
    return OPR_OK;
}

static opr_status check_volume(const settings *s, const volume_settings *v, opr_error *err)
{
    const label_settings *labels = &v->labels;
    const bool has_range = v->range[0] < v->range[1];
    if ((v->look.file || v->look.preset) && (has_range || v->logarithmic))
        return USAGE(err, "--range and --log shape a --colormap or --color; --tf and --preset have "
                          "their own values");
    if (v->logarithmic && has_range && v->range[0] <= 0)
        return USAGE(err, "--log needs a --range that starts above 0");
    if (!labels->source.file && (labels->hidden || labels->only || labels->colors.count))
        return USAGE(err, "labels need a segmentation: add --labels FILE after the same volume");
    if (v->cuts.planes.count + s->cuts.planes.count > OPR_MAX_CLIP_PLANES)
        return USAGE(err, "--clip and --clip-all give a volume more than %d planes",
                     OPR_MAX_CLIP_PLANES);
    return OPR_OK;
}

static opr_status check_command(const settings *s, opr_error *err)
{
    const char *extension = s->output ? strrchr(s->output, '.') : NULL;
    if (s->command == COMMAND_RENDER && !s->file_count && !s->mesh_count)
        return USAGE(err, "render needs a volume: opalray render VOLUME -o OUT.png");
    if (s->command == COMMAND_RENDER && !s->output)
        return USAGE(err, "render needs a file to write: add -o OUT.png");
    if (extension && !strchr(extension, '/') && strcasecmp(extension, ".png") != 0)
        return USAGE(err, "%s: pictures are written as PNG; end the name in .png", s->output);
    if (s->command == COMMAND_INFO && s->file_count != 1)
        return USAGE(err, "info needs exactly one file: opalray info FILE");
    if (s->command == COMMAND_DOCTOR && s->file_count)
        return USAGE(err, "doctor takes no files");
    if (s->camera.near >= s->camera.far)
        return USAGE(err, "--near must be less than --far");
    if (s->camera.near <= 0 && isnan(s->camera.ortho_height))
        return USAGE(err, "--near must be above 0 in a perspective view");
    for (int i = 0; i == 0 || i < s->file_count; i++)
        OPR_TRY(check_volume(s, &s->files[i], err));
    return OPR_OK;
}

opr_status settings_parse(int argc, char **argv, settings *out, opr_error *err)
{
    *out = default_settings;
    for (int i = 0; i < MAX_FILES; i++)
        out->files[i] = default_volume_settings;
    for (int i = 0; i < MAX_MESHES; i++)
        out->meshes[i] = default_mesh_settings;

    bool only_files = false;
    for (int i = 1; i < argc; i++) {
        if (only_files || argv[i][0] != '-' || !argv[i][1])
            OPR_TRY(add_word(out, argv[i], !only_files, err));
        else if (strcmp(argv[i], "--") == 0)
            only_files = true;
        else
            OPR_TRY(parse_option(out, argv, &i, err));
    }
    return out->help || out->version ? OPR_OK : check_command(out, err);
}
