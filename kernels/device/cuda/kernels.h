// The kernels, launched on a CUDA stream. Every pointer inside the arguments is a device pointer.
#ifndef OPR_KERNELS_DEVICE_CUDA_KERNELS_H
#define OPR_KERNELS_DEVICE_CUDA_KERNELS_H

#include "kernels/passes.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { OPR_CUDA_GRADIENT_BYTES = 8, OPR_CUDA_SCRATCH_BYTES = 12 };

// Succeeds if this build has code that the current device can run.
cudaError_t opr_cuda_check_kernels(void);

// Copies device memory, from `first` on, into a box of the voxels, and waits for the range of the
// finite ones; without any, low is above high. The results are on the host, and `scratch` is
// OPR_CUDA_SCRATCH_BYTES on the device.
cudaError_t opr_cuda_import(const void *first, const int64_t strides[3], opr_type type,
                            const opr_index_box *box, cudaSurfaceObject_t voxels, void *scratch,
                            opr_range *range, bool *has_missing, cudaStream_t stream);

// Replaces integer voxels by the unsigned (voxel - low) x gain.
cudaError_t opr_cuda_stretch(cudaSurfaceObject_t voxels, const opr_index_box *box, opr_type type,
                             int low, int gain, cudaStream_t stream);
cudaError_t opr_cuda_store_gradients(const opr_field *field, const opr_index_box *box,
                                     cudaSurfaceObject_t gradients, cudaStream_t stream);
cudaError_t opr_cuda_find_ranges(const opr_field *field, const opr_index_box *macrocells,
                                 opr_range *ranges, cudaStream_t stream);

// Gives a field of floats the marks and stand-ins of volume/missing.h. `ranges` are those before.
cudaError_t opr_cuda_add_stand_ins(const opr_field *field, const opr_range *ranges,
                                   cudaSurfaceObject_t voxels, cudaStream_t stream);

cudaError_t opr_cuda_build_skip_maps(const opr_medium *medium, const opr_skip_maps *maps,
                                     cudaStream_t stream);

cudaError_t opr_cuda_find_light(const opr_light_volume *volume, cudaStream_t stream);

// Comes before the first opr_cuda_march() with these features.
cudaError_t opr_cuda_load_marcher(unsigned features);

// The rows of tiles that one launch marches.
typedef struct opr_cuda_band {
    int first_row, rows;
    unsigned *queue;             // must be 0, and is so again afterwards
    unsigned long long *samples; // those taken are added to it, unless it is NULL
} opr_cuda_band;

cudaError_t opr_cuda_march(const opr_launch_params *params, unsigned features, int multiprocessors,
                           opr_cuda_band band, cudaStream_t stream);
cudaError_t opr_cuda_march_multi(const opr_launch_params *params, unsigned features,
                                 int multiprocessors, opr_cuda_band band, cudaStream_t stream);
cudaError_t opr_cuda_march_simple(const opr_launch_params *params, unsigned features,
                                  opr_cuda_band band, cudaStream_t stream);

// The first or the second pass.
cudaError_t opr_cuda_downscale(const opr_downscaling *pass, bool upsamples, cudaStream_t stream);

cudaError_t opr_cuda_convolve(const opr_filter_pass *pass, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
