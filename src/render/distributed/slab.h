// How a team shares a scene: in equal slabs of the slices of the lead volume, which is the one with
// most voxels. The outer slabs have no outer faces, so all of every ray lies in some slab.
#ifndef OPR_RENDER_DISTRIBUTED_SLAB_H
#define OPR_RENDER_DISTRIBUTED_SLAB_H

#include "render/camera.h"

typedef struct opr_slabs {
    const opr_team *team; // NULL for one process, whose slab is everything
    int64_t size[3];      // of the lead volume
    opr_matrix to_anchor; // from its grid space
} opr_slabs;

opr_slabs opr_slabs_of(const opr_scene *scene, const opr_team *team);

// Gives a pass the box of this member's slab.
void opr_confine_to_slab(const opr_slabs *self, const opr_scene_space *space, opr_paged_pass *pass);

// The rank whose slab is nearest to the eye, for a launch that has been confined.
int opr_nearest_slab(const opr_slabs *self, const opr_launch_params *params);

#endif
