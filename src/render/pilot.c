// A ray is marched in stretches, each from a random start as under jitter. Their errors are
// independent, so their squares add up, and a few rays already give a steady mean. Powers are the
// kernels' inline ones: on some processors a call into libm costs ten times a sample's other work.
#include "render/pilot.h"

#include "base/common.h"
#include "kernels/device/cpu/device.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

// Lengths are in the volume's least spacing, as steps are.
enum {
    STRETCH = 12,
    MOST_IN_A_RAY = 64,
    ENOUGH_STRETCHES = 192, // which bounds the time, to about half a millisecond
};

// Rays do not run along an axis, where a step of one voxel would meet each at the same place.
static const float voxels_per_length = 0.87F;

// Nothing behind this transmittance adds to the error.
static const float hidden = 0.08F;

typedef struct pilot {
    const opr_pilot_job *job;
    float spacings[3];
    float origin, scale; // the table's
    bool is_logarithmic;
    double gradient_unit; // from a difference of voxels per length to the kernels' gradient
    unsigned short random[3];

    // For each entry: its optical depth per length in base 2, times its colour and alone; and their
    // sums.
    float terms[OPR_TABLE_SIZE][4];
    double sums[OPR_TABLE_SIZE][4];
} pilot;

typedef struct ray {
    const float *rows[OPR_TRANSECT_ROWS];
    int last; // voxel
    bool is_cubic;
    float advance;        // voxels per length
    float to_gradient[3]; // from central differences, along it and across
} ray;

// What a stretch adds, premultiplied, and the share of light that it lets through.
typedef struct light {
    float rgb[3], transmittance;
} light;

static float within(float x, float last)
{
    return x > 0 ? (x < last ? x : last) : 0;
}

// A faint opacity would be lost in 1 - opacity.
static float optical_depth_of(float opacity)
{
    if (opacity < 1e-3F)
        return opacity * (float)M_LOG2E;
    return opacity < 1 ? -opr_log2(1 - opacity) : INFINITY;
}

static void tabulate(pilot *self)
{
    const opr_pilot_job *job = self->job;
    const double *mm = job->header->spacing_mm, least_mm = fmin(fmin(mm[0], mm[1]), mm[2]);
    for (int axis = 0; axis < 3; axis++)
        self->spacings[axis] = (float)(mm[axis] / least_mm);
    const double range = job->grid->high - job->grid->low;
    const double mean = (mm[0] + mm[1] + mm[2]) / 3 / least_mm;
    self->gradient_unit =
        range > 0 ? OPR_GRADIENT_SCALE * mean * job->table->gradient_gain / range : 0;

    self->origin = (float)job->table->origin;
    self->scale = (float)job->table->scale;
    self->is_logarithmic = job->table->features & OPR_FEATURE_LOGARITHMIC;
    const float units = (float)fmin(least_mm / job->transfer->opacity_unit_mm, 1e20);
    for (int i = 0; i < OPR_TABLE_SIZE; i++) {
        const float opacity = job->table->opacities[i];
        const float depth = within(optical_depth_of(opacity) * units, 100);
        const opr_rgba color = job->table->entries[i];
        const float terms[4] = {depth * color.r, depth * color.g, depth * color.b, depth};
        for (int c = 0; c < 4; c++) {
            self->terms[i][c] = terms[c];
            self->sums[i][c] = i ? self->sums[i - 1][c] + self->terms[i - 1][c] : 0;
        }
    }
}

// In entries, of which each reaches up to the next. It is NaN for a missing voxel.
static inline float position_of(const pilot *self, float voxel)
{
    const opr_grid *grid = self->job->grid;
    const float place =
        self->is_logarithmic
            ? opr_log2(within((float)(grid->slope * voxel + grid->intercept), FLT_MAX))
            : voxel;
    return isfinite(voxel) ? (place - self->origin) * self->scale + 1.5F : NAN;
}

static int entry_at(float position)
{
    return (int)within(position, OPR_TABLE_SIZE - 1);
}

