#include "io/volume/ome.h"

opr_status opr_ome_choose(const opr_input *input, const char *series, size_t count, size_t *index,
                          opr_error *err)
{
    int64_t asked = (int64_t)*index;
    if (series && *series &&
        (!opr_parse_integer(opr_text_string(series), &asked) || (uint64_t)asked >= count))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "has no series \"%.60s\"; choose from 0 to %zu",
                        series, count - 1);
    if ((!series || !*series) && count > 1)
        opr_input_note(input, "holds %zu images (series 0 to %zu); reading the largest, %zu", count,
                       count - 1, *index);
    *index = (size_t)asked;
    for (size_t i = 0; i < count; i++) {
        char name[24];
        snprintf(name, sizeof name, "%zu", i);
        opr_input_offer(input, name, true, i == *index);
    }
    return OPR_OK;
}

opr_status opr_ome_check_path(const char *path, opr_error *err)
{
    bool leaves = *path == '/';
    opr_text rest = opr_text_string(path), part;
    for (bool more = true; more;) {
        more = opr_text_split(&rest, '/', &part);
        leaves |= opr_text_is(part, "..");
    }
    if (leaves)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "its metadata name \"%.100s\", which lies outside their folder; move the "
                        "data inside and correct the path",
                        path);
    return OPR_OK;
}
