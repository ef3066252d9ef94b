// Linear light, emission, the host's lights, and transmittance.
#include "support/picture.h"

static const double linear_grey = 0.21404; // of a display value of 0.5

static picture in_linear_light(setup *s, const opr_instance *other)
{
    return render_together(s, other, other != NULL, opr_target(.color_space = OPR_COLOR_LINEAR));
}

static void colours_are_decoded_in_every_mode_and_may_exceed_white(void **state)
{
    static const opr_mode modes[] = {OPR_MODE_COMPOSITE, OPR_MODE_MAXIMUM, OPR_MODE_ISO};
    setup s;
    make_slab(&s);
    for (size_t i = 0; i < COUNT(modes); i++) {
        RESTYLE(&s, p.color = &(opr_color_point){0, {0.5, 1, 0.02}}, p.color_count = 1,
                p.mode = modes[i], p.isosurfaces = &(opr_isosurface){0.5, 0},
                p.isosurface_count = 1);
        const double a = modes[i] == OPR_MODE_ISO ? 1 : fog_alpha(1);
        for (int emission = 1; emission <= 20; emission += 19) {
            s.instance.emission = emission;
            const picture shown = in_linear_light(&s, NULL);
            const double expected[4] = {linear_grey * emission, emission, 0.02 / 12.92 * emission,
                                        1};
            for (int c = 0; c < 4; c++)
                assert_near(shown.at[MIDDLE][MIDDLE][c], a * expected[c], 1e-3 * expected[c]);
        }
        s.instance.emission = 0;
        assert_near(render(&s, NULL).at[MIDDLE][MIDDLE][0], 0.5 * a, 1e-3);
    }
    release_setup(&s);
}

static void each_instance_has_its_own_emission_and_layers_keep_theirs(void **state)
{
    static float depths[SIDE * SIDE], colors[SIDE * SIDE][4];
    setup s;
    make_slab(&s);
    s.instance.emission = 6;
    const opr_instance *dim =
        opr_instance(.volume = s.volume, .transfer = s.transfer, .emission = 2);
    assert_near(in_linear_light(&s, dim).at[MIDDLE][MIDDLE][0], 4 * fog_alpha(2), 1e-2);
    colors[MIDDLE * SIDE + MIDDLE][0] = 3;
    colors[MIDDLE * SIDE + MIDDLE][3] = 0.5F;
    const picture shown = render_together(
        &s, NULL, 0,
        opr_target(.color_space = OPR_COLOR_LINEAR, .layer_format = OPR_PIXEL_RGBA32F,
                   .layers = {1, depths, (const uint8_t *)colors}));
    assert_near(shown.at[MIDDLE][MIDDLE][0], 3 + 0.5 * 6 * fog_alpha(1), 1e-2);
    release_setup(&s);
}

static void labels_and_rgb_voxels_are_decoded_too(void **state)
{
    setup s;
    make_slab(&s);
    const opr_label_style style = {1, OPR_LABEL_COLORED, {0.5, 0, 1}};
    s.instance.labels = opr_label_map(.volume = s.volume, .styles = &style, .style_count = 1);
    const double a = fog_alpha(1);
    picture shown = in_linear_light(&s, NULL);
    assert_color(shown.at[MIDDLE][MIDDLE], a * linear_grey, 0, a, a);
    s.instance.labels = NULL;
    s.instance.channel = OPR_CHANNEL_RGB;
    opr_volume_destroy(&s.volume);
    assert_ok(opr_volume_create(opr_volume_params(.size = {1, 1, 1}, .channels = 3, .type = OPR_U8,
                                                  .voxels = (uint8_t[]){128, 0, 255}),
                                &s.volume, &err));
    shown = in_linear_light(&s, NULL);
    assert_color(shown.at[MIDDLE][MIDDLE], a * 0.21586, 0, a, a);
    release_setup(&s);
}

static double ground(const double p[3])
{
    return 100 * fmin(fmax(0.5 - (p[2] + 0.6) / 0.2, 0), 1);
}

// A disc floats 0.6 above the ground, at the origin.
static double ground_and_disc(const double p[3])
{
    return fmax(ground(p), 100 * (fabs(p[2]) < 0.06 && hypot(p[0], p[1]) < 0.22));
}

// A white, opaque surface at z = -0.6, seen from above.
static void make_ground(setup *s, opr_type type, double (*value)(const double p[3]),
                        opr_lighting lighting, opr_material material)
{
    static const opr_opacity_point solid[] = {{48, 0}, {52, 1}};
    make_slab(s);
    opr_volume_destroy(&s->volume);
    s->volume =
        make_volume(type, (int[]){64, 64, 48}, (double[]){1 / 32.0, 1 / 32.0, 1 / 32.0}, value);
    RESTYLE(s, p.opacity = solid, p.opacity_count = 2, p.opacity_unit_mm = 0.002,
            p.lighting = lighting, p.material = material);
    s->scene.refinement = 4;
}

static double x_of(int column)
{
    return 2.0 * (column - MIDDLE) / SIDE;
}