// Cubic sampling smooths across the ray too, so its errors are somewhat less than those found here.
static inline float along(const ray *of, int row, float x)
{
    const float place = within(x, (float)of->last), *voxels = of->rows[row];
    const int before = (int)place, after = before + (before < of->last);
    const float f = place - (float)before, rise = voxels[after] - voxels[before];
    const float linear = voxels[before] + rise * f;
    if (!of->is_cubic)
        return linear;
    // A B-spline adds a share of the second difference at each end.
    const float first = rise - (voxels[before] - voxels[before - (before > 0)]);
    const float second = voxels[after + (after < of->last)] - voxels[after] - rise;
    return linear + (first * (1 - f) * (1 - f) * (1 - f) + second * f * f * f) / 6;
}

// The mean of the terms between two positions.
static void classify(const pilot *self, float from, float to, float out[4])
{
    const int a = entry_at(from), b = entry_at(to);
    if (a == b) {
        memcpy(out, self->terms[a], sizeof self->terms[a]);
        return;
    }
    const double per_entry = 1 / ((double)to - from);
    for (int c = 0; c < 4; c++) {
        const double end = self->sums[b][c] + (to - (double)b) * self->terms[b][c];
        const double start = self->sums[a][c] + (from - (double)a) * self->terms[a][c];
        out[c] = (float)((end - start) * per_entry);
    }
}

// Lights the terms by a headlight, and applies gradient opacity.
static void shade(const pilot *self, const ray *of, float x, float terms[4])
{
    const opr_transfer_table *table = &self->job->table->for_kernels;
    const float ahead = (along(of, 0, x + 1) - along(of, 0, x - 1)) * of->to_gradient[0];
    const float u = (along(of, 2, x) - along(of, 1, x)) * of->to_gradient[1];
    const float v = (along(of, 4, x) - along(of, 3, x)) * of->to_gradient[2];
    const float length = sqrtf(ahead * ahead + u * u + v * v + 1e-12F);
    const float cosine = within(fabsf(ahead) / length, 1);
    const float highlight =
        table->specular > 0 ? table->specular * opr_exp2(opr_log2(cosine) * table->specular_power)
                            : 0;
    for (int c = 0; c < 3; c++)
        terms[c] = within(
            terms[c] * (table->ambient + table->diffuse * cosine) + highlight * terms[3], terms[3]);
    if (table->gradient_scale > 0) {
        const int entry =
            (int)within(length * table->gradient_scale + 0.5F, OPR_GRADIENT_TABLE_SIZE - 1);
        for (int c = 0; c < 4; c++)
            terms[c] *= self->job->table->by_gradient[entry];
    }
}

// From the voxel position `start` to `end`.
static light march(const pilot *self, const ray *of, float start, float end, float step,
                   float jitter, bool preintegrates)
{
    light sum = {{0, 0, 0}, 1};
    const float stride = step * of->advance;
    float near = start, near_position = position_of(self, along(of, 0, start));
    for (int i = 0; near < end; i++) {
        const float far = within(start + ((float)i + jitter) * stride, end),
                    middle = (near + far) / 2;
        const float position = position_of(self, along(of, 0, preintegrates ? far : middle));
        float terms[4];
        classify(self, preintegrates ? near_position : position, position, terms);
        const bool is_valid = !isnan(position) && !(preintegrates && isnan(near_position));
        if (is_valid && terms[3] > 0 && (self->job->table->features & OPR_FEATURE_SHADED))
            shade(self, of, middle, terms);
        if (is_valid && terms[3] > 0) {
            const float alpha = 1 - opr_exp2(terms[3] * (near - far) / of->advance);
            const float weight = sum.transmittance * alpha / terms[3];
            for (int c = 0; c < 3; c++)
                sum.rgb[c] += weight * terms[c];
            sum.transmittance *= 1 - alpha;
        }
        near = far;
        near_position = position;
    }
    return sum;
}

