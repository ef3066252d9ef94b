#include "app/viewer/viewer.h"

#include "base/common.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void export_job_size(const viewer *self, int size[2])
{
    size[0] = self->job.size[0] ? self->job.size[0] : self->width;
    size[1] = self->job.size[1] ? self->job.size[1] : self->height;
}

static opr_status save_copy(viewer *self, opr_error *err)
{
    export_job *job = &self->job;
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    snprintf(job->scene, sizeof job->scene, "%s/opalray-XXXXXX", folder);
    const int file = mkostemp(job->scene, O_CLOEXEC);
    if (file < 0)
        return OPR_FAIL(err, OPR_ERR_IO,
                        "%s: cannot write there (%s); set TMPDIR to another folder", folder,
                        strerror(errno));
    close(file);
    snapshot now = viewer_snapshot(self);
    export_job_size(self, now.size);
    return snapshot_save(&now, job->scene, err);
}

static opr_status spawn(viewer *self, bool is_movie, opr_error *err)
{
    export_job *job = &self->job;
    char frames[32], budget[48];
    snprintf(budget, sizeof budget, "--memory-budget=%f", self->now.budget_mib);
    snprintf(frames, sizeof frames, "%d,%d", self->now.movie.range[0], self->now.movie.range[1]);
    // clang-format off
    const char *words[] = {"opalray", "render", "--scene", job->scene, "--output", job->output,
        "--backend", opr_backend_name((opr_backend)self->now.backend), "--frames", frames,
        is_movie ? "--progress" : "--still", NULL, NULL, NULL};
    // clang-format on
    const char **more = words + OPR_COUNT(words) - 3;
    if (job->transparent)
        *more++ = "--background=transparent";
    if (self->now.budget_mib > 0)
        *more = budget;
    int ends[2];
    int failure = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;
    if (!failure) {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
        failure = posix_spawn(&job->child, "/proc/self/exe", &actions, NULL,
                              (char *const *)(uintptr_t)words, environ);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        job->messages = ends[0];
        if (!failure)
            return OPR_OK;
        close(ends[0]);
    }
    job->child = 0;
    return OPR_FAIL(
        err, OPR_ERR_IO,
        "%s: the export cannot be started (%s); save the scene, and run `opalray render` on it",
        job->output, strerror(failure));
}

void export_job_start(viewer *self, const char *path, bool is_movie)
{
    export_job *job = &self->job;
    if (job->child) {
        overlay_tell(self, INK_PLAIN, "An export is running; wait for it, or cancel it");
        return;
    }
    snprintf(job->output, sizeof job->output, "%s", path);
    job->done = job->count = 0;
    job->line_length = 0;
    *job->last_words = '\0';
    opr_error err;
    if (!overlay_check(self, save_copy(self, &err), &err) ||
        !overlay_check(self, spawn(self, is_movie, &err), &err))
        unlink(job->scene);
}

void export_job_cancel(const export_job *self)
{
    if (self->child)
        kill(self->child, SIGTERM);
}

static void hear_line(export_job *self, const char *line)
{
    static const char prefix[] = "opalray: ";
    line += strncmp(line, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
    if (strncmp(line, FRAME_LINE, strlen(FRAME_LINE)) != 0) {
        snprintf(self->last_words, sizeof self->last_words, "%s", line);
        return;
    }
    char *end = NULL;
    self->done = (int)strtol(line + strlen(FRAME_LINE), &end, 10) - 1;
    self->count = (int)strtol(end + strcspn(end, "0123456789"), NULL, 10);
}

static void finish(viewer *self)
{
    export_job *job = &self->job;
    int status = -1;
    close(job->messages);
    while (waitpid(job->child, &status, 0) < 0 && errno == EINTR)
        continue;
    job->child = 0;
    unlink(job->scene);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        overlay_tell_saved(self, job->output, OPR_OK, NULL);
    else if (WIFEXITED(status))
        overlay_tell(self, INK_WARNING, "%s", job->last_words);
    else
        overlay_tell(self, INK_WARNING, "%s: the export was stopped (%s), and wrote nothing",
                     job->output, strsignal(WTERMSIG(status)));
}

void export_job_advance(viewer *self, bool wait)
{
    export_job *job = &self->job;
    while (job->child && poll(&(struct pollfd){job->messages, POLLIN, 0}, 1, wait ? -1 : 0) > 0) {
        char bytes[512];
        const ssize_t count = read(job->messages, bytes, sizeof bytes);
        self->overlay_changed = true;
        if (count == 0 || (count < 0 && errno != EINTR))
            finish(self);
        for (ssize_t i = 0; i < count; i++) {
            if (bytes[i] != '\n' && job->line_length + 1 < sizeof job->line)
                job->line[job->line_length++] = bytes[i];
            job->line[job->line_length] = '\0';
            if (bytes[i] == '\n') {
                hear_line(job, job->line);
                job->line_length = 0;
            }
        }
    }
}
