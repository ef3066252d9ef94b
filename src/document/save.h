// Saving a document as a scene file, and its transfer function for other programs.
#ifndef DOCUMENT_SAVE_H
#define DOCUMENT_SAVE_H

#include "document/document.h"

// Whether a scene could name all that it shows.
opr_status document_check_saving(const document *self, const char *path, opr_error *err);

// Makes the document belong to that file from now on, without writing it.
opr_status document_aim_at_file(const document *self, const char *path, opr_error *err);

// Whether the file holds a scene that is neither this one, nor what the document last read from it
// or wrote to it.
bool document_would_replace(const document *self, const char *path);

// Writes the settings as they are; the document then belongs to that file. A different scene there
// is kept as a backup, unless it is what the document last read or wrote and `always_back_up` is
// unset.
opr_status document_save(const document *self, const char *path, bool always_back_up,
                         opr_error *err);

// The function of the channel that shows alone, or else of the last volume's first.
opr_status document_save_transfer(const document *self, const char *path, opr_error *err);

// A copy whose camera is this one, with nothing left to be fitted.
opr_status document_copy_with_camera(const document *self, const camera *eye, document **out,
                                     opr_error *err);

#endif
