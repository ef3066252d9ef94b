// opalray convert: any volume as an OME-Zarr pyramid.
#ifndef CLI_CONVERT_H
#define CLI_CONVERT_H

#include "cli/command_line.h"

// Returns an exit status.
int run_convert(const command_line *given);

#endif
