#include "io/volume/zarr/levels.h"

#include <math.h>

// ---- Placement ----

static opr_status apply_step(const json_t *step, int rank, opr_zarr_placement *place,
                             opr_error *err)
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

static opr_status apply_steps(const json_t *owner, int rank, opr_zarr_placement *place,
                              opr_error *err)
{
    const json_t *steps = json_object_get(owner, "coordinateTransformations");
    for (size_t i = 0; i < json_array_size(steps); i++)
        OPR_TRY(apply_step(json_array_get(steps, i), rank, place, err));
    return OPR_OK;
}

static const json_t *level_of(const json_t *entry, int level)
{
    return json_array_get(json_object_get(entry, "datasets"), (size_t)level);
}

const char *opr_zarr_level_path(const json_t *entry, int level)
{
    return opr_zarr_text(level_of(entry, level), "path");
}

static opr_status find_finest(const opr_zarr_node *group, const json_t *entry,
                              opr_zarr_array *array, opr_error *err)
{
    opr_zarr_node node;
    const char *path = opr_zarr_level_path(entry, 0);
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
                                    const opr_zarr_array *array, opr_zarr_placement *place,
                                    opr_error *err)
{
    opr_zarr_array finest = {0};
    OPR_TRY(find_finest(group, entry, &finest, err));
    for (int i = 0; i < array->rank && i < finest.rank; i++) {
        place->scale[i] = (double)finest.shape[i] / (double)array->shape[i];
        place->shift[i] = (place->scale[i] - 1) / 2;
    }
    return OPR_OK;
}

static bool states_placement(const json_t *entry, int level)
{
    return json_object_get(level_of(entry, level), "coordinateTransformations");
}

opr_status opr_zarr_place_level(const opr_zarr_node *group, const json_t *entry, int level,
                                const opr_zarr_array *array, opr_zarr_placement *place,
                                opr_error *err)
{
    *place = (opr_zarr_placement){.scale = {1, 1, 1, 1, 1}};
    if (level && !states_placement(entry, level))
        OPR_TRY(scale_like_finest(group, entry, array, place, err));
    OPR_TRY(apply_steps(level_of(entry, level), array->rank, place, err));
    return apply_steps(entry, array->rank, place, err);
}

// ---- One level ----

opr_status opr_zarr_load_level(const opr_zarr_node *group, const json_t *entry, int level,
                               opr_zarr_node *node, opr_error *err)
{
    const char *path = opr_zarr_level_path(entry, level);
    *node = (opr_zarr_node){0};
    return *path ? opr_zarr_node_load(group, path, node, err) : opr_zarr_invalid("path", err);
}

opr_status opr_zarr_level_open(const opr_zarr_node *node, opr_zarr_level *level, opr_error *err)
{
    OPR_TRY(opr_zarr_array_parse(node, &level->array, err));
    OPR_TRY(opr_path_beside(node->folder, opr_text_string(""), &level->folder, err));
    return level->array.sharded ? opr_zarr_indices_create(&level->array, &level->indices, err)
                                : OPR_OK;
}

void opr_zarr_level_close(opr_zarr_level *level)
{
    free(level->folder);
    opr_zarr_indices_destroy(&level->indices);
    *level = (opr_zarr_level){0};
}

// ---- The pyramid ----

// Describes a stored level as spanning the same box as the one that was opened.
static void describe(opr_zarr_volume *self, int index)
{
    const opr_zarr_array *array = &self->stored[index].array;
    opr_level *level = &self->levels[index];
    for (int axis = 0; axis < 3; axis++) {
        const int i = self->dimension[axis];
        level->size[axis] = i < 0 ? 1 : array->shape[i];
        level->chunk[axis] = i < 0 ? 1 : array->chunk[i];
        level->scale[axis] = (double)self->levels->size[axis] / (double)level->size[axis];
        level->shift[axis] = 0;
    }
}

