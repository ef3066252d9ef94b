// Brings the transects of a grid in device memory to the host.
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
