#include "render/kernel_instance.h"

#include "base/matrix.h"
#include "core/transfer.h"
#include "render/lamps.h"
#include "render/transforms.h"

#include <float.h>
#include <math.h>
#include <string.h>

// What planes are measured by: the matrix from the grid to anchor space, and a spacing there.
typedef struct measure {
    opr_matrix grid;
    double spacing;
} measure;

// `space` is the matrix from anchor space to the one that the plane is given in.
static void add_plane(opr_kernel_instance *out, const measure *by, const opr_matrix *space,
                      opr_clip_plane plane)
{
    const double *m = space->m, *grid = by->grid.m;
    double n[3] = {dot(plane.normal, m), dot(plane.normal, m + 4), dot(plane.normal, m + 8)};
    const double length = length_of(n), unit = by->spacing;
    for (int axis = 0; axis < 3; axis++)
        n[axis] /= length;
    const double offset =
        (dot(n, grid + 12) + (dot(plane.normal, m + 12) + plane.offset) / length) / unit;
    out->planes[out->plane_count++] =
        (opr_plane){{(float)(dot(n, grid) / unit), (float)(dot(n, grid + 4) / unit),
                     (float)(dot(n, grid + 8) / unit)},
                    (float)fmin(fmax(offset, -1e15), 1e15),
                    {(float)n[0], (float)n[1], (float)n[2]}};
}

// Keeps one side of a box's face.
static opr_clip_plane face_of(const double low[3], const double high[3], int face)
{
    opr_clip_plane plane = {.offset = face % 2 ? high[face / 2] : -low[face / 2]};
    plane.normal[face / 2] = face % 2 ? -1 : 1;
    return plane;
}

static void add_planes(opr_kernel_instance *out, const opr_scene *scene,
                       const opr_instance *instance, opr_matrix placement, opr_matrix grid)
{
    const opr_volume *volume = instance->volume;
    const int64_t *size = volume->header.size;
    const double end[3] = {(double)size[0], (double)size[1], (double)size[2]};
    const measure by = {grid, opr_mean_spacing(volume) * opr_scale_of(placement)};
    const opr_matrix world = opr_anchor_of(scene);
    const opr_matrix whole =
        opr_matrix_inverse(opr_matrix_multiply(placement, opr_grid_space(volume)));
    for (int face = 0; face < OPR_BOX_FACES; face++)
        add_plane(out, &by, &whole, face_of((double[3]){0}, end, face));
    for (int face = 0; face < OPR_BOX_FACES && instance->crop; face++)
        add_plane(out, &by, &world, face_of(instance->crop->low_mm, instance->crop->high_mm, face));
    for (size_t i = 0; i < instance->clip_plane_count; i++)
        add_plane(out, &by, &world, instance->clip_planes[i]);
}

// Without gradients, only an uneven scale matters.
static void add_turn(opr_kernel_instance *out, opr_matrix placement)
{
    const opr_matrix inverse = opr_matrix_inverse(placement);
    const double scale = opr_scale_of(placement), *m = inverse.m;
    double deviation = 0;
    for (int row = 0; row < 3; row++) {
        out->to_own[row] = (opr_vec3){(float)(m[row] * scale), (float)(m[4 + row] * scale),
                                      (float)(m[8 + row] * scale)};
        for (int column = 0; column < 3; column++)
            deviation += fabs(m[4 * column + row] * scale - (row == column));
    }
    if (out->medium.features & OPR_FEATURE_SHADED ? deviation > 1e-5
                                                  : !opr_matrix_keeps_angles(&placement))
        out->medium.features |= OPR_FEATURE_TURNED;
}

// Lighting stops at white. For linear light it is therefore scaled down so that it never gets
// there, and the gain makes up for that.
static void add_lighting(opr_kernel_instance *out, const opr_scene *scene,
                         const opr_instance *instance, bool is_linear, bool is_unlit)
{
    opr_transfer_table *table = &out->medium.table;
    out->medium.gain = (float)instance->emission;
    if (is_unlit)
        out->medium.features &= ~(unsigned)(OPR_FEATURE_SPECULAR | OPR_FEATURE_SHADOWED |
                                            (table->gradient_scale > 0 ? 0 : OPR_FEATURE_SHADED));
    if (is_unlit || !(out->medium.features & OPR_FEATURE_SHADED) ||
        opr_transfer_describe(instance->transfer)->lighting == OPR_LIGHTING_OFF)
        return;
    out->medium.features |= opr_has_lamps(scene) ? OPR_FEATURE_LAMPS : 0;
    const float bound = is_linear ? (float)opr_lighting_bound(scene, table) : 1;
    table->ambient /= bound;
    table->diffuse /= bound;
    table->specular /= bound;
    out->medium.gain *= bound;
}

