#include "render/backend/cuda_upload.h"

#include "render/backend/cuda_check.h"

// Pinning takes time too, which a copy of fewer slabs would not gain back.
enum { SLAB_BYTES = 16 << 20, LEAST_SLABS = 4, TURN_BYTES = 256 << 10 };

typedef struct slab_copy {
    char *to;
    const char *from;
    size_t bytes;
} slab_copy;

static void copy_turn(void *user, size_t turn)
{
    const slab_copy *self = user;
    const size_t first = turn * TURN_BYTES, left = self->bytes - first;
    memcpy(self->to + first, self->from + first, left < TURN_BYTES ? left : TURN_BYTES);
}

static cudaError_t queue_copy(const void *voxels, size_t width, opr_index_box box,
                              cudaArray_t array, cudaStream_t stream)
{
    const struct cudaExtent extent = {(size_t)box.size[0], (size_t)box.size[1],
                                      (size_t)box.size[2]};
    const struct cudaMemcpy3DParms copy = {
        .srcPtr = {(void *)(uintptr_t)voxels, extent.width * width, extent.width, extent.height},
        .dstArray = array,
        .dstPos = {(size_t)box.first[0], (size_t)box.first[1], (size_t)box.first[2]},
        .extent = extent,
        .kind = cudaMemcpyDefault,
    };
    return cudaMemcpy3DAsync(&copy, stream);
}

static bool has_slabs(opr_cuda_uploader *self)
{
    if (self->pinned)
        return true;
    cudaError_t result =
        cudaMallocHost((void **)&self->pinned, (size_t)OPR_UPLOAD_SLABS * SLAB_BYTES);
    for (int i = 0; i < OPR_UPLOAD_SLABS && result == cudaSuccess; i++)
        result = cudaEventCreateWithFlags(&self->read[i], cudaEventDisableTiming);
    opr_cuda_ignore(result);
    if (result != cudaSuccess)
        opr_cuda_uploader_release(self);
    return result == cudaSuccess;
}

// A slab is some whole slices, or some rows of a slice that is larger than one.
static cudaError_t copy_in_slabs(const opr_cuda_uploader *self, const char *voxels, size_t width,
                                 const opr_index_box *box, cudaArray_t array, cudaStream_t stream)
{
    const size_t row_bytes = (size_t)box->size[0] * width;
    const int height = box->size[1], depth = box->size[2], rows = (int)(SLAB_BYTES / row_bytes);
    const int slices = rows < height ? 1 : rows / height;
    cudaError_t result = cudaSuccess;
    int turn = 0;
    for (int z = 0; z < depth; z += slices)
        for (int y = 0; y < height && result == cudaSuccess; y += rows) {
            const opr_index_box part = {{box->first[0], box->first[1] + y, box->first[2] + z},
                                        {box->size[0], rows < height - y ? rows : height - y,
                                         slices < depth - z ? slices : depth - z}};
            slab_copy copy = {self->pinned + (size_t)turn * SLAB_BYTES, voxels,
                              row_bytes * (size_t)part.size[1] * (size_t)part.size[2]};
            opr_cuda_ignore(cudaEventSynchronize(self->read[turn]));
            opr_parallel_for((copy.bytes - 1) / TURN_BYTES + 1, 1, copy_turn, &copy);
            result = queue_copy(copy.to, width, part, array, stream);
            if (result == cudaSuccess)
                result = cudaEventRecord(self->read[turn], stream);
            voxels += copy.bytes;
            turn = (turn + 1) % OPR_UPLOAD_SLABS;
        }
    return result;
}

cudaError_t opr_cuda_upload(opr_cuda_uploader *self, const void *voxels, size_t width,
                            const opr_index_box *box, cudaArray_t array, cudaStream_t stream)
{
    const size_t bytes = (size_t)box->size[0] * (size_t)box->size[1] * (size_t)box->size[2] * width;
    const bool is_worth_it = bytes >= (size_t)LEAST_SLABS * SLAB_BYTES && opr_thread_count() > 1;
    const cudaError_t result = is_worth_it && has_slabs(self)
                                   ? copy_in_slabs(self, voxels, width, box, array, stream)
                                   : queue_copy(voxels, width, *box, array, stream);
    return result == cudaSuccess ? cudaStreamSynchronize(stream) : result;
}

void opr_cuda_uploader_release(opr_cuda_uploader *self)
{
    for (int i = 0; i < OPR_UPLOAD_SLABS; i++)
        if (self->read[i])
            opr_cuda_ignore(cudaEventDestroy(self->read[i]));
    if (self->pinned)
        opr_cuda_ignore(cudaFreeHost(self->pinned));
    *self = (opr_cuda_uploader){0};
}
