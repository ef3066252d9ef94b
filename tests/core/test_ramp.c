// Ramps, their ranges, and the colour maps.
#include "core/transfer.h"
#include "support/fixtures.h"

// From 1 to 1000 along x, with one wild voxel.
static double even(const double p[3])
{
    return p[0] == 0.5 && p[1] == 0 && p[2] == 0 ? 1e6 : p[0] + 500.5;
}

static void assert_range(const opr_volume *volume, const opr_ramp_params *params, double low,
                         double high)
{
    opr_transfer *transfer = NULL;
    assert_ok(opr_transfer_create_ramp(volume, params, &transfer, &err));
    const opr_transfer_params *p = opr_transfer_describe(transfer);
    assert_near(p->opacity[0].value, low, 0.01 * (high - low));
    assert_near(p->opacity[p->opacity_count - 1].value, high, 0.01 * (high - low));
    opr_transfer_destroy(&transfer);
}

static void the_range_comes_from_percentiles(void **state)
{
    opr_volume *volume = make_volume(OPR_F32, (int[]){1000, 21, 21}, (double[]){1, 1, 1}, even);
    assert_range(volume, opr_ramp_params(.mode = OPR_MODE_MAXIMUM), 500, 1000);
    assert_range(volume, opr_ramp_params(.colormap = "ember"), 1, 1000);
    assert_range(volume, opr_ramp_params(.mode = OPR_MODE_AVERAGE), 10, 990);
    assert_range(volume, opr_ramp_params(.range = {-5, 5}), -5, 5);
    opr_transfer *transfer = NULL;
    assert_fails(opr_transfer_create_ramp(volume,
                                          opr_ramp_params(.range = {0, 5}, .logarithmic = true),
                                          &transfer, &err),
                 OPR_ERR_ARGUMENT, "above 0");
    assert_fails(
        opr_transfer_create_ramp(volume, opr_ramp_params(.colormap = "jet"), &transfer, &err),
        OPR_ERR_ARGUMENT, "jet");
    opr_volume_destroy(&volume);
}

static double constant;

static double uniform(const double p[3])
{
    return constant;
}

static void any_volume_gets_a_range_or_a_reason(void **state)
{
    for (int i = 0; i < 4; i++) {
        constant = (double[]){0, -3, 1e30, NAN}[i];
        opr_volume *volume = make_volume(OPR_F32, (int[]){1, 2, 3}, (double[]){1, 1, 1}, uniform);
        for (opr_mode mode = OPR_MODE_COMPOSITE; mode <= OPR_MODE_ISO; mode++) {
            opr_transfer *transfer = NULL;
            assert_ok(
                opr_transfer_create_ramp(volume, opr_ramp_params(.mode = mode), &transfer, &err));
            opr_transfer_destroy(&transfer);
            const opr_status status = opr_transfer_create_ramp(
                volume, opr_ramp_params(.mode = mode, .logarithmic = true), &transfer, &err);
            assert_int_equal(status, constant > 0 ? OPR_OK : OPR_ERR_ARGUMENT);
            opr_transfer_destroy(&transfer);
        }
        opr_volume_destroy(&volume);
    }
}

// CIE's, which is not the measure that the maps are built in.
static double lightness(const double rgb[3])
{
    static const double weights[] = {0.2126, 0.7152, 0.0722};
    double y = 0;
    for (int i = 0; i < 3; i++)
        y += weights[i] * (rgb[i] > 0.04045 ? pow((rgb[i] + 0.055) / 1.055, 2.4) : rgb[i] / 12.92);
    return y > 0.008856 ? 116 * cbrt(y) - 16 : 903.3 * y;
}

enum { OWN_MAPS = 5 };

static void lightness_changes_evenly_along_our_own_maps(void **state)
{
    constant = 1;
    opr_volume *volume = make_volume(OPR_U8, (int[]){1, 1, 1}, (double[]){1, 1, 1}, uniform);
    for (size_t i = 0; i < OWN_MAPS; i++) {
        opr_transfer *transfer = NULL;
        assert_ok(opr_transfer_create_ramp(volume,
                                           opr_ramp_params(.colormap = opr_colormap_at(i)->name,
                                                           .range = {1, 256}, .logarithmic = true),
                                           &transfer, &err));
        double at[9], rgb[3], total = 0;
        for (int step = 0; step <= 8; step++) {
            opr_color_at(opr_transfer_describe(transfer), 1 << step, rgb);
            at[step] = lightness(rgb);
            total += step > 1 ? fabs(at[step] - at[step - 1]) : 0;
        }
        assert_true(total > 55);
        for (int step = 2; step <= 8; step++) // the two measures part near black
            assert_near(fabs(at[step] - at[step - 1]), total / 7, 0.2 * total / 7);
        opr_transfer_destroy(&transfer);
    }
    opr_volume_destroy(&volume);
}

// At 0.3 of the way, as Matplotlib has them.
static void familiar_maps_have_their_colours(void **state)
{
    static const struct {
        const char *name;
        double rgb[3];
    } maps[] = {{"viridis", {0.207, 0.372, 0.553}},  {"inferno", {0.416, 0.090, 0.433}},
                {"magma", {0.390, 0.100, 0.502}},    {"plasma", {0.563, 0.052, 0.642}},
                {"cividis", {0.310, 0.340, 0.425}},  {"turbo", {0.098, 0.837, 0.803}},
                {"coolwarm", {0.619, 0.744, 0.999}}, {"hot", {0.824, 0.000, 0.000}}};
    opr_volume *volume = make_volume(OPR_U8, (int[]){1, 1, 1}, (double[]){1, 1, 1}, uniform);
    for (size_t i = 0; i < COUNT(maps); i++) {
        opr_transfer *transfer = NULL;
        double rgb[3];
        assert_ok(opr_transfer_create_ramp(
            volume, opr_ramp_params(.colormap = maps[i].name, .range = {0, 1}), &transfer, &err));
        opr_color_at(opr_transfer_describe(transfer), 0.3, rgb);
        for (int c = 0; c < 3; c++)
            assert_near(rgb[c], maps[i].rgb[c], 3 * LEVEL);
        opr_transfer_destroy(&transfer);
    }
    opr_volume_destroy(&volume);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_range_comes_from_percentiles),
        cmocka_unit_test(any_volume_gets_a_range_or_a_reason),
        cmocka_unit_test(lightness_changes_evenly_along_our_own_maps),
        cmocka_unit_test(familiar_maps_have_their_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
