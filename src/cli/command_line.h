// Reads the command line into a document and the settings of the run. Options must be spelled in
// full, so that a new one never changes what an existing command means.
#ifndef CLI_COMMAND_LINE_H
#define CLI_COMMAND_LINE_H

#include "cli/run_options.h"
#include "document/document.h"

typedef struct command_line {
    run_settings run;
    text_pool *texts; // the run's strings
    int command_word; // its index in argv, or 0

    // Nothing is loaded yet. Where no file was named, it has one volume and one mesh without a
    // path, which hold the options for the demonstration's.
    document *doc;
    int named_volumes;
} command_line;

// `implied` is the command where none is named. OPR_ERR_ARGUMENT is bad usage, and any other
// failure a bad scene file. Release it even on failure.
opr_status command_line_parse(command_line *self, int argc, char **argv, command implied,
                              opr_error *err);
void command_line_release(command_line *self);

opr_session_params command_line_session(const command_line *self);
opr_export_params command_line_export(const command_line *self);

#endif
