// Scene files hold the settings as JSON, under the names of their options. This is how to know one.
#ifndef DOCUMENT_SCENE_FORMAT_H
#define DOCUMENT_SCENE_FORMAT_H

#include <opalray/base.h>

// A release reads every version up to its own. tests/app/scenes/ keeps a sample of each.
enum { SCENE_VERSION = 2, SCENE_MOST_BYTES = 16 << 20 };
#define SCENE_VERSION_KEY "opalray_scene"
// A window's recovery copy is a scene with this key besides.
#define SCENE_RECOVERY_KEY "recovery"

bool is_scene_file(const char *path);

// These tell whether a file still holds the scene that was read or written. 0 if it cannot be read.
uint32_t scene_text_checksum(const char *text);
uint32_t scene_file_checksum(const char *path);

#endif
