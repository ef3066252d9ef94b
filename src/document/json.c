#include "document/json.h"

#include "base/common.h"
#include "base/transcode.h"

#include <math.h>
#include <stdlib.h>

json_t *json_number(double value)
{
    return isfinite(value) ? json_real(value + 0.0) : json_null(); // adding 0 turns -0 into 0
}

json_t *json_numbers(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_number(values[i]));
    return array;
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text);
    if (!plain)
        return string;
    for (char *c = plain; *c; c++)
        if ((unsigned char)*c > 127)
            *c = '?';
    string = json_string(plain);
    free(plain);
    return string;
}

json_t *json_bytes(const char *text)
{
    json_t *string = json_string(text);
    char wide[2 * PATH_MAX];
    if (string || !opr_transcode(text, "ISO-8859-1", "UTF-8", wide, sizeof wide))
        return string;
    return json_pack("{ss}", "latin1", wide);
}

const char *json_bytes_value(const json_t *value, char room[PATH_MAX])
{
    const char *wide = json_string_value(json_object_get(value, "latin1"));
    return wide && opr_transcode(wide, "UTF-8", "ISO-8859-1", room, PATH_MAX)
               ? room
               : json_string_value(value);
}

opr_status json_format(json_t *value, char **text, size_t *size, opr_error *err)
{
    *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    json_decref(value);
    if (!*text)
        return OPR_FAIL(err, OPR_ERR_MEMORY, "out of memory while writing JSON");
    *size = strlen(*text) + 1;
    (*text)[*size - 1] = '\n';
    return OPR_OK;
}
