#include "render/slots.h"

#include "base/common.h"
#include "core/grid_cache.h"
#include "core/transfer.h"
#include "render/frame.h"
#include "render/transforms.h"

#include <math.h>
#include <stdlib.h>

static opr_status read_region(const opr_need *wanted, opr_label_list *labels, opr_grid **out,
                              opr_error *err)
{
    opr_label_list_release(labels);
    return wanted->role == OPR_ROLE_LABELS
               ? opr_grid_of_labels(wanted->volume, wanted->channel, wanted->frame, wanted->region,
                                    out, labels, err)
               : opr_volume_region_grid(wanted->volume, wanted->channel, wanted->frame,
                                        wanted->region, out, err);
}

static void place_piece(const opr_need *wanted, opr_holding *self)
{
    const opr_grid_region *region = wanted->region;
    const opr_matrix whole = opr_grid_space(wanted->volume);
    float low[3], high[3];
    opr_matrix_apply(&whole, (double[]){region->origin[0], region->origin[1], region->origin[2], 1},
                     self->to_world.m + 12);
    for (int i = 0; i < 12; i++)
        self->to_world.m[i] = whole.m[i] * region->stride;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = (float)-region->origin[axis];
        high[axis] = (float)(opr_volume_header(wanted->volume)->size[axis] - region->origin[axis]) /
                     (float)region->stride;
    }
    self->medium.low = (opr_vec3){low[0], low[1], low[2]};
    self->medium.high = (opr_vec3){high[0], high[1], high[2]};
}

static opr_status update_grid(opr_device *device, int slot, const opr_need *wanted, opr_error *err)
{
    opr_holding *self = *wanted->holding;
    if (opr_holds(self, wanted))
        return OPR_OK;
    self->is_used = true;
    self->volume_serial = self->transfer_serial = self->styles_fingerprint = 0;
    opr_grid *read = NULL, *grid = &self->measured;
    OPR_TRY(read_region(wanted, &self->labels, &read, err));
    opr_grid_view(read, grid);
    opr_field *field = &self->medium.field;
    opr_set_field_size(field, grid->size, grid->type);
    const opr_status status = device->ops->set_grid(device, slot, grid, field, &self->units, err);
    opr_grid_release(&read);
    field->voxels = grid->voxels = NULL;
    OPR_TRY(status);
    opr_field_set_up_gradients(
        wanted->volume, (grid->high - grid->low) / self->units.scale * wanted->region->stride,
        field);
    place_piece(wanted, self);
    self->volume_serial = opr_volume_serial(wanted->volume);
    self->channel = wanted->channel;
    self->frame = wanted->frame;
    self->role = wanted->role;
    self->region = *wanted->region;
    self->bytes = device->ops->cost(device, grid->size, grid->type);
    return OPR_OK;
}

static double smallest_spacing(const opr_holding *self, const opr_instance *instance)
{
    return opr_least_spacing(instance->volume) * self->region.stride;
}

// Tabulates a new function, and gives the step that it would have alone.
static opr_status take_function(opr_holding *self, const opr_scene *scene,
                                const opr_instance *instance, double *step_mm, opr_error *err)
{
    const opr_transfer_params *params = opr_transfer_describe(instance->transfer);
    self->table = self->table ? self->table : calloc(1, sizeof *self->table);
    if (!self->table)
        return opr_fail_memory(err, sizeof *self->table, "a transfer function");
    if (opr_transfer_serial(instance->transfer) != self->transfer_serial) {
        self->transfer_serial = 0;
        opr_table_take(params, &self->measured, self->table);
        self->default_step_voxels = opr_table_default_step(params, &self->measured, self->table);
    }
    const double voxels = scene->step_voxels > 0 ? scene->step_voxels : self->default_step_voxels;
    *step_mm = voxels / scene->refinement * smallest_spacing(self, instance);
    return OPR_OK;
}

// Takes the table's scale from voxels to what is fetched.
static void fit_look(const opr_holding *self, opr_look *look)
{
    const opr_table *table = self->table;
    const opr_units units = self->units;
    const opr_grid *grid = &self->measured;
    *look = table->look;
    if (table->variant & OPR_VARIANT_LOGARITHMIC) {
        look->log_gain = (float)(grid->slope * units.scale);
        look->log_bias = (float)(grid->slope * units.offset + grid->intercept);
        look->origin = (float)table->origin;
        look->scale = (float)table->scale;
    } else {
        look->origin = (float)((table->origin - units.offset) / units.scale);
        look->scale = (float)(table->scale * units.scale);
    }
}

