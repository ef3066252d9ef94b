// What happens when the driver lets us down.
#include "mocks.h"
#include "support/host.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 120, HEIGHT = 90 };

static setup blobs;
static image expected;

static image frame_of(host *h, opr_depth_mode mode)
{
    clear_frame(0.2F);
    draw_slanted(h, &blobs);
    assert_ok(draw_volume(h, &blobs, mode));
    return read_frame(h);
}

static int draw_expected(void **state)
{
    host h;
    open_host(&h, WIDTH, HEIGHT);
    make_blobs(&blobs, OPR_U8);
    expected = frame_of(&h, OPR_DEPTH_MODE_SHADER);
    close_host(&h);
    return 0;
}

static int release_expected(void **state)
{
    free(expected.pixels);
    release_setup(&blobs);
    return 0;
}

static int mend(void **state)
{
    inject = (faults){0};
    return 0;
}

// The right picture through the host, one note, and nothing left pending, however long it runs.
static void assert_falls_back(host *h, const char *reason)
{
    for (int frame = 0; frame <= 100; frame++) {
        const bool resized = frame % 4 != 0;
        glViewport(0, 0, resized ? 1 + frame : WIDTH, resized ? 101 - frame : HEIGHT);
        const image actual = frame_of(h, (frame + OPR_DEPTH_MODE_SHADER) % OPR_DEPTH_MODE_OFF);
        const int difference = compare_and_free(actual, expected);
        assert_true(resized || difference <= 1);
        assert_int_equal(stats_of(h).depth_mode, OPR_DEPTH_MODE_HOST);
    }
    assert_int_equal(h->log.count, 1);
    assert_contains(h->log.last, "host");
    assert_contains(h->log.last, reason);
    assert_contains(stats_of(h).interop_failure, reason);
    assert_fails(opr_gl_check_depth_mode(h->gl, OPR_DEPTH_MODE_SHADER, &err), OPR_ERR_UNSUPPORTED,
                 reason);
    free(frame_of(h, OPR_DEPTH_MODE_OFF).pixels);
    close_host(h);
}

static void a_failed_map_falls_back_even_after_good_frames(void **state)
{
    static const int codes[] = {304, 999};
    for (size_t i = 0; i < 2 * COUNT(codes); i++) {
        host h;
        inject.map_error = 0;
        open_host(&h, WIDTH, HEIGHT);
        if (i % 2)
            free(frame_of(&h, OPR_DEPTH_MODE_SHADER).pixels);
        inject.map_error = codes[i / 2];
        assert_falls_back(&h, "could not map");
    }
}

static void a_failed_registration_falls_back(void **state)
{
    if (backend != OPR_BACKEND_CUDA)
        skip();
    host h;
    inject.register_error = 304;
    open_host(&h, WIDTH, HEIGHT);
    assert_falls_back(&h, "304");
    inject.register_error = 999;
    open_host(&h, WIDTH, HEIGHT);
    assert_falls_back(&h, "999");
}

static void opengl_on_another_gpu_falls_back_and_names_both(void **state)
{
    if (backend != OPR_BACKEND_CUDA)
        skip();
    host h;
    inject.find_device_error = 100; // cudaErrorNoDevice
    open_host(&h, WIDTH, HEIGHT);
    assert_contains(h.log.last, (const char *)glGetString(GL_RENDERER));
    assert_contains(h.log.last, opr_renderer_describe(opr_gl_renderer(h.gl))->device);
    assert_falls_back(&h, "__NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia");
}

static void the_usable_gpu_may_be_the_second(void **state)
{
    if (backend != OPR_BACKEND_CUDA)
        skip();
    host h;
    inject = (faults){.old_gpu_first = true, .find_device_error = 100};
    open_host(&h, WIDTH, HEIGHT);
    assert_int_equal(opr_renderer_describe(opr_gl_renderer(h.gl))->cuda_device, 1);
    assert_in_range(compare_and_free(frame_of(&h, OPR_DEPTH_MODE_AUTO), expected), 0, 1);
    close_host(&h);

    opr_renderer *renderer = NULL;
    assert_ok(opr_renderer_create(opr_renderer_params(.cuda_device = &(int){0}), &renderer, &err));
    assert_int_equal(opr_renderer_describe(renderer)->backend, OPR_BACKEND_CPU);
    assert_contains(opr_renderer_describe(renderer)->reason, "Turing");
    opr_renderer_destroy(&renderer);
}

static void without_room_for_gradients_the_picture_is_the_same(void **state)
{
    if (backend != OPR_BACKEND_CUDA)
        skip();
    host h;
    inject.little_memory = true;
    open_host(&h, WIDTH, HEIGHT);
    assert_in_range(compare_and_free(frame_of(&h, OPR_DEPTH_MODE_AUTO), expected), 0, 2);
    assert_int_equal(h.log.count, 1);
    assert_contains(h.log.last, "stored gradients");
    close_host(&h);
}

static void a_route_that_delivers_nothing_is_found_out(void **state)
{
    host h;
    inject.copies_do_nothing = true;
    open_host(&h, WIDTH, HEIGHT);
    assert_in_range(compare_and_free(frame_of(&h, OPR_DEPTH_MODE_AUTO), expected), 0, 1);
    assert_false(opr_gl_check_depth_mode(h.gl, OPR_DEPTH_MODE_SHADER, NULL) == OPR_OK);
    assert_true(stats_of(&h).depth_mode >= OPR_DEPTH_MODE_DEPTH_TO_COLOR);
    assert_fails(draw_volume(&h, &blobs, OPR_DEPTH_MODE_SHADER), OPR_ERR_UNSUPPORTED, "delivers");
    close_host(&h);
}

