#include "app/viewer/viewer.h"

#include "base/common.h"

static const double poll_ms = 2;

void playback_seek(playback *self, int frame)
{
    self->seeking = true;
    self->wanted = frame;
}

int playback_position(const viewer *self)
{
    return self->player.seeking ? self->player.wanted : scene_frame(self->shown);
}

void playback_stop(playback *self)
{
    if (self->reading.busy)
        loader_finish(&self->reading, &(opr_log){0}, NULL);
    self->playing = self->seeking = self->is_ready = false;
}

double playback_due_ms(const playback *self)
{
    if (self->reading.busy && !atomic_load(&self->reading.done))
        return fmax(opr_now_ms() + poll_ms, self->seeking ? 0 : self->due_ms);
    return self->seeking ? 0 : self->playing ? self->due_ms : INFINITY;
}

static opr_status read_ahead(void *user, listener heard, opr_error *err)
{
    (void)heard;
    const playback *self = user;
    return scene_prefetch(self->shown, self->ahead, err);
}

static int next_frame(const viewer *self)
{
    return self->player.seeking ? self->player.wanted
                                : (scene_frame(self->shown) + 1) % scene_frame_count(self->shown);
}

static opr_status advance_or_fail(viewer *self, opr_error *err)
{
    playback *p = &self->player;
    if (p->reading.busy && !atomic_load(&p->reading.done))
        return OPR_OK;
    if (p->reading.busy) {
        OPR_TRY(loader_finish(&p->reading, &self->shown->heard.log, err));
        p->is_ready = true;
    }
    // While a slider is dragged, whatever has been read is better than nothing.
    const double now_ms = opr_now_ms(), interval_ms = 1000 / self->now.movie.per_second;
    if (p->is_ready &&
        (p->seeking || (p->playing && p->ahead == next_frame(self) && now_ms >= p->due_ms))) {
        OPR_TRY(scene_set_frame(self->shown, p->ahead, err));
        p->is_ready = false;
        p->due_ms =
            (!p->seeking && now_ms < p->due_ms + interval_ms ? p->due_ms : now_ms) + interval_ms;
        p->seeking &= p->ahead != p->wanted;
        viewer_edited(self);
    }
    if ((p->seeking || p->playing) && !(p->is_ready && p->ahead == next_frame(self))) {
        p->shown = self->shown;
        p->ahead = next_frame(self);
        p->is_ready = false;
        loader_start(&p->reading, read_ahead, p);
    }
    return OPR_OK;
}

void playback_advance(viewer *self)
{
    opr_error err;
    if (!overlay_check(self, advance_or_fail(self, &err), &err))
        playback_stop(&self->player);
}
