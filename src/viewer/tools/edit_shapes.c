#include "viewer/tools/edit_shapes.h"

#include <string.h>

cut_settings *edits_cuts(editor *self)
{
    return self->chosen.own_cuts && self->doc->volume_count
               ? &editor_channel(self, self->chosen.channel).item->settings.cuts
               : &self->doc->settings.cuts;
}

bounds edits_crop(editor *self)
{
    const optional_box *crop = &edits_cuts(self)->crop;
    return crop->is_set ? crop->value : document_bounds_of_volumes(self->doc);
}

// A face stays within the volumes, and stops short of the one opposite.
void edits_set_crop_face(editor *self, int face, double mm)
{
    const bounds all = document_bounds_of_volumes(self->doc);
    bounds box = edits_crop(self);
    const int axis = face % 3;
    const double least = (all.high[axis] - all.low[axis]) / 1000;
    mm = clamp(mm, all.low[axis], all.high[axis]);
    if (face < 3)
        box.low[axis] = fmin(mm, box.high[axis] - least);
    else
        box.high[axis] = fmax(mm, box.low[axis] + least);
    edits_cuts(self)->crop = (optional_box){true, box};
    editor_edited(self);
}

const opr_clip_plane *edits_plane(editor *self)
{
    const plane_list *planes = &edits_cuts(self)->planes;
    return self->chosen.plane >= 0 && self->chosen.plane < planes->count
               ? &planes->items[self->chosen.plane]
               : NULL;
}

void edits_set_plane(editor *self, const double normal[3], const double through[3])
{
    double unit[3] = {normal[0] + 0.0, normal[1] + 0.0,
                      normal[2] + 0.0}; // adding 0 turns -0 into 0
    if (!isnormal(normalize(unit)))
        return;
    edits_cuts(self)->planes.items[self->chosen.plane] = (opr_clip_plane){
        {unit[0], unit[1], unit[2]}, clamp(-dot(unit, through), -FARTHEST_MM, FARTHEST_MM)};
    editor_edited(self);
}

bool edits_add_plane(editor *self, const double normal[3], const double through[3])
{
    const document *doc = self->doc;
    for (const document_volume *item = doc->volumes; item < doc->volumes + doc->volume_count;
         item++)
        if ((!self->chosen.own_cuts || &item->settings.cuts == edits_cuts(self)) &&
            doc->settings.cuts.planes.count + item->settings.cuts.planes.count >=
                OPR_MAX_CLIP_PLANES) {
            feedback_tell(self->out, INK_PLAIN,
                          "There are %d planes already; Shift+X takes one away",
                          OPR_MAX_CLIP_PLANES);
            return false;
        }
    if (!doc->volume_count)
        return false;
    self->chosen.plane = edits_cuts(self)->planes.count++;
    edits_set_plane(self, normal, through);
    return true;
}

document_mesh *edits_mesh(editor *self)
{
    const int count = self->doc->mesh_count;
    self->chosen.mesh = self->chosen.mesh < count ? self->chosen.mesh : count ? count - 1 : 0;
    return count ? &self->doc->meshes[self->chosen.mesh] : NULL;
}

void edits_moved(editor *self, double move[3], double turn[3])
{
    for (int i = 0; i < 3; i++) {
        move[i] = clamp(move[i], -FARTHEST_MM, FARTHEST_MM);
        turn[i] = isfinite(turn[i]) ? remainder(turn[i], 360) : 0;
    }
    *self->doc->hint = '\0';
    editor_edited(self);
}

void edits_mesh_moved(editor *self)
{
    document_mesh *mesh = edits_mesh(self);
    if (mesh)
        edits_moved(self, mesh->settings.move, mesh->settings.turn);
}

void edits_reread_mesh(editor *self, const mesh_source *source)
{
    mesh_source *own = &edits_mesh(self)->settings.source;
    const mesh_source before = *own;
    opr_error err;
    *own = *source;
    *self->doc->hint = '\0';
    if (!feedback_check(self->out, document_load(self->doc, &err), &err))
        *own = before;
    editor_edited(self);
}
