#include "render/lamps.h"

#include "render/transforms.h"

#include <math.h>

static opr_vec3 narrowed(const double v[3], double factor)
{
    return (opr_vec3){(float)(v[0] * factor), (float)(v[1] * factor), (float)(v[2] * factor)};
}

static double brightest(const double rgb[3])
{
    return fmax(fmax(rgb[0], rgb[1]), rgb[2]);
}

bool opr_has_lamps(const opr_scene *scene)
{
    return scene->light_count || brightest(scene->ambient_rgb) > 0;
}

static opr_vec3 direction_in_anchor(const opr_scene *scene, const double given[3])
{
    const opr_matrix from_world = opr_matrix_inverse(opr_anchor_of(scene));
    const double length = length_of(given);
    double turned[4];
    opr_matrix_apply(&from_world,
                     (double[]){given[0] / length, given[1] / length, given[2] / length, 0},
                     turned);
    return narrowed(turned, 1 / length_of(turned));
}

// Above the eye and to its left, unless the scene says where.
opr_lamp opr_default_lamp(const opr_scene *scene, const opr_optics *lens)
{
    if (length_of(scene->light_direction) > 0)
        return (opr_lamp){.vector = direction_in_anchor(scene, scene->light_direction)};
    double towards[3];
    for (int i = 0; i < 3; i++)
        towards[i] = -0.5 * lens->right[i] / length_of(lens->right) +
                     0.6 * lens->above[i] / length_of(lens->above) - 0.6 * lens->normal[i];
    return (opr_lamp){.vector = narrowed(towards, 1 / length_of(towards))};
}

void opr_take_lamps(const opr_scene *scene, opr_matrix light_space, opr_illumination *out)
{
    const opr_matrix from_world =
        opr_matrix_inverse(opr_matrix_multiply(opr_anchor_of(scene), light_space));
    out->ambient = narrowed(scene->ambient_rgb, 1);
    out->lamp_count = (int)scene->light_count;
    for (int i = 0; i < out->lamp_count; i++) {
        const opr_light *given = &scene->lights[i];
        opr_lamp *lamp = &out->lamps[i];
        *lamp = (opr_lamp){.rgb = narrowed(given->rgb, 1)};
        if (given->kind == OPR_LIGHT_DIRECTIONAL) {
            lamp->vector = direction_in_anchor(scene, given->vector);
            continue;
        }
        double place[3];
        opr_matrix_map_point(&from_world, given->vector, place);
        const double falloff = given->falloff_mm * opr_scale_of(from_world);
        lamp->is_point = 1;
        lamp->vector = narrowed(place, fmin(1e15 / length_of(place), 1)); // its square stays finite
        lamp->per_falloff_squared = falloff > 0 ? (float)fmin(1 / (falloff * falloff), 1e30) : 0;
    }
}

// The factor of 2 covers the light that fog scatters, and the default lights' sum.
double opr_lighting_bound(const opr_scene *scene, const opr_transfer_table *material)
{
    double direct = opr_has_lamps(scene) ? 0 : 1;
    const double ambient = direct + brightest(scene->ambient_rgb);
    for (size_t i = 0; i < scene->light_count; i++)
        direct += brightest(scene->lights[i].rgb);
    const double sum =
        material->ambient * ambient + (material->diffuse + material->specular) * direct;
    return exp2(ceil(log2(fmax(2 * sum, 1))));
}
