#include "app/scene_volume.h"

#include "app/paths.h"
#include "app/report.h"
#include "base/common.h"
#include "base/vector.h"

#include <math.h>

// Green and magenta come first, since nearly everyone can tell those apart.
static const double channel_palette[OPR_MAX_INSTANCES][3] = {
    {0.1, 1, 0.2},   {1, 0.15, 0.9}, {0.15, 0.55, 1}, {1, 0.85, 0.1},
    {1, 0.25, 0.15}, {0.1, 1, 1},    {1, 0.55, 0.1},  {0.85, 0.85, 0.85}};

static bool has_color(const look_source *look)
{
    return look->color[0] + look->color[1] + look->color[2] > 0;
}

static bool has_one_look(const look_source *look)
{
    return look->file || look->preset || look->colormap || has_color(look);
}

bool look_is_chosen(const volume_settings *options)
{
    return has_one_look(&options->look) || options->logarithmic ||
           options->range[0] < options->range[1];
}

bool scene_volume_has_ramp(const scene_volume *self)
{
    return self->fitted_mode && (look_is_chosen(&self->options) || self->channel_count > 1);
}

void channel_looks_release(channel_looks *looks)
{
    for (int i = 0; i < OPR_MAX_INSTANCES; i++)
        opr_transfer_destroy(&looks->of[i]);
}

// 0 leaves it to the look.
static opr_mode mode_of(const scene_volume *self)
{
    const volume_settings *o = &self->options;
    if (o->mode || o->surfaces.count)
        return o->mode ? (opr_mode)o->mode : OPR_MODE_ISO;
    return OPR_MODE_DEFAULT;
}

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

static opr_status fit_look(const scene_volume *self, const look_source *source, int channel,
                           opr_mode mode, opr_transfer **out, opr_error *err)
{
    const volume_settings *o = &self->options;
    const opr_volume_params *header = opr_volume_header(self->volume);
    const int frame = o->fit_frame;
    const bool is_plain = !has_one_look(source) && !o->logarithmic && !(o->range[0] < o->range[1]);
    const bool is_solid = mode == OPR_MODE_COMPOSITE || mode == OPR_MODE_ISO;
    if (is_plain && is_solid && self->channel_count == 1 && channel != OPR_CHANNEL_RGB)
        return opr_transfer_create_automatic(self->volume, channel, frame, out, err);
    opr_ramp_params *ramp =
        opr_ramp_params(.channel = channel, .frame = frame, .mode = mode,
                        .colormap = source->colormap, .logarithmic = o->logarithmic,
                        .range = {o->range[0], o->range[1]});
    if (has_color(source) || self->channel_count == 1)
        memcpy(ramp->rgb, source->color, sizeof ramp->rgb);
    else
        find_channel_color(header, channel, ramp->rgb);
    return opr_transfer_create_ramp(self->volume, ramp, out, err);
}

static opr_status apply_options(const scene_volume *self, const opr_transfer *look, int channel,
                                opr_transfer **out, opr_error *err)
{
    const volume_settings *o = &self->options;
    opr_transfer_params params = *opr_transfer_describe(look);
    params.mode = mode_of(self) ? mode_of(self) : params.mode;
    params.lighting = o->lighting ? (opr_lighting)o->lighting : params.lighting;
    params.sampling = o->sampling ? (opr_sampling)o->sampling : params.sampling;
    if (!isnan(o->opacity_unit_mm))
        params.opacity_unit_mm = o->opacity_unit_mm;
    opr_isosurface surfaces[OPR_MAX_ISOSURFACES];
    for (int i = 0; i < o->surfaces.count; i++) {
        const double *row = o->surfaces.rows[i];
        surfaces[i] = (opr_isosurface){row[0], isnan(row[1]) ? 0 : 1 - row[1]};
        params.isosurfaces = surfaces;
        params.isosurface_count = (size_t)i + 1;
    }
    return style_channel(&o->channels, channel, params, out, err);
}

static void swap(channel_looks *a, channel_looks *b)
{
    const channel_looks first = *a;
    *a = *b;
    *b = first;
}

static opr_status replace_transfers(scene_volume *self, const channel_looks *looks, opr_error *err)
{
    channel_looks made = {0};
    opr_status status = OPR_OK;
    for (int i = 0; i < self->channel_count && status == OPR_OK; i++)
        status = apply_options(self, looks->of[i], self->channels[i], &made.of[i], err);
    if (status == OPR_OK)
        swap(&self->transfers, &made);
    channel_looks_release(&made);
    return status;
}

