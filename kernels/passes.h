// The arguments of the kernels that run before and after the marcher.
#ifndef OPR_KERNELS_PASSES_H
#define OPR_KERNELS_PASSES_H

#include "kernels/params.h"

// What the passes of accel/macrocell.h read and write to build one instance's skip maps.
typedef struct opr_skip_maps {
    const opr_range *ranges; // of the values in each macrocell

    // For each entry of the transfer table, how many below it are visible, and how many dense.
    const uint16_t *visible_before, *dense_before;
    uint8_t *to_visible, *to_dense, *octants;

    // The macrocells to write, those whose marks they depend on, and memory for two sets of those.
    // Without a second, the map that is being built serves.
    opr_index_box changed, marked;
    uint8_t *scratch[2];
} opr_skip_maps;

// What the passes of light/light_volume.h read and write.
typedef struct opr_light_volume {
    opr_illumination light;
    opr_texture3d density[OPR_DENSITY_LEVELS]; // each half as fine as the one before
    const opr_kernel_instance *instances;
    int instance_count;
    bool is_stale; // the density and the ambient occlusion must be computed again

    // The host's shadow map, and the homogeneous map to it from light space.
    opr_layers shadows;
    int shadow_width, shadow_height;
    opr_affine to_shadows;
    opr_vec3 shadow_w;
    float shadow_w_shift;
} opr_light_volume;

// What the two passes of film/downscale.h read and write.
typedef struct opr_downscaling {
    opr_camera camera; // of the full picture
    opr_film full, coarse;
    int factor;
    bool upsamples;
    opr_index_box covered; // the coarse pixels that may show a volume

    // A stop's reach is its height, scaled to run from 0 to 1 through the volumes, within limits.
    float nearest_height, per_height;
    opr_range reach_limits;
    opr_range *reaches; // of each coarse pixel's two stops
} opr_downscaling;

// A new entry for a page table.
typedef struct opr_page_update {
    opr_page page;
    uint32_t index, state;
} opr_page_update;

// One convolution: out(x, y) = the sum of weight(i, j) x in(x + i - anchor_x, y + j - anchor_y).
// A separable filter is two such passes with one column each, both writing their result transposed.
typedef struct opr_filter_pass {
    const void *source;
    void *pixels;
    opr_pixel_format source_format, pixel_format;
    int width, height; // of the source
    int columns, rows, anchor_x, anchor_y;
    const float *weights; // column by column, each padded with zeros to `padded_rows`
    int padded_rows;
    bool transposed;
    float threshold; // if positive, this is taken off the source's colour first

    // If not NULL, the unfiltered picture, laid out like `pixels`. It supplies alpha, and this
    // share of its colour is added.
    const void *original;
    float original_share;
} opr_filter_pass;

#endif
