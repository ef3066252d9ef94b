#include "viewer/state/playback.h"

#include "base/common.h"

static const double poll_ms = 2;

void playback_seek(playback *self, int frame)
{
    self->seeking = true;
    self->wanted = frame;
}

int playback_position(const playback *self, const document *doc)
{
    return self->seeking ? self->wanted : document_frame(doc);
}

void playback_stop(playback *self)
{
    if (self->reading.busy)
        loader_finish(&self->reading, &(opr_log){0}, NULL);
    document_destroy(&self->copy);
    self->playing = self->seeking = self->is_ready = false;
}

double playback_due_ms(const playback *self)
{
    if (self->reading.busy && !atomic_load(&self->reading.done))
        return fmax(opr_now_ms() + poll_ms, self->seeking ? 0 : self->due_ms);
    return self->seeking ? 0 : self->playing ? self->due_ms : INFINITY;
}

static opr_status read_ahead(void *user, opr_log log, opr_progress progress, opr_error *err)
{
    (void)log, (void)progress;
    const playback *self = user;
    return document_prefetch(self->copy, self->ahead, err);
}

static int next_frame(const playback *self, const document *doc)
{
    return self->seeking ? self->wanted : (document_frame(doc) + 1) % document_frame_count(doc);
}

static opr_status advance_or_fail(playback *self, editor *edit, opr_error *err)
{
    document *doc = edit->doc;
    if (self->reading.busy && !atomic_load(&self->reading.done))
        return OPR_OK;
    if (self->reading.busy) {
        OPR_TRY(loader_finish(&self->reading, &doc->context.log, err));
        document_destroy(&self->copy);
        self->is_ready = true;
    }
    // While seeking, any time point that has been read is shown, even if the slider has moved on.
    const double now_ms = opr_now_ms(), interval_ms = 1000 / doc->settings.movie.per_second;
    if (self->is_ready &&
        (self->seeking ||
         (self->playing && self->ahead == next_frame(self, doc) && now_ms >= self->due_ms))) {
        OPR_TRY(document_set_frame(doc, self->ahead, err));
        self->is_ready = false;
        self->due_ms =
            (!self->seeking && now_ms < self->due_ms + interval_ms ? self->due_ms : now_ms) +
            interval_ms;
        self->seeking &= self->ahead != self->wanted;
        editor_edited(edit);
    }
    if ((self->seeking || self->playing) &&
        !(self->is_ready && self->ahead == next_frame(self, doc))) {
        OPR_TRY(document_copy(doc, &self->copy, err));
        self->ahead = next_frame(self, doc);
        self->is_ready = false;
        loader_start(&self->reading, read_ahead, self);
    }
    return OPR_OK;
}

void playback_advance(playback *self, editor *edit)
{
    opr_error err;
    self->playing &= document_frame_count(edit->doc) > 1;
    if (!feedback_check(edit->out, advance_or_fail(self, edit, &err), &err))
        playback_stop(self);
    edit->time_moves = self->playing || self->seeking;
}
