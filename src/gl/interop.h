// The links that involve CUDA. They exist only where OPR_HAVE_CUDA is 1.
#ifndef OPR_GL_INTEROP_H
#define OPR_GL_INTEROP_H

#include "gl/exchange.h"

extern const opr_link opr_link_registered; // pixel buffers, mapped by CUDA
extern const opr_link opr_link_pinned;     // client memory that CUDA copies quickly

// Finds the CUDA device behind the current context.
opr_status opr_interop_find_device(int *ordinal, opr_error *err);
void opr_interop_use_device(int ordinal);

#endif