// The first position from `x` on at which something may be visible, or else the ray's end.
static float skip(const pilot *self, const ray *of, float x)
{
    const uint16_t *before = self->job->table->visible_before;
    int a = entry_at(position_of(self, of->rows[0][(int)x]));
    for (int i = (int)x; i < of->last; i++) {
        const int b = entry_at(position_of(self, of->rows[0][i + 1]));
        if (before[(a > b ? a : b) + 1] > before[a < b ? a : b])
            return (float)i > x ? (float)i : x;
        a = b;
    }
    return (float)of->last;
}

static ray ray_of(const pilot *self, int index)
{
    const opr_transects *transects = self->job->transects;
    const opr_row *line = &transects->rows[index * OPR_TRANSECT_ROWS];
    ray made = {.last = line->length - 1,
                .is_cubic = self->job->transfer->sampling == OPR_SAMPLING_CUBIC,
                .advance = voxels_per_length / self->spacings[line->axis]};
    for (int i = 0; i < OPR_TRANSECT_ROWS; i++)
        made.rows[i] = transects->voxels + (index * OPR_TRANSECT_ROWS + i) * transects->pitch;
    for (int i = 0; i < 3; i++)
        made.to_gradient[i] =
            (float)fmin(self->gradient_unit / 2 / self->spacings[(line->axis + i) % 3], FLT_MAX);
    return made;
}

typedef struct stretch {
    float start, end, in_front; // the last is the transmittance up to it
    light exact;
} stretch;

// The square of what a stretch's error does to the pixel. Light that it wrongly lets through comes
// from `behind`.
static double squared_error(const stretch *at, light found, light behind)
{
    const float leak = found.transmittance - at->exact.transmittance;
    double sum = pow(leak * behind.transmittance, 2);
    for (int c = 0; c < 3; c++)
        sum += pow(found.rgb[c] - at->exact.rgb[c] + leak * behind.rgb[c], 2);
    return sum / 4 * at->in_front * at->in_front;
}

// Adds to the trials' errors, and returns the number of stretches.
static int try_ray(pilot *self, const ray *of, opr_trial *trials, int count)
{
    stretch stretches[MOST_IN_A_RAY];
    int found = 0;
    float x = skip(self, of, 0), transmittance = 1;
    while (x < (float)of->last && transmittance > hidden && found < MOST_IN_A_RAY) {
        const float end = within(x + STRETCH * of->advance, (float)of->last);
        const light exact = march(self, of, x, end, (float)trials->step_voxels / 2,
                                  (float)erand48(self->random), true);
        stretches[found++] = (stretch){x, end, transmittance, exact};
        transmittance *= exact.transmittance;
        x = skip(self, of, end);
    }
    light behind = {{0, 0, 0}, 1};
    for (int i = found - 1; i >= 0; i--) {
        const stretch *at = &stretches[i];
        const float jitter = (float)erand48(self->random); // shared, so that no trial is luckier
        for (opr_trial *trial = trials; trial < trials + count; trial++) {
            const int stride = at->in_front < trial->occluded_transmittance ? 2 : 1;
            trial->error += squared_error(at,
                                          march(self, of, at->start, at->end,
                                                (float)(trial->step_voxels * stride), jitter,
                                                trial->preintegrates),
                                          behind);
        }
        for (int c = 0; c < 3; c++)
            behind.rgb[c] = at->exact.rgb[c] + at->exact.transmittance * behind.rgb[c];
        behind.transmittance *= at->exact.transmittance;
    }
    return found;
}

opr_status opr_pilot_march(const opr_pilot_job *job, opr_trial *trials, int count, int *rays,
                           opr_error *err)
{
    pilot *self = malloc(sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "choosing the step");
    self->job = job;
    memset(self->random, 1, sizeof self->random);
    tabulate(self);
    *rays = 0;
    for (int i = 0, stretches = 0; i < OPR_TRANSECTS && (stretches < ENOUGH_STRETCHES || i % 3);
         i++) {
        const ray one = ray_of(self, i);
        const int found = try_ray(self, &one, trials, count);
        stretches += found;
        *rays += found > 0;
    }
    for (int i = 0; i < count && *rays; i++)
        trials[i].error /= *rays;
    free(self);
    return OPR_OK;
}
