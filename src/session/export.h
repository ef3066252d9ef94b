// Writes a document as a picture or a movie.
#ifndef SESSION_EXPORT_H
#define SESSION_EXPORT_H

#include "session/session.h"

// Whether it gives a movie.
bool export_is_movie(const document *doc, const opr_export_params *params);

// Whether the name's extension suits that.
opr_status export_check_name(const char *path, bool is_movie, opr_error *err);

// Finds whether the files may be written, as output_check() does. `time_points` is that of the
// document, or INT_MAX while it is not loaded.
opr_status export_check_files(const document *doc, const char *path,
                              const opr_export_params *params, int time_points, bool *replaces,
                              opr_error *err);

// The document is loaded. `eye` is the camera of a picture, and what a movie's starts from.
opr_status session_export(session *self, const document *doc, const camera *eye, const char *path,
                          const opr_export_params *params, opr_error *err);

#endif
