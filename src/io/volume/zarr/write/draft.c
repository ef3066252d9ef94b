#include "io/volume/zarr/write/draft.h"

#include "io/volume/zarr/store.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MAX_NAME_TRIES = 100, OPEN_FOLDERS = 16, KEY_BYTES = 128 };

// The functions that return an int return 0 or an `errno`.

static opr_status report(const opr_zarr_draft *self, int failure, opr_error *err)
{
    return failure ? opr_fail_writing(self->name, failure, err) : OPR_OK;
}

// Visits a folder after its contents. It follows no link and enters no other file system.
static int walk(const char *folder,
                int (*visit)(const char *path, const struct stat *info, int kind, struct FTW *at))
{
    const int result = nftw(folder, visit, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    return result < 0 ? errno : result;
}

// ---- The destination ----

static int resolve(const char *name, char path[PATH_MAX])
{
    if (realpath(name, path))
        return 0;
    if (errno != ENOENT)
        return errno;
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", (int)opr_folder_length(name), name);
    if (!realpath(folder, path))
        return errno;
    const size_t used = path[1] ? strlen(path) : 0, room = PATH_MAX - used;
    return (size_t)snprintf(path + used, room, "/%s", opr_base_name(name)) < room ? 0
                                                                                  : ENAMETOOLONG;
}

static bool lies_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return !strncmp(path, folder, length) && (!path[length] || path[length] == '/');
}

static opr_status check_source(const opr_zarr_draft *self, const char *source, opr_error *err)
{
    char path[PATH_MAX];
    if (!source || resolve(source, path) != 0)
        return OPR_OK;
    if (opr_zarr_is_metadata(opr_base_name(path))) // it stands for its folder
        *strrchr(path, '/') = '\0';
    if (lies_within(self->path, path) || lies_within(path, self->path))
        return OPR_FAIL(
            err, OPR_ERR_IO,
            "%s: is the input, or one of the two lies inside the other; write elsewhere",
            self->name);
    return OPR_OK;
}

static int check_entry(const char *path, const struct stat *info, int kind, struct FTW *at)
{
    (void)info;
    const char *name = path + at->base;
    const bool belongs = opr_zarr_is_metadata(name) || !name[strspn(name, "c.0123456789")] ||
                         !strcmp(name, "METADATA.ome.xml") || !strcmp(name, ".DS_Store");
    return kind == FTW_DP || (kind == FTW_F && belongs) ? 0 : ENOTEMPTY;
}

static int check_empty(const char *path, const struct stat *info, int kind, struct FTW *at)
{
    (void)path, (void)info, (void)kind;
    return at->level ? ENOTEMPTY : 0;
}

static bool is_only_a_store(const char *folder)
{
    for (size_t i = 0; i < OPR_COUNT(opr_zarr_metadata_names); i++) {
        char path[PATH_MAX + 16];
        snprintf(path, sizeof path, "%s/%s", folder, opr_zarr_metadata_names[i]);
        if (access(path, F_OK) == 0)
            return walk(folder, check_entry) == 0;
    }
    return walk(folder, check_empty) == 0;
}

// Leaves `older` zero where there is nothing to replace.
static opr_status check_older(const opr_zarr_draft *self, struct stat *older, opr_error *err)
{
    if (lstat(self->path, older) != 0) {
        *older = (struct stat){0};
        return report(self, errno == ENOENT ? 0 : errno, err);
    }
    if (!S_ISDIR(older->st_mode) || !is_only_a_store(self->path))
        return OPR_FAIL(err, OPR_ERR_IO,
                        "%s: exists, and is not just a Zarr store, so it is not replaced; choose "
                        "another name or remove it",
                        self->name);
    if (!(older->st_mode & 0222) || faccessat(AT_FDCWD, self->path, W_OK, AT_EACCESS) != 0)
        return OPR_FAIL(err, OPR_ERR_IO,
                        "%s: is read-only, so it is not replaced; choose another name", self->name);
    return OPR_OK;
}

// The hidden name quotes the real one, so that a user can tell what a killed process left behind.
static int create_hidden(opr_zarr_draft *self, mode_t mode)
{
    static atomic_uint serial;
    const int folder = (int)opr_folder_length(self->path);
    int failure = EEXIST;
    for (int tries = 0; tries < MAX_NAME_TRIES && failure == EEXIST; tries++) {
        const int length =
            snprintf(self->temporary, PATH_MAX, "%.*s.opalray-%ld-%u-%.200s.new", folder,
                     self->path, (long)getpid(), atomic_fetch_add(&serial, 1), self->path + folder);
        failure = length >= PATH_MAX - KEY_BYTES      ? ENAMETOOLONG
                  : mkdir(self->temporary, mode) != 0 ? errno
                                                      : 0;
    }
    if (failure)
        *self->temporary = '\0';
    return failure;
}

