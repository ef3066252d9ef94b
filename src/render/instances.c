#include "render/instances.h"

#include "base/common.h"
#include "core/grid_cache.h"
#include "core/levels.h"
#include "core/transfer.h"
#include "render/fingerprint.h"
#include "render/stepping.h"
#include "render/transforms.h"

#include <math.h>
#include <stdlib.h>

// ---- Which data serves which instance ----

// Gives each instance that has none some unclaimed data of its cache entry: with `same_transfer`,
// only such as was made for its transfer function.
static void claim(opr_instances *self, const opr_scene *scene, const opr_instance_voxels *voxels,
                  bool same_transfer, opr_scene_data *out)
{
    for (size_t i = 0; i < scene->instance_count; i++) {
        const uint64_t serial = opr_transfer_serial(scene->instances[i].transfer);
        for (opr_instance_data *data = self->first; data && !out->instances[i]; data = data->next)
            if (!data->is_needed && data->values == voxels[i].values &&
                (!same_transfer || data->transfer_serial == serial)) {
                data->is_needed = true;
                out->instances[i] = data;
            }
    }
}

// Unlinks and frees the data that `link` points to.
static void destroy(opr_instance_data **link, opr_device *device)
{
    opr_instance_data *data = *link;
    *link = data->next;
    device->ops->release_instance(device, &data->memory);
    free(data->styles);
    free(data);
}

static opr_status assign(opr_instances *self, opr_device *device, const opr_scene *scene,
                         const opr_instance_voxels *voxels, opr_scene_data *out, opr_error *err)
{
    for (opr_instance_data *data = self->first; data; data = data->next)
        data->is_needed = false;
    claim(self, scene, voxels, true, out);
    claim(self, scene, voxels, false, out);

    // The data of a paged scene's other stages stays.
    for (opr_instance_data **link = &self->first; *link;)
        if ((*link)->is_needed || (*link)->values->is_kept)
            link = &(*link)->next;
        else
            destroy(link, device);

    for (size_t i = 0; i < scene->instance_count; i++) {
        if (out->instances[i])
            continue;
        opr_instance_data *data = out->instances[i] = calloc(1, sizeof *data);
        if (!data)
            return opr_fail_memory(err, sizeof *data, "a transfer function");
        data->values = voxels[i].values;
        data->next = self->first;
        self->first = data;
    }
    return OPR_OK;
}

void opr_instances_release(opr_instances *self, opr_device *device)
{
    while (self->first)
        destroy(&self->first, device);
}

// ---- The transfer table and the skip maps ----

// A patch stays within the grid's range, so the table still holds.
static opr_status follow_patches(opr_instance_data *data, opr_device *device,
                                 const opr_instance *instance, opr_error *err)
{
    const opr_cache_entry *values = data->values;
    if (opr_transfer_serial(instance->transfer) != data->transfer_serial ||
        values->patched_serial != data->load_serial)
        return OPR_OK;
    for (int i = 0; i < values->patch_count; i++)
        OPR_TRY(device->ops->patch_maps(device, values->slot, &data->memory, &data->table,
                                        &values->patched[i], &data->medium, err));
    data->load_serial = values->load_serial;
    return OPR_OK;
}

// Tabulates a new transfer function as far as that does not depend on the step, and clears the
// serial to say that the rest is owed.
static void take_transfer(opr_instance_data *data, const opr_instance *instance, bool is_linear)
{
    if (opr_transfer_serial(instance->transfer) == data->transfer_serial &&
        data->values->load_serial == data->load_serial && is_linear == data->table.is_linear)
        return;
    data->transfer_serial = 0;
    data->load_serial = data->values->load_serial;
    opr_table_take(opr_transfer_describe(instance->transfer), &data->values->measured, is_linear,
                   &data->table);
}

