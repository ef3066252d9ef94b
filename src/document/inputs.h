// The files that a document reads, known by device and inode, so under any name or link.
#ifndef DOCUMENT_INPUTS_H
#define DOCUMENT_INPUTS_H

#include "document/document.h"

#include <sys/stat.h>

typedef struct inputs {
    struct input_file *files; // sorted
    size_t count, capacity;
    bool is_listed, lacks_memory;
} inputs;

// Lists the files that its settings name, but for the scene file, which a scene may replace.
// `with_slices` adds the pictures of folders of PNG slices. Other files that a volume leads to,
// such as detached voxels or DICOM, are of no kind that is ever written. Release it even on
// failure.
opr_status inputs_list(inputs *self, const document *doc, bool with_slices, opr_error *err);
void inputs_release(inputs *self);

bool inputs_contain(const inputs *self, const struct stat *file);

#endif
