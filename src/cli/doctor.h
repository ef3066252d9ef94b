// opalray doctor: what works on this machine, and why the rest does not.
#ifndef CLI_DOCTOR_H
#define CLI_DOCTOR_H

#include "cli/command_line.h"

// Returns an exit status.
int run_doctor(const command_line *given);

#endif
