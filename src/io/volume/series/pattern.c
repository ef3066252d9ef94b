// Recognises the time points of one series among files that were named one by one.
#include "io/volume/series/fields.h"
#include "io/volume/series/list.h"

// Two scans may well be t1.nii and t2.nii, and three masks organ1.nii to organ3.nii.
static bool counts_time(const opr_name_field *field, size_t count)
{
    const size_t digits = opr_text_size(field->digits);
    if (field->role)
        return field->role == 't' && (count > 2 || digits > 1 || opr_text_size(field->word) > 1);
    return count > OPR_MAX_INSTANCES || opr_text_among(field->word, "frame snapshot snap dump") ||
           (digits > 2 && *field->digits.at == '0' && count > 2);
}

typedef struct writer {
    char *at, *end;
} writer;

static void put(writer *self, opr_text text, bool escapes)
{
    for (const char *c = text.at; c < text.end && self->at < self->end; c++) {
        if (escapes && strchr("\\*?[(|)%#", *c))
            *self->at++ = '\\';
        if (self->at < self->end)
            *self->at++ = *c;
    }
}

// With a star for the numbers, or with `lists` each of them.
static bool compose(const char *const *paths, size_t count, const opr_name_fields *fields,
                    bool lists, char *pattern, size_t size)
{
    const char *first = paths[0], *name = opr_base_name(first);
    const opr_text after = opr_text_string(fields->items[fields->count - 1].digits.end);
    const size_t lead = (size_t)(fields->items[0].digits.at - first);
    writer out = {pattern, pattern + size};
    put(&out, (opr_text){first, name, first}, false);
    put(&out, (opr_text){name, first + lead, first}, true);
    put(&out, opr_text_string(lists ? "@(" : "*"), false);
    for (size_t i = 0; i < count && lists; i++) {
        opr_text own = opr_text_string(paths[i]);
        if (opr_text_size(own) < lead + opr_text_size(after))
            return false;
        put(&out, (opr_text){own.at + lead, own.end - opr_text_size(after), own.at}, true);
        put(&out, opr_text_string(i + 1 < count ? "|" : ")"), false);
    }
    put(&out, after, true);
    if (out.at == out.end)
        return false;
    *out.at = '\0';
    return true;
}

static size_t count_matches(const char *pattern)
{
    opr_input input;
    opr_paths found = {0};
    if (opr_input_open(pattern, &(opr_log){0}, &input, NULL) == OPR_OK && input.pattern)
        opr_folder_list(&input, &found, NULL);
    const size_t count = found.count;
    opr_paths_free(&found);
    opr_input_close(&input);
    return count;
}

static bool lie_alike(const char *a, const char *b)
{
    const size_t folder = (size_t)(opr_base_name(a) - a);
    return (size_t)(opr_base_name(b) - b) == folder && !strncmp(a, b, folder) &&
           opr_named_alike(a, b);
}

size_t opr_series_pattern(const char *const *paths, size_t count, char *pattern, size_t size)
{
    size_t alike = paths && pattern && size && count ? 1 : 0;
    while (alike && alike < count && lie_alike(paths[0], paths[alike]))
        alike++;
    count = alike;
    opr_name_fields fields = {0};
    bool is_series = false;
    if (count > 1 && opr_name_fields_find(paths, count, &fields, NULL) == OPR_OK)
        for (int i = 0; i < fields.count; i++)
            is_series |= counts_time(&fields.items[i], count);
    bool is_found = false;
    for (int lists = 0; lists < 2 && is_series && !is_found; lists++)
        is_found =
            compose(paths, count, &fields, lists, pattern, size) && count_matches(pattern) == count;
    if (is_series && !is_found)
        *pattern = '\0';
    opr_name_fields_free(&fields);
    return is_series ? count : 0;
}
