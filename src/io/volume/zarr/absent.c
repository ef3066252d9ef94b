// For builds without the libraries. The table of formats refuses a store before it gets here.
#include "io/formats.h"

opr_status opr_zarr_open(const opr_input *input, const opr_open_params *params,
                         opr_volume_params *header, opr_error *err)
{
    (void)input, (void)params, (void)header;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "is OME-Zarr; build Opalray with Blosc and Zstandard");
}

opr_status opr_volume_save_zarr(const opr_volume *volume, const char *path,
                                const opr_zarr_params *params, opr_error *err)
{
    (void)volume, (void)path, (void)params;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "this build cannot write OME-Zarr; install " OPR_ZARR_MISSING
                    " and build again");
}
