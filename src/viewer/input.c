#include "viewer/input.h"

#include "base/common.h"
#include "viewer/keys.h"

static viewer *viewer_of(GLFWwindow *window)
{
    return glfwGetWindowUserPointer(window);
}

// The pointer comes in the window's units, which need not be pixels.
static void add_event(GLFWwindow *window, ui_event event, int mods, const double *moved_to)
{
    static double pointer[2] = {-1, -1};
    viewer *self = viewer_of(window);
    int units = 0;
    glfwGetWindowSize(window, &units, NULL);
    for (int i = 0; i < 2; i++) {
        pointer[i] = moved_to ? moved_to[i] * self->layout.width / fmax(units, 1) : pointer[i];
        event.at[i] = pointer[i];
    }
    event.shift = mods & GLFW_MOD_SHIFT;
    event.control = mods & GLFW_MOD_CONTROL;
    event.time_ms = opr_now_ms();
    if (event.kind == UI_MOVE && self->events.count &&
        self->events.all[self->events.count - 1].kind == UI_MOVE)
        self->events.count--;
    if (self->events.count < MAX_EVENTS)
        self->events.all[self->events.count++] = event;
}

static int held_modifiers(GLFWwindow *window)
{
    const bool shift =
        glfwGetKey(window, GLFW_KEY_LEFT_SHIFT) || glfwGetKey(window, GLFW_KEY_RIGHT_SHIFT);
    const bool control =
        glfwGetKey(window, GLFW_KEY_LEFT_CONTROL) || glfwGetKey(window, GLFW_KEY_RIGHT_CONTROL);
    return (shift ? GLFW_MOD_SHIFT : 0) | (control ? GLFW_MOD_CONTROL : 0);
}

static void on_button(GLFWwindow *window, int button, int action, int mods)
{
    add_event(window, (ui_event){.kind = UI_BUTTON, .code = button, .down = action == GLFW_PRESS},
              mods, NULL);
}

static void on_cursor(GLFWwindow *window, double x, double y)
{
    add_event(window, (ui_event){.kind = UI_MOVE}, held_modifiers(window), (double[]){x, y});
}

static void on_enter(GLFWwindow *window, int entered)
{
    double x = -1, y = -1;
    for (int button = 0; button <= GLFW_MOUSE_BUTTON_MIDDLE; button++)
        if (glfwGetMouseButton(window, button))
            return; // a drag goes on outside
    if (entered)
        glfwGetCursorPos(window, &x, &y);
    on_cursor(window, x, y);
}

static void on_scroll(GLFWwindow *window, double sideways, double forwards)
{
    (void)sideways;
    add_event(window, (ui_event){.kind = UI_SCROLL, .scroll = forwards}, held_modifiers(window),
              NULL);
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int mods)
{
    if (action != GLFW_RELEASE && (mods & (GLFW_MOD_ALT | GLFW_MOD_SUPER)))
        return;
    // GLFW's codes are places on a US keyboard; letters should be what the key says.
    const char *name = glfwGetKeyName(key, scancode);
    if (name && name[0] >= 'a' && name[0] <= 'z' && !name[1])
        key = GLFW_KEY_A + (name[0] - 'a');
    if (key >= GLFW_KEY_KP_0 && key <= GLFW_KEY_KP_9)
        key += GLFW_KEY_0 - GLFW_KEY_KP_0;
    add_event(window,
              (ui_event){.kind = UI_KEY,
                         .code = key == GLFW_KEY_KP_ENTER ? GLFW_KEY_ENTER : key,
                         .down = action != GLFW_RELEASE,
                         .repeats = action == GLFW_REPEAT},
              mods, NULL);
}

static void on_character(GLFWwindow *window, unsigned character)
{
    add_event(window, (ui_event){.kind = UI_CHARACTER, .code = (int)character}, 0, NULL);
}

static void on_drop(GLFWwindow *window, int count, const char **paths)
{
    opener_drop(&viewer_of(window)->files.queue, paths, count);
}

static void on_resize(GLFWwindow *window, int width, int height)
{
    (void)width, (void)height;
    viewer_of(window)->out.picture_is_stale = true;
}

// The kept frame is undefined where the window was covered.
static void on_refresh(GLFWwindow *window)
{
    viewer_of(window)->out.picture_is_stale = true;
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
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_FALSE);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetCursorPosCallback(window, on_cursor);
    glfwSetCursorEnterCallback(window, on_enter);
    glfwSetScrollCallback(window, on_scroll);
    glfwSetKeyCallback(window, on_key);
    glfwSetCharCallback(window, on_character);
    glfwSetDropCallback(window, on_drop);
    glfwSetFramebufferSizeCallback(window, on_resize);
    glfwSetWindowRefreshCallback(window, on_refresh);
    glfwSetWindowContentScaleCallback(window, on_rescale);
    on_enter(window, true);
}

