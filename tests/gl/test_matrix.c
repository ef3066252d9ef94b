// Every depth format, sample count, depth convention and mode, against closed forms.
#include "gl/pipeline.h"
#include "session/shader.h"
#include "support/host.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 36, HEIGHT = 28 };

static const GLenum formats[] = {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT24,  GL_DEPTH24_STENCIL8,
                                 GL_DEPTH_COMPONENT32, GL_DEPTH_COMPONENT32F, GL_DEPTH32F_STENCIL8};
static const char *const format_names[] = {"d16", "d24", "d24s8", "d32", "d32f", "d32fs8"};

typedef struct convention {
    const char *name;
    double range[2];
    bool orthographic, off_axis, infinite, reversed, from_zero, upper_left, logarithmic;
} convention;

static const convention conventions[] = {
    {"standard", .range = {0, 1}},
    {"off-axis", {0, 1}, .off_axis = true},
    {"orthographic", {0, 1}, .orthographic = true},
    {"infinite", {0, 1}, .infinite = true},
    {"zero to one", {0, 1}, .from_zero = true},
    {"reversed", {0, 1}, .reversed = true},
    {"reversed, zero to one", {0, 1}, .reversed = true, .from_zero = true},
    {"reversed, infinite", {0, 1}, .reversed = true, .from_zero = true, .infinite = true},
    {"reversed, orthographic", {0, 1}, .reversed = true, .from_zero = true, .orthographic = true},
    {"narrow range", .range = {0.2, 0.7}},
    {"inverted range", .range = {1, 0}},
    {"upper left", {0, 1}, .off_axis = true, .upper_left = true},
    {"logarithmic", {0, 1}, .logarithmic = true},
};

static const double near = 1, far = 6;

static bool falls_with_distance(const convention *c)
{
    return c->reversed != (c->range[0] > c->range[1]);
}

// `plain` gets the same frustum in the usual convention, for working out the answers.
static void adopt(const convention *c, setup *s, setup *plain)
{
    if (c->orthographic)
        glm_ortho(-1, 1, -1, 1, near, far, s->projection);
    else
        glm_frustum(c->off_axis ? -0.1F : -0.3F, 0.3F, -0.3F, c->off_axis ? 0.2F : 0.3F, near, far,
                    s->projection);
    *plain = *s;
    const double low = c->from_zero ? 0 : -1;
    const double near_z = c->reversed ? 1 : low, far_z = c->reversed ? low : 1;
    if (c->orthographic) {
        s->projection[2][2] = (near_z - far_z) / (far - near);
        s->projection[3][2] = near_z + s->projection[2][2] * near;
    } else {
        const double slope = (near_z - far_z) / (1 / near - (c->infinite ? 0 : 1 / far));
        s->projection[2][2] = slope / near - near_z;
        s->projection[3][2] = slope;
    }
    s->scene.log_depth_far = c->logarithmic ? 1e4 : 0;
    glClipControl(c->upper_left ? GL_UPPER_LEFT : GL_LOWER_LEFT,
                  c->from_zero ? GL_ZERO_TO_ONE : GL_NEGATIVE_ONE_TO_ONE);
    glDepthRange(c->range[0], c->range[1]);
    glDepthFunc(falls_with_distance(c) ? GL_GREATER : GL_LESS);
    glClearDepth(falls_with_distance(c) ? 0 : 1);
}

static GLuint logarithmic_program(void)
{
    GLuint program = 0;
    assert_ok(
        shader_build("",
                     "uniform mat4 view, projection; uniform vec3 corners[3]; out float w;"
                     "void main() {"
                     "    gl_Position = projection * view * vec4(corners[gl_VertexID], 1);"
                     "    w = gl_Position.w;"
                     "}",
                     "in float w; out vec4 color; void main() {"
                     "    color = vec4(0, 0, 0, 1); gl_FragDepth = log2(1 + w) / log2(10001.0);"
                     "}",
                     &program, &err));
    return program;
}

// A black wall through the slab, where x and y are both negative.
static void draw_corner(host *h, setup *s)
{
    draw_triangle(h, s, (const float[3][3]){{0, 0, 0}, {-9, 0, 0}, {0, -9, 0}}, (float[]){0, 0, 0});
}

static void assert_closed_form(host *h, const setup *plain, const convention *c, const char *what)
{
    const image frame = read_frame(h);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const ray r = ray_of(plain, x, c->upper_left ? HEIGHT - 1 - y : y, WIDTH, HEIGHT);
            const double to_wall = distance_to_plane(r, (double[]){0, 0, 1}, 0);
            const double u = r.origin[0] + to_wall * r.direction[0];
            const double v = r.origin[1] + to_wall * r.direction[1];
            if (fabs(fmax(u, v)) < 0.04) // on the silhouette
                continue;
            const double alpha = fog_alpha(
                length_in_box(r, (double[]){2, 2, 0.5}, u < 0 && v < 0 ? to_wall : INFINITY));
            const double actual = pixel_at(frame, x, y)[0] * LEVEL;
            if (fabs(actual - alpha) > LEVEL)
                fail_msg("%s, %s: pixel %d, %d is %.3f, not %.3f", what, c->name, x, y, actual,
                         alpha);
        }
    free(frame.pixels);
}

