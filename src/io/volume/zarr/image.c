// One image of OME-Zarr: its levels, axes and geometry.
#include "io/volume/header.h"
#include "io/volume/zarr/array.h"

#include <math.h>

enum { CHANNEL = 3, FRAME = 4 };

// ---- Axes ----

// Up to OME-Zarr 0.3, and in plain arrays, an axis is only a name.
static int axis_named(const json_t *axis)
{
    static const char *const names[] = {"x", "y", "z", "c ch channel channels", "t time"};
    const char *type = opr_zarr_text(axis, "type");
    if (!strcmp(type, "channel") || !strcmp(type, "time"))
        return *type == 'c' ? CHANNEL : FRAME;
    const char *name = json_is_object(axis) ? opr_zarr_text(axis, "name") : opr_zarr_string(axis);
    for (int i = 0; i < (strcmp(type, "space") ? OPR_ZARR_AXES : CHANNEL); i++)
        if (opr_text_among(opr_text_string(name), names[i]))
            return i;
    return -1;
}

// Axes that are not identified by name take the first free role of x, y, z, channel and frame,
// starting from the last dimension. An axis of a custom type is never spatial.
static opr_status place_axes(const json_t *axes, opr_zarr_volume *self, opr_error *err)
{
    const int rank = self->array.rank;
    if (json_is_array(axes) && json_array_size(axes) != (size_t)rank)
        return opr_zarr_invalid("axes", err);
    bool placed[OPR_ZARR_AXES] = {false};
    for (int axis = 0; axis < OPR_ZARR_AXES; axis++)
        self->dimension[axis] = -1;
    for (int i = 0; i < rank; i++) {
        const int axis = axis_named(json_array_get(axes, (size_t)i));
        placed[i] = axis >= 0 && self->dimension[axis] < 0;
        if (placed[i])
            self->dimension[axis] = i;
    }
    for (int i = rank; i-- > 0;) {
        if (placed[i])
            continue;
        const char *type = opr_zarr_text(json_array_get(axes, (size_t)i), "type");
        int axis = *type && strcmp(type, "space") ? CHANNEL : 0;
        while (axis < OPR_ZARR_AXES && self->dimension[axis] >= 0)
            axis++;
        if (axis == OPR_ZARR_AXES)
            return opr_zarr_invalid("axes", err);
        self->dimension[axis] = i;
    }
    return OPR_OK;
}

// ---- Geometry ----

// The scale and translation of each array dimension, in the unit of its axis.
typedef struct placement {
    double scale[OPR_ZARR_AXES], shift[OPR_ZARR_AXES];
} placement;

static opr_status apply_step(const json_t *step, int rank, placement *place, opr_error *err)
{
    const char *type = opr_zarr_text(step, "type");
    const bool scales = !strcmp(type, "scale");
    if (!strcmp(type, "identity"))
        return OPR_OK;
    if (!scales && strcmp(type, "translation"))
        return opr_zarr_unsupported("transformation", type, err);
    const json_t *values = json_object_get(step, type);
    if (!values && json_object_get(step, "path"))
        return opr_zarr_unsupported("transformation in the file", opr_zarr_text(step, "path"), err);
    if (json_array_size(values) != (size_t)rank)
        return opr_zarr_invalid(type, err);
    for (int i = 0; i < rank; i++) {
        const json_t *item = json_array_get(values, (size_t)i);
        // A NaN matters only if it turns out to lie along x, y or z.
        const double value = json_is_number(item) ? json_number_value(item) : (double)NAN;
        place->scale[i] *= scales ? value : 1;
        place->shift[i] = scales ? place->shift[i] * value : place->shift[i] + value;
    }
    return OPR_OK;
}

static opr_status apply_steps(const json_t *owner, int rank, placement *place, opr_error *err)
{
    const json_t *steps = json_object_get(owner, "coordinateTransformations");
    for (size_t i = 0; i < json_array_size(steps); i++)
        OPR_TRY(apply_step(json_array_get(steps, i), rank, place, err));
    return OPR_OK;
}