// Dear ImGui takes two more frames to size a new menu, or to move the focus.
static void tell_panel(viewer *self, const ui_event *event)
{
    const bool had_pointer = ui_wants_pointer();
    ui_feed(event);
    panel_build(&self->side, event->time_ms);
    for (int i = 0; i < 2 && event->kind != UI_MOVE; i++)
        panel_build(&self->side, event->time_ms);
    self->out.overlay_is_stale |= event->kind != UI_MOVE || had_pointer || ui_wants_pointer();
}

// A question may come up while the user is typing, so no plain letter answers it.
static void answer_by_key(viewer *self, const ui_event *event)
{
    if (event->code == GLFW_KEY_ESCAPE)
        saving_answer(&self->files.save, ANSWER_CANCEL);
    else if (event->code == GLFW_KEY_ENTER || (event->code == GLFW_KEY_S && event->control))
        saving_answer(&self->files.save, ANSWER_SAVE);
    else if (event->code == GLFW_KEY_D && event->control && self->files.save.pending)
        saving_answer(&self->files.save, ANSWER_DISCARD);
}

// Returns whether the key went to something other than the panel.
static bool press_key(viewer *self, const ui_event *event)
{
    const bool may_repeat = event->code >= GLFW_KEY_RIGHT && event->code <= GLFW_KEY_PAGE_DOWN;
    const bool is_escape = event->code == GLFW_KEY_ESCAPE;
    if (event->repeats && (is_escape || self->files.save.asking))
        return true;
    if (self->files.save.asking)
        answer_by_key(self, event);
    else if (is_escape && self->files.dialog.wanted)
        files_cancel_dialog(&self->files);
    else if (is_escape && ui_close_menus())
        return true;
    else if (ui_wants_keys())
        return false;
    else if (!self->files.dialog.wanted && (may_repeat || !event->repeats))
        keys_press(self, (key_press){event->code, event->shift, event->control});
    return true;
}

static void apply_key(viewer *self, const ui_event *event)
{
    if (event->kind == UI_KEY && event->down && press_key(self, event))
        tell_panel(self, &(ui_event){.kind = UI_KEY,
                                     .at = {event->at[0], event->at[1]},
                                     .time_ms = event->time_ms});
    else if (event->kind == UI_KEY || ui_wants_keys())
        tell_panel(self, event);
}

// Once the user has agreed to close or replace the scene, a further edit would be lost unasked.
static bool takes_events(const viewer *self)
{
    return !self->wants_screenshot && !self->files.save.is_closing &&
           !self->files.queue.may_replace;
}

static void come_forward_for_question(viewer *self)
{
    if (!self->files.save.question_is_new)
        return;
    self->files.save.question_is_new = false;
    self->mouse.dragging = DRAG_NONE;
    self->mouse.outline.count = 0;
    if (glfwGetWindowAttrib(self->window, GLFW_ICONIFIED))
        glfwRestoreWindow(self->window);
}

// Events after a screenshot wait until it has been taken.
void input_apply(viewer *self)
{
    int used = 0;
    while (used < self->events.count && takes_events(self)) {
        const ui_event event = self->events.all[used++];
        come_forward_for_question(self);
        if (event.kind == UI_KEY || event.kind == UI_CHARACTER) {
            apply_key(self, &event);
        } else {
            if (event.kind != UI_MOVE || !self->mouse.dragging)
                tell_panel(self, &event);
            pointer_apply(&self->mouse, &event,
                          !ui_wants_pointer() && !files_are_modal(&self->files));
        }
        if (!self->mouse.dragging && !ui_is_busy())
            editor_record(&self->edit);
    }
    self->events.count -= used;
    memmove(self->events.all, self->events.all + used,
            (size_t)self->events.count * sizeof *self->events.all);
    if (takes_events(self) && glfwWindowShouldClose(self->window)) {
        glfwSetWindowShouldClose(self->window, GLFW_FALSE);
        ui_close_menus();
        saving_depart(&self->files.save, DEPART_TO_QUIT);
    }
    come_forward_for_question(self);
}

bool input_is_urgent(const viewer *self)
{
    const bool has_handles = self->layout.show_panel && (self->edit.chosen.open_tab == TAB_CUT ||
                                                         self->edit.chosen.open_tab == TAB_MESH);
    for (const ui_event *event = self->events.all; event < self->events.all + self->events.count;
         event++)
        if (event->kind == UI_MOVE
                ? self->mouse.dragging || has_handles || ui_wants_pointer() ||
                      files_are_modal(&self->files) || files_offer_recovery(&self->files) ||
                      event->at[0] < panel_width(&self->layout)
                : event->kind != UI_KEY || event->down)
            return !self->wants_screenshot;
    return false;
}
