// The host's translucent layers and shadow map, by every route.
#include "support/host.h"

#include <stdlib.h>

enum { WIDTH = 34, HEIGHT = 19 };

static void assert_frame(host *h, const double left[2], const double right[2])
{
    const image frame = read_frame(h);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        for (int c = 0; c < 2; c++)
            assert_near(frame.pixels[i][c] * LEVEL, (i % WIDTH < WIDTH / 2 ? left : right)[c],
                        1.5 * LEVEL);
    free(frame.pixels);
}

// A wall halves the slab on the left. The black pane lies before it at a quarter, and on the right
// half way; the red one lies behind the slab.
static void layers_take_their_place_in_every_mode(void **state)
{
    setup s;
    make_slab(&s);
    for (int samples = 0; samples <= 4; samples += 4) {
        host h;
        open_host(&h, WIDTH, HEIGHT);
        if (samples)
            use_framebuffer(&h, WIDTH, HEIGHT, GL_RGBA8, GL_DEPTH24_STENCIL8, samples);
        const opr_gl_layer layers[] = {
            make_layer(WIDTH, HEIGHT, 0.4375F, 0.5F, (float[]){0, 0, 0, 0.5F}),
            make_layer(WIDTH, HEIGHT, 0.8F, 0.8F, (float[]){0.8F, 0, 0, 0.8F})};
        FOR_MODES (mode)
            for (size_t count = 1; count <= 2 && mode_runs(&h, mode); count++) {
                clear_frame(0);
                draw_half_wall(&h, &s);
                assert_ok(opr_gl_draw(
                    h.gl, scene_of(&s),
                    opr_gl_draw_params(.depth_mode = mode, .layers = layers, .layer_count = count),
                    &err));
                const double left = 0.221 + 0.5 * (0.393 - 0.221),
                             red = count > 1 ? 0.8 * 0.5 * exp(-1) : 0;
                assert_frame(&h, (double[]){left, left}, (double[]){0.513 + red, 0.513});
            }
        close_host(&h);
    }
    release_setup(&s);
}

static void layers_show_where_no_volume_is(void **state)
{
    setup s;
    host h;
    make_slab(&s);
    open_host(&h, WIDTH, HEIGHT);
    const opr_gl_layer red = make_layer(WIDTH, HEIGHT, 0.8F, 0.8F, (float[]){0.8F, 0, 0, 0.8F});
    s.instance.crop = &(opr_box){{9, 9, 9}, {10, 10, 10}};
    for (int downscale = 1; downscale <= 2; downscale++) {
        clear_frame(0);
        assert_ok(opr_gl_draw(
            h.gl, scene_of(&s),
            opr_gl_draw_params(.downscale = downscale, .layers = &red, .layer_count = 1), &err));
        assert_frame(&h, (double[]){0.8, 0}, (double[]){0.8, 0});
        release_setup(&s);
    }
    close_host(&h);
}

static void a_shadow_map_darkens_what_it_covers(void **state)
{
    static const float from_above[16] = {0.1F, 0, 0,     0, 0,    0.1F, 0,    0,
                                         0,    0, -0.1F, 0, 0.5F, 0.5F, 0.5F, 1};
    setup s;
    host h;
    make_slab(&s);
    RESTYLE(&s, p.lighting = OPR_LIGHTING_SHADOWS);
    s.scene.light_direction[2] = 1;
    open_host(&h, WIDTH, HEIGHT);
    const opr_gl_layer veil = make_layer(8, 6, 0.1F, 0.1F, (float[]){0, 0, 0, 0.5F});
    const opr_gl_layer maps[] = {{0}, veil, {veil.depth, 0}};
    FOR_MODES (mode) {
        int grey[COUNT(maps)];
        for (size_t i = 0; i < COUNT(maps); i++) {
            clear_frame(0);
            assert_ok(opr_gl_draw(h.gl, scene_of(&s),
                                  opr_gl_draw_params(.depth_mode = mode_runs(&h, mode) ? mode : 0,
                                                     .shadow_layers = &maps[i],
                                                     .shadow_layer_count = i > 0,
                                                     .shadow_matrix = from_above),
                                  &err));
            const image frame = read_frame(&h);
            grey[i] = pixel_at(frame, WIDTH / 2, HEIGHT / 2)[0];
            free(frame.pixels);
        }
        assert_true(grey[0] > grey[2] + 30);
        assert_near(grey[1], (grey[0] + grey[2]) / 2.0, 1);
    }
    close_host(&h);
    release_setup(&s);
}

static void wrong_textures_are_refused(void **state)
{
    setup s;
    host h;
    make_slab(&s);
    open_host(&h, WIDTH, HEIGHT);
    const opr_gl_layer small = make_layer(4, 4, 0, 0, (float[]){0, 0, 0, 1});
    const opr_gl_layer unknown = {9999, 9999};
    assert_fails(opr_gl_draw(h.gl, scene_of(&s),
                             opr_gl_draw_params(.layers = &small, .layer_count = 1), &err),
                 OPR_ERR_ARGUMENT, "make it 34x19");
    assert_fails(opr_gl_draw(h.gl, scene_of(&s),
                             opr_gl_draw_params(.layers = &unknown, .layer_count = 1), &err),
                 OPR_ERR_ARGUMENT, "9999");
    assert_fails(opr_gl_draw(h.gl, scene_of(&s),
                             opr_gl_draw_params(.shadow_layers = &small, .shadow_layer_count = 1),
                             &err),
                 OPR_ERR_ARGUMENT, "matrix");
    assert_ok(draw_volume(&h, &s, OPR_DEPTH_MODE_AUTO));
    close_host(&h);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_take_their_place_in_every_mode),
        cmocka_unit_test(layers_show_where_no_volume_is),
        cmocka_unit_test(a_shadow_map_darkens_what_it_covers),
        cmocka_unit_test(wrong_textures_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
