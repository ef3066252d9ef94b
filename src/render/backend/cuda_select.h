// Finding a CUDA device that can run the kernels.
#ifndef OPR_RENDER_BACKEND_CUDA_SELECT_H
#define OPR_RENDER_BACKEND_CUDA_SELECT_H

#include "render/backend/backend.h"

// Makes `*wanted`, or else the first device that works, current, and fills in its ordinal and name.
opr_status opr_cuda_select(const int *wanted, opr_device *device, opr_error *err);

// Whether this process is a fork of the one that started CUDA. No call to CUDA is safe then.
bool opr_cuda_is_inherited(void);
opr_status opr_cuda_refuse_inherited(opr_error *err);

#endif
