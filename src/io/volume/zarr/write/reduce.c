#include "io/volume/zarr/write/reduce.h"

#include <float.h>
#include <math.h>

enum { MOST_ROWS = 4, MOST_WIDTH = 2 * OPR_ZARR_CHUNK_SIDE };

// The rows of the finer level that make one of the coarser.
typedef struct cell_rows {
    const char *stored[MOST_ROWS];
    double values[MOST_ROWS][MOST_WIDTH];
    size_t count, width, item;
} cell_rows;

// clang-format off
#define EACH_TYPE(X)                                                                               \
    X(OPR_U8, uint8_t) X(OPR_I8, int8_t) X(OPR_U16, uint16_t) X(OPR_I16, int16_t)                  \
    X(OPR_U32, uint32_t) X(OPR_I32, int32_t) X(OPR_U64, uint64_t) X(OPR_I64, int64_t)              \
    X(OPR_F32, float) X(OPR_F64, double)
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type
#define NARROW(name, T)                                                                            \
    case name:                                                                                     \
        *(T *)voxel = (T)value;                                                                    \
        break;
// NOLINTEND(bugprone-macro-parentheses)

static inline void narrow(opr_type type, double value, void *voxel)
{
    switch (type) {
        EACH_TYPE(NARROW)
    }
}

static inline bool is_valid(const opr_zarr_reduction *rule, double value)
{
    return (fabs(value) <= DBL_MAX) & ((value < rule->missing[0]) | (value > rule->missing[1]));
}

// Copies the most frequent valid voxel of the cell that starts at `x`, or without one its first.
// In a tie any label beats 0, so that a structure half a cell thick survives.
static void pick(const opr_zarr_reduction *rule, const cell_rows *rows, size_t x, char *out)
{
    const size_t item = rows->item, end = opr_min(x + (size_t)rule->factor[0], rows->width);
    uint64_t labels[2 * MOST_ROWS] = {0};
    size_t count = 0, best = 0, most = 0;
    for (size_t row = 0; row < rows->count; row++)
        for (size_t i = x; i < end; i++)
            if (is_valid(rule, rows->values[row][i]))
                opr_gather(&labels[count++], rows->stored[row] + i * item, 1, 0, item);
    for (size_t i = 0; i < count && most <= 2 * (count - i) + 1; i++) {
        size_t votes = labels[i] != 0;
        for (size_t j = i; j < count; j++)
            votes += labels[j] == labels[i] ? 2 : 0;
        best = votes > most ? i : best;
        most = votes > most ? votes : most;
    }
    memcpy(out, count ? (const char *)&labels[best] : rows->stored[0] + x * item, item);
}

static void average(const opr_zarr_reduction *rule, const cell_rows *rows, char *out)
{
    // Eighths are exact, and their sum cannot overflow.
    double sums[MOST_WIDTH + 1] = {0}, weights[MOST_WIDTH + 1] = {0};
    for (size_t row = 0; row < rows->count; row++)
#pragma omp simd
        for (size_t x = 0; x < rows->width; x++) {
            const double value = rows->values[row][x], eighth = value / 8;
            const bool counts = is_valid(rule, value);
            sums[x] += counts ? eighth : 0;
            weights[x] += counts ? 0.125 : 0;
        }
    const bool is_whole = rule->type != OPR_F32 && rule->type != OPR_F64;
    const size_t step = (size_t)rule->factor[0];
    for (size_t x = 0; x < rows->width; x += step, out += rows->item) {
        const double weight = weights[x] + (step > 1 ? weights[x + 1] : 0);
        double mean = weight > 0 ? (sums[x] + (step > 1 ? sums[x + 1] : 0)) / weight : (double)NAN;
        mean = is_whole ? rint(mean) : mean;
        // A mean must not pass for missing, and doubles cannot hold the largest integers.
        if (is_valid(rule, mean) && (!is_whole || fabs(mean) < 0x1p53))
            narrow(rule->type, mean, out);
        else
            pick(rule, rows, x, out);
    }
}

static void reduce_row(const opr_zarr_reduction *rule, cell_rows *rows, char *out)
{
    for (size_t row = 0; row < rows->count; row++)
        opr_voxels_widen(rule->type, rows->stored[row], 0, rows->width, rows->values[row]);
    if (!rule->are_labels)
        average(rule, rows, out);
    for (size_t x = 0; rule->are_labels && x < rows->width;
         x += (size_t)rule->factor[0], out += rows->item)
        pick(rule, rows, x, out);
}

void opr_zarr_reduce(const opr_zarr_reduction *rule, const void *from, const int64_t size[3],
                     void *to)
{
    const int64_t *factor = rule->factor;
    cell_rows rows = {.width = (size_t)size[0], .item = opr_type_size(rule->type)};
    const size_t width = (size_t)((size[0] + factor[0] - 1) / factor[0]);
    char *out = to;
    for (int64_t z = 0; z < size[2]; z += factor[2])
        for (int64_t y = 0; y < size[1]; y += factor[1], out += width * rows.item) {
            const char *first =
                (const char *)from + (size_t)(z * size[1] + y) * rows.width * rows.item;
            bool is_uniform = true;
            rows.count = 0;
            for (int64_t k = 0; k < factor[2] && z + k < size[2]; k++)
                for (int64_t j = 0; j < factor[1] && y + j < size[1]; j++) {
                    const char *row = first + (size_t)(k * size[1] + j) * rows.width * rows.item;
                    rows.stored[rows.count++] = row;
                    is_uniform = is_uniform && !memcmp(row, first, rows.item) &&
                                 opr_is_uniform(row, rows.width, rows.item);
                }
            if (is_uniform)
                memcpy(out, first, width * rows.item);
            else
                reduce_row(rule, &rows, out);
        }
}
