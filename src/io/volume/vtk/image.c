// Makes a volume of one of the arrays on a VTK grid.
#include "io/volume/vtk/image.h"

#include "io/formats.h"
#include "io/volume/adapt.h"
#include "io/volume/rectilinear.h"

#include <inttypes.h>

enum { MAX_ARRAYS = 1 << 16, MAX_PIECES = 1 << 12 };

// Resampling writes it, with 0 at the points that lie outside the source's cells.
static const char mask_name[] = "vtkValidPointMask";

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

void opr_vtk_image_free(opr_vtk_image *image)
{
    free(image->arrays);
    opr_paths_free(&image->files);
}

opr_status opr_vtk_parse(const opr_input *input, opr_vtk_image *image, opr_error *err)
{
    if (opr_is_utf16(input->head, sizeof input->head))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "was saved as UTF-16 text; save it as UTF-8");
    const bool is_legacy = opr_vtk_is_legacy(input) ||
                           (!opr_vtk_is_xml(input) && opr_has_extension(input->path, ".vtk"));
    return (is_legacy ? opr_vtk_parse_legacy : opr_vtk_parse_xml)(input, image, err);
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
    const bool internal = !strcmp(array->name, "vtkGhostType") || !strcmp(array->name, mask_name);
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
    for (const opr_vtk_array *a = image->arrays; a < image->arrays + image->count; a++)
        if (a->type && a->step == image->arrays->step &&
            !memcmp(a->extent, image->arrays->extent, sizeof a->extent))
            opr_input_offer(input, a->name, false, is_same(a, best));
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

// Whether the pieces cover a layer of the grid, which `mask` holds.
static bool cover_layer(const opr_vtk_array *pieces, size_t count, const opr_vtk_array *whole,
                        int64_t z, bool *mask)
{
    const int64_t width = opr_vtk_length(whole, 0), area = width * opr_vtk_length(whole, 1);
    memset(mask, 0, (size_t)area);
    for (const opr_vtk_array *p = pieces; p < pieces + count; p++) {
        const bool is_here = z >= p->extent[4] && z < p->extent[4] + opr_vtk_length(p, 2);
        bool *corner =
            mask + (p->extent[2] - whole->extent[2]) * width + (p->extent[0] - whole->extent[0]);
        for (int64_t y = 0; is_here && y < opr_vtk_length(p, 1); y++)
            memset(corner + y * width, 1, (size_t)opr_vtk_length(p, 0));
    }
    return !memchr(mask, 0, (size_t)area);
}

// Pieces may overlap, as ghost cells do. A gap would start at the bottom, or where a piece ends.
static bool cover(const opr_vtk_array *pieces, size_t count, const opr_vtk_array *whole)
{
    const int64_t top = whole->extent[4] + opr_vtk_length(whole, 2);
    bool *mask = malloc((size_t)(opr_vtk_length(whole, 0) * opr_vtk_length(whole, 1)));
    bool covers = mask && cover_layer(pieces, count, whole, whole->extent[4], mask);
    for (size_t i = 0; i < count && covers; i++) {
        const int64_t end = pieces[i].extent[4] + opr_vtk_length(&pieces[i], 2);
        bool is_new = end < top;
        for (size_t j = 0; j < i && is_new; j++)
            is_new = pieces[j].extent[5] != pieces[i].extent[5];
        covers = !is_new || cover_layer(pieces, count, whole, end, mask);
    }
    free(mask);
    return covers;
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
    double held = 0; // so that a false extent is refused before a mask is made for it
    for (const opr_vtk_array *p = pieces; p < pieces + count; p++)
        held += (double)opr_vtk_length(p, 0) * (double)opr_vtk_length(p, 1);
    fits &= held >= (double)opr_vtk_length(whole, 0) * (double)opr_vtk_length(whole, 1);
    if (fits && (count == 1 || cover(pieces, count, whole)))
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "its %zu pieces leave gaps or are too many; save it as one piece", count);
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

// Each piece has the coordinates of its own points.
static opr_status read_coordinates(const opr_vtk_image *parts, const opr_input *input,
                                   const opr_vtk_array *whole, int axis, double **out,
                                   opr_error *err)
{
    const int64_t *range = whole->extent + 2 * axis, count = range[1] - range[0] + 1;
    double *at = *out = calloc((size_t)count, sizeof *at);
    if (!at)
        return opr_fail_memory(err, (size_t)count * sizeof *at, "coordinates");
    bool has_any = false;
    for (const opr_vtk_array *a = parts->arrays; a && a < parts->arrays + parts->count; a++) {
        const int64_t *own = a->extent + 2 * axis, length = own[1] - own[0] + 1;
        if ((int)a->role != OPR_VTK_X + axis || own[0] < range[0] || own[1] > range[1])
            continue;
        double *values = NULL;
        const opr_status status =
            opr_vtk_load(opr_vtk_path(parts, a, input), a, (uint64_t)length, &values, err);
        if (status == OPR_OK)
            memcpy(at + (own[0] - range[0]), values, (size_t)length * sizeof *at);
        free(values);
        OPR_TRY(status);
        has_any = true;
    }
    if (whole->cells)
        opr_edges_to_centres(at, count - 1);
    return has_any
               ? OPR_OK
               : OPR_FAIL(err, OPR_ERR_FORMAT, "lacks its %c coordinates" OPR_AGAIN, "xyz"[axis]);
}

