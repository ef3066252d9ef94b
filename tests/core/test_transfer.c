// Transfer functions: curves, the automatic one, and presets.
#include "core/transfer.h"
#include "support/fixtures.h"

#include <opalray/io.h>

static double opacity_of(const opr_transfer *transfer, double value)
{
    const opr_transfer_params *p = opr_transfer_describe(transfer);
    return opr_opacity_at(p, value);
}

static void curves_are_linear_with_steps_and_flat_ends(void **state)
{
    opr_opacity_point points[] = {{0, 0.2}, {10, 0.4}, {10, 1}, {20, 0}};
    opr_transfer *transfer = NULL;
    assert_ok(opr_transfer_create(opr_transfer_params(.opacity = points, .opacity_count = 4),
                                  &transfer, &err));
    points[0].opacity = 1; // the function has its own copy
    static const double expected[][2] = {{-5, 0.2}, {5, 0.3}, {10, 1}, {15, 0.5}, {99, 0}};
    for (size_t i = 0; i < COUNT(expected); i++)
        assert_near(opacity_of(transfer, expected[i][0]), expected[i][1], 1e-12);
    assert_near(opr_transfer_describe(transfer)->opacity_unit_mm, 1, 0);
    opr_transfer_destroy(&transfer);
}

#define assert_refused(words, ...)                                                                 \
    assert_fails(opr_transfer_create(opr_transfer_params(__VA_ARGS__), &transfer, &err),           \
                 OPR_ERR_ARGUMENT, words)

static void bad_curves_are_refused(void **state)
{
    opr_transfer *transfer = NULL;
    const opr_opacity_point points[] = {{5, 0}, {4, 1}, {6, 1.5}, {NAN, 0}};
    assert_refused("needs 1 to", .opacity = points);
    assert_refused("rise", .opacity = points, .opacity_count = 2);
    assert_refused("0..1", .opacity = points + 1, .opacity_count = 2);
    assert_refused("finite", .opacity = points + 3, .opacity_count = 1);
    assert_refused("unit", .opacity = points, .opacity_count = 1, .opacity_unit_mm = -1);
    assert_refused("colour", .opacity = points, .opacity_count = 1, .color_count = 2);
}

static bool in_ball(const double p[3], double radius)
{
    return hypot(hypot(p[0], p[1]), p[2]) < radius;
}

static double ct(const double p[3])
{
    return in_ball(p, 6) ? 900 : in_ball(p, 14) ? 40 : -1000;
}

static double ball_with_an_outlier(const double p[3])
{
    if (p[0] == 0.5 && p[1] == 0.5 && p[2] == 0.5)
        return 1e12;
    return in_ball(p, 9) ? 100 + 5 * p[0] : 3;
}

static double dipole(const double p[3])
{
    return p[0] * exp(-(p[0] * p[0] + p[1] * p[1] + p[2] * p[2]) / 40);
}

static double mask(const double p[3])
{
    return in_ball(p, 19);
}

static opr_volume *volume_of(double (*value)(const double p[3]))
{
    return make_volume(OPR_F32, (int[]){32, 32, 32}, (double[]){1, 1, 1}, value);
}

static void assert_automatic(double (*value)(const double p[3]), double background, double object)
{
    opr_volume *volume = volume_of(value);
    opr_transfer *transfer = NULL;
    assert_ok(opr_transfer_create_automatic(volume, 0, 0, &transfer, &err));
    assert_near(opacity_of(transfer, background), 0, 1e-3);
    assert_true(opacity_of(transfer, object) > 0.2);
    assert_near(opr_transfer_describe(transfer)->opacity_unit_mm, 32 * sqrt(3) / 300, 1e-9);
    opr_transfer_destroy(&transfer);
    opr_volume_destroy(&volume);
}

static void the_automatic_function_hides_the_background(void **state)
{
    assert_automatic(ct, -100, 900);
    assert_automatic(ball_with_an_outlier, 3, 120);
    assert_automatic(dipole, 0, 2.5);
    assert_automatic(dipole, 0, -2.5);
    assert_automatic(mask, 0, 1); // although most voxels are 1
}

static void every_preset_hides_air_and_shows_something(void **state)
{
    opr_volume *volume = volume_of(ct);
    opr_transfer *transfer = NULL;
    size_t count = 0;
    for (; opr_preset_at(count); count++) {
        assert_ok(
            opr_transfer_create_preset(opr_preset_at(count)->name, volume, 0, &transfer, &err));
        assert_near(opacity_of(transfer, -1000), 0, 0);
        assert_true(opacity_of(transfer, 900) > 0.01);
        opr_transfer_destroy(&transfer);
    }
    assert_true(count >= 4);
    assert_fails(opr_transfer_create_preset("plaid", volume, 0, &transfer, &err), OPR_ERR_ARGUMENT,
                 "plaid");
    assert_fails(opr_transfer_create_preset("mri", NULL, 0, &transfer, &err), OPR_ERR_ARGUMENT,
                 "volume");
    opr_volume_destroy(&volume);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(curves_are_linear_with_steps_and_flat_ends),
        cmocka_unit_test(bad_curves_are_refused),
        cmocka_unit_test(the_automatic_function_hides_the_background),
        cmocka_unit_test(every_preset_hides_air_and_shows_something),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
