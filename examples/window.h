// What any OpenGL host has already: a window, a frame loop and shaders. Failures end the program.
#ifndef EXAMPLES_WINDOW_H
#define EXAMPLES_WINDOW_H

#include <opalray/opalray.h>

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>
#include <cglm/cglm.h>

typedef struct window {
    GLFWwindow *handle;
    int width, height;
    long frame; // frames begun
    float seconds;

    long last_frame;
    const char *picture; // where the last frame goes, or NULL to run until closed
} window;

// Opens an OpenGL 3.3 window. With the arguments `FRAMES OUT.png` it draws that many frames, a
// sixtieth of a second apart on its own clock, and saves the last.
window window_open(const char *title, int samples, int argc, char **argv);
void window_close(window *w);

// Shows the frame just drawn, if any, and says whether to draw another.
bool window_next_frame(window *w);

// A camera that circles the z axis and looks at a point on it.
void window_camera(const window *w, float distance, float height, mat4 view, mat4 projection);

GLuint link_program(const char *vertex, const char *fragment);

// Makes `program` current and sets its uniform `world_to_clip`.
void use_program(GLuint program, mat4 view, mat4 projection);

void check(opr_status status, const opr_error *err);

#endif