static opr_status place_rectilinear(const opr_vtk_image *parts, const opr_input *input,
                                    const opr_vtk_array *whole, opr_volume_params *header,
                                    opr_error *err)
{
    double *coordinates[3] = {NULL, NULL, NULL};
    opr_status status = OPR_OK;
    for (int axis = 0; axis < 3 && status == OPR_OK; axis++)
        status = read_coordinates(parts, input, whole, axis, &coordinates[axis], err);
    if (status == OPR_OK)
        status = opr_place_rectilinear(input, coordinates, header, err);
    for (int axis = 0; axis < 3; axis++)
        free(coordinates[axis]);
    return status;
}

// Gives the header a reader for one of the arrays. `array` gets the extent of all its pieces.
static opr_status attach(opr_vtk_image *image, const opr_input *input, const opr_progress *progress,
                         opr_vtk_array *array, opr_volume_params *header, opr_error *err)
{
    opr_vtk_array whole = *array;
    size_t pieces = 1;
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
    const int64_t corner[] = {whole.extent[0], whole.extent[2], whole.extent[4]};
    OPR_TRY(opr_vtk_attach(image, corner, input, progress, header, err));
    *array = whole;
    return check_pieces(image->arrays, pieces, &whole, err);
}

static opr_status apply_mask(opr_vtk_image *masks, const opr_input *input,
                             const opr_vtk_array *values, opr_volume_params *header, opr_error *err)
{
    opr_vtk_array whole = masks->arrays[0];
    opr_volume_params mask = {0};
    opr_status status = attach(masks, input, &(opr_progress){0}, &whole, &mask, err);
    if (status == OPR_OK && (memcmp(whole.extent, values->extent, sizeof whole.extent) != 0 ||
                             (mask.frames > 1 && mask.frames != header->frames)))
        status =
            OPR_FAIL(err, OPR_ERR_FORMAT, "its %s does not fit its values" OPR_AGAIN, mask_name);
    if (status == OPR_OK)
        return opr_adapt_mask(header, &mask, err);
    if (mask.release)
        mask.release(mask.user);
    return status;
}

// `parts` has the image's arrays that hold no values, and `masks` copies of its mask's pieces.
static opr_status finish(opr_vtk_image *image, const opr_vtk_image *parts, opr_vtk_image *masks,
                         const opr_input *input, const opr_open_params *params,
                         opr_volume_params *header, opr_error *err)
{
    opr_vtk_array whole;
    OPR_TRY(choose(image, input, params->array, &whole, err));
    OPR_TRY(attach(image, input, &params->progress, &whole, header, err));
    opr_header_guess_rgb(header);
    opr_header_guess_vectors(header);
    for (int c = 0; c < header->channels && c < OPR_MAX_INSTANCES; c++)
        opr_facts_name_channel(header, c, whole.name, NULL);
    // Colours outside the mask are black, and so clear already.
    if (masks->arrays && !whole.cells && !header->is_rgb && !params->sets_missing &&
        strcmp(whole.name, mask_name) != 0)
        OPR_TRY(apply_mask(masks, input, &whole, header, err));
    if (image->kind == OPR_VTK_RECTILINEAR)
        return place_rectilinear(parts, input, &whole, header, err);
    set_geometry(image, &whole, header);
    return OPR_OK;
}

static opr_status open_image(opr_vtk_image *image, const opr_input *input,
                             const opr_open_params *params, opr_volume_params *header,
                             opr_error *err)
{
    if (image->kind == OPR_VTK_SURFACE)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is a VTK surface, not a volume; load it as a mesh");
    opr_vtk_image parts = {.files = image->files}, masks = parts;
    opr_status status = OPR_OK;
    for (size_t i = 0; i < image->count && status == OPR_OK; i++) {
        const opr_vtk_array *a = &image->arrays[i];
        if (!strcmp(a->name, mask_name) && !a->cells && a->components == 1 &&
            (a->type == OPR_I8 || a->type == OPR_U8))
            status = opr_vtk_add(&masks, a, err);
    }
    size_t kept = 0;
    for (size_t i = 0; i < image->count && status == OPR_OK; i++)
        if (image->arrays[i].role == OPR_VTK_VALUES)
            image->arrays[kept++] = image->arrays[i];
        else
            status = opr_vtk_add(&parts, &image->arrays[i], err);
    image->count = kept;
    if (status == OPR_OK)
        status = finish(image, &parts, &masks, input, params, header, err);
    free(parts.arrays);
    free(masks.arrays);
    return status;
}

opr_status opr_vtk_open(const opr_input *input, const opr_open_params *params,
                        opr_volume_params *header, opr_error *err)
{
    opr_vtk_image image = OPR_VTK_IMAGE_DEFAULTS;
    opr_status status = opr_vtk_parse(input, &image, err);
    if (status == OPR_OK)
        status = open_image(&image, input, params, header, err);
    opr_vtk_image_free(&image);
    return status;
}
