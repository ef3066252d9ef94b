// What paging reads of a pyramid, and what happens when a read is slow or fails.
#include "render/pyramid_scene.h"

#include <string.h>
#include <unistd.h>

static void opening_reads_only_a_coarse_level(void **state)
{
    pyramid from = {16384, OPR_U16, .value = smooth, .budget = 16 * MIB};
    opr_volume *volume = pyramid_open(&from, 0);
    assert_int_equal(pyramid_reads(&from), 0);
    opr_statistics figures = {.struct_size = sizeof figures};
    opr_transfer *look = NULL;
    uint64_t counts[2];
    double reach = 0;
    assert_ok(opr_volume_statistics(volume, 0, 0, &figures, &err));
    assert_ok(opr_volume_histogram(volume, 0, 0, 0, 250, counts, 2, &err));
    assert_ok(opr_transfer_create_automatic(volume, 0, 0, &look, &err));
    assert_ok(opr_instance_reach(opr_instance(.volume = volume, .transfer = look),
                                 (double[]){1, 0, 0}, 1, &reach, &err));
    assert_int_equal(opr_volume_summary_level(volume), 8);
    assert_int_equal(from.chunks_read[8], 1);
    assert_int_equal(pyramid_reads(&from), 1);
    assert_near(figures.max, 249, 1);
    assert_near(figures.centroid_lps[0], 0, 1e-3);
    assert_int_equal(counts[0] + counts[1], 64 * 64 * 64);
    assert_true(reach > 0.5 && reach <= 1);
    opr_transfer_destroy(&look);
    opr_volume_destroy(&volume);
}

static opr_status note_width(void *width, const opr_region *region, void *voxels,
                             opr_error *failure)
{
    *(int64_t *)width = region->size[0];
    memset(voxels, 7, region->size[0] * region->size[1] * region->size[2]);
    return OPR_OK;
}

// The slices have 16 KiB each, and chunks get a quarter of the budget.
static void rows_are_read_whole_where_the_slices_under_a_brick_fit(void **state)
{
    for (int mib = 4; mib <= 8; mib *= 2) {
        int64_t width = 0;
        opr_volume *volume = NULL;
        double value = 0;
        assert_ok(opr_volume_create(opr_volume_params(.size = {1024, 16, 1024}, .type = OPR_U8,
                                                      .read = note_width, .user = &width,
                                                      .streamed = true, .memory_budget = mib * MIB),
                                    &volume, &err));
        assert_ok(opr_volume_sample(volume, 0, 0, OPR_SAMPLING_NEAREST, (double[]){9, 9, 9}, 1,
                                    &value, &err));
        assert_near(value, 7, 0);
        assert_int_equal(width == 1024, mib == 8);
        opr_volume_destroy(&volume);
    }
}

// Only level 0 has the screen, so nothing coarser could tell that rays end there.
static double fog_with_a_screen(const double p[3], const opr_region *of)
{
    return of->level == 0 && fabs(p[2] - 0.6) < 0.03 && of->frame ? 255 : 62 + 2 * p[0] * p[1];
}

static void nothing_is_read_behind_a_wall_or_opaque_matter(void **state)
{
    size_t chunks[3];
    uint64_t bricks[3];
    for (int i = 0; i < 3; i++) {
        pyramid from = {128,
                        OPR_U8,
                        .frames = 2,
                        .value = fog_with_a_screen,
                        .keeps_level = true,
                        .budget = 5 * MIB};
        opr_renderer *thrifty = renderer_within(2 * MIB);
        setup s;
        make_scene(&s, pyramid_open(&from, 0));
        opr_transfer_destroy(&s.transfer);
        s.transfer = ramp_transfer(60, 250, 1, (opr_transfer_params){.opacity_unit_mm = 0.03});
        look_straight(&s, 1);
        const depth_map near = wall(&s, (double[]){0, 0, 1}, 0.6);
        s.instance.frame = i == 2;
        assert_ok(opr_volume_load(s.volume, 0, s.instance.frame, &err));
        pyramid_reads(&from);
        render_with(thrifty, &s, i == 1 ? &near : NULL);
        assert_true(i ? from.lowest_z >= 0 : from.lowest_z == -1);
        chunks[i] = pyramid_reads(&from);
        bricks[i] = stats_of(thrifty).blocks_loaded;
        opr_renderer_destroy(&thrifty);
        release_setup(&s);
    }
    print_message("bricks: %d in all, %d before a wall, %d before a screen\n", (int)bricks[0],
                  (int)bricks[1], (int)bricks[2]);
    assert_true(2 * bricks[1] < bricks[0] && 2 * bricks[2] < bricks[0]);
    assert_true(chunks[1] < chunks[0] && chunks[2] < chunks[0]);
}

