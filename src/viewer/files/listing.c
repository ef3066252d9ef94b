#include "viewer/files/listing.h"

#include "base/common.h"
#include "document/paths.h"
#include "document/scene_format.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

// The window waits meanwhile. After this, files are listed without a look into them.
static const double patience_ms = 3000;

typedef struct lister {
    listing *out;
    const char *folder;
    bool for_opening, has_dicom;
    double deadline_ms;
} lister;

void listing_release(listing *self)
{
    while (self->entry_count)
        free(self->entries[--self->entry_count]);
    free(self->entries);
    free(self->series.items);
    *self = (listing){0};
}

static int in_order(const void *a, const void *b)
{
    const char *x = *(char *const *)a, *y = *(char *const *)b;
    const int folders = (strchr(y, '/') != NULL) - (strchr(x, '/') != NULL);
    return folders ? folders : strverscmp(x, y);
}

static bool has_patience(void *user, double fraction)
{
    (void)fraction;
    return opr_now_ms() < ((const lister *)user)->deadline_ms;
}

// Returns whether the folder's series stand for its DICOM files.
static bool list_series(lister *self)
{
    if (!self->has_dicom) {
        opr_volume *volume = NULL;
        opr_volume_open(self->folder,
                        opr_open_params(.progress = {has_patience, self},
                                        .offers = offer_list_listen(&self->out->series)),
                        &volume, NULL);
        opr_volume_destroy(&volume);
    }
    self->has_dicom = true;
    return self->out->series.count > 0;
}

static bool is_listed(lister *self, const char *path, mode_t mode)
{
    const opr_format *format = NULL;
    if (!self->for_opening || S_ISDIR(mode))
        return true;
    if (!S_ISREG(mode))
        return false;
    if (!has_patience(self, 0))
        return !self->out->series.count;
    if (opr_file_identify(path, &format, NULL) != OPR_OK)
        return is_scene_file(path);
    return strcmp(format->name, "DICOM") != 0 || !list_series(self);
}

static void add_entry(lister *self, const char *name)
{
    char path[PATH_MAX];
    struct stat info;
    listing *out = self->out;
    if ((*name != '.' || strcmp(name, "..") == 0) && path_beside(self->folder, name, path) &&
        stat(path, &info) == 0 && is_listed(self, path, info.st_mode) &&
        asprintf(&out->entries[out->entry_count], "%s%s", name, S_ISDIR(info.st_mode) ? "/" : "") >
            0)
        out->entry_count++;
}

bool listing_read(listing *self, const char *folder, bool for_opening)
{
    DIR *open = opendir(folder);
    if (!open)
        return false;
    listing_release(self);
    lister reader = {self, folder, for_opening, false, opr_now_ms() + patience_ms};
    self->entries = calloc(MAX_LISTED_FILES, sizeof *self->entries);
    for (const struct dirent *entry = NULL;
         self->entries && self->entry_count < MAX_LISTED_FILES && (entry = readdir(open));)
        add_entry(&reader, entry->d_name);
    closedir(open);
    if (self->entries)
        qsort(self->entries, (size_t)self->entry_count, sizeof *self->entries, in_order);
    return true;
}
