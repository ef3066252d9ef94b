#include "document/property.h"

#include "base/common.h"
#include "base/vector.h"
#include "document/channel_style.h"
#include "document/overlay.h"
#include "document/shared.h"
#include "document/texts.h"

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
    for (int i = 0; i < OPR_MAX_INSTANCES; i++) {
        opr_transfer_destroy(&self->of[i]);
        opr_transfer_destroy(&self->through[i][0]);
        opr_transfer_destroy(&self->through[i][1]);
    }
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

bool property_shows_labels(const transfer_recipe *recipe)
{
    if (recipe->source.preset)
        return strcmp(recipe->source.preset, "labels") == 0;
    return recipe->content == OPR_CONTENT_LABELS && !property_has_source(&recipe->source) &&
           !recipe->logarithmic;
}

static opr_status make_base(const transfer_recipe *recipe, const opr_volume *volume, int channel,
                            opr_transfer **out, opr_error *err)
{
    const property_source *source = &recipe->source;
    const double *range = recipe->range;
    if (source->file)
        return opr_transfer_load(source->file, volume, channel, out, err);
    if (source->preset && !property_shows_labels(recipe))
        return opr_transfer_create_preset(source->preset, volume, channel, out, err);
    if (source->colormap || has_color(source)) {
        const bool projects = recipe->channels.count > 1;
        opr_ramp_params *ramp =
            opr_ramp_params(.channel = channel, .frame = recipe->frame,
                            .mode = !recipe->mode && projects ? OPR_MODE_MAXIMUM : recipe->mode,
                            .colormap = source->colormap, .logarithmic = recipe->logarithmic,
                            .range = {range[0], range[1]});
        memcpy(ramp->rgb, source->color, sizeof ramp->rgb);
        return opr_transfer_create_ramp(volume, ramp, out, err);
    }
    return opr_transfer_create_default(
        volume,
        opr_default_params(.channel = channel, .frame = recipe->frame,
                           .content = source->preset ? OPR_CONTENT_LABELS : recipe->content,
                           .mode = recipe->mode, .range = {range[0], range[1]},
                           .logarithmic = recipe->logarithmic,
                           .is_one_of_several = recipe->channels.count > 1),
        out, err);
}

static transfer_recipe recipe_for(const channel_choice *channels, opr_content content,
                                  const volume_settings *settings)
{
    transfer_recipe recipe = {.channels = *channels, .source = settings->property};
    recipe.is_fitted = !recipe.source.file && !recipe.source.preset;
    if (!recipe.is_fitted && !property_shows_labels(&recipe))
        return recipe;
    memcpy(recipe.range, settings->range, sizeof recipe.range);
    recipe.logarithmic = settings->logarithmic;
    recipe.frame = settings->fit_frame;
    recipe.content = content;
    // A projection cannot be lit.
    recipe.mode = mode_of(settings) || settings->lighting <= OPR_LIGHTING_OFF ? mode_of(settings)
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
           a->logarithmic == b->logarithmic && a->frame == b->frame && a->mode == b->mode &&
           a->content == b->content;
}

opr_status property_load_base(transfer_set *older, const opr_volume *volume,
                              const channel_choice *channels, opr_content content,
                              const volume_settings *settings, transfer_set **out, opr_error *err)
{
    const transfer_recipe recipe = recipe_for(channels, content, settings);
    if (older && is_same_recipe(&older->recipe, &recipe))
        return finish(shared_hold(older), OPR_OK, out);
    transfer_set *made = shared_create(sizeof *made, destroy);
    if (!made)
        return opr_fail_memory(err, sizeof *made, "transfer functions");
    made->recipe = recipe;
    opr_status status = OPR_OK;
    for (int i = 0; i < channels->count && status == OPR_OK; i++)
        status = make_base(&recipe, volume, channels->numbers[i], &made->of[i], err);
    for (int i = 0; i < channels->count && status == OPR_OK && property_shows_labels(&recipe);
         i++) {
        const opr_transfer_params *base = opr_transfer_describe(made->of[i]);
        made->needs_label_map |=
            channels->count == 1 && base->color[base->color_count - 1].value > OPR_MAX_TABLE_LABEL;
        label_census_take(volume, channels->numbers[i], &made->labels[i]);
    }
    return finish(made, status, out);
}

// ---- Edits ----

bool property_needs_label_map(const transfer_set *base, const volume_settings *settings)
{
    const label_settings *labels = &settings->labels;
    return base->needs_label_map ||
           (property_shows_labels(&base->recipe) && base->recipe.channels.count == 1 &&
            (labels->hidden || labels->only || labels->colors.count));
}

