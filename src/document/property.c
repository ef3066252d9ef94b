#include "document/property.h"

#include "base/common.h"
#include "base/vector.h"
#include "document/channel_style.h"
#include "document/shared.h"
#include "document/texts.h"

// Green and magenta come first, since nearly everyone can tell those apart.
static const double channel_palette[OPR_MAX_INSTANCES][3] = {
    {0.1, 1, 0.2},   {1, 0.15, 0.9}, {0.15, 0.55, 1}, {1, 0.85, 0.1},
    {1, 0.25, 0.15}, {0.1, 1, 1},    {1, 0.55, 0.1},  {0.85, 0.85, 0.85}};

static bool has_color(const property_source *source)
{
    return source->color[0] + source->color[1] + source->color[2] > 0;
}

bool property_has_source(const property_source *source)
{
    return source->file || source->preset || source->colormap || has_color(source);
}

bool property_is_chosen(const volume_settings *settings)
{
    return property_has_source(&settings->property) || settings->logarithmic ||
           settings->range[0] < settings->range[1];
}

// 0 leaves it to the base function.
static opr_mode mode_of(const volume_settings *settings)
{
    return settings->mode || !settings->surfaces.count ? settings->mode : OPR_MODE_ISO;
}

static void destroy(void *object)
{
    transfer_set *self = object;
    for (int i = 0; i < OPR_MAX_INSTANCES; i++)
        opr_transfer_destroy(&self->of[i]);
}

// Hands a set to the caller if all of it could be made.
static opr_status finish(transfer_set *made, opr_status status, transfer_set **out)
{
    if (status == OPR_OK)
        *out = made;
    else
        shared_drop(made);
    return status;
}

// ---- The base functions ----

// A file's colours count only if they tell all its channels apart.
static void find_channel_color(const opr_volume_params *header, int channel, double rgb[3])
{
    const int count = header->channels < OPR_MAX_INSTANCES ? header->channels : OPR_MAX_INSTANCES;
    bool usable = channel < count;
    for (int i = 0; i < count; i++) {
        const float *a = header->channel_colors[i];
        usable &= a[0] + a[1] + a[2] > 0;
        for (const float(*b)[3] = header->channel_colors; b < header->channel_colors + i; b++)
            usable &= a[0] != (*b)[0] || a[1] != (*b)[1] || a[2] != (*b)[2];
    }
    for (int i = 0; i < 3; i++)
        rgb[i] = usable ? header->channel_colors[channel][i]
                        : channel_palette[channel % OPR_MAX_INSTANCES][i];
}

static opr_status make_base(const transfer_recipe *recipe, const opr_volume *volume, int channel,
                            opr_transfer **out, opr_error *err)
{
    const property_source *source = &recipe->source;
    if (source->file)
        return opr_transfer_load(source->file, volume, channel, out, err);
    if (source->preset)
        return opr_transfer_create_preset(source->preset, volume, channel, out, err);
    const opr_mode mode = recipe->fitted_mode;
    const bool is_plain = !property_has_source(source) && !recipe->logarithmic &&
                          !(recipe->range[0] < recipe->range[1]);
    const bool is_projection = mode != OPR_MODE_COMPOSITE && mode != OPR_MODE_ISO;
    if (is_plain && !is_projection && recipe->channels.count == 1 && channel != OPR_CHANNEL_RGB)
        return opr_transfer_create_automatic(volume, channel, recipe->frame, out, err);
    opr_ramp_params *ramp =
        opr_ramp_params(.channel = channel, .frame = recipe->frame, .mode = mode,
                        .colormap = source->colormap, .logarithmic = recipe->logarithmic,
                        .range = {recipe->range[0], recipe->range[1]});
    if (has_color(source) || recipe->channels.count == 1)
        memcpy(ramp->rgb, source->color, sizeof ramp->rgb);
    else
        find_channel_color(opr_volume_header(volume), channel, ramp->rgb);
    return opr_transfer_create_ramp(volume, ramp, out, err);
}

