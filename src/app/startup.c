#include "app/startup.h"

#include "app/cluster/cluster.h"
#include "app/commands.h"
#include "app/report.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

// A wrong name or header shows sooner than this, and then the exit does not wait for CUDA.
static const double warm_up_after_ms = 10;

// Among several GPUs the OpenGL context decides, and a wrong guess would hold memory on another.
// Asking CUDA itself for the number is a large part of the time to be saved.
static bool has_one_gpu(void)
{
    glob_t nodes = {0};
    const size_t count = glob("/dev/nvidia[0-9]*", 0, NULL, &nodes) == 0 ? nodes.gl_pathc : 0;
    globfree(&nodes);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return count == 1 || (count > 1 && visible && !strchr(visible, ','));
}

// CUDA's context takes some hundreds of milliseconds to create, and outlives the renderer that made
// it. A failure here comes again with the real renderer, which reports it.
static void warm_up_cuda(void)
{
    opr_renderer *renderer = NULL;
    opr_renderer_create(opr_renderer_params(.backend = OPR_BACKEND_CUDA), &renderer, NULL);
    opr_renderer_destroy(&renderer);
}

static bool tell_both(void *user, double fraction)
{
    const startup *self = user;
    if (self->to_terminal.report)
        self->to_terminal.report(self->to_terminal.user, fraction);
    return self->to_loader.report(self->to_loader.user, fraction);
}

static opr_status load_scene(void *user, listener heard, opr_error *err)
{
    startup *self = user;
    cluster_share_cores();
    self->to_loader = heard.progress;
    self->to_terminal = terminal_progress();
    const opr_status status =
        scene_load(&self->shown, self->given, (listener){stderr_log, {tell_both, self}}, err);
    self->to_terminal = (opr_progress){0};
    erase_progress();
    return status;
}

void startup_begin(startup *self, const settings *given)
{
    self->given = given;
    loader_start(&self->loading, load_scene, self);
    if (given->backend != OPR_BACKEND_CPU && has_one_gpu() &&
        !loader_wait(&self->loading, warm_up_after_ms))
        warm_up_cuda();
}

int startup_finish(startup *self)
{
    opr_error err;
    if (loader_finish(&self->loading, &stderr_log, &err) != OPR_OK)
        return exit_status(err.status, &err);
    int width = 0, height = 0;
    settings_size(self->given, &width, &height);
    const bounds box = scene_bounds(&self->shown);
    if (camera_init(&self->eye, &self->given->camera, box, (double)width / height, &err) == OPR_OK)
        return EXIT_SUCCESS;
    say("%s", err.message);
    return EXIT_USAGE;
}