static picture settle(opr_renderer *chosen, setup *s)
{
    for (int frames = 0; frames < 20000; frames++, usleep(2000)) {
        const picture made = render_with(chosen, s, NULL);
        if (!stats_of(chosen).is_refining)
            return made;
    }
    fail_msg("the preview never stopped refining");
    return (picture){0};
}

static bool has_got_stuck(void *user)
{
    return ((pyramid *)user)->reads_stuck > 0;
}

static void a_slow_read_blocks_no_preview_and_can_be_cancelled(void **state)
{
    static picture pixels;
    pyramid from = {128, OPR_F32, .value = smooth, .budget = 4 * MIB, .is_stuck = true};
    opr_renderer *thrifty = renderer_within(from.budget);
    setup s;
    make_scene(&s, pyramid_open(&from, 0));
    RESTYLE(&s, p.lighting = OPR_LIGHTING_OFF, p.opacity_unit_mm = 0.5);
    look_straight(&s, 0.5F);
    s.scene.cancel = has_got_stuck;
    s.scene.cancel_user = &from;
    assert_fails(opr_render(thrifty, scene_of(&s),
                            opr_target(.width = SIDE, .height = SIDE, .pixels = &pixels), &err),
                 OPR_ERR_CANCELLED, "cancelled");
    s.scene.cancel = NULL;
    s.scene.preview = true;
    const picture coarse = render_with(thrifty, &s, NULL);
    assert_true(stats_of(thrifty).is_refining);
    assert_int_equal(stats_of(thrifty).coarseness, 4);

    // On the way, some rays pass from a fine level to a coarse one.
    from.is_stuck = false;
    for (int frame = 0; frame < 10; frame++, usleep(1000)) {
        const picture between = render_with(thrifty, &s, NULL);
        assert_near(largest_difference(&between, &coarse), 0, 2 * LEVEL);
    }
    look_straight(&s, 0.2F);
    const picture settled = settle(thrifty, &s);
    assert_int_equal(stats_of(thrifty).coarseness, 0);
    s.scene.preview = false;
    const picture finished = render_with(thrifty, &s, NULL);
    assert_same(&settled, &finished);
    assert_int_equal(stats_of(thrifty).blocks_loaded, 0);

    // Either may go first while reads are under way.
    s.scene.preview = true;
    from.is_stuck = true;
    look_straight(&s, 0.5F);
    render_with(thrifty, &s, NULL);
    opr_renderer_destroy(&thrifty);
    from.is_stuck = false;
    thrifty = renderer_within(from.budget);
    render_with(thrifty, &s, NULL);
    release_setup(&s);
    opr_renderer_destroy(&thrifty);
}

static void keep_note(void *user, const char *message)
{
    snprintf(user, 64, "%s", message);
}

static void a_failing_read_is_reported_and_tried_again(void **state)
{
    static picture pixels;
    char note[64] = "";
    pyramid from = {128,           OPR_U8,       .value = shells, .keeps_level = true,
                    .budget = MIB, .fails = true};
    opr_renderer *thrifty = NULL;
    assert_ok(opr_renderer_create(
        opr_renderer_params(.backend = backend, .memory_budget = MIB, .log = {keep_note, note}),
        &thrifty, &err));
    setup s;
    make_scene(&s, pyramid_open(&from, 0));
    look_straight(&s, 0.4F);
    s.scene.preview = true;
    for (int frame = 0; frame < 5000 && !*note; frame++, usleep(1000))
        assert_true(centre_alpha(render_with(thrifty, &s, NULL)) > 0.5);
    assert_contains(note, "the disk is gone");
    s.scene.preview = false;
    assert_fails(opr_render(thrifty, scene_of(&s),
                            opr_target(.width = SIDE, .height = SIDE, .pixels = &pixels), &err),
                 OPR_ERR_IO, "the disk is gone");
    from.fails = false;
    opr_volume *whole = pyramid_level(&from, 0);
    const picture paged = render_with(thrifty, &s, NULL), expected = render_other(&s, whole, NULL);
    assert_same(&paged, &expected);
    opr_volume_destroy(&whole);
    opr_renderer_destroy(&thrifty);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opening_reads_only_a_coarse_level),
        cmocka_unit_test(rows_are_read_whole_where_the_slices_under_a_brick_fit),
        cmocka_unit_test(nothing_is_read_behind_a_wall_or_opaque_matter),
        cmocka_unit_test(a_slow_read_blocks_no_preview_and_can_be_cancelled),
        cmocka_unit_test(a_failing_read_is_reported_and_tried_again),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
