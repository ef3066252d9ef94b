// The baseline: the plain ray-marching loop that CUDA tutorials teach. It shares no code with the
// product's kernels.
#ifndef BENCH_TEXTBOOK_H
#define BENCH_TEXTBOOK_H

#include "bench/scenes.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct textbook_job {
    bench_camera camera;
    cudaTextureObject_t volume; // trilinear, 0..1
    cudaTextureObject_t table;  // float4, linear, opacity already corrected for the step
    float table_scale, table_offset;
    int size[3];
    float z_scale; // from lengths to slices
    float step;
    int width, height;
    bool lit;
    uint32_t *pixels;
    unsigned long long *visible; // if not NULL, an untimed twin counts the visible samples
} textbook_job;

cudaError_t textbook_march(const textbook_job *job);

// The baseline for filters: one texture fetch for each weight.
typedef struct plain_filter_job {
    cudaTextureObject_t source;
    const float *weights;
    int columns, rows;
    int width, height;
    uint32_t *pixels;
} plain_filter_job;

cudaError_t plain_filter(const plain_filter_job *job);

// Fetches trilinearly as fast as the card can, from a corner of `volume` that stays in cache.
// Sets `fetches` to the number made.
cudaError_t probe_fetch_rate(cudaTextureObject_t volume, uint32_t *sink, double *fetches);

// Reads every word, as the marcher reads every depth.
cudaError_t probe_read_all(const void *words, size_t count, uint32_t *sink);

#ifdef __cplusplus
}
#endif

#endif
