#include "render/table_data.h"

#include "base/common.h"
#include "core/transfer.h"

#include <float.h>
#include <math.h>

// Less than this is the rounding error of a zero.
static const double least_opacity = 1e-12;

// For the adaptive step, an entry is faint below this share of the greatest opacity.
static const double faint_share = 0.02;

// Sums count no more optical depth than this for a step. It is as good as opaque, and leaves them
// enough precision for faint entries.
static const double opaque_optical_depth = 32;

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

static double value_of_entry(const opr_transfer_params *transfer, const opr_grid *grid,
                             const opr_table_data *table, int entry)
{
    const double place = table->origin + (entry - 1) / table->scale;
    return transfer->logarithmic ? exp2(place) : grid->slope * place + grid->intercept;
}

static void place_logarithmic_entries(const opr_transfer_params *transfer, const opr_grid *grid,
                                      opr_table_data *table)
{
    double low = 0, high = 0, min = 0, max = 0;
    find_active_range(transfer, &low, &high);
    opr_grid_data_range(grid, &min, &max);
    table->origin = (float)log2(fmax(fmin(fmax(low, min), max), 4 * FLT_MIN));
    const double top = log2(fmax(fmin(fmax(high, min), max), 4 * FLT_MIN));
    table->scale = (OPR_TABLE_SIZE - 3) / fmax(top - table->origin, 0.1);
}

// Spends the entries on the voxel values that both occur and matter, with one entry to spare at
// each end for everything beyond.
static void place_entries(const opr_transfer_params *transfer, const opr_grid *grid,
                          opr_table_data *table)
{
    double low = 0, high = 0;
    find_active_range(transfer, &low, &high);
    const double a = (low - grid->intercept) / grid->slope;
    const double b = (high - grid->intercept) / grid->slope;
    low = fmin(fmax(fmin(a, b), grid->low), grid->high);
    high = fmin(fmax(fmax(a, b), grid->low), grid->high);

    const double intervals = OPR_TABLE_SIZE - 3;
    const double whole_span = fmax(ceil(high) - floor(low), 1);
    if (grid->type != OPR_F32 && whole_span <= intervals) {
        // Whole values land exactly on entries, so labels and backgrounds get their own opacity.
        table->origin = floor(low);
        table->scale = floor(intervals / whole_span);
    } else {
        const double least_span = fmax(fabs(low) * FLT_EPSILON * 64, 1e-30);
        table->origin = (float)low;
        table->scale = intervals / fmax(high - table->origin, least_span);
    }
}

opr_rgba opr_table_color(const double rgb[3], bool is_linear)
{
    float out[3];
    for (int c = 0; c < 3; c++) {
        const float level = (float)rgb[c];
        out[c] = !is_linear         ? level
                 : level > 0.04045F ? powf((level + 0.055F) / 1.055F, 2.4F)
                                    : level / 12.92F;
    }
    return (opr_rgba){out[0], out[1], out[2], 0};
}

static void fill_entries(const opr_transfer_params *transfer, const opr_grid *grid,
                         opr_table_data *table)
{
    for (int i = 0; i < OPR_TABLE_SIZE; i++) {
        const double value = value_of_entry(transfer, grid, table, i);
        const double opacity = opr_opacity_at(transfer, value);
        double rgb[3];
        opr_color_at(transfer, value, rgb);
        table->entries[i] = opr_table_color(rgb, table->is_linear);
        table->opacities[i] = opacity < least_opacity ? 0 : (float)fmin(opacity, 1);
    }
    table->entries[OPR_TABLE_EMPTY] = (opr_rgba){0};
    table->opacities[OPR_TABLE_EMPTY] = 0;
}

// A transparent value counts too if it can change which value a projection shows. `rising` says
// whether data values rise with the entries.
static void count_entries(opr_mode mode, bool rising, opr_table_data *table)
{
    const float *opacities = table->opacities;
    int first = OPR_TABLE_SIZE, last = -1;
    table->faint = 0;
    for (int i = 0; i < OPR_TABLE_SIZE; i++) {
        table->faint = fmax(table->faint, opacities[i] * faint_share);
        first = opacities[i] > 0 && i < first ? i : first;
        last = opacities[i] > 0 ? i : last;
    }
    table->for_kernels.first_visible = first;
    const opr_mode upwards = rising ? OPR_MODE_MAXIMUM : OPR_MODE_MINIMUM;
    const opr_mode downwards = rising ? OPR_MODE_MINIMUM : OPR_MODE_MAXIMUM;
    table->visible_before[0] = table->dense_before[0] = 0;
    for (int i = 0; i < OPR_TABLE_SIZE; i++) {
        const bool counts = opacities[i] > 0 || mode == OPR_MODE_AVERAGE ||
                            (mode == upwards && i > first) || (mode == downwards && i < last);
        table->visible_before[i + 1] = (uint16_t)(table->visible_before[i] + counts);
        table->dense_before[i + 1] =
            (uint16_t)(table->dense_before[i] + (opacities[i] > table->faint));
    }
}

