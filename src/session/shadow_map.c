#include "session/shadow_map.h"

#include "base/common.h"

enum { MAP_SIDE = 512, TRANSLUCENT_LAYERS = 4 };

shadow_light shadow_light_for(const camera *eye, const double fixed[3])
{
    const bool is_fixed = fixed[0] != 0 || fixed[1] != 0 || fixed[2] != 0;
    shadow_light self = {0};
    for (int i = 0; i < 3; i++)
        self.direction[i] =
            is_fixed ? fixed[i] : -0.5 * eye->right[i] + 0.6 * eye->up[i] + 0.6 * eye->back[i];
    return self;
}

static bool takes_shadows(const instance_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (opr_transfer_describe(list->instances[i].transfer)->lighting == OPR_LIGHTING_SHADOWS)
            return true;
    return false;
}

// The map spans the volumes. Meshes nearer to the light than those are flattened onto its front.
static void aim(const shadow_light *self, bounds box, geometry_pass *pass)
{
    const double *d = self->direction, length = length_of(d);
    vec3 centre, along;
    double diagonal = 0;
    for (int i = 0; i < 3; i++) {
        centre[i] = (float)((box.low[i] + box.high[i]) / 2);
        along[i] = (float)(-d[i] / length);
        diagonal = hypot(diagonal, box.high[i] - box.low[i]);
    }
    const float reach = (float)(0.55 * diagonal);
    glm_look((vec3){0, 0, 0}, along, fabsf(along[2]) < 0.9F ? (vec3){0, 0, 1} : (vec3){0, 1, 0},
             pass->view);
    glm_translate(pass->view, (vec3){-centre[0], -centre[1], -centre[2]});
    glm_ortho(-reach, reach, -reach, reach, -reach, reach, pass->projection);
}

opr_status shadow_map_draw(shadow_light *self, const instance_list *list, const document *doc,
                           const geometry *shapes, peeler *map, opr_error *err)
{
    peeler_begin(map, MAP_SIDE, MAP_SIDE, false);
    if (!doc->mesh_count || !takes_shadows(list))
        return OPR_OK;
    geometry_pass pass = {.doc = doc, .magnification = 1};
    aim(self, document_bounds_of_volumes(doc), &pass);
    glm_translate_make(self->to_map, (vec3){0.5F, 0.5F, 0.5F});
    glm_scale_uni(self->to_map, 0.5F);
    glm_mat4_mulN((mat4 *[]){&self->to_map, &pass.projection, &pass.view}, 3, self->to_map);

    glEnable(GL_DEPTH_CLAMP);
    opr_status status = peeler_add(map, shapes, &pass, false, 1, err);
    if (status == OPR_OK)
        status = peeler_add(map, shapes, &pass, true, TRANSLUCENT_LAYERS, err);
    glDisable(GL_DEPTH_CLAMP);
    return status;
}
