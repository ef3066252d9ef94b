// The mouse in the picture and on the slices.
#include "app/viewer/edits.h"
#include "app/viewer/probe.h"

static const double click_units = 3; // a pointer that goes farther drags
static const double double_click_ms = 400;

static drag choose_drag(const viewer *self, const ui_event *event)
{
    const bool on_slice = self->mouse.over.axis >= 0;
    if (event->code == GLFW_MOUSE_BUTTON_MIDDLE || event->shift)
        return DRAG_PAN;
    if (event->code != GLFW_MOUSE_BUTTON_LEFT)
        return event->code == GLFW_MOUSE_BUTTON_RIGHT ? DRAG_ZOOM : DRAG_NONE;
    if (self->left_tool == TOOL_CONTRAST)
        return DRAG_CONTRAST;
    if (self->mouse.grip.kind && !event->control)
        return DRAG_HANDLE;
    return on_slice ? DRAG_CURSOR : event->control ? DRAG_ROLL : DRAG_ORBIT;
}

static void drag_slice(viewer *self, const double to[2], const double pixels[2], double upwards)
{
    const mouse_state *mouse = &self->mouse;
    double point[3];
    if (mouse->dragging == DRAG_PAN) {
        slices_pan(self, &mouse->over, pixels);
    } else if (mouse->dragging == DRAG_ZOOM) {
        slices_zoom(self, exp(6 * upwards));
    } else if (ui_contains(mouse->over.visible, to)) {
        pane_point(&mouse->over, to, point);
        slices_set_cursor(self, point, false);
    }
}

static void drag_camera(viewer *self, double right, double up)
{
    const drag dragging = self->mouse.dragging;
    if (dragging == DRAG_ORBIT)
        camera_orbit(&self->eye, right * GLM_PI, up * GLM_PI);
    else if (dragging == DRAG_PAN)
        camera_pan(&self->eye, right, up);
    else if (dragging == DRAG_ZOOM)
        camera_zoom(&self->eye, exp(3 * up), scene_bounds(self->shown));
    else
        camera_roll(&self->eye, right * GLM_PI);
    self->changed = true;
}

static void go_on_dragging(viewer *self, const ui_event *event)
{
    mouse_state *mouse = &self->mouse;
    const double pixels[2] = {event->at[0] - mouse->at[0], event->at[1] - mouse->at[1]};
    const double right = pixels[0] / fmax(self->height, 1), up = -pixels[1] / fmax(self->height, 1);
    mouse->has_moved |= hypot(pixels[0], pixels[1]) > click_units * self->scale;
    if (!mouse->has_moved)
        return;
    if (mouse->dragging == DRAG_HANDLE)
        handle_drag(self, &mouse->over, &mouse->grip, mouse->at, event->at);
    else if (mouse->dragging == DRAG_CONTRAST && event->control)
        edits_drag_opacity(self, up);
    else if (mouse->dragging == DRAG_CONTRAST)
        edits_drag_contrast(self, mouse->over.axis >= 0, right, up);
    else if (mouse->over.axis >= 0)
        drag_slice(self, event->at, pixels, up);
    else
        drag_camera(self, right, up);
    memcpy(mouse->at, event->at, sizeof mouse->at);
}

static void click(viewer *self, const ui_event *event)
{
    mouse_state *mouse = &self->mouse;
    const pane *over = &mouse->over;
    const ui_event last = mouse->last_click;
    const bool is_double =
        event->time_ms - last.time_ms < double_click_ms &&
        hypot(event->at[0] - last.at[0], event->at[1] - last.at[1]) <= click_units * self->scale;
    mouse->last_click = is_double ? (ui_event){0} : *event;
    double point[3];
    char values[256];
    if (over->axis >= 0 && ui_contains(slice_title(over), event->at)) {
        self->sections.enlarged = self->sections.enlarged == over->axis + 1 ? 0 : over->axis + 1;
    } else if (!probe_point(self, over, event->at, point)) {
        overlay_tell(self, INK_PLAIN, "Nothing shows there");
    } else if (is_double) {
        camera_centre_on(&self->eye, point);
        self->changed = true;
    } else if (self->left_tool == TOOL_RULER) {
        edits_add_ruler_end(self, point);
    } else {
        slices_set_cursor(self, point, over->axis < 0);
        probe_describe(self->shown, point, values, sizeof values);
        overlay_tell(self, INK_PLAIN, "At %.4g, %.4g, %.4g mm%s%s", point[0], point[1], point[2],
                     *values ? ": " : "", values);
    }
}

static void hover(viewer *self, const ui_event *event, bool is_over)
{
    mouse_state *mouse = &self->mouse;
    const handle found = is_over ? handles_find(self, &mouse->over, event->at) : (handle){0};
    self->overlay_changed |= found.kind != mouse->grip.kind || found.index != mouse->grip.index;
    mouse->grip = found;
    memcpy(mouse->at, event->at, sizeof mouse->at);
}

static void scroll(viewer *self, const ui_event *event)
{
    const int axis = self->mouse.over.axis;
    if (axis < 0) {
        camera_zoom(&self->eye, pow(1.15, event->scroll), scene_bounds(self->shown));
        self->changed = true;
    } else if (event->control) {
        slices_zoom(self, pow(1.25, event->scroll));
    } else {
        slices_step(self, axis, event->scroll);
    }
}

void pointer_apply(viewer *self, const ui_event *event)
{
    mouse_state *mouse = &self->mouse;
    if (mouse->dragging && event->kind == UI_MOVE) {
        go_on_dragging(self, event);
        return;
    }
    if (mouse->dragging && event->kind == UI_BUTTON && !event->down) {
        if (!mouse->has_moved && event->code == GLFW_MOUSE_BUTTON_LEFT)
            click(self, event);
        mouse->dragging = DRAG_NONE;
    }
    if (mouse->dragging)
        return;
    const bool is_over =
        !ui_wants_pointer() && !viewer_is_modal(self) && panes_find(self, event->at, &mouse->over);
    hover(self, event, is_over);
    if (is_over && event->kind == UI_SCROLL)
        scroll(self, event);
    if (is_over && event->kind == UI_BUTTON && event->down) {
        mouse->dragging = choose_drag(self, event);
        mouse->has_moved = false;
    }
}
