#include "cli/launch.h"

#include "base/common.h"
#include "cli/interrupt.h"
#include "cli/outputs.h"
#include "cli/render.h"
#include "cli/startup.h"
#include "cli/terminal.h"
#include "document/paths.h"
#include "document/save.h"
#include "viewer/loading_screen.h"
#include "viewer/window.h"

#include <stdlib.h>

enum { MAX_WINDOW_SIDE = 1 << 14 };

// A load that ends sooner shows no window until it is done, and none at all if it fails.
static const double show_progress_after_ms = 500;

static opr_status check_scene_target(const command_line *given, const camera *eye, opr_error *err)
{
    const char *target = given->run.saved_scene;
    document *aimed = NULL;
    OPR_TRY(document_copy_with_camera(given->doc, eye, &aimed, err));
    const bool would_replace = target && document_would_replace(aimed, target);
    document_destroy(&aimed);
    if (would_replace)
        return OPR_FAIL(
            err, OPR_ERR_IO,
            "%s: holds another scene, and there is no display on which to ask about it; "
            "choose another name, or use `opalray render`, which keeps a backup",
            target);
    return OPR_OK;
}

static opr_status write_picture_instead(const command_line *given, const camera *eye,
                                        opr_error *err)
{
    char name[64];
    next_free_name("png", name, sizeof name);
    const char *path = given->run.output ? given->run.output : name;
    OPR_TRY(check_scene_target(given, eye, err));
    OPR_TRY(save_what_was_asked(given, eye, err));
    OPR_TRY(render_to_file(given, eye, path, err));
    char *full = realpath(path, NULL);
    say("there is no display, so the picture is in %s", full ? full : path);
    free(full);
    return OPR_OK;
}

static opr_status open_window(const scene_settings *settings, display *screen, opr_error *err)
{
    display_request request = {.scale_to_monitor = true};
    settings_size(settings, &request.width, &request.height);
    // A scene may have the size of a poster.
    while (request.width > MAX_WINDOW_SIDE || request.height > MAX_WINDOW_SIDE) {
        request.width = (request.width + 1) / 2;
        request.height = (request.height + 1) / 2;
    }
    return screen->window ? OPR_OK : display_open_window(screen, request, err);
}

static opr_status show_scene(const command_line *given, const camera *eye, display *screen,
                             opr_error *err)
{
    opr_status status = open_window(&given->doc->settings, screen, err);
    if (status != OPR_OK)
        return status == OPR_ERR_UNSUPPORTED ? write_picture_instead(given, eye, err) : status;
    const run_settings *run = &given->run;
    const opr_export_params movie = command_line_export(given);
    const window_params params = {.drawing = command_line_session(given),
                                  .screenshot_path = run->output,
                                  .stats_path = run->stats,
                                  .scene_path = run->saved_scene,
                                  .transfer_path = run->saved_transfer,
                                  .first_frame = movie.first_frame,
                                  .frame_count = movie.frame_count,
                                  .is_interrupted = interrupted};
    interrupt_wake_with(glfwPostEmptyEvent);
    interrupt_catch();
    status = show_in_window(screen->window, given->doc, eye, &params, err);
    interrupt_stop_waking();
    return status;
}

static int launch(const command_line *given, display *screen)
{
    const double due_ms = opr_now_ms() + show_progress_after_ms;
    opr_error err;
    if (check_outputs(given, &err) != OPR_OK)
        return exit_status(err.status, &err);
    // While it loads, the document is the other thread's.
    const document *doc = given->doc;
    const scene_settings settings = doc->settings;
    const char *name = doc->volume_count == 1 && !doc->mesh_count
                           ? doc->volumes->settings.source.path
                           : "the scene";
    startup start = {0};
    startup_begin(&start, given);
    if (!loader_wait(&start.loading, due_ms - opr_now_ms()) &&
        open_window(&settings, screen, &err) == OPR_OK &&
        !show_loading_screen(screen->window, &start.loading, name, settings.view.background)) {
        glfwHideWindow(screen->window);
        atomic_store(&start.loading.cancelled, true);
        loader_finish(&start.loading, &stderr_log, &err);
        say("%s", err.message);
        return EXIT_SUCCESS;
    }
    const int status = startup_finish(&start);
    return status == EXIT_SUCCESS ? exit_status(show_scene(given, &start.eye, screen, &err), &err)
                                  : status;
}

int run_window(const command_line *given)
{
    display screen = {0};
    const int status = launch(given, &screen);
    display_close(&screen);
    interrupt_pass_on();
    return status;
}
