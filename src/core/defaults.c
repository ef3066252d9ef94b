// The one place that derives a volume's transfer function from what it holds.
#include "base/common.h"
#include "core/automatic.h"
#include "core/volume.h"

// Green and magenta come first, since nearly everyone can tell those apart.
static const double channel_palette[OPR_MAX_INSTANCES][3] = {
    {0.1, 1, 0.2},   {1, 0.15, 0.9}, {0.15, 0.55, 1}, {1, 0.85, 0.1},
    {1, 0.25, 0.15}, {0.1, 1, 1},    {1, 0.55, 0.1},  {0.85, 0.85, 0.85}};

// A file's colours count only if they tell all its channels apart.
static bool has_own_colors(const opr_volume_params *header, int channel)
{
    const int count = opr_kept_channels(header);
    bool usable = channel >= 0 && channel < count;
    for (int i = 0; i < count; i++) {
        const float *a = header->channel_colors[i];
        usable &= a[0] + a[1] + a[2] > 0;
        for (const float(*b)[3] = header->channel_colors; b < header->channel_colors + i; b++)
            usable &= a[0] != (*b)[0] || a[1] != (*b)[1] || a[2] != (*b)[2];
    }
    return usable;
}

static const char *colormap_for(opr_content content)
{
    return content == OPR_CONTENT_PET            ? "hot"
           : content == OPR_CONTENT_DOSE         ? "turbo"
           : content == OPR_CONTENT_VECTOR_FIELD ? "viridis"
                                                 : NULL;
}

static opr_status create(const opr_volume *volume, const opr_default_params *p, opr_transfer **out,
                         opr_error *err)
{
    if (p->content == OPR_CONTENT_LABELS && !p->logarithmic)
        return opr_transfer_for_labels(volume, p->channel, p->frame, p->range, out, err);

    // Nuclear medicine is read in maximum projection, and so is fluorescence.
    const opr_volume_params *header = opr_full_header(volume);
    const bool is_dyed = p->content == OPR_CONTENT_FLUORESCENCE;
    const bool projects = p->content == OPR_CONTENT_PET || p->is_one_of_several;
    opr_ramp_params ramp =
        *opr_ramp_params(.channel = p->channel, .frame = p->frame,
                         .mode = p->mode    ? p->mode
                                 : projects ? OPR_MODE_MAXIMUM
                                            : OPR_MODE_COMPOSITE,
                         .range = {p->range[0], p->range[1]}, .logarithmic = p->logarithmic);
    const bool is_colored = p->is_one_of_several || (is_dyed && has_own_colors(header, p->channel));
    for (int c = 0; c < 3 && is_colored; c++)
        ramp.rgb[c] = has_own_colors(header, p->channel)
                          ? header->channel_colors[p->channel][c]
                          : channel_palette[(unsigned)p->channel % OPR_MAX_INSTANCES][c];
    ramp.colormap = is_colored ? NULL : colormap_for(p->content);
    if (is_colored || ramp.colormap || p->logarithmic || p->range[0] != 0 || p->range[1] != 0 ||
        p->channel == OPR_CHANNEL_RGB ||
        (ramp.mode != OPR_MODE_COMPOSITE && ramp.mode != OPR_MODE_ISO))
        return opr_transfer_create_ramp(volume, &ramp, out, err);
    return opr_transfer_by_histogram(volume, p->channel, p->frame, p->content == OPR_CONTENT_CT,
                                     out, err);
}

opr_status opr_transfer_create_default(const opr_volume *volume, const opr_default_params *params,
                                       opr_transfer **out, opr_error *err)
{
    if (!volume || !out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "opr_transfer_create_default: `volume` or `out` is NULL");
    *out = NULL;
    opr_default_params p;
    OPR_TRY(OPR_STRUCT_IN(opr_default_params, &p, params ? params : opr_default_params(), err));
    if (!p.content)
        OPR_TRY(opr_volume_find_content(volume, p.channel, p.frame, &p.content, err));
    return create(volume, &p, out, err);
}

opr_status opr_transfer_create_automatic(const opr_volume *volume, int channel, int frame,
                                         opr_transfer **out, opr_error *err)
{
    return opr_transfer_create_default(
        volume, opr_default_params(.channel = channel, .frame = frame), out, err);
}
