#include "document/option_parse.h"

#include "base/common.h"
#include "document/label_list.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define REFUSE(err, ...) OPR_FAIL(err, OPR_ERR_ARGUMENT, __VA_ARGS__)

typedef struct numbers {
    double values[MAX_OPTION_NUMBERS];
    int count;
} numbers;

static opr_status parse_numbers(const option *o, const char *text, numbers *out, opr_error *err)
{
    const bool whole = o->kind == OPTION_INTEGERS || o->kind == OPTION_CHANNEL,
               positive = o->kind == OPTION_POSITIVE;
    const char *cursor = text;
    double *values = out->values;
    *out = (numbers){0};
    for (int i = 0; i < o->count; i++) {
        char *end = NULL;
        values[i] = whole ? (double)strtoll(cursor, &end, 10) : strtod(cursor, &end);
        const bool separated = *end == ',' || (whole && (*end == 'x' || *end == 'X'));
        const bool is_last = *end == '\0' && i + 1 >= o->count - o->omissible;
        if (end == cursor || !(is_last || (separated && i + 1 < o->count)))
            return REFUSE(err, "`%s` needs %s (%s), not \"%s\"", o->name, o->argument, o->help,
                          text);
        if (!(values[i] >= o->low && values[i] <= o->high) || (positive && values[i] == 0))
            return REFUSE(err, "`%s %s` is out of range: it must be %s %.10g and at most %.10g",
                          o->name, text, positive ? "above" : "at least", o->low, o->high);
        out->count++;
        if (is_last)
            break;
        cursor = end + 1;
    }
    const char *fault = o->fault ? o->fault(values, out->count) : NULL;
    return fault ? REFUSE(err, "`%s %s`: %s", o->name, text, fault) : OPR_OK;
}

// What follows a list item's numbers and a comma, or NULL.
static const char *text_after_numbers(const option *o, const char *text)
{
    for (int i = 0; i < o->count && text; i++)
        text = strchr(text, ',') ? strchr(text, ',') + 1 : NULL;
    return o->list->text_offset ? text : NULL;
}

// `text` lies in the pool if the items keep a part of it.
static opr_status add_item(const option *o, const char *text, void *list, opr_error *err)
{
    const list_type *type = o->list;
    int *count = list;
    if (*count == type->capacity)
        return REFUSE(err, "`%s` can be given at most %d times", o->name, type->capacity);
    const char *tail = text_after_numbers(o, text);
    char head[1024];
    numbers given;
    snprintf(head, sizeof head, "%.*s", tail ? (int)(tail - text - 1) : 0, text);
    OPR_TRY(parse_numbers(o, tail ? head : text, &given, err));
    tail = tail && *tail ? tail : NULL;
    const char *fault = type->text_fault ? type->text_fault(tail) : NULL;
    if (fault)
        return REFUSE(err, "`%s`: %s", o->name, fault);
    // More numbers than the option takes are a mistake, and no name.
    if (tail && !type->text_fault && !tail[strspn(tail, "0123456789+-., ")])
        return REFUSE(err, "`%s` needs %s, and a name must not be a number; not \"%s\"", o->name,
                      o->argument, text);
    char *item = (char *)list + type->items_offset + (size_t)(*count)++ * type->item_size;
    type->from_numbers(given.values, given.count, item);
    if (type->text_offset)
        memcpy(item + type->text_offset, (const void *)&tail, sizeof tail);
    return OPR_OK;
}

// For the kinds that are nothing but numbers.
static opr_status store_numbers(const option *o, const char *text, void *field, opr_error *err)
{
    numbers given;
    OPR_TRY(parse_numbers(o, text, &given, err));
    if (o->is_optional) {
        *(bool *)field = true;
        field = (char *)field + offsetof(optional_vector, value);
    }
    if (o->kind == OPTION_PROPERTY_COLOR) {
        *(property_source *)field = (property_source){0};
        field = ((property_source *)field)->color;
    }
    for (int i = 0; i < given.count; i++)
        if (o->kind == OPTION_INTEGERS || o->kind == OPTION_CHANNEL)
            ((int *)field)[i] = (int)given.values[i];
        else
            ((double *)field)[i] = given.values[i];
    return OPR_OK;
}

static opr_status parse_background(const option *o, const char *text, double *rgba, opr_error *err)
{
    if (strcasecmp(text, "transparent") == 0) {
        memset(rgba, 0, 4 * sizeof *rgba);
        return OPR_OK;
    }
    OPR_TRY(store_numbers(o, text, rgba, err));
    rgba[3] = 1;
    return OPR_OK;
}

static opr_status parse_channel(const option *o, const char *text, int *channel, opr_error *err)
{
    for (int named = CHANNEL_ALL; channel_name(named); named--)
        if (strcasecmp(text, channel_name(named)) == 0) {
            *channel = named;
            return OPR_OK;
        }
    return store_numbers(o, text, channel, err);
}

