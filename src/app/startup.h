// Loads what the command line names, and meanwhile starts CUDA.
#ifndef APP_STARTUP_H
#define APP_STARTUP_H

#include "app/camera.h"
#include "app/loader.h"

typedef struct startup {
    const settings *given;
    loader loading;
    opr_progress to_loader, to_terminal;
    scene shown;
    camera eye;
} startup;

// Loading goes on after this returns. Call startup_finish(), and in the end release `shown`.
void startup_begin(startup *self, const settings *given);

// Waits for the scene and aims the camera. Gives an exit status, having said what went wrong.
int startup_finish(startup *self);

#endif
