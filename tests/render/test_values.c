// From voxel values to colour and opacity.
#include "support/picture.h"

#include <string.h>

static const int slab_size[3] = {32, 32, 8};
static const double slab_spacing[3] = {0.125, 0.125, 0.125};

// The slab's camera, with other contents.
static setup slab_of(opr_type type, double (*value)(const double p[3]))
{
    setup s;
    make_slab(&s);
    opr_volume_destroy(&s.volume);
    s.volume = make_volume(type, slab_size, slab_spacing, value);
    return s;
}

static void use_transfer(setup *s, const opr_transfer_params *params)
{
    opr_transfer_destroy(&s->transfer);
    assert_ok(opr_transfer_create(params, &s->transfer, &err));
}

static double x_ramp(const double p[3])
{
    return p[0];
}

static void two_points_and_4096_give_the_same_ramp(void **state)
{
    static opr_color_point colors[4096];
    const opr_opacity_point solid = {0, 1};
    setup s = slab_of(OPR_F32, x_ramp);
    for (size_t count = 2; count <= 4096; count *= 2048) {
        for (size_t i = 0; i < count; i++) {
            const double t = i / (count - 1.0);
            colors[i] = (opr_color_point){2 * t - 1, {t, 1 - t, 0.5}};
        }
        use_transfer(&s, opr_transfer_params(.opacity = &solid, .opacity_count = 1, .color = colors,
                                             .color_count = count));
        const picture p = render(&s, NULL);
        FOR_PIXELS (x, y) {
            assert_near(p.at[y][x][0], (x + 0.5) / SIDE, LEVEL / 4);
            assert_near(p.at[y][x][1], 1 - (x + 0.5) / SIDE, LEVEL / 4);
        }
    }
    release_setup(&s);
}

static void every_type_gives_the_same_picture_in_its_own_width(void **state)
{
    static const opr_type types[] = {OPR_F32, OPR_U8, OPR_I16, OPR_U16, OPR_I32, OPR_F64};
    static const size_t widths[] = {4, 1, 2, 2, 1, 4};
    picture first;
    size_t bytes_per_width = 0;
    for (size_t i = 0; i < COUNT(types); i++) {
        setup s;
        make_blobs(&s, types[i]);
        opr_transfer_destroy(&s.transfer);
        s.transfer = ramp_transfer(20, 200, 0.5, (opr_transfer_params){.opacity_unit_mm = 0.05});
        const picture p = render(&s, NULL);
        if (i == 0)
            first = p;
        assert_near(largest_difference(&p, &first), 0, LEVEL);
        opr_render_stats stats = {.struct_size = sizeof stats};
        assert_ok(opr_renderer_stats(renderer, true, &stats, &err));
        if (i == 0)
            bytes_per_width = stats.voxel_bytes / widths[0]; // the CPU's bricks overlap
        assert_near(stats.voxel_bytes, bytes_per_width * widths[i], 4);
        assert_true(backend == OPR_BACKEND_CPU || bytes_per_width == 45 * 50 * 38);
        release_setup(&s);
    }
    assert_true(mean_alpha(&first) > 0.1);
}

static void transfer_functions_are_in_data_units(void **state)
{
    static const double slopes[] = {2, -2};
    for (size_t i = 0; i < COUNT(slopes); i++) {
        const int16_t voxels[3] = {INT16_MIN, 600, INT16_MAX};
        const double value = 600 * slopes[i] - 1024;
        const opr_opacity_point peak[] = {{value - 2, 0}, {value, fog_alpha(1)}, {value + 2, 0}};
        setup s;
        make_slab(&s);
        opr_volume_destroy(&s.volume);
        assert_ok(opr_volume_create(
            opr_volume_params(.size = {3, 1, 1}, .type = OPR_I16, .voxels = voxels,
                              .slope = slopes[i], .intercept = -1024,
                              .index_to_lps = {1, 0, 0, 0, 0, 4, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1}),
            &s.volume, &err));
        use_transfer(&s, opr_transfer_params(.opacity = peak, .opacity_count = 3,
                                             .sampling = OPR_SAMPLING_NEAREST));
        const picture p = render(&s, NULL);
        assert_near(centre_alpha(p), 0.632, LEVEL);
        assert_near(p.at[0][0][3] + p.at[0][SIDE - 1][3], 0, 0);
        release_setup(&s);
    }
}

static const double flaws[3][3] = {
    {-0.5625, 0.0625, 0.0625}, {0.0625, 0.5625, 0.0625}, {0.5625, -0.5625, 0.4375}};

static double flawed_ramp(const double p[3])
{
    for (int i = 0; i < 3; i++)
        if (p[0] == flaws[i][0] && p[1] == flaws[i][1] && p[2] == flaws[i][2])
            return (double[]){NAN, INFINITY, -INFINITY}[i];
    return p[0];
}

