#include "support/host.h"

#include "session/shader.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if OPR_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

void open_host(host *h, int width, int height)
{
    display screen;
    assert_ok(
        display_open_headless(&screen, (display_request){.width = width, .height = height}, &err));
    start_host(h, width, height);
    h->screen = screen;
}

static void remake_framebuffer(const host *h, GLuint *framebuffer, GLuint renderbuffers[2],
                               int samples)
{
    glDeleteFramebuffers(1, framebuffer);
    glDeleteRenderbuffers(2, renderbuffers);
    glGenFramebuffers(1, framebuffer);
    glGenRenderbuffers(2, renderbuffers);
    glBindFramebuffer(GL_FRAMEBUFFER, *framebuffer);
    const GLenum depth = h->depth_format;
    const bool stencil = depth == GL_DEPTH24_STENCIL8 || depth == GL_DEPTH32F_STENCIL8;
    const GLenum attachments[] = {GL_COLOR_ATTACHMENT0,
                                  stencil ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT};
    for (int i = 0; i < (depth ? 2 : 1); i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, renderbuffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, i ? depth : h->color_format,
                                         h->width, h->height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER,
                                  renderbuffers[i]);
    }
    assert_int_equal(glCheckFramebufferStatus(GL_FRAMEBUFFER), GL_FRAMEBUFFER_COMPLETE);
}

static EGLConfig find_config(EGLDisplay egl, int depth, int stencil, int samples)
{
    // clang-format off
    const EGLint wanted[] = {
        EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, depth, EGL_STENCIL_SIZE, stencil,
        EGL_SAMPLES, samples, EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
        EGL_NONE};
    // clang-format on
    EGLConfig configs[512];
    EGLint count = 0;
    eglChooseConfig(egl, wanted, configs, COUNT(configs), &count);
    for (EGLint i = 0; i < count; i++) {
        bool exact = true;
        for (int n = 0; n < 10; n += 2) {
            EGLint value = 0;
            eglGetConfigAttrib(egl, configs[i], wanted[n], &value);
            exact &= value == wanted[n + 1];
        }
        if (exact)
            return configs[i];
    }
    return NULL;
}

bool open_host_with(host *h, int width, int height, int depth, int stencil, int samples)
{
    display screen;
    assert_ok(display_open_headless(&screen, (display_request){.width = 1, .height = 1}, &err));
    EGLConfig config = find_config(screen.headless.egl, depth, stencil, samples);
    if (!config) {
        display_close(&screen);
        return false;
    }
    eglMakeCurrent(screen.headless.egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(screen.headless.egl, screen.headless.context);
    eglDestroySurface(screen.headless.egl, screen.headless.surface);
    screen.headless.context = eglCreateContext(screen.headless.egl, config, EGL_NO_CONTEXT, NULL);
    screen.headless.surface = eglCreatePbufferSurface(
        screen.headless.egl, config, (EGLint[]){EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE});
    require(eglMakeCurrent(screen.headless.egl, screen.headless.surface, screen.headless.surface,
                           screen.headless.context));
    start_host(h, width, height);
    h->screen = screen;
    if (samples) { // glReadPixels may take one sample of a default framebuffer, not their mean
        h->samples = samples;
        h->color_format = GL_RGBA8;
        remake_framebuffer(h, &h->resolved, h->resolved_buffers, 0);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
    }
    return true;
}

void start_host(host *h, int width, int height)
{
    *h = (host){.width = width, .height = height};
    assert_ok(opr_gl_create(opr_renderer_params(.backend = backend, .log = {collect_note, &h->log}),
                            &h->gl, &err));
    assert_ok(shader_build("",
                           "uniform mat4 view, projection; uniform vec3 corners[3];"
                           "void main() {"
                           "    gl_Position = projection * view * vec4(corners[gl_VertexID], 1);"
                           "}",
                           "uniform vec3 paint; out vec4 color;"
                           "void main() { color = vec4(paint, 1); }",
                           &h->program, &err));
    glGenVertexArrays(1, &h->vertex_array);
    glViewport(0, 0, width, height);
    glDisable(GL_DITHER);
}

void close_host(host *h)
{
    opr_gl_destroy(&h->gl);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    display_close(&h->screen);
}

void use_framebuffer(host *h, int width, int height, GLenum color, GLenum depth, int samples)
{
    h->width = width;
    h->height = height;
    h->color_format = color;
    h->depth_format = depth;
    h->samples = samples;
    if (samples)
        remake_framebuffer(h, &h->resolved, h->resolved_buffers, 0);
    remake_framebuffer(h, &h->framebuffer, h->renderbuffers, samples);
    glViewport(0, 0, width, height);
}

void resolve_frame(host *h, GLbitfield buffers)
{
    glBindFramebuffer(GL_READ_FRAMEBUFFER, h->framebuffer);
    if (!h->samples)
        return;
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, h->resolved);
    glBlitFramebuffer(0, 0, h->width, h->height, 0, 0, h->width, h->height, buffers, GL_NEAREST);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, h->framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, h->resolved);
}

