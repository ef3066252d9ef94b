// Where rays start and stop, and how much fog they gather on the way.
#include "support/picture.h"

static const double facing_z[3] = {0, 0, 1};

// Every pixel has the alpha of its path through the box, up to a wall if `normal` is not NULL.
static void assert_closed_form(setup *s, const double half[3], const double *normal, double offset)
{
    const depth_map depth = wall(s, normal ? normal : facing_z, offset);
    const picture p = render(s, normal ? &depth : NULL);
    FOR_PIXELS (x, y) {
        const ray r = ray_of(s, x, y, SIDE, SIDE);
        const double limit = normal ? distance_to_plane(r, normal, offset) : INFINITY;
        const double alpha = fog_alpha(length_in_box(r, half, limit));
        assert_near(p.at[y][x][3], alpha, LEVEL / 2);
        assert_near(p.at[y][x][0], alpha, LEVEL / 2); // premultiplied white
    }
}

static void depth_is_not_taken_for_ray_length(void **state)
{
    setup s;
    make_fog(&s, 8, 8, 8);
    look_at(&s, GLM_VEC3_ZERO, (vec3){0, 0, -1}, GLM_YUP);
    glm_perspective(glm_rad(90), 1, 0.001F, 10, s.projection);
    const depth_map depth = wall(&s, facing_z, -0.5);
    const picture p = render(&s, &depth);
    assert_near(centre_alpha(p), 0.393, LEVEL);
    assert_near(p.at[0][0][3], 0.579, 2 * LEVEL);
    assert_closed_form(&s, (double[]){4, 4, 4}, facing_z, -0.5);
    release_setup(&s);
}

static void orthographic_depth_holds_at_every_angle_and_range(void **state)
{
    static const float planes[][2] = {{0.1F, 10}, {2, 4}, {-50, 1000}};
    for (int angle = 0; angle < 360; angle += 10) {
        const double c = cos(angle * GLM_PI / 180), n = sin(angle * GLM_PI / 180);
        const uint8_t voxel = 1;
        setup s = {.transfer = fog_transfer(1)};
        assert_ok(
            opr_volume_create(opr_volume_params(.size = {1, 1, 1}, .type = OPR_U8, .voxels = &voxel,
                                                .index_to_lps = {4 * c, 0, -4 * n, 0, 0, 4, 0, 0, n,
                                                                 0, c, 0, 0, 0, 0, 1}),
                              &s.volume, &err));
        look_at(&s, (vec3){3 * n, 0, 3 * c}, GLM_VEC3_ZERO, GLM_YUP);
        for (size_t i = 0; i < COUNT(planes); i++) {
            glm_ortho(-1, 1, -1, 1, planes[i][0], planes[i][1], s.projection);
            const depth_map depth = wall(&s, (double[]){n, 0, c}, 0);
            const picture p = render(&s, &depth);
            FOR_PIXELS (x, y)
                assert_near(p.at[y][x][3], 0.3935, LEVEL / 2);
        }
        release_setup(&s);
    }
}

static void an_off_axis_frustum_matches_the_closed_form(void **state)
{
    setup s;
    make_slab(&s);
    glm_frustum(-0.1F, 0.7F, -0.5F, 0.05F, 1, 9, s.projection);
    assert_closed_form(&s, (double[]){2, 2, 0.5}, facing_z, 0);
    release_setup(&s);
}

static void the_eye_may_be_inside(void **state)
{
    setup s;
    make_fog(&s, 1, 1, 3);
    glm_perspective(glm_rad(70), 1, 0.05F, 10, s.projection);
    for (int i = 0; i < 27; i++) {
        const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        if (x || y || z) {
            look_at(&s, GLM_VEC3_ZERO, (vec3){x, y, z}, x || y ? GLM_ZUP : GLM_YUP);
            assert_closed_form(&s, (double[]){0.5, 0.5, 1.5}, NULL, 0);
        }
    }
    release_setup(&s);
}

static void the_near_plane_cuts_the_box_smoothly(void **state)
{
    setup s;
    make_slab(&s);
    glm_perspective(glm_rad(30), 1, 0.25F, 10, s.projection);
    for (int i = 100; i >= -30; i--) {
        look_at(&s, (vec3){0, 0, i * 0.01F}, (vec3){0, 0, -9}, GLM_YUP);
        const double alpha = centre_alpha(render(&s, NULL));
        assert_near(alpha, fog_alpha(fmin(fmax(i * 0.01 + 0.25, 0), 1)), LEVEL / 2);
        if (i == 50)
            assert_near(alpha, 0.528, LEVEL);
    }
    release_setup(&s);
}

static void rays_end_at_the_far_plane(void **state)
{
    setup s;
    make_slab(&s);
    glm_ortho(-1, 1, -1, 1, 1, 2.75F, s.projection);
    assert_near(centre_alpha(render(&s, NULL)), 0.221, LEVEL);
    release_setup(&s);
}

static void partial_steps_count_by_their_length(void **state)
{
    setup s;
    make_slab(&s);
    s.scene.step_voxels = 1; // a quarter of the slab
    for (int i = 0; i < 2; i++) {
        s.scene.disable_jitter = i;
        assert_closed_form(&s, (double[]){2, 2, 0.5}, (double[]){0.45, 0.1, 1}, 0.03);
    }
    release_setup(&s);

    make_fog(&s, 4, 4, 0.1);
    s.scene.step_voxels = 10; // longer than this slab is thick
    glm_ortho(-1, 1, -1, 1, 1, 5, s.projection);
    for (int i = 0; i < 10; i++) {
        look_at(&s, (vec3){0, 0, 3 + 0.03F * i}, GLM_VEC3_ZERO, GLM_YUP);
        const picture p = render(&s, NULL);
        FOR_PIXELS (x, y)
            assert_near(p.at[y][x][3], 0.095, LEVEL / 2);
    }
    release_setup(&s);
}

