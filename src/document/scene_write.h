// A document as the text of a scene file.
#ifndef DOCUMENT_SCENE_WRITE_H
#define DOCUMENT_SCENE_WRITE_H

#include "document/document.h"

// For a scene that will lie at `path`. Without a path it names its files by absolute paths. The
// caller frees the text.
opr_status scene_file_text(const char *path, const document *doc, char **text, opr_error *err);

// A text that changes with every edit, but not with the way that the scene is viewed. The caller
// frees it. NULL for want of memory.
char *scene_describe_edits(const document *doc);

#endif
