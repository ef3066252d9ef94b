// Scene files: the settings as JSON, under the names of their options.
#ifndef APP_SCENE_FILE_H
#define APP_SCENE_FILE_H

#include "app/settings.h"

// A release reads every version up to its own. tests/app/scenes/ keeps a sample of each.
enum { SCENE_VERSION = 1 };
#define SCENE_VERSION_KEY "opalray_scene"
// A window's recovery copy is a scene with this key besides; see viewer/recovery.h.
#define SCENE_RECOVERY_KEY "recovery"

bool is_scene_file(const char *path);

// Reads into settings that hold the defaults. Never fails with OPR_ERR_ARGUMENT.
opr_status scene_file_read(const char *path, settings *out, opr_error *err);

// The text of a scene that will lie at `path`. Without a path, or for a stream, it names its files
// by absolute paths. The caller frees it.
opr_status scene_file_text(const char *path, const settings *given, char **text, opr_error *err);

// A text that changes with every edit, but not with the way that the scene is looked at. The caller
// frees it. NULL for want of memory.
char *scene_describe_edits(const settings *given);

// A different scene that is there already is kept as a backup.
opr_status scene_file_write(const char *path, const settings *given, opr_error *err);

// These tell whether a file still holds the scene that was read or written. 0 if it cannot be read.
uint32_t scene_text_checksum(const char *text);
uint32_t scene_file_checksum(const char *path);

#endif
