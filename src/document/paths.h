// The names of files, and reading small ones.
#ifndef DOCUMENT_PATHS_H
#define DOCUMENT_PATHS_H

#include <opalray/opalray.h>

#include <limits.h>

// A file's or folder's own name.
const char *last_component(const char *path);

// These three fail, with `errno`, if a name is too long or a folder does not exist.
// `name` as it is if it is absolute, or else in the folder of `file`.
bool path_beside(const char *file, const char *name, char out[PATH_MAX]);
// The name that path_beside() turns into `path`.
bool path_seen_from(const char *file, const char *path, char out[PATH_MAX]);
// An absolute name, even for a file whose folder has gone.
bool path_from_root(const char *path, char out[PATH_MAX]);

bool is_mp4_name(const char *path);
bool is_same_file(const char *a, const char *b);

// Reads up to `most` bytes of a regular file, and adds a NUL. The caller frees them.
opr_status read_file(const char *path, size_t most, char **bytes, size_t *size, opr_error *err);
bool file_holds(const char *path, const void *bytes, size_t size);

// Puts a file's name before a message that lacks it. Returns the message's status.
opr_status blame_file(const char *path, opr_error *err);

// The first of opalray-001.png, opalray-002.png and so on that does not exist yet.
void next_free_name(const char *extension, char *name, size_t size);

#endif
