#include "document/option_value.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const option_value unset = {VALUE_UNSET, .text = ""};

void format_number(double number, char text[32])
{
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, 32, "%.*g", digits, number + 0.0); // adding 0 turns -0 into 0
        if (strtod(text, NULL) == number)
            return;
    }
}

static option_value text_value(value_kind kind, const char *text)
{
    return text ? (option_value){kind, .text = text} : unset;
}

// A field that holds what its option would refuse is at its default, as a size of 0 is.
static option_value numbers_value(const option *o, const void *field)
{
    option_value value = {VALUE_NUMBERS, .text = "", .count = o->count};
    bool is_set = !o->is_optional || *(const bool *)field;
    if (o->is_optional)
        field = (const char *)field + offsetof(optional_vector, value);
    bool is_zero = true;
    for (int i = 0; i < o->count; i++) {
        const bool is_whole = o->kind == OPTION_INTEGERS || o->kind == OPTION_CHANNEL;
        value.numbers[i] = is_whole ? ((const int *)field)[i] : ((const double *)field)[i];
        is_zero &= value.numbers[i] == 0;
        is_set &= !is_whole || value.numbers[i] >= o->low;
    }
    if (is_zero && (o->kind == OPTION_POSITIVE || (o->fault && o->fault(value.numbers, o->count))))
        return unset;
    return is_set ? value : unset;
}

static option_value filter_value(const filter_settings *filter)
{
    const bool is_kernel = filter->kind == OPR_FILTER_KERNEL;
    option_value value =
        text_value(is_kernel ? VALUE_PATH : VALUE_TEXT, is_kernel ? filter->file : "");
    char sigma[32] = "";
    if (filter->sigma > 0)
        format_number(filter->sigma, sigma);
    snprintf(value.lead, sizeof value.lead, "%s%s%s", filter_names[filter->kind],
             is_kernel || *sigma ? ":" : "", sigma);
    return value;
}

// A matrix is its first three rows.
static option_value transform_value(const transform_source *source)
{
    if (source->file || !transform_is_set(source))
        return text_value(VALUE_PATH, source->file);
    option_value value = {VALUE_NUMBERS, .text = "", .count = 12};
    for (int i = 0; i < 12; i++)
        value.numbers[i] = source->matrix[i % 4 * 4 + i / 4];
    return value;
}

static option_value item_value(const list_type *type, const char *list, int index)
{
    option_value value = {VALUE_NUMBERS, .text = ""};
    const char *item = list + type->items_offset + (size_t)index * type->item_size;
    value.count = type->to_numbers(item, value.numbers);
    if (type->text_offset)
        memcpy((void *)&value.tail, item + type->text_offset, sizeof value.tail);
    return value;
}

int option_value_count(const option *o, const void *settings)
{
    const void *field = (const char *)settings + o->offset;
    return o->kind == OPTION_LIST ? *(const int *)field : 1;
}

option_value option_value_at(const option *o, const void *settings, int index)
{
    const void *field = (const char *)settings + o->offset;
    const property_source *property = field;
    const label_source *labels = field;
    switch (o->kind) {
    case OPTION_FLAG:
        if (!o->is_toggle)
            return (option_value){VALUE_FLAG, .is_on = *(const bool *)field, .text = ""};
        return *(const toggle *)field == TOGGLE_DEFAULT
                   ? unset
                   : (option_value){VALUE_FLAG, .is_on = *(const toggle *)field == TOGGLE_ON,
                                    .text = ""};
    case OPTION_TEXT:
    case OPTION_LABEL_LIST:
    case OPTION_MISSING:
        return text_value(VALUE_TEXT, *(const char *const *)field);
    case OPTION_PATH:
        return text_value(VALUE_PATH, *(const char *const *)field);
    case OPTION_NUMBERS:
    case OPTION_POSITIVE:
    case OPTION_INTEGERS:
        return numbers_value(o, field);
    case OPTION_BACKGROUND:
        return ((const double *)field)[3] == 0 ? text_value(VALUE_TEXT, "transparent")
                                               : numbers_value(o, field);
    case OPTION_CHANNEL:
        if (channel_name(*(const int *)field))
            return text_value(VALUE_TEXT, channel_name(*(const int *)field));
        return numbers_value(o, field);
    case OPTION_CHOICE:
        return text_value(VALUE_TEXT, o->choice(*(const int *)field));
    case OPTION_LIST:
        return item_value(o->list, field, index);
    case OPTION_PROPERTY_FILE:
        return text_value(VALUE_PATH, property->file);
    case OPTION_PRESET:
        return text_value(VALUE_TEXT, property->preset);
    case OPTION_COLORMAP:
        return text_value(VALUE_TEXT, property->colormap);
    case OPTION_PROPERTY_COLOR:
        return numbers_value(o, property->color);
    case OPTION_LABELS:
    case OPTION_MASK:
        return text_value(VALUE_PATH,
                          labels->is_mask == (o->kind == OPTION_MASK) ? labels->file : NULL);
    case OPTION_FILTER:
        return filter_value(field);
    case OPTION_TRANSFORM:
        return transform_value(field);
    }
    return unset;
}
