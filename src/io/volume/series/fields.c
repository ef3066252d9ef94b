#include "io/volume/series/fields.h"

static int rising(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static bool is_letter(int c)
{
    return opr_lower(c) >= 'a' && opr_lower(c) <= 'z';
}

static char role_of(opr_text word, size_t distinct_count)
{
    enum { MOST_CHANNELS = 16 }; // C001 to C300 are a CT's slices
    if (opr_text_among(word, "t tp tm tl ts time timepoint timestep step iter iteration cycle"))
        return 't';
    if (opr_text_among(word, "z zs slice plane sec section"))
        return 'z';
    if (opr_text_among(word, "ch chan channel") ||
        (opr_text_among(word, "c w wave") && distinct_count <= MOST_CHANNELS))
        return 'c';
    return opr_text_among(word, "pos position xy tile well field fov scene series view angle") ? 'p'
                                                                                               : 0;
}

// The run of digits at or after `from`; empty at the name's end.
static opr_text next_digits(const char *from)
{
    from += strcspn(from, "0123456789");
    return (opr_text){from, from + strspn(from, "0123456789"), from};
}

// The letters before a number, with at most one separator between.
static opr_text word_before(const char *name, const char *number)
{
    const char *end = number > name && strchr("_-.= ", number[-1]) ? number - 1 : number;
    const char *start = end;
    while (start > name && is_letter(start[-1]))
        start--;
    return (opr_text){start, end, start};
}

// Reads the next number of every name, and moves the cursors past it. With `has_fraction` the
// digits after a point belong to it.
static opr_status read_numbers(const char **cursors, size_t count, bool has_fraction,
                               opr_name_field *field, opr_error *err)
{
    field->numbers = calloc(2 * count, sizeof(double));
    if (!field->numbers)
        return opr_fail_memory(err, 2 * count * sizeof(double), "the files' numbers");
    field->distinct = field->numbers + count;
    for (size_t i = 0; i < count; i++) {
        opr_text digits = next_digits(cursors[i]);
        digits.end = has_fraction ? next_digits(digits.end).end : digits.end;
        opr_parse_double(digits, &field->numbers[i]);
        field->digits = i ? field->digits : digits;
        cursors[i] = digits.end;
    }
    memcpy(field->distinct, field->numbers, count * sizeof(double));
    qsort(field->distinct, count, sizeof(double), rising);
    for (size_t i = 0; i < count; i++)
        if (!i || field->distinct[i] != field->distinct[i - 1])
            field->distinct[field->distinct_count++] = field->distinct[i];
    return OPR_OK;
}

// As in t0.25 and t1.5, but not in scan1.001 and scan1.002, or in scan1.9 and scan1.10: those count
// after the point.
static bool has_fractions(const char *const *cursors, size_t count, const char *first_name)
{
    const opr_text whole = next_digits(cursors[0]), fraction = next_digits(whole.end);
    if (*whole.end != '.' || fraction.at != whole.end + 1 ||
        (*fraction.end == '.' && opr_is_digit(fraction.end[1])))
        return false;
    bool varies = false;
    for (size_t i = 1; i < count; i++) {
        const opr_text own = next_digits(cursors[i]);
        varies |= opr_text_size(own) != opr_text_size(whole) ||
                  memcmp(own.at, whole.at, opr_text_size(whole));
    }
    return varies || *whole.at == '0' || role_of(word_before(first_name, whole.at), count) == 't';
}

static opr_status read_fields(const char **cursors, size_t count, opr_name_fields *out,
                              opr_error *err)
{
    const char *name = cursors[0];
    while (opr_text_size(next_digits(cursors[0]))) {
        if (out->count == OPR_MAX_FIELDS)
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "over %d numbers vary in its files' names; number them plainly",
                            OPR_MAX_FIELDS - 1);
        opr_name_field *field = &out->items[out->count++];
        OPR_TRY(read_numbers(cursors, count, has_fractions(cursors, count, name), field, err));
        field->word = word_before(name, field->digits.at);
        field->role = role_of(field->word, field->distinct_count);
        if (field->distinct_count == 1) {
            free(field->numbers);
            out->items[--out->count] = (opr_name_field){0};
        }
    }
    return OPR_OK;
}

opr_status opr_name_fields_find(const char *const *paths, size_t count, opr_name_fields *out,
                                opr_error *err)
{
    *out = (opr_name_fields){0};
    if (!count)
        return OPR_OK;
    const char **cursors = calloc(count, sizeof *cursors);
    if (!cursors)
        return opr_fail_memory(err, count * sizeof *cursors, "the files' numbers");
    for (size_t i = 0; i < count; i++)
        cursors[i] = opr_base_name(paths[i]);
    const opr_status status = read_fields(cursors, count, out, err);
    free((void *)cursors);
    return status;
}

void opr_name_fields_free(opr_name_fields *self)
{
    for (int i = 0; i < self->count; i++)
        free(self->items[i].numbers);
    self->count = 0;
}

size_t opr_name_field_rank(const opr_name_field *self, size_t file)
{
    const double *found =
        bsearch(&self->numbers[file], self->distinct, self->distinct_count, sizeof(double), rising);
    return found ? (size_t)(found - self->distinct) : 0;
}
