// Fewer rays than pixels, stretched by the full-size depth.
#include "support/picture.h"

static picture upsampled(setup *s, const depth_map *depth, int factor, opr_target target)
{
    target.struct_size = sizeof target;
    target.depth = depth;
    target.downscale = factor;
    target.upsample = true;
    return render_together(s, NULL, 0, &target);
}

// One needle lies before the fog and one within it, a pixel wide each, and a wall behind them.
static void needles_keep_their_outlines(void **state)
{
    setup s;
    make_slab(&s);
    const depth_map before = wall(&s, (double[]){0, 0, 1}, 1.5),
                    within = wall(&s, (double[]){0, 0, 1}, 0.2);
    depth_map depth = wall(&s, (double[]){0, 0, 1}, -0.3);
    FOR_PIXELS (x, y)
        depth.at[y][x] = x == 5 + y / 9    ? before.at[y][x]
                         : x == 40 - y / 7 ? within.at[y][x]
                                           : depth.at[y][x];
    const picture full = render(&s, &depth);
    assert_near(full.at[0][5][3], 0, 0);
    assert_near(full.at[0][40][3], fog_alpha(0.3), 1e-3);
    for (int factor = 2; factor <= 13; factor++) {
        const picture shown = upsampled(&s, &depth, factor, (opr_target){0});
        assert_near(largest_difference(&shown, &full), 0, 0.5 * LEVEL);
    }
    release_setup(&s);
}

// Seen from inside, with a near plane that leaves nearly all window depths alike.
static void stops_are_told_apart_by_distance(void **state)
{
    setup s;
    make_fog(&s, 8, 8, 8);
    look_at(&s, (vec3){0, 0, 3}, GLM_VEC3_ZERO, GLM_YUP);
    glm_perspective(0.3F, 1, 0.002F, 100, s.projection);
    depth_map depth = wall(&s, (double[]){0, 0, 1}, 0.5);
    const depth_map needle = wall(&s, (double[]){0, 0, 1}, 2.2);
    FOR_PIXELS (x, y)
        depth.at[y][x] = x == y ? needle.at[y][x] : depth.at[y][x];
    const picture full = render(&s, &depth), shown = upsampled(&s, &depth, 4, (opr_target){0});
    assert_near(largest_difference(&shown, &full), 0, LEVEL);
    release_setup(&s);
}

static void a_slanted_wall_gets_no_stairs(void **state)
{
    setup s;
    make_slab(&s);
    const depth_map depth = wall(&s, (double[]){0.3, 0.1, 1}, 0);
    const picture full = render(&s, &depth), shown = upsampled(&s, &depth, 5, (opr_target){0});
    assert_near(largest_difference(&shown, &full), 0, 2 * LEVEL); // a stair would be 6
    release_setup(&s);
}

static void the_picture_stays_in_place_either_way_up(void **state)
{
    setup s;
    make_blobs(&s, OPR_U8);
    s.scene.disable_jitter = true;
    for (int top_first = 0; top_first < 2; top_first++) {
        const picture full = render_together(&s, NULL, 0, opr_target(.top_row_first = top_first));
        const picture shown = upsampled(&s, NULL, 3, (opr_target){.top_row_first = top_first});
        FOR_PIXELS (x, y)
            if (x % 3 == 1 && y % 3 == 1)
                assert_near(shown.at[y][x][3], full.at[y][x][3], 0.5 * LEVEL);
    }
    release_setup(&s);
}

static void both_depths_and_the_volumes_own_come_at_full_size(void **state)
{
    static picture second;
    static depth_map surface;
    setup s;
    make_slab(&s);
    const depth_map near = wall(&s, (double[]){0, 0, 1}, 0.25),
                    far = wall(&s, (double[]){0, 0, 1}, -2);
    const picture first = upsampled(&s, &far, 4,
                                    (opr_target){.second_depth = &near,
                                                 .second_pixels = &second,
                                                 .surface_depth = surface.at[0]});
    FOR_PIXELS (x, y) {
        assert_near(first.at[y][x][3], fog_alpha(1), 1e-3);
        assert_near(second.at[y][x][3], fog_alpha(0.25), 1e-3);
        assert_near(surface.at[y][x], (1.5 + log(2)) / 4, 1e-3);
    }
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(needles_keep_their_outlines),
        cmocka_unit_test(stops_are_told_apart_by_distance),
        cmocka_unit_test(a_slanted_wall_gets_no_stairs),
        cmocka_unit_test(the_picture_stays_in_place_either_way_up),
        cmocka_unit_test(both_depths_and_the_volumes_own_come_at_full_size),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
