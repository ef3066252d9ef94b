#include "support/check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

opr_error err;

void check_failed(const char *what, const char *file, int line)
{
    print_error("failed: %s\n", what);
    _fail(file, line);
    abort();
}

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%.9g is not within %g of %.9g\n", actual, tolerance, expected);
    check_failed(what, file, line);
}

void check_contains(const char *text, const char *words, const char *file, int line)
{
    if (text && strstr(text, words))
        return;
    print_error("\"%s\" lacks \"%s\"\n", text ? text : "(null)", words);
    check_failed("text", file, line);
}

void check_status(opr_status actual, opr_status expected, const char *words, const char *file,
                  int line)
{
    if (actual != expected) {
        print_error("status %d, not %d: %s\n", (int)actual, (int)expected,
                    actual == OPR_OK ? "no error" : err.message);
        check_failed("status", file, line);
    }
    check_contains(err.message, words, file, line);
}

void collect_note(void *user, const char *message)
{
    notes *collected = user;
    collected->count++;
    snprintf(collected->last, sizeof collected->last, "%s", message);
}

double random_unit(uint64_t *seed)
{
    uint64_t z = *seed += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return (double)((z ^ (z >> 31)) >> 11) * 0x1p-53;
}
