// Whatever in this library needs CUDA. A build without it has the same functions, which refuse.
#ifndef OPR_GL_INTEROP_INTEROP_H
#define OPR_GL_INTEROP_INTEROP_H

#include "gl/interop/exchange.h"

#include <opalray/filter.h>

typedef struct opr_links {
    const opr_link *direct;         // through pixel buffers
    const opr_link *host;           // through client memory
    const opr_link *shared, *image; // NULL without CUDA
} opr_links;

extern const opr_links opr_cuda_links;
extern const opr_link opr_link_shared;

// Finds the CUDA device behind the current context.
opr_status opr_interop_find_device(int *ordinal, opr_error *err);
void opr_interop_use_device(int ordinal);
opr_status opr_interop_copy(const opr_exchange *exchange, void *to, const void *from, size_t bytes,
                            opr_error *err);

// A colour image that is registered with CUDA, and room on the device to filter it in.
typedef struct opr_registered_image {
    void *resource, *scratch;
    int width, height;
    opr_pixel_format format;
} opr_registered_image;

// The image's size and format are set already. On failure there is nothing to release.
opr_status opr_interop_register(opr_registered_image *image, GLenum target, GLuint name,
                                opr_error *err);
void opr_interop_unregister(opr_registered_image *image);
opr_status opr_interop_filter(opr_registered_image *image, opr_renderer *renderer,
                              const opr_filter *filter, bool top_row_first, opr_error *err);

#endif
