// Jitter, refinement, pre-integration and longer steps.
#include "support/picture.h"

static void replace(setup *s, opr_volume *volume, const opr_opacity_point *opacity, size_t count,
                    double unit)
{
    release_setup(s);
    s->volume = volume;
    assert_ok(opr_transfer_create(
        opr_transfer_params(.opacity = opacity, .opacity_count = count, .opacity_unit_mm = unit),
        &s->transfer, &err));
}

static picture converged(setup s)
{
    s.scene = (opr_scene){.step_voxels = 1 / 32.0, .plain_steps = true};
    return render(&s, NULL);
}

static double radius(const double p[3])
{
    return hypot(hypot(p[0], p[1]), p[2]);
}

// A shell a third of a voxel thick, seen along an axis, where wood grain makes rings.
static setup thin_shell(double opacity)
{
    const opr_opacity_point peak[] = {{0.693, 0}, {0.7, opacity}, {0.707, 0}};
    setup s;
    make_slab(&s);
    replace(&s, make_volume(OPR_F32, (int[]){48, 48, 48}, (double[]){0.04, 0.04, 0.04}, radius),
            peak, COUNT(peak), 0.04);
    glm_ortho(-0.6F, 0.6F, -0.6F, 0.6F, 1, 5, s.projection);
    return s;
}

// The largest mean error in alpha over a ring one pixel wide, from the radius `least` on.
static double ring_error(const picture *a, const picture *b, int least)
{
    double sums[SIDE] = {0}, counts[SIDE] = {0}, largest = 0;
    FOR_PIXELS (x, y) {
        const int ring = (int)hypot(x - MIDDLE, y - MIDDLE);
        sums[ring] += a->at[y][x][3] - b->at[y][x][3];
        counts[ring]++;
    }
    for (int ring = least; ring <= MIDDLE; ring++)
        largest = fmax(largest, fabs(sums[ring] / counts[ring]));
    return largest;
}

static void a_narrow_peak_shows_no_wood_grain(void **state)
{
    setup s = thin_shell(0.7);
    const picture expected = converged(s);
    assert_true(mean_alpha(&expected) > 0.2);
    picture p = render(&s, NULL);
    const picture again = render(&s, NULL);
    assert_memory_equal(&p, &again, sizeof p);
    assert_near(ring_error(&p, &expected, 0), 0, 2 * LEVEL);

    s.scene.plain_steps = s.scene.disable_jitter = true;
    p = render(&s, NULL);
    assert_true(ring_error(&p, &expected, 0) > 20 * LEVEL); // what there would be
    release_setup(&s);
}

static void jitter_trades_rings_for_noise_and_refining_removes_that(void **state)
{
    setup s = thin_shell(0.2);
    const picture expected = converged(s);
    s.scene = (opr_scene){.step_voxels = 0.5, .plain_steps = true, .disable_jitter = true};
    const picture ringed = render(&s, NULL);
    s.scene.disable_jitter = false;
    const picture noisy = render(&s, NULL);
    assert_true(ring_error(&noisy, &expected, 8) < ring_error(&ringed, &expected, 8) / 2);

    double previous = mean_difference(&noisy, &expected);
    for (s.scene.refinement = 4; s.scene.refinement <= 16; s.scene.refinement *= 4) {
        const picture p = render(&s, NULL);
        assert_true(mean_difference(&p, &expected) < previous);
        previous = mean_difference(&p, &expected);
    }
    assert_true(previous < mean_difference(&noisy, &expected) / 3);

    s.scene.refinement = OPR_MAX_REFINEMENT + 1;
    picture unused;
    assert_int_equal(opr_render(renderer, scene_of(&s),
                                opr_target(.width = 1, .height = 1, .pixels = &unused), &err),
                     OPR_ERR_ARGUMENT);
    assert_contains(err.message, "refinement is 65");
    release_setup(&s);
}

static double height(const double p[3])
{
    return p[2];
}

