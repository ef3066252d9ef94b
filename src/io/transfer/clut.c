// MRIcroGL's colour tables: INI files whose nodes lie at 0..255 across a display window.
#include "io/formats.h"
#include "io/transfer/fit.h"

#include <math.h>

enum { MAX_NODES = 256 };

// The text of each value. `at` is NULL where its key is absent.
typedef struct table {
    opr_text min, max, count, intensity[MAX_NODES], rgba[MAX_NODES];
} table;

bool opr_clut_sniff(const opr_input *input)
{
    opr_text text = input->text, line, key;
    while (opr_text_line(&text, &line))
        if (opr_text_split(&line, '=', &key) &&
            opr_text_among(opr_text_trim(key), "numnodes nodeintensity0 nodergba0"))
            return true;
    return false;
}

// No key occurs in two sections, so the sections need no attention.
static opr_text *slot_for(table *self, opr_text key)
{
    if (opr_text_among(key, "min max"))
        return opr_text_is(key, "min") ? &self->min : &self->max;
    if (opr_text_is(key, "numnodes"))
        return &self->count;
    opr_text *list = opr_text_skip(&key, "nodeintensity") ? self->intensity
                     : opr_text_skip(&key, "nodergba")    ? self->rgba
                                                          : NULL;
    int64_t index = 0;
    return list && opr_parse_integer(key, &index) && index >= 0 && index < MAX_NODES ? list + index
                                                                                     : NULL;
}

static void collect(opr_text text, table *self)
{
    for (opr_text line, key; opr_text_line(&text, &line);) {
        opr_text *slot =
            opr_text_split(&line, '=', &key) ? slot_for(self, opr_text_trim(key)) : NULL;
        if (slot && !slot->at)
            *slot = opr_text_trim(line);
    }
}

static opr_status parse_whole(opr_text word, int64_t low, int64_t high, const char *wanted,
                              int64_t *out, opr_error *err)
{
    if (opr_parse_integer(opr_text_trim(word), out) && *out >= low && *out <= high)
        return OPR_OK;
    return opr_text_unexpected(word, wanted, err);
}

// MRIcroGL may write these with the decimal comma of its user's locale.
static opr_status parse_limit(opr_text word, double *out, opr_error *err)
{
    if (!word.at || word.at == word.end)
        return OPR_OK;
    char copy[64];
    const size_t size = opr_min(opr_text_size(word), sizeof copy);
    for (size_t i = 0; i < size; i++)
        copy[i] = word.at[i] == ',' ? '.' : word.at[i];
    if (size < sizeof copy && opr_parse_double(opr_text_of(copy, size), out) && fabs(*out) < 1e300)
        return OPR_OK;
    return opr_text_unexpected(word, "a number", err);
}

static opr_status parse_rgba(opr_text text, double rgba[4], opr_error *err)
{
    for (int i = 0; i < 4; i++) {
        opr_text word;
        int64_t level = 0;
        opr_text_split(&text, '|', &word);
        OPR_TRY(parse_whole(word, 0, 256, "a level of R|G|B|A, from 0 to 255", &level, err));
        rgba[i] = fmin((double)level / 255, 1); // some tables have 256 for the top
    }
    return OPR_OK;
}

// The values come out as fractions of the window.
static opr_status parse_nodes(const table *self, size_t count, opr_color_point *color,
                              opr_opacity_point *opacity, opr_error *err)
{
    int64_t intensity = -1;
    for (size_t i = 0; i < count; i++) {
        if (!self->intensity[i].at || !self->rgba[i].at)
            return OPR_FAIL(err, OPR_ERR_FORMAT, "has %zu nodes but lacks %s%zu" OPR_AGAIN, count,
                            self->intensity[i].at ? "nodergba" : "nodeintensity", i);
        // MRIcroGL moves the last node to the top of the window, wherever the file puts it.
        if (i + 1 == count)
            intensity = 255;
        else
            OPR_TRY(parse_whole(self->intensity[i], intensity + 1, 254,
                                "an intensity above the last and below 255", &intensity, err));
        double rgba[4];
        OPR_TRY(parse_rgba(self->rgba[i], rgba, err));
        color[i] = (opr_color_point){(double)intensity / 255, {rgba[0], rgba[1], rgba[2]}};
        opacity[i] = (opr_opacity_point){color[i].value, rgba[3]};
    }
    return OPR_OK;
}

static opr_status find_window(const table *self, const opr_volume *volume, int channel,
                              opr_span *window, opr_error *err)
{
    opr_span data;
    *window = (opr_span){0, 0};
    OPR_TRY(parse_limit(self->min, &window->low, err));
    OPR_TRY(parse_limit(self->max, &window->high, err));
    OPR_TRY(opr_fit_range(volume, channel, &data, err));
    if (window->low < window->high && opr_spans_overlap(*window, data))
        return OPR_OK;
    return opr_fit_window(volume, channel, window, err);
}

opr_status opr_clut_read(opr_text text, const opr_volume *volume, int channel, opr_transfer **out,
                         opr_error *err)
{
    table self = {0};
    collect(text, &self);
    if (!self.count.at)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "lacks numnodes" OPR_AGAIN);
    int64_t count = 0;
    opr_color_point color[MAX_NODES] = {0};
    opr_opacity_point opacity[MAX_NODES] = {0};
    opr_span window;
    OPR_TRY(parse_whole(self.count, 2, MAX_NODES, "a count of 2 to 256 nodes", &count, err));
    OPR_TRY(parse_nodes(&self, (size_t)count, color, opacity, err));
    OPR_TRY(find_window(&self, volume, channel, &window, err));
    for (int64_t i = 0; i < count; i++)
        color[i].value = opacity[i].value = opr_span_at(window, color[i].value);
    const double *spacing = opr_volume_header(volume)->spacing_mm;
    const opr_transfer_params params = {
        .struct_size = sizeof params,
        .opacity = opacity,
        .opacity_count = (size_t)count,
        .color = color,
        .color_count = (size_t)count,
        .opacity_unit_mm = (spacing[0] + spacing[1] + spacing[2]) / 3,
        .lighting = OPR_LIGHTING_PHONG,
    };
    return opr_transfer_create(&params, out, err);
}