// An isovalue is moved by a rounding error, so that voxels of exactly its value are inside.
static void add_isovalues(opr_kernel_instance *out, const opr_transfer_params *transfer,
                          const opr_cache_entry *values)
{
    const opr_grid *grid = &values->measured;
    for (size_t i = 0; i < transfer->isosurface_count; i++) {
        const opr_isosurface surface = transfer->isosurfaces[i];
        const double voxel = (surface.value - grid->intercept) / grid->slope;
        const double fetched = (voxel - values->units.offset) / values->units.scale * out->sign;
        const bool holds_lower = opr_holds_lower_values(transfer, i);
        const double margin = 4 * FLT_EPSILON * fabs(fetched);
        const double level = holds_lower ? fetched + margin + FLT_MIN : fetched - margin;
        out->empty_band += holds_lower;
        out->medium.features |= surface.transparency > 0 ? OPR_FEATURE_SHELLS : 0;
        out->isovalues[out->isovalue_count++] = (opr_isovalue){
            (float)fmin(fmax(level, -FLT_MAX / 2), FLT_MAX), (float)(1 - surface.transparency)};
    }
}

// The data value of full red, green or blue.
static double white_of(const opr_volume *volume, const opr_grid *brightness)
{
    const opr_volume_params *header = opr_full_header(volume);
    double min = 0, max = 0;
    opr_grid_nominal_range(brightness, &min, &max);
    return fmax(header->type == OPR_U8 ? header->slope * UINT8_MAX + header->intercept : max, 1);
}

static void add_colors(const opr_device *device, opr_kernel_instance *out, const opr_volume *volume,
                       const opr_instance_voxels *voxels)
{
    const double white = white_of(volume, &voxels->values->measured);
    for (int c = 0; c < 3; c++) {
        const opr_cache_entry *color = voxels->colors[c];
        const opr_grid *grid = &color->measured;
        opr_attribute *attribute = &out->colors[c];
        memcpy(&attribute->field, &color->field, sizeof attribute->field);
        opr_set_sampling(device, &attribute->field,
                         out->medium.field.nearest ? OPR_SAMPLING_NEAREST : OPR_SAMPLING_LINEAR);
        attribute->gain = (float)(grid->slope * color->units.scale / white);
        attribute->bias = (float)((grid->slope * color->units.offset + grid->intercept) / white);
    }
    out->has_colors = true;
}

static void add_labels(const opr_device *device, opr_kernel_instance *out,
                       const opr_instance_voxels *voxels, const opr_instance_data *data)
{
    out->labelling.to_labels =
        opr_affine_between(voxels->values->to_volume, voxels->labels->to_volume);
    memcpy(&out->labelling.labels.field, &voxels->labels->field,
           sizeof out->labelling.labels.field);
    opr_set_sampling(device, &out->labelling.labels.field, OPR_SAMPLING_NEAREST);
    out->labelling.labels.gain = (float)voxels->labels->units.scale;
    out->labelling.labels.bias = (float)voxels->labels->units.offset;
    out->labelling.styles = data->styles_on_device;
}

// The CUDA back end compares these byte by byte to save uploads, so even their padding is set.
void opr_kernel_instance_set_up(const opr_device *device, const opr_scene *scene,
                                const opr_instance *instance, const opr_instance_voxels *voxels,
                                const opr_instance_data *data, const opr_scene_space *space,
                                bool is_unlit, opr_kernel_instance *out)
{
    const opr_transfer_params *transfer = opr_transfer_describe(instance->transfer);
    const opr_cache_entry *values = voxels->values;
    const opr_matrix steps = opr_aligned_space(space->centre_mm, space->step_mm);
    const opr_matrix grid = opr_matrix_multiply(data->placement, values->to_volume);

    memset(out, 0, sizeof *out);
    memcpy(&out->medium, &data->medium, sizeof out->medium);
    out->medium.to_grid = opr_affine_between(steps, grid);
    out->medium.skip_empty = !scene->disable_skipping;
    out->mode = transfer->mode;
    out->sign = values->measured.slope < 0 ? -1 : 1;
    out->medium.features = data->table.features;
    if (scene->plain_steps)
        out->medium.features &= ~(unsigned)OPR_FEATURE_PREINTEGRATED;
    if (voxels->colors[0] || voxels->labels)
        out->medium.features |= OPR_FEATURE_TINTED | (voxels->colors[0] ? OPR_FEATURE_COLORED : 0);
    out->decodes_colors = data->table.is_linear;

    add_lighting(out, scene, instance, data->table.is_linear, is_unlit);
    add_turn(out, data->placement);
    add_planes(out, scene, instance, data->placement, grid);
    if (out->plane_count > OPR_BOX_FACES)
        out->medium.features |= OPR_FEATURE_CLIPPED;
    if (transfer->mode == OPR_MODE_ISO)
        add_isovalues(out, transfer, values);
    if (voxels->colors[0])
        add_colors(device, out, instance->volume, voxels);
    if (voxels->labels)
        add_labels(device, out, voxels, data);
}
