// Where writing to a name would end up, and whether that is allowed.
#ifndef OPR_BASE_DESTINATION_H
#define OPR_BASE_DESTINATION_H

#include <opalray/base.h>

#include <limits.h>
#include <sys/stat.h>

typedef struct opr_destination {
    const char *name;    // as given, for messages
    char path[PATH_MAX]; // after following symbolic links
    int descriptor;      // that a name such as /dev/stdout stands for, or -1
    bool is_stream;      // a descriptor, pipe or device: it is written to, and not replaced
    bool exists;
    struct stat info; // of the file if it exists, or else of its folder
} opr_destination;

// Changes nothing. Fails for a folder, a read-only file, and a folder that takes no new files.
opr_status opr_destination_find(const char *name, opr_destination *out, opr_error *err);

// Whether both would write one file.
bool opr_destination_equal(const opr_destination *a, const opr_destination *b);

// Reports an `errno` from writing to `name`, with a remedy.
opr_status opr_fail_writing(const char *name, int failure, opr_error *err);

// The length of a path's folder, with its last slash.
size_t opr_folder_length(const char *path);

#endif
