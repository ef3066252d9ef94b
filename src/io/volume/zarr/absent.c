// For builds without the libraries. The table of formats refuses a store before it gets here.
#include "io/formats.h"

opr_status opr_zarr_open(const opr_input *input, const opr_open_params *params,
                         opr_volume_params *header, opr_error *err)
{
    (void)input, (void)params, (void)header;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "is OME-Zarr; build Opalray with Blosc and Zstandard");
}