// On a linear ramp the band is a sheet of fog, far thinner than a step.
static void preintegration_is_exact_on_a_ramp(void **state)
{
    const double a = fog_alpha(1);
    const opr_opacity_point band[] = {{0.1, 0}, {0.1, a}, {0.11, a}, {0.11, 0}};
    setup s;
    make_slab(&s);
    replace(&s, make_volume(OPR_F32, (int[]){8, 8, 16}, (double[]){0.5, 0.5, 0.0625}, height), band,
            COUNT(band), 0.02);
    for (int i = 0; i < 4; i++) {
        s.scene.step_voxels = (double[]){0, 0.3, 1, 2}[i];
        const picture p = render(&s, NULL);
        FOR_PIXELS (x, y)
            assert_near(p.at[y][x][3], 0.3935, LEVEL);

        // A wall hides what lies behind it, even within one step.
        const depth_map before = wall(&s, (double[]){0, 0, 1}, 0.112);
        const picture hidden = render(&s, &before);
        assert_near(mean_alpha(&hidden), 0, 0);
    }
    release_setup(&s);
}

// Faint fog around a sheet one voxel thick.
static double sheet_in_fog(const double p[3])
{
    return fabs(p[2] - 0.1) < 1 / 256.0 ? 200 : 10;
}

static void make_sheet_in_fog(setup *s)
{
    const opr_opacity_point opacity[] = {{0, 0.002}, {100, 0.002}, {200, 0.5}};
    make_slab(s);
    replace(s, make_volume(OPR_U8, (int[]){4, 4, 128}, (double[]){1, 1, 1 / 128.0}, sheet_in_fog),
            opacity, COUNT(opacity), 1 / 128.0);
}

static void steps_double_in_faint_fog_but_not_near_what_is_dense(void **state)
{
    setup s;
    make_sheet_in_fog(&s);
    s.scene.step_voxels = 0.25;
    const picture p = render(&s, NULL), expected = converged(s);
    const uint64_t samples = samples_taken(&s, NULL);
    s.scene.plain_steps = true;
    assert_true(samples < 0.65 * samples_taken(&s, NULL));
    const picture plain = render(&s, NULL);
    assert_true(centre_alpha(expected) > fog_alpha(0.002 * 128) + 0.1);
    assert_near(largest_difference(&p, &plain), 0, LEVEL / 4);
    release_setup(&s);
}

static void steps_double_behind_dense_matter(void **state)
{
    setup s;
    make_slab(&s);
    opr_transfer_destroy(&s.transfer);
    s.transfer = fog_transfer(0.25);
    s.scene.step_voxels = 1 / 64.0;
    assert_near(centre_alpha(render(&s, NULL)), fog_alpha(4), LEVEL / 4);
    // The slab is 256 steps thick, and a quarter of the light is left after this many.
    const double single = 256 * log(4) / 4;
    assert_near((double)samples_taken(&s, NULL) / (SIDE * SIDE), single + (256 - single) / 2, 8);
    release_setup(&s);
}

static void long_steps_do_not_double(void **state)
{
    setup s;
    make_sheet_in_fog(&s);
    for (int refinement = 1; refinement <= 2; refinement++) {
        s.scene = (opr_scene){.step_voxels = 2, .refinement = refinement};
        const uint64_t samples = samples_taken(&s, NULL);
        s.scene.plain_steps = true;
        assert_int_equal(samples < samples_taken(&s, NULL), refinement == 2);
    }
    release_setup(&s);
}

static void a_ray_ends_exactly_at_its_opacity(void **state)
{
    setup s;
    make_slab(&s);
    s.scene.end_opacity = 0.4;
    picture p = render(&s, NULL);
    FOR_PIXELS (x, y) {
        assert_near(p.at[y][x][3], 0.4, 1e-6);
        assert_near(p.at[y][x][0], 0.4, 1e-6);
    }
    s.scene = (opr_scene){0};
    opr_transfer_destroy(&s.transfer);
    s.transfer = fog_transfer(0.01);
    p = render(&s, NULL);
    FOR_PIXELS (x, y) {
        assert_near(p.at[y][x][3], 1, 1e-6);
        assert_near(p.at[y][x][0], 1, 1e-6);
    }
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_narrow_peak_shows_no_wood_grain),
        cmocka_unit_test(jitter_trades_rings_for_noise_and_refining_removes_that),
        cmocka_unit_test(preintegration_is_exact_on_a_ramp),
        cmocka_unit_test(steps_double_in_faint_fog_but_not_near_what_is_dense),
        cmocka_unit_test(steps_double_behind_dense_matter),
        cmocka_unit_test(long_steps_do_not_double),
        cmocka_unit_test(a_ray_ends_exactly_at_its_opacity),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
