// Puts the images of a series in order in space and time, and fits a grid to them.
#include "io/volume/dicom/dicom.h"

#include "base/vector.h"

#include <math.h>

// Files lie in one array, a named one first and the rest in the order of their names.
static int by_time(const void *left, const void *right)
{
    const dcm_image *a = left, *b = right;
    for (size_t i = 0; i < OPR_COUNT(a->order); i++)
        if (a->order[i] != b->order[i])
            return dcm_compare(a->order[i], b->order[i]);
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return dcm_compare((double)a->frame, (double)b->frame);
}

static int by_depth(const void *left, const void *right)
{
    const dcm_image *a = left, *b = right;
    return a->depth != b->depth ? dcm_compare(a->depth, b->depth) : by_time(a, b);
}

static int by_value(const void *a, const void *b)
{
    return dcm_compare(*(const double *)a, *(const double *)b);
}

// Sorts the images along the normal. Depths that differ only by rounding are made equal, so that
// they can be compared exactly afterwards.
static void sort_images(dcm_stack *stack, const double *normal, double tolerance)
{
    dcm_image *images = stack->images;
    for (size_t i = 0; i < stack->count; i++)
        images[i].depth = images[i].placed ? dot(images[i].position, normal) : 0;
    qsort(images, stack->count, sizeof *images, by_depth);
    for (size_t i = 1; i < stack->count; i++)
        if (images[i].depth - images[i - 1].depth < tolerance)
            images[i].depth = images[i - 1].depth;
    qsort(images, stack->count, sizeof *images, by_depth);
}

// Comparing UIDs is not enough to find duplicates: some anonymisers give every file the same one.
static bool is_copy(const dcm_image *a, const dcm_image *b)
{
    return a->frame == b->frame && *a->file->instance &&
           !strcmp(a->file->instance, b->file->instance);
}

