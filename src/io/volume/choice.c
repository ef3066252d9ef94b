#include "io/volume/choice.h"

opr_status opr_candidates_add(opr_candidates *self, opr_text name, double merit, opr_error *err)
{
    OPR_TRY(opr_reserve(&self->items, &self->capacity, self->count + 1, sizeof *self->items, err));
    char *copy = strndup(name.at, opr_text_size(name));
    if (!copy)
        return opr_fail_memory(err, opr_text_size(name), "a name");
    self->items[self->count++] = (opr_candidate){copy, merit};
    return OPR_OK;
}

void opr_candidates_free(opr_candidates *self)
{
    for (size_t i = 0; i < self->count; i++)
        free(self->items[i].name);
    free(self->items);
    *self = (opr_candidates){0};
}

double opr_merit_of_shape(int rank, const int64_t *shape)
{
    enum { MOST_COLUMNS = 4 };
    double size = 1;
    int long_axes = 0, axes = 0;
    for (int i = 0; i < rank; i++) {
        size *= (double)shape[i];
        long_axes += shape[i] > MOST_COLUMNS;
        axes += shape[i] > 1;
    }
    // Any volume comes before a plane, even one that has more pixels.
    return axes > 2 ? 1e18 + size * 1e3 : long_axes == 2 ? size : 0;
}

static void list_others(const opr_candidates *self, size_t except, char *names, size_t size)
{
    size_t used = 0;
    for (size_t i = 0; i < self->count && used < size; i++)
        if (i != except && self->items[i].merit > 0)
            used += (size_t)snprintf(names + used, size - used, "%s\"%s\"", used ? ", " : "",
                                     self->items[i].name);
    if (used >= size)
        memcpy(names + size - sizeof "...", "...", sizeof "...");
}

// Counts the matches. A whole name is the only one.
static size_t find_named(const opr_candidates *self, const char *wanted, size_t *out)
{
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        const char *name = self->items[i].name;
        const bool is_whole = !strcmp(name, wanted + (*wanted == '/')) || !strcmp(name, wanted);
        if (is_whole || !strcmp(opr_base_name(name), wanted)) {
            *out = i;
            count++;
        }
        if (is_whole)
            return 1;
    }
    return count;
}

static opr_status choose(const opr_candidates *self, const opr_input *input, const char *wanted,
                         size_t *out, opr_error *err)
{
    char names[320] = "";
    if (wanted && *wanted) {
        const size_t matches = find_named(self, wanted, out);
        list_others(self, SIZE_MAX, names, sizeof names);
        return matches == 1
                   ? OPR_OK
                   : OPR_FAIL(err, OPR_ERR_ARGUMENT, "has %s array \"%.60s\"; choose one of %s",
                              matches ? "more than one" : "no", wanted, names);
    }
    *out = 0;
    for (size_t i = 1; i < self->count; i++)
        *out = self->items[i].merit > self->items[*out].merit ? i : *out;
    if (!self->count || self->items[*out].merit == 0)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has no array of numbers on a regular grid; " OPR_RESAMPLE);
    list_others(self, *out, names, sizeof names);
    if (*names)
        opr_input_note(input, "reading the array \"%.60s\"; it also has %s", self->items[*out].name,
                       names);
    return OPR_OK;
}

opr_status opr_candidates_choose(const opr_candidates *self, const opr_input *input,
                                 const char *wanted, size_t *out, opr_error *err)
{
    OPR_TRY(choose(self, input, wanted, out, err));
    for (size_t i = 0; i < self->count; i++)
        if (i == *out || self->items[i].merit > 0)
            opr_input_offer(input, self->items[i].name, false, i == *out);
    return OPR_OK;
}
