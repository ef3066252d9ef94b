#include "io/volume/correct.h"

#include "base/vector.h"
#include "io/volume/adapt.h"

static const unsigned spacing_bits = OPR_ASSUMED_SPACING | OPR_ASSUMED_SLICE_SPACING;

// ---- Axes ----

// Lists the file's axes, slowest first. A z of one slice counts only if there is a letter for it.
static void list_axes(opr_volume_params *header, size_t wanted, char axes[6])
{
    const char *own = opr_header_draft(header)->axes;
    if (*own)
        memcpy(axes, own, 6);
    else
        snprintf(axes, 6, "%s%szyx", header->frames > 1 ? "t" : "",
                 header->channels > 1 ? "c" : "");
    char *z = strchr(axes, 'z');
    if (z && header->size[2] == 1 && strlen(axes) > wanted)
        memmove(z, z + 1, strlen(z));
}

static bool keeps_letter(const char *from, const char *to, char letter)
{
    return strcspn(from, (char[]){letter, '\0'}) == strcspn(to, (char[]){letter, '\0'});
}

opr_status opr_correct_axes(opr_volume_params *header, const opr_open_params *params,
                            opr_error *err)
{
    char own[6];
    const char *wanted = params->axes;
    list_axes(header, strlen(wanted), own);
    if (strlen(own) != strlen(wanted))
        return OPR_FAIL(
            err, OPR_ERR_ARGUMENT,
            "has %zu axes (taken as %s), but \"%s\" names %zu; give one letter for each",
            strlen(own), own, wanted, strlen(wanted));
    const int frames = header->frames;
    const opr_volume_facts *facts = opr_header_facts(header);
    const double step =
        facts->frame_times && frames > 1 ? facts->frame_times[1] - facts->frame_times[0] : 0;
    OPR_TRY(opr_adapt_axes(header, own, wanted, &params->progress, err));

    opr_volume_facts *changed = opr_header_facts(header);
    changed->assumed &= ~(unsigned)OPR_ASSUMED_AXES;
    if (!keeps_letter(own, wanted, 't')) {
        changed->frame_times = NULL;
        opr_facts_set_time_step(header, 0, step, facts->times_are_seconds);
    }
    if (!keeps_letter(own, wanted, 'c')) {
        changed->channels = NULL;
        header->is_rgb = false;
        memset(header->channel_colors, 0, sizeof header->channel_colors);
        if (changed->content != OPR_CONTENT_LABELS)
            changed->content = OPR_CONTENT_UNKNOWN;
    }
    return OPR_OK;
}

// ---- Geometry ----

static void set_spacing(double *matrix, int axis, double spacing)
{
    double *column = matrix + 4 * axis;
    const double length = length_of(column);
    for (int row = 0; row < 3 && length > 0; row++)
        column[row] = column[row] / length * spacing;
}

// An axis without a spacing takes that of the first which has one, since 1 may be a million times
// too long beside it.
static void complete_spacing(opr_volume_params *header)
{
    const bool *stated = opr_header_draft(header)->has_spacing;
    const int model = stated[0] ? 0 : stated[1] ? 1 : 2;
    for (int axis = 0; axis < 3 && stated[model]; axis++)
        if (!stated[axis])
            set_spacing(header->index_to_lps, axis, length_of(header->index_to_lps + 4 * model));
}

static void correct_lengths(opr_volume_params *header, const opr_open_params *params)
{
    opr_facts_draft *draft = opr_header_draft(header);
    opr_volume_facts *facts = &draft->facts;
    const double unit = opr_unit_length_mm(params->unit), *spacing = params->spacing_mm;
    if (params->unit) {
        const double gain =
            unit / (draft->unit_mm > 0 ? draft->unit_mm : opr_unit_length_mm(facts->unit));
        opr_header_scale_world(header, gain, gain, gain);
        facts->unit = params->unit;
        facts->assumed &= ~(unsigned)OPR_ASSUMED_UNIT;
    }
    for (int axis = 0; axis < 3; axis++)
        if (spacing[axis] > 0) {
            set_spacing(header->index_to_lps, axis, spacing[axis] * unit);
            facts->unit = facts->unit ? facts->unit : OPR_UNIT_MM;
            facts->assumed &=
                ~(unsigned)(axis == 2 ? OPR_ASSUMED_SLICE_SPACING : OPR_ASSUMED_SPACING);
        }
}

static bool take_grid(opr_volume_params *header, const opr_volume *volume)
{
    const opr_volume_params *model = opr_volume_header(volume);
    opr_volume_facts *facts = opr_header_facts(header);
    const unsigned none = OPR_ASSUMED_SPACING | OPR_ASSUMED_PLACE;
    if (!model || (facts->assumed & none) != none ||
        memcmp(header->size, model->size, sizeof model->size))
        return false;
    memcpy(header->index_to_lps, model->index_to_lps, sizeof header->index_to_lps);
    facts->unit = opr_volume_describe(volume)->unit;
    facts->orientation = opr_volume_describe(volume)->orientation;
    facts->assumed |= spacing_bits;
    return true;
}

// A scene of format 1 was saved with the view and the transfer function that a volume gets when
// nothing is known of it.
static void forget_for_format_1(opr_volume_params *header)
{
    opr_volume_facts *facts = opr_header_facts(header);
    if (facts->orientation == OPR_ORIENTATION_PICTURES)
        facts->orientation = OPR_ORIENTATION_PLAIN;
    facts->content = OPR_CONTENT_UNKNOWN;
    facts->low_is_bright = false;
    facts->label_count = 0;
}

void opr_correct_header(opr_volume_params *header, const opr_open_params *params)
{
    if (opr_is_for_format_1(header))
        forget_for_format_1(header);
    else
        complete_spacing(header);
    if (opr_is_for_format_1(header) || !take_grid(header, params->grid_of))
        correct_lengths(header, params);

    opr_volume_facts *facts = opr_header_facts(header);
    if (header->is_rgb && !facts->content)
        facts->content = OPR_CONTENT_PHOTOGRAPH;
    if (params->sets_missing) {
        facts->missing = params->missing;
        facts->missing_range[0] = facts->missing_range[1] = params->missing_value;
    } else if (!facts->missing && !opr_header_draft(header)->has_missing_rule &&
               opr_type_is_real(header->type)) {
        facts->missing = OPR_MISSING_DETECT;
    }
}
