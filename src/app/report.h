// What the program says: messages on stderr, and JSON.
#ifndef APP_REPORT_H
#define APP_REPORT_H

#include <opalray/io.h>

#include <jansson.h>
#include <limits.h>

// One line on stderr, after "opalray: ".
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

// From now on, any rank but the first keeps its lines to itself. The last can be said after all.
void speak_as_rank(int number);
void say_last_words(void);

// Every rank says this, with its number.
void say_of_rank(const char *line);

// Passes the libraries' notes to say().
extern const opr_log stderr_log;

// Shows a percentage on stderr, if that is a terminal and loading takes a while. It stays until
// erase_progress() or the next say().
opr_progress terminal_progress(void);
void show_frame_progress(int done, int count, double elapsed_ms);
void erase_progress(void);

// How the lines of --progress start.
#define FRAME_LINE "drawing frame "

// Puts a file's name before a message that lacks it. Returns the message's status.
opr_status blame_file(const char *path, opr_error *err);

// These give null for a number that is not finite and for a NULL string. Bytes that are not
// UTF-8 become question marks.
json_t *json_number(double value);
json_t *json_numbers(const double *values, size_t count);
json_t *json_text(const char *text);

// A file's name is any bytes, and JSON holds only Unicode. So a name that is not UTF-8 becomes
// {"latin1": "..."}, with a character for each byte. The second gives NULL for any other value.
json_t *json_bytes(const char *text);
const char *json_bytes_value(const json_t *value, char room[PATH_MAX]);

// Both release `document`. The caller frees the text, which ends in a newline and has no NUL.
opr_status json_format(json_t *document, char **text, size_t *size, opr_error *err);
opr_status json_print(json_t *document, opr_error *err);

#endif
