#include "io/common/text.h"

#include <pthread.h>
#include <stdlib.h>

static locale_t c_locale;

static void create_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t opr_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return c_locale;
}

opr_text opr_text_of(const char *bytes, size_t size)
{
    opr_text text = {bytes, bytes + size, bytes};
    opr_text_skip(&text, "\xEF\xBB\xBF");
    return text;
}

opr_text opr_text_string(const char *string)
{
    return (opr_text){string, string + strlen(string), string};
}

opr_text opr_text_trim(opr_text text)
{
    while (text.at < text.end && opr_is_space(*text.at))
        text.at++;
    while (text.at < text.end && opr_is_space(text.end[-1]))
        text.end--;
    return text;
}

// Returns the first CR or LF, or `end`. Searching a short stretch at a time keeps memchr() from
// scanning the whole of a file that has only one of the two.
static const char *find_line_break(const char *at, const char *end)
{
    for (size_t size = 0; at < end; at += size) {
        size = end - at < 256 ? (size_t)(end - at) : 256;
        const char *lf = memchr(at, '\n', size);
        const char *cr = memchr(at, '\r', lf ? (size_t)(lf - at) : size);
        if (cr || lf)
            return cr ? cr : lf;
    }
    return end;
}

// Takes a line, untrimmed, and returns whether a line break followed it. CR CR LF is one break:
// Windows programs make it when they write CRLF to a file opened in text mode.
static bool take_line(opr_text *text, opr_text *line)
{
    const char *c = find_line_break(text->at, text->end);
    *line = (opr_text){text->at, c, text->file};
    text->at = c;
    return opr_text_skip(text, "\n") || opr_text_skip(text, "\r\n") ||
           opr_text_skip(text, "\r\r\n") || opr_text_skip(text, "\r");
}

size_t opr_text_line_number(opr_text text)
{
    size_t number = 1;
    for (opr_text before = {text.file, text.at, text.file}, line; take_line(&before, &line);)
        number++;
    return number;
}

bool opr_text_split(opr_text *text, char separator, opr_text *before)
{
    const char *found = memchr(text->at, separator, opr_text_size(*text));
    *before = (opr_text){text->at, found ? found : text->end, text->file};
    text->at = found ? found + 1 : text->end;
    return found != NULL;
}

bool opr_text_line(opr_text *text, opr_text *line)
{
    const bool any = text->at < text->end;
    take_line(text, line);
    *line = opr_text_trim(*line);
    return any;
}

bool opr_text_word(opr_text *text, opr_text *word)
{
    const char *c = text->at;
    while (c < text->end && opr_is_space(*c))
        c++;
    const char *first = c;
    while (c < text->end && !opr_is_space(*c))
        c++;
    *word = (opr_text){first, c, text->file};
    text->at = c;
    return first < c;
}

static bool same_letters(const char *a, const char *b, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (opr_lower(a[i]) != opr_lower(b[i]))
            return false;
    return true;
}

bool opr_text_is(opr_text text, const char *word)
{
    return opr_text_skip(&text, word) && text.at == text.end;
}

bool opr_text_among(opr_text text, const char *words)
{
    const size_t size = opr_text_size(text);
    for (opr_text rest = opr_text_string(words), word; opr_text_word(&rest, &word);)
        if (opr_text_size(word) == size && same_letters(word.at, text.at, size))
            return true;
    return false;
}

bool opr_text_skip(opr_text *text, const char *prefix)
{
    const size_t size = strlen(prefix);
    if (opr_text_size(*text) < size || !same_letters(text->at, prefix, size))
        return false;
    text->at += size;
    return true;
}

bool opr_text_drop(opr_text *text, const char *suffix)
{
    const size_t size = strlen(suffix);
    if (opr_text_size(*text) < size || !same_letters(text->end - size, suffix, size))
        return false;
    text->end -= size;
    return true;
}

bool opr_text_contains(opr_text text, const char *part)
{
    return memmem(text.at, opr_text_size(text), part, strlen(part)) != NULL;
}

opr_type opr_type_named(opr_text word, const opr_type_names names)
{
    for (opr_type type = OPR_U8; type <= OPR_F64; type++)
        if (names[type] && opr_text_among(word, names[type]))
            return type;
    return 0;
}

static bool take_minus(opr_text *word)
{
    if (word->at == word->end || (*word->at != '-' && *word->at != '+'))
        return false;
    return *word->at++ == '-';
}

bool opr_parse_integer(opr_text word, int64_t *value)
{
    const int sign = take_minus(&word) ? -1 : 1;
    int64_t sum = 0;
    for (const char *c = word.at; c < word.end; c++)
        if (!opr_is_digit(*c) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, sign * (*c - '0'), &sum))
            return false;
    *value = sum;
    return word.at < word.end;
}

// Up to 15 digits and a power of ten up to 22 are both exact in a double, so one operation rounds
// correctly (Clinger, "How to read floating point numbers accurately"). Meshes rarely need more.
static bool parse_short_decimal(opr_text word, double *value)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const double sign = take_minus(&word) ? -1 : 1;
    int64_t digits = 0, exponent = 0;
    int count = 0, decimals = 0;
    for (bool point = false; word.at < word.end; word.at++) {
        if (opr_is_digit(*word.at) && count < 15) {
            digits = 10 * digits + (*word.at - '0');
            count++;
            decimals += point;
        } else if (*word.at == '.' && !point) {
            point = true;
        } else {
            break;
        }
    }
    if (word.at < word.end && !(opr_text_skip(&word, "e") && opr_parse_integer(word, &exponent)))
        return false;
    if (!count || exponent < decimals - 22 || exponent > decimals + 22)
        return false;
    exponent -= decimals;
    const double whole = sign * (double)digits;
    *value = exponent < 0 ? whole / powers[-exponent] : whole * powers[exponent];
    return true;
}

bool opr_parse_double(opr_text word, double *value)
{
    if (parse_short_decimal(word, value))
        return true;
    char copy[400], *end = NULL;
    const size_t size = opr_text_size(word);
    if (!size || size >= sizeof copy)
        return false;
    memcpy(copy, word.at, size);
    copy[size] = '\0';
    *value = strtod_l(copy, &end, opr_c_locale());
    return end == copy + size;
}

opr_status opr_text_double(opr_text *text, double *value, opr_error *err)
{
    opr_text word;
    if (opr_text_word(text, &word) && opr_parse_double(word, value))
        return OPR_OK;
    const bool comma = opr_text_contains(word, ",");
    return opr_text_unexpected(word, comma ? "a number with a decimal point" : "a number", err);
}

opr_status opr_text_integer(opr_text *text, int64_t *value, opr_error *err)
{
    opr_text word;
    if (opr_text_word(text, &word) && opr_parse_integer(word, value))
        return OPR_OK;
    return opr_text_unexpected(word, "a whole number", err);
}

size_t opr_decode_base64(uint8_t *text, size_t groups)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256];
    memset(values, 64, sizeof values);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = i;
    for (size_t i = 0; i < groups; i++) {
        const unsigned a = values[text[4 * i]], b = values[text[4 * i + 1]];
        const unsigned c = values[text[4 * i + 2]], d = values[text[4 * i + 3]];
        text[3 * i] = (uint8_t)(a << 2 | b >> 4);
        text[3 * i + 1] = (uint8_t)(b << 4 | (c & 63) >> 2);
        text[3 * i + 2] = (uint8_t)(c << 6 | d);
        if ((a | b | c | d) & 64)
            return 3 * i + ((a | b) & 64 ? 0 : c & 64 ? 1 : 2);
    }
    return 3 * groups;
}
