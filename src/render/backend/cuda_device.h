// The state of the CUDA back end, shared by its files.
#ifndef OPR_RENDER_BACKEND_CUDA_DEVICE_H
#define OPR_RENDER_BACKEND_CUDA_DEVICE_H

#include "core/filter.h"
#include "render/backend/cuda_channels.h"
#include "render/backend/cuda_check.h"

// Timings are read a few renders late, so that asking for them never stalls the GPU.
enum { RECORDS = 4 };

typedef struct record {
    cudaEvent_t start, lit, stop, done;
    bool counted, has_light;
} record;

// What stays on the device for the renderer's whole life.
typedef struct resident {
    opr_kernel_instance instances[OPR_MAX_INSTANCES];
    unsigned long long samples;
    unsigned queue; // the marcher's next tile
    float weights[2 * OPR_FILTER_WEIGHTS];
} resident;

typedef struct cuda_device {
    opr_device base;
    int multiprocessors;
    int has_watchdog;   // it drives a display, and ends a kernel that runs for seconds
    int shared_bytes;   // that a marcher may have
    const void *loaded; // the last marcher's kernel
    cudaStream_t stream;
    cudaEvent_t idle; // follows the last work queued
    resident *resident;
    opr_kernel_instance instances[OPR_MAX_INSTANCES]; // what `resident` holds
    opr_cuda_volume volumes[OPR_SLOTS];
    opr_cuda_channels channels;
    opr_cuda_uploader uploader;
    opr_cuda_texture light_textures[OPR_LIGHT_TEXTURES];
    opr_buffer transfers, between, reserved[OPR_SCRATCHES];
    int texture_limits[3];
    uint64_t gradient_bytes;
    uint64_t filter_serial; // of the weights in `resident`

    record records[RECORDS];
    unsigned long long *samples; // pinned, one for each record
    size_t renders;
    opr_render_stats stats;
} cuda_device;

// Ends each operation, failed or not, so that `idle` covers whatever it queued.
static inline opr_status opr_cuda_queued(cuda_device *self, opr_status status)
{
    opr_cuda_ignore(cudaEventRecord(self->idle, self->stream));
    return status;
}

// A buffer of a render to host memory, whose pointer is swapped for one on the device.
typedef struct transfer {
    void *pointer; // the address of the pointer, which may be NULL
    size_t bytes;
    bool is_input;
    void *host;
} transfer;

// Makes a buffer at least this large. It never shrinks, and loses its content when it grows.
opr_status opr_cuda_reserve(opr_buffer *buffer, size_t bytes, opr_error *err);

// Swaps the pointers and copies the inputs in; copies the outputs back and waits for them.
opr_status opr_cuda_stage(cuda_device *self, transfer *list, size_t count, opr_error *err);
opr_status opr_cuda_unstage(cuda_device *self, const transfer *list, size_t count, opr_error *err);

// The back end's `gather`.
opr_status opr_cuda_gather(opr_device *device, const opr_grid *part, const int origin[3],
                           opr_transects *transects, opr_error *err);

// Frees the copy of the channels, once no kernel needs it.
void opr_cuda_drop_channels(cuda_device *self);

// The back end's `march`, but for the event that follows it.
opr_status opr_cuda_run(cuda_device *self, const opr_job *job, bool count_samples,
                        opr_memory memory, opr_error *err);

#endif
