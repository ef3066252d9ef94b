// From the text of one option's value to its field.
#include "app/options.h"

#include "app/labels.h"
#include "base/common.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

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
    if (to->inherited)
        *to = (number_rows){0};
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

const char *const filter_names[OPR_FILTER_BLOOM + 1] = {"off", "kernel", "sharpen", "blur",
                                                        "bloom"};

static opr_status parse_filter(const option *o, const char *text, filter_settings *filter,
                               opr_error *err)
{
    const size_t length = strcspn(text, ":");
    const char *detail = text[length] ? text + length + 1 : NULL;
    for (opr_filter_kind kind = 0; kind < OPR_COUNT(filter_names); kind++) {
        if (strlen(filter_names[kind]) != length ||
            strncasecmp(text, filter_names[kind], length) != 0)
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

opr_status option_store(const option *o, const char *text, void *field, opr_error *err)
{
    double numbers[4] = {0};
    int index = 0;
    switch (o->kind) {
    case OPTION_FLAG:
        if (*text && strcasecmp(text, "on") != 0 && strcasecmp(text, "off") != 0)
            return USAGE(err, "--%s takes no value but on or off", o->name);
        *(bool *)field = strcasecmp(text, "off") != 0;
        break;
    case OPTION_TEXT:
    case OPTION_PATH:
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
