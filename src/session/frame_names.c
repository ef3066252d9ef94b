#include "session/frame_names.h"

#include "base/destination.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The pattern is taken apart, so that it never serves as a format.
typedef struct parts {
    int before; // the length of the pattern's start
    const char *dash;
    int digits;
    const char *after;
} parts;

// A %d that starts a word, as in "50%done" or "to%20do", is part of a name. %04d never is.
static bool is_number_mark(const char *mark, size_t digits)
{
    if (digits > 2 || mark[1 + digits] != 'd')
        return false;
    const unsigned char next = (unsigned char)mark[2 + digits];
    return mark[1] == '0' || !(isalpha(next) || next >= 0x80);
}

static parts split(const char *pattern)
{
    const char *name = pattern + opr_folder_length(pattern);
    for (const char *mark = strchr(name, '%'); mark; mark = strchr(mark + 1, '%')) {
        const size_t digits = strspn(mark + 1, "0123456789");
        if (is_number_mark(mark, digits))
            return (parts){(int)(mark - pattern), "", (int)strtol(mark + 1, NULL, 10),
                           mark + 2 + digits};
    }
    const char *dot = strrchr(name, '.');
    return (parts){(int)(dot ? (size_t)(dot - pattern) : strlen(pattern)), "-", 4,
                   dot ? dot : ".png"};
}

void frame_name(const char *pattern, int number, char out[PATH_MAX])
{
    const parts p = split(pattern);
    if (snprintf(out, PATH_MAX, "%.*s%s%0*d%s", p.before, pattern, p.dash, p.digits, number,
                 p.after) >= PATH_MAX)
        memset(out + PATH_MAX - 2 - NAME_MAX, '#', NAME_MAX + 1);
}

int frame_number(const char *pattern, const char *name)
{
    const parts p = split(pattern);
    const size_t folder = opr_folder_length(pattern);
    const size_t start = (size_t)p.before - folder + strlen(p.dash);
    if (strlen(name) <= start + strlen(p.after))
        return -1;
    char digits[16], expected[PATH_MAX];
    snprintf(digits, sizeof digits, "%.*s", (int)(strlen(name) - start - strlen(p.after)),
             name + start);
    const long number = strtol(digits, NULL, 10);
    if (number < 0 || number > INT_MAX)
        return -1;
    frame_name(pattern, (int)number, expected);
    return strcmp(expected + folder, name) == 0 ? (int)number : -1;
}
