#include "document/inputs.h"

#include "base/common.h"

#include <stdlib.h>

typedef struct input_file {
    dev_t device;
    ino_t inode;
} input_file;

static int in_order(const void *left, const void *right)
{
    const input_file *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

// A file that is missing is reported when it is opened.
static void add_file(void *user, const char *path)
{
    inputs *self = user;
    struct stat info;
    if (!path || stat(path, &info) != 0)
        return;
    if (self->count == self->capacity) {
        input_file *more = reallocarray(self->files, 2 * self->count + 16, sizeof *more);
        self->lacks_memory |= !more;
        if (!more)
            return;
        self->files = more;
        self->capacity = 2 * self->count + 16;
    }
    self->files[self->count++] = (input_file){info.st_dev, info.st_ino};
}

static void add_volume(inputs *self, const char *path, bool with_slices)
{
    add_file(self, path);
    if (path && with_slices)
        opr_png_slices_list(path, add_file, self, NULL);
}

opr_status inputs_list(inputs *self, const document *doc, bool with_slices, opr_error *err)
{
    *self = (inputs){.is_listed = true};
    add_file(self, doc->settings.filter.file);
    for (int i = 0; i < doc->volume_count; i++) {
        const volume_settings *volume = &doc->volumes[i].settings;
        add_volume(self, volume->source.path, with_slices);
        add_volume(self, volume->labels.source.file, with_slices);
        add_file(self, volume->property.file);
        add_file(self, volume->transform.file);
    }
    for (int i = 0; i < doc->mesh_count; i++) {
        add_file(self, doc->meshes[i].settings.source.path);
        add_file(self, doc->meshes[i].settings.source.transform.file);
    }
    if (self->lacks_memory)
        return opr_fail_memory(err, 2 * self->count * sizeof *self->files, "the list of inputs");
    if (self->count)
        qsort(self->files, self->count, sizeof *self->files, in_order);
    return OPR_OK;
}

void inputs_release(inputs *self)
{
    free(self->files);
    *self = (inputs){0};
}

bool inputs_contain(const inputs *self, const struct stat *file)
{
    const input_file wanted = {file->st_dev, file->st_ino};
    return self->count && bsearch(&wanted, self->files, self->count, sizeof wanted, in_order);
}
