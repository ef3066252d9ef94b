// What each key does. One table drives both the keys and their help.
#include "app/viewer/edits.h"

#include "base/common.h"

enum { CONTROL = 1 << 16 }; // added to a key

typedef struct binding {
    int key;
    bool redraws;
    key_action *act;
    const char *label, *help; // NULL where another row describes this key too
} binding;

static void step_depth_mode(viewer *self, key_press press)
{
    int count = 1;
    while (opr_depth_mode_name((opr_depth_mode)count))
        count++;
    opr_error err;
    int *mode = &self->now.view.depth_mode;
    for (int tried = 0; tried < count; tried++) {
        *mode = (*mode + (press.shift ? count - 1 : 1)) % count;
        if (stage_check_mode(&self->set, (opr_depth_mode)*mode, &err) == OPR_OK)
            break;
        overlay_tell(self, INK_WARNING, "skipped: %s", err.message);
    }
    *self->set.warning = '\0';
    self->rate = (frame_rate){0};
}

static void toggle_display(viewer *self, key_press press)
{
    const int wanted = press.key == GLFW_KEY_Z ? OPR_DISPLAY_DEPTH : OPR_DISPLAY_SAMPLES;
    self->now.view.display = self->now.view.display == wanted ? OPR_DISPLAY_PICTURE : wanted;
}

static void toggle_skipping(viewer *self, key_press press)
{
    (void)press;
    const bool on = self->now.view.skipping == TOGGLE_OFF;
    self->now.view.skipping = on ? TOGGLE_ON : TOGGLE_OFF;
    overlay_tell(self, INK_PLAIN, "Empty-space skipping %s", on ? "on" : "off");
}

static void toggle_box(viewer *self, key_press press)
{
    (void)press;
    self->now.view.box = self->now.view.box == TOGGLE_ON ? TOGGLE_OFF : TOGGLE_ON;
}

static void toggle_filter(viewer *self, key_press press)
{
    (void)press;
    scene *shown = self->shown;
    opr_error err;
    self->now.view.unfiltered = shown->filter && !self->now.view.unfiltered;
    if (shown->filter)
        overlay_tell(self, INK_PLAIN, "Filter %s", self->now.view.unfiltered ? "off" : "on");
    else if (opr_filter_create(opr_filter_params(.kind = OPR_FILTER_SHARPEN), &shown->filter, &err))
        overlay_tell(self, INK_WARNING, "%s", err.message);
    else
        overlay_tell(self, INK_PLAIN, "Sharpening; --filter chooses another filter");
}

static void view_along_axis(viewer *self, key_press press)
{
    const double side = press.shift ? -1 : 1;
    if (press.key == GLFW_KEY_1)
        camera_look_from(&self->eye, (double[]){0, -side, 0}, (double[]){0, 0, 1});
    else if (press.key == GLFW_KEY_3)
        camera_look_from(&self->eye, (double[]){side, 0, 0}, (double[]){0, 0, 1});
    else
        camera_look_from(&self->eye, (double[]){0, 0, side}, (double[]){0, -1, 0});
}

static void nudge(viewer *self, key_press press)
{
    const double step = GLM_PI / 36;
    camera_orbit(&self->eye, step * ((press.key == GLFW_KEY_RIGHT) - (press.key == GLFW_KEY_LEFT)),
                 step * ((press.key == GLFW_KEY_UP) - (press.key == GLFW_KEY_DOWN)));
}

static void toggle_projection(viewer *self, key_press press)
{
    (void)press;
    camera_toggle_projection(&self->eye);
    overlay_tell(self, INK_PLAIN, self->eye.ortho_height > 0 ? "Orthographic" : "Perspective");
}

static void reset_camera(viewer *self, key_press press)
{
    (void)press;
    self->eye = self->home;
}

static void toggle_flag(viewer *self, key_press press)
{
    bool *flag = press.key == GLFW_KEY_SPACE ? &self->spinning
                 : press.key == GLFW_KEY_TAB ? &self->show_panel
                 : press.key == GLFW_KEY_Y   ? &self->now.slices.shown
                 : press.key == GLFW_KEY_H   ? &self->show_help
                 : press.key == GLFW_KEY_I   ? &self->show_overlay
                                             : &self->wants_screenshot;
    *flag = !*flag;
}

static void toggle_annotations(viewer *self, key_press press)
{
    (void)press;
    view_settings *view = &self->now.view;
    const bool on = !(view->marker || view->scale_bar || view->legend || view->time_label);
    view->marker = view->scale_bar = view->legend = on;
    view->time_label = on && scene_frame_count(self->shown) > 1;
}

static void toggle_tool(viewer *self, key_press press)
{
    viewer_toggle_tool(self, press.key == GLFW_KEY_W ? TOOL_CONTRAST : TOOL_RULER);
}

static void toggle_playing(viewer *self, key_press press)
{
    (void)press;
    self->player.playing = !self->player.playing && scene_frame_count(self->shown) > 1;
}

static void step_history(viewer *self, key_press press)
{
    history_step(self, press.shift || press.key == GLFW_KEY_Y ? 1 : -1);
}

static void choose_file(viewer *self, key_press press)
{
    chooser_open(self, press.shift ? CHOOSE_TO_ADD : CHOOSE_TO_OPEN);
}

static void save(viewer *self, key_press press)
{
    if (press.shift)
        chooser_open(self, CHOOSE_SCENE);
    else
        saving_save(self);
}

static void restore(viewer *self, key_press press)
{
    (void)press;
    recovery_restore(self);
}