static void a_filter_falls_back_too(void **state)
{
    opr_filter *filter = NULL;
    assert_ok(opr_filter_create(opr_filter_params(.kind = OPR_FILTER_BLOOM), &filter, &err));
    image filtered[2];
    for (int broken = 0; broken < 2; broken++) {
        host h;
        open_host(&h, WIDTH, HEIGHT);
        free(frame_of(&h, OPR_DEPTH_MODE_HOST).pixels);
        inject.map_error = broken ? 999 : 0;
        assert_ok(opr_gl_filter(h.gl, filter, &err));
        assert_no_cuda_error();
        assert_int_equal(h.log.count, broken && backend == OPR_BACKEND_CUDA);
        filtered[broken] = read_frame(&h);
        close_host(&h);
    }
    assert_int_equal(compare_and_free(filtered[0], filtered[1]), 0);
    assert_true(compare_and_free(filtered[1], expected) > 5);
    opr_filter_destroy(&filter);
}

static void opengl_3_3_is_enough_and_3_2_is_refused(void **state)
{
    host h;
    inject.gl_version = "3.3";
    open_host(&h, WIDTH, HEIGHT);
    FOR_MODES (mode)
        if (mode_runs(&h, mode))
            assert_in_range(compare_and_free(frame_of(&h, mode), expected), 0, 1);
    inject.gl_version = "3.2 Ancient";
    opr_gl *gl = NULL;
    assert_fails(opr_gl_create(NULL, &gl, &err), OPR_ERR_UNSUPPORTED, "3.2 Ancient");
    close_host(&h);
}

static void headless_opengl_follows_cudas_order_and_leaves_hidden_gpus_to_the_last(void **state)
{
    const struct {
        int ordinals[3], wanted;
        const char *tried;
    } cases[] = {{{-1, -1, 0}, 0, "2m0"},
                 {{1, -1, 0}, 0, "20m1"},
                 {{1, -1, 0}, 3, "02m1"},
                 {{-1, -1, -1}, 0, "m0"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        headless_context context;
        inject = (faults){.egl_ordinals = cases[i].ordinals};
        assert_fails(headless_open(&context, (headless_request){8, 8, cases[i].wanted}, &err),
                     OPR_ERR_DEVICE, "EGL");
        assert_string_equal(inject.egl_tried, cases[i].tried);
    }
}

static void the_default_gpu_is_the_threads_own(void **state)
{
    if (backend != OPR_BACKEND_CUDA)
        skip();
    opr_renderer *renderer = NULL;
    inject.twin_is_current = 1;
    assert_ok(opr_renderer_create(NULL, &renderer, &err));
    assert_int_equal(opr_renderer_describe(renderer)->cuda_device, 1);
    opr_renderer_destroy(&renderer);
}

static void memory_on_another_gpu_is_refused(void **state)
{
    if (backend != OPR_BACKEND_CUDA)
        skip();
    host h;
    setup s;
    make_slab(&s);
    open_host(&h, WIDTH, HEIGHT);
    inject.pointers_elsewhere = true;
    assert_fails(draw_volume(&h, &s, OPR_DEPTH_MODE_SHADER), OPR_ERR_ARGUMENT, "on GPU 1");
    close_host(&h);
    release_setup(&s);
}

static void under_a_watchdog_the_same_picture_takes_several_launches(void **state)
{
    enum { SIDE = 301 };
    static uint8_t pixels[2][SIDE * SIDE * 4];
    if (backend != OPR_BACKEND_CUDA)
        skip();
    for (int kind = 0; kind < 3; kind++) {
        setup s;
        make_blobs(&s, OPR_U8);
        RESTYLE(&s, p.mode = kind == 1 ? OPR_MODE_MAXIMUM : OPR_MODE_COMPOSITE);
        s.scene.step_voxels = 0.01;
        for (int watched = 0; watched < 2; watched++) {
            opr_renderer *renderer = NULL;
            inject.has_watchdog = watched;
            assert_ok(
                opr_renderer_create(opr_renderer_params(.integrator = kind == 2), &renderer, &err));
            for (int frame = 0; frame < 2; frame++) {
                inject.launches = 0;
                assert_ok(opr_render(
                    renderer, scene_of(&s),
                    opr_target(.width = SIDE, .height = SIDE, .pixels = pixels[watched]), &err));
            }
            assert_true(watched ? inject.launches > 2 : inject.launches == 1);
            opr_renderer_destroy(&renderer);
        }
        assert_memory_equal(pixels[0], pixels[1], sizeof pixels[0]);
        release_setup(&s);
    }
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_failed_map_falls_back_even_after_good_frames, mend),
        cmocka_unit_test_teardown(a_failed_registration_falls_back, mend),
        cmocka_unit_test_teardown(opengl_on_another_gpu_falls_back_and_names_both, mend),
        cmocka_unit_test_teardown(the_usable_gpu_may_be_the_second, mend),
        cmocka_unit_test_teardown(without_room_for_gradients_the_picture_is_the_same, mend),
        cmocka_unit_test_teardown(a_route_that_delivers_nothing_is_found_out, mend),
        cmocka_unit_test_teardown(a_filter_falls_back_too, mend),
        cmocka_unit_test_teardown(opengl_3_3_is_enough_and_3_2_is_refused, mend),
        cmocka_unit_test_teardown(
            headless_opengl_follows_cudas_order_and_leaves_hidden_gpus_to_the_last, mend),
        cmocka_unit_test_teardown(the_default_gpu_is_the_threads_own, mend),
        cmocka_unit_test_teardown(memory_on_another_gpu_is_refused, mend),
        cmocka_unit_test_teardown(under_a_watchdog_the_same_picture_takes_several_launches, mend),
    };
    return cmocka_run_group_tests(tests, draw_expected, release_expected);
}
