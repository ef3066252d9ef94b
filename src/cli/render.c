#include "cli/render.h"

#include "base/common.h"
#include "cli/cluster/cluster.h"
#include "cli/interrupt.h"
#include "cli/outputs.h"
#include "cli/startup.h"
#include "cli/terminal.h"
#include "document/output.h"
#include "session/export.h"
#include "session/tiles.h"

#include <stdlib.h>

static json_t *stats_of_all(session *drawer, const uint64_t *samples, const uint64_t *peaks,
                            int ranks)
{
    json_t *stats = scene_renderer_stats(&drawer->renderer), *each = json_array();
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

// The times and bricks are those of the first rank's last tile of the last frame.
static opr_status write_stats(session *drawer, const command_line *given, opr_error *err)
{
    uint64_t *samples = NULL, *peaks = NULL;
    int ranks = 0;
    opr_status status =
        cluster_gather(given->doc->context.team, drawer->samples, &samples, &ranks, err);
    if (status == OPR_OK)
        status = cluster_gather(given->doc->context.team, drawer->peak_bytes, &peaks, &ranks, err);
    if (status == OPR_OK && leads_team(given->doc))
        status = output_write_stats(given->run.stats, given->doc,
                                    stats_of_all(drawer, samples, peaks, ranks), err);
    free(samples);
    free(peaks);
    return status;
}

typedef struct movie_progress {
    bool as_lines;
    double start_ms;
} movie_progress;

static void show_progress(void *user, int done, int count)
{
    const movie_progress *self = user;
    if (self->as_lines)
        say("drawing frame %d of %d", done + 1, count);
    else
        show_frame_progress(done, count, opr_now_ms() - self->start_ms);
}

static opr_status draw(session *drawer, const command_line *given, const camera *eye,
                       const char *path, opr_error *err)
{
    char line[sizeof err->message];
    describe_backend(session_marcher(drawer), given->doc->context.team != NULL, line, sizeof line);
    say_of_rank(line);
    drawer->counts_samples = given->run.stats != NULL;
    movie_progress progress = {given->run.progress, opr_now_ms()};
    opr_export_params params = command_line_export(given);
    params.progress = show_progress;
    params.cancel = interrupted;
    params.user = &progress;
    interrupt_catch();
    const opr_status status = session_export(drawer, given->doc, eye, path, &params, err);
    erase_progress();
    return status == OPR_OK && given->run.stats ? write_stats(drawer, given, err) : status;
}

opr_status render_to_file(const command_line *given, const camera *eye, const char *path,
                          opr_error *err)
{
    opr_session_params params = command_line_session(given);
    params.gpu = cluster_local_rank(given->doc->context.team);
    session drawer;
    opr_status status = session_create(&drawer, &params, false, err);
    if (status == OPR_ERR_DEVICE && !given->run.stats && !opengl_needed_for(given->doc)) {
        session_release(&drawer);
        params.defers_opengl = true;
        status = session_create(&drawer, &params, false, err);
    }
    if (status == OPR_OK)
        status = draw(&drawer, given, eye, path, err);
    session_release(&drawer);
    return status;
}

static opr_status render(const command_line *given, const camera *eye, opr_error *err)
{
    if (leads_team(given->doc))
        OPR_TRY(save_what_was_asked(given, eye, err));
    return given->run.output ? render_to_file(given, eye, given->run.output, err) : OPR_OK;
}

int run_render(const command_line *given)
{
    startup start = {0};
    opr_error err;
    if (leads_team(given->doc) && check_outputs(given, &err) != OPR_OK)
        return exit_status(err.status, &err);
    startup_begin(&start, given);
    int status = startup_finish(&start);
    if (status == EXIT_SUCCESS)
        status = exit_status(render(given, &start.eye, &err), &err);
    cluster_let_leader_tidy(given->doc->context.team);
    interrupt_pass_on();
    return status;
}
