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
