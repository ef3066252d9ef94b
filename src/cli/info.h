// opalray info: what was read from a file.
#ifndef CLI_INFO_H
#define CLI_INFO_H

#include "cli/command_line.h"

// Returns an exit status.
int run_info(const command_line *given);

#endif
