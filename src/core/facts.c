#include "core/facts.h"

#include "base/common.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LABELS = 1 << 24 };

static const struct {
    const char *name;
    double mm;
} units[] = {{NULL, 1}, {"km", 1e6},  {"m", 1e3},   {"cm", 10},
             {"mm", 1}, {"um", 1e-3}, {"nm", 1e-6}, {"A", 1e-7}};

const char *opr_unit_name(opr_unit unit)
{
    return (size_t)unit < OPR_COUNT(units) ? units[unit].name : NULL;
}

double opr_unit_length_mm(opr_unit unit)
{
    return (size_t)unit < OPR_COUNT(units) ? units[unit].mm : 1;
}

const char *opr_content_name(opr_content content)
{
    static const char *const names[] = {NULL,           "ct",        "mr",           "pet",
                                        "dose",         "labels",    "fluorescence", "scalar field",
                                        "vector field", "photograph"};
    return (size_t)content < OPR_COUNT(names) ? names[content] : NULL;
}

// The header's fields are documented as LPS millimetres, so whoever sets one states that much.
static opr_volume_facts implied_by(const opr_volume_params *header)
{
    bool has_matrix = false, has_spacing = false;
    for (int i = 0; i < 16; i++)
        has_matrix |= header->index_to_lps[i] != 0;
    for (int axis = 0; axis < 3; axis++)
        has_spacing |= header->spacing_mm[axis] != 0;
    const unsigned no_spacing = OPR_ASSUMED_SPACING | OPR_ASSUMED_SLICE_SPACING;
    return *opr_volume_facts(.unit = has_matrix || has_spacing ? OPR_UNIT_MM : OPR_UNIT_NONE,
                             .orientation =
                                 has_matrix ? OPR_ORIENTATION_ANATOMICAL : OPR_ORIENTATION_PLAIN,
                             .assumed = has_matrix
                                            ? 0
                                            : OPR_ASSUMED_PLACE | (has_spacing ? 0 : no_spacing));
}

static opr_status check(const opr_volume_params *header, const opr_volume_facts *facts,
                        opr_error *err)
{
    if ((unsigned)facts->unit > OPR_UNIT_ANGSTROM ||
        (unsigned)facts->orientation > OPR_ORIENTATION_PICTURES ||
        (unsigned)facts->content > OPR_CONTENT_PHOTOGRAPH ||
        (unsigned)facts->missing > OPR_MISSING_DETECT)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the volume's unit, orientation, content or rule for missing values is "
                        "unknown; use the enumerators of facts.h");
    if (facts->missing == OPR_MISSING_STATED &&
        !(facts->missing_range[0] <= facts->missing_range[1]))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the missing values run from %g to %g; give two numbers, the lower first",
                        facts->missing_range[0], facts->missing_range[1]);
    if (facts->label_count > MOST_LABELS || (facts->label_count && !facts->labels))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "%zu labels were named; pass an array of at most %d",
                        facts->label_count, MOST_LABELS);
    for (int frame = 0; facts->frame_times && frame < header->frames; frame++)
        if (!isfinite(facts->frame_times[frame]))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "the time of frame %d is not finite; correct it, or give no times",
                            frame);
    return OPR_OK;
}

// Hands out the parts of one allocation. While `base` is NULL it only adds up their sizes.
typedef struct arena {
    char *base;
    size_t used;
} arena;

static void *put(arena *to, const void *bytes, size_t size)
{
    if (!bytes)
        return NULL;
    void *copy = to->base ? memcpy(to->base + to->used, bytes, size) : NULL;
    to->used += (size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    return copy;
}

static const char *put_text(arena *to, const char *text)
{
    return text && *text ? put(to, text, strlen(text) + 1) : NULL;
}

static void put_all(arena *to, const opr_volume_params *header, const opr_volume_facts *from)
{
    opr_volume_facts *copy = put(to, from, sizeof *from), facts = *from;
    opr_channel_facts *channels =
        put(to, from->channels, (size_t)header->channels * sizeof *channels);
    for (int c = 0; from->channels && c < header->channels; c++) {
        opr_channel_facts channel = from->channels[c];
        channel.name = put_text(to, channel.name);
        channel.unit = put_text(to, channel.unit);
        if (!isfinite(channel.window[1] - channel.window[0]))
            channel.window[0] = channel.window[1] = 0;
        if (channels)
            channels[c] = channel;
    }
    opr_label_facts *labels = put(to, from->labels, from->label_count * sizeof *labels);
    for (size_t i = 0; i < from->label_count; i++) {
        opr_label_facts label = from->labels[i];
        label.name = put_text(to, label.name);
        for (int c = 0; c < 3; c++)
            label.rgb[c] = fminf(fmaxf(label.rgb[c], 0), 1);
        if (labels)
            labels[i] = label;
    }
    facts.channels = channels;
    facts.labels = labels;
    facts.frame_times = put(to, from->frame_times, (size_t)header->frames * sizeof(double));
    facts.description = put_text(to, from->description);
    facts.patient = put_text(to, from->patient);
    facts.date = put_text(to, from->date);
    if (copy)
        *copy = facts;
}

opr_status opr_facts_copy(const opr_volume_params *header, opr_volume_facts **out, opr_error *err)
{
    opr_volume_facts facts = implied_by(header);
    if (header->facts)
        OPR_TRY(OPR_STRUCT_IN(opr_volume_facts, &facts, header->facts, err));
    OPR_TRY(check(header, &facts, err));
    arena measured = {0};
    put_all(&measured, header, &facts);
    *out = malloc(measured.used);
    if (!*out)
        return opr_fail_memory(err, measured.used, "a volume's facts");
    put_all(&(arena){.base = (char *)*out}, header, &facts);
    return OPR_OK;
}
