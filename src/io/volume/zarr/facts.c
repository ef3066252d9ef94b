#include "io/volume/zarr/facts.h"

#include "base/transcode.h"

#include <float.h>

enum { VERSION = 1 };

static const char *const orientations[] = {"plain", "anatomical", "pictures"};
static const char *const rules[] = {"none", "stated", "detect"};

// In the order of their bits.
static const char *const assumptions[] = {"spacing",    "slice spacing", "unit",   "place",
                                          "handedness", "axes",          "content"};

// ---- Writing ----

bool opr_zarr_is_aligned(const opr_volume_params *header)
{
    bool is_aligned = true;
    for (int column = 0; column < 3; column++)
        for (int row = 0; row < 3; row++) {
            const double entry = header->index_to_lps[4 * column + row];
            is_aligned &= row == column ? entry > 0 : entry == 0;
        }
    return is_aligned;
}

json_t *opr_zarr_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string || !text)
        return string;
    const size_t room = 2 * strlen(text) + 1;
    char *utf8 = malloc(room);
    if (utf8 && opr_transcode(text, "ISO-8859-1", "UTF-8", utf8, room))
        string = json_string(utf8);
    free(utf8);
    return string;
}

void opr_zarr_json_append(json_t **list, json_t *item)
{
    if (json_array_append_new(*list, item) == 0)
        return;
    json_decref(*list);
    *list = NULL;
}

// JSON has no infinity.
json_t *opr_zarr_json_numbers(const double *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        opr_zarr_json_append(&list, json_real(fmin(fmax(values[i], -DBL_MAX), DBL_MAX)));
    return list;
}

static json_t *describe_color(const float rgb[3])
{
    return opr_zarr_json_numbers((double[]){rgb[0], rgb[1], rgb[2]}, 3);
}

// OME's scale holds the spacing, so this has only the directions and the origin.
static json_t *describe_pose(const opr_volume_params *header)
{
    const double *m = header->index_to_lps, *spacing = header->spacing_mm;
    json_t *rows = json_array();
    for (int i = 0; i < 3; i++) {
        const double row[] = {m[i] / spacing[0], m[4 + i] / spacing[1], m[8 + i] / spacing[2],
                              m[12 + i]};
        opr_zarr_json_append(&rows, opr_zarr_json_numbers(row, 4));
    }
    return rows;
}

static json_t *describe_channels(const opr_volume_params *header, const opr_volume_facts *facts)
{
    json_t *list = json_array();
    for (int c = 0; c < header->channels; c++) {
        const opr_channel_facts own = facts->channels ? facts->channels[c] : (opr_channel_facts){0};
        const float *rgb = c < OPR_MAX_INSTANCES ? header->channel_colors[c] : NULL;
        const bool has_color = rgb && (rgb[0] != 0 || rgb[1] != 0 || rgb[2] != 0);
        // clang-format off
        opr_zarr_json_append(&list, json_pack("{so* so* so* so*}",
            "name", opr_zarr_json_text(own.name),
            "unit", opr_zarr_json_text(own.unit),
            "window", own.window[0] < own.window[1] ? opr_zarr_json_numbers(own.window, 2) : NULL,
            "color", has_color ? describe_color(rgb) : NULL));
        // clang-format on
    }
    return list;
}

static json_t *describe_labels(const opr_volume_facts *facts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < facts->label_count; i++) {
        const opr_label_facts *own = &facts->labels[i];
        // clang-format off
        opr_zarr_json_append(&list, json_pack("{sI si so* so*}",
            "label", (json_int_t)own->label,
            "channel", own->channel,
            "name", opr_zarr_json_text(own->name),
            "color", own->has_color ? describe_color(own->rgb) : NULL));
        // clang-format on
    }
    return list;
}

json_t *opr_zarr_describe_facts(const opr_volume_params *header, const opr_volume_facts *facts)
{
    json_t *assumed = json_array();
    for (size_t bit = 0; bit < OPR_COUNT(assumptions); bit++)
        if (facts->assumed >> bit & 1)
            opr_zarr_json_append(&assumed, json_string(assumptions[bit]));
    const bool is_stated = facts->missing == OPR_MISSING_STATED;
    // clang-format off
    return json_pack("{si so sf sf ss ss* so sb sb ss so so so so sb}",
        "version", VERSION,
        "to_lps", opr_zarr_is_aligned(header) ? json_null() : describe_pose(header),
        "slope", header->slope,
        "intercept", header->intercept,
        "orientation", orientations[facts->orientation],
        "content", opr_content_name(facts->content),
        "assumed", assumed,
        "rgb", header->is_rgb,
        "low_is_bright", facts->low_is_bright,
        "missing", rules[facts->missing],
        "missing_range", is_stated ? opr_zarr_json_numbers(facts->missing_range, 2) : json_null(),
        "channels", describe_channels(header, facts),
        "labels", describe_labels(facts),
        "frame_times", facts->frame_times
            ? opr_zarr_json_numbers(facts->frame_times, (size_t)header->frames) : json_null(),
        "times_are_seconds", facts->times_are_seconds);
    // clang-format on
}

// ---- Reading ----

static bool get_numbers(const json_t *list, size_t count, double *values)
{
    bool valid = json_array_size(list) == count;
    for (size_t i = 0; valid && i < count; i++) {
        valid = json_is_number(json_array_get(list, i));
        values[i] = json_number_value(json_array_get(list, i));
    }
    return valid;
}

static bool get_color(const json_t *owner, float rgb[3])
{
    double values[3];
    const bool valid = get_numbers(json_object_get(owner, "color"), 3, values);
    for (int i = 0; valid && i < 3; i++)
        rgb[i] = (float)fmin(fmax(values[i], 0), 1);
    return valid;
}

