// Different routes to one picture: with and without skipping, and by each of the marchers.
#include "support/picture.h"

#include <stdlib.h>

static const opr_type types[] = {OPR_U8, OPR_I16, OPR_U16, OPR_F32};

static double between(uint64_t *seed, double low, double high)
{
    return low + (high - low) * random_unit(seed);
}

// Outside or inside the volume, in perspective or not, and now and then exactly along an axis.
static void random_camera(setup *s, uint64_t *seed)
{
    vec3 eye = {between(seed, -1, 1), between(seed, -1, 1), between(seed, -1, 1)};
    if (random_unit(seed) < 0.2)
        eye[1] = eye[2] = 0;
    glm_vec3_scale_as(eye, between(seed, 0.3, 5), eye);
    look_at(s, eye, GLM_VEC3_ZERO, GLM_ZUP);
    if (random_unit(seed) < 0.3)
        glm_ortho(-1.2F, 1.2F, -1.2F, 1.2F, 0, 8, s->projection);
    else
        glm_perspective(glm_rad(between(seed, 20, 80)), 1, 0.05F, 8, s->projection);
}

static opr_transfer_params random_style(uint64_t *seed)
{
    static const opr_opacity_point edges[] = {{0, 0.1}, {30, 1}};
    return (opr_transfer_params){.opacity_unit_mm = 0.05,
                                 .lighting = random_unit(seed) < 0.5 ? OPR_LIGHTING_PHONG
                                                                     : OPR_LIGHTING_OFF,
                                 .gradient_opacity = edges,
                                 .gradient_opacity_count = random_unit(seed) < 0.3 ? 2 : 0};
}

static void skipping_changes_no_pixel_whatever_the_edit(void **state)
{
    uint64_t seed = 1;
    for (size_t type = 0; type < COUNT(types); type++) {
        setup s;
        make_blobs(&s, types[type]);
        double seen = 0;
        for (int edit = 0; edit < 120; edit++) {
            // A band of values, often thinner than one level, with steps for edges.
            const double low = edit % 10 == 0 ? -1 : between(&seed, 0, 200);
            const double high = low + pow(10, between(&seed, -0.7, 2));
            const opr_opacity_point band[] = {{low, 0}, {low, 0.3}, {high, 0.1}, {high, 0}};
            opr_transfer_params params = random_style(&seed);
            params.struct_size = sizeof params;
            params.opacity = band;
            params.opacity_count = COUNT(band);
            params.sampling = edit % 4 == 0 ? OPR_SAMPLING_NEAREST : OPR_SAMPLING_LINEAR;
            opr_transfer_destroy(&s.transfer);
            assert_ok(opr_transfer_create(&params, &s.transfer, &err));
            random_camera(&s, &seed);
            if (edit % 3 == 0) // a tile's rays then lie within a macrocell or two
                glm_scale(s.projection, (vec3){6, 6, 1});
            s.scene.step_voxels = pow(10, between(&seed, -0.8, 0.7));
            s.scene.plain_steps = edit % 5 == 0;
            s.scene.disable_jitter = edit % 7 == 0;
            depth_map depth;
            FOR_PIXELS (x, y)
                depth.at[y][x] = fmin(between(&seed, 0.5, 1.5), 1);

            s.scene.disable_skipping = false;
            const picture skipped = render(&s, &depth);
            s.scene.disable_skipping = true;
            const picture plain = render(&s, &depth);
            assert_near(largest_difference(&skipped, &plain), 0, 0);
            seen += mean_alpha(&plain);
        }
        assert_true(seen > 1);
        release_setup(&s);
    }
}

static void skipping_follows_the_transfer_function(void **state)
{
    setup s;
    make_blobs(&s, OPR_I16);
    const uint64_t some = samples_taken(&s, NULL);
    s.scene.disable_skipping = true;
    assert_true(samples_taken(&s, NULL) > 2 * some);
    s.scene.disable_skipping = false;

    opr_transfer_destroy(&s.transfer);
    s.transfer = ramp_transfer(300, 400, 1, (opr_transfer_params){0});
    assert_int_equal(samples_taken(&s, NULL), 0);
    opr_transfer_destroy(&s.transfer);
    s.transfer = ramp_transfer(0, 400, 0.01, (opr_transfer_params){0}); // clear at exactly 0
    const uint64_t blobs = samples_taken(&s, NULL);
    opr_transfer_destroy(&s.transfer);
    s.transfer = ramp_transfer(-100, 400, 0.01, (opr_transfer_params){0});
    assert_true(samples_taken(&s, NULL) > 2 * blobs);
    release_setup(&s);
}

// The texture unit's weights have eight bits, so CUDA differs a little.
static void this_marcher_agrees_with_the_portable_one(void **state)
{
    opr_renderer *cpu = NULL;
    setenv("OPALRAY_PORTABLE", "1", 1);
    assert_ok(opr_renderer_create(opr_renderer_params(.backend = OPR_BACKEND_CPU), &cpu, &err));
    unsetenv("OPALRAY_PORTABLE");
    assert_contains(opr_renderer_describe(cpu)->device, "portable");
    uint64_t seed = 2;
    for (int round = 0; round < 48; round++) {
        setup s;
        make_blobs(&s, types[round % 4]);
        opr_transfer_params style = random_style(&seed);
        const bool nearest = round % 5 == 0;
        style.sampling = nearest ? OPR_SAMPLING_NEAREST : OPR_SAMPLING_LINEAR;
        opr_transfer_destroy(&s.transfer);
        s.transfer = ramp_transfer(20, round % 3 ? 200 : 22, 0.5, style); // 22 is pre-integrated
        random_camera(&s, &seed);
        depth_map depth;
        FOR_PIXELS (x, y)
            depth.at[y][x] = x < MIDDLE ? 1 : between(&seed, 0.4, 1);
        s.scene.plain_steps = round % 8 >= 4 && round % 3;
        const picture expected = render_with(cpu, &s, &depth), actual = render(&s, &depth);
        assert_near(mean_difference(&actual, &expected), 0, LEVEL / 10);
        // A sample on the border of two voxels may fall either way under nearest sampling, and so
        // may a ray on the border of doubling its steps. Rounded weights can also move a ray that
        // grazes the sharp edge.
        const double tolerance = nearest ? 0.1 : s.scene.plain_steps ? 2 * LEVEL : 5 * LEVEL;
        const bool may_graze = backend == OPR_BACKEND_CUDA && round % 3 == 0;
        assert_in_range(pixels_differing(&actual, &expected, tolerance), 0, may_graze);
        release_setup(&s);
    }
    opr_renderer_destroy(&cpu);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipping_changes_no_pixel_whatever_the_edit),
        cmocka_unit_test(skipping_follows_the_transfer_function),
        cmocka_unit_test(this_marcher_agrees_with_the_portable_one),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
