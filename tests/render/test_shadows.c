// Shadows and ambient occlusion, against what geometry and Beer's law say.
#include "support/picture.h"

static double soft_step(double x)
{
    return fmin(fmax(0.5 + x / 0.06, 0), 1);
}

static double floor_alone(const double p[3])
{
    return 100 * soft_step(-0.6 - p[2]);
}

// A disc of radius 0.25 floats 0.6 above the floor, at x = 0.3.
static double floor_and_disc(const double p[3])
{
    return fmax(floor_alone(p),
                100 * soft_step(0.08 - fabs(p[2])) * soft_step(0.25 - hypot(p[0] - 0.3, p[1])));
}

// From above, 2 units across, with the light at 45 degrees on the right.
static void make_yard(setup *s, double (*value)(const double p[3]), opr_material material)
{
    static const opr_opacity_point solid[] = {{30, 0}, {70, 1}};
    make_slab(s);
    opr_volume_destroy(&s->volume);
    s->volume =
        make_volume(OPR_U8, (int[]){64, 64, 48}, (double[]){1 / 32.0, 1 / 32.0, 1 / 32.0}, value);
    RESTYLE(s, p.opacity = solid, p.opacity_count = 2, p.opacity_unit_mm = 0.002,
            p.lighting = OPR_LIGHTING_SHADOWS, p.material = material);
    s->scene.light_direction[0] = s->scene.light_direction[2] = 1;
    s->scene.refinement = 4;
}

static double grey_at(const picture *p, double x, double y)
{
    return p->at[lround(MIDDLE + y * SIDE / 2)][lround(MIDDLE + x * SIDE / 2)][1];
}

// With diffuse light alone: the fill, and the light at 45 degrees.
static const double fill = 0.35, key = 0.75 * M_SQRT1_2;

static void open_ground_takes_all_the_light_evenly(void **state)
{
    setup s;
    make_yard(&s, floor_alone, (opr_material){0, 1, 0, 1});
    const picture shown = render(&s, NULL);
    for (int i = -12; i <= 12; i++)
        assert_near(grey_at(&shown, i / 24.0, i / 48.0), fill + key, 3 * LEVEL);
    release_setup(&s);
}

static void a_shadow_falls_where_the_light_points_and_has_a_soft_edge(void **state)
{
    for (int mode = 0; mode < 2; mode++) {
        setup s;
        make_yard(&s, floor_and_disc, (opr_material){0, 1, 0, 1});
        RESTYLE(&s, p.mode = mode ? OPR_MODE_ISO : OPR_MODE_COMPOSITE);
        const picture shown = render(&s, NULL);
        assert_near(grey_at(&shown, -0.3, 0), fill - 0.03, 0.04);
        assert_near(grey_at(&shown, -0.3, 0.7), fill + key, 0.04);
        assert_near(grey_at(&shown, 0.3, 0), fill + key, 0.04);
        int between = 0;
        for (int y = MIDDLE; y < SIDE; y++)
            between += fabs(shown.at[y][17][1] - fill - key / 2) < 0.4 * key;
        assert_in_range(between, 2, 6);

        s.scene.light_direction[0] = 0;
        s.scene.light_direction[1] = -1;
        const picture turned = render(&s, NULL);
        assert_near(grey_at(&turned, 0.3, 0.6), fill - 0.03, 0.04);
        assert_near(grey_at(&turned, -0.3, 0), fill + key, 0.04);

        // What is cut away casts none, though only the cuts have changed.
        s.instance.crop = &(opr_box){{-9, -9, -9}, {9, 9, -0.3}};
        const picture cropped = render(&s, NULL);
        assert_near(grey_at(&cropped, 0.3, 0.6), fill + key, 0.04);
        release_setup(&s);
    }
}

// Fog 0.3 thick lies over the floor, black so that it only dims, and is not lit itself.
static void translucent_matter_casts_a_shadow_by_beers_law(void **state)
{
    static const opr_color_point black = {0};
    setup s, fog;
    make_yard(&s, floor_alone, (opr_material){0, 1, 0, 1});
    make_fog(&fog, 2, 2, 0.3);
    RESTYLE(&fog, p.color = &black, p.opacity_unit_mm = 0.5);
    s.scene.light_direction[0] = 0;
    const picture shown = render_together(&s, scene_of(&fog)->instances, 1, NULL);
    s.scene.light_direction[2] = -1; // from below, which leaves the fill
    const picture unlit = render_together(&s, scene_of(&fog)->instances, 1, NULL);
    assert_near(grey_at(&shown, 0, 0) - grey_at(&unlit, 0, 0), 0.75 * exp(-0.6) * exp(-0.6),
                3 * LEVEL);
    release_setup(&s);
    release_setup(&fog);
}