bool property_has_edge(const transfer_set *set, int place, const volume_settings *settings)
{
    const bool has_range =
        settings->range[0] < settings->range[1] ||
        CHANNEL_FIND(&settings->channels.ranges, set->recipe.channels.numbers[place]);
    return settings->threshold > 0 || property_shows_labels(&set->recipe) ||
           (has_range && set->recipe.is_fitted &&
            !function_shows_low(opr_transfer_describe(set->of[place])));
}

static opr_status apply_edits(const transfer_set *base, int place, const opr_volume *volume,
                              int frame, const volume_settings *settings, opr_transfer **out,
                              opr_error *err)
{
    const int channel = base->recipe.channels.numbers[place];
    opr_transfer_params params = *opr_transfer_describe(base->of[place]);
    // A ramp has the mode already, turned around if low values are the bright ones.
    const bool has_mode = base->recipe.is_fitted && params.mode != OPR_MODE_COMPOSITE;
    params.mode = mode_of(settings) && !has_mode ? mode_of(settings) : params.mode;
    params.lighting = settings->lighting ? settings->lighting : params.lighting;
    params.sampling = settings->sampling ? settings->sampling : params.sampling;
    if (settings->opacity_unit_mm > 0)
        params.opacity_unit_mm = settings->opacity_unit_mm;
    if (property_needs_label_map(base, settings) && !settings->labels.source.file)
        params.color_count = 0; // white, so that the map's colours show as they are
    opr_isosurface surfaces[OPR_MAX_ISOSURFACES];
    for (int i = 0; i < settings->surfaces.count; i++) {
        const isosurface *surface = &settings->surfaces.items[i];
        surfaces[i] = (opr_isosurface){surface->value,
                                       surface->opacity.is_set ? 1 - surface->opacity.value : 0};
        params.isosurfaces = surfaces;
        params.isosurface_count = (size_t)i + 1;
    }
    double background = 0;
    if (params.mode == OPR_MODE_ISO && settings->source.format != 1) {
        OPR_TRY(opr_volume_find_background(volume, channel, frame, &background, err));
        params.iso_background = &background;
    }
    // A file or preset has values of its own, which a range stretches.
    const bool stretches =
        settings->range[0] < settings->range[1] && !(base->recipe.range[0] < base->recipe.range[1]);
    return style_channel(&settings->channels, channel, stretches ? settings->range : NULL, params,
                         out, err);
}

static opr_status apply_threshold(double threshold, opr_transfer **transfer, opr_error *err)
{
    opr_transfer *before = *transfer;
    const opr_status status = threshold_function(before, threshold, transfer, err);
    opr_transfer_destroy(&before);
    return status;
}

// By default only for a colour map or a thresholded one, whose mode is left open. A scene of
// format 1 had none.
static opr_status add_see_through(transfer_set *self, int place, const volume_settings *settings,
                                  opr_error *err)
{
    const opr_transfer_params *own = opr_transfer_describe(self->of[place]);
    const opr_content content = self->recipe.content;
    const bool has_map = settings->property.colormap || settings->threshold > 0 ||
                         (self->recipe.is_fitted && !property_has_source(&settings->property) &&
                          (content == OPR_CONTENT_PET || content == OPR_CONTENT_DOSE));
    overlay_style style = {property_has_edge(self, place, settings), settings->see_through.value,
                           0};
    if (!settings->see_through.is_set && has_map && !mode_of(settings) &&
        settings->source.format != 1)
        style.strength = SEE_THROUGH_BY_DEFAULT;
    for (int side = 0; side < 2 && style.strength > 0; side++) {
        style.mode = side ? OPR_MODE_MINIMUM : OPR_MODE_MAXIMUM;
        if (side ? function_shows_low(own) : function_shows_high(own) || !function_shows_low(own))
            OPR_TRY(overlay_function(self->of[place], style, &self->through[place][side], err));
    }
    return OPR_OK;
}

opr_status property_apply_edits(const transfer_set *base, const opr_volume *volume, int frame,
                                const volume_settings *settings, transfer_set **out, opr_error *err)
{
    transfer_set *made = shared_create(sizeof *made, destroy);
    if (!made)
        return opr_fail_memory(err, sizeof *made, "transfer functions");
    made->recipe = base->recipe;
    opr_status status = OPR_OK;
    for (int i = 0; i < base->recipe.channels.count && status == OPR_OK; i++) {
        status = apply_edits(base, i, volume, frame, settings, &made->of[i], err);
        if (status == OPR_OK && settings->threshold > 0)
            status = apply_threshold(settings->threshold, &made->of[i], err);
        if (status == OPR_OK)
            status = add_see_through(made, i, settings, err);
    }
    return finish(made, status, out);
}
