#include "render/parts.h"

#include "base/matrix.h"
#include "render/transforms.h"

#include <float.h>
#include <math.h>
#include <string.h>

static void add_plane(opr_part *part, const opr_volume *volume, const double grid[16],
                      opr_clip_plane plane)
{
    const double length = length_of(plane.normal);
    const double n[3] = {plane.normal[0] / length, plane.normal[1] / length,
                         plane.normal[2] / length};
    const double unit = opr_mean_spacing(volume);
    const double offset = (dot(n, grid + 12) + plane.offset / length) / unit;
    part->planes[part->plane_count++] =
        (opr_plane){{(float)(dot(n, grid) / unit), (float)(dot(n, grid + 4) / unit),
                     (float)(dot(n, grid + 8) / unit)},
                    (float)fmin(fmax(offset, -1e15), 1e15),
                    {(float)n[0], (float)n[1], (float)n[2]}};
}

static void add_planes(opr_part *part, const opr_instance *instance, const double grid[16])
{
    const opr_volume *volume = instance->volume;
    const opr_matrix to_grid = opr_matrix_inverse(opr_grid_space(volume));
    const double *m = to_grid.m;
    for (int face = 0; face < OPR_BOX_FACES; face++) {
        const int axis = face / 2;
        const double sign = face % 2 ? -1 : 1;
        const double end = face % 2 ? (double)opr_volume_header(volume)->size[axis] : 0;
        add_plane(part, volume, grid,
                  (opr_clip_plane){{sign * m[axis], sign * m[4 + axis], sign * m[8 + axis]},
                                   sign * m[12 + axis] + end});
    }
    for (int face = 0; face < OPR_BOX_FACES && instance->crop; face++) {
        opr_clip_plane plane = {.offset = face % 2 ? instance->crop->high_mm[face / 2]
                                                   : -instance->crop->low_mm[face / 2]};
        plane.normal[face / 2] = face % 2 ? -1 : 1;
        add_plane(part, volume, grid, plane);
    }
    for (size_t i = 0; i < instance->clip_plane_count; i++)
        add_plane(part, volume, grid, instance->clip_planes[i]);
}

// A level sinks by a rounding error, so that voxels of exactly its value are inside.
static void add_levels(opr_part *part, const opr_transfer_params *transfer,
                       const opr_holding *values)
{
    const opr_grid *grid = &values->measured;
    for (size_t i = 0; i < transfer->isosurface_count; i++) {
        const opr_isosurface surface = transfer->isosurfaces[i];
        const double voxel = (surface.value - grid->intercept) / grid->slope;
        const double fetched = (voxel - values->units.offset) / values->units.scale * part->sign;
        const double level = fetched - 4 * FLT_EPSILON * fabs(fetched);
        part->levels[part->level_count++] = (opr_level){
            (float)fmin(fmax(level, -FLT_MAX / 2), FLT_MAX), (float)(1 - surface.transparency)};
    }
}

// The data value of full red, green or blue.
static double white_of(const opr_volume *volume, const opr_grid *brightness)
{
    const opr_volume_params *header = opr_volume_header(volume);
    double min = 0, max = 0;
    opr_grid_data_range(brightness, &min, &max);
    return fmax(header->type == OPR_U8 ? header->slope * UINT8_MAX + header->intercept : max, 1);
}

static void add_colors(opr_part *part, const opr_volume *volume, const opr_held_instance *held)
{
    const double white = white_of(volume, &held->values->measured);
    for (int c = 0; c < 3; c++) {
        const opr_holding *color = held->colors[c];
        const opr_grid *grid = &color->measured;
        opr_source *source = &part->colors[c];
        memcpy(&source->field, &color->medium.field, sizeof source->field);
        opr_set_sampling(&source->field,
                         part->medium.field.nearest ? OPR_SAMPLING_NEAREST : OPR_SAMPLING_LINEAR);
        source->gain = (float)(grid->slope * color->units.scale / white);
        source->bias = (float)((grid->slope * color->units.offset + grid->intercept) / white);
    }
    part->has_colors = true;
}

static void add_labels(opr_part *part, const opr_held_instance *held)
{
    part->to_labels = opr_affine_between(held->values->to_world, held->labels->to_world);
    memcpy(&part->labels.field, &held->labels->medium.field, sizeof part->labels.field);
    opr_set_sampling(&part->labels.field, OPR_SAMPLING_NEAREST);
    part->labels.gain = (float)held->labels->units.scale;
    part->labels.bias = (float)held->labels->units.offset;
    part->styles = held->values->styles_on_device;
}

// Parts are compared byte by byte, so even their padding is set.
void opr_part_set_up(const opr_scene *scene, const opr_instance *instance,
                     const opr_held_instance *held, const opr_scene_space *space, opr_part *part)
{
    const opr_transfer_params *transfer = opr_transfer_describe(instance->transfer);
    const opr_holding *values = held->values;
    const opr_matrix steps = opr_aligned_space(space->centre_mm, space->step_mm);

    memset(part, 0, sizeof *part);
    memcpy(&part->medium, &values->medium, sizeof part->medium);
    part->medium.to_grid = opr_affine_between(steps, values->to_world);
    part->medium.skips = !scene->disable_skipping;
    part->mode = transfer->mode;
    part->sign = values->measured.slope < 0 ? -1 : 1;
    part->variant = values->table->variant;
    if (scene->plain_steps)
        part->variant &= ~(unsigned)OPR_VARIANT_PREINTEGRATED;
    if (held->colors[0] || held->labels)
        part->variant |= OPR_VARIANT_PAINTED;

    add_planes(part, instance, values->to_world.m);
    if (transfer->mode == OPR_MODE_ISO)
        add_levels(part, transfer, values);
    if (held->colors[0])
        add_colors(part, instance->volume, held);
    if (held->labels)
        add_labels(part, held);
}
