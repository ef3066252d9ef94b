// The names of a movie's numbered frames.
#ifndef SESSION_FRAME_NAMES_H
#define SESSION_FRAME_NAMES_H

#include <limits.h>
#include <stdbool.h>

// The number takes the place of a %d or %04d in the file's name, or else goes before its extension.
// Where the name is too long, `out` is one that no file system takes.
void frame_name(const char *pattern, int number, char out[PATH_MAX]);

// The number of the frame that has this name in the pattern's folder, or -1.
int frame_number(const char *pattern, const char *name);

#endif
