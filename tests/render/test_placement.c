// Where voxels land in the world.
#include "support/picture.h"

static double one(const double p[3])
{
    return 1;
}

static void thick_slices_are_as_opaque_as_thin_ones(void **state)
{
    setup s = {.volume = make_volume(OPR_U8, (int[]){10, 10, 2}, (double[]){1, 1, 5}, one),
               .transfer = fog_transfer(10)};
    glm_ortho(-2, 2, -2, 2, 1, 50, s.projection);
    for (int axis = 0; axis < 3; axis++) {
        look_at(&s, (vec3){20 * (axis == 0), 20 * (axis == 1), 20 * (axis == 2)}, GLM_VEC3_ZERO,
                (vec3){1, 1, 1});
        assert_near(centre_alpha(render(&s, NULL)), 0.632, LEVEL / 2);
    }
    release_setup(&s);
}

enum { NX = 12, NY = 15, NZ = 18 };
static const int marker_size[3] = {NX, NY, NZ};

// Three arms of different lengths and brightness.
static uint8_t marker(const int at[3])
{
    const bool near_x = at[0] >= 2 && at[0] < 5, near_y = at[1] >= 2 && at[1] < 5;
    const bool near_z = at[2] >= 2 && at[2] < 5;
    return near_y && near_z && at[0] >= 2                 ? 250
           : near_x && near_z && at[1] >= 2 && at[1] < 11 ? 180
           : near_x && near_y && at[2] >= 2 && at[2] < 16 ? 120
                                                          : 0;
}

// Stores the marker so that index axis i runs along world axis order[i], backwards if flipped.
static opr_volume *stored_marker(const int order[3], int flips)
{
    static const double spacing[3] = {0.15, 0.125, 0.1};
    uint8_t voxels[NX * NY * NZ];
    opr_volume_params *params =
        opr_volume_params(.type = OPR_U8, .voxels = voxels, .index_to_lps[15] = 1);
    for (int i = 0; i < 3; i++) {
        const int axis = order[i];
        const double step = flips >> i & 1 ? -spacing[axis] : spacing[axis];
        params->size[i] = marker_size[axis];
        params->index_to_lps[4 * i + axis] = step;
        params->index_to_lps[12 + axis] = -step * (marker_size[axis] - 1) / 2;
    }
    for (int n = 0; n < NX * NY * NZ; n++) {
        int at[3], rest = n;
        for (int i = 0; i < 3; i++) {
            const int size = marker_size[order[i]];
            at[order[i]] = flips >> i & 1 ? size - 1 - rest % size : rest % size;
            rest /= size;
        }
        voxels[n] = marker(at);
    }
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(params, &volume, &err));
    return volume;
}

static void all_48_axis_orders_give_one_picture(void **state)
{
    static const int orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                     {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    setup s;
    make_blobs(&s, OPR_U8);
    picture first;
    for (int i = 0; i < 48; i++) {
        opr_volume_destroy(&s.volume);
        s.volume = stored_marker(orders[i / 8], i % 8);
        const picture p = render(&s, NULL);
        if (i == 0)
            first = p;
        // A GPU rounds its filter weights, and beside a flat region that can turn one sample's
        // light on.
        assert_in_range(pixels_differing(&p, &first, 2 * LEVEL), 0, backend == OPR_BACKEND_CUDA);
        assert_near(mean_difference(&p, &first), 0, LEVEL / 20);
    }
    assert_true(mean_alpha(&first) > 0.05);
    release_setup(&s);
}

// A ball of radius 0.8 whose values fall through 0 at its surface, on a grid sheared by 20 degrees.
static opr_volume *sheared_ball(double spacing)
{
    enum { N = 64 };
    static float voxels[N * N * N];
    const double shear = tan(GLM_PI / 9), half = (N - 1) / 2.0;
    for (int n = 0; n < N * N * N; n++) {
        const int i = n % N, j = n / N % N, k = n / N / N;
        const double x = (i - half + shear * (j - half)) * spacing, y = (j - half) * spacing;
        voxels[n] = 0.8 - hypot(hypot(x, y), (k - half) * spacing);
    }
    const double h = spacing, corner = -half * spacing;
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(
        opr_volume_params(.size = {N, N, N}, .type = OPR_F32, .voxels = voxels,
                          .index_to_lps = {h, 0, 0, 0, shear * h, h, 0, 0, 0, 0, h, 0,
                                           corner * (1 + shear), corner, corner, 1}),
        &volume, &err));
    return volume;
}

