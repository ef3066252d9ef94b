#include "io/volume/series/grid.h"

#include "io/volume/header.h"
#include "io/volume/series/fields.h"
#include "io/volume/series/list.h"

// Numbers that leave more gaps than this for each file cannot be counting slices.
enum { MOST_GROWTH = 8 };

static const char letters[] = {[OPR_GRID_Z] = 'z', [OPR_GRID_C] = 'c', [OPR_GRID_T] = 't', '\0'};

static opr_status allocate(opr_file_grid *self, opr_error *err)
{
    const size_t size = opr_file_grid_size(self);
    self->files = malloc(size * sizeof *self->files);
    if (!self->files)
        return opr_fail_memory(err, size * sizeof *self->files, "the list of files");
    for (size_t i = 0; i < size; i++)
        self->files[i] = OPR_NO_FILE;
    return OPR_OK;
}

opr_status opr_file_grid_line(size_t count, int axis, opr_file_grid *out, opr_error *err)
{
    *out = (opr_file_grid){.count = {1, 1, 1}};
    out->count[axis] = (int64_t)count;
    OPR_TRY(allocate(out, err));
    for (size_t i = 0; i < count; i++)
        out->files[i] = i;
    return OPR_OK;
}

void opr_file_grid_describe(const opr_file_grid *self, const opr_open_params *params,
                            opr_volume_params *header)
{
    opr_facts_draft *draft = opr_header_draft(header);
    snprintf(draft->axes, sizeof draft->axes, "%s", self->named_axes ? params->axes : "");
    if (self->is_guessed)
        draft->facts.assumed |= OPR_ASSUMED_AXES;
}

opr_status opr_file_grid_copy(const opr_file_grid *self, opr_file_grid *out, opr_error *err)
{
    *out = *self;
    OPR_TRY(allocate(out, err));
    memcpy(out->files, self->files, opr_file_grid_size(self) * sizeof *self->files);
    return OPR_OK;
}

void opr_file_grid_free(opr_file_grid *self)
{
    free(self->files);
    self->files = NULL;
}

// ---- What each number counts ----

typedef struct plan {
    const opr_paths *files;
    opr_name_fields fields;
    const opr_name_field *along[3]; // NULL for an axis that no number counts
    bool are_planes;
    double slice_step; // between the numbers of neighbouring slices; 0 to go by their order
} plan;

static opr_status fail_unclear(const plan *self, const char *cause, opr_error *err)
{
    const opr_paths *files = self->files;
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "%s (%s to %s); give the axes, put t, c or z before each number, or name some "
                    "of the files by a pattern",
                    cause, opr_base_name(files->items[0]),
                    opr_base_name(files->items[files->count - 1]));
}

static bool give_role(plan *self, const opr_name_field *field, char role)
{
    const char *letter = role ? strchr(letters, role) : NULL;
    if (!letter || self->along[letter - letters] || (role == 'z' && !self->are_planes))
        return false;
    self->along[letter - letters] = field;
    return true;
}

// The caller's letters count if they leave just the files' own axes over.
static bool follow_letters(plan *self, const char *axes)
{
    const size_t count = (size_t)self->fields.count;
    bool fits =
        axes && strlen(axes) >= count + 2 && (!self->are_planes || !strcmp(axes + count, "yx"));
    for (size_t i = 0; i < count && fits; i++)
        fits = give_role(self, &self->fields.items[i], axes[i]);
    if (!fits)
        memset((void *)self->along, 0, sizeof self->along);
    return fits;
}

static double cells_so_far(const plan *self)
{
    double cells = 1;
    for (int axis = 0; axis < 3; axis++)
        cells *= self->along[axis] ? (double)self->along[axis]->distinct_count : 1;
    return cells;
}

// Words come first. If they do not tell the files apart, one bare number may count what is most
// usual: slices if the files are planes, and otherwise time.
static opr_status follow_words(plan *self, opr_file_grid *out, opr_error *err)
{
    const opr_name_field *bare = NULL, *running = NULL;
    int bare_count = 0;
    for (const opr_name_field *f = self->fields.items; f < self->fields.items + self->fields.count;
         f++) {
        if (f->role == 'p' || (f->role == 'z' && !self->are_planes))
            return fail_unclear(self, "its files are of several places, tiles or slabs", err);
        if (give_role(self, f, f->role))
            continue;
        bare = f;
        bare_count++;
        running = !running && f->distinct_count == self->files->count ? f : running;
    }
    if (cells_so_far(self) >= (double)self->files->count)
        return OPR_OK;
    out->is_guessed = self->fields.count > 1;
    if ((bare_count == 1 || running) &&
        give_role(self, running ? running : bare, self->are_planes ? 'z' : 't'))
        return OPR_OK;
    return fail_unclear(
        self, "several numbers vary in its files' names, and what they count is unclear", err);
}

// ---- Gaps ----

