// Fits a grid to the positions of a series.
#include "io/volume/dicom/dicom.h"

#include "base/vector.h"

static size_t position_count(const dcm_stack *stack)
{
    return stack->count / stack->times;
}

static double depth_at(const dcm_stack *stack, size_t position)
{
    return stack->images[position * stack->times].depth - stack->images[0].depth;
}

// From a position to the next.
static double gap_at(const dcm_stack *stack, size_t position)
{
    return depth_at(stack, position + 1) - depth_at(stack, position);
}

// Whether every position lies on a multiple of the step. The tolerance is a tenth of a step,
// because positions are stored as decimal text, often with few digits.
static bool lies_on_steps(const dcm_stack *stack, double step, bool skips)
{
    for (size_t i = 1; i < position_count(stack); i++) {
        const double steps = depth_at(stack, i) / step;
        if (fabs(steps - (skips ? round(steps) : (double)i)) > 0.1)
            return false;
    }
    return true;
}

bool opr_dicom_is_even(const dcm_stack *stack)
{
    const size_t last = position_count(stack) - 1;
    return last < 2 || lies_on_steps(stack, depth_at(stack, last) / (double)last, false);
}

// ---- Slices ----

// How a stack's positions become slices.
typedef struct plan {
    size_t count;
    bool is_lattice; // each position is a slice, and the slices between them are missing
} plan;

// Slices are missing, and not just further apart, if most of the rest follow one step and all are
// equally thick. A segmentation leaves out all its empty slices.
//
// Otherwise the stack is resampled at the lower quartile of its gaps. That keeps the detail of a
// thinly sliced part but ignores a single tiny gap.
static opr_status plan_uneven(const opr_input *input, const dcm_stack *stack, plan *out,
                              opr_error *err)
{
    enum { MAX_GROWTH = 4, MAX_LATTICE = 1 << 13 };
    const size_t positions = position_count(stack);
    double *gaps = calloc(positions, sizeof *gaps);
    if (!gaps)
        return opr_fail_memory(err, positions * sizeof *gaps, "the slices' spacing");
    const dcm_image *first = dcm_first_image(stack);
    bool are_alike = true;
    for (size_t i = 1; i < positions; i++) {
        gaps[i - 1] = gap_at(stack, i - 1);
        are_alike &= stack->images[i * stack->times].thickness == first->thickness;
    }
    qsort(gaps, positions - 1, sizeof *gaps, dcm_rising);
    const double least = gaps[0], most = gaps[positions - 2], quartile = gaps[(positions - 1) / 4];
    const bool are_most_least = gaps[(positions - 2) / 2] < 1.1 * least;
    free(gaps);

    const double length = depth_at(stack, positions - 1), stated = fabs(first->spacing[2]);
    const bool is_labels = first->file->is_labels;
    const double steps =
        round(length / (is_labels && stated > 0 && stated < least ? stated : least));
    out->is_lattice = (is_labels || (are_alike && are_most_least)) && steps < MAX_LATTICE &&
                      lies_on_steps(stack, length / steps, true);
    out->count = 1 + (size_t)(out->is_lattice
                                  ? steps
                                  : fmin(round(length / quartile), MAX_GROWTH * (double)positions));
    if (!out->is_lattice)
        opr_input_note(input,
                       "the spacing is uneven (gaps of %g to %g mm); %zu slices were resampled to "
                       "%zu, %g mm apart",
                       least, most, positions, out->count, length / (double)(out->count - 1));
    else if (!is_labels)
        opr_input_note(input, "%zu of its %zu slices are missing, and are left empty",
                       out->count - positions, out->count);
    return OPR_OK;
}

// How far apart the slices on either side of a gap are from their other neighbours, or how thick.
static double usual_gap(const dcm_stack *stack, size_t below)
{
    const double before = below ? gap_at(stack, below - 1) : 0;
    const double after = below + 2 < position_count(stack) ? gap_at(stack, below + 1) : 0;
    return fmax(fmax(before, after), stack->images[(below + 1) * stack->times].thickness);
}

// Nothing is made up across a gap that is far wider than its neighbours, nor between labels.
static dcm_slice slice_between(const dcm_stack *stack, size_t below, double depth, double reach)
{
    const double gap = gap_at(stack, below), weight = (depth - depth_at(stack, below)) / gap;
    const dcm_slice nearest = {below + (weight > 0.5), 0};
    if (reach == 0 && gap > 2.5 * usual_gap(stack, below))
        reach = usual_gap(stack, below) / 2;
    if (reach > 0)
        return fmin(weight, 1 - weight) * gap < reach ? nearest : (dcm_slice){DCM_NO_POSITION, 0};
    return fmin(weight, 1 - weight) < 1e-6 || dcm_first_image(stack)->file->is_labels
               ? nearest
               : (dcm_slice){below, weight};
}

static opr_status plan_slices(const opr_input *input, dcm_stack *stack, opr_error *err)
{
    const size_t positions = position_count(stack);
    const dcm_image *first = dcm_first_image(stack);
    const bool may_skip = first->file->is_labels && positions > 1;
    const bool even = !first->placed || (!may_skip && opr_dicom_is_even(stack));
    plan made = {positions, false};
    if (!even)
        OPR_TRY(plan_uneven(input, stack, &made, err));
    stack->slices = calloc(made.count + 1, sizeof *stack->slices);
    if (!stack->slices)
        return opr_fail_memory(err, made.count * sizeof *stack->slices, "the list of slices");
    stack->slice_count = made.count;
    for (size_t z = 0; even && z < made.count; z++)
        stack->slices[z].below = z;
    for (size_t z = 0, below = 0; !even && z < made.count; z++) {
        const double step = depth_at(stack, positions - 1) / (double)(made.count - 1);
        while (below + 2 < positions && depth_at(stack, below + 1) <= (double)z * step)
            below++;
        stack->slices[z] =
            slice_between(stack, below, (double)z * step, made.is_lattice ? step / 2 : 0);
    }
    return OPR_OK;
}

// ---- The matrix ----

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
    OPR_TRY(opr_dicom_order(input, stack, normal, 0.01 * fmin(dx, dy), err));
    OPR_TRY(plan_slices(input, stack, err));
    return model.placed ? fit_line(stack, fmax(dx, dy), matrix, err) : OPR_OK;
}
