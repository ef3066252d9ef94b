#include "app/reel.h"

#include "app/interrupt.h"
#include "app/paths.h"
#include "util/common.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static opr_status fail_writing(const char *path, opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_IO,
                    "%s: cannot write it (%s); check the folder and its permissions", path,
                    strerror(errno));
}

// reel_open() leaves room for these names.
static void hidden_name(const reel *self, const char *name, int number, char out[PATH_MAX])
{
    snprintf(out, PATH_MAX, "%.*s/%d.%s", PATH_MAX - 32, self->folder, number, name);
}

// The number takes the place of a %d or %04d in the file's name, or else goes before its extension.
static bool numbered_name(const char *path, int number, char out[PATH_MAX])
{
    const char *name = path + folder_length(path), *mark = strchr(name, '%');
    const size_t digits = mark ? strspn(mark + 1, "0123456789") : 0;
    int length = 0;
    if (mark && digits <= 2 && mark[1 + digits] == 'd') {
        length = snprintf(out, PATH_MAX, "%.*s%0*d%s", (int)(mark - path), path,
                          (int)strtol(mark + 1, NULL, 10), number, mark + 2 + digits);
    } else {
        const char *dot = strrchr(name, '.'), *end = dot ? dot : name + strlen(name);
        length = snprintf(out, PATH_MAX, "%.*s-%04d%s", (int)(end - path), path, number,
                          dot ? dot : ".png");
    }
    errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

static int spawn_encoder(reel *self, const picture *shape, double per_second, int input)
{
    char size[32], rate[32], file[PATH_MAX], log[PATH_MAX], target[PATH_MAX + 8];
    snprintf(size, sizeof size, "%dx%d", shape->width, shape->height);
    snprintf(rate, sizeof rate, "%.6f", per_second);
    hidden_name(self, "mp4", 0, file);
    hidden_name(self, "log", 0, log);
    snprintf(target, sizeof target, "file:%s", file); // or a colon in it would name a protocol
    // Players want even sides and 4:2:0. Dropping alpha leaves premultiplied colour over black.
    // clang-format off
    const char *const words[] = {"ffmpeg", "-v", "error", "-f", "rawvideo", "-pixel_format", "rgba",
        "-video_size", size, "-framerate", rate, "-i", "pipe:0",
        "-vf", "vflip,pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
        "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
        "-crf", "17", "-movflags", "+faststart", "-f", "mp4", target, NULL};
    // clang-format on
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT, 0600);
    pid_t child = 0;
    const int failure =
        posix_spawnp(&child, *words, &actions, NULL, (char *const *)(uintptr_t)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    self->encoder = failure ? 0 : child;
    return failure;
}

// A socket, because writing to one can fail without raising SIGPIPE.
static opr_status start_encoder(reel *self, const picture *shape, double per_second, opr_error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_writing(self->path, err);
    const int failure = spawn_encoder(self, shape, per_second, ends[0]);
    close(ends[0]);
    self->pipe = ends[1];
    if (!failure)
        return OPR_OK;
    close(self->pipe);
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "%s: ffmpeg cannot be started (%s); install it, or end the name in .png for "
                    "numbered frames",
                    self->path, strerror(failure));
}

opr_status reel_open(reel *self, const char *path, int first, const picture *shape,
                     double per_second, opr_error *err)
{
    const char *extension = strrchr(path, '.');
    *self = (reel){
        .path = path, .first = first, .is_mp4 = extension && strcasecmp(extension, ".mp4") == 0};
    if (self->is_mp4 && access(path, F_OK) == 0 && access(path, W_OK) != 0)
        return fail_writing(path, err);
    char folder[PATH_MAX];
    if (!path_beside(path, ".opalray-XXXXXX", folder) || strlen(folder) >= PATH_MAX - 32 ||
        !mkdtemp(folder))
        return fail_writing(path, err);
    memcpy(self->folder, folder, sizeof folder);
    return self->is_mp4 ? start_encoder(self, shape, per_second, err) : OPR_OK;
}

// Returns whether it succeeded.
static bool await_encoder(reel *self)
{
    int status = -1;
    close(self->pipe);
    while (waitpid(self->encoder, &status, 0) < 0 && errno == EINTR)
        continue;
    self->encoder = 0;
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static opr_status fail_encoding(const reel *self, opr_error *err)
{
    OPR_TRY(check_interrupt(err)); // a terminal's Ctrl+C reaches ffmpeg too
    char name[PATH_MAX], reason[300] = "";
    hidden_name(self, "log", 0, name);
    FILE *log = fopen(name, "re");
    if (log && fgets(reason, sizeof reason, log))
        reason[strcspn(reason, "\n")] = '\0';
    if (log)
        fclose(log);
    return OPR_FAIL(err, OPR_ERR_IO,
                    "%s: ffmpeg failed (%s); end the name in .png for numbered frames", self->path,
                    *reason ? reason : "it gave no reason");
}

opr_status reel_add(reel *self, const picture *frame, opr_error *err)
{
    if (!self->is_mp4) {
        char name[PATH_MAX];
        hidden_name(self, "png", self->count++, name);
        return opr_png_write(name, frame->width, frame->height, frame->pixels, err);
    }
    const uint8_t *next = frame->pixels, *end = picture_at(frame, 0, frame->height);
    while (next < end) {
        const ssize_t sent = send(self->pipe, next, (size_t)(end - next), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            await_encoder(self);
            return fail_encoding(self, err);
        }
        next += sent > 0 ? sent : 0;
    }
    return OPR_OK;
}

opr_status reel_finish(reel *self, opr_error *err)
{
    char from[PATH_MAX], to[PATH_MAX];
    if (self->is_mp4 && !await_encoder(self))
        return fail_encoding(self, err);
    OPR_TRY(check_interrupt(err));
    hidden_name(self, "mp4", 0, from);
    if (self->is_mp4 && rename(from, self->path) != 0)
        return fail_writing(self->path, err);
    for (int i = 0; i < self->count; i++) {
        hidden_name(self, "png", i, from);
        if (!numbered_name(self->path, self->first + i, to) || rename(from, to) != 0)
            return fail_writing(to, err);
    }
    return OPR_OK;
}

void reel_release(reel *self)
{
    if (self->encoder) {
        kill(self->encoder, SIGKILL);
        await_encoder(self);
    }
    DIR *folder = *self->folder ? opendir(self->folder) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(self->folder);
}