static bool same_moment(const dcm_image *a, const dcm_image *b)
{
    bool same = a->depth == b->depth;
    for (size_t i = 0; i < OPR_COUNT(a->order); i++)
        same &= a->order[i] == b->order[i];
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

static bool same_acquisition(const dcm_image *a, const dcm_image *b)
{
    return a->order[0] == b->order[0] && a->order[1] == b->order[1] && a->order[2] == b->order[2];
}

static void keep_largest_acquisition(dcm_stack *stack)
{
    dcm_image *images = stack->images;
    size_t best = 0, most = 0;
    qsort(images, stack->count, sizeof *images, by_time);
    for (size_t start = 0, end = 0; start < stack->count; start = end) {
        while (end < stack->count && same_acquisition(&images[end], &images[start]))
            end++;
        if (end - start > most) {
            best = start;
            most = end - start;
        }
    }
    memmove(images, images + best, most * sizeof *images);
    stack->count = most;
    qsort(images, stack->count, sizeof *images, by_depth);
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

static opr_status count_times(const opr_input *input, dcm_stack *stack, opr_error *err)
{
    size_t most = 1;
    const size_t positions = count_positions(stack, &most);
    if (positions * most == stack->count) {
        stack->times = most;
        return OPR_OK;
    }
    if (2 * stack->count < 3 * positions) {
        keep_first_of_each(stack);
        opr_input_note(input, "only some positions have several images; the first of each is used");
        return OPR_OK;
    }
    // With this many repeats, keeping the first image at each position would mix time points.
    keep_largest_acquisition(stack);
    if (2 * count_positions(stack, &most) <= positions || most > 1)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has more images at some positions than at others, so time points are "
                        "incomplete; copy the whole series again");
    opr_input_note(input, "its time points cover different positions; only the fullest is used");
    return OPR_OK;
}

static double depth_at(const dcm_stack *stack, size_t position)
{
    return stack->images[position * stack->times].depth - stack->images[0].depth;
}

// Whether the slices are evenly spaced. The tolerance is a tenth of a step, because positions are
// stored as decimal text, often with few digits.
static bool is_even(const dcm_stack *stack, size_t positions)
{
    const double step = depth_at(stack, positions - 1) / (double)(positions - 1);
    for (size_t i = 1; i < positions; i++)
        if (fabs(depth_at(stack, i) - (double)i * step) > 0.1 * step)
            return false;
    return true;
}

// Whether the stack interleaves acquisitions that cover the same range, such as before and after
// contrast. The parts of a single scan either follow each other or interleave with even spacing.
static bool mixes_passes(const dcm_stack *stack)
{
    enum { MAX_PASSES = 8 };
    const dcm_image *images = stack->images;
    if (stack->times > 1 || stack->count < 4 || is_even(stack, stack->count))
        return false;
    size_t returns = 0;
    for (size_t i = 0; i < stack->count; i++) {
        size_t next = i + 1;
        while (next < stack->count && next <= i + MAX_PASSES &&
               !same_acquisition(&images[i], &images[next]))
            next++;
        returns += next > i + 1 && next < stack->count && next <= i + MAX_PASSES;
    }
    return 4 * returns > stack->count;
}

// Counts the slices after resampling to an even grid. The new spacing is the lower quartile of the
// gaps, which keeps the detail of a thinly sliced part but ignores a single tiny gap.
static opr_status count_resampled(const opr_input *input, const dcm_stack *stack, size_t positions,
                                  size_t *count, opr_error *err)
{
    enum { MAX_GROWTH = 4 };
    double *gaps = calloc(positions, sizeof *gaps);
    if (!gaps)
        return opr_fail_memory(err, positions * sizeof *gaps, "the slices' spacing");
    for (size_t i = 1; i < positions; i++)
        gaps[i - 1] = depth_at(stack, i) - depth_at(stack, i - 1);
    qsort(gaps, positions - 1, sizeof *gaps, by_value);
    const double length = depth_at(stack, positions - 1);
    *count =
        1 + (size_t)fmin(round(length / gaps[(positions - 1) / 4]), MAX_GROWTH * (double)positions);
    opr_input_note(input,
                   "the spacing is uneven or slices are missing (gaps of %g to %g mm); %zu slices "
                   "were resampled to %zu, %g mm apart",
                   gaps[0], gaps[positions - 2], positions, *count, length / (double)(*count - 1));
    free(gaps);
    return OPR_OK;
}

static opr_status plan_slices(const opr_input *input, dcm_stack *stack, opr_error *err)
{
    const size_t positions = stack->count / stack->times;
    const bool even = positions < 3 || !stack->images[0].placed || is_even(stack, positions);
    size_t count = positions;
    if (!even)
        OPR_TRY(count_resampled(input, stack, positions, &count, err));
    stack->slices = calloc(count + 1, sizeof *stack->slices);
    if (!stack->slices)
        return opr_fail_memory(err, count * sizeof *stack->slices, "the list of slices");
    stack->slice_count = count;
    for (size_t z = 0; even && z < count; z++)
        stack->slices[z].below = z;
    for (size_t z = 0, below = 0; !even && z < count; z++) {
        const double depth = depth_at(stack, positions - 1) * (double)z / (double)(count - 1);
        while (below + 2 < positions && depth_at(stack, below + 1) <= depth)
            below++;
        const double from = depth_at(stack, below), to = depth_at(stack, below + 1);
        const double weight = (depth - from) / (to - from);
        stack->slices[z] = weight > 1 - 1e-6 ? (dcm_slice){below + 1, 0}
                                             : (dcm_slice){below, weight < 1e-6 ? 0 : weight};
    }
    return OPR_OK;
}

// A tilted gantry moves the slices along a line that is not their normal, which shears the grid.
static opr_status fit_line(const dcm_stack *stack, double pixel, double matrix[16], opr_error *err)
{
    const dcm_image *first = stack->images, *last = first + stack->count - stack->times;
    for (int k = 0; k < 3; k++) {
        const double span = last->position[k] - first->position[k];
        matrix[12 + k] = first->position[k];
        if (last != first)
            matrix[8 + k] = span / (double)(stack->slice_count - 1);
        for (const dcm_image *image = first; image < first + stack->count; image++) {
            const double part =
                last == first ? 0 : (image->depth - first->depth) / (last->depth - first->depth);
            if (fabs(image->position[k] - first->position[k] - part * span) > pixel)
                return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                                "has slices that are shifted against each other, as tiles or "
                                "separate stacks are; put each stack in a folder of its own");
        }
    }
    return OPR_OK;
}

opr_status opr_dicom_arrange(const opr_input *input, dcm_stack *stack, double matrix[16],
                             opr_error *err)
{
    const dcm_image model = stack->images[0];
    const double *u = model.orientation, *v = u + 3;
    double normal[3];
    cross(u, v, normal);
    const double length = normalize(normal);
    if (fabs(length - 1) > 0.1)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has an orientation that is not two perpendicular directions" OPR_AGAIN);
    // Without a pixel spacing the slice thickness is ignored too, since using it alone would
    // distort the volume.
    const bool sized = model.spacing[0] > 0;
    const double dx = sized ? model.spacing[0] : 1, dy = sized ? model.spacing[1] : 1;
    const double dz = sized && model.spacing[2] != 0 ? fabs(model.spacing[2]) : 1;
    for (int k = 0; k < 3; k++) {
        matrix[k] = u[k] * dx;
        matrix[4 + k] = v[k] * dy;
        matrix[8 + k] = normal[k] * dz;
    }
    sort_images(stack, normal, 0.01 * fmin(dx, dy));
    drop_copies(input, stack);
    stack->times = 1;
    if (model.placed || model.file->is_cine)
        OPR_TRY(count_times(input, stack, err));
    else if (stack->count > 1)
        opr_input_note(input,
                       "the images have no positions; they go in the order of their numbers");
    if (model.placed && mixes_passes(stack)) {
        keep_largest_acquisition(stack);
        opr_input_note(input,
                       "its acquisitions overlap at different positions; only the fullest is used");
    }
    OPR_TRY(plan_slices(input, stack, err));
    return model.placed ? fit_line(stack, fmax(dx, dy), matrix, err) : OPR_OK;
}
