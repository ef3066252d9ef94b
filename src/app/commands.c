// What the commands have in common.
#include "app/commands.h"

#include "app/report.h"

#include <glob.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// A wrong name or header shows sooner than this, and then the exit does not wait for CUDA.
static const long warm_up_delay_ns = 10000000;

int exit_status(opr_status status, const opr_error *err)
{
    if (status == OPR_OK)
        return EXIT_SUCCESS;
    say("%s", err->message);
    return EXIT_FAILURE;
}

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

// CUDA's context outlives the renderer that made it. A failure here comes again with the real
// renderer, which reports it.
static void *warm_up_cuda(void *loaded)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += warm_up_delay_ns;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    if (sem_timedwait(loaded, &until) == 0)
        return NULL;
    opr_renderer *renderer = NULL;
    opr_renderer_create(opr_renderer_params(.backend = OPR_BACKEND_CUDA), &renderer, NULL);
    opr_renderer_destroy(&renderer);
    return NULL;
}

static int load_and_aim(const settings *given, scene *shown, camera *eye)
{
    opr_error err;
    settings watched = *given;
    watched.files[0].progress = terminal_progress();
    const opr_status status = scene_load(shown, &watched, &err);
    erase_progress();
    if (exit_status(status, &err) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    int width = 0, height = 0;
    settings_size(given, &width, &height);
    const double aspect = (double)width / height;
    if (camera_init(eye, &given->camera, scene_bounds(shown), aspect, &err) == OPR_OK)
        return EXIT_SUCCESS;
    say("%s", err.message);
    return EXIT_USAGE;
}

// Creating CUDA's context takes some hundreds of milliseconds, so another thread does it meanwhile.
// That thread ends before OpenGL starts, since opening a display changes the environment.
static int load_while_warming_up(const settings *given, scene *shown, camera *eye)
{
    sem_t loaded;
    pthread_t thread;
    sem_init(&loaded, 0, 0);
    const bool started = given->backend != OPR_BACKEND_CPU && has_one_gpu() &&
                         pthread_create(&thread, NULL, warm_up_cuda, &loaded) == 0;
    const int status = load_and_aim(given, shown, eye);
    sem_post(&loaded);
    if (started)
        pthread_join(thread, NULL);
    sem_destroy(&loaded);
    return status;
}

int with_scene(const settings *given,
               opr_status (*body)(const settings *given, scene *shown, camera *eye, opr_error *err))
{
    scene shown;
    camera eye;
    opr_error err;
    int status = load_while_warming_up(given, &shown, &eye);
    if (status == EXIT_SUCCESS)
        status = exit_status(body(given, &shown, &eye, &err), &err);
    scene_release(&shown);
    return status;
}