// `count` for a name that is not among them.
static size_t index_among(const char *name, const char *const *names, size_t count)
{
    size_t index = 0;
    while (index < count && strcmp(name, names[index]) != 0)
        index++;
    return index;
}

static opr_status take_pose(const json_t *rows, opr_volume_params *header, opr_error *err)
{
    if (!rows || json_is_null(rows))
        return OPR_OK;
    double before[16];
    memcpy(before, header->index_to_lps, sizeof before);
    for (size_t i = 0; i < 3; i++) {
        double row[4];
        if (!get_numbers(json_array_get(rows, i), 4, row))
            return opr_zarr_invalid("to_lps", err);
        for (size_t column = 0; column < 4; column++) {
            const double *own = before + 4 * column;
            header->index_to_lps[4 * column + i] =
                row[0] * own[0] + row[1] * own[1] + row[2] * own[2] + row[3] * own[3] + 0.0;
        }
    }
    return OPR_OK;
}

static void take_channels(const json_t *list, opr_volume_params *header)
{
    for (int c = 0; c < header->channels; c++) {
        const json_t *own = json_array_get(list, (size_t)c);
        double window[2];
        if (json_object_get(own, "name") || json_object_get(own, "unit"))
            opr_facts_name_channel(header, c, opr_zarr_text(own, "name"),
                                   opr_zarr_text(own, "unit"));
        if (get_numbers(json_object_get(own, "window"), 2, window))
            opr_facts_set_window(header, c, window[0], window[1]);
        if (c < OPR_MAX_INSTANCES)
            get_color(own, header->channel_colors[c]);
    }
}

static void take_labels(const json_t *list, opr_volume_params *header)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *own = json_array_get(list, i), *number = json_object_get(own, "label");
        const json_int_t channel = json_integer_value(json_object_get(own, "channel"));
        opr_label_facts label = {json_integer_value(number),
                                 .name =
                                     opr_facts_text(header, opr_zarr_text(own, "name"), SIZE_MAX)};
        if (json_is_string(number)) // as the loader leaves the longest integers
            opr_parse_integer(opr_text_string(opr_zarr_string(number)), &label.label);
        label.has_color = get_color(own, label.rgb);
        label.channel = (int)channel;
        if (channel >= 0 && channel < header->channels)
            opr_facts_add_label(header, label);
    }
}

// Names that a later version may add are passed over.
static void take_meaning(const json_t *about, opr_volume_facts *facts)
{
    const size_t orientation =
        index_among(opr_zarr_text(about, "orientation"), orientations, OPR_COUNT(orientations));
    if (orientation < OPR_COUNT(orientations))
        facts->orientation = (opr_orientation)orientation;
    for (opr_content content = OPR_CONTENT_CT; opr_content_name(content); content++)
        if (!strcmp(opr_zarr_text(about, "content"), opr_content_name(content)))
            facts->content = content;
    const json_t *assumed = json_object_get(about, "assumed");
    facts->assumed = assumed ? 0 : facts->assumed;
    for (size_t i = 0; i < json_array_size(assumed); i++) {
        const size_t bit = index_among(opr_zarr_string(json_array_get(assumed, i)), assumptions,
                                       OPR_COUNT(assumptions));
        facts->assumed |= bit < OPR_COUNT(assumptions) ? 1U << bit : 0;
    }
    facts->low_is_bright = json_is_true(json_object_get(about, "low_is_bright"));
}

static opr_status take_missing(const json_t *about, opr_volume_params *header, opr_error *err)
{
    opr_volume_facts *facts = opr_header_facts(header);
    const size_t rule = index_among(opr_zarr_text(about, "missing"), rules, OPR_COUNT(rules));
    if (rule == OPR_COUNT(rules))
        return OPR_OK;
    facts->missing = (opr_missing)rule;
    opr_header_draft(header)->has_missing_rule = true;
    if (rule == OPR_MISSING_STATED &&
        !get_numbers(json_object_get(about, "missing_range"), 2, facts->missing_range))
        return opr_zarr_invalid("missing_range", err);
    return OPR_OK;
}

static opr_status take_times(const json_t *about, opr_volume_params *header, opr_error *err)
{
    const json_t *list = json_object_get(about, "frame_times");
    if (!json_is_array(list))
        return OPR_OK;
    double *times =
        opr_facts_frame_times(header, json_is_true(json_object_get(about, "times_are_seconds")));
    return !times || get_numbers(list, (size_t)header->frames, times)
               ? OPR_OK
               : opr_zarr_invalid("frame_times", err);
}

opr_status opr_zarr_take_facts(const json_t *about, opr_volume_params *header, opr_error *err)
{
    if (json_integer_value(json_object_get(about, "version")) != VERSION)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has an \"" OPR_ZARR_FACTS_KEY
                        "\" attribute of an unknown version; upgrade "
                        "Opalray, or remove that from its zarr.json");
    header->slope = json_number_value(json_object_get(about, "slope"));
    header->intercept = json_number_value(json_object_get(about, "intercept"));
    header->is_rgb = header->channels >= 3 && json_is_true(json_object_get(about, "rgb"));
    take_meaning(about, opr_header_facts(header));
    take_channels(json_object_get(about, "channels"), header);
    take_labels(json_object_get(about, "labels"), header);
    OPR_TRY(take_pose(json_object_get(about, "to_lps"), header, err));
    OPR_TRY(take_missing(about, header, err));
    return take_times(about, header, err);
}
