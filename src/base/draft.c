#include "base/draft.h"

#include "base/common.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_NAME_TRIES = 100, MAX_QUOTED_NAME = 200 };

// The functions that return an int return 0 or an `errno`.

static opr_status report(const opr_draft *self, int failure, opr_error *err)
{
    return failure ? opr_fail_writing(self->name, failure, err) : OPR_OK;
}

// ---- Writing ----

// The hidden name quotes the real one, so that a user can tell what a killed process left behind.
// Unlike mkstemp(), open() applies the umask, which cannot be read without changing it.
static int create_hidden(opr_draft *self, mode_t mode)
{
    static atomic_uint serial;
    const int folder = (int)opr_folder_length(self->path);
    const char *own = strlen(self->path + folder) <= MAX_QUOTED_NAME ? self->path + folder : "file";
    int failure = EEXIST;
    for (int tries = 0; tries < MAX_NAME_TRIES && failure == EEXIST; tries++) {
        char *name = NULL;
        if (asprintf(&name, "%.*s.opalray-%ld-%u-%s.new", folder, self->path, (long)getpid(),
                     atomic_fetch_add(&serial, 1), own) < 0)
            return ENOMEM;
        self->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (self->descriptor >= 0) {
            self->temporary = name;
            return 0;
        }
        failure = errno;
        free(name);
    }
    return failure;
}

// Only root can keep the owner. Where the group cannot be kept either, its rights must not pass to
// another group. Some file systems have neither owners nor modes.
static void copy_permissions(int descriptor, const struct stat *model)
{
    const bool has_group = fchown(descriptor, model->st_uid, model->st_gid) == 0 ||
                           fchown(descriptor, (uid_t)-1, model->st_gid) == 0;
    const mode_t mode = model->st_mode & 0777, others = mode & S_IRWXO;
    fchmod(descriptor, has_group ? mode : mode & (S_IRWXU | others << 3 | S_IRWXO));
}

opr_status opr_draft_open(opr_draft *self, const opr_destination *to, const struct stat *model,
                          opr_error *err)
{
    *self = (opr_draft){.name = strdup(to->name), .path = strdup(to->path), .descriptor = -1};
    if (!self->name || !self->path)
        return opr_fail_memory(err, strlen(to->path), "a file's name");
    if (to->is_stream) {
        self->descriptor = to->descriptor >= 0 ? fcntl(to->descriptor, F_DUPFD_CLOEXEC, 0)
                                               : open(to->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return report(self, self->descriptor < 0 ? errno : 0, err);
    }
    // It starts private, since a file that was opened stays readable whatever its mode becomes.
    model = to->exists ? &to->info : model;
    OPR_TRY(report(self, create_hidden(self, model ? 0600 : 0666), err));
    if (model)
        copy_permissions(self->descriptor, model);
    return OPR_OK;
}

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
opr_status opr_draft_append(opr_draft *self, const void *bytes, size_t size, opr_error *err)
{
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    const int failure = write_all(self->descriptor, bytes, size);
    if (failure == EPIPE || failure == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return report(self, failure, err);
}

opr_status opr_draft_close(opr_draft *self, opr_error *err)
{
    if (self->descriptor < 0)
        return OPR_OK;
    int failure = self->temporary && fsync(self->descriptor) != 0 && errno != EINVAL ? errno : 0;
    if (close(self->descriptor) != 0 && !failure)
        failure = errno;
    self->descriptor = -1;
    return report(self, failure, err);
}

// ---- Committing ----

static void forget(char **name)
{
    free(*name);
    *name = NULL;
}

// A second link keeps the older file under its own name too, until the rename replaces that. On a
// file system without links it has to move aside.
static int keep_older(opr_draft *self)
{
    struct stat info;
    if (lstat(self->path, &info) != 0)
        return errno == ENOENT ? 0 : errno;
    if (S_ISDIR(info.st_mode))
        return EISDIR;
    self->older = strdup(self->temporary);
    if (!self->older)
        return ENOMEM;
    memcpy(strrchr(self->older, '.'), ".old", sizeof ".old");
    if (link(self->path, self->older) == 0 || rename(self->path, self->older) == 0)
        return 0;
    const int failure = errno;
    forget(&self->older);
    return failure;
}

// Renaming one link of a file onto another does nothing, so the hidden one may still be there. If
// the rename fails, the hidden name is all that the older file has, and it stays.
static void restore_older(opr_draft *self, bool was_renamed)
{
    if (!self->older && was_renamed)
        unlink(self->path);
    if (self->older && rename(self->older, self->path) == 0)
        unlink(self->older);
    forget(&self->older);
}

// Makes the new name survive a power cut. Not every folder can be opened or synchronised.
static void sync_folder(const char *path)
{
    char name[PATH_MAX + 1];
    snprintf(name, sizeof name, "%.*s.", (int)opr_folder_length(path), path);
    const int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    fsync(folder);
    close(folder);
}

// Nothing can fail after the last rename, so the last draft need not keep its older file.
static opr_status rename_all(opr_draft *drafts, size_t count, size_t *renamed, opr_error *err)
{
    for (size_t i = 0; i + 1 < count; i++)
        if (drafts[i].temporary)
            OPR_TRY(report(&drafts[i], keep_older(&drafts[i]), err));
    for (; *renamed < count; ++*renamed) {
        const opr_draft *next = &drafts[*renamed];
        if (next->temporary && rename(next->temporary, next->path) != 0)
            return report(next, errno, err);
    }
    return OPR_OK;
}

opr_status opr_drafts_commit(opr_draft *drafts, size_t count, opr_error *err)
{
    for (size_t i = 0; i < count; i++)
        OPR_TRY(opr_draft_close(&drafts[i], err));
    size_t renamed = 0;
    const opr_status status = rename_all(drafts, count, &renamed, err);
    if (status == OPR_OK && count && drafts->temporary)
        sync_folder(drafts->path);
    for (size_t i = 0; i < count; i++) {
        if (status != OPR_OK && drafts[i].temporary)
            restore_older(&drafts[i], i < renamed);
        if (drafts[i].older)
            unlink(drafts[i].older);
        forget(&drafts[i].older);
        if (i < renamed)
            forget(&drafts[i].temporary);
    }
    return status;
}

opr_status opr_draft_finish(opr_draft *self, const void *bytes, size_t size, opr_error *err)
{
    OPR_TRY(opr_draft_append(self, bytes, size, err));
    return opr_drafts_commit(self, 1, err);
}

void opr_draft_release(opr_draft *self)
{
    if (self->name && self->descriptor >= 0)
        close(self->descriptor);
    if (self->temporary)
        unlink(self->temporary);
    free(self->temporary);
    free(self->path);
    free(self->name);
    *self = (opr_draft){0};
}