opr_status scene_volume_read_looks(const scene_volume *self, const char *path, channel_looks *looks,
                                   opr_error *err)
{
    for (int i = 0; i < self->channel_count; i++)
        OPR_TRY(opr_transfer_load(path, self->volume, self->channels[i], &looks->of[i], err));
    return OPR_OK;
}

static opr_status take_looks(scene_volume *self, channel_looks *looks, look_source source,
                             opr_mode mode, opr_error *err)
{
    OPR_TRY(replace_transfers(self, looks, err));
    swap(&self->looks, looks);
    self->fitted_mode = source.file || source.preset ? OPR_MODE_DEFAULT : mode;
    self->options.look = source;
    if (!self->fitted_mode) { // these shape only a ramp
        self->options.range[0] = self->options.range[1] = 0;
        self->options.logarithmic = false;
    }
    return OPR_OK;
}

static void forget_edits(channel_settings *styles, bool keep_ranges)
{
    styles->colors = styles->opacity_points = styles->color_points = (number_rows){0};
    if (!keep_ranges)
        styles->ranges = (number_rows){0};
}

opr_status scene_volume_take_looks(scene_volume *self, channel_looks *looks, const char *path,
                                   opr_error *err)
{
    const channel_settings before = self->options.channels;
    forget_edits(&self->options.channels, false);
    if (take_looks(self, looks, (look_source){.file = path}, OPR_MODE_DEFAULT, err) == OPR_OK)
        return OPR_OK;
    self->options.channels = before;
    return err->status;
}

static opr_status make_looks(const scene_volume *self, const look_source *source, opr_mode mode,
                             channel_looks *looks, opr_error *err)
{
    if (source->file)
        return scene_volume_read_looks(self, source->file, looks, err);
    for (int i = 0; i < self->channel_count; i++)
        OPR_TRY(source->preset
                    ? opr_transfer_create_preset(source->preset, self->volume, self->channels[i],
                                                 &looks->of[i], err)
                    : fit_look(self, source, self->channels[i], mode, &looks->of[i], err));
    return OPR_OK;
}

// Channels open in the projection that microscopists know, unless they are to be lit.
static opr_mode mode_to_fit(const scene_volume *self)
{
    if (mode_of(self))
        return mode_of(self);
    const bool is_lit = self->options.lighting > OPR_LIGHTING_OFF;
    return self->channel_count > 1 && !is_lit ? OPR_MODE_MAXIMUM : OPR_MODE_COMPOSITE;
}

static opr_status remake_looks(scene_volume *self, opr_error *err)
{
    const look_source source = self->options.look;
    const opr_mode mode = mode_to_fit(self);
    channel_looks looks = {0};
    opr_status status = make_looks(self, &source, mode, &looks, err);
    if (status == OPR_OK)
        status = take_looks(self, &looks, source, mode, err);
    channel_looks_release(&looks);
    return status;
}

opr_status scene_volume_restyle(scene_volume *self, opr_error *err)
{
    if (self->fitted_mode && self->fitted_mode != mode_to_fit(self))
        return remake_looks(self, err);
    return replace_transfers(self, &self->looks, err);
}

static bool has_same_source(const volume_settings *a, const volume_settings *b)
{
    const look_source *x = &a->look, *y = &b->look;
    return x->file == y->file && x->preset == y->preset && x->colormap == y->colormap &&
           distance_between(x->color, y->color) == 0 && a->range[0] == b->range[0] &&
           a->range[1] == b->range[1] && a->logarithmic == b->logarithmic &&
           a->fit_frame == b->fit_frame;
}

opr_status scene_volume_set_options(scene_volume *self, const volume_settings *options,
                                    opr_error *err)
{
    const volume_settings before = self->options;
    self->options = *options;
    self->options.frame = before.frame;
    if ((has_same_source(&before, options) ? scene_volume_restyle : remake_looks)(self, err) ==
        OPR_OK)
        return OPR_OK;
    self->options = before;
    return err->status;
}

opr_status scene_volume_set_look(scene_volume *self, look_source source, opr_error *err)
{
    volume_settings wanted = self->options;

    forget_edits(&wanted.channels, scene_volume_has_ramp(self) && source.colormap);
    wanted.look = source;
    wanted.opacity_unit_mm = NAN;
    wanted.fit_frame = wanted.frame;
    if (!has_one_look(&source)) {
        wanted.range[0] = wanted.range[1] = 0;
        wanted.logarithmic = false;
    }
    return scene_volume_set_options(self, &wanted, err);
}

