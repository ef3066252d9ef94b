// The program's commands. Each returns an exit status.
#ifndef APP_COMMANDS_H
#define APP_COMMANDS_H

#include "app/camera.h"

int run_window(const settings *given);
int run_render(const settings *given);
int run_info(const settings *given);
int run_bench(const settings *given);
int run_doctor(const settings *given);

// Says what went wrong, if anything did, and gives the exit status.
int exit_status(opr_status status, const opr_error *err);

bool writes_movie(const settings *given);

// Refuses any output that could not be written, so that no work is done in vain.
opr_status check_outputs(const settings *given, opr_error *err);

// Draws a picture or a movie without a display.
opr_status render_to_file(const settings *given, scene *shown, const camera *eye, const char *path,
                          opr_error *err);

#endif
