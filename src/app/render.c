// opalray render: a picture or a movie, with no display.
#include "app/cluster/cluster.h"
#include "app/commands.h"
#include "app/export.h"
#include "app/interrupt.h"
#include "app/movie.h"
#include "app/reel.h"
#include "app/snapshot.h"
#include "app/startup.h"
#include "base/common.h"

#include <stdlib.h>

static opr_status write_still(exporter *painter, const scene *shown, const camera *eye,
                              const char *path, opr_error *err)
{
    OPR_TRY(exporter_draw(painter, shown, eye, err));
    OPR_TRY(cluster_agree(err));
    if (!cluster_leads())
        return OPR_OK;
    const picture *result = &painter->result;
    return output_write_picture(path, painter->given, result->width, result->height, result->pixels,
                                err);
}

static opr_status write_frames(exporter *painter, scene *shown, const movie *plan, reel *out,
                               opr_error *err)
{
    const double start_ms = opr_now_ms();
    for (int frame = plan->first; frame <= plan->last; frame++) {
        const int done = frame - plan->first, count = plan->last - plan->first + 1;
        if (painter->given->progress)
            say(FRAME_LINE "%d of %d", done + 1, count);
        else
            show_frame_progress(done, count, opr_now_ms() - start_ms);
        if (plan->given->plays)
            OPR_TRY(scene_set_frame(shown, movie_time_point(plan, frame), err));
        const camera eye = movie_camera(plan, frame);
        OPR_TRY(exporter_draw(painter, shown, &eye, err));
        if (cluster_leads())
            OPR_TRY(reel_add(out, &painter->result, err));
    }
    OPR_TRY(cluster_agree(err));
    return cluster_leads() ? reel_finish(out, err) : OPR_OK;
}

static opr_status write_movie(exporter *painter, scene *shown, const camera *eye, const char *path,
                              opr_error *err)
{
    movie plan;
    reel out = {0};
    OPR_TRY(movie_plan(&plan, painter->given, shown, eye, err));
    opr_status status = cluster_leads()
                            ? reel_open(&out, path, painter->given, &plan, &painter->result, err)
                            : OPR_OK;
    if (status == OPR_OK)
        status = write_frames(painter, shown, &plan, &out, err);
    erase_progress();
    reel_release(&out);
    return status;
}

static json_t *stats_of_all(exporter *painter, const uint64_t *samples, const uint64_t *peaks,
                            int ranks)
{
    json_t *stats = stage_stats(&painter->set), *each = json_array();
    uint64_t total = 0, peak = 0;
    for (int rank = 0; rank < ranks; rank++) {
        json_array_append_new(each, json_integer((json_int_t)samples[rank]));
        total += samples[rank];
        peak = peaks[rank] > peak ? peaks[rank] : peak;
    }
    json_object_update_new(stats,
                           json_pack("{sI so sf}", "samples", (json_int_t)total, "rank_samples",
                                     each, "peak_mib", (double)peak / (1 << 20)));
    return stats;
}

// The times and blocks are those of the first rank's last tile of the last frame.
static opr_status write_stats(exporter *painter, opr_error *err)
{
    uint64_t *samples = NULL, *peaks = NULL;
    int ranks = 0;
    opr_status status = cluster_gather(painter->samples, &samples, &ranks, err);
    if (status == OPR_OK)
        status = cluster_gather(painter->peak_bytes, &peaks, &ranks, err);
    if (status == OPR_OK && cluster_leads())
        status =
            output_write_stats(painter->given, stats_of_all(painter, samples, peaks, ranks), err);
    free(samples);
    free(peaks);
    return status;
}

opr_status render_to_file(const settings *given, scene *shown, const camera *eye, const char *path,
                          opr_error *err)
{
    exporter painter;
    opr_status status = exporter_create(&painter, given, err);
    interrupt_catch();
    if (status == OPR_OK)
        status = writes_movie(given) ? write_movie(&painter, shown, eye, path, err)
                                     : write_still(&painter, shown, eye, path, err);
    if (status == OPR_OK && given->stats)
        status = write_stats(&painter, err);
    exporter_release(&painter);
    return status;
}

static opr_status render(startup *start, opr_error *err)
{
    const settings *given = start->given;
    if (cluster_leads())
        OPR_TRY(save_what_was_asked(&(snapshot){given, &start->shown, &start->eye, {0, 0}}, err));
    return given->output ? render_to_file(given, &start->shown, &start->eye, given->output, err)
                         : OPR_OK;
}

int run_render(const settings *given)
{
    startup start = {0};
    opr_error err;
    if (cluster_leads() && check_outputs(given, &err) != OPR_OK)
        return exit_status(err.status, &err);
    startup_begin(&start, given);
    int status = startup_finish(&start);
    if (status == EXIT_SUCCESS)
        status = exit_status(render(&start, &err), &err);
    scene_release(&start.shown);
    cluster_let_leader_tidy();
    interrupt_pass_on();
    return status;
}