// The format requires a scale, so writers that know none give 1 and no unit.
static opr_status set_geometry(const opr_input *input, const json_t *axes, const placement *place,
                               opr_volume_params *header, opr_error *err)
{
    const opr_zarr_volume *self = header->user;
    double spacing[3] = {0}, origin[3] = {0}, last_mm = 1;
    bool stated[3] = {false, false, false};
    for (int axis = 0; axis < 3; axis++) {
        const int i = self->dimension[axis];
        if (i < 0)
            continue;
        const char *unit = opr_zarr_text(json_array_get(axes, (size_t)i), "unit");
        if (*unit || opr_is_for_format_1(header))
            last_mm = opr_header_take_unit(input, opr_text_string(unit), header);
        stated[axis] = *unit || place->scale[i] != 1;
        spacing[axis] = place->scale[i] * last_mm;
        origin[axis] = place->shift[i] * last_mm;
        if (!isfinite(spacing[axis]) || !isfinite(origin[axis]))
            return opr_zarr_invalid(isfinite(spacing[axis]) ? "translation" : "scale", err);
    }
    // Without any unit, a scale of 1 means as much as the others.
    if (!opr_header_facts(header)->unit && (stated[0] || stated[1] || stated[2]))
        stated[0] = stated[1] = stated[2] = true;
    opr_header_set_spacing(header, spacing);
    memcpy(header->index_to_lps + 12, origin, sizeof origin);
    opr_header_state_geometry(header, stated, origin[0] != 0 || origin[1] != 0 || origin[2] != 0);

    const int t = self->dimension[FRAME];
    const double seconds =
        opr_unit_seconds(opr_text_string(opr_zarr_text(json_array_get(axes, (size_t)t), "unit")));
    if (t >= 0 && seconds > 0)
        opr_facts_set_time_step(header, place->shift[t] * seconds, place->scale[t] * seconds, true);
    return OPR_OK;
}

// As xarray writes them, by the CF conventions. In Zarr 2 its fill value is the array's own.
static void take_attributes(const opr_zarr_node *node, bool is_xarray, opr_volume_params *header)
{
    const json_t *all = node->attributes, *missing = json_object_get(all, "_FillValue");
    const json_t *name = json_object_get(all, "long_name");
    opr_facts_name_channel(header, 0, json_string_value(name),
                           json_string_value(json_object_get(all, "units")));
    if (!opr_is_for_format_1(header)) {
        header->slope = json_number_value(json_object_get(all, "scale_factor"));
        header->intercept = json_number_value(json_object_get(all, "add_offset"));
    }
    missing = json_is_number(missing) ? missing : json_object_get(all, "missing_value");
    double value = json_is_number(missing) ? json_number_value(missing) : (double)NAN;
    if (isnan(value) && is_xarray && node->version == 2 &&
        json_is_number(json_object_get(node->metadata, "fill_value")))
        value = json_number_value(json_object_get(node->metadata, "fill_value"));
    if (value != 0 || missing) // 0 is what Zarr itself fills in
        opr_facts_set_missing_stored(header, value, value);
}

// ---- Levels ----

static const json_t *level_of(const json_t *entry, int level)
{
    return json_array_get(json_object_get(entry, "datasets"), (size_t)level);
}

static opr_status find_finest(const opr_zarr_node *group, const json_t *entry,
                              opr_zarr_array *array, opr_error *err)
{
    opr_zarr_node node;
    const char *path = opr_zarr_text(level_of(entry, 0), "path");
    opr_status status = opr_zarr_node_load(group, path, &node, err);
    if (status == OPR_OK)
        status = opr_blame(path, opr_zarr_array_shape(&node, array, err), err);
    opr_zarr_node_free(&node);
    return status;
}

double opr_zarr_image_size(const opr_zarr_node *group, const json_t *entry)
{
    opr_zarr_array array = {0};
    double size = find_finest(group, entry, &array, NULL) == OPR_OK;
    for (int i = 0; i < array.rank; i++)
        size *= (double)array.shape[i];
    return size;
}

