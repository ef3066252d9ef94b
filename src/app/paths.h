// The names of files.
#ifndef APP_PATHS_H
#define APP_PATHS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

// A copy that lasts until the program ends, or NULL. Threads: any.
const char *kept_text(const char *text);

// The length of a path's folder, with its last slash.
size_t folder_length(const char *path);

// A file's or folder's own name.
const char *last_component(const char *path);

// These two fail, with `errno`, if a name is too long or a folder does not exist.
// `name` as it is if it is absolute, or else in the folder of `file`.
bool path_beside(const char *file, const char *name, char out[PATH_MAX]);
// The name that path_beside() turns into `path`.
bool path_seen_from(const char *file, const char *path, char out[PATH_MAX]);

// The first of opalray-001.png, opalray-002.png and so on that does not exist yet.
void next_free_name(const char *extension, char *name, size_t size);

#endif
