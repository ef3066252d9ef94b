// Framebuffers as hosts have them: multisampled, offset, scissored, sRGB, and with many
// attachments.
#include "base/common.h"

#include "support/host.h"

#include <dirent.h>
#include <stdlib.h>

static void white_triangle_before_white_fog(host *h, opr_depth_mode mode, bool reversed)
{
    setup s;
    make_slab(&s);
    opr_transfer_destroy(&s.transfer);
    s.transfer = fog_transfer(0.01); // opaque
    glDepthRange(reversed, !reversed);
    glDepthFunc(reversed ? GL_GREATER : GL_LESS);
    glClearDepth(!reversed);
    clear_frame(0);
    draw_triangle(h, &s,
                  (const float[3][3]){{-0.9F, -0.7F, 1.5F}, {0.8F, -0.2F, 0.7F}, {0, 0.9F, 1}},
                  (float[]){1, 1, 1});
    assert_ok(draw_volume(h, &s, mode));
    release_setup(&s);
}

static int darkest(host *h)
{
    const image frame = read_frame(h);
    int least = 255;
    for (int i = 0; i < h->width * h->height; i++)
        least = glm_min(least, frame.pixels[i][0]);
    free(frame.pixels);
    return least;
}

static void multisampled_silhouettes_have_no_rim(void **state)
{
    for (int is_default = 0; is_default < 2; is_default++) {
        host h;
        require(open_host_with(&h, 64, 64, 24, 8, is_default ? 4 : 0));
        if (!is_default)
            use_framebuffer(&h, 64, 64, GL_RGBA8, GL_DEPTH_COMPONENT32F, 4);
        for (opr_depth_mode mode = OPR_DEPTH_MODE_AUTO; mode <= OPR_DEPTH_MODE_IMAGE; mode++)
            for (int reversed = 0; reversed < 2 && mode_runs(&h, mode); reversed++) {
                white_triangle_before_white_fog(&h, mode, reversed);
                assert_in_range(darkest(&h), 254, 255);
            }
        assert_int_equal(h.log.count, 0);
        white_triangle_before_white_fog(&h, OPR_DEPTH_MODE_HOST, false);
        assert_true(darkest(&h) < 200); // what one depth a pixel does
        assert_contains(h.log.last, "rim");
        close_host(&h);
    }
}

// A black wall inside the fog: an edge pixel must lie between the two sides by its coverage.
static void each_sample_gets_its_own_depths_fog(void **state)
{
    const float corners[3][3] = {{-0.9F, -0.7F, 0}, {0.8F, -0.2F, 0}, {0, 0.9F, 0}};
    host h;
    setup s;
    open_host(&h, 8, 8);
    make_slab(&s);
    use_framebuffer(&h, 48, 48, GL_RGBA8, GL_DEPTH24_STENCIL8, 4);
    clear_frame(0);
    draw_triangle(&h, &s, corners, (float[]){1, 1, 1});
    const image coverage = read_frame(&h);
    clear_frame(0);
    draw_triangle(&h, &s, corners, (float[]){0, 0, 0});
    assert_ok(draw_volume(&h, &s, OPR_DEPTH_MODE_AUTO));
    const image frame = read_frame(&h);
    int edges = 0;
    for (int i = 0; i < 48 * 48; i++) {
        const double covered = coverage.pixels[i][0] * LEVEL;
        edges += covered > 0 && covered < 1;
        assert_near(frame.pixels[i][0] * LEVEL, glm_lerp(0.632F, 0.3935F, covered), 1.5 * LEVEL);
    }
    assert_true(edges > 40);
    free(coverage.pixels);
    free(frame.pixels);
    release_setup(&s);
    close_host(&h);
}

static image frame_in_viewport(host *h, setup *s, opr_depth_mode mode, const int box[4])
{
    glViewport(box[0], box[1], box[2], box[3]);
    clear_frame(0.2F);
    draw_slanted(h, s);
    assert_ok(draw_volume(h, s, mode));
    return read_frame(h);
}

static void assert_viewport(image whole, image part, const int box[4])
{
    for (int y = 0; y < whole.height; y++)
        for (int x = 0; x < whole.width; x++) {
            const int u = x - box[0], v = y - box[1];
            const bool inside = u >= 0 && u < part.width && v >= 0 && v < part.height;
            for (int c = 0; c < 3; c++)
                assert_near(pixel_at(whole, x, y)[c], inside ? pixel_at(part, u, v)[c] : 51,
                            inside);
        }
    free(whole.pixels);
}