static opr_status update_table(opr_device *device, int slot, opr_holding *self,
                               const opr_instance *instance, double step_mm, opr_error *err)
{
    const opr_transfer_params *params = opr_transfer_describe(instance->transfer);
    const bool remap = !self->transfer_serial;
    if (!remap && step_mm == self->step_mm)
        return OPR_OK;
    self->transfer_serial = 0;
    opr_table_set_step(params, &self->measured, step_mm / smallest_spacing(self, instance), step_mm,
                       self->table);
    opr_set_sampling(&self->medium.field, params->sampling);
    fit_look(self, &self->medium.look);
    OPR_TRY(device->ops->set_table(device, slot, self->table, remap, &self->medium, err));
    self->transfer_serial = opr_transfer_serial(instance->transfer);
    self->step_mm = step_mm;
    return OPR_OK;
}

// As opr_apply_labels() reads it.
static opr_rgba style_of(int64_t label, opr_label_effect effect, const double given[3])
{
    if (effect == OPR_LABEL_HIDDEN)
        return (opr_rgba){0, 0, 0, -1};
    if (effect == OPR_LABEL_PLAIN || (effect == OPR_LABEL_AUTOMATIC && label == 0))
        return (opr_rgba){0, 0, 0, 1};
    double own[3];
    opr_label_color(label, own);
    const double *rgb = effect == OPR_LABEL_COLORED && given ? given : own;
    return (opr_rgba){(float)rgb[0], (float)rgb[1], (float)rgb[2], 0};
}

static uint64_t fingerprint_of(const opr_label_map *map, const opr_holding *labels)
{
    uint64_t print = OPR_FINGERPRINT(OPR_FINGERPRINT(1, labels->volume_serial), map->others);
    print = OPR_FINGERPRINT(OPR_FINGERPRINT(print, map->channel), map->frame);
    print = OPR_FINGERPRINT(print, labels->region);
    for (const opr_label_style *s = map->styles; s && s < map->styles + map->style_count; s++)
        print =
            OPR_FINGERPRINT(OPR_FINGERPRINT(OPR_FINGERPRINT(print, s->label), s->effect), s->rgb);
    return print | 1;
}

static opr_status update_styles(opr_device *device, int slot, const opr_held_instance *held,
                                const opr_label_map *map, opr_error *err)
{
    opr_holding *self = held->values;
    const uint64_t print = map ? fingerprint_of(map, held->labels) : 0;
    if (print == self->styles_fingerprint)
        return OPR_OK;
    self->styles_fingerprint = 0;
    if (!map)
        return OPR_OK;
    const opr_label_list *list = &held->labels->labels;
    free(self->styles);
    self->styles_on_device = self->styles = malloc(list->count * sizeof *self->styles);
    if (!self->styles)
        return opr_fail_memory(err, list->count * sizeof *self->styles, "the labels' styles");
    for (size_t i = 0; i < list->count; i++)
        self->styles[i] = style_of(list->labels[i], map->others, NULL);
    for (const opr_label_style *s = map->styles; s && s < map->styles + map->style_count; s++) {
        const size_t index = opr_label_index(list, s->label);
        if (index < list->count)
            self->styles[index] = style_of(s->label, s->effect, s->rgb);
    }
    OPR_TRY(device->ops->set_styles(device, slot, &self->styles_on_device, list->count, err));
    self->styles_fingerprint = print;
    return OPR_OK;
}

opr_status opr_holdings_update(opr_holdings *self, opr_device *device, const opr_scene *scene,
                               const opr_selection *regions, opr_held *out, opr_error *err)
{
    opr_need needs[OPR_MAX_NEEDS];
    const size_t count = opr_list_needs(scene, regions, out, needs);
    out->step_mm = count ? INFINITY : 1;
    if (count)
        opr_assign_slots(self, device, needs, count, regions);
    for (const opr_need *n = needs; n < needs + count; n++)
        OPR_TRY(update_grid(device, (int)(*n->holding - self->slots), n, err));
    for (size_t i = 0; i < scene->instance_count; i++) {
        double step_mm = 0;
        OPR_TRY(
            take_function(out->instances[i].values, scene, &scene->instances[i], &step_mm, err));
        out->step_mm = fmin(out->step_mm, step_mm);
    }
    for (size_t i = 0; i < scene->instance_count; i++) {
        const opr_held_instance *held = &out->instances[i];
        const int slot = (int)(held->values - self->slots);
        OPR_TRY(update_table(device, slot, held->values, &scene->instances[i], out->step_mm, err));
        OPR_TRY(update_styles(device, slot, held, scene->instances[i].labels, err));
    }
    return OPR_OK;
}
