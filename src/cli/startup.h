// Loads what the command line names, and meanwhile starts CUDA.
#ifndef CLI_STARTUP_H
#define CLI_STARTUP_H

#include "cli/command_line.h"
#include "viewer/system/loader.h"

typedef struct startup {
    document *doc;
    loader loading;
    opr_progress to_loader, to_terminal;
    camera eye;
} startup;

// Loading goes on after this returns. Call startup_finish().
void startup_begin(startup *self, const command_line *given);

// Waits for the scene and aims the camera. Gives an exit status, having said what went wrong.
int startup_finish(startup *self);

#endif
