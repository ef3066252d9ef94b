// Convolution kernels: rows of numbers in a text file.
#include "io/common/input.h"

#include <opalray/io.h>

#include <math.h>

enum { MAX_FILE_BYTES = 1 << 20 };

typedef struct kernel {
    float weights[OPR_MAX_KERNEL_SIDE * OPR_MAX_KERNEL_SIDE];
    int width, height;
} kernel;

static opr_status too_large(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "the kernel is over %dx%d; use a smaller one, or blur:SIGMA",
                    OPR_MAX_KERNEL_SIDE, OPR_MAX_KERNEL_SIDE);
}

// A comma is a separator only if a space follows it or the line has no spaces at all. Otherwise
// "0,25 0,5", which has decimal commas, would be read as four numbers.
static opr_status parse_row(opr_text line, float row[OPR_MAX_KERNEL_SIDE], int *count,
                            opr_error *err)
{
    opr_text word, rest = line, field;
    const bool one_word = opr_text_word(&rest, &word) && !opr_text_word(&rest, &word);
    while (opr_text_word(&line, &word)) {
        opr_text_drop(&word, ",");
        for (bool more = opr_text_size(word) > 0; more;) {
            field = word;
            more = one_word && opr_text_split(&word, ',', &field);
            double weight = 0;
            if (!opr_parse_double(field, &weight) || !(fabs(weight) < 1e30))
                return opr_text_unexpected(field, "a number with a decimal point", err);
            if (*count == OPR_MAX_KERNEL_SIDE)
                return too_large(err);
            row[(*count)++] = (float)weight;
        }
    }
    return OPR_OK;
}

static opr_status parse(opr_text text, kernel *k, opr_error *err)
{
    opr_text line, numbers;
    while (opr_text_line(&text, &line)) {
        float row[OPR_MAX_KERNEL_SIDE];
        int count = 0;
        opr_text_split(&line, '#', &numbers);
        OPR_TRY(parse_row(numbers, row, &count, err));
        if (count == 0)
            continue;
        if (k->height && count != k->width)
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "line %zu has %d numbers and the rows above have %d; make them equal",
                            opr_text_line_number(numbers), count, k->width);
        if (k->height == OPR_MAX_KERNEL_SIDE)
            return too_large(err);
        k->width = count;
        memcpy(&k->weights[k->height++ * count], row, (size_t)count * sizeof *row);
    }
    if (!k->height)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "it holds no numbers; write one row of weights a line");
    return OPR_OK;
}

static opr_status read_kernel(const opr_input *input, opr_filter **out, opr_error *err)
{
    if (input->folder || input->file.size > MAX_FILE_BYTES)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "it is no kernel; name a text file of weights");
    char *bytes = NULL;
    kernel k = {0};
    opr_text text;
    opr_status status = opr_file_load_text(&input->file, input->file.size, &bytes, &text, err);
    if (status == OPR_OK)
        status = parse(text, &k, err);
    free(bytes);
    OPR_TRY(status);
    return opr_filter_create(opr_filter_params(.kind = OPR_FILTER_KERNEL, .width = k.width,
                                               .height = k.height, .weights = k.weights),
                             out, err);
}

opr_status opr_filter_load(const char *path, opr_filter **out, opr_error *err)
{
    if (!path || !out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_filter_load: `path` or `out` is NULL");
    *out = NULL;
    opr_input input;
    opr_status status = opr_input_open(path, &(opr_log){0}, &input, err);
    if (status == OPR_OK)
        status = read_kernel(&input, out, err);
    opr_input_close(&input);
    return opr_blame(path, status, err);
}
