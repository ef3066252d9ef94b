#include "app/annotations.h"
#include "app/viewer/edits.h"

cut_settings *edits_cuts(viewer *self)
{
    return self->own_cuts && self->shown->volume_count
               ? &edits_channel(self, self->channel).item->options.cuts
               : &self->shown->cuts;
}

bounds edits_crop(viewer *self)
{
    const double *crop = edits_cuts(self)->crop;
    return isnan(*crop) ? scene_volume_bounds(self->shown)
                        : (bounds){{crop[0], crop[1], crop[2]}, {crop[3], crop[4], crop[5]}};
}

// A face stays within the volumes, and stops short of the one opposite.
void edits_set_crop_face(viewer *self, int face, double mm)
{
    const bounds all = scene_volume_bounds(self->shown);
    bounds box = edits_crop(self);
    const int axis = face % 3;
    const double least = (all.high[axis] - all.low[axis]) / 1000;
    mm = clamp(mm, all.low[axis], all.high[axis]);
    if (face < 3)
        box.low[axis] = fmin(mm, box.high[axis] - least);
    else
        box.high[axis] = fmax(mm, box.low[axis] + least);
    memcpy(edits_cuts(self)->crop, box.low, sizeof box.low);
    memcpy(edits_cuts(self)->crop + 3, box.high, sizeof box.high);
    viewer_edited(self);
}

const double *edits_plane(viewer *self)
{
    const number_rows *planes = &edits_cuts(self)->planes;
    return self->plane >= 0 && self->plane < planes->count ? planes->rows[self->plane] : NULL;
}

void edits_set_plane(viewer *self, const double normal[3], const double through[3])
{
    double unit[3] = {normal[0] + 0.0, normal[1] + 0.0,
                      normal[2] + 0.0}; // adding 0 turns -0 into 0
    if (!isnormal(normalize(unit)))
        return;
    double *row = memcpy(edits_cuts(self)->planes.rows[self->plane], unit, sizeof unit);
    row[3] = clamp(-dot(unit, through), -FARTHEST_MM, FARTHEST_MM);
    viewer_edited(self);
}

bool edits_add_plane(viewer *self, const double normal[3], const double through[3])
{
    const scene *shown = self->shown;
    for (const scene_volume *item = shown->volumes; item < shown->volumes + shown->volume_count;
         item++)
        if ((!self->own_cuts || &item->options.cuts == edits_cuts(self)) &&
            shown->cuts.planes.count + item->options.cuts.planes.count >= OPR_MAX_CLIP_PLANES) {
            overlay_tell(self, INK_PLAIN, "There are %d planes already; Shift+X takes one away",
                         OPR_MAX_CLIP_PLANES);
            return false;
        }
    if (!shown->volume_count)
        return false;
    self->plane = edits_cuts(self)->planes.count++;
    edits_set_plane(self, normal, through);
    return true;
}

scene_mesh *edits_mesh(viewer *self)
{
    const int count = self->shown->mesh_count;
    self->mesh = self->mesh < count ? self->mesh : count ? count - 1 : 0;
    return count ? &self->shown->meshes[self->mesh] : NULL;
}

void edits_mesh_moved(viewer *self)
{
    mesh_settings *moved = &edits_mesh(self)->options;
    for (int i = 0; i < 3; i++) {
        moved->move[i] = clamp(moved->move[i], -FARTHEST_MM, FARTHEST_MM);
        moved->turn[i] = isfinite(moved->turn[i]) ? remainder(moved->turn[i], 360) : 0;
    }
    *self->shown->hint = '\0';
    viewer_edited(self);
}

void edits_replace_mesh(viewer *self, const mesh_settings *options)
{
    mesh_settings list[MAX_MESHES];
    int count = 0;
    for (int i = 0; i < self->shown->mesh_count; i++)
        if (i != self->mesh || options)
            list[count++] = i == self->mesh ? *options : self->shown->meshes[i].options;
    opr_error err;
    overlay_check(self, scene_set_meshes(self->shown, list, count, &err), &err);
    viewer_edited(self);
}

void edits_remove_volume(viewer *self, int index)
{
    playback_stop(&self->player);
    scene_remove_volume(self->shown, index);
    viewer_begin_scene(self);
}

void edits_add_ruler_end(viewer *self, const double point[3])
{
    number_rows *rulers = &self->now.view.rulers;
    self->has_ruler_start = !self->has_ruler_start;
    if (self->has_ruler_start) {
        memcpy(self->ruler_start, point, sizeof self->ruler_start);
        self->overlay_changed = true;
        return;
    }
    if (rulers->count == MAX_RULERS)
        rows_remove(rulers, 0);
    double *row =
        memcpy(rulers->rows[rulers->count++], self->ruler_start, sizeof self->ruler_start);
    memcpy(row + 3, point, sizeof self->ruler_start);
    char length[48];
    describe_length(distance_between(row, row + 3), length, sizeof length);
    overlay_tell(self, INK_PLAIN, "Distance %s", length);
    self->left_tool = TOOL_ORBIT;
    viewer_noted(self);
}
