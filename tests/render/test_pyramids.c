// Pyramids that are paged: which levels are drawn, and what the pictures then show.
#include "render/crew.h"
#include "render/pyramid_scene.h"

#include <string.h>
#include <unistd.h>

// The smallest budget holds a twentieth of what the view needs. Without any, a GPU stores
// gradients.
static void every_budget_gives_the_picture_of_the_whole_level(void **state)
{
    static const uint64_t budgets[] = {200 * KIB, 1200 * KIB, 11 * MIB, 0};
    pyramid from = {256, OPR_U16, .value = shells, .keeps_level = true, .budget = 11 * MIB};
    opr_volume *whole = pyramid_level(&from, 1);
    setup s;
    make_scene(&s, pyramid_open(&from, 1));
    const depth_map slope = wall(&s, (double[]){0.6, 0, 0.8}, -0.2);
    const picture expected = render_other(&s, whole, &slope);
    for (size_t i = 0; i < COUNT(budgets); i++) {
        opr_renderer *thrifty = renderer_within(budgets[i]);
        const picture cold = render_with(thrifty, &s, &slope);
        const opr_render_stats stats = stats_of(thrifty);
        const picture warm = render_with(thrifty, &s, &slope);
        print_message("%6d KiB: %.1f dB, %d bricks loaded\n", (int)(budgets[i] / KIB),
                      decibels(&cold, &expected), (int)stats.blocks_loaded);
        assert_same(&cold, &expected);
        assert_same(&warm, &expected);
        assert_in_range(stats.peak_voxel_bytes, 1, budgets[i] ? budgets[i] : 128 * MIB);
        assert_int_equal(stats.coarsest_level, 0);
        assert_int_equal(stats_of(thrifty).blocks_loaded == 0, i >= 2);
        opr_renderer_destroy(&thrifty);
    }
    opr_volume_destroy(&whole);
    release_setup(&s);
}

static void a_picture_ends_at_the_level_of_its_pixels_unless_all_fits(void **state)
{
    pyramid from = {128, OPR_U8, .value = shells, .budget = MIB};
    setup s;
    make_scene(&s, pyramid_open(&from, 0));
    RESTYLE(&s, p.lighting = OPR_LIGHTING_OFF);
    look_straight(&s, 1); // a pixel is 2.6 voxels
    for (int level = 0; level < 2; level++) {
        opr_renderer *chosen = renderer_within(level ? MIB : 8 * MIB);
        opr_volume *whole = pyramid_level(&from, level);
        const picture paged = render_with(chosen, &s, NULL),
                      expected = render_other(&s, whole, NULL);
        assert_same(&paged, &expected);
        assert_int_equal(stats_of(chosen).finest_level, level);
        assert_int_equal(stats_of(chosen).coarsest_level, level);
        assert_int_equal(from.chunks_read[0] == 0, level);
        pyramid_reads(&from);
        opr_volume_destroy(&whole);
        opr_renderer_destroy(&chosen);
    }
    release_setup(&s);
}

// From within, each ray crosses many levels. They all sample one smooth function, so a gap or an
// overlap between two would show against one level held whole.
static void rays_pass_from_level_to_level_without_a_seam(void **state)
{
    static const opr_mode modes[] = {OPR_MODE_COMPOSITE, OPR_MODE_AVERAGE, OPR_MODE_MAXIMUM,
                                     OPR_MODE_ISO};
    static depth_map depths[2];
    static picture unseen;
    pyramid from = {4096, OPR_F32, .value = smooth, .budget = 16 * MIB};
    opr_renderer *thrifty = renderer_within(from.budget);
    opr_volume *whole = pyramid_level(&from, 5);
    setup s;
    make_scene(&s, pyramid_open(&from, 0));
    look_at(&s, (vec3){0.3F, 0.1F, 0.8F}, GLM_VEC3_ZERO, GLM_YUP);
    glm_perspective(glm_rad(40), 1, 0.1F, 5, s.projection);
    s.scene.step_voxels = 0.25;
    for (size_t i = 0; i < COUNT(modes); i++) {
        RESTYLE(&s, p.mode = modes[i], p.lighting = OPR_LIGHTING_OFF, p.opacity_unit_mm = 0.5,
                p.isosurfaces = &(opr_isosurface){130, 0.5}, p.isosurface_count = 1);
        const picture paged = render_with(thrifty, &s, NULL),
                      expected = render_other(&s, whole, NULL);
        assert_near(largest_difference(&paged, &expected), 0, 1.5 * LEVEL);
        assert_true(stats_of(thrifty).coarsest_level - stats_of(thrifty).finest_level >= 3);
    }
    RESTYLE(&s, p.mode = OPR_MODE_COMPOSITE);
    for (int i = 0; i < 2; i++) {
        opr_volume *own = s.volume;
        s.volume = i ? whole : own;
        assert_ok(opr_render(i ? renderer : thrifty, scene_of(&s),
                             opr_target(.width = SIDE, .height = SIDE, .pixels = &unseen,
                                        .surface_depth = *depths[i].at, .surface_opacity = 0.2),
                             &err));
        s.volume = own;
    }
    FOR_PIXELS (x, y)
        assert_near(depths[0].at[y][x], depths[1].at[y][x], 2e-3);
    opr_volume_destroy(&whole);
    opr_renderer_destroy(&thrifty);
    release_setup(&s);
}

