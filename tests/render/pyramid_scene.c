#include "render/pyramid_scene.h"

double shells(const double p[3], const opr_region *of)
{
    const double x = p[0] - 0.1 * of->channel, y = p[1] + 0.1 * of->frame, z = p[2];
    const double r2 = x * x + y * y + z * z + 0.3 * x * y * z, a = r2 - 0.5, b = r2 - 0.1;
    return 20 + 10 * x + 230 / (1 + 300 * a * a) * (z < 0.4 - x) +
           200 / (1 + 900 * b * b) * (r2 < 0.2);
}

double smooth(const double p[3], const opr_region *of)
{
    const double r2 = p[0] * p[0] + 2 * p[1] * p[1] + 1.5 * p[2] * p[2];
    return 250 / (1 + 6 * r2 * r2) * (1 - 0.2 * p[0] * p[0]);
}

opr_renderer *renderer_within(uint64_t budget)
{
    opr_renderer *made = NULL;
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend, .memory_budget = budget),
                                  &made, &err));
    return made;
}

opr_render_stats stats_of(opr_renderer *from)
{
    opr_render_stats stats = {.struct_size = sizeof stats};
    assert_ok(opr_renderer_stats(from, true, &stats, &err));
    return stats;
}

void make_scene(setup *s, opr_volume *volume)
{
    make_blobs(s, OPR_U8);
    release_setup(s);
    s->volume = volume;
    s->transfer = ramp_transfer(60, 220, 0.5,
                                (opr_transfer_params){.lighting = OPR_LIGHTING_PHONG,
                                                      .material = {0.3, 0.7, 0.2, 20},
                                                      .opacity_unit_mm = 0.08});
    s->scene.step_voxels = 0.5;
}

picture render_other(setup *s, opr_volume *volume, const depth_map *depth)
{
    opr_volume *own = s->volume;
    s->volume = volume;
    const picture made = render(s, depth);
    s->volume = own;
    return made;
}

double decibels(const picture *a, const picture *b)
{
    double sum = 0;
    FOR_PIXELS (x, y)
        for (int c = 0; c < 4; c++)
            sum += pow(a->at[y][x][c] - b->at[y][x][c], 2);
    assert_true(mean_alpha(b) > 0.01);
    return -10 * log10(fmax(sum, 1e-12) / (4 * SIDE * SIDE));
}

void assert_same(const picture *paged, const picture *whole)
{
    const double figure = decibels(paged, whole), worst = largest_difference(paged, whole) / LEVEL;
    if (!(figure >= 60 && worst <= 3))
        fail_msg("%.1f dB, and %.1f levels at worst", figure, worst);
}

void look_straight(setup *s, float half_width)
{
    look_at(s, (vec3){0, 0, 3}, GLM_VEC3_ZERO, GLM_YUP);
    glm_ortho(-half_width, half_width, -half_width, half_width, 1, 5, s->projection);
}
