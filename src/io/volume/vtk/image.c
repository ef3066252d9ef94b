#include "io/volume/vtk/image.h"

#include <inttypes.h>

enum { MAX_ARRAYS = 1 << 16, MAX_PIECES = 1 << 12 };

opr_status opr_vtk_add(opr_vtk_image *image, const opr_vtk_array *array, opr_error *err)
{
    for (int i = 0; i < 6; i++)
        if (array->extent[i] < INT32_MIN || array->extent[i] > INT32_MAX)
            return OPR_FAIL(err, OPR_ERR_FORMAT, "claims an extent of %" PRId64 "; correct it",
                            array->extent[i]);
    for (int axis = 0; axis < 3; axis++)
        if (array->extent[2 * axis + 1] < array->extent[2 * axis])
            return OPR_OK; // an empty piece, from a process that had no share
    if (image->count == MAX_ARRAYS)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "has over %d arrays; save it with fewer",
                        MAX_ARRAYS);
    OPR_TRY(opr_reserve(&image->arrays, &image->capacity, image->count + 1, sizeof *array, err));
    image->arrays[image->count++] = *array;
    return OPR_OK;
}

// ---- Choosing an array ----

static bool is_same(const opr_vtk_array *a, const opr_vtk_array *b)
{
    return a->cells == b->cells && !strcmp(a->name, b->name);
}

// Lists the names of the arrays in the first piece and time step, apart from `except`.
static void list_names(const opr_vtk_image *image, const opr_vtk_array *except, char *names,
                       size_t size)
{
    const opr_vtk_array *first = image->arrays;
    size_t used = 0;
    for (const opr_vtk_array *a = first; a < first + image->count && used < size; a++)
        if (!(except && is_same(a, except)) && a->step == first->step &&
            !memcmp(a->extent, first->extent, sizeof a->extent))
            used +=
                (size_t)snprintf(names + used, size - used, "%s\"%s\"", used ? ", " : "", a->name);
    if (used >= size)
        memcpy(names + size - sizeof "...", "...", sizeof "...");
}

// Names such as vtkGhostType belong to VTK's own bookkeeping.
static int rank(const opr_vtk_array *array)
{
    const bool internal =
        !strcmp(array->name, "vtkGhostType") || !strcmp(array->name, "vtkValidPointMask");
    return 8 * array->active + 4 * (array->type != 0) + 2 * !internal + !array->cells;
}

static opr_status choose(const opr_vtk_image *image, const opr_input *input, const char *wanted,
                         opr_vtk_array *chosen, opr_error *err)
{
    if (!image->arrays || !image->count)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "has no point or cell data" OPR_AGAIN);
    const opr_vtk_array *best = NULL;
    for (const opr_vtk_array *a = image->arrays; a < image->arrays + image->count; a++)
        if ((!wanted || !*wanted || !strcmp(a->name, wanted)) && (!best || rank(a) > rank(best)))
            best = a;
    char names[320] = "";
    list_names(image, best, names, sizeof names);
    if (!best)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "has no array \"%.60s\"; choose one of %s", wanted,
                        names);
    if (!best->type)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the array \"%.60s\" is of type \"%s\", which is not supported; convert it "
                        "to plain numbers%s%s",
                        best->name, best->type_name, *names ? " or choose one of " : "", names);
    if (*names && !(wanted && *wanted))
        opr_input_note(input, "reading the array \"%.60s\"; it also has %s", best->name, names);
    *chosen = *best;
    return OPR_OK;
}

static int by_step(const void *left, const void *right)
{
    const opr_vtk_array *a = left, *b = right;
    if (a->step != b->step)
        return a->step < b->step ? -1 : 1;
    return memcmp(a->extent, b->extent, sizeof a->extent);
}

// Asked for several pieces of data that cannot be split, VTK writes the whole grid each time.
static size_t drop_repeats(opr_vtk_array *arrays, size_t count)
{
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (by_step(&arrays[kept - 1], &arrays[i]) != 0)
            arrays[kept++] = arrays[i];
        else if (arrays[i].start < arrays[kept - 1].start)
            arrays[kept - 1] = arrays[i];
    return kept;
}

// Keeps the chosen array, in order of time, and counts the pieces of a frame.
static opr_status keep(opr_vtk_image *image, const opr_vtk_array *chosen, size_t *pieces,
                       opr_error *err)
{
    opr_vtk_array *arrays = image->arrays;
    size_t count = 0;
    for (size_t i = 0; i < image->count; i++)
        if (is_same(&arrays[i], chosen))
            arrays[count++] = arrays[i];
    qsort(arrays, count, sizeof *arrays, by_step);
    image->count = count = drop_repeats(arrays, count);
    size_t each = 1;
    while (each < count && arrays[each].step == arrays[0].step)
        each++;
    for (size_t i = 0; i < count; i++)
        if (count % each || arrays[i].type != chosen->type ||
            arrays[i].components != chosen->components ||
            memcmp(arrays[i].extent, arrays[i % each].extent, sizeof chosen->extent))
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "the array \"%.60s\" differs between pieces or time steps" OPR_AGAIN,
                            chosen->name);
    *pieces = each;
    return OPR_OK;
}

