// 3D Slicer's volume property files.
#ifndef OPR_IO_TRANSFER_SLICER_VP_H
#define OPR_IO_TRANSFER_SLICER_VP_H

#include <opalray/opalray.h>

// Parses the text of a .vp file, which need not end in a NUL. Messages start with `name`.
opr_status opr_vp_parse(const char *name, const char *text, size_t size, opr_transfer **out,
                        opr_error *err);

// Creates a function from a file's settings, with VTK's defaults for the curves that are empty.
opr_status opr_vp_create(opr_transfer_params params, opr_transfer **out, opr_error *err);

#endif
