#include "render/table.h"

#include "core/transfer.h"

#include <float.h>
#include <math.h>

// Less than this is the rounding error of a zero.
static const double least_opacity = 1e-12;

// The data values beyond which the function no longer changes what is seen.
static void find_active_range(const opr_transfer_params *transfer, double *low, double *high)
{
    const opr_opacity_point *points = transfer->opacity;
    size_t first = 0, last = transfer->opacity_count - 1;
    while (first < last && points[first].opacity == 0 && points[first + 1].opacity == 0)
        first++;
    while (last > first && points[last].opacity == 0 && points[last - 1].opacity == 0)
        last--;
    *low = points[first].value;
    *high = points[last].value;
    if (points[first].opacity > 0 && transfer->color_count > 1)
        *low = fmin(*low, transfer->color[0].value);
    if (points[last].opacity > 0 && transfer->color_count > 1)
        *high = fmax(*high, transfer->color[transfer->color_count - 1].value);
}

// Spends the entries on the voxel values that both occur and matter, with one entry to spare at
// each end for everything beyond.
static void place_entries(const opr_transfer_params *transfer, const opr_grid *grid,
                          opr_table *table)
{
    double low = 0, high = 0;
    find_active_range(transfer, &low, &high);
    const double a = (low - grid->intercept) / grid->slope;
    const double b = (high - grid->intercept) / grid->slope;
    low = fmin(fmax(fmin(a, b), grid->low), grid->high);
    high = fmin(fmax(fmax(a, b), grid->low), grid->high);

    const double intervals = OPR_TABLE_SIZE - 3;
    if (grid->type == OPR_F32) {
        const double least_span = fmax(fabs(low) * FLT_EPSILON * 64, 1e-30);
        table->origin = (float)low;
        table->scale = intervals / fmax(high - table->origin, least_span);
    } else {
        // Whole values land exactly on entries, so labels and backgrounds get their own opacity.
        table->origin = floor(low);
        table->scale = intervals / fmax(ceil(high) - table->origin, 1);
        table->scale = table->scale > 1 ? floor(table->scale) : table->scale;
    }
}

static void fill_entries(const opr_transfer_params *transfer, const opr_grid *grid,
                         double units_per_step, opr_table *table)
{
    table->visible_before[0] = 0;
    for (int i = 0; i < OPR_TABLE_SIZE; i++) {
        const double voxel = table->origin + (i - 1) / table->scale;
        const double value = grid->slope * voxel + grid->intercept;
        double opacity = opr_opacity_at(transfer->opacity, transfer->opacity_count, value);
        opacity = opacity < least_opacity ? 0 : fmin(opacity, 1);
        double rgb[3];
        opr_color_at(transfer->color, transfer->color_count, value, rgb);
        const float alpha = (float)-expm1(log1p(-opacity) * units_per_step);
        table->entries[i] = (opr_rgba){(float)rgb[0], (float)rgb[1], (float)rgb[2], alpha};
        table->opacity[i] = (float)opacity;
        table->visible_before[i + 1] = (uint16_t)(table->visible_before[i] + (alpha > 0));
    }
    table->entries[OPR_TABLE_EMPTY] = (opr_rgba){0};
    table->opacity[OPR_TABLE_EMPTY] = 0;
}

// Returns whether the gradient changes opacity anywhere.
static bool fill_by_gradient(const opr_transfer_params *transfer, const opr_grid *grid,
                             opr_table *table)
{
    const opr_opacity_point *points = transfer->gradient_opacity;
    const size_t count = transfer->gradient_opacity_count;
    const double range = fabs(grid->slope) * (grid->high - grid->low);
    const double top = fmax(fmin(points[count - 1].value, range / 4), range * 1e-6);
    const double last = OPR_GRADIENT_TABLE_SIZE - 1;
    bool matters = false;
    for (int i = 0; i < OPR_GRADIENT_TABLE_SIZE; i++) {
        table->by_gradient[i] = (float)opr_opacity_at(points, count, top * (i / last));
        matters |= table->by_gradient[i] != 1;
    }
    table->look.gradient_scale = top > 0 ? (float)(last * range / (top * OPR_GRADIENT_SCALE)) : 0;
    return matters;
}

void opr_table_build(const opr_transfer_params *transfer, const opr_grid *grid, double step_mm,
                     opr_table *table)
{
    const bool lit = transfer->lighting == OPR_LIGHTING_PHONG;
    const opr_material material = lit ? transfer->material : (opr_material){.ambient = 1};
    const double units_per_step = fmin(fmax(step_mm / transfer->opacity_unit_mm, 1e-20), 1e20);
    table->look = (opr_look){
        .units_per_step = (float)units_per_step,
        .ambient = (float)material.ambient,
        .diffuse = (float)material.diffuse,
        .specular = (float)material.specular,
        .specular_power = (float)fmax(material.specular_power, 1e-6), // 0^0 is NaN on the GPU
    };
    place_entries(transfer, grid, table);
    fill_entries(transfer, grid, units_per_step, table);
    table->variant = grid->type | (lit ? OPR_VARIANT_SHADED : 0);
    if (fill_by_gradient(transfer, grid, table))
        table->variant |= OPR_VARIANT_SHADED | OPR_VARIANT_GRADIENT_OPACITY;
}
