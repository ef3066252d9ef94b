// Sorts the images of a series by position, and those at each position into frames.
//
// A key tells frames apart only if the slices of a frame share it. One that takes more values than
// a position has images does not: the time at which each slice was taken, say, or its instance
// number. Such keys decide last, between images that all the others leave equal.
#include "io/volume/dicom/dicom.h"

#include "base/vector.h"

// These tell apart scans that need not cover the same positions.
static const unsigned acquisition_keys =
    1U << DCM_KEY_TEMPORAL | 1U << DCM_KEY_ECHO | 1U << DCM_KEY_ACQUISITION;

static int by_keys(const dcm_image *a, const dcm_image *b, unsigned chosen)
{
    for (int k = 0; k < DCM_KEYS; k++)
        if (chosen >> k & 1 && a->keys[k] != b->keys[k])
            return dcm_compare(a->keys[k], b->keys[k]);
    return 0;
}

// Files lie in one array, a named one first and the rest in the order of their names.
static int by_time(const void *left, const void *right, void *shared)
{
    const dcm_image *a = left, *b = right;
    int order = by_keys(a, b, *(unsigned *)shared);
    order = order ? order : by_keys(a, b, ~0U);
    if (order || a->file != b->file)
        return order ? order : a->file < b->file ? -1 : 1;
    return dcm_compare((double)a->frame, (double)b->frame);
}

static int by_depth(const void *left, const void *right, void *shared)
{
    const dcm_image *a = left, *b = right;
    return a->depth != b->depth ? dcm_compare(a->depth, b->depth) : by_time(a, b, shared);
}

static void sort(dcm_stack *stack, int (*compare)(const void *, const void *, void *),
                 unsigned shared)
{
    qsort_r(stack->images, stack->count, sizeof *stack->images, compare, &shared);
}

// Depths that differ only by rounding are made equal, so that they can be compared exactly.
static void find_depths(dcm_stack *stack, const double *normal, double tolerance)
{
    dcm_image *images = stack->images;
    for (size_t i = 0; i < stack->count; i++)
        images[i].depth = images[i].placed ? dot(images[i].position, normal) : 0;
    sort(stack, by_depth, 0);
    for (size_t i = 1; i < stack->count; i++)
        if (images[i].depth - images[i - 1].depth < tolerance)
            images[i].depth = images[i - 1].depth;
    sort(stack, by_depth, 0);
}

// Comparing UIDs is not enough to find duplicates: some anonymisers give every file the same one.
static bool is_copy(const dcm_image *a, const dcm_image *b)
{
    return a->frame == b->frame && a->first_pixel == b->first_pixel && *a->file->instance &&
           !strcmp(a->file->instance, b->file->instance);
}

static bool same_moment(const dcm_image *a, const dcm_image *b)
{
    bool same = a->depth == b->depth;
    for (size_t i = 0; i < DCM_KEYS; i++)
        same &= a->keys[i] == b->keys[i];
    return same;
}

static void drop_copies(const opr_input *input, dcm_stack *stack)
{
    dcm_image *images = stack->images;
    size_t kept = 0;
    for (size_t i = 0, run = 0, own = 0; i < stack->count; i++) {
        if (kept && !same_moment(&images[run], &images[i]))
            run = kept;
        if (run == kept || images[own].file != images[i].file)
            own = kept;
        bool copy = false;
        for (size_t j = run; j < own && !copy; j++)
            copy = is_copy(&images[j], &images[i]);
        if (!copy)
            images[kept++] = images[i];
    }
    if (kept < stack->count)
        opr_input_note(input, "copies of images were left out: %zu", stack->count - kept);
    stack->count = kept;
}

// Returns the number of positions, and finds the most images that one has.
static size_t count_positions(const dcm_stack *stack, size_t *most)
{
    size_t positions = 1, run = *most = 1;
    for (size_t i = 1; i < stack->count; i++) {
        run = stack->images[i].depth == stack->images[i - 1].depth ? run + 1 : 1;
        positions += run == 1;
        *most = run > *most ? run : *most;
    }
    return positions;
}

// Keeps one image at each position, for scans with overlapping parts or a repeated slice.
static void keep_first_of_each(dcm_stack *stack)
{
    size_t kept = 1;
    for (size_t i = 1; i < stack->count; i++)
        if (stack->images[i].depth != stack->images[kept - 1].depth)
            stack->images[kept++] = stack->images[i];
    stack->count = kept;
}

// Gives a bit for each key that takes at most `most` values. The clock and the instance number
// are never shared: two slices may well be taken within one tick.
static opr_status find_shared_keys(const dcm_stack *stack, size_t most, unsigned *shared,
                                   opr_error *err)
{
    double *values = calloc(stack->count + 1, sizeof *values);
    if (!values)
        return opr_fail_memory(err, stack->count * sizeof *values, "the list of images");
    *shared = 0;
    for (int k = 0; k < DCM_KEY_CLOCK; k++) {
        for (size_t i = 0; i < stack->count; i++)
            values[i] = stack->images[i].keys[k];
        qsort(values, stack->count, sizeof *values, dcm_rising);
        size_t distinct = 1;
        for (size_t i = 1; i < stack->count; i++)
            distinct += values[i] != values[i - 1];
        *shared |= (unsigned)(distinct <= most) << k;
    }
    free(values);
    return OPR_OK;
}

// ---- Series that are not complete ----

// The end of the run of images that share their keys with the one at `start`.
static size_t end_of_frame(const dcm_stack *stack, size_t start, unsigned shared)
{
    size_t end = start;
    while (end < stack->count && !by_keys(&stack->images[end], &stack->images[start], shared))
        end++;
    return end;
}

