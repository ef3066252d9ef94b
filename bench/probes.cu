// Small kernels that measure the card, not the marcher.
#include "bench/textbook.h"

#include "kernels/device/cuda/launch.h"

constexpr int probe_side = 1024, fetches_per_thread = 256;

static __global__ void fetch(cudaTextureObject_t volume, uint32_t *sink)
{
    const int3 at = opr_thread_position();
    const float x = 1.3F + (float)(at.x % 32) * 0.37F, y = 1.3F + (float)(at.y % 32) * 0.37F;
    float sum = 0;
#pragma unroll 16
    for (int i = 0; i < fetches_per_thread; i++)
        sum += tex3D<float>(volume, x, y, 1.3F + (float)i * 0.023F);
    if (sum < 0) // never, but the compiler cannot know
        *sink = 1;
}

cudaError_t probe_fetch_rate(cudaTextureObject_t volume, uint32_t *sink, double *fetches)
{
    *fetches = (double)probe_side * probe_side * fetches_per_thread;
    return opr_launch(fetch, dim3(probe_side, probe_side), dim3(8, 32), nullptr, volume, sink);
}

static __global__ void read_all(const uint32_t *words, size_t count, uint32_t *sink)
{
    const size_t i = (size_t)opr_thread_position().x;
    if (i < count && words[i] == 0xfeedbeefU)
        *sink = 1;
}

cudaError_t probe_read_all(const void *words, size_t count, uint32_t *sink)
{
    return opr_launch(read_all, dim3((unsigned)count), dim3(256), nullptr,
                      static_cast<const uint32_t *>(words), count, sink);
}
