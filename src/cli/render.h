// opalray render: a picture or a movie, with no display.
#ifndef CLI_RENDER_H
#define CLI_RENDER_H

#include "cli/command_line.h"

// Returns an exit status.
int run_render(const command_line *given);

// Draws the loaded document, and writes --stats too.
opr_status render_to_file(const command_line *given, const camera *eye, const char *path,
                          opr_error *err);

#endif
