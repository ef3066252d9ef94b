// Hosts whose depth is a texture, and hosts that composite by themselves.
#include "gl/pipeline.h"
#include "support/host.h"

#include <stdlib.h>

enum { WIDTH = 34, HEIGHT = 20 };

static GLuint make_texture(GLenum format, int width)
{
    GLuint name = 0;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexStorage2D(GL_TEXTURE_2D, 1, format, width, HEIGHT);
    return name;
}

// Halfway through the slab on the left, and the far plane on the right. It compares, as a shadow
// map does.
static GLuint make_depth(GLenum format, int width)
{
    const bool has_stencil = format == GL_DEPTH24_STENCIL8;
    const GLuint name = make_texture(format, width);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    for (int i = 0; i < width * HEIGHT; i++)
        glTexSubImage2D(GL_TEXTURE_2D, 0, i % width, i / width, 1, 1,
                        has_stencil ? GL_DEPTH_STENCIL : GL_DEPTH_COMPONENT,
                        has_stencil ? GL_UNSIGNED_INT_24_8 : GL_UNSIGNED_INT,
                        &(uint32_t){i % width < width / 2 ? 1U << 31 : UINT32_MAX});
    return name;
}

static double texel(GLuint name, GLenum layout, int x)
{
    float texels[WIDTH * HEIGHT];
    glBindTexture(GL_TEXTURE_2D, name);
    glGetTexImage(GL_TEXTURE_2D, 0, layout, GL_FLOAT, texels);
    return texels[x];
}

// Mesa reads depth in place only under a core profile.
static void open_core_host(host *h)
{
    open_host(h, WIDTH, HEIGHT);
    switch_to_core(h);
    use_framebuffer(h, WIDTH, HEIGHT, GL_RGBA8, GL_DEPTH24_STENCIL8, 0);
}

static void check_textures(host *h, setup *s, opr_depth_mode mode, int kind)
{
    static const GLenum colors[] = {GL_RGBA8, GL_RGBA32F, GL_SRGB8_ALPHA8};
    const GLuint depth = make_depth(kind ? GL_DEPTH24_STENCIL8 : GL_DEPTH_COMPONENT32F, WIDTH);
    const GLuint color = make_texture(colors[kind], WIDTH);
    const GLuint surface = make_texture(kind == 1 ? GL_R32F : GL_DEPTH_COMPONENT32F, WIDTH);
    const opr_gl_textures *textures =
        opr_gl_textures(.depth = depth, .color = color, .surface_depth = surface);
    for (int twice = 0; twice < 2; twice++) // it replaces, and does not blend
        assert_ok(opr_gl_render(h->gl, scene_of(s), textures,
                                opr_gl_draw_params(.depth_mode = mode), &err));
    const double red = kind == 0 ? 0.5 * fog_alpha(1) : kind == 1 ? 0.21404 * fog_alpha(1) : 0.4034;
    assert_near(texel(color, GL_ALPHA, 3), fog_alpha(0.5), LEVEL);
    assert_near(texel(color, GL_RED, WIDTH - 3), red, LEVEL);
    const GLenum layout = kind == 1 ? GL_RED : GL_DEPTH_COMPONENT;
    assert_near(texel(surface, layout, 3), 1, 0);
    assert_near(texel(surface, layout, WIDTH - 3), (1.5 + log(2)) / 4, 1e-4);
    glDeleteTextures(3, (GLuint[]){depth, color, surface});
}

static void depth_goes_in_and_colour_and_depth_come_out(void **state)
{
    setup s;
    make_slab(&s);
    RESTYLE(&s, p.color = &(opr_color_point){0, {0.5, 0.5, 0.5}}, p.color_count = 1);
    for (int is_core = 0; is_core < 2; is_core++) {
        host h;
        if (is_core)
            open_core_host(&h);
        else
            open_host(&h, WIDTH, HEIGHT);
        clear_frame(0.2F);
        FOR_MODES (mode)
            for (int kind = mode != OPR_DEPTH_MODE_AUTO; kind < 3 && mode_runs(&h, mode); kind++)
                check_textures(&h, &s, mode, kind);
        const image frame = read_frame(&h);
        assert_near(frame.pixels[0][0] * LEVEL, 0.2, LEVEL);
        free(frame.pixels);
        close_host(&h);
    }
    release_setup(&s);
}

