#include "bench/measure_startup.h"

#include "base/common.h"
#include "cli/startup.h"
#include "session/scene_renderer.h"
#include "viewer/system/display.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#if OPR_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

enum { RUNS = 3, MAX_SIDE = 2048 };

typedef struct trial {
    opr_backend backend;
    int side, width, height;
    char path[32];
} trial;

typedef struct outcome {
    opr_status status;
    opr_error why;
    double end_ms;
} outcome;

// Memory that parent and child share.
static outcome *shared;

static opr_status fail_system(const char *action, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_IO, "the start-up benchmark cannot %s: %s", action,
                    strerror(errno));
}

// ---- The file ----

// A head in Hounsfield units: brain, skull and skin in air. `radius` is 1 at the skin.
static int tissue_at(double radius)
{
    return radius > 1 ? -1000 : radius > 0.94 ? 20 : radius > 0.86 ? 1100 : 35;
}

static void fill_row(int16_t *row, int side, int y, int z, uint32_t *noise)
{
    const double v = (y + 0.5) / side - 0.5, w = (z + 0.5) / side - 0.5;
    for (int x = 0; x < side; x++) {
        const double u = (x + 0.5) / side - 0.5;
        *noise = *noise * 1664525 + 1013904223;
        const double radius = sqrt(7 * u * u + 5 * v * v + 6 * w * w);
        row[x] = (int16_t)(tissue_at(radius) + (int)(*noise >> 27) - 16);
    }
}

static opr_status write_voxels(FILE *file, int side, opr_error *err)
{
    int16_t row[MAX_SIDE];
    uint32_t noise = 1;
    for (int i = 0; i < side * side && !ferror(file); i++) {
        fill_row(row, side, i % side, i / side, &noise);
        fwrite(row, sizeof *row, (size_t)side, file);
    }
    // Otherwise the kernel would be writing it back during the measurements.
    if (ferror(file) || fflush(file) != 0 || fsync(fileno(file)) != 0)
        return fail_system("write its temporary file", err);
    return OPR_OK;
}

// The file loses its name at once, so that not even a signal can leave it behind.
static opr_status create_file(trial *job, FILE **out, opr_error *err)
{
    const char *folder = getenv("TMPDIR");
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/opalray-XXXXXX", folder && *folder ? folder : "/tmp");
    const int descriptor = mkstemp(name);
    if (descriptor < 0)
        return fail_system("create a file in TMPDIR", err);
    unlink(name);
    snprintf(job->path, sizeof job->path, "/proc/self/fd/%d", descriptor);
    *out = fdopen(descriptor, "wb");
    if (*out)
        return OPR_OK;
    close(descriptor);
    return opr_fail_memory(err, BUFSIZ, "the benchmark");
}

// ---- What the children do. They release nothing, because their time ends before tear-down. ----

static _Noreturn void leave(opr_status status)
{
    shared->end_ms = opr_now_ms();
    shared->status = status;
    _exit(EXIT_SUCCESS);
}

static opr_status read_plainly(const trial *job, opr_error *err)
{
    static char *voxels;
    const size_t side = (size_t)job->side, bytes = side * side * side * sizeof(int16_t);
    voxels = malloc(bytes);
    if (!voxels)
        return opr_fail_memory(err, bytes, "the benchmark");
    const int descriptor = open(job->path, O_RDONLY);
    for (size_t done = 0; done < bytes;) {
        const ssize_t count = descriptor < 0 ? -1 : read(descriptor, voxels + done, bytes - done);
        if (count <= 0)
            return fail_system("read its temporary file", err);
        done += (size_t)count;
    }
    return OPR_OK;
}

static opr_status open_display(int width, int height, opr_error *err)
{
    display screen;
    return display_open_headless(&screen, (display_request){.width = width, .height = height}, err);
}

static opr_status run_baseline(const trial *job, opr_error *err)
{
    OPR_TRY(read_plainly(job, err));
    OPR_TRY(open_display(job->width, job->height, err));
#if OPR_HAVE_CUDA
    // This creates the context. If CUDA was demanded and cannot run, the program will say why.
    if (job->backend != OPR_BACKEND_CPU)
        (void)cudaFree(NULL);
#endif
    return OPR_OK;
}