static void a_sheared_grid_keeps_a_ball_round_and_rightly_lit(void **state)
{
    const double spacing = 0.04;
    const opr_opacity_point solid[] = {{0, 0}, {0, 1}};
    setup s;
    make_slab(&s);
    release_setup(&s);
    s.volume = sheared_ball(spacing);
    assert_ok(opr_transfer_create(opr_transfer_params(.opacity = solid, .opacity_count = 2,
                                                      .lighting = OPR_LIGHTING_PHONG,
                                                      .material = {0, 1, 0, 1}),
                                  &s.transfer, &err));
    s.scene.step_voxels = 0.1;
    const picture p = render(&s, NULL);

    // The same ball as geometry, half a voxel larger and smaller, hides all of it and none of it.
    depth_map larger, smaller;
    FOR_PIXELS (x, y) {
        const ray r = ray_of(&s, x, y, SIDE, SIDE);
        const double radius = hypot(r.origin[0], r.origin[1]);
        if (fabs(radius - 0.8) > spacing / 2)
            assert_near(p.at[y][x][3], radius < 0.8, 0);
        if (radius < 0.7)
            assert_near(p.at[y][x][0], sqrt(1 - radius * radius / 0.64), 2 * LEVEL);
        for (int sign = -1; sign <= 1; sign += 2) {
            const double height = pow(0.8 + sign * spacing / 2, 2) - radius * radius;
            (sign > 0 ? &larger : &smaller)->at[y][x] =
                height > 0 ? depth_at(&s, r, r.origin[2] - sqrt(height)) : 1;
        }
    }
    const picture hidden = render(&s, &larger), shown = render(&s, &smaller);
    assert_near(mean_alpha(&hidden), 0, 0);
    assert_near(largest_difference(&shown, &p), 0, 0);
    release_setup(&s);
}

static void each_slice_fills_its_own_quarter(void **state)
{
    const opr_opacity_point opacity[] = {{0, 0}, {1, fog_alpha(1)}};
    setup s;
    make_slab(&s);
    release_setup(&s);
    assert_ok(opr_transfer_create(opr_transfer_params(.opacity = opacity, .opacity_count = 2,
                                                      .sampling = OPR_SAMPLING_NEAREST),
                                  &s.transfer, &err));
    for (int lit = 0; lit < 4; lit++) {
        const uint8_t voxels[4] = {lit == 0, lit == 1, lit == 2, lit == 3};
        assert_ok(
            opr_volume_create(opr_volume_params(.size = {1, 1, 4}, .type = OPR_U8, .voxels = voxels,
                                                .index_to_lps = {4, 0, 0, 0, 0, 4, 0, 0, 0, 0, 0.25,
                                                                 0, 0, 0, -0.375, 1}),
                              &s.volume, &err));
        assert_near(centre_alpha(render(&s, NULL)), 0.221, LEVEL / 2);
        const depth_map before = wall(&s, (double[]){0, 0, 1}, -0.25 + 0.25 * lit);
        assert_near(centre_alpha(render(&s, &before)), 0, LEVEL / 2);
        opr_volume_destroy(&s.volume);
    }
    release_setup(&s);
}

static void a_volume_over_the_texture_limit_is_drawn(void **state)
{
    for (int axis = 0; axis < 3; axis++) {
        int size[3] = {2, 2, 2};
        double spacing[3] = {2, 2, 0.5};
        size[axis] = 16385;
        spacing[axis] *= 2 / 16385.0;
        setup s;
        make_slab(&s);
        opr_volume_destroy(&s.volume);
        s.volume = make_volume(OPR_U8, size, spacing, one);
        s.scene.step_voxels = 100;
        assert_near(centre_alpha(render(&s, NULL)), 0.632, LEVEL);
        release_setup(&s);
    }
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_volume_over_the_texture_limit_is_drawn),
        cmocka_unit_test(thick_slices_are_as_opaque_as_thin_ones),
        cmocka_unit_test(all_48_axis_orders_give_one_picture),
        cmocka_unit_test(a_sheared_grid_keeps_a_ball_round_and_rightly_lit),
        cmocka_unit_test(each_slice_fills_its_own_quarter),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
