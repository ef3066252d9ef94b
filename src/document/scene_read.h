// Reads a scene file.
#ifndef DOCUMENT_SCENE_READ_H
#define DOCUMENT_SCENE_READ_H

#include "document/document.h"

// Fills an empty document, which then belongs to that file. It loads nothing, and never fails with
// OPR_ERR_ARGUMENT.
opr_status scene_file_read(const char *path, document *out, opr_error *err);

#endif
