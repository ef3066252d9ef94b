// Takes the reader's place in a build without DCMTK.
#include "io/formats.h"

opr_status opr_dicom_open(const opr_input *input, const opr_open_params *params,
                          opr_volume_params *header, opr_error *err)
{
    (void)input, (void)params, (void)header;
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "is DICOM; install %s and build Opalray again",
                    OPR_DICOM_MISSING);
}
