// Voxels of any type as doubles.
#ifndef OPR_CORE_NUMBERS_H
#define OPR_CORE_NUMBERS_H

#include <opalray/volume.h>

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

#endif
