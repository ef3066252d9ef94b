// How the CPU holds voxels and the light volume. fetch.h reads them.
#ifndef OPR_KERNELS_DEVICE_CPU_TEXTURES_H
#define OPR_KERNELS_DEVICE_CPU_TEXTURES_H

#include <stddef.h>
#include <stdint.h>

typedef struct opr_cpu_voxels {
    const void *rows;   // in the volume's own order; valid only while the bricks are being made
    const void *bricks; // see bricks.h
    int brick_counts[3];
    size_t brick_bytes;
} opr_cpu_voxels;

typedef struct opr_cpu_texels {
    uint32_t *words;
} opr_cpu_texels;

#endif