static double floor_and_pit(const double p[3])
{
    return fmax(floor_alone(p), 100 * soft_step(-p[2]) * soft_step(hypot(p[0], p[1]) - 0.2));
}

static void a_pit_sees_less_of_the_sky(void **state)
{
    setup s;
    make_yard(&s, floor_and_pit, (opr_material){1, 0, 0, 1});
    s.scene.light_direction[2] = -1;
    const picture shown = render(&s, NULL);
    assert_near(grey_at(&shown, -0.55, 0), 0.75, 3 * LEVEL);
    assert_near(grey_at(&shown, 0, 0), 0.75 * (0.25 + 2.1 / 14), 3 * LEVEL); // one cone gets out
    release_setup(&s);
}

// The map looks down the light. Its left half holds an opaque surface, and one of half strength.
static void the_hosts_geometry_casts_shadows(void **state)
{
    static const float matrix[16] = {0.5F,  0, 0,      0, 0,    0.5F, 0,    0,
                                     -0.5F, 0, -0.25F, 0, 0.2F, 0.5F, 0.5F, 1};
    static const float depths[] = {0.1F, 0.9F, 0.1F, 1};
    static const uint8_t colors[] = {0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 128, 0, 0, 0, 255};
    setup s;
    make_yard(&s, floor_alone, (opr_material){0, 1, 0, 1});
    opr_target *extras = opr_target(.shadow = {2, 2, {1, depths, colors}, matrix});
    const picture shown = render_together(&s, NULL, 0, extras);
    assert_near(grey_at(&shown, -0.5, -0.5), fill, 3 * LEVEL);
    assert_near(grey_at(&shown, -0.5, 0.5), fill + key / 2, 3 * LEVEL);
    assert_near(grey_at(&shown, 0.5, -0.5), fill + key, 3 * LEVEL); // that one is under the floor
    assert_near(grey_at(&shown, 0.5, 0.5), fill + key, 3 * LEVEL);
    extras->shadow.layers.colors = NULL;
    const picture opaque = render_together(&s, NULL, 0, extras);
    assert_near(grey_at(&opaque, -0.5, 0.5), fill, 3 * LEVEL);
    release_setup(&s);
}

static void the_picture_does_not_depend_on_what_came_before(void **state)
{
    setup s;
    make_blobs(&s, OPR_I16);
    RESTYLE(&s, p.lighting = OPR_LIGHTING_SHADOWS);
    opr_renderer *fresh = NULL;
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = backend), &fresh, &err));
    const picture expected = render_with(fresh, &s, NULL);
    opr_renderer_destroy(&fresh);
    RESTYLE(&s, p.opacity_unit_mm *= 4);
    render(&s, NULL);
    RESTYLE(&s, p.opacity_unit_mm /= 4);
    s.scene.refinement = 3;
    s.scene.light_direction[1] = -1;
    render(&s, NULL);
    s.scene.refinement = 1;
    s.scene.light_direction[1] = 0;
    const picture shown = render(&s, NULL);
    assert_near(largest_difference(&shown, &expected), 0, 0);
    opr_render_stats stats = {.struct_size = sizeof stats};
    assert_ok(opr_renderer_stats(renderer, true, &stats, &err));
    assert_true(stats.light_ms > 0 && stats.light_ms < stats.march_ms);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_ground_takes_all_the_light_evenly),
        cmocka_unit_test(a_shadow_falls_where_the_light_points_and_has_a_soft_edge),
        cmocka_unit_test(translucent_matter_casts_a_shadow_by_beers_law),
        cmocka_unit_test(a_pit_sees_less_of_the_sky),
        cmocka_unit_test(the_hosts_geometry_casts_shadows),
        cmocka_unit_test(the_picture_does_not_depend_on_what_came_before),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
