#include "session/ffmpeg.h"

#include "base/common.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Returns 0 or an `errno`.
static int spawn(ffmpeg *self, const opr_draft *into, const picture *shape, double per_second,
                 int input)
{
    char size[32], rate[32], target[PATH_MAX + 8] = "pipe:1";
    snprintf(size, sizeof size, "%dx%d", shape->width, shape->height);
    snprintf(rate, sizeof rate, "%.6f", per_second);
    if (into->temporary) // without "file:", a colon in it would name a protocol
        snprintf(target, sizeof target, "file:%s", into->temporary);
    // A stream cannot be rewound to put the index first, so it gets fragments.
    const char *layout = into->temporary ? "+faststart" : "+frag_keyframe+empty_moov";
    // Players want even sides and 4:2:0. Dropping alpha leaves premultiplied colour over black.
    // clang-format off
    const char *const words[] = {"ffmpeg", "-v", "error", "-y", "-f", "rawvideo",
        "-pixel_format", "rgba", "-video_size", size, "-framerate", rate, "-i", "pipe:0",
        "-vf", "vflip,pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
        "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
        "-crf", "17", "-movflags", layout, "-f", "mp4", target, NULL};
    // clang-format on
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, into->descriptor, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, self->log, STDERR_FILENO);
    pid_t child = 0;
    const int failure =
        posix_spawnp(&child, *words, &actions, NULL, (char *const *)(uintptr_t)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    self->child = failure ? 0 : child;
    return failure;
}

// A socket, because writing to one can fail without raising SIGPIPE.
opr_status ffmpeg_start(ffmpeg *self, const opr_draft *into, const picture *shape,
                        double per_second, opr_error *err)
{
    *self = (ffmpeg){into->name, .input = -1, .log = memfd_create("ffmpeg", MFD_CLOEXEC)};
    int ends[2];
    if (self->log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return opr_fail_writing(self->name, errno, err);
    const int failure = spawn(self, into, shape, per_second, ends[0]);
    close(ends[0]);
    self->input = ends[1];
    return failure ? OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                              "%s: ffmpeg cannot be started (%s); install it, or end the name in "
                              ".png for numbered frames",
                              self->name, strerror(failure))
                   : OPR_OK;
}

// Returns whether it reported success.
static bool await_exit(ffmpeg *self)
{
    int status = -1;
    shutdown(self->input, SHUT_WR);
    while (waitpid(self->child, &status, 0) < 0 && errno == EINTR)
        continue;
    self->child = 0;
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static opr_status fail_encoding(const ffmpeg *self, opr_error *err)
{
    char reason[300] = "";
    const bool has_reason = pread(self->log, reason, sizeof reason - 1, 0) > 0;
    reason[strcspn(reason, "\n")] = '\0';
    return OPR_FAIL(err, OPR_ERR_IO,
                    "%s: ffmpeg failed (%s); end the name in .png for numbered frames", self->name,
                    has_reason ? reason : "it gave no reason");
}

opr_status ffmpeg_explain(ffmpeg *self, opr_error *err)
{
    await_exit(self);
    return fail_encoding(self, err);
}

opr_status ffmpeg_add(const ffmpeg *self, const picture *frame, opr_error *err)
{
    const uint8_t *next = frame->pixels, *end = picture_at(frame, 0, frame->height);
    while (next < end) {
        const ssize_t sent = send(self->input, next, (size_t)(end - next), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return OPR_FAIL(err, OPR_ERR_IO, "%s: ffmpeg takes no more frames", self->name);
        next += sent > 0 ? sent : 0;
    }
    return OPR_OK;
}

// If the disk fills while it writes the index, ffmpeg logs an error but exits with 0.
static bool logged_failed_write(const ffmpeg *self)
{
    char log[4096] = "";
    return pread(self->log, log, sizeof log - 1, 0) > 0 && strstr(log, "Error ");
}

opr_status ffmpeg_finish(ffmpeg *self, opr_error *err)
{
    return await_exit(self) && !logged_failed_write(self) ? OPR_OK : fail_encoding(self, err);
}

void ffmpeg_interrupt(const ffmpeg *self)
{
    if (self->child)
        kill(self->child, SIGKILL);
    if (self->name && self->input >= 0)
        shutdown(self->input, SHUT_WR);
}

void ffmpeg_release(ffmpeg *self)
{
    ffmpeg_interrupt(self);
    if (self->child)
        await_exit(self);
    if (self->name && self->input >= 0)
        close(self->input);
    if (self->name && self->log >= 0)
        close(self->log);
    *self = (ffmpeg){0};
}
