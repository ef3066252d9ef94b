#include "base/destination.h"

#include "base/common.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

// The functions that return an int return 0 or an `errno`, unless they say otherwise.

size_t opr_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

// Returns the descriptor that a path such as /dev/stdout stands for, or -1. Writing to the
// descriptor itself respects its position when the shell has redirected it to a file.
static int descriptor_named(const char *path)
{
    if (!strcmp(path, "/dev/stdout"))
        return STDOUT_FILENO;
    const size_t folder = opr_folder_length(path);
    const bool is_listed = !strncmp(path, "/dev/fd/", 8) || !strncmp(path, "/proc/self/fd/", 14);
    if (!is_listed || (folder != 8 && folder != 14))
        return -1;
    char *end = NULL;
    const long number = strtol(path + folder, &end, 10);
    return end != path + folder && !*end && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

// Replaces `path` with where the link at it points, which need not exist.
static int follow_link(char path[PATH_MAX])
{
    char target[PATH_MAX];
    const ssize_t length = readlink(path, target, sizeof target);
    if (length <= 0)
        return length ? errno : ENOENT;
    const size_t folder = target[0] == '/' ? 0 : opr_folder_length(path);
    if (folder + (size_t)length >= PATH_MAX)
        return ENAMETOOLONG;
    memcpy(path + folder, target, (size_t)length);
    path[folder + (size_t)length] = '\0';
    return 0;
}

static int follow_links(opr_destination *self)
{
    for (int links = 0; links < MAX_LINKS; links++) {
        self->descriptor = descriptor_named(self->path);
        self->exists = (self->descriptor >= 0 ? fstat(self->descriptor, &self->info)
                                              : lstat(self->path, &self->info)) == 0;
        if (!self->exists)
            return errno == ENOENT ? 0 : errno;
        if (!S_ISLNK(self->info.st_mode))
            return 0;
        const int failure = follow_link(self->path);
        if (failure)
            return failure;
    }
    return ELOOP;
}

static int check_access(opr_destination *self)
{
    const mode_t mode = self->info.st_mode;
    if (self->exists && S_ISDIR(mode))
        return EISDIR;
    self->is_stream = self->exists && (self->descriptor >= 0 || !S_ISREG(mode));
    if (self->descriptor >= 0)
        return 0;
    if (self->exists && faccessat(AT_FDCWD, self->path, W_OK, AT_EACCESS) != 0)
        return errno;
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", (int)opr_folder_length(self->path), self->path);
    if (!self->is_stream && faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) != 0)
        return errno;
    return self->exists || stat(folder, &self->info) == 0 ? 0 : errno;
}

opr_status opr_destination_find(const char *name, opr_destination *out, opr_error *err)
{
    *out = (opr_destination){.name = name, .descriptor = -1};
    if (!*name)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the file name is empty; name a file");
    int failure = snprintf(out->path, PATH_MAX, "%s", name) < PATH_MAX ? 0 : ENAMETOOLONG;
    if (!failure)
        failure = follow_links(out);
    // Renaming would get around the protection of a read-only file, and so would being root.
    const mode_t mode = out->info.st_mode;
    if (!failure && out->exists && out->descriptor < 0 && S_ISREG(mode) && !(mode & 0222))
        return OPR_FAIL(err, OPR_ERR_IO,
                        "%s: is read-only, so it is not replaced; choose another name", name);
    if (!failure)
        failure = check_access(out);
    return failure ? opr_fail_writing(name, failure, err) : OPR_OK;
}

bool opr_destination_equal(const opr_destination *a, const opr_destination *b)
{
    return a->exists == b->exists && a->info.st_dev == b->info.st_dev &&
           a->info.st_ino == b->info.st_ino &&
           (a->exists ||
            !strcmp(a->path + opr_folder_length(a->path), b->path + opr_folder_length(b->path)));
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

opr_status opr_fail_writing(const char *name, int failure, opr_error *err)
{
    // A long path must leave room for the cause.
    const size_t excess = strlen(name) > 300 ? strlen(name) - 300 : 0;
    return OPR_FAIL(err, OPR_ERR_IO, "%s%s: cannot write it (%s); %s", excess ? "..." : "",
                    name + excess, strerrordesc_np(failure), remedy_for(failure));
}
