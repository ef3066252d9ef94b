#include "render/holdings.h"

#include "core/transfer.h"
#include "core/volume.h"
#include "render/frame.h"
#include "util/common.h"

#include <math.h>
#include <stdlib.h>

// A grid that the scene needs, and where to note which slot has it.
typedef struct need {
    const opr_volume *volume;
    int channel, frame;
    opr_role role;
    uint64_t transfer_serial;
    opr_holding **holding;
} need;

static size_t list_needs(const opr_scene *scene, opr_held *held, need needs[OPR_SLOTS])
{
    need *next = needs;
    for (size_t i = 0; i < scene->instance_count; i++) {
        const opr_instance *one = &scene->instances[i];
        const opr_label_map *map = one->labels;
        opr_held_instance *to = &held->instances[i];
        *to = (opr_held_instance){0};
        *next++ = (need){one->volume,
                         one->channel,
                         one->frame,
                         OPR_ROLE_VALUES,
                         opr_transfer_serial(one->transfer),
                         &to->values};
        for (int c = 0; c < 3 && one->channel == OPR_CHANNEL_RGB; c++)
            *next++ = (need){one->volume, c, one->frame, OPR_ROLE_COLOR, 0, &to->colors[c]};
        if (map)
            *next++ =
                (need){map->volume, map->channel, map->frame, OPR_ROLE_LABELS, 0, &to->labels};
    }
    return (size_t)(next - needs);
}

static bool holds(const opr_holding *holding, const need *wanted)
{
    return holding->volume_serial == opr_volume_serial(wanted->volume) &&
           holding->channel == wanted->channel && holding->frame == wanted->frame &&
           holding->role == wanted->role;
}

// From the best slot for a need to the worst.
typedef enum match { SAME_TABLE, SAME_GRID, HAS_MEMORY, ANY, MATCHES } match;

static bool suits(const opr_holding *holding, const need *wanted, match how)
{
    if (holding->is_needed)
        return false;
    if (how <= SAME_GRID)
        return holds(holding, wanted) &&
               (how == SAME_GRID || holding->transfer_serial == wanted->transfer_serial);
    return how == ANY || (holding->grid && holding->role == wanted->role);
}

static opr_holding *find_slot(opr_holdings *self, const need *needs, size_t index, match how)
{
    const need *wanted = &needs[index];
    for (const need *n = needs; n < wanted && wanted->role != OPR_ROLE_VALUES; n++)
        if (n->volume == wanted->volume && n->channel == wanted->channel &&
            n->frame == wanted->frame && n->role == wanted->role)
            return *n->holding;
    for (opr_holding *holding = self->slots; holding < self->slots + OPR_SLOTS; holding++)
        if (suits(holding, wanted, how))
            return holding;
    return NULL;
}

static void empty(opr_holding *holding)
{
    opr_grid_release(&holding->grid);
    opr_label_list_release(&holding->labels);
    free(holding->table);
    free(holding->styles);
    *holding = (opr_holding){0};
}

static void assign_slots(opr_holdings *self, opr_device *device, const need *needs, size_t count)
{
    for (int slot = 0; slot < OPR_SLOTS; slot++)
        self->slots[slot].is_needed = false;
    for (match how = 0; how < MATCHES; how++)
        for (size_t i = 0; i < count; i++) {
            opr_holding **holding = needs[i].holding;
            *holding = *holding ? *holding : find_slot(self, needs, i, how);
            if (*holding)
                (*holding)->is_needed = true;
        }
    for (int slot = 0; slot < OPR_SLOTS; slot++)
        if (!self->slots[slot].is_needed && self->slots[slot].is_used) {
            device->ops->release(device, slot);
            empty(&self->slots[slot]);
        }
}

static opr_status update_grid(opr_device *device, int slot, const need *wanted, opr_error *err)
{
    opr_holding *self = *wanted->holding;
    if (holds(self, wanted))
        return OPR_OK;
    self->is_used = true;
    self->volume_serial = self->transfer_serial = self->styles_fingerprint = 0;
    opr_grid_release(&self->grid);
    opr_label_list_release(&self->labels);
    if (wanted->role == OPR_ROLE_LABELS)
        OPR_TRY(opr_grid_of_labels(wanted->volume, wanted->channel, wanted->frame, &self->grid,
                                   &self->labels, err));
    else
        OPR_TRY(opr_volume_grid_anywhere(wanted->volume, wanted->channel, wanted->frame,
                                         &self->grid, err));

    opr_grid *grid = &self->measured;
    opr_grid_view(self->grid, grid);
    opr_field *field = &self->medium.field;
    field->type = grid->type;
    for (int axis = 0; axis < 3; axis++) {
        field->size[axis] = grid->size[axis];
        field->cells[axis] = (grid->size[axis] + OPR_CELL_VOXELS - 1) / OPR_CELL_VOXELS;
    }
    OPR_TRY(device->ops->set_grid(device, slot, grid, field, &self->units, err));
    opr_field_set_up_gradients(wanted->volume, (grid->high - grid->low) / self->units.scale, field);
    self->volume_serial = opr_volume_serial(wanted->volume);
    self->channel = wanted->channel;
    self->frame = wanted->frame;
    self->role = wanted->role;
    return OPR_OK;
}

static double smallest_spacing(const opr_volume *volume)
{
    const double *spacing = opr_volume_header(volume)->spacing_mm;
    return fmin(fmin(spacing[0], spacing[1]), spacing[2]);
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
    *step_mm = voxels / scene->refinement * smallest_spacing(instance->volume);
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
    opr_table_set_step(params, &self->measured, step_mm / smallest_spacing(instance->volume),
                       step_mm, self->table);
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
                               opr_held *out, opr_error *err)
{
    need needs[OPR_SLOTS];
    const size_t count = list_needs(scene, out, needs);
    out->step_mm = count ? INFINITY : 1;
    if (count)
        assign_slots(self, device, needs, count);
    for (const need *n = needs; n < needs + count; n++)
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

void opr_holdings_release(opr_holdings *self)
{
    for (int slot = 0; slot < OPR_SLOTS; slot++)
        empty(&self->slots[slot]);
}
