#include "viewer/system/display.h"

#include "base/common.h"

static const char *glfw_reason(void)
{
    const char *reason = NULL;
    glfwGetError(&reason);
    return reason ? reason : "no reason was given";
}

// A compatibility profile is needed by depth-to-color alone, so a core one will do.
static GLFWwindow *create_window(int width, int height, const char *title)
{
    static const int profiles[] = {GLFW_OPENGL_COMPAT_PROFILE, GLFW_OPENGL_CORE_PROFILE};
    GLFWwindow *window = NULL;
    for (size_t i = 0; i < OPR_COUNT(profiles) && !window; i++) {
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
        glfwWindowHint(GLFW_OPENGL_PROFILE, profiles[i]);
        window = glfwCreateWindow(width, height, title, NULL, NULL);
    }
    glfwDefaultWindowHints();
    return window;
}

GLFWwindow *display_create_hidden_window(void)
{
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    return create_window(1, 1, "export");
}

opr_status display_open_window(display *self, display_request request, opr_error *err)
{
    *self = (display){0};
    if (!glfwInit())
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "there is no display (%s)", glfw_reason());
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, request.scale_to_monitor);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "Opalray");
    self->window = create_window(request.width, request.height, "Opalray");
    if (!self->window) {
        opr_fail(err, OPR_ERR_DEVICE,
                 "no OpenGL 3.3 window could be opened (%s); update the graphics driver, or use "
                 "`opalray render`",
                 glfw_reason());
        glfwTerminate();
        return OPR_ERR_DEVICE;
    }
    glfwMakeContextCurrent(self->window);
    return OPR_OK;
}

opr_status display_open_headless(display *self, display_request request, opr_error *err)
{
    *self = (display){0};
    return headless_open(&self->headless, (headless_request){request.width, request.height, 0},
                         err);
}

void display_close(display *self)
{
    EGLDisplay egl = self->headless.egl;
    if (self->window)
        glfwTerminate();
    headless_close(&self->headless);
    if (egl)
        eglTerminate(egl);
    *self = (display){0};
}