static void opacity_does_not_depend_on_the_step(void **state)
{
    static const double steps[] = {0.5, 0.01, 0.3, 0.5, 7};
    setup s;
    make_slab(&s);
    for (size_t i = 0; i < COUNT(steps); i++) {
        s.scene.step_voxels = steps[i];
        assert_near(centre_alpha(render(&s, NULL)), 0.632, LEVEL / 2);
    }
    release_setup(&s);
}

static picture render_fog_at_scale(double scale)
{
    setup s;
    make_fog(&s, scale, 1.5 * scale, scale);
    opr_transfer_destroy(&s.transfer);
    s.transfer = fog_transfer(scale);
    look_at(&s, (vec3){1, 1.5F, 3}, GLM_VEC3_ZERO, GLM_YUP);
    glm_vec3_scale(s.view[3], scale, s.view[3]);
    glm_perspective(glm_rad(35), 1, scale, 9 * scale, s.projection);
    const depth_map depth = wall(&s, facing_z, 0);
    const picture p = render(&s, &depth);
    release_setup(&s);
    return p;
}

static void the_scene_may_be_any_size(void **state)
{
    const picture usual = render_fog_at_scale(1);
    const picture tiny = render_fog_at_scale(1e-9), huge = render_fog_at_scale(1e6);
    assert_true(mean_alpha(&usual) > 0.05);
    assert_near(largest_difference(&usual, &tiny), 0, LEVEL / 4);
    assert_near(largest_difference(&usual, &huge), 0, LEVEL / 4);
}

static void the_eye_may_be_far_away(void **state)
{
    setup s;
    make_fog(&s, 1, 1, 1);
    s.scene.step_voxels = 0.01; // forty million steps from the eye
    look_at(&s, (vec3){0, 0, 1e5F}, GLM_VEC3_ZERO, GLM_YUP);
    glm_perspective(0.8e-5F, 1, 5e4F, 2e5F, s.projection);
    const picture p = render(&s, NULL);
    FOR_PIXELS (x, y)
        assert_near(p.at[y][x][3], 0.632, LEVEL / 2);
    release_setup(&s);
}

static void window_depth_is_not_taken_for_distance(void **state)
{
    setup s = {.scene = {.display = OPR_DISPLAY_DEPTH, .display_range = {0, 100}}};
    glm_mat4_identity(s.view);
    glm_perspective(glm_rad(40), 1, 1, 100, s.projection);
    depth_map depth;
    FOR_PIXELS (x, y)
        depth.at[y][x] = 0.5F;
    assert_near(100 * (1 - render(&s, &depth).at[MIDDLE][MIDDLE][0]), 1.98, 0.001);
}

static void depth_that_is_out_of_range_is_clamped(void **state)
{
    setup s;
    make_slab(&s);
    const depth_map depth = {{{NAN, -INFINITY, 7, -1, 0}}};
    const picture p = render(&s, &depth);
    for (int x = 0; x < 5; x++)
        assert_near(p.at[0][x][3], x < 3 ? 0.632 : 0, LEVEL);
    release_setup(&s);
}

static void rays_end_early_at_depth_and_at_opacity(void **state)
{
    setup s;
    make_slab(&s);
    s.scene.step_voxels = 1 / 32.0; // 128 samples through the slab
    s.scene.plain_steps = s.scene.disable_jitter = true;
    const double rays = SIDE * SIDE;
    assert_near(samples_taken(&s, NULL) / rays, 128, 1);
    const depth_map depth = wall(&s, facing_z, 0);
    assert_near(samples_taken(&s, &depth) / rays, 64, 1);

    opr_transfer_destroy(&s.transfer);
    s.transfer = fog_transfer(1 / 32.0); // each step is a quarter of an optical depth
    assert_in_range(samples_taken(&s, NULL) / rays, 23, 23 + 8); // ln(255) = 5.54
    assert_near(centre_alpha(render(&s, NULL)), 1, 1e-6);

    s.scene.display = OPR_DISPLAY_SAMPLES;
    s.scene.display_range[1] = 300;
    assert_near(100 * render(&s, NULL).at[0][0][0], samples_taken(&s, NULL) / rays, 1);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depth_is_not_taken_for_ray_length),
        cmocka_unit_test(orthographic_depth_holds_at_every_angle_and_range),
        cmocka_unit_test(an_off_axis_frustum_matches_the_closed_form),
        cmocka_unit_test(the_eye_may_be_inside),
        cmocka_unit_test(the_near_plane_cuts_the_box_smoothly),
        cmocka_unit_test(rays_end_at_the_far_plane),
        cmocka_unit_test(partial_steps_count_by_their_length),
        cmocka_unit_test(opacity_does_not_depend_on_the_step),
        cmocka_unit_test(the_scene_may_be_any_size),
        cmocka_unit_test(the_eye_may_be_far_away),
        cmocka_unit_test(window_depth_is_not_taken_for_distance),
        cmocka_unit_test(depth_that_is_out_of_range_is_clamped),
        cmocka_unit_test(rays_end_early_at_depth_and_at_opacity),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