// It is in level 0 alone, and far above all that the summary holds.
static double one_bright_voxel(const double p[3], const opr_region *of)
{
    const bool is_it =
        fabs(p[0] - 1 / 128.0) + fabs(p[1] - 1 / 128.0) + fabs(p[2] + 65 / 128.0) < 1e-6;
    return is_it && of->level == 0 ? 60000 : 3 + (p[0] > 0);
}

static void no_coarse_level_proves_a_region_empty(void **state)
{
    static const opr_type types[] = {OPR_U16, OPR_I32, OPR_F32};
    for (size_t i = 0; i < COUNT(types); i++) {
        pyramid from = {128, types[i], .value = one_bright_voxel, .budget = MIB};
        opr_renderer *thrifty = renderer_within(from.budget);
        setup s;
        make_scene(&s, pyramid_open(&from, 0));
        opr_transfer_destroy(&s.transfer);
        s.transfer = ramp_transfer(
            1000, 20000, 1,
            (opr_transfer_params){.mode = i % 2 ? OPR_MODE_MAXIMUM : 0, .opacity_unit_mm = 0.002});
        look_straight(&s, 1);
        const picture afar = render_with(thrifty, &s, NULL);
        assert_true(mean_alpha(&afar) == 0);
        look_straight(&s, 0.1F);
        const picture close = render_with(thrifty, &s, NULL);
        assert_near(close.at[MIDDLE + 2][MIDDLE + 2][3], 1, LEVEL);
        assert_true(close.at[MIDDLE - 4][MIDDLE][3] == 0);

        opr_pick_result found = {.struct_size = sizeof found};
        assert_ok(opr_pick(
            thrifty, scene_of(&s),
            opr_pick_params(.width = SIDE, .height = SIDE, .x = MIDDLE + 2.5, .y = MIDDLE + 2.5),
            &found, &err));
        assert_near(found.point_mm[2], -65 / 128.0, 1 / 64.0);
        assert_true(found.value > 1000);
        opr_renderer_destroy(&thrifty);
        release_setup(&s);
    }
}

// The greatest label is too thin for any coarser level.
static double octants(const double p[3], const opr_region *of)
{
    return of->level == 0 && fabs(p[0] - 0.3) < 0.04
               ? 2000000001
               : (p[0] > 0) + 2 * (p[1] > 0) + 70000 * (p[2] > 0);
}

static double with_holes(const double p[3], const opr_region *of)
{
    return of->level == 0 && fabs(p[1] + 0.3 * p[0]) < 0.1 ? NAN : shells(p, of);
}

static void channels_labels_time_points_and_holes_match_the_whole(void **state)
{
    pyramid values = {64, OPR_F32, 3, 2, true, 700 * KIB, .value = with_holes};
    pyramid labels = {64, OPR_I32, .keeps_level = true, .budget = 700 * KIB, .value = octants};
    opr_volume *volumes[2][2] = {{pyramid_open(&values, 0), pyramid_open(&labels, 0)},
                                 {pyramid_level(&values, 0), pyramid_level(&labels, 0)}};
    opr_renderer *thrifty = renderer_within(2 * MIB);
    setup s;
    make_scene(&s, NULL);
    for (int turn = 0; turn < 3; turn++) {
        picture pictures[2];
        for (int i = 0; i < 2; i++) {
            const opr_instance both[2] = {
                *opr_instance(.volume = volumes[i][0], .transfer = s.transfer, .frame = turn % 2,
                              .labels = opr_label_map(.volume = volumes[i][1])),
                *opr_instance(.volume = volumes[i][0], .transfer = s.transfer, .frame = turn % 2,
                              .channel = turn == 2 ? OPR_CHANNEL_MAGNITUDE : 2)};
            opr_scene scene = *scene_of(&s);
            scene.instances = both;
            scene.instance_count = 2;
            assert_ok(opr_render(i ? renderer : thrifty, &scene,
                                 opr_target(.width = SIDE, .height = SIDE, .pixels = &pictures[i],
                                            .pixel_format = OPR_PIXEL_RGBA32F),
                                 &err));
        }
        assert_true(decibels(&pictures[0], &pictures[1]) >= 60);
    }
    for (int i = 0; i < 4; i++)
        opr_volume_destroy(&volumes[i / 2][i % 2]);
    opr_renderer_destroy(&thrifty);
    release_setup(&s);
}