// Dialogs and menus come before these; see input.c.
static void escape(viewer *self, key_press press)
{
    (void)press;
    if (self->show_help)
        self->show_help = false;
    else if (self->left_tool)
        viewer_toggle_tool(self, TOOL_ORBIT);
    else if (self->files.loading.busy)
        atomic_store(&self->files.loading.cancelled, true);
    else if (recovery_is_offered(self))
        recovery_end_offer(&self->rescue);
    else
        saving_depart(self, DEPART_TO_QUIT);
}

static const binding bindings[] = {
    {GLFW_KEY_TAB, false, toggle_flag, "Tab", "panel"},
    {GLFW_KEY_Y, false, toggle_flag, "Y", "slices"},
    {GLFW_KEY_W, false, toggle_tool, "W, U", "drag window and level; measure"},
    {GLFW_KEY_U, false, toggle_tool, NULL, NULL},
    {GLFW_KEY_Z + CONTROL, false, step_history, "Ctrl+Z", "undo (Shift: redo)"},
    {GLFW_KEY_Y + CONTROL, false, step_history, NULL, NULL},
    {GLFW_KEY_O + CONTROL, false, choose_file, "Ctrl+O", "open (Shift: add)"},
    {GLFW_KEY_D, true, step_depth_mode, "D, Shift+D", "next, previous depth mode"},
    {GLFW_KEY_Z, true, toggle_display, "Z", "show depth as eye distance"},
    {GLFW_KEY_C, true, toggle_display, "C", "show samples per pixel"},
    {GLFW_KEY_E, true, toggle_skipping, "E", "empty-space skipping"},
    {GLFW_KEY_M, true, keys_restyle, "M, Shift+M", "next, previous mode"},
    {GLFW_KEY_P, true, keys_step_look, "P, Shift+P", "next, previous preset"},
    {GLFW_KEY_K, true, keys_step_look, "K, Shift+K", "next, previous colour map"},
    {GLFW_KEY_T, true, keys_restyle, "T, Shift+T", "more, less translucent"},
    {GLFW_KEY_L, true, keys_restyle, "L", "lighting: off, phong, shadows"},
    {GLFW_KEY_N, true, keys_restyle, "N", "sampling: linear, nearest, cubic"},
    {GLFW_KEY_X, true, keys_cut, "X, Shift+X", "cut away the near half, undo"},
    {GLFW_KEY_V, true, keys_step_solo, "V", "one channel at a time, or all"},
    {GLFW_KEY_G, true, keys_fade_meshes, "G", "translucent meshes"},
    {GLFW_KEY_ENTER, false, toggle_playing, "Enter", "play the time points"},
    {GLFW_KEY_PAGE_DOWN, false, keys_step_frame, "Page Down/Up", "next, previous time point"},
    {GLFW_KEY_PAGE_UP, false, keys_step_frame, NULL, NULL},
    {GLFW_KEY_A, false, toggle_annotations, "A", "marker, scale bar and legend"},
    {GLFW_KEY_F, true, toggle_filter, "F", "filter"},
    {GLFW_KEY_B, true, toggle_box, "B", "bounding box"},
    {GLFW_KEY_1, true, view_along_axis, "1, 3, 7", "front, left, top (Shift: opposite)"},
    {GLFW_KEY_3, true, view_along_axis, NULL, NULL},
    {GLFW_KEY_7, true, view_along_axis, NULL, NULL},
    {GLFW_KEY_5, true, toggle_projection, "5, O", "perspective or orthographic"},
    {GLFW_KEY_O, true, toggle_projection, NULL, NULL},
    {GLFW_KEY_R, true, reset_camera, "R, 0", "reset the view"},
    {GLFW_KEY_0, true, reset_camera, NULL, NULL},
    {GLFW_KEY_LEFT, true, nudge, "Arrows", "orbit by 5 degrees"},
    {GLFW_KEY_RIGHT, true, nudge, NULL, NULL},
    {GLFW_KEY_UP, true, nudge, NULL, NULL},
    {GLFW_KEY_DOWN, true, nudge, NULL, NULL},
    {GLFW_KEY_SPACE, false, toggle_flag, "Space", "spin"},
    {GLFW_KEY_S, false, toggle_flag, "S", "save a screenshot"},
    {GLFW_KEY_S + CONTROL, false, save, "Ctrl+S", "save the scene (Shift: as)"},
    {GLFW_KEY_R + CONTROL, false, restore, NULL, NULL}, // the offer itself names this key
    {GLFW_KEY_I, false, toggle_flag, "I", "timings"},
    {GLFW_KEY_H, false, toggle_flag, "H", "this list"},
    {GLFW_KEY_ESCAPE, false, escape, "Esc", "close this list or a tool, else quit"},
};

void keys_press(viewer *self, key_press press)
{
    for (const binding *b = bindings; b < bindings + OPR_COUNT(bindings); b++)
        if (b->key == press.key + (press.control ? CONTROL : 0)) {
            b->act(self, press);
            self->changed |= b->redraws;
            viewer_noted(self);
        }
}

void keys_describe(text_panel *panel)
{
    static const char *const mouse[][2] = {
        {"Left drag", "orbit (Shift: pan, Ctrl: roll)"},
        {"Click", "read a value (twice: orbit there)"},
        {"Middle drag", "pan"},
        {"Right drag", "zoom, as does the wheel"},
        {"Drop a file", "volume, mesh, function or scene"},
    };
    for (size_t i = 0; i < OPR_COUNT(mouse); i++)
        text_line(panel, INK_DIM, "%-12s %s", mouse[i][0], mouse[i][1]);
    for (const binding *b = bindings; b < bindings + OPR_COUNT(bindings); b++)
        if (b->label)
            text_line(panel, INK_PLAIN, "%-12s %s", b->label, b->help);
}
