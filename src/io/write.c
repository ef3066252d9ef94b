// Writing a file whole or not at all.
#include <opalray/io.h>

#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_NAME_TRIES = 100 };

// The functions that return an int return 0 or an `errno`.

static int write_all(int descriptor, const char *bytes, size_t size)
{
    while (size) {
        const ssize_t count = write(descriptor, bytes, size);
        if (count > 0) {
            bytes += count;
            size -= (size_t)count;
        } else if (count < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (count == 0 || errno != EINTR) {
            return count ? errno : EIO;
        }
    }
    return 0;
}

// A closed pipe or a file size limit raises a signal that would end the process.
static int write_without_signals(int descriptor, const void *bytes, size_t size)
{
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    const int failure = write_all(descriptor, bytes, size);
    if (failure == EPIPE || failure == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

static int write_directly(const char *path, const void *bytes, size_t size)
{
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return errno;
    const int failure = write_without_signals(descriptor, bytes, size);
    return close(descriptor) != 0 && !failure ? errno : failure;
}

// Unlike mkstemp(), open() applies the umask, which cannot be read without changing it.
static int create_beside(const char *path, char temporary[PATH_MAX], int *descriptor)
{
    static atomic_uint serial;
    const int folder = (int)(opr_base_name(path) - path);
    for (int tries = 0; tries < MAX_NAME_TRIES; tries++) {
        if (snprintf(temporary, PATH_MAX, "%.*s.opalray-%ld-%u.tmp", folder, path, (long)getpid(),
                     atomic_fetch_add(&serial, 1)) >= PATH_MAX)
            return ENAMETOOLONG;
        *descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (*descriptor >= 0 || errno != EEXIST)
            return *descriptor >= 0 ? 0 : errno;
    }
    return EEXIST;
}

// `old` describes the file being replaced, if there is one.
static int replace(const char *path, const struct stat *old, const void *bytes, size_t size)
{
    // Renaming would get around the protection of a read-only file.
    if (old && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return errno;
    char temporary[PATH_MAX];
    int descriptor = -1;
    int failure = create_beside(path, temporary, &descriptor);
    if (failure)
        return failure;
    if (old)
        fchmod(descriptor, old->st_mode & 0777); // some file systems have no modes to keep
    failure = write_without_signals(descriptor, bytes, size);
    if (!failure && fsync(descriptor) != 0 && errno != EINVAL)
        failure = errno;
    if (close(descriptor) != 0 && !failure)
        failure = errno;
    if (!failure && rename(temporary, path) != 0)
        failure = errno;
    if (failure)
        unlink(temporary);
    return failure;
}

// The descriptor that a path such as /dev/stdout stands for, or -1. Writing to the descriptor
// itself respects its position when the shell has redirected it to a file.
static int descriptor_named(const char *path)
{
    opr_text rest = opr_text_string(path);
    int64_t number = -1;
    if (!strcmp(path, "/dev/stdout"))
        return STDOUT_FILENO;
    const bool listed = opr_text_skip(&rest, "/dev/fd/") || opr_text_skip(&rest, "/proc/self/fd/");
    return listed && opr_parse_integer(rest, &number) && number >= 0 && number <= INT_MAX
               ? (int)number
               : -1;
}

// Replaces `path` with where the link at it points, which need not exist.
static int follow_link(char path[PATH_MAX])
{
    char target[PATH_MAX];
    const ssize_t length = readlink(path, target, sizeof target);
    if (length <= 0)
        return length ? errno : ENOENT;
    const size_t folder = target[0] == '/' ? 0 : (size_t)(opr_base_name(path) - path);
    if (folder + (size_t)length >= PATH_MAX)
        return ENAMETOOLONG;
    memcpy(path + folder, target, (size_t)length);
    path[folder + (size_t)length] = '\0';
    return 0;
}

static int write_to(const char *name, const void *bytes, size_t size)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s", name) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int links = 0; links < MAX_LINKS; links++) {
        struct stat info;
        if (descriptor_named(path) >= 0)
            return write_without_signals(descriptor_named(path), bytes, size);
        if (lstat(path, &info) != 0)
            return errno == ENOENT ? replace(path, NULL, bytes, size) : errno;
        if (S_ISREG(info.st_mode))
            return replace(path, &info, bytes, size);
        if (!S_ISLNK(info.st_mode))
            return write_directly(path, bytes, size);
        const int failure = follow_link(path);
        if (failure)
            return failure;
    }
    return ELOOP;
}

static const char *remedy_for(int failure)
{
    switch (failure) {
    case ENOENT:
        return "create its folder first";
    case EISDIR:
        return "name a file, not a folder";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return "free some space or write elsewhere";
    case EPIPE:
        return "check the program that reads the pipe";
    default:
        return "check the path and the permissions of the file and its folder";
    }
}

opr_status opr_file_write(const char *path, const void *bytes, size_t size, opr_error *err)
{
    if (!path || (!bytes && size))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_file_write: `path` or `bytes` is NULL");
    if (!*path)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the file name is empty; name a file");
    const int failure = write_to(path, bytes, size);
    if (!failure)
        return OPR_OK;
    opr_fail(err, OPR_ERR_IO, "cannot write it (%s); %s", opr_errno_text(failure),
             remedy_for(failure));
    return opr_blame(path, OPR_ERR_IO, err);
}
