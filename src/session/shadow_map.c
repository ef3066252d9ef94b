#include "session/shadow_map.h"

#include "base/common.h"

enum { MAP_SIDE = 512, TRANSLUCENT_LAYERS = 4 };

static bool takes_shadows(const opr_scene *scene)
{
    for (size_t i = 0; i < scene->instance_count && scene->display == OPR_DISPLAY_PICTURE; i++) {
        const opr_transfer_params *own = opr_transfer_describe(scene->instances[i].transfer);
        if (own->lighting == OPR_LIGHTING_SHADOWS &&
            (own->mode == OPR_MODE_COMPOSITE || own->mode == OPR_MODE_ISO))
            return true;
    }
    return false;
}

// The volumes, and the meshes up to half their size beyond them. A large floor would otherwise take
// all of the map's texels.
static bounds spanned(const document *doc)
{
    const bounds volumes = document_bounds_of_volumes(doc);
    bounds box = document_bounds(doc);
    for (int i = 0; i < 3; i++) {
        const double margin = (volumes.high[i] - volumes.low[i]) / 2;
        box.low[i] = fmax(box.low[i], volumes.low[i] - margin);
        box.high[i] = fmin(box.high[i], volumes.high[i] + margin);
    }
    return box;
}

// Meshes nearer to the light than the box are flattened onto the map's front.
static void aim(const double d[3], bounds box, geometry_pass *pass)
{
    const double length = length_of(d);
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

static void create_textures(cast_shadows *cast)
{
    glGenTextures(OPR_COUNT(cast->transmittance), cast->transmittance);
    for (size_t i = 0; i < OPR_COUNT(cast->transmittance); i++) {
        glBindTexture(GL_TEXTURE_2D, cast->transmittance[i]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, MAP_SIDE, MAP_SIDE, 0, GL_RED, GL_FLOAT, NULL);
    }
    glGenSamplers(1, &cast->comparing_sampler);
    glSamplerParameteri(cast->comparing_sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glSamplerParameteri(cast->comparing_sampler, GL_TEXTURE_COMPARE_MODE,
                        GL_COMPARE_REF_TO_TEXTURE);
    glSamplerParameteri(cast->comparing_sampler, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glSamplerParameteri(cast->comparing_sampler, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

// A mesh behind a translucent one takes the volumes' shadow as that one does.
static opr_status find_transmittance(shadow_map *self, opr_gl *gl, opr_scene from_light,
                                     const opr_gl_draw_params *params, const document *doc,
                                     size_t opaque_layers, opr_error *err)
{
    cast_shadows *cast = &self->cast;
    if (!cast->comparing_sampler)
        create_textures(cast);
    const peeler *map = &self->meshes;
    cast->depths[0] = opaque_layers ? map->layers[0].depth : 0;
    cast->depths[1] = map->count > opaque_layers ? map->layers[opaque_layers].depth : 0;
    const bool avoids_interop = params->depth_mode == OPR_DEPTH_MODE_HOST;
    const opr_gl_draw_params *own =
        opr_gl_draw_params(.depth_mode = avoids_interop ? OPR_DEPTH_MODE_HOST : OPR_DEPTH_MODE_AUTO,
                           .downscale = params->downscale);
    from_light.count_samples = false;
    for (int i = 0; i < 2; i++)
        if (geometry_has_meshes(doc, i))
            OPR_TRY(opr_gl_transmittance(
                gl, &from_light,
                opr_gl_textures(.depth = cast->depths[i], .color = cast->transmittance[i]), own,
                err));
    return OPR_OK;
}

opr_status shadow_map_draw(shadow_map *self, opr_gl *gl, const opr_scene *volumes,
                           const opr_gl_draw_params *params, const document *doc,
                           const geometry *shapes, opr_error *err)
{
    peeler *map = &self->meshes;
    peeler_begin(map, MAP_SIDE, MAP_SIDE, false);
    self->is_drawn = doc->mesh_count && takes_shadows(volumes);
    if (!self->is_drawn)
        return OPR_OK;
    geometry_pass pass = {.doc = doc, .magnification = 1};
    mat4 to_map;
    aim(volumes->light_direction, spanned(doc), &pass);
    glm_translate_make(to_map, (vec3){0.5F, 0.5F, 0.5F});
    glm_scale_uni(to_map, 0.5F);
    glm_mat4_mulN((mat4 *[]){&to_map, &pass.projection, &pass.view}, 3, to_map);
    memcpy(self->cast.to_map, to_map, sizeof to_map);

    glEnable(GL_DEPTH_CLAMP);
    opr_status status = peeler_add(map, shapes, &pass, false, 1, err);
    const size_t opaque_layers = map->count;
    if (status == OPR_OK)
        status = peeler_add(map, shapes, &pass, true, TRANSLUCENT_LAYERS, err);
    glDisable(GL_DEPTH_CLAMP);
    OPR_TRY(status);
    opr_scene from_light = *volumes;
    from_light.view = pass.view[0];
    from_light.projection = pass.projection[0];
    return find_transmittance(self, gl, from_light, params, doc, opaque_layers, err);
}

void shadow_map_release(shadow_map *self)
{
    peeler_release(&self->meshes);
    glDeleteTextures(OPR_COUNT(self->cast.transmittance), self->cast.transmittance);
    glDeleteSamplers(1, &self->cast.comparing_sampler);
    *self = (shadow_map){0};
}