// Of one step, in base 2.
static double optical_depth_of(const opr_table_data *table, double opacity)
{
    return fmin(-log1p(-opacity) / M_LN2 * table->for_kernels.units_per_step, opaque_optical_depth);
}

static void fill_sums(opr_table_data *table)
{
    double total = 0, sums[4] = {0, 0, 0, 0};
    for (int i = 0; i < OPR_TABLE_SIZE; i++)
        total += optical_depth_of(table, table->opacities[i]);
    const double unit = fmax(total, 1e-20) / (INT32_MAX - 1);
    table->for_kernels.optical_depth_per_sum = (float)unit;
    table->sums[0] = (opr_sums){0};
    for (int i = 0; i < OPR_TABLE_SIZE; i++) {
        const opr_rgba e = table->entries[i];
        const double units = optical_depth_of(table, table->opacities[i]) / unit;
        const double terms[4] = {units * e.r, units * e.g, units * e.b, units};
        for (int c = 0; c < 4; c++)
            sums[c] += terms[c];
        table->sums[i + 1] =
            (opr_sums){(int32_t)sums[0], (int32_t)sums[1], (int32_t)sums[2], (int32_t)sums[3]};
        // Every entry but the first overwrites the second of these, so the last one remains.
        table->for_kernels.end_terms[i > 0] =
            (opr_rgba){(float)terms[0], (float)terms[1], (float)terms[2], (float)terms[3]};
    }
}

// Gradients are scaled by the data's range. One wild voxel would then make all the rest look flat,
// so that range counts for no more than 32 times the size of the values that are shown. A
// logarithmic function shows many sizes, and its least must still have a direction.
static double gradient_gain_for(const opr_transfer_params *transfer, const opr_grid *grid)
{
    double low = transfer->color[0].value, high = transfer->color[transfer->color_count - 1].value;
    if (transfer->mode != OPR_MODE_ISO)
        find_active_range(transfer, &low, &high);
    for (size_t i = 0; i < transfer->isosurface_count && transfer->mode == OPR_MODE_ISO; i++) {
        low = fmin(low, transfer->isosurfaces[i].value);
        high = fmax(high, transfer->isosurfaces[i].value);
    }
    const double size = fmax(fabs(low), fabs(high));
    const double shown = transfer->logarithmic ? fmin(size, 1e4 * low) : size;
    const double range = opr_nominal_span(grid);
    // A power of two scales without rounding, and this limit keeps squares finite.
    return shown > 0 ? exp2(floor(fmin(fmax(log2(range / (16 * shown)), 0), 48))) : 1;
}

// Returns whether the gradient changes opacity anywhere.
static bool fill_by_gradient(const opr_transfer_params *transfer, const opr_grid *grid,
                             opr_table_data *table)
{
    const opr_opacity_point *points = transfer->gradient_opacity;
    const size_t count = transfer->gradient_opacity_count;
    const double range = opr_nominal_span(grid);
    const double unit = range / table->gradient_gain;
    const double top = fmax(fmin(points[count - 1].value, range / 4), unit * 1e-6);
    const double last = OPR_GRADIENT_TABLE_SIZE - 1;
    bool matters = false;
    for (int i = 0; i < OPR_GRADIENT_TABLE_SIZE; i++) {
        table->by_gradient[i] = (float)opr_gradient_opacity_at(transfer, top * (i / last));
        matters |= table->by_gradient[i] != 1;
    }
    if (matters)
        table->for_kernels.gradient_scale =
            top > 0 ? (float)(last * unit / (top * OPR_GRADIENT_SCALE)) : 1;
    return matters;
}

static unsigned features_of(const opr_transfer_params *transfer, const opr_grid *grid, bool lit)
{
    const unsigned kind = transfer->mode == OPR_MODE_COMPOSITE ? OPR_FEATURE_COMPOSITE
                          : transfer->mode == OPR_MODE_ISO     ? OPR_FEATURE_ISOSURFACE
                                                               : OPR_FEATURE_PROJECTION;
    return kind | (lit ? OPR_FEATURE_SHADED : 0) |
           (lit && transfer->material.specular > 0 ? OPR_FEATURE_SPECULAR : 0) |
           (lit && transfer->lighting == OPR_LIGHTING_SHADOWS ? OPR_FEATURE_SHADOWED : 0) |
           (transfer->sampling == OPR_SAMPLING_CUBIC ? OPR_FEATURE_CUBIC : 0) |
           (transfer->logarithmic ? OPR_FEATURE_LOGARITHMIC : 0) |
           (grid->type != OPR_F32 ? OPR_FEATURE_FINITE : 0);
}

