#include "render/kernel_instance.h"

#include "base/matrix.h"
#include "core/transfer.h"
#include "render/transforms.h"

#include <float.h>
#include <math.h>
#include <string.h>

static void add_plane(opr_kernel_instance *out, const opr_volume *volume, const double grid[16],
                      opr_clip_plane plane)
{
    const double length = length_of(plane.normal);
    const double n[3] = {plane.normal[0] / length, plane.normal[1] / length,
                         plane.normal[2] / length};
    const double unit = opr_mean_spacing(volume);
    const double offset = (dot(n, grid + 12) + plane.offset / length) / unit;
    out->planes[out->plane_count++] =
        (opr_plane){{(float)(dot(n, grid) / unit), (float)(dot(n, grid + 4) / unit),
                     (float)(dot(n, grid + 8) / unit)},
                    (float)fmin(fmax(offset, -1e15), 1e15),
                    {(float)n[0], (float)n[1], (float)n[2]}};
}

static void add_planes(opr_kernel_instance *out, const opr_instance *instance,
                       const double grid[16])
{
    const opr_volume *volume = instance->volume;
    const opr_matrix to_grid = opr_matrix_inverse(opr_grid_space(volume));
    const double *m = to_grid.m;
    for (int face = 0; face < OPR_BOX_FACES; face++) {
        const int axis = face / 2;
        const double sign = face % 2 ? -1 : 1;
        const double end = face % 2 ? (double)opr_full_header(volume)->size[axis] : 0;
        add_plane(out, volume, grid,
                  (opr_clip_plane){{sign * m[axis], sign * m[4 + axis], sign * m[8 + axis]},
                                   sign * m[12 + axis] + end});
    }
    for (int face = 0; face < OPR_BOX_FACES && instance->crop; face++) {
        opr_clip_plane plane = {.offset = face % 2 ? instance->crop->high_mm[face / 2]
                                                   : -instance->crop->low_mm[face / 2]};
        plane.normal[face / 2] = face % 2 ? -1 : 1;
        add_plane(out, volume, grid, plane);
    }
    for (size_t i = 0; i < instance->clip_plane_count; i++)
        add_plane(out, volume, grid, instance->clip_planes[i]);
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
        out->features |= surface.transparency > 0 ? OPR_FEATURE_SHELLS : 0;
        out->isovalues[out->isovalue_count++] = (opr_isovalue){
            (float)fmin(fmax(level, -FLT_MAX / 2), FLT_MAX), (float)(1 - surface.transparency)};
    }
}

// The data value of full red, green or blue.
static double white_of(const opr_volume *volume, const opr_grid *brightness)
{
    const opr_volume_params *header = opr_full_header(volume);
    double min = 0, max = 0;
    opr_grid_data_range(brightness, &min, &max);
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
    out->to_labels = opr_affine_between(voxels->values->to_world, voxels->labels->to_world);
    memcpy(&out->labels.field, &voxels->labels->field, sizeof out->labels.field);
    opr_set_sampling(device, &out->labels.field, OPR_SAMPLING_NEAREST);
    out->labels.gain = (float)voxels->labels->units.scale;
    out->labels.bias = (float)voxels->labels->units.offset;
    out->styles = data->styles_on_device;
}

// The CUDA back end compares these byte by byte to save uploads, so even their padding is set.
void opr_kernel_instance_set_up(const opr_device *device, const opr_scene *scene,
                                const opr_instance *instance, const opr_instance_voxels *voxels,
                                const opr_instance_data *data, const opr_scene_space *space,
                                opr_kernel_instance *out)
{
    const opr_transfer_params *transfer = opr_transfer_describe(instance->transfer);
    const opr_cache_entry *values = voxels->values;
    const opr_matrix steps = opr_aligned_space(space->centre_mm, space->step_mm);

    memset(out, 0, sizeof *out);
    memcpy(&out->medium, &data->medium, sizeof out->medium);
    out->medium.to_grid = opr_affine_between(steps, values->to_world);
    out->medium.skip_empty = !scene->disable_skipping;
    out->mode = transfer->mode;
    out->sign = values->measured.slope < 0 ? -1 : 1;
    out->features = data->table.features;
    if (scene->plain_steps)
        out->features &= ~(unsigned)OPR_FEATURE_PREINTEGRATED;
    if (voxels->colors[0] || voxels->labels)
        out->features |= OPR_FEATURE_TINTED;

    add_planes(out, instance, values->to_world.m);
    if (out->plane_count > OPR_BOX_FACES)
        out->features |= OPR_FEATURE_CLIPPED;
    if (transfer->mode == OPR_MODE_ISO)
        add_isovalues(out, transfer, values);
    if (voxels->colors[0])
        add_colors(device, out, instance->volume, voxels);
    if (voxels->labels)
        add_labels(device, out, voxels, data);
}
