#include "session/export.h"

#include "base/common.h"
#include "document/movie.h"
#include "document/paths.h"
#include "session/tiles.h"
#include "session/video_writer.h"

#include <stdlib.h>
#include <strings.h>

typedef struct export_run {
    session *drawer;
    const char *path;
    const opr_export_params *params;
    cancellation cancel;
} export_run;

bool export_is_movie(const document *doc, const opr_export_params *params)
{
    return !params->still && settings_describe_movie(&doc->settings);
}

opr_status export_check_name(const char *path, bool is_movie, opr_error *err)
{
    const char *extension = strrchr(path, '.');
    if (is_mp4_name(path) && !is_movie)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s: a movie needs `turntable`, `keyframe` or `play`", path);
    if (!is_mp4_name(path) && extension && !strchr(extension, '/') &&
        strcasecmp(extension, ".png") != 0)
        return OPR_FAIL(
            err, OPR_ERR_ARGUMENT,
            "%s: pictures are written as PNG and movies as MP4; end the name in .png or .mp4",
            path);
    return OPR_OK;
}

static frame_span frames_asked_for(const opr_export_params *params)
{
    const int first = params->first_frame;
    return (frame_span){first, params->frame_count ? first + params->frame_count - 1 : INT_MAX};
}

opr_status export_check_files(const document *doc, const char *path,
                              const opr_export_params *params, int time_points, bool *replaces,
                              opr_error *err)
{
    if (export_is_movie(doc, params))
        return video_writer_check(path, doc, frames_asked_for(params), time_points, replaces, err);
    output to = {OUTPUT_PICTURE, .path = path, .doc = doc};
    const opr_status status = output_check(&to, replaces, err);
    output_release(&to);
    return status;
}

// A team's exchange fails for all if one member has failed, so nothing is written after that.
static opr_status await_team(const opr_team *team, opr_error *err)
{
    if (!team)
        return OPR_OK;
    char *parts = calloc((size_t)team->size, 1);
    const opr_status status = parts ? team->all_gather(team->user, parts, 1, err)
                                    : opr_fail_memory(err, (size_t)team->size, "the team");
    free(parts);
    return status;
}

static opr_status write_still(const export_run *run, const document *doc, const camera *eye,
                              opr_error *err)
{
    OPR_TRY(draw_picture(run->drawer, doc, eye, run->cancel, err));
    OPR_TRY(await_team(doc->context.team, err));
    const picture *result = &run->drawer->result;
    return leads_team(doc) ? output_write_picture(run->path, doc, result->width, result->height,
                                                  result->pixels, err)
                           : OPR_OK;
}

typedef struct time_point {
    const document *doc;
    int number;
} time_point;

static opr_status read_ahead(void *user, opr_error *err)
{
    const time_point *next = user;
    return document_prefetch(next->doc, next->number, err);
}

// Reads the next time point meanwhile. If that fails, it does so again in its turn. A team's
// members must read in step, and a streamed volume has no room for two.
static opr_status draw_frame(const export_run *run, document *doc, const movie *plan, int frame,
                             bool is_last, opr_error *err)
{
    const bool plays = doc->settings.movie.plays;
    if (plays)
        OPR_TRY(document_set_frame(doc, movie_time_point(plan, frame), err));
    errand reading = {0};
    time_point next = {doc, plays && !is_last ? movie_time_point(plan, frame + 1) : -1};
    if (next.number >= 0 && !may_be_paged(doc))
        errand_start(&reading, read_ahead, &next);
    const camera eye = movie_camera(plan, frame);
    const opr_status status = draw_picture(run->drawer, doc, &eye, run->cancel, err);
    errand_finish(&reading, NULL);
    return status;
}

static opr_status write_frames(const export_run *run, document *doc, const movie *plan,
                               frame_span frames, video_writer *out, opr_error *err)
{
    const opr_export_params *params = run->params;
    if (leads_team(doc))
        OPR_TRY(video_writer_open(out, run->path, doc, frames, err));
    for (int frame = frames.first; frame <= frames.last; frame++) {
        if (params->progress)
            params->progress(params->user, frame - frames.first, frames.last - frames.first + 1);
        OPR_TRY(draw_frame(run, doc, plan, frame, frame == frames.last, err));
        if (leads_team(doc))
            OPR_TRY(video_writer_add(out, &run->drawer->result, err));
    }
    OPR_TRY(await_team(doc->context.team, err));
    return leads_team(doc) ? video_writer_finish(out, err) : OPR_OK;
}

static opr_status write_movie(const export_run *run, const document *doc, const camera *eye,
                              opr_error *err)
{
    movie plan;
    OPR_TRY(movie_plan(&plan, doc, eye, err));
    frame_span frames = frames_asked_for(run->params);
    frames.last = frames.last < plan.length ? frames.last : plan.length - 1;
    if (frames.first > frames.last)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "`frames` starts at %d, but the movie has frames 0 to %d", frames.first,
                        plan.length - 1);
    document *playing = NULL; // so that the caller's stays at its time point
    OPR_TRY(document_copy(doc, &playing, err));
    video_writer out = {0};
    opr_status status = write_frames(run, playing, &plan, frames, &out, err);
    // A terminal's Ctrl+C reaches ffmpeg too, whose failure is then not the cause.
    if (check_cancellation(run->cancel, err) != OPR_OK)
        status = OPR_ERR_CANCELLED;
    if (status == OPR_OK && leads_team(doc))
        status = video_writer_commit(&out, err);
    video_writer_release(&out);
    document_destroy(&playing);
    return status;
}

opr_status session_export(session *self, const document *doc, const camera *eye, const char *path,
                          const opr_export_params *params, opr_error *err)
{
    const export_run run = {self, path, params, {params->cancel, params->user}};
    const bool is_movie = export_is_movie(doc, params);
    OPR_TRY(export_check_name(path, is_movie, err));
    return (is_movie ? write_movie : write_still)(&run, doc, eye, err);
}
