#include "io/transfer/loose_json.h"

// The parsed tree is many times the size of the text. ParaView's whole collection is about 1 MB.
enum { MAX_BYTES = 16 << 20 };

bool opr_loose_mentions(const opr_input *input, const char *part)
{
    opr_text text = opr_text_trim(input->text);
    return (opr_text_skip(&text, "{") || opr_text_skip(&text, "[") || opr_text_skip(&text, "/")) &&
           opr_text_contains(text, part);
}

// Returns the closing quote, or the last byte if there is none.
static char *skip_string(char *c, const char *end)
{
    while (c + 1 < end && *++c != '"')
        c += *c == '\\' && c + 1 < end;
    return c;
}

// Overwrites a comment with spaces. Line breaks stay, so that messages have the right line numbers.
static bool blank_comment(char *c, const char *end)
{
    if (end - c < 2 || c[0] != '/' || (c[1] != '/' && c[1] != '*'))
        return false;
    opr_text rest = {c + 2, end, c}, line;
    if (c[1] == '/') {
        opr_text_line(&rest, &line);
    } else {
        const char *close = memmem(rest.at, opr_text_size(rest), "*/", 2);
        rest.at = close ? close + 2 : end;
    }
    for (; c < rest.at; c++)
        *c = *c == '\n' ? '\n' : ' ';
    return true;
}

static void make_strict(char *c, const char *end)
{
    // Jansson rejects invalid UTF-8. Bytes outside ASCII occur only in names, in any encoding, so
    // they are replaced.
    for (char *letter = c; letter < end; letter++)
        if ((unsigned char)*letter > 127)
            *letter = '?';
    for (char *comma = NULL; c < end; c++) {
        if (opr_is_space(*c) || blank_comment(c, end))
            continue;
        if (comma && (*c == ']' || *c == '}'))
            *comma = ' ';
        comma = *c == ',' ? c : NULL;
        if (*c == '"')
            c = skip_string(c, end);
    }
}

opr_status opr_loose_parse(opr_text text, json_t **root, opr_error *err)
{
    const size_t size = opr_text_size(text);
    if (size > MAX_BYTES)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "is more than 16 MiB of JSON; export the one function that you need");
    char *copy = malloc(size + 1);
    if (!copy)
        return opr_fail_memory(err, size, "the file's contents");
    memcpy(copy, text.at, size);
    make_strict(copy, copy + size);
    json_error_t error;
    const locale_t theirs = uselocale(opr_c_locale());
    *root = json_loadb(copy, size, JSON_DECODE_INT_AS_REAL, &error);
    uselocale(theirs);
    free(copy);
    if (*root)
        return OPR_OK;
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "line %d is not valid JSON (%s); correct it or export the file again",
                    error.line, error.text);
}

opr_status opr_loose_member(const json_t *object, const char *key, json_type type,
                            const json_t **out, opr_error *err)
{
    static const char *const names[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "an array",
                                        [JSON_STRING] = "a string",
                                        [JSON_REAL] = "a number"};
    const json_t *member = json_object_get(object, key);
    if (!member || json_is_null(member))
        return OPR_OK;
    if (json_typeof(member) != type)
        return opr_loose_fail(key, names[type], err);
    *out = member;
    return OPR_OK;
}

opr_status opr_loose_number(const json_t *object, const char *key, double *out, opr_error *err)
{
    const json_t *member = NULL;
    OPR_TRY(opr_loose_member(object, key, JSON_REAL, &member, err));
    if (member)
        *out = json_real_value(member);
    return OPR_OK;
}

opr_status opr_loose_string(const json_t *object, const char *key, const char **out, opr_error *err)
{
    const json_t *member = NULL;
    OPR_TRY(opr_loose_member(object, key, JSON_STRING, &member, err));
    if (member)
        *out = json_string_value(member);
    return OPR_OK;
}

// ParaView writes flags as 0 and 1.
opr_status opr_loose_flag(const json_t *object, const char *key, bool *out, opr_error *err)
{
    const json_t *member = json_object_get(object, key);
    if (!member || json_is_null(member))
        return OPR_OK;
    if (!json_is_boolean(member) && !json_is_real(member))
        return opr_loose_fail(key, "true or false", err);
    *out = json_is_true(member) || json_real_value(member) != 0;
    return OPR_OK;
}

bool opr_loose_numbers(const json_t *array, size_t first, size_t count, double *out)
{
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(array, first + i);
        if (!json_is_real(item))
            return false;
        out[i] = json_real_value(item);
    }
    return true;
}
