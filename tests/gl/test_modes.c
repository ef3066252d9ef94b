// The depth modes: against closed forms, against each other, and where they cannot run.
#include "support/host.h"

#include <stdlib.h>

static void every_mode_stops_rays_at_a_wall(void **state)
{
    host h;
    setup s;
    open_host(&h, 64, 33);
    make_slab(&s);
    for (opr_depth_mode mode = OPR_DEPTH_MODE_AUTO; opr_depth_mode_name(mode); mode++) {
        clear_frame(0);
        if (!mode_runs(&h, mode))
            continue;
        draw_half_wall(&h, &s);
        assert_ok(draw_volume(&h, &s, mode));
        const image frame = read_frame(&h);
        for (int i = 0; i < 64 * 33; i++) {
            const bool stopped = i % 64 < 32 && mode != OPR_DEPTH_MODE_OFF;
            assert_near(frame.pixels[i][0] * LEVEL, stopped ? 0.393 : 0.632, LEVEL);
        }
        free(frame.pixels);
        const opr_gl_stats stats = stats_of(&h);
        assert_true(mode == OPR_DEPTH_MODE_AUTO ? stats.depth_mode != mode
                                                : stats.depth_mode == mode);
        assert_string_equal(stats.depth_format, "d24s8");
        assert_null(stats.interop_failure);
        assert_true(stats.march_ms > 0);
    }
    assert_int_equal(h.log.count, 0);
    release_setup(&s);
    close_host(&h);
}

static image frame_of(host *h, setup *s, opr_depth_mode mode)
{
    clear_frame(0.2F);
    draw_slanted(h, s);
    assert_ok(draw_volume(h, s, mode));
    return read_frame(h);
}

static void all_modes_but_off_give_one_picture(void **state)
{
    host h;
    setup s;
    open_host(&h, 203, 151);
    make_blobs(&s, OPR_I16);
    // The camera moves between rounds, so depth left over from a frame would show.
    for (int round = 0; round < 3; round++) {
        look_at(&s, (vec3){1.3F - round, -1, 3.4F}, GLM_VEC3_ZERO, GLM_YUP);
        const image expected = frame_of(&h, &s, OPR_DEPTH_MODE_HOST);
        FOR_MODES (mode)
            if (mode_runs(&h, mode))
                assert_in_range(compare_and_free(frame_of(&h, &s, mode), expected), 0, 1);
        assert_true(compare_and_free(frame_of(&h, &s, OPR_DEPTH_MODE_OFF), expected) > 50);
        free(expected.pixels);
    }
    release_setup(&s);
    close_host(&h);
}

static void no_mode_disturbs_the_frames_colour(void **state)
{
    host h;
    setup s;
    open_host(&h, 90, 70);
    make_blobs(&s, OPR_U8);
    opr_transfer_destroy(&s.transfer);
    s.transfer = ramp_transfer(900, 999, 1, (opr_transfer_params){0}); // nothing is visible
    clear_frame(0.2F);
    draw_slanted(&h, &s);
    const image before = read_frame(&h);
    FOR_MODES (mode) {
        if (mode_runs(&h, mode))
            assert_ok(draw_volume(&h, &s, mode));
        assert_int_equal(compare_and_free(read_frame(&h), before), 0);
    }
    free(before.pixels);
    release_setup(&s);
    close_host(&h);
}

static void alpha_is_not_multiplied_twice(void **state)
{
    host h;
    setup s;
    open_host(&h, 16, 16);
    make_slab(&s);
    clear_frame(1);
    const image white = read_frame(&h);
    assert_ok(draw_volume(&h, &s, OPR_DEPTH_MODE_AUTO));
    assert_int_equal(compare_and_free(read_frame(&h), white), 0);
    free(white.pixels);
    release_setup(&s);
    close_host(&h);
}

