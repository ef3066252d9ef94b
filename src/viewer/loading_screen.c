#include "viewer/loading_screen.h"

#include "viewer/text_box.h"

static const double redraw_every_seconds = 0.05;

static void draw(GLFWwindow *window, const char *name, int percent, const double background[4])
{
    static text_box box; // too large for the stack
    box.count = 0;
    text_line_of_loading(&box, name, percent);
    ui_placement where = {.down = 1};
    glfwGetFramebufferSize(window, &where.width, &where.height);
    glfwGetWindowContentScale(window, &where.scale, NULL);
    where.area = (ui_rect){0, 0, where.width, where.height};
    glClearColor((float)background[0], (float)background[1], (float)background[2], 1);
    glClear(GL_COLOR_BUFFER_BIT);
    ui_draw_text_box(box.lines, box.count, where);
    glfwSwapBuffers(window);
}

bool show_loading_screen(GLFWwindow *window, loader *loading, const char *name,
                         const double background[4])
{
    const bool can_write = ui_create(window);
    glfwSetWindowTitle(window, "Opalray: loading");
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);
    bool wanted = true;
    while (wanted && !loader_wait(loading, 0)) {
        if (can_write)
            draw(window, name, atomic_load(&loading->percent), background);
        glfwWaitEventsTimeout(redraw_every_seconds);
        wanted =
            !glfwWindowShouldClose(window) && glfwGetKey(window, GLFW_KEY_ESCAPE) != GLFW_PRESS;
    }
    ui_release();
    return wanted;
}
