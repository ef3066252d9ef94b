// Stands in for interop.c in a build without the CUDA Toolkit, where no renderer uses CUDA.
#include "gl/interop/interop.h"

const opr_links opr_cuda_links = {0};

static opr_status refuse(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "this build has no CUDA");
}

opr_status opr_interop_find_device(int *ordinal, opr_error *err)
{
    (void)ordinal;
    return refuse(err);
}

void opr_interop_use_device(int ordinal)
{
    (void)ordinal;
}

opr_status opr_interop_register(opr_registered_image *image, GLenum target, GLuint name,
                                opr_error *err)
{
    (void)image, (void)target, (void)name;
    return refuse(err);
}

void opr_interop_unregister(opr_registered_image *image)
{
    (void)image;
}

opr_status opr_interop_filter(opr_registered_image *image, opr_renderer *renderer,
                              const opr_filter *filter, bool top_row_first, opr_error *err)
{
    (void)image, (void)renderer, (void)filter, (void)top_row_first;
    return refuse(err);
}
