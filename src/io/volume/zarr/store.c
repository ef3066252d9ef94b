#include "io/volume/zarr/store.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

const char *const opr_zarr_metadata_names[] = {"zarr.json", ".zarray", ".zgroup", ".zattrs",
                                               ".zmetadata"};

opr_status opr_zarr_file_find(opr_archive *archive, const char *path, opr_zarr_file *out,
                              opr_error *err)
{
    *out = (opr_zarr_file){.plain.descriptor = -1, .archive = archive};
    if (archive) {
        out->member = opr_archive_seek(archive, path + 1);
        out->exists = out->member && !strcmp(out->member->name, path + 1);
        out->size = out->exists ? out->member->size : 0;
        return OPR_OK;
    }
    struct stat info;
    const bool found = lstat(path, &info) == 0;
    if (!found && errno == ENOENT)
        return OPR_OK;
    out->exists = true;
    // Opening tells what is wrong with anything but a regular file or a link to one.
    if (!found || (S_ISLNK(info.st_mode) && stat(path, &info) != 0) || !S_ISREG(info.st_mode))
        return opr_zarr_file_enter(out, path, err);
    out->size = (uint64_t)info.st_size;
    const uint64_t marks[] = {info.st_ino, out->size, (uint64_t)info.st_mtim.tv_sec,
                              (uint64_t)info.st_mtim.tv_nsec};
    for (size_t i = 0; i < OPR_COUNT(marks); i++)
        out->stamp = (out->stamp ^ marks[i]) * 0x9E3779B97F4A7C15U;
    return OPR_OK;
}

opr_status opr_zarr_file_enter(opr_zarr_file *self, const char *path, opr_error *err)
{
    if (self->archive || self->plain.descriptor >= 0)
        return OPR_OK;
    OPR_TRY(opr_file_open(path, &self->plain, err));
    self->size = self->plain.size;
    return OPR_OK;
}

opr_status opr_zarr_file_open(opr_archive *archive, const char *path, opr_zarr_file *out,
                              opr_error *err)
{
    OPR_TRY(opr_zarr_file_find(archive, path, out, err));
    return out->exists ? opr_zarr_file_enter(out, path, err) : OPR_OK;
}

void opr_zarr_file_close(opr_zarr_file *self)
{
    if (self->exists)
        opr_file_close(&self->plain);
    self->exists = false;
}

opr_status opr_zarr_file_read(const opr_zarr_file *self, uint64_t offset, void *bytes, size_t size,
                              opr_error *err)
{
    return self->archive ? opr_archive_read(self->archive, self->member, offset, bytes, size, err)
                         : opr_file_read(&self->plain, offset, bytes, size, err);
}

static char separator_in(const char *name)
{
    const size_t length = strspn(name, "c.0123456789");
    if (*name == '.' || !length || (name[length] && name[length] != '/'))
        return 0;
    return memchr(name, '.', length) ? '.' : '/';
}

char opr_zarr_find_separator(const opr_archive *archive, const char *folder)
{
    char found = 0;
    for (const char *first = "c0123456789"; archive && *first && !found; first++) {
        char prefix[PATH_MAX + 2];
        snprintf(prefix, sizeof prefix, "%s%c", folder + 1, *first);
        const opr_member *member = opr_archive_seek(archive, prefix);
        found = member ? separator_in(member->name + strlen(prefix) - 1) : 0;
    }
    DIR *listing = archive ? NULL : opendir(folder);
    for (const struct dirent *entry; listing && !found && (entry = readdir(listing));)
        found = separator_in(entry->d_name);
    if (listing)
        closedir(listing);
    return found;
}

bool opr_zarr_is_metadata(const char *name)
{
    for (size_t i = 0; i < OPR_COUNT(opr_zarr_metadata_names); i++)
        if (!strcmp(name, opr_zarr_metadata_names[i]))
            return true;
    return false;
}

const opr_member *opr_zarr_find_root(const opr_archive *archive)
{
    size_t count = 0;
    const opr_member *members = opr_archive_members(archive, &count), *root = NULL;
    for (const opr_member *member = members; member < members + count; member++) {
        const char *name = opr_base_name(member->name);
        if (opr_text_among(opr_text_string(name), "zarr.json .zarray .zgroup .zattrs") &&
            (!root || name - member->name < opr_base_name(root->name) - root->name))
            root = member;
    }
    return root;
}