static void a_viewport_may_lie_anywhere(void **state)
{
    static const int boxes[][4] = {
        {137, 61, 101, 75}, {-40, 250, 101, 75}, {350, -50, 101, 75}, {450, 10, 101, 75}};
    setup s;
    make_blobs(&s, OPR_U8);
    for (int kind = 0; kind < 3; kind++) {
        host h;
        open_host(&h, 101, 75);
        if (kind)
            use_framebuffer(&h, 101, 75, GL_RGBA8, GL_DEPTH24_STENCIL8, 4 * (kind - 1));
        const image alone = frame_in_viewport(&h, &s, OPR_DEPTH_MODE_AUTO, (int[]){0, 0, 101, 75});
        close_host(&h);
        // A new handle each time, so that the modes are checked with the viewport partly outside.
        for (size_t i = 0; i < COUNT(boxes); i++) {
            open_host(&h, 400, 300);
            if (kind)
                use_framebuffer(&h, 400, 300, GL_RGBA8, GL_DEPTH24_STENCIL8, 4 * (kind - 1));
            glViewport(boxes[i][0], boxes[i][1], 101, 75);
            clear_frame(0);
            FOR_MODES (mode)
                if (mode_runs(&h, mode) && (kind < 2 || mode <= OPR_DEPTH_MODE_IMAGE))
                    assert_viewport(frame_in_viewport(&h, &s, mode, boxes[i]), alone, boxes[i]);
            close_host(&h);
        }
        free(alone.pixels);
    }
    release_setup(&s);
}

static void the_scissor_confines_the_volume(void **state)
{
    host h;
    setup s;
    open_host(&h, 40, 30);
    make_slab(&s);
    FOR_MODES (mode) {
        glDisable(GL_SCISSOR_TEST);
        clear_frame(0);
        draw_half_wall(&h, &s);
        glEnable(GL_SCISSOR_TEST);
        glScissor(10, 5, 20, 9);
        if (!mode_runs(&h, mode))
            continue;
        assert_ok(draw_volume(&h, &s, mode));
        const image frame = read_frame(&h);
        for (int i = 0; i < 40 * 30; i++) {
            const bool inside = i % 40 >= 10 && i % 40 < 30 && i / 40 >= 5 && i / 40 < 14;
            assert_near(frame.pixels[i][0] * LEVEL, inside * (i % 40 < 20 ? 0.393 : 0.632), LEVEL);
        }
        free(frame.pixels);
    }
    release_setup(&s);
    close_host(&h);
}

static void only_the_first_draw_buffer_of_a_g_buffer_is_written(void **state)
{
    host h;
    setup s;
    open_host(&h, 16, 16);
    make_slab(&s);
    GLuint textures[4];
    glGenTextures(4, textures);
    glGenFramebuffers(1, &h.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, h.framebuffer);
    for (int i = 0; i < 4; i++) {
        glBindTexture(GL_TEXTURE_2D, textures[i]);
        glTexStorage2D(GL_TEXTURE_2D, 1, i < 3 ? GL_RGBA8 : GL_DEPTH_COMPONENT32F, 16, 16);
        glFramebufferTexture(GL_FRAMEBUFFER, i < 3 ? GL_COLOR_ATTACHMENT0 + i : GL_DEPTH_ATTACHMENT,
                             textures[i], 0);
    }
    glDrawBuffers(1, (GLenum[]){GL_COLOR_ATTACHMENT2});
    clear_frame(0);
    draw_half_wall(&h, &s);
    glDrawBuffers(3, (GLenum[]){GL_COLOR_ATTACHMENT2, GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});
    for (int i = 1; i < 3; i++)
        glClearBufferfv(GL_COLOR, i, (float[]){0.2F, 0.2F, 0.2F, 0.2F});
    assert_ok(draw_volume(&h, &s, OPR_DEPTH_MODE_AUTO));
    for (int i = 0; i < 3; i++) {
        glReadBuffer(GL_COLOR_ATTACHMENT0 + i);
        const image frame = read_frame(&h);
        assert_near(frame.pixels[0][0] * LEVEL, i < 2 ? 0.2 : 0.393, LEVEL);
        assert_near(frame.pixels[15][0] * LEVEL, i < 2 ? 0.2 : 0.632, LEVEL);
        free(frame.pixels);
    }
    release_setup(&s);
    close_host(&h);
}

