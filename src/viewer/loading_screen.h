// What a window shows until its first scene has been loaded.
#ifndef VIEWER_LOADING_SCREEN_H
#define VIEWER_LOADING_SCREEN_H

#include "viewer/system/display.h"
#include "viewer/system/loader.h"

// Until the load ends. Returns false if the user gives up.
bool show_loading_screen(GLFWwindow *window, loader *loading, const char *name,
                         const double background[4]);

#endif
