// Pixel formats, depth encodings, sizes, and arguments that are wrong.
#include "support/picture.h"

#include <string.h>

static void bytes_are_the_floats_rounded(void **state)
{
    setup s;
    make_blobs(&s, OPR_U8);
    const picture exact = render(&s, NULL);
    uint8_t bytes[SIDE][SIDE][4];
    assert_ok(opr_render(renderer, scene_of(&s),
                         opr_target(.width = SIDE, .height = SIDE, .pixels = bytes), &err));
    FOR_PIXELS (x, y)
        for (int c = 0; c < 4; c++)
            assert_near(bytes[y][x][c], 255 * exact.at[y][x][c], 0.501);
    release_setup(&s);
}

static void packed_depth_ignores_the_stencil_byte(void **state)
{
    setup s;
    make_slab(&s);
    const uint32_t half = 0x800000; // the middle of the slab
    const uint32_t words[] = {
        [OPR_DEPTH_HIGH_24] = half << 8 | 0xda, [OPR_DEPTH_LOW_24] = 0xdaU << 24 | half};
    for (opr_depth_encoding encoding = OPR_DEPTH_HIGH_24; encoding < COUNT(words); encoding++) {
        uint8_t pixel[4];
        assert_ok(opr_render(renderer, scene_of(&s),
                             opr_target(.width = 1, .height = 1, .pixels = pixel,
                                        .depth = &words[encoding], .depth_encoding = encoding),
                             &err));
        assert_int_equal(pixel[3], 100);
    }
    release_setup(&s);
}

static void a_downscaled_pixel_is_the_centre_of_its_square(void **state)
{
    setup s;
    make_blobs(&s, OPR_U8);
    s.scene.disable_jitter = true;
    depth_map depth;
    FOR_PIXELS (x, y)
        depth.at[y][x] = y < 24 ? 0.84F : 1;
    const picture full = render(&s, &depth);
    FOR_PIXELS (x, y)
        if (x == 22) // a thin line, which is ignored
            depth.at[y][x] = 0;
    enum { N = 3, SMALL = (SIDE + N - 1) / N };
    float small[SMALL * SMALL + 1][4] = {[SMALL * SMALL] = {-1}};
    assert_ok(opr_render(renderer, scene_of(&s),
                         opr_target(.width = SIDE, .height = SIDE, .downscale = N, .pixels = small,
                                    .pixel_format = OPR_PIXEL_RGBA32F, .depth = &depth),
                         &err));
    FOR_PIXELS (x, y)
        if (x % N == 1 && y % N == 1)
            for (int c = 0; c < 4; c++)
                assert_near(small[y / N * SMALL + x / N][c], full.at[y][x][c], 0.5 * LEVEL);
    assert_near(small[SMALL * SMALL][0], -1, 0);
    release_setup(&s);
}

static void channels_and_frames_are_told_apart(void **state)
{
    const uint8_t voxels[6] = {1, 2, 3, 4, 5, 6};
    setup s;
    make_slab(&s);
    release_setup(&s);
    assert_ok(opr_volume_create(opr_volume_params(.size = {1, 1, 1}, .type = OPR_U8, .channels = 2,
                                                  .frames = 3, .voxels = voxels),
                                &s.volume, &err));
    s.transfer = ramp_transfer(0, 10, 1, (opr_transfer_params){0});
    for (int i = 0; i < 6; i++) {
        s.instance = (opr_instance){.channel = i % 2, .frame = i / 2};
        assert_near(centre_alpha(render(&s, NULL)), voxels[i] / 10.0, LEVEL / 2);
    }
    release_setup(&s);
}

static bool give_up(void *user)
{
    return ++*(int *)user > 0;
}