static opr_status check_fit(const opr_zarr_volume *self, int index, opr_error *err)
{
    const opr_zarr_array *own = &self->stored[index].array, *finer = &self->stored[index - 1].array;
    if (own->type != finer->type || own->is_half != finer->is_half || own->rank != finer->rank)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "has another type or number of dimensions");
    for (int axis = 0; axis < OPR_ZARR_AXES; axis++) {
        const int i = self->dimension[axis];
        if (i >= 0 && axis >= 3 && own->shape[i] != finer->shape[i])
            return OPR_FAIL(err, OPR_ERR_FORMAT, "has another number of channels or time points");
        if (i >= 0 && (own->shape[i] < 1 || own->shape[i] > finer->shape[i]))
            return OPR_FAIL(err, OPR_ERR_FORMAT, "is empty, or larger than the level before it");
    }
    // An export that stopped early leaves such a level, which would show nothing.
    if (own->is_empty && !finer->is_empty)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "has no chunks");
    return OPR_OK;
}

// Turns the placements of voxel centres in the world into that of corners in the opened level.
static opr_status relate(opr_zarr_volume *self, int index, const opr_zarr_placement *own,
                         const opr_zarr_placement *opened, opr_error *err)
{
    opr_level *level = &self->levels[index];
    for (int axis = 0; axis < 3; axis++) {
        const int i = self->dimension[axis];
        if (i < 0 || (own->scale[i] == 0 && opened->scale[i] == 0)) // no spacing is known
            continue;
        const double scale = own->scale[i] / opened->scale[i];
        const double shift =
            (own->shift[i] - opened->shift[i]) / opened->scale[i] + (1 - scale) / 2;
        // Sizes are rounded up or down, and scales to a few digits.
        const double side = (double)self->levels->size[axis], slack = 2 * scale + side / 32;
        if (!(scale > 0.5 && scale <= 0x1p24 && fabs(shift) <= slack &&
              fabs(shift + scale * (double)level->size[axis] - side) <= slack))
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "has a scale or translation that does not fit its size along %c",
                            "xyz"[axis]);
        level->scale[axis] = scale;
        level->shift[axis] = shift;
    }
    return OPR_OK;
}

// Makes the image's level `coarse` the volume's level `index`.
static opr_status add_level(const opr_zarr_node *group, const json_t *entry, int opened, int coarse,
                            opr_zarr_volume *self, int index, opr_error *err)
{
    opr_zarr_node node;
    opr_status status = opr_zarr_load_level(group, entry, coarse, &node, err);
    if (status == OPR_OK)
        status = opr_zarr_level_open(&node, &self->stored[index], err);
    opr_zarr_node_free(&node);
    OPR_TRY(status);
    OPR_TRY(check_fit(self, index, err));
    describe(self, index);
    if (!states_placement(entry, coarse))
        return OPR_OK;
    opr_zarr_placement own, first;
    OPR_TRY(opr_zarr_place_level(group, entry, opened, &self->stored->array, &first, err));
    OPR_TRY(opr_zarr_place_level(group, entry, coarse, &self->stored[index].array, &own, err));
    return relate(self, index, &own, &first, err);
}

void opr_zarr_list_levels(const opr_input *input, const opr_zarr_node *group, const json_t *entry,
                          int level, opr_volume_params *header)
{
    opr_zarr_volume *self = header->user;
    describe(self, 0);
    header->levels = self->levels;
    header->level_count = 1;
    for (int coarse = level + 1; coarse - level < OPR_MAX_LEVELS && level_of(entry, coarse);
         coarse++) {
        opr_error why;
        if (add_level(group, entry, level, coarse, self, header->level_count, &why) == OPR_OK) {
            header->level_count++;
        } else {
            opr_zarr_level_close(&self->stored[header->level_count]);
            opr_input_note(input, "leaving out level %d: %s", coarse, why.message);
        }
    }
}
