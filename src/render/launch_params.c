#include "render/launch_params.h"

#include "base/common.h"
#include "render/lamps.h"
#include "render/request.h"
#include "render/transforms.h"

#include <math.h>

opr_film opr_film_of(const opr_target *target)
{
    return (opr_film){
        .width = target->width,
        .height = target->height,
        .depth_encoding = target->depth_encoding,
        .pixel_format = target->pixel_format,
        .layer_format = target->layer_format,
        .depth = {target->depth, target->second_depth},
        .pixels = {target->pixels, target->second_pixels},
        .surface_depth = target->surface_depth,
        .layers = target->layers.count ? target->layers : (opr_layers){0},
    };
}

opr_rectangle opr_covered_pixels(const opr_scene *scene, const opr_target *target)
{
    return target->layers.count
               ? (opr_rectangle){0, 0, target->width, target->height}
               : opr_footprint(scene, target->width, target->height, target->top_row_first, 1);
}

static void set_up_display(const opr_scene *scene, const opr_scene_space *space,
                           const opr_optics *lens, opr_film *film)
{
    double low = scene->display_range[0], high = scene->display_range[1];
    const bool given = low != high;
    if (scene->display == OPR_DISPLAY_DEPTH) {
        const double distance = sqrt(dot(lens->eye, lens->eye));
        const double step_mm = space->step_mm * opr_scale_of(opr_anchor_of(scene));
        low = given ? low / step_mm : fmax(distance - space->radius, 0);
        high = given ? high / step_mm : distance + space->radius;
    } else if (!given) {
        low = 0;
        high = 2 * space->radius;
    }
    film->display = scene->display;
    film->display_low = (float)low;
    film->display_scale = (float)(1 / (high - low));
}

void opr_film_cover(opr_film *film, opr_rectangle covered)
{
    const int width = OPR_TILE_WIDTH, height = OPR_TILE_HEIGHT;
    film->first_tile[0] = covered.x / width;
    film->first_tile[1] = covered.y / height;
    film->tiles[0] = (covered.x + covered.width + width - 1) / width - film->first_tile[0];
    film->tiles[1] = (covered.y + covered.height + height - 1) / height - film->first_tile[1];
}

opr_status opr_launch_params_set_up(const opr_scene *scene, const opr_target *target,
                                    const opr_scene_space *space, opr_launch_params *params,
                                    opr_error *err)
{
    if (!(space->radius <= OPR_MAX_STEPS / 8.0))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a step of %g mm gives rays of %.3g samples, over the limit of %d; "
                        "lengthen the step, or check the spacing and the origins",
                        space->step_mm, 2 * space->radius, OPR_MAX_STEPS / 4);
    opr_optics lens;
    OPR_TRY(opr_find_optics(scene, target, space, &lens, err));
    params->camera = opr_camera_of(scene, target, &lens);
    params->film = opr_film_of(target);
    set_up_display(scene, space, &lens, &params->film);
    opr_film_cover(&params->film, opr_covered_pixels(scene, target));
    params->light.lamps[0] = opr_default_lamp(scene, &lens);
    params->light.lamp_count = 1;
    // Multiples of the golden ratio: any run of seeds spreads a pixel's samples evenly.
    params->jitter_shift = (uint32_t)scene->jitter_seed * 2654435769U;
    params->surface_transmittance = (float)(1 - target->surface_opacity);
    params->end_transmittance = (float)(1 - scene->end_opacity);
    // At the default end opacity less than a level of light is left, and an opaque surface must not
    // let it through.
    params->ended_gain =
        scene->end_opacity >= OPR_END_OPACITY ? (float)(1 / scene->end_opacity) : 1;
    return OPR_OK;
}