static void voxels_that_are_not_finite_are_empty(void **state)
{
    setup clean = slab_of(OPR_F32, x_ramp), flawed = slab_of(OPR_F32, flawed_ramp);
    const opr_transfer_params lit = {.lighting = OPR_LIGHTING_PHONG};
    opr_transfer_destroy(&clean.transfer);
    opr_transfer_destroy(&flawed.transfer);
    clean.transfer = ramp_transfer(-3, 3, 0.9, lit);
    flawed.transfer = ramp_transfer(-3, 3, 0.9, lit);
    clean.scene.step_voxels = flawed.scene.step_voxels = 0.5; // the default depends on the voxels
    opr_statistics stats = {.struct_size = sizeof stats};
    assert_ok(opr_volume_statistics(flawed.volume, 0, 0, &stats, &err));
    assert_near(stats.min, -1.9375, 0);
    assert_near(stats.max, 1.9375, 0);

    const picture expected = render(&clean, NULL), actual = render(&flawed, NULL);
    assert_true(largest_difference(&expected, &actual) > 0.02); // and not NaN
    FOR_PIXELS (x, y) {
        const ray r = ray_of(&clean, x, y, SIDE, SIDE);
        double voxels_away = INFINITY;
        for (int i = 0; i < 3; i++)
            voxels_away = fmin(voxels_away, 8 * fmax(fabs(r.origin[0] - flaws[i][0]),
                                                     fabs(r.origin[1] - flaws[i][1])));
        if (voxels_away > 2)
            assert_memory_equal(actual.at[y][x], expected.at[y][x], sizeof actual.at[y][x]);
        if (voxels_away < 0.45)
            assert_true(actual.at[y][x][3] < expected.at[y][x][3] - 0.01);
    }
    release_setup(&clean);
    release_setup(&flawed);
}

static double nothing(const double p[3])
{
    return NAN;
}

static double constant(const double p[3])
{
    return 42;
}

static void empty_and_constant_volumes_have_defined_pictures(void **state)
{
    setup s = slab_of(OPR_F32, nothing);
    picture p = render(&s, NULL);
    assert_near(mean_alpha(&p), 0, 0);
    opr_transfer_destroy(&s.transfer);
    assert_ok(opr_transfer_create_automatic(s.volume, 0, 0, &s.transfer, &err));
    p = render(&s, NULL);
    assert_near(mean_alpha(&p), 0, 0);
    release_setup(&s);

    s = slab_of(OPR_F32, constant);
    opr_transfer_destroy(&s.transfer);
    assert_ok(opr_transfer_create_automatic(s.volume, 0, 0, &s.transfer, &err));
    assert_near(centre_alpha(render(&s, NULL)), 0, 0);
    opr_transfer_destroy(&s.transfer);
    s.transfer = ramp_transfer(0, 42, 0.5, (opr_transfer_params){.lighting = OPR_LIGHTING_PHONG});
    p = render(&s, NULL);
    assert_near(centre_alpha(p), 0.5, LEVEL / 2);
    assert_near(p.at[MIDDLE][MIDDLE][0], 0.5 * 0.25, LEVEL / 2); // ambient light alone
    release_setup(&s);
}

static double two_plateaus(const double p[3])
{
    return p[0] < -1.5 ? 3 : 77;
}

static void flat_integers_get_ambient_light_alone(void **state)
{
    for (opr_type type = OPR_U8; type <= OPR_U16; type++) {
        setup s = slab_of(type, two_plateaus);
        opr_transfer_destroy(&s.transfer);
        s.transfer =
            ramp_transfer(0, 77, 0.5, (opr_transfer_params){.lighting = OPR_LIGHTING_PHONG});
        assert_near(render(&s, NULL).at[MIDDLE][MIDDLE][0], 0.5 * 0.25, LEVEL / 2);
        release_setup(&s);
    }
}

static double diagonal_ramp(const double p[3])
{
    return 3000 + 1000 * (p[0] + 2 * p[1] + 2 * p[2]);
}

// The CPU keeps voxels in bricks, and this volume has several each way.
static void value_and_gradient_have_no_seams(void **state)
{
    const opr_opacity_point solid = {0, 1};
    const opr_color_point colors[] = {{0, {0, 1, 0}}, {6000, {1, 1, 0}}};
    for (opr_type type = OPR_I16; type <= OPR_F32; type++) {
        setup s;
        make_slab(&s);
        opr_volume_destroy(&s.volume);
        s.volume =
            make_volume(type, (int[]){101, 99, 97}, (double[]){0.01, 0.01, 0.01}, diagonal_ramp);
        use_transfer(&s, opr_transfer_params(.opacity = &solid, .opacity_count = 1, .color = colors,
                                             .color_count = 2, .lighting = OPR_LIGHTING_PHONG,
                                             .material = {0, 1, 0, 1}));
        s.scene.step_voxels = 0.1;
        for (int voxel = 29; voxel <= 66; voxel++) {
            const float z = (voxel - 48.3F) / 100;
            glm_ortho(-0.45F, 0.45F, -0.45F, 0.45F, 3 - z, 5, s.projection);
            const picture p = render(&s, NULL);
            FOR_PIXELS (x, y) {
                const double value = diagonal_ramp(ray_of(&s, x, y, SIDE, SIDE).origin);
                assert_near(p.at[y][x][1], 2 / 3.0, LEVEL);
                assert_near(p.at[y][x][0] / p.at[y][x][1], value / 6000, LEVEL / 4);
            }
        }
        release_setup(&s);
    }
}

