// An engine's frame: float and sRGB colour, thin geometry and stencil.
#include "support/host.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 34, HEIGHT = 20 };

typedef struct floats {
    float at[HEIGHT][WIDTH][4];
} floats;

static floats read_floats(host *h)
{
    floats frame;
    resolve_frame(h, GL_COLOR_BUFFER_BIT);
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_FLOAT, &frame);
    return frame;
}

static void make_grey_slab(setup *s, double unit)
{
    make_slab(s);
    RESTYLE(s, p.color = &(opr_color_point){0, {0.5, 0.5, 0.5}}, p.color_count = 1,
            p.opacity_unit_mm = unit);
}

static void float_frames_get_faint_fog_in_linear_light_by_every_route(void **state)
{
    setup s;
    host h;
    make_grey_slab(&s, 1 / 0.0016);
    open_host(&h, WIDTH, HEIGHT);
    for (int kind = 0; kind < 4; kind++) {
        use_framebuffer(&h, WIDTH, HEIGHT, kind % 2 ? GL_RGBA16F : GL_RGBA32F, GL_DEPTH24_STENCIL8,
                        kind == 3 ? 4 : 0);
        FOR_MODES (mode) {
            if (!mode_runs(&h, mode))
                continue;
            clear_frame(0);
            draw_half_wall(&h, &s);
            assert_ok(
                opr_gl_draw(h.gl, scene_of(&s),
                            opr_gl_draw_params(.depth_mode = mode, .downscale = kind == 2 ? 3 : 1,
                                               .write_depth = kind == 0),
                            &err));
            const floats frame = read_floats(&h);
            assert_near(frame.at[5][WIDTH / 2 - 1][1], 0.21404 * fog_alpha(0.0008), 2e-6);
            assert_near(frame.at[5][WIDTH / 2][1], 0.21404 * fog_alpha(0.0016), 2e-6);
        }
    }
    close_host(&h);
    release_setup(&s);
}

static double encoded(double light)
{
    return 1.055 * pow(light, 1 / 2.4) - 0.055;
}

// Fog over white: in linear light it blends before the frame encodes it.
static void the_frame_says_what_colours_mean_unless_the_host_does(void **state)
{
    const double a = fog_alpha(1), as_shown = 0.5 * a + 1 - a, linear = 0.21404 * a + 1 - a;
    const struct {
        GLenum format;
        bool converts;
        opr_color_space space;
        double expected;
    } cases[] = {{GL_SRGB8_ALPHA8, true, OPR_COLOR_AUTO, encoded(linear)},
                 {GL_SRGB8_ALPHA8, false, OPR_COLOR_AUTO, as_shown},
                 {GL_SRGB8_ALPHA8, true, OPR_COLOR_DISPLAY, as_shown},
                 {GL_RGBA8, true, OPR_COLOR_AUTO, as_shown},
                 {GL_RGBA8, false, OPR_COLOR_LINEAR, linear},
                 {GL_RGB10_A2, true, OPR_COLOR_AUTO, as_shown},
                 {GL_R11F_G11F_B10F, false, OPR_COLOR_AUTO, linear},
                 {GL_RGBA16F, false, OPR_COLOR_DISPLAY, as_shown}};
    setup s;
    host h;
    make_grey_slab(&s, 1);
    open_host(&h, WIDTH, HEIGHT);
    for (size_t i = 0; i < COUNT(cases); i++) {
        use_framebuffer(&h, WIDTH, HEIGHT, cases[i].format, GL_DEPTH_COMPONENT24, 0);
        clear_frame(1);
        (cases[i].converts ? glEnable : glDisable)(GL_FRAMEBUFFER_SRGB);
        assert_ok(opr_gl_draw(h.gl, scene_of(&s), opr_gl_draw_params(.color_space = cases[i].space),
                              &err));
        assert_int_equal(glIsEnabled(GL_FRAMEBUFFER_SRGB), cases[i].converts);
        glDisable(GL_FRAMEBUFFER_SRGB);
        const image frame = read_frame(&h);
        assert_near(frame.pixels[0][0] * LEVEL, cases[i].expected, 2 * LEVEL);
        free(frame.pixels);
    }
    close_host(&h);
    release_setup(&s);
}

static void emission_and_float_layers_exceed_white(void **state)
{
    setup s;
    host h;
    make_grey_slab(&s, 1e-3);
    open_host(&h, WIDTH, HEIGHT);
    use_framebuffer(&h, WIDTH, HEIGHT, GL_RGBA32F, GL_DEPTH24_STENCIL8, 0);
    const opr_gl_layer pane = make_layer(WIDTH, HEIGHT, 0.1F, 0.9F, (float[]){0, 0, 0, 1});
    floats colors = {0};
    for (int x = 0; x < WIDTH; x++)
        memcpy(colors.at[3][x], (float[]){7, 0, 0, 0.25F}, sizeof colors.at[3][x]);
    glBindTexture(GL_TEXTURE_2D, pane.color);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16F, WIDTH, HEIGHT, 0, GL_RGBA, GL_FLOAT, &colors);
    s.instance.emission = 100;
    FOR_MODES (mode) {
        if (!mode_runs(&h, mode))
            continue;
        clear_frame(0);
        assert_ok(opr_gl_draw(
            h.gl, scene_of(&s),
            opr_gl_draw_params(.depth_mode = mode, .layers = &pane, .layer_count = 1), &err));
        const floats frame = read_floats(&h);
        assert_near(frame.at[3][WIDTH - 1][0], 21.404, 0.01);
        assert_near(frame.at[3][0][0], 7 + 0.75 * 21.404, 0.05);
    }
    close_host(&h);
    release_setup(&s);
}

