#include "document/output.h"

#include "base/common.h"
#include "document/json.h"
#include "document/paths.h"
#include "document/scene_format.h"

#include <stdlib.h>
#include <unistd.h>

// ---- Kinds ----

enum { HEAD_BYTES = 1 << 16 };

typedef struct file_head {
    const char *path;
    char *bytes; // with a NUL after them
    size_t size;
} file_head;

static bool is_png(const file_head *file)
{
    return file->size >= 8 && memcmp(file->bytes, "\x89PNG\r\n\x1A\n", 8) == 0;
}

static bool is_mp4(const file_head *file)
{
    return file->size >= 8 && memcmp(file->bytes + 4, "ftyp", 4) == 0;
}

static bool is_scene(const file_head *file)
{
    return is_scene_file(file->path);
}

static bool is_object_with(const file_head *file, const char *key)
{
    const char *text = file->bytes + strspn(file->bytes, "\xEF\xBB\xBF \t\r\n");
    return *text == '{' && strstr(text, key);
}

static bool is_transfer(const file_head *file)
{
    return is_object_with(file, "\"volumeProperties\"");
}

// A document that merely quotes a report is somebody's own.
static bool is_stats(const file_head *file)
{
    json_t *report = json_loadb(file->bytes, file->size, 0, NULL);
    const bool found = json_object_get(report, "rank_samples") && json_object_get(report, "ms");
    json_decref(report);
    return found;
}

static bool is_placed_mesh(const file_head *file)
{
    return strncmp(file->bytes, OUTPUT_MESH_MARK, strlen(OUTPUT_MESH_MARK)) == 0;
}

static bool is_transform(const file_head *file)
{
    return *file->bytes == '#' && strstr(file->bytes, OUTPUT_TRANSFORM_MARK);
}

static bool is_measurements(const file_head *file)
{
    return is_object_with(file, "\"" OUTPUT_MEASUREMENTS_KEY "\"");
}

static bool is_layout(const file_head *file)
{
    return strstr(file->bytes, " 0 0 Pointer\n");
}

static const struct {
    const char *noun;
    bool (*recognises)(const file_head *file);
    bool is_image, keeps_backup;
} kinds[] = {
    [OUTPUT_PICTURE] = {"a PNG picture", is_png, .is_image = true},
    [OUTPUT_MP4] = {"an MP4 movie", is_mp4, .is_image = true},
    [OUTPUT_SCENE] = {"a scene", is_scene, .keeps_backup = true},
    [OUTPUT_TRANSFER] = {"a .vp.json transfer function", is_transfer, .keeps_backup = true},
    [OUTPUT_STATS] = {"a report of times and samples", .recognises = is_stats},
    [OUTPUT_LAYOUT] = {"a list of widgets", .recognises = is_layout},
    [OUTPUT_MESH] = {"a mesh that Opalray placed", is_placed_mesh, .keeps_backup = true},
    [OUTPUT_TRANSFORM] = {"a transform that Opalray saved", is_transform, .keeps_backup = true},
    [OUTPUT_MEASUREMENTS] = {"a report of measurements", .recognises = is_measurements},
};

// ---- Checking ----

opr_status output_find(const char *path, opr_destination *out, opr_error *err)
{
    const bool is_standard = strcmp(path, "-") == 0;
    OPR_TRY(opr_destination_find(is_standard ? "/dev/stdout" : path, out, err));
    out->name = is_standard ? "standard output" : path;
    return OPR_OK;
}

bool output_is_stream(const char *path)
{
    opr_destination to;
    return output_find(path, &to, NULL) == OPR_OK && to.is_stream;
}

static bool has_content(const opr_destination *to)
{
    return to->exists && !to->is_stream && to->info.st_size > 0;
}

static opr_status check_kind(const output *self, opr_error *err)
{
    file_head file = {.path = self->path};
    OPR_TRY(read_file(self->path, HEAD_BYTES, &file.bytes, &file.size, err));
    const bool is_same_kind = kinds[self->kind].recognises(&file);
    free(file.bytes);
    return is_same_kind
               ? OPR_OK
               : OPR_FAIL(err, OPR_ERR_IO,
                          "%s: exists and is not %s, so it is not replaced; choose another "
                          "name, or delete it first",
                          self->path, kinds[self->kind].noun);
}

