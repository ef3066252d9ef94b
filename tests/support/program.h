// Running the program, and other programs, as a user would.
#ifndef TESTS_SUPPORT_PROGRAM_H
#define TESTS_SUPPORT_PROGRAM_H

#include "support/host.h"
#include "support/scratch.h"

#include <jansson.h>
#include <sys/types.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// Moves to the scratch folder, and writes ball.nrrd, slab.nrrd, fog.vp and wall.obj there. The
// program is the one in OPALRAY_PROGRAM, or else `opalray` on the PATH.
int prepare_files(void **state);

// These add --backend for the back end under test. Output goes to out.txt and err.txt.
pid_t start_opalray(const char *const words[]);
pid_t start_program(const char *const words[]); // any, as it is given
int wait_for_exit(pid_t child);
#define opalray(...) wait_for_exit(start_opalray(WORDS(__VA_ARGS__)))
#define assert_runs(...) assert_int_equal(opalray(__VA_ARGS__), 0)
// It exits with 1, and its message has these words.
#define assert_stops(words, ...)                                                                   \
    do {                                                                                           \
        assert_int_equal(opalray(__VA_ARGS__), 1);                                                 \
        assert_contains(file_text("err.txt"), words);                                              \
    } while (0)

// Returns the signal that ended it, or 0 if it had exited.
int end_with_signal(pid_t child, int number);

// Runs a tool to its end and fails unless it succeeds. Returns its output, as file_text() does.
const char *run_tool(const char *const words[]);

// Lasts until the next call.
const char *file_text(const char *name);
json_t *file_json(const char *name);
double json_number_at(const json_t *object, const char *key);
const char *json_text_at(const json_t *object, const char *key);

// Top row first.
image load_png(const char *name);
// The largest in any byte.
int png_difference(const char *a, const char *b);

// `to` is a name in the scratch folder.
void copy_file(const char *from, const char *to);
bool are_equal_files(const char *a, const char *b);
// These take a pattern of the shell's.
size_t count_files(const char *pattern);
void remove_files(const char *pattern);
mode_t permissions_of(const char *path);

bool has_tool(const char *name);
// Of the environment. The caller frees it.
char *copy_of_variable(const char *name);

#endif
