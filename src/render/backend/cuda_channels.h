// A copy of a scene's channels in one texture, and their skip maps together. Like stored gradients
// it is only a speed-up; see kernels/integrator/channels.h.
#ifndef OPR_RENDER_BACKEND_CUDA_CHANNELS_H
#define OPR_RENDER_BACKEND_CUDA_CHANNELS_H

#include "kernels/device/cuda/kernels.h"
#include "render/backend/cuda_volume.h"

typedef struct opr_cuda_channels {
    opr_cuda_texture texels;
    uint8_t *maps;
    int size[3];
    opr_cuda_packing packing; // its box is what is out of date
    const uint8_t
        *united[OPR_TEXEL_CHANNELS]; // whose skip maps `maps` holds; cleared if one changes
    bool is_refused;
} opr_cuda_channels;

// Whether the instances are unlit channels that a texel can hold, with the same grid and cuts.
bool opr_cuda_are_channels(const opr_launch_params *params, unsigned features);

// What their texture takes.
uint64_t opr_cuda_channels_bytes(const opr_launch_params *params);

// Whether its memory suits them. If not, release it before opr_cuda_channels_update().
bool opr_cuda_channels_fit(const opr_cuda_channels *self, const opr_launch_params *params);

// Brings the copy up to date, and points the first medium to it. Without memory for it, it sets
// `is_refused` and leaves the parameters alone.
opr_status opr_cuda_channels_update(opr_cuda_channels *self, opr_launch_params *params,
                                    cudaStream_t stream, opr_error *err);

// Whether it holds a copy of this volume.
bool opr_cuda_channels_hold(const opr_cuda_channels *self, const opr_cuda_volume *volume);

// Notes that voxels of such a volume have changed.
void opr_cuda_channels_outdate(opr_cuda_channels *self, opr_index_box box);

// No kernel may still be using it.
void opr_cuda_channels_release(opr_cuda_channels *self);

#endif
