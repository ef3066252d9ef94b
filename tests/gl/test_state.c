// With hostile state the picture is the same, and the state comes back untouched.
#include "hostile.h"

#include <stdlib.h>

enum { WIDTH = 33, HEIGHT = 17 };

static double uneven(const double p[3])
{
    return 130 + 100 * sin(3 * p[0] + 2 * p[1] + p[2]);
}

// Reads through a context state that is no longer fit for reading.
static image read_after_calming(host *h)
{
    static const GLenum zeroed[] = {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS,
                                    GL_PACK_SWAP_BYTES};
    static const GLenum ones[] = {GL_RED_SCALE, GL_BLUE_SCALE};
    static const GLenum zeros[] = {GL_GREEN_BIAS, GL_ALPHA_BIAS, GL_MAP_COLOR};
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glPixelStorei(GL_PACK_ALIGNMENT, 4);
    for (size_t i = 0; i < COUNT(zeroed); i++)
        glPixelStorei(zeroed[i], 0);
    for (size_t i = 0; i < COUNT(ones); i++)
        glPixelTransferi(ones[i], 1);
    for (size_t i = 0; i < COUNT(zeros); i++)
        glPixelTransferi(zeros[i], 0);
    glDisable(GL_RASTERIZER_DISCARD);
    return read_frame(h);
}

// Everything that the library can be asked to do, on its first use of the context.
static void use_everything(host *h, setup *s, opr_depth_mode mode, const opr_gl_layer *layer,
                           const gl_state *before)
{
    opr_filter *filter = NULL;
    opr_gl_image *registered = NULL;
    assert_ok(
        opr_filter_create(opr_filter_params(.kind = OPR_FILTER_BLUR, .sigma = 0.6), &filter, &err));
    opr_gl_destroy(&h->gl);
    assert_ok(opr_gl_create(opr_renderer_params(.backend = backend), &h->gl, &err));
    assert_state_unchanged(before);
    assert_ok(opr_gl_draw(h->gl, scene_of(s),
                          opr_gl_draw_params(.depth_mode = mode, .layers = layer, .layer_count = 1,
                                             .color_space = OPR_COLOR_DISPLAY),
                          &err));
    assert_state_unchanged(before);
    opr_gl_begin_frame(h->gl);
    assert_ok(opr_gl_draw(h->gl, scene_of(s),
                          opr_gl_draw_params(.depth_mode = mode, .write_depth = true,
                                             .color_space = OPR_COLOR_DISPLAY),
                          &err));
    assert_state_unchanged(before);
    const opr_gl_textures *textures = opr_gl_textures(.depth = layer->depth, .color = layer->color);
    assert_ok(opr_gl_transmittance(h->gl, scene_of(s), textures, NULL, &err));
    assert_state_unchanged(before);
    assert_ok(opr_gl_render(h->gl, scene_of(s),
                            opr_gl_textures(.color = layer->color, .surface_depth = layer->depth),
                            NULL, &err));
    assert_state_unchanged(before);
    assert_true(stats_of(h).march_ms > 0);

    assert_fails(opr_gl_draw(h->gl, opr_scene(), NULL, &err), OPR_ERR_ARGUMENT, "matrix");
    assert_state_unchanged(before);
    assert_ok(opr_gl_filter(h->gl, filter, &err));
    assert_state_unchanged(before);
    if (h->framebuffer) {
        assert_ok(
            opr_gl_image_create(h->gl, GL_RENDERBUFFER, h->renderbuffers[0], &registered, &err));
        assert_ok(opr_gl_image_filter(registered, filter, &err));
        opr_gl_image_destroy(&registered);
    }
    opr_gl_destroy(&h->gl);
    assert_state_unchanged(before);
    assert_no_cuda_error();
    opr_filter_destroy(&filter);
}

static image frame_of(setup *s, int kind, opr_depth_mode mode, bool hostile)
{
    static gl_state before;
    host h;
    open_host(&h, WIDTH, HEIGHT);
    if (kind)
        use_framebuffer(&h, WIDTH, HEIGHT, GL_RGBA8, GL_DEPTH24_STENCIL8, 4 * (kind - 1));
    clear_frame(0.2F);
    draw_slanted(&h, s);
    mode = mode_runs(&h, mode) ? mode : OPR_DEPTH_MODE_AUTO;
    const opr_gl_layer layer =
        make_layer(WIDTH, HEIGHT, 0.1F, 0.3F, (float[]){0.2F, 0.1F, 0, 0.25F});
    const GLuint buffer = hostile ? set_hostile_state() : 0;
    record_state(&before);
    use_everything(&h, s, mode, &layer, &before);
    uint8_t filling[4096];
    if (buffer)
        glGetBufferSubData(GL_PIXEL_PACK_BUFFER, 0, sizeof filling, filling);
    for (size_t i = 0; buffer && i < sizeof filling; i++)
        assert_int_equal(filling[i], 0x77);
    const image frame = read_after_calming(&h);
    close_host(&h);
    return frame;
}

static void hostile_state_changes_nothing_and_is_not_changed(void **state)
{
    setup s;
    make_blobs(&s, OPR_U8);
    opr_volume_destroy(&s.volume);
    s.volume = make_volume(OPR_U8, (int[]){5, 7, 3}, (double[]){0.4, 0.3, 0.6}, uneven);
    for (int kind = 0; kind < 3; kind++)
        FOR_MODES (mode) {
            const image calm = frame_of(&s, kind, mode, false);
            assert_true(pixel_at(calm, WIDTH / 2, HEIGHT / 2)[0] > 60);
            // On an H200 this state moves two pixels by one level. Which setting does is unknown.
            const int rounding = backend == OPR_BACKEND_CUDA;
            if (compare_and_free(frame_of(&s, kind, mode, true), calm) > rounding)
                fail_msg("framebuffer %d differs in mode %s", kind, opr_depth_mode_name(mode));
            free(calm.pixels);
        }
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hostile_state_changes_nothing_and_is_not_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
