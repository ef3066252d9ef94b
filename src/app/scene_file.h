// Scene files: the settings as JSON, under the names of their options.
#ifndef APP_SCENE_FILE_H
#define APP_SCENE_FILE_H

#include "app/settings.h"

// A release reads every version up to its own. tests/app/scenes/ keeps a sample of each.
enum { SCENE_VERSION = 1 };
#define SCENE_VERSION_KEY "opalray_scene"

bool is_scene_file(const char *path);

// Reads into settings that hold the defaults. Never fails with OPR_ERR_ARGUMENT.
opr_status scene_file_read(const char *path, settings *out, opr_error *err);
opr_status scene_file_write(const char *path, const settings *given, opr_error *err);

#endif