static void the_cpu_can_be_cancelled(void **state)
{
    if (backend != OPR_BACKEND_CPU)
        skip();
    static uint32_t pixels[1024 * 1024];
    setup s;
    make_blobs(&s, OPR_U8);
    int calls = 0;
    s.scene.cancel = give_up;
    s.scene.cancel_user = &calls;
    assert_fails(opr_render(renderer, scene_of(&s),
                            opr_target(.width = 1024, .height = 1024, .pixels = pixels), &err),
                 OPR_ERR_CANCELLED, "cancelled");
    assert_int_equal(calls, 1);
    release_setup(&s);
}

#define assert_refused(scene, target, words)                                                       \
    assert_fails(opr_render(renderer, scene, target, &err), OPR_ERR_ARGUMENT, words)

static void wrong_arguments_get_a_message(void **state)
{
    setup s;
    make_slab(&s);
    uint32_t pixel = 0;
    const opr_target *target = opr_target(.width = 1, .height = 1, .pixels = &pixel);
    assert_fails(opr_render(NULL, scene_of(&s), target, &err), OPR_ERR_ARGUMENT, "renderer");
    assert_refused(NULL, target, "opr_scene");
    assert_refused(&(opr_scene){0}, target, "struct_size");
    assert_refused(opr_scene(), target, "matrix");
    assert_refused(scene_of(&s), NULL, "opr_target");
    assert_refused(scene_of(&s), opr_target(.width = 1, .height = 1), "pixels");
    assert_refused(scene_of(&s), opr_target(.width = -1, .height = 1), "-1x1");
    assert_refused(scene_of(&s), opr_target(.downscale = -1), "downscale");
    assert_refused(scene_of(&s), opr_target(.pixel_format = 9), "unknown");
    assert_ok(opr_render(renderer, scene_of(&s), opr_target(.width = 0, .height = 5), &err));

    static const double steps[] = {-1, NAN, INFINITY, 1e-9};
    for (size_t i = 0; i < COUNT(steps); i++) {
        s.scene.step_voxels = steps[i];
        assert_refused(scene_of(&s), target, "step");
    }
    s.scene.step_voxels = 0;
    s.instance.channel = 1;
    assert_refused(scene_of(&s), target, "no channel 1");
    s.instance.channel = 0;
    const float kept = s.view[0][0];
    s.view[0][0] = NAN;
    assert_refused(scene_of(&s), target, "singular");
    s.view[0][0] = 0;
    assert_refused(scene_of(&s), target, "singular");
    s.view[0][0] = kept;
    assert_near(centre_alpha(render(&s, NULL)), 0.632, LEVEL); // the renderer still works
    release_setup(&s);
}

static void structs_from_other_releases_are_understood(void **state)
{
    setup s;
    make_slab(&s);
    uint8_t pixel[4] = {0};
    const opr_target older = {.struct_size = offsetof(opr_target, depth),
                              .width = 1,
                              .height = 1,
                              .pixels = pixel,
                              .memory = 99}; // beyond its size, so never read
    assert_ok(opr_render(renderer, scene_of(&s), &older, &err));
    assert_int_equal(pixel[3], 161);

    struct {
        opr_target known;
        uint64_t added;
    } newer = {{.struct_size = sizeof newer, .width = 1, .height = 1, .pixels = pixel}, 0};
    assert_ok(opr_render(renderer, scene_of(&s), &newer.known, &err));
    newer.added = 1;
    assert_fails(opr_render(renderer, scene_of(&s), &newer.known, &err), OPR_ERR_UNSUPPORTED,
                 "upgrade");
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_are_the_floats_rounded),
        cmocka_unit_test(packed_depth_ignores_the_stencil_byte),
        cmocka_unit_test(a_downscaled_pixel_is_the_centre_of_its_square),
        cmocka_unit_test(channels_and_frames_are_told_apart),
        cmocka_unit_test(the_cpu_can_be_cancelled),
        cmocka_unit_test(wrong_arguments_get_a_message),
        cmocka_unit_test(structs_from_other_releases_are_understood),
    };
    return cmocka_run_group_tests(tests, open_renderer, close_renderer);
}
