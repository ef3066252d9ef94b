#include "document/world.h"

#include "base/common.h"

static const opr_volume_facts *facts_of(const document *self, int index)
{
    return opr_volume_describe(self->volumes[index].volume);
}

// ---- Lengths ----

// Returns what to divide by, and names the unit with a space before it.
static double choose_unit(const document *self, double length, const char **name)
{
    static const char *const names[] = {" nm", " \u00b5m", " mm", " m", " km"};
    if (!document_has_unit(self)) {
        const bool counts_voxels =
            self->volume_count && (facts_of(self, 0)->assumed & OPR_ASSUMED_SPACING);
        *name = !counts_voxels ? "" : length == 1 ? " voxel" : " voxels";
        return 1;
    }
    // Those who measure in angstroms do so up to whole molecules.
    const bool in_angstroms = self->volume_count && facts_of(self, 0)->unit == OPR_UNIT_ANGSTROM;
    if (length > 0 && length < (in_angstroms ? 1e-4 : 1e-6) * (1 - 1e-9)) {
        *name = " \u00c5";
        return opr_unit_length_mm(OPR_UNIT_ANGSTROM);
    }
    const int unit = length > 0 ? (int)clamp(floor(log10(length) / 3 + 1e-9) + 2, 0, 4) : 2;
    *name = names[unit];
    return pow(1000, unit - 2);
}

void describe_length(const document *self, double length, char *text, size_t size)
{
    const char *unit = NULL;
    const double number = length / choose_unit(self, fabs(length), &unit);
    snprintf(text, size, number >= 1e4 && number < 1e9 ? "%.0f%s" : "%.4g%s", number, unit);
}

void describe_volume(const document *self, double volume, char *text, size_t size)
{
    const char *unit = NULL;
    double number = volume / pow(choose_unit(self, cbrt(volume), &unit), 3);
    const char *power = *unit && !strstr(unit, "voxel") ? "\u00b3" : "";
    if (document_has_unit(self) && document_orientation(self) == OPR_ORIENTATION_ANATOMICAL &&
        volume >= 1e-3) {
        number = volume >= 1000 ? volume / 1000 : volume;
        unit = volume >= 1000 ? " mL" : " mm\u00b3";
        power = "";
    }
    snprintf(text, size, number >= 1e4 && number < 1e9 ? "%.0f%s%s" : "%.4g%s%s", number, unit,
             power);
}

void describe_lengths(const document *self, const double lengths[3], const char *between,
                      char *text, size_t size)
{
    const char *unit = NULL;
    const double most = fmax(fabs(lengths[0]), fmax(fabs(lengths[1]), fabs(lengths[2])));
    // A scanner's voxels are 0.7 mm, and not 700 micrometres.
    const bool stays_mm =
        document_orientation(self) == OPR_ORIENTATION_ANATOMICAL && most > 0.1 && most < 1e4;
    const double per = choose_unit(self, stays_mm ? 2 : most, &unit);
    snprintf(text, size, "%.4g%s%.4g%s%.4g%s", lengths[0] / per, between, lengths[1] / per, between,
             lengths[2] / per, unit);
}

// ---- Time ----

// As many as the step has, so that a label keeps its form from frame to frame.
static int decimals_of(double step)
{
    int decimals = 0;
    while (step * pow(10, decimals) < 100 &&
           fabs(remainder(step * pow(10, decimals), 1)) > 1e-3 * fmin(step * pow(10, decimals), 1))
        decimals++;
    return decimals;
}

static void write_time(double time, double step, bool is_seconds, char *text, size_t size)
{
    static const struct {
        double least_step, seconds;
        const char *name;
    } units[] = {{86400, 86400, " d"}, {3600, 3600, " h"},  {300, 60, " min"},
                 {0.01, 1, " s"},      {1e-5, 1e-3, " ms"}, {1e-8, 1e-6, " \u00b5s"},
                 {1e-11, 1e-9, " ns"}, {0, 1e-12, " ps"}};
    size_t unit = 0;
    while (unit + 1 < OPR_COUNT(units) && step < units[unit].least_step)
        unit++;
    const double per = is_seconds ? units[unit].seconds : 1;
    const bool is_extreme = step / per < 1e-6 || fabs(time / per) > 1e12;
    snprintf(text, size, is_extreme ? "t = %.*g%s" : "t = %.*f%s",
             is_extreme ? 6 : decimals_of(step / per), time / per,
             is_seconds ? units[unit].name : "");
}

void describe_time(const document *self, char *text, size_t size)
{
    const int frame = document_frame(self), count = document_frame_count(self);
    const double step = self->settings.view.time_step;
    snprintf(text, size, "frame %d / %d", frame, count - 1);
    if (step > 0) {
        write_time(frame * step, step, true, text, size);
        return;
    }
    for (int i = self->volume_count - 1; i >= 0 && count > 1; i--) {
        const double *times = facts_of(self, i)->frame_times;
        if (!times || opr_volume_header(self->volumes[i].volume)->frames != count)
            continue;
        double least = INFINITY;
        for (int t = 1; t < count; t++)
            least = times[t] != times[t - 1] ? fmin(least, fabs(times[t] - times[t - 1])) : least;
        if (isfinite(least))
            write_time(times[frame], least, facts_of(self, i)->times_are_seconds, text, size);
    }
}

size_t list_assumptions(const opr_volume_facts *facts, const char *out[MAX_ASSUMPTIONS])
{
    static const char *const names[MAX_ASSUMPTIONS] = {
        "spacing", "slice spacing", "unit", "place", "handedness", "axes", "content"};
    size_t count = 0;
    for (unsigned bit = 0; bit < MAX_ASSUMPTIONS; bit++)
        if (facts->assumed >> bit & 1)
            out[count++] = names[bit];
    return count;
}
