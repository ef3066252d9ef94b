#include "render/distributed/slab.h"

#include "core/team.h"
#include "core/volume.h"
#include "render/transforms.h"

#include <string.h>

static const float far_away = 1e15F;

// A ray that lay in the face between two slabs would belong to no certain one. So the faces are
// this many voxels off the round numbers that cameras have.
static const float askew = 0.0137F;

opr_slabs opr_slabs_of(const opr_scene *scene, const opr_team *team)
{
    opr_slabs self = {team, {0, 0, 0}, OPR_IDENTITY};
    for (const opr_instance *one = scene->instances; one < scene->instances + scene->instance_count;
         one++) {
        const int64_t *size = one->volume->header.size;
        if (size[0] * size[1] * size[2] <= self.size[0] * self.size[1] * self.size[2])
            continue;
        memcpy(self.size, size, sizeof self.size);
        self.to_anchor =
            opr_matrix_multiply(opr_placement_of(scene, one), opr_grid_space(one->volume));
    }
    return self;
}

// The z at which a rank's slab begins, for a rank up to the team's size.
static float face_of(const opr_slabs *self, int rank)
{
    if (rank == 0 || !self->team || rank == self->team->size)
        return rank ? far_away : -far_away;
    return (float)opr_team_share(self->team, rank, self->size[2]);
}

void opr_confine_to_slab(const opr_slabs *self, const opr_scene_space *space, opr_paged_pass *pass)
{
    const int rank = opr_team_rank(self->team);
    pass->to_grid =
        opr_affine_between(opr_aligned_space(space->centre_mm, space->step_mm), self->to_anchor);
    pass->to_grid.shift.z += askew;
    pass->low = (opr_vec3){-far_away, -far_away, face_of(self, rank)};
    pass->high = (opr_vec3){far_away, far_away, face_of(self, rank + 1)};
}

// The eye of an orthographic view is infinitely far back.
int opr_nearest_slab(const opr_slabs *self, const opr_launch_params *params)
{
    const opr_camera *camera = &params->camera;
    const double height = camera->height_per_w != 0 ? camera->eye_height : -1e30;
    const opr_affine *map = &params->pass.to_grid;
    double eye[3];
    for (int i = 0; i < 3; i++)
        eye[i] = camera->origin[i].centre + height * camera->direction[i].centre;
    const double z =
        map->rows[2].x * eye[0] + map->rows[2].y * eye[1] + map->rows[2].z * eye[2] + map->shift.z;
    int rank = 0;
    while (rank + 1 < self->team->size && face_of(self, rank + 1) <= z)
        rank++;
    return rank;
}