static transfer_recipe recipe_for(const channel_choice *channels, const volume_settings *settings)
{
    transfer_recipe recipe = {.channels = *channels, .source = settings->property};
    if (recipe.source.file || recipe.source.preset)
        return recipe;
    memcpy(recipe.range, settings->range, sizeof recipe.range);
    recipe.logarithmic = settings->logarithmic;
    recipe.frame = settings->fit_frame == FIT_PRESENT_FRAME ? settings->frame : settings->fit_frame;
    // Several channels open in the projection that microscopists know, unless they are to be lit.
    const bool projects = channels->count > 1 && settings->lighting <= OPR_LIGHTING_OFF;
    recipe.fitted_mode = mode_of(settings) ? mode_of(settings)
                         : projects        ? OPR_MODE_MAXIMUM
                                           : OPR_MODE_COMPOSITE;
    return recipe;
}

static bool is_same_recipe(const transfer_recipe *a, const transfer_recipe *b)
{
    const property_source *x = &a->source, *y = &b->source;
    return memcmp(&a->channels, &b->channels, sizeof a->channels) == 0 &&
           is_same_text(x->file, y->file) && is_same_text(x->preset, y->preset) &&
           is_same_text(x->colormap, y->colormap) && distance_between(x->color, y->color) == 0 &&
           a->range[0] == b->range[0] && a->range[1] == b->range[1] &&
           a->logarithmic == b->logarithmic && a->frame == b->frame &&
           a->fitted_mode == b->fitted_mode;
}

opr_status property_load_base(transfer_set *older, const opr_volume *volume,
                              const channel_choice *channels, const volume_settings *settings,
                              transfer_set **out, opr_error *err)
{
    const transfer_recipe recipe = recipe_for(channels, settings);
    if (older && is_same_recipe(&older->recipe, &recipe))
        return finish(shared_hold(older), OPR_OK, out);
    transfer_set *made = shared_create(sizeof *made, destroy);
    if (!made)
        return opr_fail_memory(err, sizeof *made, "transfer functions");
    made->recipe = recipe;
    opr_status status = OPR_OK;
    for (int i = 0; i < channels->count && status == OPR_OK; i++)
        status = make_base(&recipe, volume, channels->numbers[i], &made->of[i], err);
    return finish(made, status, out);
}

// ---- Edits ----

static opr_status apply_edits(const opr_transfer *base, const volume_settings *settings,
                              int channel, opr_transfer **out, opr_error *err)
{
    opr_transfer_params params = *opr_transfer_describe(base);
    params.mode = mode_of(settings) ? mode_of(settings) : params.mode;
    params.lighting = settings->lighting ? settings->lighting : params.lighting;
    params.sampling = settings->sampling ? settings->sampling : params.sampling;
    if (settings->opacity_unit_mm > 0)
        params.opacity_unit_mm = settings->opacity_unit_mm;
    opr_isosurface surfaces[OPR_MAX_ISOSURFACES];
    for (int i = 0; i < settings->surfaces.count; i++) {
        const isosurface *surface = &settings->surfaces.items[i];
        surfaces[i] = (opr_isosurface){surface->value,
                                       surface->opacity.is_set ? 1 - surface->opacity.value : 0};
        params.isosurfaces = surfaces;
        params.isosurface_count = (size_t)i + 1;
    }
    return style_channel(&settings->channels, channel, params, out, err);
}

opr_status property_apply_edits(const transfer_set *base, const volume_settings *settings,
                                transfer_set **out, opr_error *err)
{
    transfer_set *made = shared_create(sizeof *made, destroy);
    if (!made)
        return opr_fail_memory(err, sizeof *made, "transfer functions");
    const channel_choice *channels = &base->recipe.channels;
    made->recipe = base->recipe;
    opr_status status = OPR_OK;
    for (int i = 0; i < channels->count && status == OPR_OK; i++)
        status = apply_edits(base->of[i], settings, channels->numbers[i], &made->of[i], err);
    return finish(made, status, out);
}