static int nearest_frame(const opr_volume *volume, int frame)
{
    const int frames = opr_volume_header(volume)->frames;
    return frame < frames ? frame : frames - 1;
}

opr_status scene_volume_set_frame(scene_volume *self, int frame, opr_error *err)
{
    const int own = nearest_frame(self->volume, frame);
    for (int i = 0; i < self->channel_count; i++)
        OPR_TRY(opr_volume_load(self->volume, self->channels[i], own, err));
    self->options.frame = own;
    if (self->labels.volume)
        self->labels.map.frame = nearest_frame(self->labels.volume, own);
    return OPR_OK;
}

opr_status scene_volume_prefetch(const scene_volume *self, int frame, opr_error *err)
{
    const int own = nearest_frame(self->volume, frame);
    for (int i = 0; i < self->channel_count; i++)
        OPR_TRY(opr_volume_prefetch(self->volume, self->channels[i], own, err));
    return OPR_OK;
}

static opr_status check_channels(const scene_volume *self, const char *name, opr_error *err)
{
    const channel_settings *c = &self->options.channels;
    const number_rows *const all[] = {&c->hidden, &c->colors, &c->ranges, &c->opacity_points,
                                      &c->color_points};
    const int count = opr_volume_header(self->volume)->channels;
    for (size_t kind = 0; kind < OPR_COUNT(all); kind++)
        for (int i = 0; i < all[kind]->count; i++)
            if (all[kind]->rows[i][0] >= count)
                return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                                "%s: there is no channel %.0f; choose one from 0 to %d", name,
                                all[kind]->rows[i][0], count - 1);
    return OPR_OK;
}

static void choose_channels(scene_volume *self, const char *name, const opr_log *log)
{
    const opr_volume_params *header = opr_volume_header(self->volume);
    int chosen = self->options.channel;
    if (chosen == CHANNEL_DEFAULT)
        chosen = header->is_rgb                      ? OPR_CHANNEL_RGB
                 : has_one_look(&self->options.look) ? 0
                                                     : CHANNEL_ALL;
    // A later change of look must not change which channels a saved scene shows.
    if (header->channels > 1)
        self->options.channel = chosen;
    self->channels[0] = chosen;
    self->channel_count = 1;
    if (chosen != CHANNEL_ALL)
        return;
    for (int i = 0; i < header->channels && i < OPR_MAX_INSTANCES; self->channel_count = ++i)
        self->channels[i] = i;
    if (header->channels > OPR_MAX_INSTANCES)
        opr_note(log,
                 "%s has %d channels; showing the first %d. To choose, name it once for each, with "
                 "--channel",
                 name, header->channels, OPR_MAX_INSTANCES);
}

// A saved scene must open the series that shows now, whatever else comes into its folder.
static opr_status pin_series(const opr_volume *volume, const char **series, opr_error *err)
{
    const char *identity = volume ? opr_volume_header(volume)->series : NULL;
    if (identity && !(*series = kept_text(identity)))
        return opr_fail_memory(err, strlen(identity), "a series' name");
    return OPR_OK;
}

opr_status scene_volume_load(scene_volume *self, opr_volume *volume, const char *name,
                             const volume_settings *options, listener heard, opr_error *err)
{
    *self = (scene_volume){.volume = volume, .options = *options};
    snprintf(self->name, sizeof self->name, "%s", last_component(name));
    if (options->fit_frame < 0)
        self->options.fit_frame = options->frame;
    OPR_TRY(check_channels(self, name, err));
    choose_channels(self, name, &heard.log);
    for (int i = 0; i < self->channel_count; i++)
        if (opr_volume_load(volume, self->channels[i], options->frame, err) != OPR_OK)
            return blame_file(name, err);
    if (remake_looks(self, err) != OPR_OK)
        return options->look.file ? err->status : blame_file(name, err);
    OPR_TRY(label_map_load(&self->labels, volume, options, heard, err));
    OPR_TRY(pin_series(self->labels.volume, &self->options.labels.series, err));
    return pin_series(volume, &self->options.series, err);
}

void scene_volume_release(scene_volume *self)
{
    channel_looks_release(&self->transfers);
    channel_looks_release(&self->looks);
    label_map_release(&self->labels);
    opr_volume_destroy(&self->volume);
}
