// Scanning of text that need not end in a NUL. Nothing here depends on the locale.
#ifndef OPR_IO_COMMON_TEXT_H
#define OPR_IO_COMMON_TEXT_H

#include "base/common.h"

#include <opalray/volume.h>

#include <locale.h>

// A stretch of text: a file, a line or a word. Functions that take its address consume from it.
typedef struct opr_text {
    const char *at, *end;
    const char *file; // the start of the file, from which line numbers are counted
} opr_text;

// The arguments for a "%.*s" that quotes the start of `text`.
#define OPR_QUOTE(text) (int)(opr_text_size(text) < 60 ? opr_text_size(text) : 60), (text).at

static inline size_t opr_text_size(opr_text text)
{
    return (size_t)(text.end - text.at);
}

static inline bool opr_is_space(int c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool opr_is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static inline int opr_lower(int c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

locale_t opr_c_locale(void);

// Leaves out a UTF-8 byte-order mark.
opr_text opr_text_of(const char *bytes, size_t size);
opr_text opr_text_string(const char *string);
opr_text opr_text_trim(opr_text text);
size_t opr_text_line_number(opr_text text);

// Takes all up to `separator`, which is dropped. Without one it takes the rest and returns false.
bool opr_text_split(opr_text *text, char separator, opr_text *before);

// These take the next line (trimmed) or word, and return false when none is left. Lines end in LF,
// CRLF or CR.
bool opr_text_line(opr_text *text, opr_text *line);
bool opr_text_word(opr_text *text, opr_text *word);

// Comparisons ignore ASCII case. `words` are separated by spaces.
bool opr_text_is(opr_text text, const char *word);
bool opr_text_among(opr_text text, const char *words);
bool opr_text_skip(opr_text *text, const char *prefix);
bool opr_text_drop(opr_text *text, const char *suffix);

// This one respects case.
bool opr_text_contains(opr_text text, const char *part);

// A format's names for each type, as for opr_text_among(). The search returns 0 for no match.
typedef const char *opr_type_names[OPR_F64 + 1];
opr_type opr_type_named(opr_text word, const opr_type_names names);

// The whole of `word` must be the number. "nan" and "inf" count as doubles.
bool opr_parse_double(opr_text word, double *value);
bool opr_parse_integer(opr_text word, int64_t *value);

// Decodes groups of four letters in place, and counts the bytes before the first padding or fault.
size_t opr_decode_base64(uint8_t *text, size_t groups);

// These take the next word as a number, or fail with its line.
opr_status opr_text_double(opr_text *text, double *value, opr_error *err);
opr_status opr_text_integer(opr_text *text, int64_t *value, opr_error *err);

// Fails with a message that gives the line, what was found there and what was expected.
static inline opr_status opr_text_unexpected(opr_text found, const char *wanted, opr_error *err)
{
    const size_t line = opr_text_line_number(found);
    if (!opr_text_size(found))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "line %zu ends where %s belongs; the file is cut short or damaged, so copy "
                        "or export it again",
                        line, wanted);
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "line %zu has \"%.*s\" where %s belongs; correct it or export the file again",
                    line, OPR_QUOTE(found), wanted);
}

#endif