static opr_status draw_first_picture(const command_line *given, const camera *eye, opr_error *err)
{
    static scene_renderer renderer;
    draw_request request = {.doc = given->doc, .eye = eye, .view = &given->doc->settings.view};
    settings_size(&given->doc->settings, &request.width, &request.height);
    OPR_TRY(open_display(request.width, request.height, err));
    OPR_TRY(
        scene_renderer_create(&renderer, opr_renderer_params(.backend = given->run.backend), err));
    OPR_TRY(scene_renderer_draw(&renderer, &request, err));
    glFinish();
    return OPR_OK;
}

static opr_status run_program(const trial *job, opr_error *err)
{
    char line[256], *words[16], *rest = line;
    snprintf(line, sizeof line,
             "opalray %s --raw-size %dx%dx%d --raw-type int16 --size %dx%d --backend %s", job->path,
             job->side, job->side, job->side, job->width, job->height,
             opr_backend_name(job->backend));
    int count = 0;
    while ((words[count] = strsep(&rest, " ")))
        count++;

    static command_line given;
    OPR_TRY(command_line_parse(&given, count, words, COMMAND_WINDOW, err));
    static startup start;
    startup_begin(&start, &given);
    if (startup_finish(&start) == EXIT_SUCCESS)
        return draw_first_picture(&given, &start.eye, err);
    return OPR_FAIL(err, OPR_ERR_IO,
                    "the start-up benchmark cannot load its temporary file; try fewer --voxels");
}

// ---- Timing them ----

typedef opr_status child_fn(const trial *job, opr_error *err);

static _Noreturn void be_child(child_fn *run, const trial *job)
{
    // Every run would repeat the same notes.
    const int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
    leave(run(job, &shared->why));
}

static opr_status time_child(child_fn *run, const trial *job, double *ms, opr_error *err)
{
    shared->status = OPR_FAIL(&shared->why, OPR_ERR_DEVICE,
                              "a process of the start-up benchmark died; try fewer --voxels");
    const double start_ms = opr_now_ms();
    const pid_t child = fork();
    if (child < 0)
        return fail_system("start a process", err);
    if (child == 0)
        be_child(run, job);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (shared->status != OPR_OK)
        return OPR_FAIL(err, shared->status, "%s", shared->why.message);
    *ms = shared->end_ms - start_ms;
    return OPR_OK;
}

static double median_of(const double ms[RUNS])
{
    return fmax(fmin(ms[0], ms[1]), fmin(fmax(ms[0], ms[1]), ms[2]));
}

static opr_status alternate(const trial *job, startup_result *out, opr_error *err)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return opr_fail_memory(err, sizeof *shared, "the benchmark");
    double baseline_ms[RUNS] = {0}, ms[RUNS] = {0};
    opr_status status = OPR_OK;
    for (int i = 0; i < RUNS && status == OPR_OK; i++) {
        status = time_child(run_baseline, job, &baseline_ms[i], err);
        if (status == OPR_OK)
            status = time_child(run_program, job, &ms[i], err);
    }
    munmap(shared, sizeof *shared);
    if (status == OPR_OK)
        *out = (startup_result){median_of(baseline_ms), median_of(ms)};
    return status;
}

opr_status measure_startup(opr_backend backend, int side, int width, int height,
                           startup_result *out, opr_error *err)
{
    *out = (startup_result){NAN, NAN};
    if (side < 1 || side > MAX_SIDE || !opr_backend_name(backend))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the start-up benchmark needs a known back end and 1 to %d voxels a side",
                        MAX_SIDE);
    trial job = {.backend = backend, .side = side, .width = width, .height = height};
    FILE *file = NULL;
    OPR_TRY(create_file(&job, &file, err));
    opr_status status = write_voxels(file, side, err);
    if (status == OPR_OK)
        status = alternate(&job, out, err);
    fclose(file);
    return status;
}