static void a_mode_that_cannot_run_says_why(void **state)
{
    host h;
    setup s;
    open_host(&h, 16, 16);
    make_blobs(&s, OPR_U8);
    use_framebuffer(&h, 60, 60, GL_RGBA8, GL_DEPTH24_STENCIL8, 0);
    const image expected = frame_of(&h, &s, OPR_DEPTH_MODE_PBO_PACKED);

    use_framebuffer(&h, 60, 60, GL_RGBA8, GL_DEPTH_COMPONENT24, 0);
    assert_fails(draw_volume(&h, &s, OPR_DEPTH_MODE_PBO_PACKED), OPR_ERR_UNSUPPORTED, "no stencil");
    assert_in_range(compare_and_free(frame_of(&h, &s, OPR_DEPTH_MODE_SHADER), expected), 0, 1);
    assert_in_range(compare_and_free(frame_of(&h, &s, OPR_DEPTH_MODE_AUTO), expected), 0, 1);
    free(expected.pixels);

    use_framebuffer(&h, 60, 60, GL_RGBA8, 0, 0);
    assert_fails(draw_volume(&h, &s, OPR_DEPTH_MODE_SHADER), OPR_ERR_UNSUPPORTED, "no depth");
    const image unstopped = frame_of(&h, &s, OPR_DEPTH_MODE_OFF);
    for (int i = 0; i < 2; i++)
        assert_int_equal(compare_and_free(frame_of(&h, &s, OPR_DEPTH_MODE_AUTO), unstopped), 0);
    assert_int_equal(stats_of(&h).depth_mode, OPR_DEPTH_MODE_OFF);
    assert_int_equal(h.log.count, 1);
    assert_contains(h.log.last, "no depth buffer");
    free(unstopped.pixels);
    release_setup(&s);
    close_host(&h);
}

static void a_downscaled_frame_lines_up(void **state)
{
    host h;
    setup s;
    open_host(&h, 100, 61);
    make_slab(&s);
    clear_frame(0);
    draw_half_wall(&h, &s);
    assert_ok(opr_gl_draw(h.gl, scene_of(&s), opr_gl_draw_params(.downscale = 7), &err));
    const image frame = read_frame(&h);
    for (int i = 0; i < 100 * 61; i++)
        if (abs(i % 100 - 50) > 7)
            assert_near(frame.pixels[i][0] * LEVEL, i % 100 < 50 ? 0.393 : 0.632, LEVEL);
    free(frame.pixels);
    release_setup(&s);
    close_host(&h);
}

static void resizing_leaves_nothing_stale_and_memory_flat(void **state)
{
    static const int sizes[][2] = {{64, 64}, {1023, 511}, {0, 0}, {1, 1}, {511, 1023}};
    const char *brief = getenv("OPALRAY_BRIEF"); // set where sanitizers slow everything down
    const int rounds = brief ? 7 : 200;
    host h;
    setup s;
    open_host(&h, 1023, 1023);
    make_fog(&s, 0.4, 0.4, 0.4);
    s.scene.step_voxels = 4;
    look_at(&s, (vec3){1, 1, 3}, GLM_VEC3_ZERO, GLM_YUP);
    glm_perspective(0.6F, 1, 1, 6, s.projection);
    image fresh[COUNT(sizes)];
    size_t host_kib = 0, device_kib = 0;
    for (int round = -1; round < rounds; round++) {
        opr_depth_mode mode = (round + 1) % OPR_DEPTH_MODE_OFF;
        mode = mode_runs(&h, mode) ? mode : OPR_DEPTH_MODE_AUTO;
        for (size_t i = 0; i < COUNT(sizes); i++) {
            glViewport(0, 0, h.width = sizes[i][0], h.height = sizes[i][1]);
            if (round >= 0) {
                assert_in_range(compare_and_free(frame_of(&h, &s, mode), fresh[i]), 0, 1);
                continue;
            }
            opr_gl_destroy(&h.gl);
            assert_ok(opr_gl_create(opr_renderer_params(.backend = backend), &h.gl, &err));
            fresh[i] = frame_of(&h, &s, OPR_DEPTH_MODE_AUTO);
        }
        if (round == 20) {
            host_kib = resident_kib();
            device_kib = free_device_kib();
        }
    }
    if (!brief) { // one leaked picture a round would be 360 MiB
        assert_true(resident_kib() < host_kib + 32 * 1024);
        assert_true(free_device_kib() + 32 * 1024 > device_kib);
    }
    for (size_t i = 0; i < COUNT(sizes); i++)
        free(fresh[i].pixels);
    release_setup(&s);
    close_host(&h);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mode_stops_rays_at_a_wall),
        cmocka_unit_test(all_modes_but_off_give_one_picture),
        cmocka_unit_test(no_mode_disturbs_the_frames_colour),
        cmocka_unit_test(alpha_is_not_multiplied_twice),
        cmocka_unit_test(a_mode_that_cannot_run_says_why),
        cmocka_unit_test(a_downscaled_frame_lines_up),
        cmocka_unit_test(resizing_leaves_nothing_stale_and_memory_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
