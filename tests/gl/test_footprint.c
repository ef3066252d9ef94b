// A volume that covers part of the viewport: only that part is copied and drawn.
#include "support/host.h"

#include <stdlib.h>

enum { WIDTH = 120, HEIGHT = 90 };

// The reference is a render to memory with all of the frame's depth, blended here.
static void assert_frame_is_right(host *h, setup *s, opr_depth_mode mode, bool top_row_first)
{
    static float depth[HEIGHT][WIDTH];
    static uint8_t volume[HEIGHT * WIDTH][4];
    clear_frame(0.2F);
    draw_slanted(h, s);
    const image expected = read_frame(h);
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_DEPTH_COMPONENT, GL_FLOAT, depth);
    assert_ok(opr_render(opr_gl_renderer(h->gl), scene_of(s),
                         opr_target(.width = WIDTH, .height = HEIGHT, .pixels = volume,
                                    .depth = depth, .top_row_first = top_row_first),
                         &err));
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        for (int c = 0; c < 4; c++)
            expected.pixels[i][c] =
                lrint(fmin(volume[i][c] + expected.pixels[i][c] * (1 - volume[i][3] * LEVEL), 255));
    assert_ok(draw_volume(h, s, mode));
    assert_in_range(compare_and_free(read_frame(h), expected), 0, 1);
    free(expected.pixels);
}

// From corner to corner, partly and wholly out of view, and around the eye.
static void aim(setup *s, int view)
{
    static const float targets[][3] = {{2, 1.5F, 0}, {-2, -1.5F, 0}, {0, 3.6F, 0}, {9, 0, 0}};
    const bool inside = view == COUNT(targets);
    const float *target = targets[inside ? 0 : view];
    look_at(s, (vec3){0.3F, 0.2F, inside ? 0.4F : 8}, (vec3){target[0], target[1], 0}, GLM_YUP);
    glm_perspective(glm_rad(45), (float)WIDTH / HEIGHT, 0.1F, 20, s->projection);
}

static void a_moving_volume_meets_fresh_depth(void **state)
{
    host h;
    setup s;
    open_host(&h, WIDTH, HEIGHT);
    make_fog(&s, 1.5, 1, 1);
    for (int flipped = 0; flipped <= opengl_has_extension("GL_ARB_clip_control"); flipped++) {
        if (flipped)
            glClipControl(GL_UPPER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
        FOR_MODES (mode)
            for (int view = 0; view < 5 && mode_runs(&h, mode); view++) {
                aim(&s, view);
                assert_frame_is_right(&h, &s, mode, flipped);
            }
    }
    release_setup(&s);
    close_host(&h);
}

// The renderer has a footprint of its own, so this compares with the closed form.
static void nothing_is_cut_off_at_any_downscale(void **state)
{
    host h;
    setup s;
    open_host(&h, WIDTH, HEIGHT);
    make_fog(&s, 1.5, 1, 1);
    look_at(&s, (vec3){0.35F, 0.3F, 3}, (vec3){0.35F, 0.3F, 0}, GLM_YUP);
    glm_ortho(-2, 2, -1.5F, 1.5F, 1, 5, s.projection); // the fog covers 45 by 30 pixels
    for (int samples = 0; samples <= 4; samples += 4)
        for (int downscale = 1; downscale <= 15; downscale += 14) {
            use_framebuffer(&h, WIDTH, HEIGHT, GL_RGBA8, GL_DEPTH24_STENCIL8, samples);
            clear_frame(0);
            assert_ok(
                opr_gl_draw(h.gl, scene_of(&s), opr_gl_draw_params(.downscale = downscale), &err));
            const image frame = read_frame(&h);
            double light = 0;
            for (int i = 0; i < WIDTH * HEIGHT; i++)
                light += frame.pixels[i][0] * LEVEL;
            assert_near(light / (45 * 30), fog_alpha(1), LEVEL);
            free(frame.pixels);
        }
    release_setup(&s);
    close_host(&h);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moving_volume_meets_fresh_depth),
        cmocka_unit_test(nothing_is_cut_off_at_any_downscale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
