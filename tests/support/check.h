// cmocka, and the assertions that it lacks.
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <opalray/opalray.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// cmocka's own float comparison lets NaN and infinity pass.
#undef assert_float_equal
#pragma GCC poison assert_float_equal

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// The exit status that CTest reports as skipped.
enum { EXIT_SKIPPED = 77 };

// For the last argument of library calls. The assertions below print its message.
extern opr_error err;

#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_ok(call) check_status(call, OPR_OK, "", __FILE__, __LINE__)
// The call fails with `status`, and `err.message` contains `words`.
#define assert_fails(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define assert_contains(text, words) check_contains(text, words, __FILE__, __LINE__)

// Like assert_true(), but analysers can see that nothing runs after a failure.
#define require(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line);
void check_status(opr_status actual, opr_status expected, const char *words, const char *file,
                  int line);
void check_contains(const char *text, const char *words, const char *file, int line);
_Noreturn void check_failed(const char *what, const char *file, int line);

// An opr_log that collects notes: pass `(opr_log){collect_note, &notes}`.
typedef struct notes {
    int count;
    char last[1024];
} notes;
void collect_note(void *user, const char *message);

// A seeded generator (SplitMix64), the same on every machine. Returns 0 <= x < 1.
double random_unit(uint64_t *seed);

#endif