// A private store stays private. Where the group cannot be kept, its rights pass to no other.
static void copy_permissions(const char *folder, const struct stat *model)
{
    const bool has_group = chown(folder, (uid_t)-1, model->st_gid) == 0;
    const mode_t mode = (model->st_mode & 07777) | S_IRWXU;
    chmod(folder, has_group ? mode : mode & (S_IRWXU | (mode & S_IRWXO) << 3 | S_IRWXO));
}

opr_status opr_zarr_draft_open(opr_zarr_draft *self, const char *name, const char *source,
                               opr_error *err)
{
    *self = (opr_zarr_draft){.name = name};
    char bare[PATH_MAX];
    size_t length = strlen(name);
    while (length > 1 && name[length - 1] == '/')
        length--;
    OPR_TRY(report(self, length < sizeof bare ? 0 : ENAMETOOLONG, err));
    snprintf(bare, sizeof bare, "%.*s", (int)length, name);
    if (!opr_has_extension(bare, ".zarr"))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s: OME-Zarr is a folder whose name ends in .zarr; name it like "
                        "scan.ome.zarr",
                        name);
    struct stat older;
    OPR_TRY(report(self, resolve(bare, self->path), err));
    OPR_TRY(check_source(self, source, err));
    OPR_TRY(check_older(self, &older, err));
    OPR_TRY(report(self, create_hidden(self, older.st_mode ? 0700 : 0777), err));
    if (older.st_mode)
        copy_permissions(self->temporary, &older);
    return OPR_OK;
}

// ---- Files ----

static int create_file(char *path, size_t root, int *descriptor)
{
    for (char *slash = path + root; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        const bool exists = mkdir(path, 0777) == 0 || errno == EEXIST;
        *slash = '/';
        if (!exists)
            return errno;
    }
    *descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return *descriptor < 0 ? errno : 0;
}

opr_status opr_zarr_draft_add(const opr_zarr_draft *self, const char *key, opr_draft *file,
                              opr_error *err)
{
    *file = (opr_draft){.name = strdup(self->name), .descriptor = -1};
    if (!file->name || asprintf(&file->path, "%s/%s", self->temporary, key) < 0) {
        file->path = NULL;
        return opr_fail_memory(err, PATH_MAX, "a file's name");
    }
    return report(self, create_file(file->path, strlen(self->temporary), &file->descriptor), err);
}

opr_status opr_zarr_draft_add_scratch(const opr_zarr_draft *self, opr_draft *file, opr_error *err)
{
    OPR_TRY(opr_zarr_draft_add(self, "scratch", file, err));
    return report(self, unlink(file->path) != 0 ? errno : 0, err);
}

// ---- Committing ----

// Not every file system can synchronise a folder.
static int sync_path(const char *path, bool is_folder)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const int failure = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
    if (descriptor >= 0)
        close(descriptor);
    return is_folder || failure == EINVAL ? 0 : failure;
}

static int sync_entry(const char *path, const struct stat *info, int kind, struct FTW *at)
{
    (void)info, (void)at;
    return sync_path(path, kind != FTW_F);
}

opr_status opr_zarr_draft_sync(const opr_zarr_draft *self, opr_error *err)
{
    return report(self, walk(self->temporary, sync_entry), err);
}

// Afterwards `temporary` names the older store. A file system that cannot exchange two names at
// once has that move aside first.
static int exchange(opr_zarr_draft *self)
{
    if (renameat2(AT_FDCWD, self->temporary, AT_FDCWD, self->path, RENAME_EXCHANGE) == 0)
        return 0;
    char older[PATH_MAX];
    memcpy(older, self->temporary, sizeof older);
    memcpy(older + strlen(older) - strlen(".new"), ".old", sizeof ".old");
    if (rename(self->path, older) != 0)
        return errno;
    if (rename(self->temporary, self->path) != 0) {
        const int failure = errno;
        (void)rename(older, self->path);
        return failure;
    }
    memcpy(self->temporary, older, sizeof older);
    return 0;
}

opr_status opr_zarr_draft_commit(opr_zarr_draft *self, opr_error *err)
{
    struct stat older;
    OPR_TRY(check_older(self, &older, err)); // again, since hours may have passed
    if (older.st_mode) {
        OPR_TRY(report(self, exchange(self), err));
    } else {
        OPR_TRY(report(self, rename(self->temporary, self->path) != 0 ? errno : 0, err));
        *self->temporary = '\0';
    }
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)opr_folder_length(self->path), self->path);
    sync_path(folder, true);
    return OPR_OK;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *at)
{
    (void)info, (void)kind, (void)at;
    (void)remove(path);
    return 0;
}

bool opr_zarr_draft_release(opr_zarr_draft *self)
{
    if (!*self->temporary)
        return true;
    walk(self->temporary, remove_entry);
    return access(self->temporary, F_OK) != 0;
}
