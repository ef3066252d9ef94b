// opalray without a command: from the first moment until the window shows the scene.
#ifndef CLI_LAUNCH_H
#define CLI_LAUNCH_H

#include "cli/command_line.h"

// Returns an exit status.
int run_window(const command_line *given);

#endif
