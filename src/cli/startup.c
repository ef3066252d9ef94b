#include "cli/startup.h"

#include "base/common.h"
#include "cli/cluster/cluster.h"
#include "cli/demo.h"
#include "cli/terminal.h"
#include "document/framing.h"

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

static opr_status load_scene(void *user, opr_log log, opr_progress progress, opr_error *err)
{
    startup *self = user;
    (void)log; // notes go straight to the terminal
    document *doc = self->doc;
    cluster_share_cores(doc->context.team);
    self->to_loader = progress;
    self->to_terminal = terminal_progress();
    doc->context.progress = (opr_progress){tell_both, self};
    const opr_status status =
        document_has_only_files(doc) ? document_load(doc, err) : demo_load(doc, err);
    doc->context.progress = (opr_progress){0};
    erase_progress();
    return status;
}

void startup_begin(startup *self, const command_line *given)
{
    self->doc = given->doc;
    loader_start(&self->loading, load_scene, self);
    if (given->run.backend != OPR_BACKEND_CPU && has_one_gpu() &&
        !loader_wait(&self->loading, warm_up_after_ms))
        warm_up_cuda();
}

int startup_finish(startup *self)
{
    opr_error err;
    if (loader_finish(&self->loading, &stderr_log, &err) != OPR_OK)
        return exit_status(err.status, &err);
    if (document_camera(self->doc, &self->eye, &err) == OPR_OK)
        return EXIT_SUCCESS;
    say("%s", err.message);
    return EXIT_USAGE;
}