// Goes by the transects of the whole frame, so that a volume that is paged or shared chooses as it
// would. The choice for its overview holds for all its levels.
static opr_status choose_stepping(const opr_instance_data *data, const opr_scene *scene,
                                  const opr_instance *instance, opr_stepping_memo *memo,
                                  opr_error *err)
{
    if (data->values->field.paging.pages)
        return OPR_OK;
    const double given_step =
        scene->step_voxels > 0 ? fmax(scene->step_voxels / scene->refinement, OPR_BASIC_STEP) : 0;
    if (given_step > 0 && scene->plain_steps) {
        *memo = (opr_stepping_memo){.stepping = opr_basic_stepping};
        return OPR_OK;
    }
    const opr_transects *transects = data->values->transects;
    opr_grid *whole = NULL;
    if (!transects) {
        OPR_TRY(opr_volume_grid_with_minmax(instance->volume, instance->channel, instance->frame,
                                            &whole, err));
        transects = whole->transects;
    }
    const opr_pilot_job job = {opr_transfer_describe(instance->transfer), &data->table,
                               &data->values->measured,
                               opr_full_header(opr_summary_of(instance->volume)), transects};
    opr_stepping_memo now = {transects->serial, opr_transfer_serial(instance->transfer), given_step,
                             data->table.is_linear, memo->stepping};
    opr_status status = OPR_OK;
    if (now.transects_serial != memo->transects_serial ||
        now.transfer_serial != memo->transfer_serial || now.given_step != memo->given_step ||
        now.is_linear != memo->is_linear)
        status = opr_choose_stepping(&job, given_step, &now.stepping, err);
    if (status == OPR_OK)
        *memo = now;
    opr_grid_release(&whole);
    return status;
}

// The step that an instance would have alone. The pilot sees nothing of labels or voxels' colours.
static double step_alone_mm(const opr_instance_data *data, const opr_scene *scene,
                            const opr_instance *instance, const opr_stepping *stepping)
{
    const bool is_tinted = instance->labels || instance->channel == OPR_CHANNEL_RGB;
    const double voxels = scene->step_voxels > 0 ? scene->step_voxels
                          : is_tinted            ? OPR_BASIC_STEP
                                                 : stepping->step_voxels;
    return voxels / scene->refinement * opr_cache_entry_spacing(data->values, data->placement);
}

// Converts the table's scale from voxels to the units in which the back end fetches them.
static opr_transfer_table in_fetched_units(const opr_table_data *table,
                                           const opr_cache_entry *values)
{
    const opr_units units = values->units;
    const opr_grid *grid = &values->measured;
    opr_transfer_table out = table->for_kernels;
    if (table->features & OPR_FEATURE_LOGARITHMIC) {
        out.log_gain = (float)(grid->slope * units.scale);
        out.log_bias = (float)(grid->slope * units.offset + grid->intercept);
        out.origin = (float)table->origin;
        out.scale = (float)table->scale;
    } else {
        out.origin = (float)((table->origin - units.offset) / units.scale);
        out.scale = (float)(table->scale * units.scale);
    }
    return out;
}

// A new step needs new opacities, but the same skip maps. The rounding in a model matrix is no
// reason for either.
static opr_status update_table(opr_instance_data *data, opr_device *device, opr_cache_entry *values,
                               const opr_instance *instance, const opr_stepping *stepping,
                               double step_mm, opr_error *err)
{
    const opr_transfer_params *params = opr_transfer_describe(instance->transfer);
    const bool remap = !data->transfer_serial;
    const double own_step_mm = step_mm / opr_scale_of(data->placement);
    if (!remap && fabs(own_step_mm - data->step_mm) < 1e-6 * own_step_mm &&
        stepping->preintegrates == data->stepping.preintegrates &&
        stepping->occluded_transmittance == data->stepping.occluded_transmittance)
        return OPR_OK;
    data->transfer_serial = 0;
    opr_table_set_step(params, stepping, own_step_mm, &data->table);
    // Stored beside floats, gradients have half precision, which a large gain would show.
    const double gain = data->table.gradient_gain;
    const bool may_store = gain <= 64 || values->field.type != OPR_F32;
    if ((data->table.features & OPR_FEATURE_SHADED) && may_store)
        OPR_TRY(opr_cache_entry_want_gradients(values, device, err));

    opr_medium *medium = &data->medium;
    medium->field = values->field;
    medium->low = values->low;
    medium->high = values->high;
    medium->table = in_fetched_units(&data->table, values);
    opr_set_sampling(device, &medium->field, params->sampling);
    opr_amplify_gradients(device, &medium->field, (float)gain, may_store);
    OPR_TRY(device->ops->set_table(device, values->slot, &data->memory, &data->table,
                                   remap && !values->field.paging.pages, medium, err));
    data->transfer_serial = opr_transfer_serial(instance->transfer);
    data->step_mm = own_step_mm;
    data->stepping = *stepping;
    return OPR_OK;
}

