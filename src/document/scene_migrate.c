#include "document/scene_migrate.h"

#include <string.h>

// In format 1 each volume had a time of its own, and its function suited that frame.
static void migrate_volume(volume_settings *volume, bool any_names_frame)
{
    volume->source.format = 1;
    if (any_names_frame && volume->frame == FRAME_OF_SCENE)
        volume->frame = 0;
    if (volume->fit_frame == OPR_ALL_FRAMES)
        volume->fit_frame = volume->frame == FRAME_OF_SCENE ? 0 : volume->frame;
}

// Format 1 took glTF's coordinates as they stand. Naming a space keeps them from being turned up.
static void migrate_mesh(mesh_source *mesh)
{
    const opr_format *format = NULL;
    if (opr_file_identify(mesh->path, &format, NULL) != OPR_OK || strcmp(format->name, "glTF") != 0)
        return;
    mesh->space = mesh->space ? mesh->space : OPR_SPACE_LPS;
    mesh->scale = mesh->scale > 0 ? mesh->scale : 1;
}

void scene_migrate(document *self, int version)
{
    if (version > 1)
        return;
    bool any_names_frame = false;
    for (int i = 0; i < self->volume_count; i++)
        any_names_frame |= self->volumes[i].settings.frame > 0;
    for (int i = 0; i < self->volume_count; i++)
        migrate_volume(&self->volumes[i].settings, any_names_frame);
    for (int i = 0; i < self->mesh_count; i++)
        migrate_mesh(&self->meshes[i].settings.source);
}