static void keep_largest_acquisition(dcm_stack *stack, unsigned shared)
{
    size_t best = 0, most = 0;
    sort(stack, by_time, shared);
    for (size_t start = 0, end = 0; start < stack->count; start = end) {
        end = end_of_frame(stack, start, shared);
        best = end - start > most ? start : best;
        most = end - start > most ? end - start : most;
    }
    memmove(stack->images, stack->images + best, most * sizeof *stack->images);
    stack->count = most;
    sort(stack, by_depth, shared);
}

// If the keys tell exactly `times` frames, each with at most one image at a position, every image
// goes to its own place and the rest stay empty. Otherwise it changes nothing.
static opr_status leave_gaps(dcm_stack *stack, size_t positions, size_t times, unsigned shared,
                             opr_error *err)
{
    dcm_image *table = calloc(positions * times, sizeof *table),
              *frames = calloc(times + 1, sizeof *frames);
    size_t count = 0;
    sort(stack, by_time, shared);
    for (size_t i = 0; frames && i < stack->count && count <= times;
         i = end_of_frame(stack, i, shared))
        frames[count++] = stack->images[i];
    sort(stack, by_depth, shared);
    bool fits = table && count == times;
    for (size_t i = 0, position = 0, t = 0; i < stack->count && fits; i++) {
        const dcm_image *image = &stack->images[i];
        if (!i || image->depth != image[-1].depth) {
            position += i > 0;
            for (t = times; t > 0; t--) {
                table[position * times + t - 1] = *image;
                table[position * times + t - 1].file = NULL;
            }
        }
        while (t < times && by_keys(&frames[t], image, shared))
            t++;
        fits = t < times;
        if (fits)
            table[position * times + t++] = *image;
    }
    const bool lacks_memory = !table || !frames;
    free(frames);
    free(fits ? stack->images : table);
    if (fits) {
        stack->images = table;
        stack->count = positions * times;
        stack->times = times;
    }
    return lacks_memory
               ? opr_fail_memory(err, positions * times * sizeof *table, "the list of images")
               : OPR_OK;
}

static opr_status count_times(const opr_input *input, dcm_stack *stack, size_t positions,
                              size_t most, unsigned shared, opr_error *err)
{
    const size_t absent = positions * most - stack->count;
    if (absent && 4 * absent < positions * most)
        OPR_TRY(leave_gaps(stack, positions, most, shared, err));
    if (positions * most == stack->count) {
        stack->times = most;
        if (absent)
            opr_input_note(input, "images that are missing from their frames are left empty: %zu",
                           absent);
        return OPR_OK;
    }
    if (2 * stack->count < 3 * positions) {
        keep_first_of_each(stack);
        opr_input_note(input, "only some positions have several images; the first of each is used");
        return OPR_OK;
    }
    // With this many repeats, keeping the first image at each position would mix time points.
    keep_largest_acquisition(stack, shared | acquisition_keys);
    if (2 * count_positions(stack, &most) <= positions || most > 1)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has more images at some positions than at others, so time points are "
                        "incomplete; copy the whole series again");
    opr_input_note(input, "its time points cover different positions; only the fullest is used");
    return OPR_OK;
}

// Whether the stack interleaves acquisitions that cover the same range, such as before and after
// contrast. The parts of a single scan either follow each other or interleave with even spacing.
static bool mixes_passes(const dcm_stack *stack)
{
    enum { MAX_PASSES = 8 };
    const dcm_image *images = stack->images;
    if (stack->times > 1 || stack->count < 4 || opr_dicom_is_even(stack))
        return false;
    size_t returns = 0;
    for (size_t i = 0; i < stack->count; i++) {
        size_t next = i + 1;
        while (next < stack->count && next <= i + MAX_PASSES &&
               by_keys(&images[i], &images[next], acquisition_keys))
            next++;
        returns += next > i + 1 && next < stack->count && next <= i + MAX_PASSES;
    }
    return 4 * returns > stack->count;
}

static opr_status set_segments_aside(dcm_stack *stack, opr_error *err)
{
    const size_t bytes = stack->count * sizeof *stack->images;
    stack->segments = malloc(bytes + 1);
    if (!stack->segments)
        return opr_fail_memory(err, bytes, "the list of images");
    memcpy(stack->segments, stack->images, bytes);
    stack->segment_count = stack->count;
    keep_first_of_each(stack);
    return OPR_OK;
}

opr_status opr_dicom_order(const opr_input *input, dcm_stack *stack, const double *normal,
                           double tolerance, opr_error *err)
{
    const bool is_placed = stack->images->placed, is_cine = stack->images->file->is_cine;
    find_depths(stack, normal, tolerance);
    drop_copies(input, stack);
    stack->times = 1;
    if (stack->images->file->segment_top > 0)
        return set_segments_aside(stack, err);
    if (!is_placed && !is_cine) {
        sort(stack, by_time, 1U << DCM_KEY_INSTANCE | acquisition_keys);
        if (stack->count > 1)
            opr_input_note(input,
                           "the images have no positions; they go in the order of their numbers");
        return OPR_OK;
    }
    size_t most = 1;
    unsigned shared = 0;
    const size_t positions = count_positions(stack, &most);
    OPR_TRY(find_shared_keys(stack, most, &shared, err));
    sort(stack, by_depth, shared);
    OPR_TRY(count_times(input, stack, positions, most, shared, err));
    if (is_placed && mixes_passes(stack)) {
        keep_largest_acquisition(stack, acquisition_keys);
        opr_input_note(input,
                       "its acquisitions overlap at different positions; only the fullest is used");
    }
    return OPR_OK;
}
