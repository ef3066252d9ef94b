// A temporary folder for the files that tests make. It is removed when the program exits.
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include <stddef.h>

// The path of `name` in that folder. Paths last until the program exits.
const char *scratch_path(const char *name);

// These write a file there and return its path.
const char *scratch_file(const char *name, const void *bytes, size_t size);
const char *scratch_text(const char *name, const char *text);

// Reads any file whole and adds a NUL. `size` may be NULL. The caller frees the result.
char *read_whole_file(const char *path, size_t *size);

#endif
