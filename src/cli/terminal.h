// What the program says: messages on stderr, and JSON.
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <opalray/io.h>

#include <jansson.h>

// One line on stderr, after "opalray: ". Options that it names in backquotes get their dashes.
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
void show_share_progress(double fraction, double elapsed_ms);
void erase_progress(void);

// Says what went wrong, if anything did, and gives the exit status.
int exit_status(opr_status status, const opr_error *err);
// The same for a failure to read the command line, which may be bad usage.
int usage_status(const opr_error *err);
// Turns a success into a failure if standard output could not be written.
int finish_output(int status);

// Releases `report`.
opr_status json_print(json_t *report, opr_error *err);

#endif