static void shadows_come_from_the_summary(void **state)
{
    pyramid from = {128, OPR_U8, .value = smooth, .keeps_level = true, .budget = 5 * MIB};
    opr_renderer *thrifty = renderer_within(8 * MIB);
    opr_volume *whole = pyramid_level(&from, 0);
    setup s;
    make_scene(&s, pyramid_open(&from, 0));
    const picture plain = render_other(&s, whole, NULL);
    RESTYLE(&s, p.lighting = OPR_LIGHTING_SHADOWS);
    const picture paged = render_with(thrifty, &s, NULL), expected = render_other(&s, whole, NULL);
    print_message("%.1f dB, and %.1f dB without shadows\n", decibels(&paged, &expected),
                  decibels(&plain, &expected));
    assert_true(decibels(&paged, &expected) > 50 && decibels(&plain, &expected) < 35);
    opr_volume_destroy(&whole);
    opr_renderer_destroy(&thrifty);
    release_setup(&s);
}

// The level shows in the value.
static double ramp_by_level(const double p[3], const opr_region *of)
{
    return 1000 * of->level + 100 * (p[0] + 2 * p[1] + 3 * p[2]);
}

static void a_slice_reads_the_level_of_its_pixels(void **state)
{
    enum { N = 40 };
    static double values[N * N];
    pyramid from = {4096, OPR_F32, .value = ramp_by_level, .budget = 32 * MIB};
    opr_volume *volume = pyramid_open(&from, 0);
    const double pixel = 9 / 2048.0;
    size_t pending = 0;
    opr_lattice plane = {{0.1, -0.2, 0.3}, {0.6 * pixel, 0, 0.8 * pixel}, {0, pixel, 0}, N, N, true,
                         &pending};
    assert_ok(opr_volume_load(volume, 0, 0, &err));
    from.is_stuck = true;
    const int levels[] = {opr_volume_summary_level(volume), 3, 0};
    for (int i = 0; i < 3; i++) {
        plane.is_picture = i < 2;
        plane.pending = i < 2 ? &pending : NULL;
        do {
            pending = 0;
            assert_ok(opr_volume_sample_lattice(volume, 0, 0, 0, &plane, values, &err));
        } while (i && pending && !usleep(1000));
        assert_int_equal(pending > 0, i == 0);
        for (int y = 0; y < N; y++)
            for (int x = 0; x < N; x++)
                assert_near(values[y * N + x], 1000 * levels[i] + 60 + pixel * (300 * x + 200 * y),
                            0.01);
        from.is_stuck = false;
    }
    opr_volume_destroy(&volume);
}

// One member alone meets the bright voxel, and the others must take its range.
static void a_team_pages_a_pyramid(void **state)
{
    static crew team;
    static setup own[3];
    static picture pictures[3];
    static pyramid sources[3];
    crew_create(&team, 3, 500 * KIB);
    for (int rank = 0; rank < 3; rank++) {
        member *one = &team.members[rank];
        sources[rank] = (pyramid){128, OPR_U16, .value = one_bright_voxel, .budget = 500 * KIB,
                                  .team = &one->team};
        make_scene(&own[rank], pyramid_open(&sources[rank], 0));
        opr_transfer_destroy(&own[rank].transfer);
        own[rank].transfer =
            ramp_transfer(0, 60000, 1, (opr_transfer_params){.mode = OPR_MODE_MAXIMUM});
        look_straight(&own[rank], 0.1F);
        one->scene = scene_of(&own[rank]);
        one->target = *opr_target(.width = SIDE, .height = SIDE, .pixels = &pictures[rank],
                                  .pixel_format = OPR_PIXEL_RGBA32F);
    }
    assert_ok(crew_render(&team));
    opr_volume *whole = pyramid_level(sources, 0);
    const picture expected = render_other(own, whole, NULL);
    assert_true(expected.at[MIDDLE + 2][MIDDLE + 2][3] > 0.5);
    assert_near(largest_difference(&pictures[2], &expected), 0, LEVEL);
    opr_volume_destroy(&whole);
    for (int rank = 0; rank < 3; rank++)
        release_setup(&own[rank]);
    crew_release(&team);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_budget_gives_the_picture_of_the_whole_level),
        cmocka_unit_test(a_picture_ends_at_the_level_of_its_pixels_unless_all_fits),
        cmocka_unit_test(rays_pass_from_level_to_level_without_a_seam),
        cmocka_unit_test(no_coarse_level_proves_a_region_empty),
        cmocka_unit_test(channels_labels_time_points_and_holes_match_the_whole),
        cmocka_unit_test(shadows_come_from_the_summary),
        cmocka_unit_test(a_slice_reads_the_level_of_its_pixels),
        cmocka_unit_test(a_team_pages_a_pyramid),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
