// The mouse, the keyboard and dropped files.
#include "app/viewer.h"

#include "util/common.h"

#include <stdlib.h>
#include <string.h>

static viewer *viewer_of(GLFWwindow *window)
{
    return glfwGetWindowUserPointer(window);
}

static void on_button(GLFWwindow *window, int button, int action, int mods)
{
    viewer *self = viewer_of(window);
    if (action == GLFW_RELEASE)
        self->dragging = DRAG_NONE;
    else if (button == GLFW_MOUSE_BUTTON_MIDDLE || (mods & GLFW_MOD_SHIFT))
        self->dragging = DRAG_PAN;
    else if (button == GLFW_MOUSE_BUTTON_RIGHT)
        self->dragging = DRAG_ZOOM;
    else if (button == GLFW_MOUSE_BUTTON_LEFT)
        self->dragging = mods & GLFW_MOD_CONTROL ? DRAG_ROLL : DRAG_ORBIT;
}

static void on_cursor(GLFWwindow *window, double x, double y)
{
    viewer *self = viewer_of(window);
    const double dx = x - self->cursor[0], dy = y - self->cursor[1];
    self->cursor[0] = x;
    self->cursor[1] = y;
    if (self->dragging == DRAG_NONE)
        return;
    // The cursor is in the window's units, which need not be pixels.
    int height = 0;
    glfwGetWindowSize(window, NULL, &height);
    const double right = dx / fmax(height, 1), up = -dy / fmax(height, 1);
    if (self->dragging == DRAG_ORBIT)
        camera_orbit(&self->eye, right * GLM_PI, up * GLM_PI);
    else if (self->dragging == DRAG_PAN)
        camera_pan(&self->eye, right, up);
    else if (self->dragging == DRAG_ZOOM)
        camera_zoom(&self->eye, exp(3 * up), scene_bounds(self->shown));
    else if (self->dragging == DRAG_ROLL)
        camera_roll(&self->eye, right * GLM_PI);
    self->changed = true;
}

static void on_enter(GLFWwindow *window, int entered)
{
    viewer *self = viewer_of(window);
    if (entered && self->dragging == DRAG_NONE)
        glfwGetCursorPos(window, &self->cursor[0], &self->cursor[1]);
}

static void on_scroll(GLFWwindow *window, double sideways, double forwards)
{
    (void)sideways;
    viewer *self = viewer_of(window);
    camera_zoom(&self->eye, pow(1.15, forwards), scene_bounds(self->shown));
    self->changed = true;
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int mods)
{
    viewer *self = viewer_of(window);
    const bool is_arrow = key >= GLFW_KEY_RIGHT && key <= GLFW_KEY_UP;
    if (action == GLFW_RELEASE || (action == GLFW_REPEAT && !is_arrow) ||
        (mods & (GLFW_MOD_CONTROL | GLFW_MOD_ALT | GLFW_MOD_SUPER)))
        return;
    // GLFW's codes are places on a US keyboard; letters should be what the key says.
    const char *name = glfwGetKeyName(key, scancode);
    if (name && name[0] >= 'a' && name[0] <= 'z' && !name[1])
        key = GLFW_KEY_A + (name[0] - 'a');
    if (key >= GLFW_KEY_KP_0 && key <= GLFW_KEY_KP_9)
        key += GLFW_KEY_0 - GLFW_KEY_KP_0;
    if (self->key_count < MAX_PENDING)
        self->keys[self->key_count++] = (key_press){key, mods & GLFW_MOD_SHIFT};
}

static void on_drop(GLFWwindow *window, int count, const char **paths)
{
    viewer *self = viewer_of(window);
    for (int i = 0; i < count && self->drop_count < MAX_PENDING; i++) {
        char *copy = strdup(paths[i]);
        self->joins[self->drop_count] = i > 0;
        if (copy)
            self->dropped[self->drop_count++] = copy;
    }
}

static void on_resize(GLFWwindow *window, int width, int height)
{
    (void)width, (void)height;
    viewer_of(window)->changed = true;
}

static void on_refresh(GLFWwindow *window)
{
    viewer_of(window)->overlay_changed = true;
}

static void on_rescale(GLFWwindow *window, float x, float y)
{
    (void)x, (void)y;
    on_refresh(window);
}

void input_attach(viewer *self)
{
    GLFWwindow *window = self->window;
    glfwSetWindowUserPointer(window, self);
    glfwGetCursorPos(window, &self->cursor[0], &self->cursor[1]);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetCursorPosCallback(window, on_cursor);
    glfwSetCursorEnterCallback(window, on_enter);
    glfwSetScrollCallback(window, on_scroll);
    glfwSetKeyCallback(window, on_key);
    glfwSetDropCallback(window, on_drop);
    glfwSetFramebufferSizeCallback(window, on_resize);
    glfwSetWindowRefreshCallback(window, on_refresh);
    glfwSetWindowContentScaleCallback(window, on_rescale);
}

static opr_status read_dropped(void *user, listener heard, opr_error *err)
{
    viewer *self = user;
    return scene_read_part(self->shown, self->dropped[0], heard, &self->incoming, err);
}

static opr_status show_dropped(viewer *self, opr_error *err)
{
    // A note or an error replaces this.
    overlay_tell(self, INK_PLAIN, "Opened %s", self->dropped[0]);
    OPR_TRY(loader_finish(&self->loading, &self->shown->heard.log, err));
    const bool is_volume = self->incoming.volume_count > 0;
    OPR_TRY(scene_merge(self->shown, &self->incoming, !self->has_replaced, err));
    self->has_replaced |= is_volume;
    camera_init(&self->home, &camera_unset, scene_bounds(self->shown),
                fmax(self->width, 1) / fmax(self->height, 1), NULL);
    if (is_volume) {
        self->eye = self->home;
        self->preset = self->colormap = -1;
    }
    self->changed = true;
    return OPR_OK;
}

// One at a time and in order, since a mesh or a function may belong to a volume before it.
static void open_dropped(viewer *self)
{
    if (self->loading.busy && atomic_load(&self->loading.done)) {
        opr_error err;
        self->has_replaced &= self->joins[0];
        if (show_dropped(self, &err) != OPR_OK) {
            blame_file(self->dropped[0], &err);
            overlay_tell(self, INK_WARNING, "%s", err.message);
        }
        scene_release(&self->incoming);
        free(self->dropped[0]);
        memmove(self->dropped, self->dropped + 1,
                (size_t)--self->drop_count * sizeof *self->dropped);
        memmove(self->joins, self->joins + 1, (size_t)self->drop_count * sizeof *self->joins);
    }
    if (self->drop_count && !self->loading.busy)
        loader_start(&self->loading, read_dropped, self);
    const int percent = self->loading.busy ? atomic_load(&self->loading.percent) : -1;
    self->overlay_changed |= percent != self->percent_shown;
    self->percent_shown = percent;
}

void input_release(viewer *self)
{
    if (self->loading.busy) {
        atomic_store(&self->loading.cancelled, true);
        loader_finish(&self->loading, &self->shown->heard.log, NULL);
        scene_release(&self->incoming);
    }
    while (self->drop_count)
        free(self->dropped[--self->drop_count]);
}

void input_apply(viewer *self)
{
    open_dropped(self);
    // Keys after a screenshot wait until it has been taken.
    int used = 0;
    while (used < self->key_count && !self->wants_screenshot)
        keys_press(self, self->keys[used++]);
    self->key_count -= used;
    memmove(self->keys, self->keys + used, (size_t)self->key_count * sizeof *self->keys);
}
