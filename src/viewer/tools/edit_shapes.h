// The changes that the panel, the keys and the mouse make to cuts and meshes.
#ifndef VIEWER_TOOLS_EDIT_SHAPES_H
#define VIEWER_TOOLS_EDIT_SHAPES_H

#include "viewer/state/editor.h"

// Those of the scene, or of the chosen volume.
cut_settings *edits_cuts(editor *self);
// The volumes' own box, while there is none.
bounds edits_crop(editor *self);
void edits_set_crop_face(editor *self, int face, double mm);

// NULL while the crop box is chosen.
const opr_clip_plane *edits_plane(editor *self);
void edits_set_plane(editor *self, const double normal[3], const double through[3]);
// Chooses it too. False if there is no room.
bool edits_add_plane(editor *self, const double normal[3], const double through[3]);

// The chosen one; NULL if the scene has none.
document_mesh *edits_mesh(editor *self);
void edits_mesh_moved(editor *self);
// The same for those two settings of a mesh or a volume.
void edits_moved(editor *self, double move[3], double turn[3]);
// Reads its file again in this way.
void edits_reread_mesh(editor *self, const mesh_source *source);

#endif
