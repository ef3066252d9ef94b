// Stored voxels of any type as doubles. The readers and writers share this with the core.
#ifndef OPR_CORE_NUMBERS_H
#define OPR_CORE_NUMBERS_H

#include <opalray/volume.h>

#include <math.h>

// Evenly spaced voxels, to be copied to consecutive numbers.
typedef struct opr_voxel_run {
    int64_t from, stride;
    int to, length;
} opr_voxel_run;

static inline double opr_load_number(const void *items, opr_type type, size_t i)
{
    switch (type) {
    case OPR_U8:
        return ((const uint8_t *)items)[i];
    case OPR_I8:
        return ((const int8_t *)items)[i];
    case OPR_U16:
        return ((const uint16_t *)items)[i];
    case OPR_I16:
        return ((const int16_t *)items)[i];
    case OPR_U32:
        return ((const uint32_t *)items)[i];
    case OPR_I32:
        return ((const int32_t *)items)[i];
    case OPR_U64:
        return (double)((const uint64_t *)items)[i];
    case OPR_I64:
        return (double)((const int64_t *)items)[i];
    case OPR_F32:
        return ((const float *)items)[i];
    default:
        return ((const double *)items)[i];
    }
}

static inline bool opr_type_is_real(opr_type type)
{
    return type == OPR_F32 || type == OPR_F64;
}

#define OPR_WIDEN(type)                                                                            \
    for (size_t i = 0; i < count; i++)                                                             \
        out[i] = (double)((const type *)voxels)[first + i];                                        \
    return

// Widens `count` voxels, from index `first` on, to doubles.
static inline void opr_voxels_widen(opr_type type, const void *voxels, size_t first, size_t count,
                                    double *out)
{
    switch (type) {
    case OPR_U8:
        OPR_WIDEN(uint8_t);
    case OPR_I16:
        OPR_WIDEN(int16_t);
    case OPR_U16:
        OPR_WIDEN(uint16_t);
    case OPR_F32:
        OPR_WIDEN(float);
    case OPR_I8:
        OPR_WIDEN(int8_t);
    case OPR_I32:
        OPR_WIDEN(int32_t);
    case OPR_U32:
        OPR_WIDEN(uint32_t);
    case OPR_I64:
        OPR_WIDEN(int64_t);
    case OPR_U64:
        OPR_WIDEN(uint64_t);
    case OPR_F64:
    default:
        OPR_WIDEN(double);
    }
}

// The stored values that a range of missing data values stands for, with some slack. A fill value
// is often written with fewer digits than the voxels hold, such as 9.96921e36.
static inline void opr_find_stated(const opr_volume_params *header, const double range[2],
                                   double stated[2])
{
    const double a = (range[0] - header->intercept) / header->slope;
    const double b = (range[1] - header->intercept) / header->slope;
    const double low = fmin(a, b), high = fmax(a, b);
    stated[0] = low - (opr_type_is_real(header->type) ? 2e-7 * fabs(low) : 1e-3);
    stated[1] = high + (opr_type_is_real(header->type) ? 2e-7 * fabs(high) : 1e-3);
}

#endif