static opr_status parse_choice(const option *o, const char *text, int *value, opr_error *err)
{
    for (int i = (int)o->low; o->choice(i); i++)
        if (strcasecmp(text, o->choice(i)) == 0 ||
            (o->alias && o->alias(i) && strcasecmp(text, o->alias(i)) == 0)) {
            *value = i;
            return OPR_OK;
        }
    char names[512];
    option_list_choices(o, ", ", names, sizeof names);
    return REFUSE(err, "`%s` has no \"%s\"; choose from %s", o->name, text, names);
}

static opr_status parse_filter(const option *o, const char *text, filter_settings *filter,
                               opr_error *err)
{
    const size_t length = strcspn(text, ":");
    const char *detail = text[length] ? text + length + 1 : NULL;
    for (opr_filter_kind kind = 0; kind < OPR_COUNT(filter_names); kind++) {
        if (strlen(filter_names[kind]) != length ||
            strncasecmp(text, filter_names[kind], length) != 0)
            continue;
        double sigma = 0;
        if (detail && (kind == OPR_FILTER_BLUR || kind == OPR_FILTER_BLOOM))
            OPR_TRY(store_numbers(o, detail, &sigma, err));
        else if (kind == OPR_FILTER_KERNEL ? !detail || !*detail : detail != NULL)
            break;
        *filter = (filter_settings){kind, sigma, kind == OPR_FILTER_KERNEL ? detail : NULL};
        return OPR_OK;
    }
    return REFUSE(err, "`filter` needs %s, not \"%s\"", o->help, text);
}

// What is nothing but two or more numbers is a matrix, and anything else the name of a file.
static opr_status parse_transform(const char *text, transform_source *source, opr_error *err)
{
    transform_source read = {0};
    if (text[strspn(text, "0123456789+-.eE, \t\r\n")] || !strpbrk(text, ", \t\n"))
        read.file = text;
    else if (opr_transform_parse(text, read.matrix, err) != OPR_OK)
        return REFUSE(err, "`mesh-transform`: %s", err->message);
    *source = read;
    return OPR_OK;
}

static opr_status store(const option *o, const char *text, void *field, opr_error *err)
{
    int index = 0;
    switch (o->kind) {
    case OPTION_FLAG:
        if (*text && strcasecmp(text, "on") != 0 && strcasecmp(text, "off") != 0)
            return REFUSE(err, "`%s` takes no value but on or off", o->name);
        if (o->is_toggle)
            *(toggle *)field = strcasecmp(text, "off") != 0 ? TOGGLE_ON : TOGGLE_OFF;
        else
            *(bool *)field = strcasecmp(text, "off") != 0;
        break;
    case OPTION_LABEL_LIST:
        if (!labels_in_list(text, NULL))
            return REFUSE(err,
                          "`%s` needs whole numbers or ranges, such as 0,3,7-9, and at most %d in "
                          "all; not \"%s\"",
                          o->name, MAX_LISTED_LABELS, text);
        *(const char **)field = text;
        break;
    case OPTION_MISSING:
        if (!settings_parse_missing(text, &(opr_missing){0}, &(double){0}))
            return REFUSE(err, "`%s` needs a number or none, not \"%s\"", o->name, text);
        *(const char **)field = text;
        break;
    case OPTION_TEXT:
    case OPTION_PATH:
        *(const char **)field = text;
        break;
    case OPTION_NUMBERS:
    case OPTION_POSITIVE:
    case OPTION_INTEGERS:
    case OPTION_PROPERTY_COLOR:
        return store_numbers(o, text, field, err);
    case OPTION_LIST:
        return add_item(o, text, field, err);
    case OPTION_CHANNEL:
        return parse_channel(o, text, field, err);
    case OPTION_CHOICE:
        return parse_choice(o, text, field, err);
    case OPTION_BACKGROUND:
        return parse_background(o, text, field, err);
    case OPTION_FILTER:
        return parse_filter(o, text, field, err);
    case OPTION_TRANSFORM:
        return parse_transform(text, field, err);
    case OPTION_PROPERTY_FILE:
        *(property_source *)field = (property_source){.file = text};
        break;
    case OPTION_PRESET:
        OPR_TRY(parse_choice(o, text, &index, err));
        *(property_source *)field = (property_source){.preset = o->choice(index)};
        break;
    case OPTION_COLORMAP:
        OPR_TRY(parse_choice(o, text, &index, err));
        *(property_source *)field = (property_source){.colormap = o->choice(index)};
        break;
    case OPTION_LABELS:
    case OPTION_MASK:
        *(label_source *)field = (label_source){text, o->kind == OPTION_MASK};
        break;
    }
    return OPR_OK;
}

opr_status option_parse(const option *o, const char *text, void *settings, text_pool *texts,
                        opr_error *err)
{
    if (!*text && o->kind != OPTION_FLAG)
        return REFUSE(err, "`%s` needs a value: %s", o->name, o->help);
    if (option_takes_file(o) || o->kind == OPTION_TEXT || o->kind == OPTION_LABEL_LIST ||
        o->kind == OPTION_FILTER || o->kind == OPTION_MISSING ||
        (o->kind == OPTION_LIST && o->list->text_offset))
        OPR_TRY(text_pool_keep(texts, text, &text, err));
    return store(o, text, (char *)settings + o->offset, err);
}
