// The files that the command line asks for.
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "cli/command_line.h"

// Refuses any that could not be written, so that no work is done in vain.
opr_status check_outputs(const command_line *given, opr_error *err);

// What --save-scene and --save-tf ask for, if anything. The document is loaded.
opr_status save_what_was_asked(const command_line *given, const camera *eye, opr_error *err);

#endif