static void clear_columns(int x, int width, double depth, int stencil)
{
    glEnable(GL_SCISSOR_TEST);
    glScissor(x, 0, width, HEIGHT);
    glClearBufferfi(GL_DEPTH_STENCIL, 0, depth, stencil);
    glDisable(GL_SCISSOR_TEST);
}

static void a_needle_survives_downscaling(void **state)
{
    setup s;
    host h;
    make_slab(&s);
    open_host(&h, WIDTH, HEIGHT);
    for (int samples = 0; samples <= 4; samples += 4) {
        use_framebuffer(&h, WIDTH, HEIGHT, GL_RGBA8, GL_DEPTH24_STENCIL8, samples);
        FOR_MODES (mode)
            for (int downscale = 2; downscale <= 8 && mode_runs(&h, mode); downscale += 3) {
                clear_frame(0);
                clear_columns(15, 2, 0.1, 0);
                assert_ok(opr_gl_draw(
                    h.gl, scene_of(&s),
                    opr_gl_draw_params(.depth_mode = mode, .downscale = downscale), &err));
                const floats frame = read_floats(&h);
                for (int x = 0; x < WIDTH; x++)
                    assert_near(frame.at[7][x][0], x == 15 || x == 16 ? 0 : fog_alpha(1), LEVEL);
            }
    }
    close_host(&h);
    release_setup(&s);
}

static void stencil_and_colour_mask_hold_on_request(void **state)
{
    setup s;
    host h;
    make_slab(&s);
    open_host(&h, WIDTH, HEIGHT);
    for (int asks = 0; asks < 2; asks++) {
        clear_frame(0);
        clear_columns(0, WIDTH, 1, 0);
        clear_columns(10, 5, 1, 3);
        glEnable(GL_STENCIL_TEST);
        glStencilFuncSeparate(GL_FRONT, GL_EQUAL, 3, 0xff);
        glStencilFuncSeparate(GL_BACK, GL_NEVER, 0, 0xff);
        glStencilOp(GL_INCR, GL_INCR, GL_INCR);
        glStencilMask(0x7f);
        glFrontFace(GL_CW);
        glColorMask(GL_TRUE, GL_FALSE, GL_TRUE, GL_TRUE);
        assert_ok(opr_gl_draw(h.gl, scene_of(&s),
                              opr_gl_draw_params(.use_stencil_test = asks, .use_color_mask = asks),
                              &err));
        GLint kept[2], stencil = 0;
        glGetIntegerv(GL_STENCIL_WRITEMASK, &kept[0]);
        glGetIntegerv(GL_FRONT_FACE, &kept[1]);
        assert_true(kept[0] == 0x7f && kept[1] == GL_CW && glIsEnabled(GL_STENCIL_TEST));
        glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
        const floats frame = read_floats(&h);
        assert_near(frame.at[4][12][0], fog_alpha(1), LEVEL);
        assert_near(frame.at[4][12][1], asks ? 0 : fog_alpha(1), LEVEL);
        assert_near(frame.at[4][20][0], asks ? 0 : fog_alpha(1), LEVEL);
        glReadPixels(12, 4, 1, 1, GL_STENCIL_INDEX, GL_INT, &stencil);
        assert_int_equal(stencil, 3);
    }
    close_host(&h);
    release_setup(&s);
}

static void mesas_inverted_packing_does_not_turn_depth_over(void **state)
{
    setup s;
    host h;
    open_host(&h, WIDTH, HEIGHT);
    if (!opengl_has_extension("GL_MESA_pack_invert")) {
        close_host(&h);
        skip();
    }
    make_blobs(&s, OPR_U8);
    FOR_MODES (mode) {
        image frames[2];
        for (int inverts = 0; inverts < 2 && mode_runs(&h, mode); inverts++) {
            clear_frame(0);
            draw_slanted(&h, &s);
            glPixelStorei(GL_PACK_INVERT_MESA, inverts);
            assert_ok(draw_volume(&h, &s, mode));
            GLint kept = -1;
            glGetIntegerv(GL_PACK_INVERT_MESA, &kept);
            assert_int_equal(kept, inverts);
            glPixelStorei(GL_PACK_INVERT_MESA, 0);
            frames[inverts] = read_frame(&h);
            if (inverts) {
                assert_int_equal(compare_and_free(frames[1], frames[0]), 0);
                free(frames[0].pixels);
            }
        }
    }
    close_host(&h);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_frames_get_faint_fog_in_linear_light_by_every_route),
        cmocka_unit_test(the_frame_says_what_colours_mean_unless_the_host_does),
        cmocka_unit_test(emission_and_float_layers_exceed_white),
        cmocka_unit_test(a_needle_survives_downscaling),
        cmocka_unit_test(stencil_and_colour_mask_hold_on_request),
        cmocka_unit_test(mesas_inverted_packing_does_not_turn_depth_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