// Before OME-Zarr 0.4 a level states no scale, but it spans the same box as the finest.
static opr_status scale_like_finest(const opr_zarr_node *group, const json_t *entry,
                                    const opr_zarr_array *array, placement *place, opr_error *err)
{
    opr_zarr_array finest = {0};
    OPR_TRY(find_finest(group, entry, &finest, err));
    for (int i = 0; i < array->rank && i < finest.rank; i++) {
        place->scale[i] = (double)finest.shape[i] / (double)array->shape[i];
        place->shift[i] = (place->scale[i] - 1) / 2;
    }
    return OPR_OK;
}

static opr_status open_array(const opr_input *input, const opr_zarr_node *node, const json_t *axes,
                             opr_volume_params *header, opr_error *err)
{
    opr_zarr_volume *self = header->user;
    OPR_TRY(opr_zarr_array_parse(input, node, &self->array, err));
    OPR_TRY(opr_path_beside(node->folder, opr_text_string(""), &self->folder, err));
    OPR_TRY(place_axes(axes, self, err));
    int64_t shape[OPR_ZARR_AXES];
    for (int axis = 0; axis < OPR_ZARR_AXES; axis++) {
        const int i = self->dimension[axis];
        shape[axis] = i < 0 ? 1 : self->array.shape[i];
        if (i >= 0)
            opr_header_draft(header)->axes[i] = "xyzct"[axis];
    }
    header->type = self->array.type;
    return opr_header_set_shape(header, shape, err);
}

static opr_status open_level(const opr_input *input, const opr_zarr_node *group,
                             const json_t *entry, int level, opr_volume_params *header,
                             opr_error *err)
{
    const json_t *dataset = level_of(entry, level), *axes = json_object_get(entry, "axes");
    const char *path = opr_zarr_text(dataset, "path");
    if (!*path)
        return opr_zarr_invalid("path", err);
    opr_zarr_node node;
    opr_status status = opr_zarr_node_load(group, path, &node, err);
    if (status == OPR_OK)
        status = opr_blame(path, open_array(input, &node, axes, header, err), err);
    opr_zarr_node_free(&node);
    OPR_TRY(status);

    const opr_zarr_array *array = &((const opr_zarr_volume *)header->user)->array;
    placement place = {.scale = {1, 1, 1, 1, 1}};
    if (level && !json_object_get(dataset, "coordinateTransformations"))
        OPR_TRY(scale_like_finest(group, entry, array, &place, err));
    OPR_TRY(apply_steps(dataset, array->rank, &place, err));
    OPR_TRY(apply_steps(entry, array->rank, &place, err));
    return set_geometry(input, axes, &place, header, err);
}

opr_status opr_zarr_open_image(const opr_input *input, const opr_zarr_node *node,
                               const json_t *entry, int level, opr_volume_params *header,
                               opr_error *err)
{
    const size_t levels = entry ? json_array_size(json_object_get(entry, "datasets")) : 1;
    if (!levels)
        return opr_zarr_invalid("datasets", err);
    if ((size_t)level >= levels)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "has no level %d; choose from 0 to %zu", level,
                        levels - 1);
    if (!entry) {
        const json_t *names = node->version == 2
                                  ? json_object_get(node->attributes, "_ARRAY_DIMENSIONS")
                                  : json_object_get(node->metadata, "dimension_names");
        OPR_TRY(open_array(input, node, names, header, err));
        take_attributes(node, names != NULL, header);
        if (!names && header->channels * (int64_t)header->frames > 1)
            opr_header_facts(header)->assumed |= OPR_ASSUMED_AXES;
        return OPR_OK;
    }
    if (json_object_get(entry, "coordinateSystems"))
        return opr_zarr_unsupported("OME-Zarr 0.6 field", "coordinateSystems", err);
    if (levels > 1)
        opr_input_note(input, "has %zu levels, of which 0 is the finest; reading level %d", levels,
                       level);
    return open_level(input, node, entry, level, header, err);
}
