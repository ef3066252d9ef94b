#include "io/volume/facts.h"

#include <math.h>

enum { MOST_TEXT_BYTES = 200 };

typedef struct opr_facts_block {
    struct opr_facts_block *next;
    max_align_t bytes[];
} block;

opr_volume_params opr_header_start(opr_facts_draft *draft, int scene_format)
{
    const unsigned geometry = OPR_ASSUMED_SPACING | OPR_ASSUMED_SLICE_SPACING | OPR_ASSUMED_PLACE;
    *draft = (opr_facts_draft){.facts = *opr_volume_facts(.assumed = geometry),
                               .scene_format = scene_format};
    return *opr_volume_params(.index_to_lps = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                              .facts = &draft->facts);
}

opr_status opr_facts_draft_check(const opr_facts_draft *draft, opr_error *err)
{
    if (draft->is_out_of_memory)
        return OPR_FAIL(err, OPR_ERR_MEMORY,
                        "out of memory for its names, times or labels; free some");
    return OPR_OK;
}

void opr_facts_draft_release(opr_facts_draft *draft)
{
    while (draft->blocks) {
        block *first = draft->blocks;
        draft->blocks = first->next;
        free(first);
    }
}

void *opr_facts_allocate(opr_volume_params *header, size_t count, size_t size)
{
    opr_facts_draft *draft = opr_header_draft(header);
    size_t bytes = 0;
    const bool overflows = __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2;
    block *added = overflows ? NULL : calloc(1, sizeof *added + bytes);
    draft->is_out_of_memory |= !added;
    if (!added)
        return NULL;
    added->next = draft->blocks;
    draft->blocks = added;
    return added->bytes;
}

const char *opr_facts_text(opr_volume_params *header, const char *text, size_t length)
{
    length = text ? strnlen(text, opr_min(length, 16 * MOST_TEXT_BYTES)) : 0;
    for (; length && (unsigned char)*text <= ' '; length--)
        text++;
    if (length > MOST_TEXT_BYTES) // and not within a character of UTF-8
        for (length = MOST_TEXT_BYTES; length && ((unsigned char)text[length] & 0xc0) == 0x80;)
            length--;
    while (length && (unsigned char)text[length - 1] <= ' ')
        length--;
    char *copy = length ? opr_facts_allocate(header, length + 1, 1) : NULL;
    for (size_t i = 0; copy && i < length; i++) // a terminal would obey control characters
        copy[i] = (unsigned char)text[i] < ' ' || text[i] == 0x7f ? ' ' : text[i];
    return copy;
}

opr_channel_facts *opr_facts_channel(opr_volume_params *header, int64_t channel)
{
    opr_volume_facts *facts = opr_header_facts(header);
    const int count = header->channels ? header->channels : 1;
    if (channel < 0 || channel >= count)
        return NULL;
    if (!facts->channels)
        facts->channels = opr_facts_allocate(header, (size_t)count, sizeof *facts->channels);
    return facts->channels ? (opr_channel_facts *)(uintptr_t)facts->channels + channel : NULL;
}

double *opr_facts_frame_times(opr_volume_params *header, bool are_seconds)
{
    opr_volume_facts *facts = opr_header_facts(header);
    double *times =
        opr_facts_allocate(header, (size_t)(header->frames ? header->frames : 1), sizeof *times);
    facts->frame_times = times;
    facts->times_are_seconds = are_seconds;
    return times;
}

void opr_facts_set_time_step(opr_volume_params *header, double first, double step, bool are_seconds)
{
    const bool has_times = header->frames > 1 && step > 0 && fabs(first) + step < 1e30;
    double *times = has_times ? opr_facts_frame_times(header, are_seconds) : NULL;
    for (int frame = 0; times && frame < header->frames; frame++)
        times[frame] = first + frame * step;
}

void opr_facts_name_channel(opr_volume_params *header, int64_t channel, const char *name,
                            const char *unit)
{
    opr_channel_facts *facts = opr_facts_channel(header, channel);
    if (facts && name)
        facts->name = opr_facts_text(header, name, SIZE_MAX);
    if (facts && unit)
        facts->unit = opr_facts_text(header, unit, SIZE_MAX);
}

void opr_facts_set_window(opr_volume_params *header, int64_t channel, double low, double high)
{
    opr_channel_facts *facts = low < high ? opr_facts_channel(header, channel) : NULL;
    if (facts) {
        facts->window[0] = low;
        facts->window[1] = high;
    }
}

void opr_facts_add_label(opr_volume_params *header, opr_label_facts label)
{
    opr_facts_draft *draft = opr_header_draft(header);
    opr_volume_facts *facts = &draft->facts;
    if (facts->label_count == draft->label_capacity) {
        const size_t capacity = 2 * draft->label_capacity + 16;
        opr_label_facts *grown = opr_facts_allocate(header, capacity, sizeof label);
        if (!grown)
            return;
        if (facts->label_count)
            memcpy(grown, facts->labels, facts->label_count * sizeof label);
        facts->labels = grown;
        draft->label_capacity = capacity;
    }
    ((opr_label_facts *)(uintptr_t)facts->labels)[facts->label_count++] = label;
}

void opr_facts_set_missing_stored(opr_volume_params *header, double first, double last)
{
    opr_volume_facts *facts = opr_header_facts(header);
    const double slope = header->slope != 0 ? header->slope : 1;
    const double a = slope * first + header->intercept, b = slope * last + header->intercept;
    if (isnan(a) || isnan(b)) // those are missing anyway
        return;
    facts->missing = OPR_MISSING_STATED;
    facts->missing_range[0] = fmin(a, b);
    facts->missing_range[1] = fmax(a, b);
}
