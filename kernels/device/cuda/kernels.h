// The kernels, launched on a CUDA stream. Every pointer inside the arguments is a device pointer.
#ifndef OPR_KERNELS_DEVICE_CUDA_KERNELS_H
#define OPR_KERNELS_DEVICE_CUDA_KERNELS_H

#include "core/numbers.h"
#include "kernels/passes.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { OPR_CUDA_SCRATCH_BYTES = 12 };

// Succeeds if this build has code that the current device can run.
cudaError_t opr_cuda_check_kernels(void);

// Copies device memory, from `first` on, into a box of the voxels, and waits for the range of the
// finite ones; without any, low is above high. The results are on the host, and `scratch` is
// OPR_CUDA_SCRATCH_BYTES on the device.
cudaError_t opr_cuda_import(const void *first, const int64_t strides[3], opr_type type,
                            const opr_index_box *box, cudaSurfaceObject_t voxels, void *scratch,
                            opr_range *range, bool *has_missing, cudaStream_t stream);

// Copies run n, which is measured in bytes from `first`, to `out` + n x `longest`.
cudaError_t opr_cuda_gather_runs(const void *first, opr_type type, const opr_voxel_run *runs,
                                 int count, int longest, float *out, cudaStream_t stream);

// Replaces integer voxels by the unsigned (voxel - low) x gain.
cudaError_t opr_cuda_stretch(cudaSurfaceObject_t voxels, const opr_index_box *box, opr_type type,
                             int low, int gain, cudaStream_t stream);

// Those outside `inner` repeat the nearest within it.
cudaError_t opr_cuda_store_gradients(const opr_field *field, const opr_index_box *box,
                                     const opr_index_box *inner, cudaSurfaceObject_t gradients,
                                     cudaStream_t stream);
cudaError_t opr_cuda_find_ranges(const opr_field *field, const opr_index_box *macrocells,
                                 opr_range *ranges, cudaStream_t stream);

// Gives a field of floats the marks and stand-ins of volume/missing.h. `ranges` are those before.
cudaError_t opr_cuda_add_stand_ins(const opr_field *field, const opr_range *ranges,
                                   cudaSurfaceObject_t voxels, cudaStream_t stream);

// Writes OPR_CUDA_SLOT_BYTES: a table's entries in half precision.
cudaError_t opr_cuda_halve_entries(const opr_rgba *entries, void *halves, cudaStream_t stream);

cudaError_t opr_cuda_build_skip_maps(const opr_medium *medium, const opr_skip_maps *maps,
                                     cudaStream_t stream);

cudaError_t opr_cuda_find_light(const opr_light_volume *volume, cudaStream_t stream);

// Interleaves a box of up to four fields of one integer type, each of which is a point texture.
// Two make texels of two numbers, and more of four.
typedef struct opr_cuda_packing {
    cudaTextureObject_t sources[OPR_TEXEL_CHANNELS];
    int count;
    opr_type type;
    cudaSurfaceObject_t texels;
    opr_index_box box;
} opr_cuda_packing;
cudaError_t opr_cuda_pack_channels(const opr_cuda_packing *packing, cudaStream_t stream);

// Writes the skip maps of all the media together, in the order of opr_skip_maps.
cudaError_t opr_cuda_unite_skip_maps(const opr_launch_params *params, uint8_t *maps,
                                     cudaStream_t stream);

// The rows of tiles that one launch marches.
typedef struct opr_cuda_band {
    int first_row, rows;
    unsigned *queue;             // must be 0, and is so again afterwards
    unsigned long long *samples; // those taken are added to it, unless it is NULL
} opr_cuda_band;

// A kernel that takes opr_launch_params and an opr_cuda_band. It runs one block on each
// multiprocessor, with shared memory for one whole table or for the slots of a mixture.
typedef struct opr_cuda_marcher {
    const void *kernel;
    unsigned threads;
} opr_cuda_marcher;

enum {
    OPR_CUDA_TABLE_BYTES = OPR_TABLE_ENTRIES * sizeof(opr_rgba),
    OPR_CUDA_SLOT_BYTES = OPR_CUDA_TABLE_BYTES / 2
};

// The last three may have no kernel for the features.
opr_cuda_marcher opr_cuda_single_marcher(unsigned features);
opr_cuda_marcher opr_cuda_multi_marcher(unsigned features);
opr_cuda_marcher opr_cuda_paged_multi_marcher(unsigned features);
opr_cuda_marcher opr_cuda_paged_single_marcher(unsigned features);
opr_cuda_marcher opr_cuda_special_marcher(unsigned features);
opr_cuda_marcher opr_cuda_pair_marcher(unsigned features);

cudaError_t opr_cuda_march_simple(const opr_launch_params *params, unsigned features,
                                  opr_cuda_band band, cudaStream_t stream);

// OPR_PASS_AIM or OPR_PASS_REPORT. The stalled rays are added to `stalled`, unless that is NULL.
cudaError_t opr_cuda_walk(const opr_launch_params *params, unsigned long long *stalled,
                          cudaStream_t stream);

// Copies packed voxels into a box of a pool. Integers are stretched as by opr_cuda_stretch().
cudaError_t opr_cuda_put_brick(const void *voxels, opr_type type, int low, int gain,
                               const opr_index_box *box, cudaSurfaceObject_t pool,
                               cudaStream_t stream);
cudaError_t opr_cuda_update_pages(const opr_page_update *updates, size_t count, opr_page *pages,
                                  uint32_t *states, cudaStream_t stream);

// The first or the second pass.
cudaError_t opr_cuda_downscale(const opr_downscaling *pass, bool upsamples, cudaStream_t stream);

cudaError_t opr_cuda_convolve(const opr_filter_pass *pass, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
