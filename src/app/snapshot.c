#include "app/snapshot.h"

#include "app/output.h"
#include "app/paths.h"
#include "app/scene_file.h"
#include "base/common.h"

#include <stdlib.h>

const settings *snapshot_settings(const snapshot *self)
{
    static settings now; // too large for the stack
    const scene *shown = self->shown;
    now = *self->given;
    now.camera = camera_describe(self->eye);

    now.cuts = shown->cuts;
    now.solo = shown->solo;
    if (self->size[0] && self->size[1])
        memcpy(now.size, self->size, sizeof now.size);
    if (now.view.unfiltered)
        now.filter = (filter_settings){0};
    else if (shown->filter && !now.filter.kind) // what the key makes
        now.filter.kind = OPR_FILTER_SHARPEN;
    now.file_count = shown->volume_count;
    for (int i = 0; i < shown->volume_count; i++) {
        now.files[i] = shown->volumes[i].options;
        if (opr_volume_header(shown->volumes[i].volume)->frames == 1)
            now.files[i].fit_frame = default_volume_settings.fit_frame;
    }
    now.mesh_count = shown->mesh_count;
    for (int i = 0; i < shown->mesh_count; i++)
        now.meshes[i] = shown->meshes[i].options;
    return &now;
}

opr_status snapshot_check(const snapshot *self, const char *path, opr_error *err)
{
    if (self->shown->is_demo)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "%s: the demonstration has no files for a scene to name; open some", path);
    return OPR_OK;
}

opr_status snapshot_save(const snapshot *self, const char *path, opr_error *err)
{
    OPR_TRY(snapshot_check(self, path, err));
    return scene_file_write(path, snapshot_settings(self), err);
}

bool snapshot_would_replace(const snapshot *self, const char *path, uint32_t own_checksum)
{
    if (!is_scene_file(path) || scene_file_checksum(path) == own_checksum)
        return false;
    char *text = NULL;
    const bool is_same = snapshot_check(self, path, NULL) == OPR_OK &&
                         scene_file_text(path, snapshot_settings(self), &text, NULL) == OPR_OK &&
                         file_holds(path, text, strlen(text));
    free(text);
    return !is_same;
}

opr_status snapshot_save_look(const snapshot *self, const char *path, opr_error *err)
{
    const scene *shown = self->shown;
    if (!shown->volume_count)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "%s: a transfer function needs a volume; open one first", path);
    scene_instances list;
    scene_list_instances(shown, &list);
    return output_write_transfer(path, snapshot_settings(self),
                                 shown->solo
                                     ? list.instances->transfer
                                     : shown->volumes[shown->volume_count - 1].transfers.of[0],
                                 err);
}

opr_status save_what_was_asked(const snapshot *self, opr_error *err)
{
    if (self->given->saved_scene)
        OPR_TRY(snapshot_save(self, self->given->saved_scene, err));
    return self->given->saved_look ? snapshot_save_look(self, self->given->saved_look, err)
                                   : OPR_OK;
}
