#include "core/filter.h"

#include "base/common.h"
#include "core/volume.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_TAPS = 8 * OPR_MAX_SIGMA + 1 };

// Below this many weights, a second pass costs more than it saves.
enum { LEAST_WORTH_SEPARATING = 50 };

// `weights` runs from the top of the picture down, `stride` apart.
static void store_column(opr_filter *filter, int offset, const float *weights, int stride)
{
    for (int row = 0; row < filter->rows; row++) {
        filter->weights[offset + filter->rows - 1 - row] = weights[row * stride];
        filter->weights[OPR_FILTER_WEIGHTS + offset + row] = weights[row * stride];
    }
}

static void store_separable(opr_filter *filter, const float *column, const float *row)
{
    filter->separable = true;
    store_column(filter, 0, column, 1);
    for (int copy = 0; copy < 2; copy++)
        memcpy(&filter->weights[copy * OPR_FILTER_WEIGHTS + opr_padded_rows(filter->rows)], row,
               (size_t)filter->columns * sizeof *row);
}

// A kernel is separable if it is the product of the column and the row of its largest weight.
static bool factorize(const float *weights, int width, int height, float *column, float *row)
{
    int pivot = 0;
    for (int i = 0; i < width * height; i++)
        pivot = fabsf(weights[i]) > fabsf(weights[pivot]) ? i : pivot;
    if (weights[pivot] == 0)
        return false;
    for (int y = 0; y < height; y++)
        column[y] = weights[y * width + pivot % width] / weights[pivot];
    memcpy(row, &weights[pivot / width * width], (size_t)width * sizeof *row);
    double residue = 0, total = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            residue += fabs((double)column[y] * row[x] - weights[y * width + x]);
            total += fabsf(weights[y * width + x]);
        }
    return residue <= 1e-6 * total;
}

static opr_status set_kernel(opr_filter *filter, const float *weights, int width, int height,
                             opr_error *err)
{
    if (!weights || width < 1 || height < 1 || width > OPR_MAX_KERNEL_SIDE ||
        height > OPR_MAX_KERNEL_SIDE)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the kernel is %dx%d; it needs weights, and sides from 1 to %d", width,
                        height, OPR_MAX_KERNEL_SIDE);
    double sum = 0;
    for (int i = 0; i < width * height; i++) {
        if (!(fabsf(weights[i]) <= 1e6F))
            return OPR_FAIL(
                err, OPR_ERR_ARGUMENT,
                "the kernel has a weight of %g; weights must be finite and within a million of 0",
                weights[i]);
        sum += weights[i];
    }
    filter->columns = width;
    filter->rows = height;
    filter->keeps_alpha = fabs(sum - 1) > 1e-3;
    float column[OPR_MAX_KERNEL_SIDE] = {0}, row[OPR_MAX_KERNEL_SIDE] = {0};
    if (width * opr_padded_rows(height) >= LEAST_WORTH_SEPARATING && width > 1 &&
        factorize(weights, width, height, column, row))
        store_separable(filter, column, row);
    else
        for (int x = 0; x < width; x++)
            store_column(filter, x * opr_padded_rows(height), &weights[x], width);
    return OPR_OK;
}

static opr_status set_gaussian(opr_filter *filter, double sigma, double gain, opr_error *err)
{
    if (!(sigma > 0 && sigma <= OPR_MAX_SIGMA))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "sigma is %g pixels; it must be above 0 and at most %d", sigma,
                        OPR_MAX_SIGMA);
    const int radius = (int)ceil(4 * sigma);
    double bell[MAX_TAPS] = {0}, sum = 0;
    filter->columns = filter->rows = 2 * radius + 1;
    for (int i = 0; i < filter->rows; i++)
        sum += bell[i] = exp(-0.5 * pow((i - radius) / sigma, 2));
    float column[MAX_TAPS] = {0}, row[MAX_TAPS] = {0};
    for (int i = 0; i < filter->rows; i++) {
        column[i] = (float)(bell[i] / sum);
        row[i] = (float)(gain * bell[i] / sum);
    }
    store_separable(filter, column, row);
    return OPR_OK;
}

static opr_status set_bloom(opr_filter *filter, const opr_filter_params *p, opr_error *err)
{
    const double headroom = p->headroom != 0 ? p->headroom : 0.4;
    const double strength = p->strength != 0 ? p->strength : 1.5;
    if (!(headroom > -1e6 && headroom <= 1 && strength > 0 && strength < 1e6))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "bloom needs a headroom of at most 1 and a positive strength");
    filter->keeps_alpha = true;
    filter->threshold = (float)(1 - headroom);
    filter->original_share = 1;
    return set_gaussian(filter, p->sigma != 0 ? p->sigma : 12, strength, err);
}

static opr_status set_weights(opr_filter *filter, const opr_filter_params *p, opr_error *err)
{
    static const float sharpen[] = {0, -1, 0, -1, 5, -1, 0, -1, 0};
    switch (p->kind) {
    case OPR_FILTER_KERNEL:
        return set_kernel(filter, p->weights, p->width, p->height, err);
    case OPR_FILTER_SHARPEN:
        return set_kernel(filter, sharpen, 3, 3, err);
    case OPR_FILTER_BLUR:
        return set_gaussian(filter, p->sigma != 0 ? p->sigma : 2, 1, err);
    case OPR_FILTER_BLOOM:
        return set_bloom(filter, p, err);
    }
    return OPR_FAIL(err, OPR_ERR_ARGUMENT, "filter kind %d is unknown", (int)p->kind);
}

opr_status opr_filter_create(const opr_filter_params *params, opr_filter **out, opr_error *err)
{
    if (!out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_filter_create: `out` is NULL");
    *out = NULL;
    opr_filter_params p;
    OPR_TRY(OPR_STRUCT_IN(opr_filter_params, &p, params, err));
    opr_filter *filter = calloc(1, sizeof *filter);
    if (!filter)
        return opr_fail_memory(err, sizeof *filter, "a filter");
    filter->serial = opr_next_serial();
    const opr_status status = set_weights(filter, &p, err);
    if (status == OPR_OK)
        *out = filter;
    else
        free(filter);
    return status;
}

void opr_filter_destroy(opr_filter **filter)
{
    if (!filter)
        return;
    free(*filter);
    *filter = NULL;
}