static void take(const opr_transfer_params *transfer, const opr_grid *grid, opr_table_data *table)
{
    const bool is_composite = transfer->mode == OPR_MODE_COMPOSITE;
    const bool lit =
        transfer->lighting != OPR_LIGHTING_OFF && (is_composite || transfer->mode == OPR_MODE_ISO);
    const opr_material material = lit ? transfer->material : (opr_material){.ambient = 1};
    table->for_kernels = (opr_transfer_table){
        .ambient = (float)material.ambient,
        .diffuse = (float)material.diffuse,
        .specular = (float)material.specular,
        .specular_power = (float)fmax(material.specular_power, 1e-6), // 0^0 is NaN on the GPU
    };
    (transfer->logarithmic ? place_logarithmic_entries : place_entries)(transfer, grid, table);
    fill_entries(transfer, grid, table);
    count_entries(transfer->mode, transfer->logarithmic || grid->slope > 0, table);
    table->features = features_of(transfer, grid, lit);
    if (is_composite && fill_by_gradient(transfer, grid, table))
        table->features |= OPR_FEATURE_SHADED;
}

void opr_table_take(const opr_transfer_params *transfer, const opr_grid *grid, bool is_linear,
                    opr_table_data *table)
{
    table->is_linear = is_linear;
    table->gradient_gain = gradient_gain_for(transfer, grid);
    if (transfer->mode != OPR_MODE_ISO) {
        take(transfer, grid, table);
        return;
    }
    // Opacity then only marks what may be solid, with a margin for rounding.
    double min = 0, max = 0;
    opr_grid_data_range(grid, &min, &max);
    double below = -INFINITY, above = INFINITY; // the ends of empty space
    for (size_t i = 0; i < transfer->isosurface_count; i++) {
        const double value = transfer->isosurfaces[i].value;
        const double margin = 1e-3 * (transfer->logarithmic ? fabs(value) : max - min);
        if (opr_holds_lower_values(transfer, i))
            below = value + margin;
        else
            above = fmin(above, value - margin);
    }
    const opr_opacity_point solid[] = {{below, 1}, {below, 0}, {above, 0}, {above, 1}};
    const bool has_below = isfinite(below), has_above = isfinite(above);
    const bool everywhere =
        below >= above || (transfer->logarithmic && (has_below ? below : above) <= 0);
    opr_transfer_params marked = *transfer;
    marked.opacity = everywhere ? &(opr_opacity_point){1, 1} : solid + (has_below ? 0 : 2);
    marked.opacity_count = everywhere ? 1 : has_below && has_above ? 4 : 2;
    take(&marked, grid, table);
}

bool opr_table_may_show(const opr_table_data *table, const opr_grid *grid, const double voxels[2])
{
    if (voxels[0] > voxels[1])
        return false;
    double entries[2];
    for (int end = 0; end < 2; end++) {
        const double value = grid->slope * voxels[end] + grid->intercept;
        const double place =
            table->features & OPR_FEATURE_LOGARITHMIC ? log2(fmax(value, FLT_MIN)) : voxels[end];
        entries[end] =
            fmin(fmax(1 + (place - table->origin) * table->scale, 0), OPR_TABLE_SIZE - 1);
    }
    // The kernels round to an eighth of an entry, so one that is barely touched does not count.
    const int first = (int)floor(fmin(entries[0], entries[1]) + 1e-3);
    const int last = (int)ceil(fmax(entries[0], entries[1]) - 1e-3);
    return table->visible_before[last + 1] > table->visible_before[first];
}

void opr_table_set_step(const opr_transfer_params *transfer, const opr_stepping *stepping,
                        double step_mm, opr_table_data *table)
{
    table->for_kernels.occluded_transmittance = stepping->occluded_transmittance;
    const double units_per_step = fmin(fmax(step_mm / transfer->opacity_unit_mm, 1e-20), 1e20);
    table->for_kernels.units_per_step = (float)units_per_step;
    table->for_kernels.faint_opacity = (float)-expm1(log1p(-table->faint) * 2 * units_per_step);
    const bool is_composite = table->features & OPR_FEATURE_COMPOSITE;
    for (int i = 0; i < OPR_TABLE_SIZE; i++)
        table->entries[i].a =
            is_composite ? (float)-expm1(log1p(-(double)table->opacities[i]) * units_per_step)
                         : table->opacities[i];

    table->features &= ~(unsigned)OPR_FEATURE_PREINTEGRATED;
    if (stepping->preintegrates) {
        table->features |= OPR_FEATURE_PREINTEGRATED;
        fill_sums(table);
    }
}
