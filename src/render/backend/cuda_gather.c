// Brings samples of voxels in device memory to the host.
#include "core/volume.h"
#include "kernels/device/cuda/kernels.h"
#include "render/backend/cuda_device.h"

#include <stdlib.h>

opr_status opr_cuda_gather(opr_device *device, const opr_grid *part, const int origin[3],
                           opr_transects *transects, opr_error *err)
{
    opr_voxel_run runs[OPR_ROWS];
    const int count = opr_transects_find(transects, origin, part->size, part->strides, runs);
    int longest = 0;
    for (int i = 0; i < count; i++)
        longest = runs[i].length > longest ? runs[i].length : longest;
    if (!longest)
        return OPR_OK;
    const size_t pitch = (size_t)longest, bytes = (size_t)count * pitch * sizeof(float);
    cuda_device *self = (cuda_device *)device;
    OPR_TRY(opr_cuda_reserve(&self->reserved[OPR_SCRATCH_ROWS], sizeof runs + bytes, err));
    opr_voxel_run *listed = self->reserved[OPR_SCRATCH_ROWS].memory;
    float *gathered = (float *)(listed + OPR_ROWS), *received = malloc(bytes);
    if (!received)
        return opr_fail_memory(err, bytes, "a sample of the voxels");

    cudaError_t result = cudaMemcpyAsync(listed, runs, (size_t)count * sizeof *runs,
                                         cudaMemcpyHostToDevice, self->stream);
    if (result == cudaSuccess)
        result = opr_cuda_gather_runs(part->voxels, part->type, listed, count, longest, gathered,
                                      self->stream);
    if (result == cudaSuccess)
        result = cudaMemcpyAsync(received, gathered, bytes, cudaMemcpyDeviceToHost, self->stream);
    if (result == cudaSuccess)
        result = cudaStreamSynchronize(self->stream);
    for (int i = 0; i < count && result == cudaSuccess; i++)
        memcpy(transects->voxels + runs[i].to, received + (size_t)i * pitch,
               (size_t)runs[i].length * sizeof(float));
    transects->serial = opr_next_serial();
    free(received);
    return opr_cuda_check(result, "sample the voxels", err);
}

static cudaError_t fetch_rows(const void *first, opr_type type, const opr_voxel_run *runs,
                              int count, float *out)
{
    const size_t listed = (size_t)count * sizeof *runs;
    const size_t bytes = (size_t)count * (size_t)runs->length * sizeof *out;
    void *room = NULL;
    cudaError_t result = cudaMalloc(&room, listed + bytes);
    if (result != cudaSuccess)
        return result;
    float *gathered = (float *)((opr_voxel_run *)room + count);
    result = cudaMemcpy(room, runs, listed, cudaMemcpyHostToDevice);
    if (result == cudaSuccess)
        result = opr_cuda_gather_runs(first, type, room, count, runs->length, gathered, NULL);
    if (result == cudaSuccess)
        result = cudaMemcpy(out, gathered, bytes, cudaMemcpyDeviceToHost);
    cudaFree(room);
    return result;
}

opr_status opr_cuda_fetch(const void *first, opr_type type, const int64_t size[3],
                          const int64_t strides[3], float *out, opr_error *err)
{
    struct cudaPointerAttributes place;
    int before = 0;
    OPR_TRY(opr_cuda_check(cudaPointerGetAttributes(&place, first), "find the voxels", err));
    if (place.type != cudaMemoryTypeDevice && place.type != cudaMemoryTypeManaged)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the volume's voxels are not in device memory");
    const int64_t count = size[1] * size[2];
    opr_voxel_run *runs = calloc((size_t)count, sizeof *runs);
    if (!runs)
        return opr_fail_memory(err, (size_t)count * sizeof *runs, "a sample of the voxels");
    for (int64_t i = 0; i < count; i++)
        runs[i] = (opr_voxel_run){.from = i % size[1] * strides[1] + i / size[1] * strides[2],
                                  .stride = strides[0],
                                  .length = (int)size[0]};
    cudaGetDevice(&before);
    cudaError_t result = cudaSetDevice(place.device);
    for (int64_t row = 0, turn = 1 << 15; row < count && result == cudaSuccess; row += turn)
        result = fetch_rows(first, type, runs + row, (int)(count - row < turn ? count - row : turn),
                            out + row * size[0]);
    cudaSetDevice(before);
    free(runs);
    return opr_cuda_check(result, "sample the voxels", err);
}
