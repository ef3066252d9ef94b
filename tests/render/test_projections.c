// Maximum, minimum and average projection, against closed forms.
#include "support/picture.h"

static const double along_z[3] = {0, 0, 1};

// From 90 at the front of the slab down to 18 at its back, and level in the outer half voxels.
static double falling(const double p[3])
{
    return 54 + 80 * p[2];
}

static void each_reduces_the_values_and_then_looks_them_up(void **state)
{
    static const struct {
        opr_mode mode;
        double whole, front_half;
    } cases[] = {{OPR_MODE_MAXIMUM, 0.9, 0.9},
                 {OPR_MODE_MINIMUM, 0.18, 0.54},
                 {OPR_MODE_AVERAGE, 0.54, 0.738}};
    for (opr_type type = OPR_U8; type <= OPR_F32; type++)
        for (size_t i = 0; i < COUNT(cases); i++) {
            setup s;
            make_graded_slab(&s, type, falling);
            RESTYLE(&s, p.mode = cases[i].mode, p.lighting = OPR_LIGHTING_PHONG,
                    p.opacity_unit_mm = 7);
            s.scene.refinement = 16;
            const depth_map halfway = wall(&s, along_z, 0);
            const picture all = render(&s, NULL), front = render(&s, &halfway);
            const double a = cases[i].whole, b = cases[i].front_half;
            FOR_PIXELS (x, y) {
                assert_color(all.at[y][x], a, a, a, a);
                assert_color(front.at[y][x], b, b, b, b);
            }
            release_setup(&s);
        }
}

static double fifty_with_a_gap(const double p[3])
{
    return fabs(p[2]) < 0.2 ? NAN : 50;
}

static void empty_voxels_and_missed_volumes_count_for_nothing(void **state)
{
    for (opr_mode mode = OPR_MODE_MAXIMUM; mode <= OPR_MODE_AVERAGE; mode++) {
        setup s;
        make_graded_slab(&s, OPR_F32, fifty_with_a_gap);
        RESTYLE(&s, p.mode = mode);
        assert_near(centre_alpha(render(&s, NULL)), 0.5, LEVEL);
        const depth_map before = wall(&s, along_z, 1);
        assert_near(centre_alpha(render(&s, &before)), 0, 0);
        release_setup(&s);
    }
}

// Only a band of values shows, and the extreme lies beyond it.
static void a_transparent_extreme_is_not_skipped(void **state)
{
    static const opr_opacity_point band[] = {{60, 0}, {80, 1}, {100, 0}};
    for (opr_mode mode = OPR_MODE_MAXIMUM; mode <= OPR_MODE_AVERAGE; mode++) {
        setup s;
        make_blobs(&s, OPR_U8);
        RESTYLE(&s, p.mode = mode, p.opacity = band, p.opacity_count = COUNT(band));
        const picture skipped = render(&s, NULL);
        s.scene.disable_skipping = true;
        const picture all = render(&s, NULL);
        assert_near(largest_difference(&skipped, &all), 0, 0);
        release_setup(&s);
    }
}

static void channels_combine_like_lamps(void **state)
{
    setup s, other;
    make_graded_slab(&s, OPR_U8, falling);
    make_graded_slab(&other, OPR_U8, falling);
    static const opr_color_point red = {0, {1, 0, 0}}, yellow = {0, {1, 1, 0}};
    RESTYLE(&s, p.mode = OPR_MODE_AVERAGE, p.color = &red);
    RESTYLE(&other, p.mode = OPR_MODE_AVERAGE, p.color = &yellow);
    const picture both = render_together(&s, scene_of(&other)->instances, 1, NULL);
    assert_color(both.at[MIDDLE][MIDDLE], 1 - 0.46 * 0.46, 0.54, 0, 1 - 0.46 * 0.46);
    release_setup(&s);
    release_setup(&other);
}

// A black medium fills the slab's back half, and then a pane takes its place.
static void what_lies_behind_ends_a_share_of_the_rays(void **state)
{
    setup s, solid;
    make_graded_slab(&s, OPR_U8, falling);
    RESTYLE(&s, p.mode = OPR_MODE_MINIMUM);
    s.scene.refinement = 16;
    make_slab(&solid);
    static const opr_color_point black = {0};
    RESTYLE(&solid, p.color = &black, p.opacity_unit_mm = 1e-4);
    solid.instance.crop = &(opr_box){{-9, -9, -9}, {9, 9, 0}};
    const picture hidden = render_together(&s, scene_of(&solid)->instances, 1, NULL);
    assert_color(hidden.at[MIDDLE][MIDDLE], 0.54, 0.54, 0.54, 1);

    static uint8_t colors[SIDE * SIDE][4];
    for (size_t i = 0; i < COUNT(colors); i++)
        colors[i][3] = 51;
    const depth_map halfway = wall(&s, along_z, 0);
    const picture veiled =
        render_together(&s, NULL, 0, opr_target(.layers = {1, halfway.at[0], colors[0]}));
    const double grey = 0.2 * 0.54 + 0.8 * 0.18;
    assert_color(veiled.at[MIDDLE][MIDDLE], grey, grey, grey, 0.2 + 0.8 * 0.18);
    release_setup(&s);
    release_setup(&solid);
}

static double decades(const double p[3])
{
    return pow(10, 4 * p[0]); // from 1e-7 to 1e7
}

static void a_logarithmic_function_tells_every_decade_apart(void **state)
{
    static const opr_opacity_point opacity[] = {{1e-8, 0}, {1e8, 1}};
    setup s;
    make_graded_slab(&s, OPR_F32, decades);
    RESTYLE(&s, p.mode = OPR_MODE_MAXIMUM, p.sampling = OPR_SAMPLING_NEAREST, p.opacity = opacity,
            p.logarithmic = true);
    glm_ortho(-2, 2, -1, 1, 1, 5, s.projection);
    const picture shown = render(&s, NULL);
    for (int voxel = 0; voxel < 8; voxel++)
        assert_near(shown.at[MIDDLE][3 + 6 * voxel][3], (voxel + 0.5) / 8, LEVEL);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_reduces_the_values_and_then_looks_them_up),
        cmocka_unit_test(empty_voxels_and_missed_volumes_count_for_nothing),
        cmocka_unit_test(a_transparent_extreme_is_not_skipped),
        cmocka_unit_test(channels_combine_like_lamps),
        cmocka_unit_test(what_lies_behind_ends_a_share_of_the_rays),
        cmocka_unit_test(a_logarithmic_function_tells_every_decade_apart),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
