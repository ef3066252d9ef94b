#include "document/save.h"

#include "base/common.h"
#include "document/instances.h"
#include "document/output.h"
#include "document/paths.h"
#include "document/scene_format.h"
#include "document/scene_write.h"

#include <stdlib.h>

opr_status document_check_saving(const document *self, const char *path, opr_error *err)
{
    if (!document_has_only_files(self))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "%s: the demonstration and data from memory have no files for a scene to "
                        "name; open some",
                        path);
    return OPR_OK;
}

// A stream has no folder that paths could be relative to.
static opr_status compose(const document *self, const char *path, char **text, opr_error *err)
{
    OPR_TRY(document_check_saving(self, path, err));
    return scene_file_text(output_is_stream(path) ? NULL : path, self, text, err);
}

static bool is_own_file(const document *self, const char *path)
{
    const document_file *file = self->file;
    return file->path && is_same_file(path, file->path) &&
           scene_file_checksum(path) == file->checksum;
}

opr_status document_aim_at_file(const document *self, const char *path, opr_error *err)
{
    document_file *file = self->file;
    if (!file->path || !is_same_file(file->path, path))
        file->checksum = 0;
    return text_pool_keep(self->texts, path, &file->path, err);
}

bool document_would_replace(const document *self, const char *path)
{
    if (!is_scene_file(path) || is_own_file(self, path))
        return false;
    char *text = NULL;
    const bool is_same =
        compose(self, path, &text, NULL) == OPR_OK && file_holds(path, text, strlen(text));
    free(text);
    return !is_same;
}

opr_status document_save(const document *self, const char *path, bool always_back_up,
                         opr_error *err)
{
    char *text = NULL;
    OPR_TRY(text_pool_keep(self->texts, path, &path, err));
    OPR_TRY(compose(self, path, &text, err));
    const output to = {OUTPUT_SCENE, .path = path, .doc = self,
                       .is_own = !always_back_up && is_own_file(self, path)};
    const opr_status status = output_write(to, text, strlen(text), err);
    if (status == OPR_OK) {
        self->file->path = path;
        self->file->checksum = scene_text_checksum(text);
    }
    free(text);
    return status;
}

opr_status document_save_transfer(const document *self, const char *path, opr_error *err)
{
    if (!self->volume_count)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s: a transfer function needs a volume; open one first", path);
    instance_list list;
    document_list_instances(self, &list);
    const document_volume *last = &self->volumes[self->volume_count - 1];
    return output_write_transfer(
        path, self, self->settings.solo ? list.instances->transfer : last->transfers->of[0], err);
}

opr_status document_copy_with_camera(const document *self, const camera *eye, document **out,
                                     opr_error *err)
{
    OPR_TRY(document_copy(self, out, err));
    (*out)->settings.camera = camera_describe(eye);
    return OPR_OK;
}
