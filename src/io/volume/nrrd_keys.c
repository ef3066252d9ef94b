#include "io/volume/nrrd_keys.h"

enum { MOST_SEGMENTS = 1 << 16 };

// Takes the next line of the header that has a colon.
static bool next_pair(opr_text *text, opr_text *key, opr_text *value)
{
    while (opr_text_line(text, value) && opr_text_size(*value))
        if (opr_text_split(value, ':', key)) {
            opr_text_skip(value, "=");
            *value = opr_text_trim(*value);
            return true;
        }
    return false;
}

bool opr_nrrd_lists_frames(opr_text text, unsigned axis)
{
    char index_type[32];
    snprintf(index_type, sizeof index_type, "axis %u index type", axis);
    for (opr_text key, value; next_pair(&text, &key, &value);)
        if (opr_text_is(key, index_type) || opr_text_is(key, "MultiVolume.NumberOfFrames") ||
            (opr_text_is(key, "modality") && opr_text_is(value, "DWMRI")))
            return true;
    return false;
}

// The list is separated by spaces or commas. Frames that are merely counted have no times.
static void take_times(opr_text list, double seconds, opr_volume_params *header)
{
    double *times = opr_facts_frame_times(header, seconds > 0);
    const char separator = opr_text_contains(list, ",") ? ',' : ' ';
    bool is_valid = times != NULL, only_counts = seconds == 0;
    for (int frame = 0; frame < header->frames && is_valid; frame++) {
        opr_text word;
        opr_text_split(&list, separator, &word);
        is_valid =
            opr_parse_double(opr_text_trim(word), &times[frame]) && fabs(times[frame]) < 1e30;
        only_counts &= times[frame] == frame;
        times[frame] *= seconds > 0 ? seconds : 1;
    }
    if (!is_valid || only_counts)
        opr_header_facts(header)->frame_times = NULL;
}

static void take_segment_key(opr_text key, opr_text value, opr_label_facts *segment,
                             opr_volume_params *header)
{
    int64_t number = 0;
    if (opr_text_is(key, "Name"))
        segment->name = opr_facts_text(header, value.at, opr_text_size(value));
    if (opr_text_is(key, "LabelValue") && opr_parse_integer(value, &number))
        segment->label = number;
    if (opr_text_is(key, "Layer") && opr_parse_integer(value, &number) && number >= 0 &&
        number < header->channels)
        segment->channel = (int)number;
    opr_text word;
    double level = 0;
    for (int c = 0; c < 3 && opr_text_is(key, "Color") && opr_text_word(&value, &word) &&
                    opr_parse_double(word, &level);
         c++) {
        segment->rgb[c] = (float)fmin(fmax(level, 0), 1);
        segment->has_color = c == 2;
    }
}

// Keys are like Segment12_Name. Older files have a layer for each segment, with the value 1.
static void take_segment(opr_text key, opr_text value, opr_volume_params *header)
{
    opr_volume_facts *facts = opr_header_facts(header);
    opr_text digits;
    int64_t index = 0;
    if (!opr_text_split(&key, '_', &digits) || !opr_parse_integer(digits, &index) || index < 0 ||
        index >= MOST_SEGMENTS)
        return;
    for (int64_t i = (int64_t)facts->label_count; i <= index; i++)
        opr_facts_add_label(
            header, (opr_label_facts){.label = 1, .channel = i < header->channels ? (int)i : 0});
    if ((size_t)index < facts->label_count)
        take_segment_key(key, value, (opr_label_facts *)(uintptr_t)facts->labels + index, header);
    facts->content = OPR_CONTENT_LABELS;
    header->is_rgb = false;
}

void opr_nrrd_take_keys(opr_text text, opr_volume_params *header)
{
    opr_text times = {0};
    double seconds = 0;
    for (opr_text key, value; next_pair(&text, &key, &value);) {
        opr_channel_facts *channel =
            opr_text_is(key, "sample units") ? opr_facts_channel(header, 0) : NULL;
        if (channel)
            channel->unit = opr_facts_text(header, value.at, opr_text_size(value));
        else if (opr_text_is(key, "MultiVolume.FrameLabels") ||
                 opr_text_drop(&key, " index values"))
            times = value;
        else if (opr_text_is(key, "MultiVolume.FrameIdentifyingDICOMTagUnits"))
            seconds = opr_unit_seconds(value);
        else if (!opr_is_for_format_1(header) && opr_text_skip(&key, "Segment"))
            take_segment(key, value, header);
    }
    if (times.at && header->frames > 1)
        take_times(times, seconds, header);
}
