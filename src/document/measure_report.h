// All that a document's marks and labels measure, as JSON.
#ifndef DOCUMENT_MEASURE_REPORT_H
#define DOCUMENT_MEASURE_REPORT_H

#include "document/document.h"

// The caller frees the text.
opr_status document_report_measurements(const document *self, char **text, size_t *size,
                                        opr_error *err);
opr_status document_save_measurements(const document *self, const char *path, opr_error *err);

#endif
