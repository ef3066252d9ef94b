#include "render/stepping.h"

#include "base/common.h"

#include <math.h>

// The mean square error up to which a step may grow. With a quarter of an 8-bit level, a rounded
// picture that the volume fills is 55 dB from a converged one. Lighting also errs inside tissue,
// where gradients are weak and turn fast; a view from within sees more of that than the pilot.
static double tolerance_of(const opr_table_data *table)
{
    const double level = (table->features & OPR_FEATURE_SHADED ? 1 / 6.0 : 1 / 4.0) / 255;
    return level * level;
}

// With a longer one, rays would pass over whole voxels that no transect has seen.
static const double longest_step = 1;

// Doubling a step makes its error about four times as large, and an error counts by the
// transmittance in front of it. So behind 1/4, doubled steps do as well as the others. Where there
// is no error to spare they wait until 1/6, which adds less than a decibel to the whole.
static const float with_room = 1 / 4.0F;
const opr_stepping opr_basic_stepping = {OPR_BASIC_STEP, 1 / 6.0F, false};

// Fewer rays than this say nothing about the others.
enum { LEAST_RAYS = 6 };

// Whether opacity rises and falls again, so that it could lie between two samples.
static bool has_peak(const opr_table_data *table)
{
    float lowest = 1, highest = 0;
    for (const float *at = table->opacities; at < table->opacities + OPR_TABLE_SIZE; at++) {
        if (*at < highest / 2)
            return true;
        lowest = fminf(lowest, *at);
        highest = *at > 2 * lowest ? fmaxf(highest, *at) : highest;
    }
    return false;
}

// Error grows as a power of the step. If even the longest leaves room, steps double sooner. The
// results are rounded down to twentieths, so that the frames of a series mostly share them.
static void spend_room(const opr_trial *basic, const opr_trial *longest, double tolerance,
                       opr_stepping *out)
{
    if (longest->error <= tolerance) {
        const double room = sqrt(tolerance / fmax(longest->error, tolerance / 4));
        out->step_voxels = longest->step_voxels;
        out->occluded_transmittance = (float)(floor(with_room * room * 20) / 20);
        return;
    }
    const double least = fmax(basic->error, tolerance / 1e6);
    const double share = log(tolerance / longest->error) / log(least / longest->error);
    const double step =
        longest->step_voxels * pow(basic->step_voxels / longest->step_voxels, share);
    out->step_voxels = fmax(floor(step * 20) / 20, basic->step_voxels);
}

opr_status opr_choose_stepping(const opr_pilot_job *job, double given_step, opr_stepping *out,
                               opr_error *err)
{
    *out = opr_basic_stepping;
    if (!(job->table->features & OPR_FEATURE_COMPOSITE) ||
        job->transfer->sampling == OPR_SAMPLING_NEAREST)
        return OPR_OK;

    const double step = fmax(given_step, OPR_BASIC_STEP), tolerance = tolerance_of(job->table);
    enum { POINTS, SEGMENTS, LONGEST, TRIALS };
    opr_trial trials[TRIALS] = {{step, with_room, false, 0},
                                {step, with_room, true, 0},
                                {longest_step, with_room, false, 0}};
    int rays = 0;
    OPR_TRY(opr_pilot_march(job, trials, given_step > 0 ? LONGEST : TRIALS, &rays, err));
    if (rays < LEAST_RAYS) {
        out->preintegrates = has_peak(job->table);
    } else if (trials[POINTS].error > tolerance) {
        // Pre-integration is slower, and transects flatter it: only along an axis is the value
        // linear between voxels. So it must gain 10 dB here to gain 3 dB in a picture. The samples
        // that miss a peak are another matter, since it finds those in any direction.
        const double least_gain = has_peak(job->table) ? 4 : 10;
        out->preintegrates = trials[SEGMENTS].error < trials[POINTS].error / least_gain;
    } else {
        out->occluded_transmittance = with_room;
        if (!(given_step > 0))
            spend_room(&trials[POINTS], &trials[LONGEST], tolerance, out);
    }
    return OPR_OK;
}