void clear_frame(float grey)
{
    glClearColor(grey, grey, grey, 1);
    glClearStencil(0x5a);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

void draw_triangle(host *h, setup *s, const float corners[3][3], const float color[3])
{
    const GLuint program = h->program;
    glUseProgram(program);
    glUniformMatrix4fv(glGetUniformLocation(program, "view"), 1, GL_FALSE, s->view[0]);
    glUniformMatrix4fv(glGetUniformLocation(program, "projection"), 1, GL_FALSE, s->projection[0]);
    glUniform3fv(glGetUniformLocation(program, "corners"), 3, corners[0]);
    glUniform3fv(glGetUniformLocation(program, "paint"), 1, color);
    glBindVertexArray(h->vertex_array);
    glEnable(GL_DEPTH_TEST);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void draw_half_wall(host *h, setup *s)
{
    draw_triangle(h, s, (const float[3][3]){{0, -9, 0}, {0, 9, 0}, {-9, 0, 0}}, (float[]){0, 0, 0});
}

void draw_slanted(host *h, setup *s)
{
    draw_triangle(h, s, (const float[3][3]){{-1.1F, -0.9F, 0.6F}, {1, -0.2F, -0.7F}, {0, 1, 0.7F}},
                  (float[]){0.2F, 0.6F, 0.9F});
}

opr_gl_layer make_layer(int width, int height, float left, float right, const float color[4])
{
    float *depths = malloc((size_t)width * height * 5 * sizeof *depths),
          *colors = depths + width * height;
    require(depths);
    for (int i = 0; i < width * height; i++) {
        depths[i] = i % width < width / 2 ? left : right;
        memcpy(colors + 4 * i, color, 4 * sizeof *color);
    }
    opr_gl_layer layer;
    glGenTextures(1, &layer.depth);
    glGenTextures(1, &layer.color);
    glBindTexture(GL_TEXTURE_2D, layer.depth);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, width, height, 0, GL_DEPTH_COMPONENT,
                 GL_FLOAT, depths);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glBindTexture(GL_TEXTURE_2D, layer.color);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_FLOAT, colors);
    glBindTexture(GL_TEXTURE_2D, 0);
    free(depths);
    return layer;
}

opr_status draw_volume(host *h, setup *s, opr_depth_mode mode)
{
    assert_int_equal(glGetError(), GL_NO_ERROR);
    const opr_status status =
        opr_gl_draw(h->gl, scene_of(s), opr_gl_draw_params(.depth_mode = mode), &err);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    assert_no_cuda_error();
    return status;
}

opr_gl_stats stats_of(host *h)
{
    opr_gl_stats stats = {.struct_size = sizeof stats};
    assert_ok(opr_gl_get_stats(h->gl, true, &stats, &err));
    return stats;
}

bool mode_runs(host *h, opr_depth_mode mode)
{
    if (opr_gl_check_depth_mode(h->gl, mode, &err) == OPR_OK)
        return true;
    const bool excused = strstr(err.message, "lacks GL_NV") ||
                         strstr(err.message, "compatibility") ||
                         (backend == OPR_BACKEND_CPU && strstr(err.message, "needs the CUDA"));
    if (!excused)
        fail_msg("%s", err.message);
    return false;
}

image read_frame(host *h)
{
    image result = {h->width, h->height, malloc((size_t)h->width * h->height * 4)};
    require(result.pixels);
    resolve_frame(h, GL_COLOR_BUFFER_BIT);
    glReadPixels(0, 0, h->width, h->height, GL_RGBA, GL_UNSIGNED_BYTE, result.pixels);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    return result;
}

int compare_and_free(image actual, image expected)
{
    require(actual.width == expected.width && actual.height == expected.height);
    int largest = 0;
    for (int i = 0; i < actual.width * actual.height; i++)
        for (int c = 0; c < 4; c++)
            largest = glm_max(largest, abs(actual.pixels[i][c] - expected.pixels[i][c]));
    free(actual.pixels);
    return largest;
}

size_t resident_kib(void)
{
    malloc_trim(0);
    FILE *file = fopen("/proc/self/statm", "r");
    char line[256];
    require(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtoul(strchr(line, ' '), NULL, 10) * 4;
}

size_t free_device_kib(void)
{
    size_t free_bytes = 0;
#if OPR_HAVE_CUDA
    size_t total = 0;
    if (backend == OPR_BACKEND_CUDA)
        assert_int_equal(cudaMemGetInfo(&free_bytes, &total), cudaSuccess);
#endif
    return free_bytes / 1024;
}

void assert_no_cuda_error(void)
{
#if OPR_HAVE_CUDA
    if (backend == OPR_BACKEND_CUDA)
        assert_int_equal(cudaGetLastError(), cudaSuccess);
#endif
}

void switch_context(host *h, EGLenum api, const EGLint *attributes)
{
    headless_context *screen = &h->screen.headless;
    opr_gl_destroy(&h->gl);
    eglMakeCurrent(screen->egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(screen->egl, screen->context);
    require(eglBindAPI(api));
    screen->context = eglCreateContext(screen->egl, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    require(screen->context);
    require(eglMakeCurrent(screen->egl, EGL_NO_SURFACE, EGL_NO_SURFACE, screen->context));
}

void switch_to_core(host *h)
{
    switch_context(h, EGL_OPENGL_API,
                   (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                              EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                              EGL_NONE});
    const display screen = h->screen;
    start_host(h, h->width, h->height);
    h->screen = screen;
}
