/// Convolution filters for finished pictures.
#ifndef OPALRAY_FILTER_H
#define OPALRAY_FILTER_H

#include <opalray/render.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { OPR_MAX_KERNEL_SIDE = 64, OPR_MAX_SIGMA = 32 };

typedef enum opr_filter_kind {
    OPR_FILTER_KERNEL = 1,
    OPR_FILTER_SHARPEN = 2, ///< Five times a pixel, less its four neighbours.
    OPR_FILTER_BLUR = 3,    ///< A Gaussian, out to four sigma.
    OPR_FILTER_BLOOM = 4,   ///< Adds a blurred copy of whatever is brighter than a threshold.
} opr_filter_kind;

typedef struct opr_filter_params {
    size_t struct_size;
    opr_filter_kind kind;

    /// For a kernel. The weights lie over the picture as written, top row first, with the one at
    /// (width / 2, height / 2) on the pixel being computed. They are not normalized.
    int width, height;
    const float *weights;

    double sigma;    ///< For blur and bloom, in pixels, up to OPR_MAX_SIGMA. Default 2 and 12.
    double headroom; ///< For bloom: levels above 1 - headroom glow. Default 0.4.
    double strength; ///< For bloom. Default 1.5.
} opr_filter_params;
#define opr_filter_params(...) OPR_SIZED(opr_filter_params, __VA_ARGS__)

/// A convolution, with the picture's edges clamped. Alpha is filtered along with colour if the
/// weights sum to 1, and is kept otherwise and under bloom. Immutable. Threads: any number.
typedef struct opr_filter opr_filter;

/// Copies the weights. Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_filter_create(const opr_filter_params *params, opr_filter **out,
                                     opr_error *err);
OPR_API void opr_filter_destroy(opr_filter **filter);

/// Filters `source` into the target's `pixels`. It has their size, format and memory, and must not
/// overlap them. The target's depth fields and `downscale` play no part.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_UNSUPPORTED, OPR_ERR_MEMORY, OPR_ERR_DEVICE.
OPR_API opr_status opr_filter_apply(opr_renderer *renderer, const opr_filter *filter,
                                    const void *source, const opr_target *target, opr_error *err);

#ifdef __cplusplus
}
#endif

#endif