// The two packed modes need D24S8; anything else must run wherever it runs at all.
static bool runs_here(host *h, opr_depth_mode mode, const char *format)
{
    const bool packed = mode == OPR_DEPTH_MODE_PBO_PACKED || mode == OPR_DEPTH_MODE_DEPTH_TO_COLOR;
    if (!packed || strcmp(format, "d24s8") == 0)
        return mode_runs(h, mode);
    assert_fails(opr_gl_check_depth_mode(h->gl, mode, &err), OPR_ERR_UNSUPPORTED, "cannot run");
    return false;
}

// Drivers may give a request for D32 some other format.
static const char *format_in_use(host *h, setup *s, const char *asked)
{
    assert_ok(draw_volume(h, s, OPR_DEPTH_MODE_OFF));
    const char *found = stats_of(h).depth_format;
    if (strcmp(asked, "d32") != 0)
        assert_string_equal(found, asked);
    return found;
}

static int check_all_conventions(host *h, const char *asked, int samples)
{
    setup s, plain;
    make_slab(&s);
    const char *format = format_in_use(h, &s, asked);
    const GLuint usual = h->program, logarithmic = logarithmic_program();
    int checked = 0;
    FOR_MODES (mode) {
        if (!runs_here(h, mode, format))
            continue;
        char what[64];
        snprintf(what, sizeof what, "%s, %d samples, %s", format, samples,
                 opr_depth_mode_name(mode));
        for (const convention *c = conventions; c < conventions + COUNT(conventions); c++) {
            adopt(c, &s, &plain);
            h->program = c->logarithmic ? logarithmic : usual;
            clear_frame(0);
            draw_corner(h, &s);
            assert_ok(draw_volume(h, &s, mode));
            assert_closed_form(h, &plain, c, what);
            assert_int_equal(stats_of(h).reversed_z, falls_with_distance(c));
            assert_int_equal(stats_of(h).msaa_samples, samples);
            checked++;
        }
    }
    h->program = usual;
    release_setup(&s);
    return checked;
}

static void framebuffer_objects_of_every_kind(void **state)
{
    host h;
    open_host(&h, 8, 8);
    int checked = 0;
    for (size_t i = 0; i < COUNT(formats); i++)
        for (int samples = 0; samples <= 4; samples += 4) {
            use_framebuffer(&h, WIDTH, HEIGHT, GL_RGBA8, formats[i], samples);
            checked += check_all_conventions(&h, format_names[i], samples);
        }
    print_message("%d combinations\n", checked);
    assert_true(checked >= 6 * 2 * 4 * (int)COUNT(conventions));
    close_host(&h);
}

static void default_framebuffers_of_every_kind(void **state)
{
    static const int bits[][2] = {{16, 0}, {24, 0}, {24, 8}};
    int multisampled = 0;
    for (size_t i = 0; i < COUNT(bits); i++)
        for (int samples = 0; samples <= 4; samples += 4) {
            host h;
            if (!open_host_with(&h, WIDTH, HEIGHT, bits[i][0], bits[i][1], samples)) {
                print_message("no %s pbuffer with %d samples\n", format_names[i], samples);
                continue;
            }
            check_all_conventions(&h, format_names[i], samples);
            multisampled += samples > 0;
            close_host(&h);
        }
    assert_true(multisampled > 0);
}

// What the marcher would read for one pixel.
static double depth_received(host *h, opr_depth_mode mode)
{
    uint32_t word = 0;
    opr_exchange *exchange = &h->gl->exchange;
    assert_ok(opr_pipeline_enter(h->gl, &err));
    assert_ok(opr_pipeline_inspect(h->gl, &err));
    assert_ok(opr_choose_mode(h->gl, mode, &mode, &err));
    assert_ok(opr_hand_over(h->gl, mode, true, &err));
    assert_ok(exchange->layout.link->copy(exchange, &word, exchange->mapped[OPR_BUFFER_DEPTH],
                                          sizeof word, &err));
    assert_ok(opr_pipeline_leave(h->gl, opr_exchange_unmap(exchange, OPR_OK, &err), &err));
    return opr_decode_depth(word, opr_depth_routes[mode].encoding);
}

static void depth_arrives_within_one_step(void **state)
{
    host h;
    setup s;
    open_host(&h, 8, 8);
    make_slab(&s);
    for (size_t i = 0; i < COUNT(formats); i++) {
        use_framebuffer(&h, 5, 3, GL_RGBA8, formats[i], 0);
        const char *format = format_in_use(&h, &s, format_names[i]);
        glClearDepth(0.25);
        clear_frame(0);
        FOR_MODES (mode)
            if (runs_here(&h, mode, format))
                assert_near(depth_received(&h, mode), 0.25, i == 0 ? 0x1p-16 : 0x1p-24);
    }
    release_setup(&s);
    close_host(&h);
}

static void a_default_framebuffer_without_depth_has_a_named_outcome(void **state)
{
    host h;
    setup s;
    require(open_host_with(&h, WIDTH, HEIGHT, 0, 0, 0));
    make_slab(&s);
    assert_fails(draw_volume(&h, &s, OPR_DEPTH_MODE_HOST), OPR_ERR_UNSUPPORTED, "no depth buffer");
    assert_ok(draw_volume(&h, &s, OPR_DEPTH_MODE_AUTO));
    assert_string_equal(stats_of(&h).depth_format, "none");
    assert_int_equal(stats_of(&h).depth_mode, OPR_DEPTH_MODE_OFF);
    release_setup(&s);
    close_host(&h);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(framebuffer_objects_of_every_kind),
        cmocka_unit_test(default_framebuffers_of_every_kind),
        cmocka_unit_test(depth_arrives_within_one_step),
        cmocka_unit_test(a_default_framebuffer_without_depth_has_a_named_outcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