static void an_attached_depth_texture_is_read_in_place_under_any_viewport(void **state)
{
    setup s;
    host h;
    make_slab(&s);
    open_core_host(&h);
    const GLuint depth = make_depth(GL_DEPTH24_STENCIL8, WIDTH);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, depth, 0);
    for (int swizzled = 0; swizzled < 2; swizzled++) {
        glBindTexture(GL_TEXTURE_2D, depth);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, swizzled ? GL_ZERO : GL_RED);
        glClearBufferfv(GL_COLOR, 0, (float[4]){0});
        glViewport(9, 2, 20, 10);
        assert_ok(draw_volume(&h, &s, OPR_DEPTH_MODE_SHADER));
        assert_int_equal(h.gl->surface.depth_texture, swizzled ? 0 : depth);
        const image frame = read_frame(&h);
        for (int x = 0; x < WIDTH; x++)
            assert_near(pixel_at(frame, x, 5)[0] * LEVEL,
                        x < 9 || x >= 29 ? 0 : fog_alpha(x < WIDTH / 2 ? 0.5 : 1), LEVEL);
        free(frame.pixels);
    }
    close_host(&h);
    release_setup(&s);
}

static void a_lights_transmittance_alternates_with_frames_of_another_size(void **state)
{
    setup s;
    host h;
    make_slab(&s);
    open_host(&h, 50, 40);
    const GLuint depth = make_depth(GL_DEPTH_COMPONENT24, WIDTH),
                 shadow = make_texture(GL_R32F, WIDTH);
    GLuint buffer = 0;
    for (int frame = 0; frame < 3; frame++) {
        assert_ok(opr_gl_transmittance(h.gl, scene_of(&s),
                                       opr_gl_textures(.depth = frame ? depth : 0, .color = shadow),
                                       NULL, &err));
        assert_near(texel(shadow, GL_RED, 3), exp(frame ? -0.5 : -1), 1e-4);
        assert_near(texel(shadow, GL_RED, WIDTH - 3), exp(-1), 1e-4);
        assert_true(!frame ||
                    (h.gl->exchange.layout.width == 50 && h.gl->exchange.buffers[0] == buffer));
        clear_frame(0);
        assert_ok(draw_volume(&h, &s, OPR_DEPTH_MODE_SHADER));
        buffer = h.gl->exchange.buffers[0];
    }
    close_host(&h);
    release_setup(&s);
}

static void unfit_textures_are_refused_by_name(void **state)
{
    setup s;
    host h;
    make_slab(&s);
    open_host(&h, WIDTH, HEIGHT);
    const GLuint color = make_texture(GL_RGBA8, WIDTH),
                 depth = make_depth(GL_DEPTH_COMPONENT24, WIDTH);
    const struct {
        opr_gl_textures textures;
        const char *words;
    } cases[] = {
        {*opr_gl_textures(.depth = depth), "`color` names 0"},
        {*opr_gl_textures(.color = depth), "cannot draw"},
        {*opr_gl_textures(.color = color, .depth = make_texture(GL_R32F, WIDTH)), "colour texture"},
        {*opr_gl_textures(.color = color, .depth = make_depth(GL_DEPTH_COMPONENT24, 8)),
         "make it 34x20"},
        {*opr_gl_textures(.color = color, .depth = depth, .surface_depth = depth), "of its own"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_fails(opr_gl_render(h.gl, scene_of(&s), &cases[i].textures, NULL, &err),
                     OPR_ERR_ARGUMENT, cases[i].words);
        assert_int_equal(glGetError(), GL_NO_ERROR);
    }
    close_host(&h);
    release_setup(&s);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depth_goes_in_and_colour_and_depth_come_out),
        cmocka_unit_test(an_attached_depth_texture_is_read_in_place_under_any_viewport),
        cmocka_unit_test(a_lights_transmittance_alternates_with_frames_of_another_size),
        cmocka_unit_test(unfit_textures_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
