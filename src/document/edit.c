#include "document/edit.h"

#include "base/common.h"
#include "document/option_parse.h"

const void *default_settings_of(const option *o)
{
    if (o->scope == SCOPE_VOLUME)
        return &default_volume_settings;
    return o->scope == SCOPE_MESH ? (const void *)&default_mesh_settings : &default_scene_settings;
}

const void *document_settings_of(const document *self, const option *o, int index)
{
    if (o->scope == SCOPE_VOLUME)
        return &self->volumes[index].settings;
    return o->scope == SCOPE_MESH ? (const void *)&self->meshes[index].settings : &self->settings;
}

static void *settings_to_edit(document *self, const option *o, int index)
{
    if (o->scope == SCOPE_VOLUME) {
        self->volumes[index].is_loaded = false;
        return &self->volumes[index].settings;
    }
    return o->scope == SCOPE_MESH ? (void *)&self->meshes[index].settings : &self->settings;
}

opr_status document_set(document *self, const option *o, int index, const char *text,
                        opr_error *err)
{
    // A series is one of the segmentation that is being replaced.
    const bool replaces_labels = (o->kind == OPTION_LABELS || o->kind == OPTION_MASK) &&
                                 self->volumes[index].settings.labels.source.file;
    OPR_TRY(option_parse(o, text, settings_to_edit(self, o, index), self->texts, err));
    if (replaces_labels)
        self->volumes[index].settings.labels.series = NULL;
    if (o->scope == SCOPE_VOLUME && o->offset == offsetof(volume_settings, slice_window))
        document_reset(self, option_named("slice-range"), index);
    if (o->scope == SCOPE_SCENE && o->offset == offsetof(scene_settings, camera.fov_degrees))
        self->settings.camera.ortho_height = 0; // of the two projections, the last one set wins
    return OPR_OK;
}

void document_reset(document *self, const option *o, int index)
{
    memcpy((char *)settings_to_edit(self, o, index) + o->offset,
           (const char *)default_settings_of(o) + o->offset, o->size);
}

opr_status document_apply_transfer_file(document *self, const char *path, opr_error *err)
{
    if (!self->volume_count)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a transfer function needs a volume; open one first");
    document_volume *last = &self->volumes[self->volume_count - 1];
    OPR_TRY(text_pool_keep(self->texts, path, &path, err));
    const volume_settings wanted =
        document_volume_with_property(last, (property_source){.file = path});
    return document_volume_load(last, &wanted, &self->context, self->texts, err);
}
