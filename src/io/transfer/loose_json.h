// The lenient JSON that ParaView and Slicer accept, with messages that name the line or the key.
#ifndef OPR_IO_TRANSFER_LOOSE_JSON_H
#define OPR_IO_TRANSFER_LOOSE_JSON_H

#include "io/common/input.h"

#include <jansson.h>

// Whether the head of the input is JSON that contains `part`.
bool opr_loose_mentions(const opr_input *input, const char *part);

// Allows comments and trailing commas. The caller releases `root` with json_decref().
opr_status opr_loose_parse(opr_text text, json_t **root, opr_error *err);

static inline opr_status opr_loose_fail(const char *key, const char *wanted, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT, "\"%s\" must be %s; correct it or export the file again",
                    key, wanted);
}

// These leave `out` as it is where the key is absent or null, or `object` is NULL.
opr_status opr_loose_member(const json_t *object, const char *key, json_type type,
                            const json_t **out, opr_error *err);
opr_status opr_loose_number(const json_t *object, const char *key, double *out, opr_error *err);
opr_status opr_loose_flag(const json_t *object, const char *key, bool *out, opr_error *err);
opr_status opr_loose_string(const json_t *object, const char *key, const char **out,
                            opr_error *err);

// Copies `count` numbers from an array, starting at `first`. Fails if any is something else.
bool opr_loose_numbers(const json_t *array, size_t first, size_t count, double *out);

#endif
