// One image of OME-Zarr: its axes and geometry.
#include "io/volume/header.h"
#include "io/volume/zarr/levels.h"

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
    const int rank = self->stored->array.rank;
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

// The format requires a scale, so writers that know none give 1 and no unit.
static opr_status set_geometry(const opr_input *input, const json_t *axes,
                               const opr_zarr_placement *place, opr_volume_params *header,
                               opr_error *err)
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

// ---- Opening ----

// An array without chunks is valid, but a large one is a failed copy or export.
static opr_status accept_empty(const opr_input *input, const opr_zarr_array *array, opr_error *err)
{
    enum { MAX_EMPTY_VOXELS = 1 << 24 };
    double voxels = 1;
    for (int i = 0; i < array->rank; i++)
        voxels *= (double)array->shape[i];
    if (voxels > MAX_EMPTY_VOXELS)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "claims %.0f voxels but has no chunks" OPR_AGAIN,
                        voxels);
    opr_input_note(input, "has no chunks, so all voxels have the fill value");
    return OPR_OK;
}

static opr_status open_array(const opr_input *input, const opr_zarr_node *node, const json_t *axes,
                             opr_volume_params *header, opr_error *err)
{
    opr_zarr_volume *self = header->user;
    OPR_TRY(opr_zarr_level_open(node, self->stored, err));
    if (self->stored->array.is_empty)
        OPR_TRY(accept_empty(input, &self->stored->array, err));
    OPR_TRY(place_axes(axes, self, err));
    int64_t shape[OPR_ZARR_AXES];
    for (int axis = 0; axis < OPR_ZARR_AXES; axis++) {
        const int i = self->dimension[axis];
        shape[axis] = i < 0 ? 1 : self->stored->array.shape[i];
        if (i >= 0)
            opr_header_draft(header)->axes[i] = "xyzct"[axis];
    }
    header->type = self->stored->array.type;
    return opr_header_set_shape(header, shape, err);
}

static opr_status open_level(const opr_input *input, const opr_zarr_node *group,
                             const json_t *entry, int level, opr_volume_params *header,
                             opr_error *err)
{
    const json_t *axes = json_object_get(entry, "axes");
    opr_zarr_node node;
    opr_status status = opr_zarr_load_level(group, entry, level, &node, err);
    if (status == OPR_OK)
        status = opr_blame(opr_zarr_level_path(entry, level),
                           open_array(input, &node, axes, header, err), err);
    opr_zarr_node_free(&node);
    OPR_TRY(status);

    const opr_zarr_volume *self = header->user;
    opr_zarr_placement place;
    OPR_TRY(opr_zarr_place_level(group, entry, level, &self->stored->array, &place, err));
    OPR_TRY(set_geometry(input, axes, &place, header, err));
    opr_zarr_list_levels(input, group, entry, level, header);
    return OPR_OK;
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
        opr_zarr_list_levels(input, node, NULL, 0, header);
        if (!names && header->channels * (int64_t)header->frames > 1)
            opr_header_facts(header)->assumed |= OPR_ASSUMED_AXES;
        return OPR_OK;
    }
    if (json_object_get(entry, "coordinateSystems"))
        return opr_zarr_unsupported("OME-Zarr 0.6 field", "coordinateSystems", err);
    return open_level(input, node, entry, level, header, err);
}