// Rises by 10 a voxel, along a direction 60 degrees from z.
static double tilted_ramp(const double p[3])
{
    return 80 * (sqrt(0.75) * p[0] + 0.5 * p[2]);
}

static void lighting_follows_phong(void **state)
{
    const opr_opacity_point fog = {0, fog_alpha(1)};
    const opr_color_point color = {0, {1, 0.5, 0}};
    setup s = slab_of(OPR_F32, tilted_ramp);
    use_transfer(&s, opr_transfer_params(.opacity = &fog, .opacity_count = 1, .color = &color,
                                         .color_count = 1, .lighting = OPR_LIGHTING_PHONG,
                                         .material = {0.1, 0.6, 0.4, 2}));
    glm_ortho(-1, 1, -1, 1, 2.75F, 3.25F, s.projection); // away from the faces
    const picture p = render(&s, NULL);
    for (int c = 0; c < 3; c++)
        assert_near(p.at[MIDDLE][MIDDLE][c], 0.3935 * (color.rgb[c] * 0.4 + 0.1), LEVEL / 2);
    release_setup(&s);
}

static void gradient_opacity_is_per_voxel_and_saturates(void **state)
{
    const opr_opacity_point half = {0, 0.8};
    setup s = slab_of(OPR_F32, tilted_ramp);
    glm_ortho(-1, 1, -1, 1, 2.75F, 3.25F, s.projection);
    const opr_opacity_point gentle[] = {{0, 0}, {40, 1}}; // a quarter, at 10 a voxel
    use_transfer(&s, opr_transfer_params(.opacity = &half, .opacity_count = 1,
                                         .gradient_opacity = gentle, .gradient_opacity_count = 2));
    for (int i = 1; i <= 4; i *= 4) {
        s.scene.step_voxels = 0.3 * i;
        const picture p = render(&s, NULL);
        assert_near(centre_alpha(p), 1 - sqrt(1 - 0.8 / 4), LEVEL / 2);
        assert_near(p.at[MIDDLE][MIDDLE][0], centre_alpha(p), 1e-5); // and it is unlit
    }
    release_setup(&s);

    // Two voxels: the gradient is half of the range, and counts as a quarter.
    s.volume = make_volume(OPR_F32, (int[]){2, 1, 1}, (double[]){1, 1, 1}, x_ramp);
    const opr_opacity_point steep[] = {{0, 0}, {1, 1}};
    use_transfer(&s, opr_transfer_params(.opacity = &half, .opacity_count = 1,
                                         .gradient_opacity = steep, .gradient_opacity_count = 2));
    assert_near(centre_alpha(render(&s, NULL)), 1 - sqrt(1 - 0.8 / 4), LEVEL / 2);
    release_setup(&s);
}

static double radius(const double p[3])
{
    return hypot(hypot(p[0], p[1]), p[2]);
}

static void error_shrinks_with_the_step_and_bytes_repeat(void **state)
{
    const opr_opacity_point peak[] = {{0.68, 0}, {0.7, 0.4}, {0.72, 0}};
    setup s;
    make_blobs(&s, OPR_U8);
    opr_volume_destroy(&s.volume);
    s.volume = make_volume(OPR_F32, (int[]){48, 48, 48}, (double[]){0.04, 0.04, 0.04}, radius);
    use_transfer(&s,
                 opr_transfer_params(.opacity = peak, .opacity_count = 3, .opacity_unit_mm = 0.04));
    s.scene = (opr_scene){.step_voxels = 1 / 32.0, .plain_steps = true};
    const picture converged = render(&s, NULL);
    double previous = INFINITY;
    for (int halvings = 0; halvings < 4; halvings++) {
        s.scene.step_voxels = ldexp(2, -halvings);
        const picture p = render(&s, NULL), again = render(&s, NULL);
        assert_memory_equal(&p, &again, sizeof p);
        const double error = mean_difference(&p, &converged);
        assert_true(error < previous);
        previous = error;
    }
    assert_true(previous < LEVEL);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_points_and_4096_give_the_same_ramp),
        cmocka_unit_test(every_type_gives_the_same_picture_in_its_own_width),
        cmocka_unit_test(transfer_functions_are_in_data_units),
        cmocka_unit_test(voxels_that_are_not_finite_are_empty),
        cmocka_unit_test(empty_and_constant_volumes_have_defined_pictures),
        cmocka_unit_test(flat_integers_get_ambient_light_alone),
        cmocka_unit_test(value_and_gradient_have_no_seams),
        cmocka_unit_test(lighting_follows_phong),
        cmocka_unit_test(gradient_opacity_is_per_voxel_and_saturates),
        cmocka_unit_test(error_shrinks_with_the_step_and_bytes_repeat),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
