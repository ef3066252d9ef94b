// The kernels, launched on a CUDA stream. Every pointer inside the arguments is a device pointer.
#ifndef OPR_KERNELS_CUDA_KERNELS_H
#define OPR_KERNELS_CUDA_KERNELS_H

#include "kernels/types.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { OPR_CUDA_GRADIENT_BYTES = 8 };

// Succeeds if this build has code that the current device can run.
cudaError_t opr_cuda_check_kernels(void);

// Waits for the range of the finite voxels; without any, low is above high. `range` is on the host,
// and `scratch` is eight bytes on the device.
cudaError_t opr_cuda_find_range(const void *voxels, size_t count, opr_type type, void *scratch,
                                opr_range *range, cudaStream_t stream);

// Replaces integer voxels by the unsigned (voxel - low) x gain.
cudaError_t opr_cuda_stretch(cudaSurfaceObject_t voxels, const int size[3], opr_type type, int low,
                             int gain, cudaStream_t stream);
cudaError_t opr_cuda_store_gradients(const opr_field *field, cudaSurfaceObject_t gradients,
                                     cudaStream_t stream);
cudaError_t opr_cuda_find_ranges(const opr_field *field, opr_range *ranges, cudaStream_t stream);

cudaError_t opr_cuda_map_cells(const opr_medium *medium, const opr_cell_maps *maps,
                               cudaStream_t stream);

cudaError_t opr_cuda_find_light(const opr_lamp *lamp, cudaStream_t stream);

// Comes before the first march with a variant that is no mixture.
cudaError_t opr_cuda_load_marcher(unsigned variant);

// Adds the samples taken to `samples`, unless that is NULL. `queue` must be 0, and is so again
// afterwards.
cudaError_t opr_cuda_march(const opr_frame *frame, unsigned variant, int multiprocessors,
                           unsigned *queue, unsigned long long *samples, cudaStream_t stream);
cudaError_t opr_cuda_march_mixture(const opr_frame *frame, unsigned variant, int multiprocessors,
                                   unsigned *queue, unsigned long long *samples,
                                   cudaStream_t stream);

cudaError_t opr_cuda_convolve(const opr_filter_pass *pass, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