// ---- Label styles ----

// As opr_find_styles() reads it.
static opr_rgba style_of(int64_t label, opr_label_effect effect, const double given[3],
                         bool is_linear)
{
    if (effect == OPR_LABEL_HIDDEN)
        return (opr_rgba){0, 0, 0, -1};
    if (effect == OPR_LABEL_PLAIN || (effect == OPR_LABEL_AUTOMATIC && label == 0))
        return (opr_rgba){0, 0, 0, 1};
    double own[3];
    opr_label_color(label, own);
    return opr_table_color(effect == OPR_LABEL_COLORED && given ? given : own, is_linear);
}

static uint64_t fingerprint_of(const opr_label_map *map, const opr_cache_entry *labels,
                               bool is_linear)
{
    uint64_t print =
        OPR_FINGERPRINT(OPR_FINGERPRINT(is_linear ? 1U << 8 : 1, labels->load_serial), map->others);
    print = OPR_FINGERPRINT(print, labels->labels.count);
    for (const opr_label_style *s = map->styles; s && s < map->styles + map->style_count; s++)
        print =
            OPR_FINGERPRINT(OPR_FINGERPRINT(OPR_FINGERPRINT(print, s->label), s->effect), s->rgb);
    return print | 1;
}

static opr_status update_styles(opr_instance_data *data, opr_device *device,
                                const opr_cache_entry *labels, const opr_label_map *map,
                                opr_error *err)
{
    const bool is_linear = data->table.is_linear;
    const uint64_t print = map ? fingerprint_of(map, labels, is_linear) : 0;
    if (print == data->styles_fingerprint)
        return OPR_OK;
    data->styles_fingerprint = 0;
    if (!map)
        return OPR_OK;
    const opr_label_list *list = &labels->labels;
    free(data->styles);
    data->styles_on_device = data->styles = malloc(list->count * sizeof *data->styles);
    if (!data->styles)
        return opr_fail_memory(err, list->count * sizeof *data->styles, "the labels' styles");
    for (size_t i = 0; i < list->count; i++)
        data->styles[i] = style_of(list->labels[i], map->others, NULL, is_linear);
    for (const opr_label_style *s = map->styles; s && s < map->styles + map->style_count; s++) {
        const size_t index = opr_label_index(list, s->label);
        if (index < list->count)
            data->styles[index] = style_of(s->label, s->effect, s->rgb, is_linear);
    }
    OPR_TRY(
        device->ops->set_styles(device, &data->memory, &data->styles_on_device, list->count, err));
    data->styles_fingerprint = print;
    return OPR_OK;
}

opr_status opr_instances_update(opr_instances *self, opr_device *device, const opr_scene *scene,
                                const opr_instance_voxels voxels[OPR_MAX_INSTANCES], bool is_linear,
                                opr_scene_data *out, opr_error *err)
{
    const size_t count = scene->instance_count;
    *out = (opr_scene_data){.step_mm = count ? INFINITY : 1};
    if (!count) // the voxel cache keeps its entries too
        return OPR_OK;
    OPR_TRY(assign(self, device, scene, voxels, out, err));
    for (size_t i = 0; i < count; i++) {
        opr_instance_data *data = out->instances[i];
        const opr_instance *instance = &scene->instances[i];
        data->placement = opr_placement_of(scene, instance);
        OPR_TRY(follow_patches(data, device, instance, err));
        take_transfer(data, instance, is_linear);
        OPR_TRY(choose_stepping(data, scene, instance, &self->memos[i], err));
        out->step_mm =
            fmin(out->step_mm, step_alone_mm(data, scene, instance, &self->memos[i].stepping));
    }
    for (size_t i = 0; i < count; i++) {
        const opr_instance *instance = &scene->instances[i];
        OPR_TRY(update_table(out->instances[i], device, voxels[i].values, instance,
                             &self->memos[i].stepping, out->step_mm, err));
        OPR_TRY(update_styles(out->instances[i], device, voxels[i].labels, instance->labels, err));
    }
    return OPR_OK;
}
