#include "viewer/state/timings.h"

#include "base/common.h"

#include <stdlib.h>

enum { WARM_UP_FRAMES = 2 };

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(const double *values, int count)
{
    double sorted[KEPT_FRAMES];
    qsort(memcpy(sorted, values, (size_t)count * sizeof *values), (size_t)count, sizeof *values,
          by_value);
    return count ? sorted[count / 2] : NAN;
}

void timings_compare(timings *self)
{
    memset(self->results, 0, sizeof self->results);
    self->mode = 1;
    self->frame = 0;
}

static void next_mode(timings *self)
{
    self->results[self->mode].is_known = true;
    self->mode = (self->mode + 1) % COMPARED_MODES;
    self->frame = 0;
}

int timings_mode(timings *self, scene_renderer *renderer, int chosen)
{
    while (self->mode && !self->frame &&
           scene_renderer_check_mode(renderer, (opr_depth_mode)self->mode,
                                     &self->results[self->mode].failure) != OPR_OK)
        next_mode(self);
    return self->mode ? self->mode : chosen;
}

void timings_count_frame(timings *self, scene_renderer *renderer)
{
    const opr_gl_stats *stats = &self->stats;
    const double ms[STAGE_TIMES] = {stats->geometry_ms, stats->depth_ms, stats->march_ms,
                                    stats->composite_ms};
    memcpy(self->stages[self->frames++ % KEPT_FRAMES], ms, sizeof ms);
    if (!self->mode)
        return;

    const int trial = self->frame++ - WARM_UP_FRAMES;
    for (int i = 0; i < STAGE_TIMES && trial >= 0; i++) {
        self->trials[i][trial] = ms[i];
        self->results[self->mode].ms[i] = median(self->trials[i], trial + 1);
    }
    if (trial + 1 < COMPARED_FRAMES)
        return;
    next_mode(self);
    *renderer->warning = '\0'; // about a mode that is no longer in use
}

void timings_name_mode(const timings *self, int chosen, char *name, size_t size)
{
    const opr_depth_mode used = self->stats.depth_mode;
    const char *remark = chosen == OPR_DEPTH_MODE_AUTO ? " (auto)" : " (fallback)";
    snprintf(name, size, "%s%s", opr_depth_mode_name(used), (int)used == chosen ? "" : remark);
}

double timings_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

void timings_count_panel(timings *self)
{
    self->panel[self->panel_frames++ % KEPT_FRAMES] = self->panel_so_far;
    self->panel_so_far = 0;
}

double timings_panel_ms(const timings *self)
{
    return median(self->panel, self->panel_frames < KEPT_FRAMES ? self->panel_frames : KEPT_FRAMES);
}