// Slices may be numbered in steps of ten, or by rounded positions or times. Only a difference of
// several whole steps is a gap.
static opr_status find_slice_step(plan *self, bool is_told, opr_error *err)
{
    const opr_name_field *field = self->along[OPR_GRID_Z];
    const double *numbers = field->distinct, intervals = (double)field->distinct_count - 1;
    const double span = numbers[field->distinct_count - 1] - numbers[0], mean = span / intervals;
    double least = span, most = 0;
    for (size_t i = 1; i < field->distinct_count; i++) {
        least = fmin(least, numbers[i] - numbers[i - 1]);
        most = fmax(most, numbers[i] - numbers[i - 1]);
    }
    if (most < 1.6 * least || (least > 2 && most < 1.4 * mean && least > 0.6 * mean))
        return OPR_OK;
    bool are_whole_steps = span / least <= MOST_GROWTH * intervals;
    for (size_t i = 1; i < field->distinct_count; i++)
        are_whole_steps &= fabs(remainder(numbers[i] - numbers[i - 1], least)) < 0.01 * least;
    self->slice_step = are_whole_steps ? least : 0;
    return are_whole_steps || is_told
               ? OPR_OK
               : fail_unclear(self, "its slices are numbered too unevenly to tell their places",
                              err);
}

static int64_t place_along(const plan *self, int axis, size_t file)
{
    const opr_name_field *field = self->along[axis];
    if (field && axis == OPR_GRID_Z && self->slice_step > 0)
        return llround((field->numbers[file] - field->distinct[0]) / self->slice_step);
    return field ? (int64_t)opr_name_field_rank(field, file) : 0;
}

static opr_status place_files(const plan *self, opr_file_grid *out, opr_error *err)
{
    const opr_paths *files = self->files;
    for (size_t i = 0; i < files->count; i++)
        for (int axis = 0; axis < 3; axis++)
            if (place_along(self, axis, i) >= out->count[axis])
                out->count[axis] = place_along(self, axis, i) + 1;
    const double cells = (double)out->count[0] * (double)out->count[1] * (double)out->count[2];
    if (cells > (self->are_planes ? MOST_GROWTH : 1) * (double)files->count)
        return fail_unclear(self, "many of the files that the numbers call for are missing", err);
    OPR_TRY(allocate(out, err));
    out->has_gaps = cells > (double)files->count;
    for (size_t i = 0; i < files->count; i++) {
        const int64_t plane = place_along(self, OPR_GRID_T, i) * out->count[OPR_GRID_Z] +
                              place_along(self, OPR_GRID_Z, i);
        size_t *cell =
            &out->files[plane * out->count[OPR_GRID_C] + place_along(self, OPR_GRID_C, i)];
        if (*cell != OPR_NO_FILE)
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "%s and %s have the same place in the series; remove one",
                            opr_base_name(files->items[*cell]), opr_base_name(files->items[i]));
        *cell = i;
    }
    return OPR_OK;
}

// Numbers that only ever rise together, such as a date and a time, count one thing.
static bool count_together(const plan *self)
{
    bool has_running = false;
    for (int i = 0; i < self->fields.count; i++) {
        const opr_name_field *field = &self->fields.items[i];
        const bool is_running = field->distinct_count == self->files->count;
        if (field->role == 'c' || field->role == 'p' || (field->role && !is_running))
            return false;
        has_running |= is_running;
    }
    return has_running && self->fields.count > 1;
}

static opr_status arrange(const opr_input *input, const char *axes, plan *self, opr_file_grid *out,
                          opr_error *err)
{
    const opr_paths *files = self->files;
    const int usual = self->are_planes ? OPR_GRID_Z : OPR_GRID_T;
    OPR_TRY(
        opr_name_fields_find((const char *const *)files->items, files->count, &self->fields, err));
    if (count_together(self))
        return opr_file_grid_line(files->count, usual, out, err);
    const bool is_told = follow_letters(self, axes);
    out->named_axes = is_told ? self->fields.count : 0;
    if (!is_told)
        OPR_TRY(follow_words(self, out, err));
    if (self->along[OPR_GRID_Z])
        OPR_TRY(find_slice_step(self, is_told, err));
    OPR_TRY(place_files(self, out, err));
    if (out->has_gaps)
        opr_input_note(input, "%zu of its %zu slices have no file, and are left empty",
                       opr_file_grid_size(out) - files->count, opr_file_grid_size(out));
    return OPR_OK;
}

opr_status opr_file_grid_arrange(const opr_input *input, const opr_open_params *params,
                                 const opr_paths *files, bool are_planes, opr_file_grid *out,
                                 opr_error *err)
{
    *out = (opr_file_grid){.count = {1, 1, 1}};
    if (files->count < 2 || !opr_named_alike(files->items[0], files->items[1]) ||
        (are_planes && params->scene_format == 1))
        return opr_file_grid_line(files->count, are_planes ? OPR_GRID_Z : OPR_GRID_T, out, err);
    plan self = {.files = files, .are_planes = are_planes};
    const opr_status status = arrange(input, params->axes, &self, out, err);
    opr_name_fields_free(&self.fields);
    return status;
}
