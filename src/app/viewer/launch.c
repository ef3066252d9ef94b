// opalray without a command: from the first moment until the window shows the scene.
#include "app/commands.h"
#include "app/interrupt.h"
#include "app/paths.h"
#include "app/snapshot.h"
#include "app/startup.h"
#include "app/viewer/viewer.h"
#include "base/common.h"

#include <stdlib.h>

// A load that ends sooner shows no window until it is done, and none at all if it fails.
static const double show_progress_after_ms = 500;
static const double progress_every_seconds = 0.05;

static void draw_progress(GLFWwindow *window, text_painter *text, const startup *start)
{
    static text_panel panel; // too large for the stack
    const settings *given = start->given;
    panel.count = 0;
    overlay_describe_load(
        &panel, given->file_count == 1 && !given->mesh_count ? given->files[0].path : "the scene",
        atomic_load(&start->loading.percent));
    int width = 0, height = 0;
    float scale = 1;
    glfwGetFramebufferSize(window, &width, &height);
    glfwGetWindowContentScale(window, &scale, NULL);
    const double *background = given->view.background;
    glViewport(0, 0, width, height);
    glClearColor((float)background[0], (float)background[1], (float)background[2], 1);
    glClear(GL_COLOR_BUFFER_BIT);
    text_begin(text, width, height, scale);
    text_add_panel(text, &panel, TEXT_BOTTOM_LEFT);
    text_draw(text);
    glfwSwapBuffers(window);
}

// Until the load ends. Returns false if the user gives up.
static bool show_progress(GLFWwindow *window, startup *start)
{
    static text_painter text; // too large for the stack
    const bool can_write = text_create(&text, NULL) == OPR_OK;
    glfwSetWindowTitle(window, "Opalray: loading");
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);
    bool wanted = true;
    while (wanted && !loader_wait(&start->loading, 0)) {
        if (can_write)
            draw_progress(window, &text, start);
        glfwWaitEventsTimeout(progress_every_seconds);
        wanted =
            !glfwWindowShouldClose(window) && glfwGetKey(window, GLFW_KEY_ESCAPE) != GLFW_PRESS;
    }
    text_release(&text);
    return wanted;
}

static opr_status write_picture_instead(startup *start, opr_error *err)
{
    char name[64];
    next_free_name("png", name, sizeof name);
    const char *path = start->given->output ? start->given->output : name;
    const snapshot now = {start->given, &start->shown, &start->eye, {0, 0}};
    const char *target = start->given->saved_scene;
    if (target && snapshot_would_replace(&now, target, settings_own_checksum(start->given, target)))
        return OPR_FAIL(
            err, OPR_ERR_IO,
            "%s: holds another scene, and there is no display on which to ask about it; "
            "choose another name, or use `opalray render`, which keeps a backup",
            target);
    OPR_TRY(save_what_was_asked(&now, err));
    OPR_TRY(render_to_file(start->given, &start->shown, &start->eye, path, err));
    char *full = realpath(path, NULL);
    say("there is no display, so the picture is in %s", full ? full : path);
    free(full);
    return OPR_OK;
}

static opr_status open_window(const settings *given, display *screen, opr_error *err)
{
    display_request request = {.scale_to_monitor = true};
    settings_size(given, &request.width, &request.height);
    // A scene may have the size of a poster.
    while (request.width > MAX_WINDOW_SIDE || request.height > MAX_WINDOW_SIDE) {
        request.width = (request.width + 1) / 2;
        request.height = (request.height + 1) / 2;
    }
    return screen->window ? OPR_OK : display_open_window(screen, request, err);
}

static opr_status show_scene(startup *start, display *screen, opr_error *err)
{
    const opr_status status = open_window(start->given, screen, err);
    if (status == OPR_OK)
        return show_in_window(screen->window, start->given, &start->shown, &start->eye, err);
    return status == OPR_ERR_UNSUPPORTED ? write_picture_instead(start, err) : status;
}

static int launch(startup *start, const settings *given, display *screen)
{
    const double due_ms = opr_now_ms() + show_progress_after_ms;
    opr_error err;
    if (check_outputs(given, &err) != OPR_OK)
        return exit_status(err.status, &err);
    startup_begin(start, given);
    if (!loader_wait(&start->loading, due_ms - opr_now_ms()) &&
        open_window(given, screen, &err) == OPR_OK && !show_progress(screen->window, start)) {
        glfwHideWindow(screen->window);
        atomic_store(&start->loading.cancelled, true);
        loader_finish(&start->loading, &stderr_log, &err);
        say("%s", err.message);
        return EXIT_SUCCESS;
    }
    const int status = startup_finish(start);
    return status == EXIT_SUCCESS ? exit_status(show_scene(start, screen, &err), &err) : status;
}

int run_window(const settings *given)
{
    startup start = {0};
    display screen = {0};
    const int status = launch(&start, given, &screen);
    display_close(&screen);
    scene_release(&start.shown);
    interrupt_pass_on();
    return status;
}