static opr_status check(output *self, opr_destination *to, opr_error *err)
{
    OPR_TRY(output_find(self->path, to, err));
    if (kinds[self->kind].is_image && to->descriptor >= 0 && isatty(to->descriptor))
        return OPR_FAIL(err, OPR_ERR_IO, "%s: is a terminal; redirect it to a file or a pipe",
                        to->name);
    // The shell may have redirected a stream to an input, too.
    if (!to->exists || !S_ISREG(to->info.st_mode))
        return OPR_OK;
    if (self->doc && !self->spared.is_listed)
        OPR_TRY(inputs_list(&self->spared, self->doc, self->kind == OUTPUT_PICTURE, err));
    if (inputs_contain(&self->spared, &to->info))
        return OPR_FAIL(err, OPR_ERR_IO,
                        "%s: is one of the inputs, so it is not replaced; choose another name",
                        to->name);
    return has_content(to) ? check_kind(self, err) : OPR_OK;
}

opr_status output_check(output *self, bool *replaces, opr_error *err)
{
    opr_destination to;
    OPR_TRY(check(self, &to, err));
    if (replaces && has_content(&to))
        *replaces = true;
    return OPR_OK;
}

opr_status output_open(output *self, opr_draft *draft, opr_error *err)
{
    opr_destination to;
    *draft = (opr_draft){0};
    OPR_TRY(check(self, &to, err));
    return opr_draft_open(draft, &to, self->model, err);
}

void output_release(output *self)
{
    inputs_release(&self->spared);
}

// ---- Backups ----

// Takes the first free name of NAME.1.bak, NAME.2.bak and so on, unless one of those before it has
// these bytes already. A backup lies beside the name that was given, where its relative paths hold.
static opr_status write_backup(const output *of, const char *bytes, size_t size, opr_error *err)
{
    char name[PATH_MAX + 16];
    struct stat info;
    for (int number = 1;; number++) {
        snprintf(name, sizeof name, "%s.%d.bak", of->path, number);
        if (lstat(name, &info) != 0)
            break;
        if (file_holds(name, bytes, size))
            return OPR_OK;
    }
    output backup = {of->kind, .path = name, .model = stat(of->path, &info) == 0 ? &info : NULL};
    opr_draft draft;
    opr_status status = output_open(&backup, &draft, err);
    if (status == OPR_OK)
        status = opr_draft_finish(&draft, bytes, size, err);
    opr_draft_release(&draft);
    if (status == OPR_OK && of->doc)
        opr_note(&of->doc->context.log, "the older %s is kept as %s", of->path, name);
    return status;
}

static opr_status keep_backup(output *self, const void *bytes, size_t size, opr_error *err)
{
    bool replaces = false;
    OPR_TRY(output_check(self, &replaces, err));
    if (!replaces || file_holds(self->path, bytes, size))
        return OPR_OK;
    char *older = NULL;
    OPR_TRY(read_file(self->path, SIZE_MAX, &older, &size, err));
    const opr_status status = write_backup(self, older, size, err);
    free(older);
    return status;
}

// ---- Whole files ----

opr_status output_write(output self, const void *bytes, size_t size, opr_error *err)
{
    opr_draft draft;
    opr_status status = output_open(&self, &draft, err);
    if (status == OPR_OK)
        status = opr_draft_append(&draft, bytes, size, err);
    if (status == OPR_OK && kinds[self.kind].keeps_backup && !self.is_own)
        status = keep_backup(&self, bytes, size, err);
    if (status == OPR_OK)
        status = opr_drafts_commit(&draft, 1, err);
    opr_draft_release(&draft);
    output_release(&self);
    return status;
}

static opr_status write_and_free(output to, void *bytes, size_t size, opr_error *err)
{
    const opr_status status = output_write(to, bytes, size, err);
    free(bytes);
    return status;
}

opr_status output_write_picture(const char *path, const document *doc, int width, int height,
                                const uint8_t *pixels, opr_error *err)
{
    void *bytes = NULL;
    size_t size = 0;
    if (opr_png_encode(width, height, pixels, &bytes, &size, err) != OPR_OK)
        return blame_file(path, err);
    return write_and_free((output){OUTPUT_PICTURE, .path = path, .doc = doc}, bytes, size, err);
}

opr_status output_write_transfer(const char *path, const document *doc,
                                 const opr_transfer *transfer, opr_error *err)
{
    void *bytes = NULL;
    size_t size = 0;
    if (opr_transfer_encode(transfer, &bytes, &size, err) != OPR_OK)
        return blame_file(path, err);
    return write_and_free((output){OUTPUT_TRANSFER, .path = path, .doc = doc}, bytes, size, err);
}

opr_status output_write_stats(const char *path, const document *doc, json_t *stats, opr_error *err)
{
    char *text = NULL;
    size_t size = 0;
    OPR_TRY(json_format(stats, &text, &size, err));
    return write_and_free((output){OUTPUT_STATS, .path = path, .doc = doc}, text, size, err);
}
