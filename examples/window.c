#include "window.h"

#include <opalray/io.h>

#include <stdio.h>
#include <stdlib.h>

static _Noreturn void die(const char *message)
{
    fprintf(stderr, "%s\n", message);
    exit(1);
}

void check(opr_status status, const opr_error *err)
{
    if (status != OPR_OK)
        die(err->message);
}

window window_open(const char *title, int samples, int argc, char **argv)
{
    window w = {0};
    if (argc > 1) {
        char *end = NULL;
        w.last_frame = strtol(argv[1], &end, 10);
        if (argc != 3 || *end || w.last_frame < 1)
            die("give no arguments, or FRAMES OUT.png");
        w.picture = argv[2];
    }
    if (!glfwInit())
        die("cannot open the display; without one, use xvfb-run");
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SAMPLES, samples);
    w.handle = glfwCreateWindow(800, 600, title, NULL, NULL);
    if (!w.handle)
        die("cannot open an OpenGL 3.3 window");
    glfwMakeContextCurrent(w.handle);
    glfwSwapInterval(w.picture ? 0 : 1);
    return w;
}

void window_close(window *w)
{
    glfwDestroyWindow(w->handle);
    glfwTerminate();
}

static void save_picture(const window *w)
{
    uint8_t *pixels = malloc((size_t)w->width * (size_t)w->height * 4);
    if (!pixels)
        die("out of memory");
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    glReadPixels(0, 0, w->width, w->height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    if (glGetError() != GL_NO_ERROR)
        die("OpenGL reported an error");
    opr_error err;
    check(opr_png_write(w->picture, w->width, w->height, pixels, &err), &err);
    free(pixels);
}

bool window_next_frame(window *w)
{
    if (w->picture && w->frame == w->last_frame) {
        save_picture(w);
        return false;
    }
    if (w->frame > 0)
        glfwSwapBuffers(w->handle);
    glfwPollEvents();
    glfwGetFramebufferSize(w->handle, &w->width, &w->height);
    glViewport(0, 0, w->width, w->height);
    w->seconds = w->picture ? (float)w->frame / 60 : (float)glfwGetTime();
    w->frame++;
    return !glfwWindowShouldClose(w->handle);
}

void window_camera(const window *w, float distance, float height, mat4 view, mat4 projection)
{
    const float angle = 0.4f + 0.2f * w->seconds;
    vec3 eye = {distance * sinf(angle), -distance * cosf(angle), height + 0.3f * distance};
    glm_lookat(eye, (vec3){0, 0, height}, GLM_ZUP, view);
    glm_perspective(glm_rad(35), (float)w->width / (float)w->height, distance / 10, distance * 10,
                    projection);
}

static void attach_shader(GLuint program, GLenum stage, const char *source)
{
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[1024];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        die(log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint link_program(const char *vertex, const char *fragment)
{
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, vertex);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[1024];
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        die(log);
    }
    return program;
}

void use_program(GLuint program, mat4 view, mat4 projection)
{
    mat4 world_to_clip;
    glm_mat4_mul(projection, view, world_to_clip);
    glUseProgram(program);
    glUniformMatrix4fv(glGetUniformLocation(program, "world_to_clip"), 1, GL_FALSE,
                       world_to_clip[0]);
}
