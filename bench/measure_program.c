#include "bench/measure_program.h"

#include "base/common.h"
#include "bench/processes.h"
#include "cli/render.h"
#include "cli/terminal.h"
#include "session/export.h"
#include "session/ffmpeg.h"
#include "viewer/system/display.h"

#include <fcntl.h>
#include <math.h>
#include <stb_image.h>
#include <stdlib.h>
#include <unistd.h>

#if OPR_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

// A child's, which it never releases.
static command_line given;
static startup start;

// ---- Start-up ----

static opr_status read_plainly(const process_job *job, opr_error *err)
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

// What no program could avoid.
static opr_status read_and_open_contexts(const process_job *job, opr_error *err)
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

static opr_status draw_first_picture(const process_job *job, opr_error *err)
{
    OPR_TRY(child_load(job, COMMAND_WINDOW, "", &given, &start, err));
    static scene_renderer renderer;
    draw_request request = {.doc = given.doc, .eye = &start.eye, .view = &given.doc->settings.view};
    settings_size(&given.doc->settings, &request.width, &request.height);
    OPR_TRY(open_display(request.width, request.height, err));
    OPR_TRY(
        scene_renderer_create(&renderer, opr_renderer_params(.backend = given.run.backend), err));
    OPR_TRY(scene_renderer_draw(&renderer, &request, err));
    glFinish();
    return OPR_OK;
}

// ---- Movies ----

// On the CPU the march takes most of a frame's time, and a few frames show that.
enum { FRAMES_ON_CUDA = 120, FRAMES_ON_CPU = 4, PER_SECOND = 30 };

// The first frame uploads and compiles, so a movie has one more and is timed from the second.
static void note_frame(void *user, int done, int count)
{
    (void)user;
    if (done == 1)
        child_restart_clock(count - 1);
}

static opr_status write_movie(const process_job *job, const char *more, opr_error *err)
{
    OPR_TRY(child_load(job, COMMAND_RENDER, more, &given, &start, err));
    static session drawer;
    const opr_session_params params = command_line_session(&given);
    OPR_TRY(session_create(&drawer, &params, false, err));
    const opr_renderer *renderer = opr_gl_renderer(drawer.renderer.gl);
    given.doc->settings.movie.turntable =
        1 + (opr_renderer_describe(renderer)->backend == OPR_BACKEND_CUDA ? FRAMES_ON_CUDA
                                                                          : FRAMES_ON_CPU);
    opr_export_params export = command_line_export(&given);
    export.progress = note_frame;
    return session_export(&drawer, given.doc, &start.eye, given.run.output, &export, err);
}

static opr_status write_pngs(const process_job *job, opr_error *err)
{
    return write_movie(job, "--turntable 2 -o %04d.png", err);
}

static opr_status write_mp4(const process_job *job, opr_error *err)
{
    return write_movie(job, "--turntable 2 -o movie.mp4", err);
}

// Feeds ffmpeg the frames of the PNG movie from memory.
static opr_status run_ffmpeg_alone(const process_job *job, opr_error *err)
{
    static picture frames[1 + FRAMES_ON_CUDA];
    size_t count = 0;
    for (picture *frame = frames; count < OPR_COUNT(frames); frame++, count++) {
        char name[32];
        snprintf(name, sizeof name, "%04zu.png", count);
        frame->pixels = stbi_load(name, &frame->width, &frame->height, NULL, 4);
        if (!frame->pixels)
            break;
    }
    static char name[] = "alone.mp4";
    const opr_draft into = {.name = name, .temporary = name, .descriptor = STDERR_FILENO};
    ffmpeg encoder;
    OPR_TRY(ffmpeg_start(&encoder, &into, &(picture){.width = job->width, .height = job->height},
                         PER_SECOND, err));
    for (size_t i = 0; i < count; i++) {
        note_frame(NULL, (int)i, (int)count);
        OPR_TRY(ffmpeg_add(&encoder, &frames[i], err));
    }
    return ffmpeg_finish(&encoder, err);
}

// ---- Several at once ----

// A paged frame is many short parallel loops: the worst case for threads that wait.
static opr_status render_paged(const process_job *job, opr_error *err)
{
    char more[96];
    const double voxels_mib = 2 * pow(job->side, 3) / (1 << 20);
    snprintf(more, sizeof more, "--refine 1 --memory-budget %.0f -o %d.png", ceil(voxels_mib / 4),
             (int)getpid());
    OPR_TRY(child_load(job, COMMAND_RENDER, more, &given, &start, err));
    return render_to_file(&given, &start.eye, given.run.output, err);
}

// ---- Timing them ----

typedef struct contest {
    const char *name;
    child_fn *run, *baseline; // the second may be NULL
    int at_once;              // of the first
    int rounds;               // 1, or 3 for a median
} contest;

static double median_of(const double ms[3], int count)
{
    return count == 1 ? *ms : fmax(fmin(ms[0], ms[1]), fmin(fmax(ms[0], ms[1]), ms[2]));
}

// The two take turns. Without a job, the figures are null.
static json_t *time_contest(const contest *of, const process_job *job)
{
    double ms[3] = {NAN, NAN, NAN}, baseline_ms[3] = {NAN, NAN, NAN};
    opr_status status = OPR_OK;
    opr_error why;
    for (int i = 0; job && i < of->rounds && status == OPR_OK; i++) {
        if (of->baseline)
            status = time_children(of->baseline, job, 1, &baseline_ms[i], &why);
        if (status == OPR_OK)
            status = time_children(of->run, job, of->at_once, &ms[i], &why);
    }
    if (status != OPR_OK)
        say("no figures for %s: %s", of->name, why.message);
    const double scale = status == OPR_OK ? 1 : NAN;
    return json_pack("{ss so so}", "name", of->name, "ms",
                     json_number(scale * median_of(ms, of->rounds)), "baseline_ms",
                     json_number(scale * median_of(baseline_ms, of->rounds)));
}

static const process_job *prepare(process_job *job, opr_error *why)
{
    if (process_job_create(job, why) == OPR_OK && process_job_add_folder(job, why) == OPR_OK)
        return job;
    say("no figures for the whole program: %s", why->message);
    return NULL;
}

void measure_program(const benchmark *self)
{
    process_job job = {.backend = self->given->backend,
                       .side = self->given->bench_voxels,
                       .width = self->width,
                       .height = self->height};
    opr_error why;
    const process_job *ready = self->given->scenes_only ? NULL : prepare(&job, &why);
    contest first_picture = {"start-up", draw_first_picture, read_and_open_contexts, 1, 3};
    json_object_set_new(self->report, "startup", time_contest(&first_picture, ready));
    json_object_set_new(self->report, "program", json_array());
    if (ready) {
        append(self, "program",
               time_contest(&(contest){"png frame", write_pngs, NULL, 1, 1}, &job));
        append(self, "program",
               time_contest(&(contest){"mp4 frame", write_mp4, run_ffmpeg_alone, 1, 1}, &job));

        // The picture is small, so that preparing the voxels is what counts.
        job.backend = OPR_BACKEND_CPU;
        job.width = (job.width + 7) / 8;
        job.height = (job.height + 7) / 8;
        first_picture.name = "start-up on the cpu";
        append(self, "program", time_contest(&first_picture, &job));
        append(
            self, "program",
            time_contest(&(contest){"three on the cpu", render_paged, render_paged, 3, 3}, &job));
    }
    process_job_release(&job);
}