static double depth_in_frame(host *h, int x)
{
    float depth = NAN;
    resolve_frame(h, GL_DEPTH_BUFFER_BIT);
    glReadPixels(x, 3, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    return depth;
}

static void the_volume_writes_its_own_depth_on_request(void **state)
{
    host h;
    setup s;
    open_host(&h, 8, 8);
    make_slab(&s);
    for (int kind = 0; kind < 4; kind++) {
        const bool reversed = kind % 2;
        use_framebuffer(&h, 8, 8, GL_RGBA8, GL_DEPTH24_STENCIL8, kind / 2 * 4);
        glDepthRange(reversed ? 0.9 : 0.1, reversed ? 0.1 : 0.9);
        glDepthFunc(reversed ? GL_GREATER : GL_LESS);
        glClearDepth(!reversed);
        FOR_MODES (mode)
            for (int reached = 0; reached < 2 && mode_runs(&h, mode); reached++) {
                clear_frame(0);
                draw_half_wall(&h, &s);
                assert_ok(opr_gl_draw(h.gl, scene_of(&s),
                                      opr_gl_draw_params(.depth_mode = mode, .write_depth = true,
                                                         .surface_opacity = reached ? 0 : 0.7),
                                      &err));
                // Opacity passes a half at ln 2 into the slab, which is behind the wall.
                const double surface = 0.1 + 0.8 * (1.5 + log(2)) / 4;
                assert_near(depth_in_frame(&h, 1), 0.5, 1e-6);
                assert_near(depth_in_frame(&h, 6),
                            !reached   ? !reversed
                            : reversed ? 1 - surface
                                       : surface,
                            2e-4);
                assert_near(darkest(&h) * LEVEL, 0.393, LEVEL);
            }
    }
    use_framebuffer(&h, 8, 8, GL_RGBA8, 0, 0);
    assert_fails(opr_gl_draw(h.gl, scene_of(&s), opr_gl_draw_params(.write_depth = true), &err),
                 OPR_ERR_UNSUPPORTED, "no depth buffer");
    release_setup(&s);
    close_host(&h);
}

static void auto_picks_quickly_and_again_when_the_framebuffer_changes(void **state)
{
    host h;
    open_host(&h, 1920, 1080);
    for (int kind = 0; kind < 3; kind++) {
        if (kind)
            use_framebuffer(&h, 1920, 1080, GL_RGBA8, GL_DEPTH_COMPONENT32F, 4 * (kind - 1));
        clear_frame(0);
        glFinish();
        const double start = opr_now_ms();
        assert_ok(opr_gl_check_depth_mode(h.gl, OPR_DEPTH_MODE_AUTO, &err));
        const double ms = opr_now_ms() - start;
        print_message("auto took %.1f ms\n", ms);
        if (backend == OPR_BACKEND_CUDA && !getenv("OPALRAY_BRIEF")) // not on a software rasterizer
            assert_true(ms < 100);
        setup s;
        make_slab(&s);
        assert_ok(opr_gl_draw(h.gl, scene_of(&s), opr_gl_draw_params(.downscale = 64), &err));
        const bool is_exact = stats_of(&h).depth_mode <= OPR_DEPTH_MODE_IMAGE;
        assert_int_equal(is_exact, backend == OPR_BACKEND_CUDA || kind == 2);
        release_setup(&s);
    }
    close_host(&h);
}

static int open_files(void)
{
    DIR *folder = opendir("/proc/self/fd");
    require(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void ten_thousand_frames_leave_memory_flat(void **state)
{
    const int frames = getenv("OPALRAY_BRIEF") ? 400 : 10000;
    host h;
    setup s;
    open_host(&h, 8, 8);
    make_slab(&s);
    s.scene.step_voxels = 4;
    opr_filter *filter = NULL;
    assert_ok(opr_filter_create(opr_filter_params(.kind = OPR_FILTER_SHARPEN), &filter, &err));
    size_t host_kib = 0, device_kib = 0;
    int files = 0;
    opr_depth_mode mode = OPR_DEPTH_MODE_AUTO;
    for (int frame = 0; frame <= frames; frame++) {
        const int turn = frame % 1000; // so that frames a thousand apart are alike
        if (turn % 25 == 0)
            use_framebuffer(&h, 64 + turn % 61, 48 + turn % 37, GL_RGBA8, GL_DEPTH24_STENCIL8,
                            turn % 100 ? 0 : 4);
        if (turn % 10 == 0)
            mode = mode_runs(&h, turn / 10 % 9) ? turn / 10 % 9 : OPR_DEPTH_MODE_AUTO;
        clear_frame(0);
        draw_half_wall(&h, &s);
        assert_ok(opr_volume_update(s.volume, opr_volume_header(s.volume)->voxels, &err));
        assert_ok(draw_volume(&h, &s, mode));
        if (turn % 5 == 0)
            assert_ok(opr_gl_filter(h.gl, filter, &err));
        if (frame == 2000) {
            host_kib = resident_kib();
            device_kib = free_device_kib();
            files = open_files();
        }
    }
    if (files) {
        print_message("over 8000 frames: host %+ld KiB, device %+ld KiB\n",
                      (long)(resident_kib() - host_kib), (long)(device_kib - free_device_kib()));
        assert_true(resident_kib() < host_kib + 4096);
        assert_true(free_device_kib() + 4096 > device_kib);
        assert_int_equal(open_files(), files);
    }
    assert_near(darkest(&h) * LEVEL, 0.393 - (0.632 - 0.393), 0.13); // the sharpened edge
    opr_filter_destroy(&filter);
    release_setup(&s);
    close_host(&h);
}

static void wrong_arguments_get_a_status_and_a_message(void **state)
{
    host h;
    setup s;
    open_host(&h, 8, 8);
    make_slab(&s);
    clear_frame(0);
    const opr_scene *scene = scene_of(&s);
    opr_gl_image *registered = NULL;
    assert_fails(opr_gl_create(NULL, NULL, &err), OPR_ERR_ARGUMENT, "out");
    assert_fails(opr_gl_draw(NULL, scene, NULL, &err), OPR_ERR_ARGUMENT, "NULL");
    assert_fails(opr_gl_draw(h.gl, NULL, NULL, &err), OPR_ERR_ARGUMENT, "opr_scene");
    assert_fails(opr_gl_draw(h.gl, scene, &(opr_gl_draw_params){0}, &err), OPR_ERR_ARGUMENT,
                 "struct_size");
    assert_fails(opr_gl_draw(h.gl, scene, opr_gl_draw_params(.depth_mode = 77), &err),
                 OPR_ERR_ARGUMENT, "77");
    assert_fails(opr_gl_draw(h.gl, scene, opr_gl_draw_params(.downscale = -2), &err),
                 OPR_ERR_ARGUMENT, "downscale");
    assert_fails(opr_gl_draw(h.gl, scene, opr_gl_draw_params(.surface_opacity = 1), &err),
                 OPR_ERR_ARGUMENT, "surface_opacity");
    assert_fails(opr_gl_get_stats(h.gl, false, NULL, &err), OPR_ERR_ARGUMENT, "opr_gl_stats");
    assert_fails(opr_gl_filter(h.gl, NULL, &err), OPR_ERR_ARGUMENT, "NULL");
    assert_fails(opr_gl_image_create(h.gl, GL_TEXTURE_2D, 4242, &registered, &err),
                 OPR_ERR_ARGUMENT, "4242");
    assert_fails(opr_gl_image_filter(registered, NULL, &err), OPR_ERR_ARGUMENT, "NULL");
    s.scene.log_depth_far = 100;
    assert_fails(draw_volume(&h, &s, OPR_DEPTH_MODE_AUTO), OPR_ERR_ARGUMENT, "perspective");
    s.scene.log_depth_far = 0;
    assert_int_equal(darkest(&h), 0); // none of that touched the frame

    glEnable(0x1234);
    assert_ok(opr_gl_draw(h.gl, scene, NULL, &err));
    assert_contains(h.log.last, "pending");
    assert_near(darkest(&h) * LEVEL, 0.632, LEVEL);
    glGenFramebuffers(1, &h.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, h.framebuffer);
    assert_fails(draw_volume(&h, &s, OPR_DEPTH_MODE_AUTO), OPR_ERR_UNSUPPORTED, "incomplete");
    release_setup(&s);
    close_host(&h);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_picks_quickly_and_again_when_the_framebuffer_changes),
        cmocka_unit_test(multisampled_silhouettes_have_no_rim),
        cmocka_unit_test(each_sample_gets_its_own_depths_fog),
        cmocka_unit_test(a_viewport_may_lie_anywhere),
        cmocka_unit_test(the_scissor_confines_the_volume),
        cmocka_unit_test(only_the_first_draw_buffer_of_a_g_buffer_is_written),
        cmocka_unit_test(the_volume_writes_its_own_depth_on_request),
        cmocka_unit_test(ten_thousand_frames_leave_memory_flat),
        cmocka_unit_test(wrong_arguments_get_a_status_and_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
