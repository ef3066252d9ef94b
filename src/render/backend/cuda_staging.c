// Device copies of the buffers of a render to host memory.
#include "render/backend/cuda_device.h"

opr_status opr_cuda_reserve(opr_buffer *buffer, size_t bytes, opr_error *err)
{
    if (bytes <= buffer->bytes)
        return OPR_OK;
    opr_cuda_ignore(cudaFree(buffer->memory));
    *buffer = (opr_buffer){0};
    void *memory = NULL;
    OPR_TRY(opr_cuda_check_memory(cudaMalloc(&memory, bytes), bytes, "the picture", err));
    *buffer = (opr_buffer){memory, bytes};
    return OPR_OK;
}

static size_t aligned_bytes(const transfer *t)
{
    return t->host ? (t->bytes + 255) / 256 * 256 : 0;
}

opr_status opr_cuda_stage(cuda_device *self, transfer *list, size_t count, opr_error *err)
{
    size_t total = 0;
    for (transfer *t = list; t < list + count; t++) {
        memcpy(&t->host, t->pointer, sizeof t->host);
        total += aligned_bytes(t);
    }
    OPR_TRY(opr_cuda_reserve(&self->transfers, total, err));
    char *next = self->transfers.memory;
    for (transfer *t = list; t < list + count; next += aligned_bytes(t++)) {
        if (t->host)
            memcpy(t->pointer, &next, sizeof next);
        if (t->host && t->is_input)
            OPR_TRY(opr_cuda_check(
                cudaMemcpyAsync(next, t->host, t->bytes, cudaMemcpyHostToDevice, self->stream),
                "upload a picture", err));
    }
    return OPR_OK;
}

opr_status opr_cuda_unstage(cuda_device *self, const transfer *list, size_t count, opr_error *err)
{
    const char *next = self->transfers.memory;
    for (const transfer *t = list; t < list + count; next += aligned_bytes(t++))
        if (t->host && !t->is_input)
            OPR_TRY(opr_cuda_check(
                cudaMemcpyAsync(t->host, next, t->bytes, cudaMemcpyDeviceToHost, self->stream),
                "download a picture", err));
    return opr_cuda_check(cudaStreamSynchronize(self->stream), "finish the picture", err);
}
