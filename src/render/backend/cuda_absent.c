// Stands in for the CUDA back end in a build without the CUDA Toolkit.
#include "base/common.h"
#include "render/backend/backend.h"

static opr_status refuse(const opr_renderer_params *params, opr_device **out, opr_error *err)
{
    (void)params;
    (void)out;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "this build has no CUDA; to use an NVIDIA GPU, install CUDA Toolkit 12 or 13 "
                    "and build again");
}

const opr_backend_ops opr_cuda_backend = {.backend = OPR_BACKEND_CUDA, .open = refuse};

opr_status opr_cuda_fetch(const void *first, opr_type type, const int64_t size[3],
                          const int64_t strides[3], float *out, opr_error *err)
{
    (void)first, (void)type, (void)strides;
    memset(out, 0, (size_t)(size[0] * size[1] * size[2]) * sizeof *out);
    return refuse(NULL, NULL, err);
}
