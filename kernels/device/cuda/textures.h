// How the GPU holds voxels and the light volume. fetch.h reads them. The handles are CUDA's texture
// and surface objects, declared as integers so that this compiles without the toolkit.
#ifndef OPR_KERNELS_DEVICE_CUDA_TEXTURES_H
#define OPR_KERNELS_DEVICE_CUDA_TEXTURES_H

typedef struct opr_cuda_voxels {
    unsigned long long linear, point;   // the same voxels, under the two filters
    unsigned long long values;          // whichever of those the instance samples
    unsigned long long gradients;       // 0 unless they are stored
    float gradient_gain, gradient_bias; // from a stored gradient to a true one
} opr_cuda_voxels;

typedef struct opr_cuda_texels {
    unsigned long long texture, surface;
} opr_cuda_texels;

#endif
