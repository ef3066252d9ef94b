#include "document/movie.h"

#include "base/common.h"

static opr_status add_key(movie *self, const keyframe *key, bounds box, opr_error *err)
{
    camera_settings described = camera_describe(&self->still);
    memcpy(described.eye.value, key->eye, sizeof key->eye);
    memcpy(described.target.value, key->target, sizeof key->target);
    if (key->up.is_set)
        described.up = key->up;
    const int frame = key->frame;
    int place = self->key_count++;
    for (; place > 0 && self->keys[place - 1].frame > frame; place--)
        self->keys[place] = self->keys[place - 1];
    if (place > 0 && self->keys[place - 1].frame == frame)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "there are two keyframes at frame %d; remove one",
                        frame);
    self->keys[place].frame = frame;
    if (camera_init(&self->keys[place].eye, &described, box, OPR_ORIENTATION_PLAIN, 1, err) !=
        OPR_OK)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "keyframe %d: %s", frame, err->message);
    return OPR_OK;
}

int movie_length(const movie_settings *given, int time_points)
{
    int length = given->turntable > 1 ? given->turntable : 1;
    for (int i = 0; i < given->keyframes.count; i++)
        length = (int)fmax(length, given->keyframes.items[i].frame + 1);
    return length == 1 && given->plays ? time_points : length;
}

opr_status movie_plan(movie *self, const document *doc, const camera *eye, opr_error *err)
{
    const movie_settings *m = &doc->settings.movie;
    *self = (movie){.given = m, .still = *eye, .time_points = document_frame_count(doc)};
    self->length = movie_length(m, self->time_points);
    if (m->plays && self->time_points == 1)
        return OPR_FAIL(
            err, OPR_ERR_ARGUMENT,
            "`play` needs a volume with several time points; `opalray info` shows them");
    for (int i = 0; i < m->keyframes.count; i++)
        OPR_TRY(add_key(self, &m->keyframes.items[i], document_bounds(doc), err));
    // An orthographic view zooms as a perspective one would.
    for (int i = 1; i < self->key_count; i++)
        self->keys[i].eye.ortho_height *= self->keys[i].eye.distance / self->keys[0].eye.distance;
    return OPR_OK;
}

camera movie_camera(const movie *self, int frame)
{
    int next = 0;
    while (next < self->key_count && self->keys[next].frame <= frame)
        next++;
    camera eye = self->key_count ? self->keys[next ? next - 1 : 0].eye : self->still;
    if (next > 0 && next < self->key_count && frame > self->keys[next - 1].frame) {
        const double from = self->keys[next - 1].frame, to = self->keys[next].frame;
        eye = camera_between(&self->keys[next - 1].eye, &self->keys[next].eye,
                             (frame - from) / (to - from));
    }
    if (self->given->turntable && frame % self->given->turntable)
        camera_spin(&eye, 2 * GLM_PI * frame / self->given->turntable);
    return eye;
}

int movie_time_point(const movie *self, int frame)
{
    return (int)((int64_t)frame * self->time_points / self->length);
}
