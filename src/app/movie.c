#include "app/movie.h"

#include "base/common.h"

static opr_status add_key(movie *self, const double *row, bounds box, opr_error *err)
{
    camera_settings described = camera_describe(&self->still);
    memcpy(described.eye, row + 1, sizeof described.eye);
    memcpy(described.target, row + 4, sizeof described.target);
    if (!isnan(row[7]))
        memcpy(described.up, row + 7, sizeof described.up);
    const int frame = (int)row[0];
    int place = self->key_count++;
    for (; place > 0 && self->keys[place - 1].frame > frame; place--)
        self->keys[place] = self->keys[place - 1];
    if (place > 0 && self->keys[place - 1].frame == frame)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "there are two keyframes at frame %d; remove one",
                        frame);
    self->keys[place].frame = frame;
    if (camera_init(&self->keys[place].eye, &described, box, 1, err) != OPR_OK)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "keyframe %d: %s", frame, err->message);
    return OPR_OK;
}

int movie_length(const movie_settings *given, int time_points)
{
    int length = given->turntable > 1 ? given->turntable : 1;
    for (int i = 0; i < given->keyframes.count; i++)
        length = (int)fmax(length, given->keyframes.rows[i][0] + 1);
    return length == 1 && given->plays ? time_points : length;
}

opr_status movie_plan(movie *self, const settings *given, const scene *shown, const camera *eye,
                      opr_error *err)
{
    const movie_settings *m = &given->movie;
    *self = (movie){.given = m, .still = *eye, .time_points = scene_frame_count(shown)};
    self->length = movie_length(m, self->time_points);
    if (m->plays && self->time_points == 1)
        return OPR_FAIL(
            err, OPR_ERR_ARGUMENT,
            "--play needs a volume with several time points; `opalray info` shows them");
    for (int i = 0; i < m->keyframes.count; i++)
        OPR_TRY(add_key(self, m->keyframes.rows[i], scene_bounds(shown), err));
    // An orthographic view zooms as a perspective one would.
    for (int i = 1; i < self->key_count; i++)
        self->keys[i].eye.ortho_height *= self->keys[i].eye.distance / self->keys[0].eye.distance;
    self->first = m->range[0];
    self->last = m->range[1] < self->length ? m->range[1] : self->length - 1;
    if (self->first > self->last)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "--frames starts at %d, but the movie has frames 0 to %d", self->first,
                        self->length - 1);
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