// ---- Placing it ----

// Whether the pieces fill `whole` with no overlap, each taken as its points or as its cells.
static bool tiles(const opr_vtk_array *pieces, size_t count, const opr_vtk_array *whole, bool cells)
{
    int64_t extra[3], left = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t span = whole->extent[2 * axis + 1] - whole->extent[2 * axis];
        extra[axis] = !cells || !span;
        left *= span + extra[axis];
    }
    for (size_t i = 0; i < count; i++) {
        const int64_t *a = pieces[i].extent;
        left -= (a[1] - a[0] + extra[0]) * (a[3] - a[2] + extra[1]) * (a[5] - a[4] + extra[2]);
        for (size_t j = 0; j < i; j++) {
            const int64_t *b = pieces[j].extent;
            bool apart = false;
            for (int axis = 0; axis < 3; axis++)
                apart |= a[2 * axis + 1] + extra[axis] <= b[2 * axis] ||
                         b[2 * axis + 1] + extra[axis] <= a[2 * axis];
            if (!apart)
                return false;
        }
    }
    return left == 0;
}

static opr_status check_pieces(const opr_vtk_array *pieces, size_t count,
                               const opr_vtk_array *whole, opr_error *err)
{
    // A flat piece counts as one layer of cells, which has no place in a three-dimensional grid.
    bool fits = count <= MAX_PIECES;
    for (size_t i = 0; i < count && whole->cells; i++)
        for (int axis = 0; axis < 3; axis++)
            fits &= pieces[i].extent[2 * axis] < pieces[i].extent[2 * axis + 1] ||
                    whole->extent[2 * axis] == whole->extent[2 * axis + 1];
    if (fits && (tiles(pieces, count, whole, true) ||
                 (!whole->cells && tiles(pieces, count, whole, false))))
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "its %zu pieces overlap, leave gaps or are too many; save it as one piece",
                    count);
}

static void set_geometry(const opr_vtk_image *image, const opr_vtk_array *whole,
                         opr_volume_params *header)
{
    double *m = header->index_to_lps;
    opr_header_set_spacing(header, image->spacing);
    memcpy(m + 12, image->origin, sizeof image->origin);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t *range = whole->extent + 2 * axis;
        const double step = m[5 * axis];
        const double first = (double)range[0] + (whole->cells && range[1] > range[0] ? 0.5 : 0);
        for (int row = 0; row < 3; row++) {
            m[4 * axis + row] = image->direction[3 * row + axis] * step;
            m[12 + row] += first * m[4 * axis + row];
        }
    }
    opr_header_scale_world(header, 1, 1, 1);
    // VTK writes its default of 1 across a plane, which has no spacing in that direction.
    bool stated[3];
    for (int axis = 0; axis < 3; axis++)
        stated[axis] =
            opr_is_spacing(image->spacing[axis]) &&
            (image->spacing[axis] != 1 || whole->extent[2 * axis] < whole->extent[2 * axis + 1]);
    opr_header_state_geometry(header, stated, true);
}

opr_status opr_vtk_finish(opr_vtk_image *image, const opr_input *input,
                          const opr_open_params *params, opr_volume_params *header, opr_error *err)
{
    opr_vtk_array whole;
    size_t pieces = 1;
    OPR_TRY(choose(image, input, params->array, &whole, err));
    OPR_TRY(keep(image, &whole, &pieces, err));
    const size_t frames = image->count / pieces;
    for (size_t i = 0; i < pieces; i++)
        for (int end = 0; end < 6; end++) {
            const int64_t reach = image->arrays[i].extent[end];
            if (end % 2 ? reach > whole.extent[end] : reach < whole.extent[end])
                whole.extent[end] = reach;
        }
    const int64_t shape[] = {opr_vtk_length(&whole, 0), opr_vtk_length(&whole, 1),
                             opr_vtk_length(&whole, 2), whole.components, (int64_t)frames};
    header->type = whole.type;
    OPR_TRY(opr_header_set_shape(header, shape, err));
    opr_header_guess_rgb(header);
    opr_header_guess_vectors(header);
    for (int c = 0; c < header->channels && c < OPR_MAX_INSTANCES; c++)
        opr_facts_name_channel(header, c, whole.name, NULL);
    OPR_TRY(check_pieces(image->arrays, pieces, &whole, err));
    set_geometry(image, &whole, header);
    const int64_t corner[] = {whole.extent[0], whole.extent[2], whole.extent[4]};
    return opr_vtk_attach(image, corner, input, &params->progress, header, err);
}