static void four_lights_and_the_ambient_add_up(void **state)
{
    static const opr_light lights[] = {{OPR_LIGHT_DIRECTIONAL, {3, 0, 4}, {5, 0, 0}, 0},
                                       {OPR_LIGHT_POINT, {0.5, 0, 0.4}, {0, 3, 0}, 0},
                                       {OPR_LIGHT_POINT, {-0.5, 0, -0.1}, {0, 0, 2}, 0.5},
                                       {OPR_LIGHT_DIRECTIONAL, {0, 1, -1}, {9, 9, 9}, 0}};
    for (int kind = 0; kind < 4; kind++) {
        setup s;
        make_ground(&s, kind % 2 ? OPR_F32 : OPR_U16, ground, OPR_LIGHTING_PHONG,
                    (opr_material){0.5, 0.8, 0, 1});
        RESTYLE(&s, p.mode = kind == 2 ? OPR_MODE_ISO : OPR_MODE_COMPOSITE);
        s.scene.plain_steps = kind == 3;
        s.scene.lights = lights;
        s.scene.light_count = COUNT(lights);
        s.scene.ambient_rgb[0] = 0.2;
        const picture shown = in_linear_light(&s, NULL);
        for (int column = 2; column < SIDE; column += 4) {
            const float *pixel = shown.at[MIDDLE][column];
            const double way = hypot(x_of(column) + 0.5, 0.5);
            assert_near(pixel[0], 0.5 * 0.2 + 0.8 * 5 * 0.8, 0.01);
            assert_near(pixel[1], 0.8 * 3 / hypot(x_of(column) - 0.5, 1), 0.01);
            assert_near(pixel[2], 0.8 * 2 * 0.5 / way / (1 + way * way / 0.25), 0.01);
        }
        assert_near(render(&s, NULL).at[MIDDLE][MIDDLE][0], 1, LEVEL); // display values stop there
        release_setup(&s);
    }
}

static void a_highlight_lies_halfway_and_fog_scatters_evenly(void **state)
{
    setup s;
    make_ground(&s, OPR_U16, ground, OPR_LIGHTING_PHONG, (opr_material){0, 0, 1, 8});
    const opr_light light = {.vector = {1, 0, 1}, .rgb = {1, 0.5, 0}};
    s.scene.lights = &light;
    s.scene.light_count = 1;
    const double highlight = pow(cos(M_PI / 8), 8);
    const picture shown = render(&s, NULL);
    assert_color(shown.at[MIDDLE][MIDDLE], highlight, highlight / 2, 0, 1);
    release_setup(&s);
    make_slab(&s);
    RESTYLE(&s, p.lighting = OPR_LIGHTING_PHONG);
    s.scene.lights = &light;
    s.scene.light_count = 1;
    assert_near(render(&s, NULL).at[MIDDLE][MIDDLE][0], 0.6 * 0.75 * fog_alpha(1), LEVEL);
    RESTYLE(&s, p.lighting = OPR_LIGHTING_OFF);
    assert_near(render(&s, NULL).at[MIDDLE][MIDDLE][2], fog_alpha(1), LEVEL);
    release_setup(&s);
}

// Red comes from the right and green from the left. Blue is a point between the ground and the
// disc, which must not shadow what lies on its near side.
static void each_light_casts_its_own_shadow(void **state)
{
    const opr_light own[] = {{OPR_LIGHT_DIRECTIONAL, {1, 0, 1}, {1, 0, 0}, 0},
                             {OPR_LIGHT_DIRECTIONAL, {-1, 0, 1}, {0, 1, 0}, 0},
                             {OPR_LIGHT_POINT, {-0.25, 0, -0.25}, {0, 0, 1}, 0},
                             {OPR_LIGHT_DIRECTIONAL, {0, 0, 1}, {0, 0, 0}, 0}};
    setup s;
    make_ground(&s, OPR_U8, ground_and_disc, OPR_LIGHTING_SHADOWS, (opr_material){0, 1, 0, 1});
    for (int first = 0; first < 4; first++) {
        const opr_light lights[] = {own[first], own[(first + 1) % 4], own[(first + 2) % 4],
                                    own[(first + 3) % 4]};
        s.scene.lights = lights;
        s.scene.light_count = 4;
        const picture shown = render(&s, NULL);
        const float *left = shown.at[MIDDLE][MIDDLE - 15], *right = shown.at[MIDDLE][MIDDLE + 15];
        assert_true(left[0] < 0.1 && right[1] < 0.1);
        assert_near(left[1], M_SQRT1_2, 0.03);
        assert_near(right[0], M_SQRT1_2, 0.03);
        assert_near(left[2], 0.35 / hypot(x_of(MIDDLE - 15) + 0.25, 0.35), 0.04);
    }
    release_setup(&s);
}

static void transmittance_follows_beers_law_and_leaves_projections_out(void **state)
{
    setup s, glow;
    make_slab(&s);
    make_slab(&glow);
    RESTYLE(&s, p.lighting = OPR_LIGHTING_SHADOWS);
    RESTYLE(&glow, p.mode = OPR_MODE_MAXIMUM);
    s.scene.display = glow.scene.display = OPR_DISPLAY_TRANSMITTANCE;
    const depth_map halfway = wall(&s, (double[]){0, 0, 1}, 0);
    picture shown = render(&s, &halfway);
    assert_color(shown.at[3][5], exp(-0.5), exp(-0.5), exp(-0.5), 1);
    shown = render_together(&s, scene_of(&glow)->instances, 1, NULL);
    assert_color(shown.at[3][5], exp(-1), exp(-1), exp(-1), 1);
    shown = render(&glow, NULL);
    assert_color(shown.at[3][5], 1, 1, 1, 1);
    release_setup(&s);
    release_setup(&glow);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colours_are_decoded_in_every_mode_and_may_exceed_white),
        cmocka_unit_test(each_instance_has_its_own_emission_and_layers_keep_theirs),
        cmocka_unit_test(labels_and_rgb_voxels_are_decoded_too),
        cmocka_unit_test(four_lights_and_the_ambient_add_up),
        cmocka_unit_test(a_highlight_lies_halfway_and_fog_scatters_evenly),
        cmocka_unit_test(each_light_casts_its_own_shadow),
        cmocka_unit_test(transmittance_follows_beers_law_and_leaves_projections_out),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
