#include "document/slice_window.h"

#include "base/common.h"

const ct_window ct_windows[CT_WINDOWS] = {{"soft", 400, 40},    {"liver", 150, 60},
                                          {"lung", 1500, -600}, {"bone", 1800, 400},
                                          {"brain", 80, 40},    {"angio", 700, 200}};

bool slices_use_window(const document_volume *item, bool is_overlay)
{
    const volume_settings *settings = &item->settings;
    if (item->channels.numbers[0] == OPR_CHANNEL_RGB)
        return true;
    return !document_volume_has_ramp(item) && !property_shows_labels(&item->base->recipe) &&
           (!is_overlay || settings->slice_window ||
            settings->slice_range[0] < settings->slice_range[1]);
}

// As a colour map is fitted: between percentiles, and across the time points.
opr_status slice_window_load(document_volume *item, opr_error *err)
{
    if (item->fitted_greys[0] < item->fitted_greys[1] || !slices_use_window(item, false))
        return OPR_OK;
    opr_transfer *ramp = NULL;
    OPR_TRY(opr_transfer_create_ramp(item->volume,
                                     opr_ramp_params(.channel = item->channels.numbers[0],
                                                     .frame = item->settings.fit_frame,
                                                     .colormap = "grey"),
                                     &ramp, err));
    const opr_transfer_params *fitted = opr_transfer_describe(ramp);
    item->fitted_greys[0] = fitted->color[0].value;
    item->fitted_greys[1] = fitted->color[fitted->color_count - 1].value;
    opr_transfer_destroy(&ramp);
    return OPR_OK;
}

void slice_window_of(const document_volume *item, int place, double range[2])
{
    const double *set = item->settings.slice_range, *found = item->fitted_greys;
    const opr_channel_facts *channels = opr_volume_describe(item->volume)->channels;
    const int channel = item->channels.numbers[place];
    if (channels && channel >= 0 && channels[channel].window[0] < channels[channel].window[1])
        found = channels[channel].window;
    memcpy(range, set[0] < set[1] ? set : found, 2 * sizeof *range);
    const bool is_bare_ct = item->content == OPR_CONTENT_CT && found == item->fitted_greys;
    const int number = item->settings.slice_window ? item->settings.slice_window : is_bare_ct;
    if (number && !(set[0] < set[1])) {
        const ct_window *named = &ct_windows[number - 1];
        range[0] = named->level - named->width / 2;
        range[1] = named->level + named->width / 2;
    }
}
