#include "viewer/tools/pointer.h"

#include "document/readout.h"
#include "viewer/system/display.h"
#include "viewer/tools/edit_marks.h"
#include "viewer/tools/edit_property.h"
#include "viewer/tools/handle_drag.h"
#include "viewer/tools/probe.h"
#include "viewer/tools/slice_tools.h"

#include <string.h>

static const double click_units = 3; // a pointer that goes farther drags
static const double double_click_ms = 400;

static drag choose_drag(const mouse_state *mouse, const ui_event *event)
{
    const bool on_slice = mouse->over.axis >= 0;
    if (event->code == GLFW_MOUSE_BUTTON_MIDDLE || event->shift)
        return DRAG_PAN;
    if (event->code != GLFW_MOUSE_BUTTON_LEFT)
        return event->code == GLFW_MOUSE_BUTTON_RIGHT ? DRAG_ZOOM : DRAG_NONE;
    if (mouse->edit->chosen.left_tool == TOOL_CONTRAST)
        return DRAG_CONTRAST;
    if (mouse->edit->chosen.left_tool == TOOL_SCISSORS)
        return DRAG_LASSO;
    if (mouse->grip.kind && !event->control)
        return DRAG_HANDLE;
    return on_slice ? DRAG_CURSOR : event->control ? DRAG_ROLL : DRAG_ORBIT;
}

static void drag_slice(mouse_state *mouse, const double to[2], const double pixels[2],
                       double upwards)
{
    double point[3];
    if (mouse->dragging == DRAG_PAN) {
        slices_pan(mouse->edit, &mouse->over, pixels);
    } else if (mouse->dragging == DRAG_ZOOM) {
        slices_zoom(mouse->edit, exp(6 * upwards));
    } else if (ui_contains(mouse->over.visible, to)) {
        pane_point(&mouse->over, to, point);
        slices_click(mouse->edit, point, false);
    }
}

static void drag_camera(mouse_state *mouse, double right, double up)
{
    const drag dragging = mouse->dragging;
    if (dragging == DRAG_ORBIT)
        camera_orbit(&mouse->edit->eye, right * GLM_PI, up * GLM_PI);
    else if (dragging == DRAG_PAN)
        camera_pan(&mouse->edit->eye, right, up);
    else if (dragging == DRAG_ZOOM)
        camera_zoom(&mouse->edit->eye, exp(3 * up), document_bounds(mouse->edit->doc));
    else
        camera_roll(&mouse->edit->eye, right * GLM_PI);
    mouse->edit->out->picture_is_stale = true;
}

static void go_round(mouse_state *mouse, const double to[2])
{
    if (!mouse->outline.count)
        lasso_add(&mouse->outline, mouse->at);
    lasso_add(&mouse->outline, to);
    mouse->edit->out->overlay_is_stale = true;
}

static void go_on_dragging(mouse_state *mouse, const ui_event *event)
{
    const double pixels[2] = {event->at[0] - mouse->at[0], event->at[1] - mouse->at[1]};
    const double right = pixels[0] / fmax(mouse->layout->height, 1),
                 up = -pixels[1] / fmax(mouse->layout->height, 1);
    mouse->has_moved |= hypot(pixels[0], pixels[1]) > click_units * mouse->layout->scale;
    if (!mouse->has_moved)
        return;
    if (mouse->dragging == DRAG_HANDLE)
        handle_drag(mouse->edit, mouse->renderer, &mouse->over, &mouse->grip, mouse->at, event->at);
    else if (mouse->dragging == DRAG_LASSO)
        go_round(mouse, event->at);
    else if (mouse->dragging == DRAG_CONTRAST && event->control)
        edits_drag_opacity(mouse->edit, up);
    else if (mouse->dragging == DRAG_CONTRAST)
        edits_drag_contrast(mouse->edit, mouse->over.axis >= 0, right, up);
    else if (mouse->over.axis >= 0)
        drag_slice(mouse, event->at, pixels, up);
    else
        drag_camera(mouse, right, up);
    memcpy(mouse->at, event->at, sizeof mouse->at);
}

static void click(mouse_state *mouse, const ui_event *event)
{
    const pane *over = &mouse->over;
    const ui_event last = mouse->last_click;
    const bool is_double = event->time_ms - last.time_ms < double_click_ms &&
                           hypot(event->at[0] - last.at[0], event->at[1] - last.at[1]) <=
                               click_units * mouse->layout->scale;
    mouse->last_click = is_double ? (ui_event){0} : *event;
    double point[3];
    char values[256];
    if (over->axis >= 0 && ui_contains(slice_title(mouse->layout, over), event->at)) {
        slices_enlarge(mouse->edit, over->axis);
    } else if (!probe_point(mouse->edit, mouse->renderer, over, event->at, point)) {
        feedback_tell(mouse->edit->out, INK_PLAIN, "Nothing shows there");
    } else if (is_double) {
        camera_centre_on(&mouse->edit->eye, point);
        mouse->edit->out->picture_is_stale = true;
    } else if (edits_prompt(mouse->edit)) {
        edits_click(mouse->edit, point);
    } else {
        slices_click(mouse->edit, point, over->axis < 0);
        describe_values(mouse->edit->doc, point, NULL, values, sizeof values);
        char place[112];
        describe_position(mouse->edit->doc, point, place, sizeof place);
        feedback_tell(mouse->edit->out, INK_PLAIN, "At %s%s%s", place, *values ? ": " : "", values);
    }
}

static void hover(mouse_state *mouse, const ui_event *event, bool is_over)
{
    const handle found =
        is_over ? handles_find(mouse->edit, mouse->layout, &mouse->over, event->at) : (handle){0};
    mouse->edit->out->overlay_is_stale |= found.kind != mouse->grip.kind ||
                                          found.index != mouse->grip.index ||
                                          found.mark != mouse->grip.mark;
    mouse->grip = found;
    memcpy(mouse->at, event->at, sizeof mouse->at);
}

static void scroll(mouse_state *mouse, const ui_event *event)
{
    const int axis = mouse->over.axis;
    if (axis < 0) {
        camera_zoom(&mouse->edit->eye, pow(1.15, event->scroll), document_bounds(mouse->edit->doc));
        mouse->edit->out->picture_is_stale = true;
    } else if (event->control) {
        slices_zoom(mouse->edit, pow(1.25, event->scroll));
    } else {
        const double steps = trunc(mouse->scrolled += event->scroll);
        mouse->scrolled -= steps;
        if (steps != 0)
            slices_step(mouse->edit, &mouse->over, steps);
    }
}

void pointer_apply(mouse_state *mouse, const ui_event *event, bool is_free)
{
    if (mouse->dragging && event->kind == UI_MOVE) {
        go_on_dragging(mouse, event);
        return;
    }
    if (mouse->dragging && event->kind == UI_BUTTON && !event->down) {
        if (!mouse->has_moved && event->code == GLFW_MOUSE_BUTTON_LEFT)
            click(mouse, event);
        else if (mouse->dragging == DRAG_LASSO)
            lasso_cut(&mouse->outline, mouse->edit, &mouse->over);
        mouse->dragging = DRAG_NONE;
    }
    if (mouse->dragging)
        return;
    mouse->outline.count = 0;
    const bool is_over = is_free && panes_find(mouse->layout, event->at, &mouse->over);
    hover(mouse, event, is_over);
    if (is_over && event->kind == UI_SCROLL)
        scroll(mouse, event);
    if (is_over && event->kind == UI_BUTTON && event->down) {
        mouse->dragging = choose_drag(mouse, event);
        mouse->has_moved = false;
    }
}
