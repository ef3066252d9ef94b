// Filters on framebuffers and registered images give what they give in memory.
#include "support/host.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 75, HEIGHT = 41 };

static setup blobs;
static opr_filter *filter;

static int make_filter(void **state)
{
    static const float lopsided[] = {0.5F, 0, 0, 0.1F, 0.1F, 0.3F};
    make_blobs(&blobs, OPR_U8);
    return opr_filter_create(
        opr_filter_params(.kind = OPR_FILTER_KERNEL, .width = 3, .height = 2, .weights = lopsided),
        &filter, &err);
}

static int release_filter(void **state)
{
    release_setup(&blobs);
    opr_filter_destroy(&filter);
    return 0;
}

// Draws a frame, and returns what filtering should make of it.
static image draw_and_predict(host *h)
{
    clear_frame(0.2F);
    draw_slanted(h, &blobs);
    assert_ok(draw_volume(h, &blobs, OPR_DEPTH_MODE_AUTO));
    const image before = read_frame(h), after = read_frame(h);
    assert_ok(opr_filter_apply(
        opr_gl_renderer(h->gl), filter, before.pixels,
        opr_target(.width = h->width, .height = h->height, .pixels = after.pixels), &err));
    assert_true(compare_and_free(before, after) > 30);
    return after;
}

static const GLenum colors[] = {GL_RGBA8, GL_SRGB8_ALPHA8, GL_RGBA16F, GL_RGBA32F};

static void any_framebuffer_can_be_filtered(void **state)
{
    for (int samples = 0; samples <= 4; samples += 4) {
        host h;
        require(open_host_with(&h, WIDTH, HEIGHT, 24, 8, samples));
        for (size_t i = 0; i <= COUNT(colors); i++) {
            if (i > 0) // the default framebuffer comes first
                use_framebuffer(&h, WIDTH + i, HEIGHT, colors[i - 1], GL_DEPTH_COMPONENT24,
                                samples);
            const image expected = draw_and_predict(&h);
            assert_ok(opr_gl_filter(h.gl, filter, &err));
            if (compare_and_free(read_frame(&h), expected) > 1)
                fail_msg("framebuffer %zu with %d samples is wrong", i, samples);
            free(expected.pixels);
        }
        assert_null(stats_of(&h).interop_failure);
        close_host(&h);
    }
}

static void textures_and_renderbuffers_can_be_registered(void **state)
{
    host h;
    open_host(&h, 8, 8);
    for (size_t i = 0; i < 2 * COUNT(colors); i++) {
        use_framebuffer(&h, WIDTH, HEIGHT, colors[i / 2], GL_DEPTH_COMPONENT24, 0);
        GLuint name = h.renderbuffers[0];
        if (i % 2) {
            glGenTextures(1, &name);
            glBindTexture(GL_TEXTURE_2D, name);
            glTexStorage2D(GL_TEXTURE_2D, 1, colors[i / 2], WIDTH, HEIGHT);
            glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, name, 0);
        }
        opr_gl_image *registered = NULL;
        assert_ok(opr_gl_image_create(h.gl, i % 2 ? GL_TEXTURE_2D : GL_RENDERBUFFER, name,
                                      &registered, &err));
        for (int frame = 0; frame < 2; frame++) {
            const image expected = draw_and_predict(&h);
            assert_ok(opr_gl_image_filter(registered, filter, &err));
            // The prediction rounds twice to 8 bits, and half floats add a rounding of their own.
            assert_in_range(compare_and_free(read_frame(&h), expected), 0,
                            colors[i / 2] == GL_RGBA16F ? 2 : 1);
            free(expected.pixels);
        }
        opr_gl_image_destroy(&registered);
    }
    assert_null(stats_of(&h).interop_failure);
    assert_no_cuda_error();
    close_host(&h);
}

static void only_the_viewport_is_filtered_and_its_edges_clamp(void **state)
{
    host h;
    open_host(&h, WIDTH, HEIGHT);
    clear_frame(1);
    glEnable(GL_SCISSOR_TEST);
    glScissor(20, 10, 30, 20);
    clear_frame(0.2F);
    glDisable(GL_SCISSOR_TEST);
    const image before = read_frame(&h);
    glViewport(20, 10, 30, 20);
    assert_ok(opr_gl_filter(h.gl, filter, &err));
    assert_int_equal(compare_and_free(read_frame(&h), before), 0);
    glViewport(19, 10, 30, 20);
    assert_ok(opr_gl_filter(h.gl, filter, &err));
    const image after = read_frame(&h);
    assert_near(pixel_at(after, 20, 15)[0], 0.6 * 255 + 0.4 * 51, 1);
    assert_int_equal(pixel_at(after, 18, 15)[0], 255);
    free(before.pixels);
    free(after.pixels);
    close_host(&h);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_framebuffer_can_be_filtered),
        cmocka_unit_test(textures_and_renderbuffers_can_be_registered),
        cmocka_unit_test(only_the_viewport_is_filtered_and_its_edges_clamp),
    };
    return cmocka_run_group_tests(tests, make_filter, release_filter);
}
