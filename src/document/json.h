// Numbers and names as JSON values, for scene files and reports.
#ifndef DOCUMENT_JSON_H
#define DOCUMENT_JSON_H

#include <jansson.h>
#include <limits.h>
#include <opalray/base.h>

// These give null for a number that is not finite and for a NULL string. Bytes that are not
// UTF-8 become question marks.
json_t *json_number(double value);
json_t *json_numbers(const double *values, size_t count);
json_t *json_text(const char *text);

// A file's name is any bytes, and JSON holds only Unicode. So a name that is not UTF-8 becomes
// {"latin1": "..."}, with a character for each byte. The second gives NULL for any other value.
json_t *json_bytes(const char *text);
const char *json_bytes_value(const json_t *value, char room[PATH_MAX]);

// Releases `value`. The caller frees the text, which ends in a newline and has no NUL.
opr_status json_format(json_t *value, char **text, size_t *size, opr_error *err);

#endif
