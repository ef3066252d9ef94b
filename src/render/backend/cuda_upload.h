// Copies voxels from host memory to a texture at the speed of the bus.
//
// The GPU can read only pinned memory. Given any other, the driver copies it to some with one
// thread, which is several times slower than the bus. Here all cores do that for one slab while the
// GPU reads the one before.
#ifndef OPR_RENDER_BACKEND_CUDA_UPLOAD_H
#define OPR_RENDER_BACKEND_CUDA_UPLOAD_H

#include "render/backend/backend.h"

#include <cuda_runtime_api.h>

enum { OPR_UPLOAD_SLABS = 3 };

// It starts as zeros, and gets its memory for the first large copy.
typedef struct opr_cuda_uploader {
    char *pinned;
    cudaEvent_t read[OPR_UPLOAD_SLABS]; // each follows the last copy from its slab
} opr_cuda_uploader;

// Fills a box of the array from packed voxels of `width` bytes, and waits for that.
cudaError_t opr_cuda_upload(opr_cuda_uploader *self, const void *voxels, size_t width,
                            const opr_index_box *box, cudaArray_t array, cudaStream_t stream);

void opr_cuda_uploader_release(opr_cuda_uploader *self);

#endif
