// Where NRRD and MetaImage headers say that their data lie.
#include "io/volume/header.h"
#include "io/volume/payload.h"

#include <inttypes.h>
#include <limits.h>

// How much of a file is searched for the end of its header.
enum { MAX_HEADER_BYTES = 4 << 20 };

opr_status opr_payload_open_described(const opr_input *input, opr_describe_fn *describe,
                                      opr_volume_params *header, opr_error *err)
{
    char *bytes = NULL;
    const size_t size = opr_min(input->file.size, MAX_HEADER_BYTES);
    opr_text text;
    opr_payload payload = {0};
    opr_status status = opr_file_load_text(&input->file, size, &bytes, &text, err);
    if (status == OPR_OK)
        status = describe(input, text, &payload, header, err);
    if (status == OPR_OK)
        status = opr_payload_attach(&payload, input, header, err);
    opr_paths_free(&payload.files);
    free(bytes);
    return status;
}

opr_status opr_payload_follow_header(opr_payload *payload, const opr_input *input, opr_text rest,
                                     opr_error *err)
{
    if (opr_is_utf16(input->head, sizeof input->head))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "was saved as UTF-16 text, which alters attached data" OPR_AGAIN);
    payload->start.offset = (uint64_t)(rest.at - rest.file);
    return OPR_OK;
}

// A file name with one printf-style number, parsed so that it is never used as a format string.
typedef struct pattern {
    opr_text before, after;
    bool zeros;
    int width;
} pattern;

static bool parse_pattern(opr_text text, pattern *out)
{
    if (!opr_text_split(&text, '%', &out->before))
        return false;
    out->zeros = opr_text_skip(&text, "0");
    out->zeros |= opr_text_skip(&text, "."); // a precision pads with zeros too
    out->width = 0;
    while (text.at < text.end && opr_is_digit(*text.at) && out->width < 10)
        out->width = 10 * out->width + (*text.at++ - '0');
    const bool numeric =
        opr_text_skip(&text, "d") || opr_text_skip(&text, "i") || opr_text_skip(&text, "u");
    out->after = text;
    return numeric;
}

// Moves up to four whole numbers from the end of `text` to `numbers`, and counts them.
static int take_trailing_numbers(opr_text *text, int64_t numbers[4])
{
    int count = 0;
    for (int64_t number = 0; count < 4; count++) {
        opr_text word = *text;
        for (word.at = word.end; word.at > text->at && !opr_is_space(word.at[-1]);)
            word.at--;
        if (!opr_parse_integer(word, &number) || number < -INT_MAX || number > INT_MAX)
            break;
        memmove(numbers + 1, numbers, 3 * sizeof *numbers);
        numbers[0] = number;
        text->end = word.at;
        *text = opr_text_trim(*text);
    }
    return count;
}

static opr_status add_numbered(opr_paths *files, const opr_input *input, const pattern *name,
                               int64_t number, opr_error *err)
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, name->zeros ? "%.*s%0*" PRId64 "%.*s" : "%.*s%*" PRId64 "%.*s",
             (int)opr_text_size(name->before), name->before.at, name->width, number,
             (int)opr_text_size(name->after), name->after.at);
    return opr_paths_add(files, input->path, opr_text_string(text), err);
}

static bool last_exists(const opr_paths *files)
{
    opr_file file;
    const bool exists = opr_file_open(files->items[files->count - 1], &file, NULL) == OPR_OK;
    opr_file_close(&file);
    return exists;
}

static opr_status add_series(opr_paths *files, const opr_input *input, const pattern *name,
                             const int64_t range[3], opr_error *err)
{
    const int64_t first = range[0], last = range[1], step = range[2];
    if (!step || (last != first && (last > first) != (step > 0)))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "the data files run from %" PRId64 " to %" PRId64 " in steps of %" PRId64
                        "; correct these numbers",
                        first, last, step);
    for (int64_t i = 0; i <= (last - first) / step; i++) {
        OPR_TRY(add_numbered(files, input, name, first + i * step, err));
        // Stopping at the first gap keeps an absurd range from costing time or memory.
        if (!last_exists(files))
            return OPR_FAIL(err, OPR_ERR_IO,
                            "cannot open the data file %s; restore it or correct the numbering",
                            files->items[files->count - 1]);
    }
    return OPR_OK;
}

static opr_status add_list(opr_paths *files, const opr_input *input, opr_text names, opr_error *err)
{
    opr_text line;
    while (opr_text_line(&names, &line))
        if (opr_text_size(line))
            OPR_TRY(opr_paths_add(files, input->path, line, err));
    return files->count ? OPR_OK : opr_text_unexpected(line, "the name of a data file", err);
}

opr_status opr_payload_name_files(opr_payload *payload, const opr_input *input, opr_text value,
                                  opr_text rest, int64_t slices, opr_error *err)
{
    opr_text name = value, word;
    if (!opr_text_word(&name, &word))
        return opr_text_unexpected(word, "the name of a data file", err);
    if (opr_text_is(word, "LIST") && opr_text_size(opr_text_trim(name)) <= strlen("2D"))
        return add_list(&payload->files, input, rest, err);

    name = value;
    int64_t numbers[4] = {0};
    const int count = take_trailing_numbers(&name, numbers);
    pattern numbered;
    if (!parse_pattern(name, &numbered))
        return opr_paths_add(&payload->files, input->path, value, err);
    const int64_t first = count > 0 ? numbers[0] : 1;
    const int64_t range[] = {first, count > 1 ? numbers[1] : first + slices - 1,
                             count > 2 ? numbers[2] : 1};
    return add_series(&payload->files, input, &numbered, range, err);
}
