// A grid on the GPU: its voxels and stored gradients as 3D textures, and its min-max grid.
#ifndef OPR_RENDER_BACKEND_CUDA_VOLUME_H
#define OPR_RENDER_BACKEND_CUDA_VOLUME_H

#include "render/backend/cuda_upload.h"

typedef struct opr_cuda_texture {
    cudaArray_t array;
    cudaSurfaceObject_t surface;
    cudaTextureObject_t linear, point;
    size_t bytes;
} opr_cuda_texture;

struct cudaChannelFormatDesc opr_cuda_format_of(opr_type type);

// The texture unit filters integers in fixed point, so a volume that uses few of its type's values
// would come out in stairs. They are therefore held as (voxel - low) x gain, which uses the full
// width and loses nothing.
int opr_cuda_gain_of(const opr_grid *grid);
opr_units opr_cuda_units_of(const opr_grid *grid);

// Sets the gain and the bias of a field's stored gradients.
void opr_cuda_scale_gradients(opr_field *field);

// Release it even if this fails.
opr_status opr_cuda_texture_create(opr_cuda_texture *texture, const int size[3],
                                   struct cudaChannelFormatDesc format, const char *purpose,
                                   opr_error *err);
void opr_cuda_texture_release(opr_cuda_texture *texture);

// For what is only a speed-up, and so must leave a quarter of the free memory to the host.
bool opr_cuda_can_spare(uint64_t bytes);

typedef struct opr_cuda_volume {
    opr_cuda_texture voxels, gradients;
    bool gradients_current, gradients_refused;
    int size[3];
    opr_type type;
    opr_range *ranges; // on the device
    void *scratch;     // follows them
} opr_cuda_volume;

bool opr_cuda_volume_fits(const opr_cuda_volume *volume, const opr_grid *grid);

// Fills a volume that is empty or fits, and gives the field its textures. Release the volume even
// if this fails.
opr_status opr_cuda_volume_upload(opr_cuda_volume *volume, opr_cuda_uploader *uploader,
                                  opr_grid *grid, opr_field *field, opr_units *units,
                                  cudaStream_t stream, opr_error *err);

// The back end's `patch_grid`.
opr_status opr_cuda_volume_patch(const opr_cuda_volume *volume, opr_cuda_uploader *uploader,
                                 const opr_patch *patch, const opr_field *field, bool *fits,
                                 cudaStream_t stream, opr_error *err);

// Brings the stored gradients up to date if there is room; if not, says so and carries on without.
opr_status opr_cuda_volume_want_gradients(opr_cuda_volume *volume, opr_field *field,
                                          const opr_log *log, cudaStream_t stream, opr_error *err);

// No kernel may still be using it.
void opr_cuda_volume_release(opr_cuda_volume *volume);

#endif
