#include "viewer/panel/fields.h"

#include "base/common.h"
#include "viewer/state/panes.h"

#include <stdlib.h>

bool panel_buttons(const char *label, const char *const *names, int first, int *value)
{
    int count = 0, chosen = *value;
    while (names[count])
        count++;
    if (label)
        ui_label(label);
    ui_row(count);
    for (int i = 0; i < count; i++)
        if (ui_toggle(names[i], *value == first + i))
            chosen = first + i;
    const bool changed = chosen != *value;
    *value = chosen;
    return changed;
}

bool panel_menu(const char *label, const char *const *names, int first, int *value)
{
    const int before = *value;
    if (!ui_menu_begin(label, before >= first ? names[before - first] : ""))
        return false;
    for (int i = 0; names[i]; i++)
        if (ui_item(names[i], before == first + i, 0))
            *value = first + i;
    ui_menu_end();
    return *value != before;
}

void panel_place_heading(const editor *self, const char *subject)
{
    const bool is_anatomical = document_orientation(self->doc) == OPR_ORIENTATION_ANATOMICAL;
    char heading[64];
    snprintf(heading, sizeof heading, "%s%s", subject,
             !document_has_unit(self->doc) ? ""
             : is_anatomical               ? ", in LPS mm"
                                           : ", in mm");
    ui_heading(heading);
}

bool panel_lengths(const editor *self, const char *label, double *mm, int count)
{
    const bounds box = slices_bounds(self->doc);
    const double size = fmax(distance_between(box.low, box.high), 1e-30);
    const char *format = size < 0.1 || size > 1e5 ? "%.5g" : size < 10 ? "%.4f" : "%.2f";
    return ui_numbers(label, mm, count, size / 2000, format);
}

bool panel_color(const char *label, double rgb[3])
{
    char text[16];
    snprintf(text, sizeof text, "#%02X%02X%02X", (uint8_t)lround(255 * rgb[0]),
             (uint8_t)lround(255 * rgb[1]), (uint8_t)lround(255 * rgb[2]));
    bool typed = ui_line(label, text, sizeof text, 6 * ui_em(), true);
    const char *digits = text + (*text == '#');
    typed &= strlen(digits) == 6 && strspn(digits, "0123456789abcdefABCDEF") == 6;
    for (int i = 0; i < 3 && typed; i++)
        rgb[i] = round((double)(strtol(digits, NULL, 16) >> (16 - 8 * i) & 255) / 0.255) / 1000;
    ui_same_line();
    return ui_swatch(label, rgb) || typed;
}

void panel_annotations(editor *self)
{
    view_settings *view = &self->doc->settings.view;
    bool box = view->box == TOGGLE_ON;
    ui_heading("In the window and in exports");
    ui_row(3);
    bool changed = ui_check("Marker", &view->marker);
    changed |= ui_check("Scale bar", &view->scale_bar);
    changed |= ui_check("Legend", &view->legend);
    const bool has_time = document_frame_count(self->doc) > 1 || view->time_label;
    ui_row(has_time ? 3 : 1);
    if (ui_check("Box", &box)) {
        view->box = box ? TOGGLE_ON : TOGGLE_OFF;
        editor_edited(self);
    }
    changed |= has_time && ui_check("Time", &view->time_label);
    ui_row(0);
    if (view->time_label)
        changed |= ui_numbers("Step, in s", &view->time_step, 1, 0.001, "%.6g");
    view->time_step = clamp(view->time_step, 0, FARTHEST_MM);
    if (changed)
        editor_noted(self);
    if (panel_color("Ground", view->background)) {
        view->background[3] = 1;
        editor_edited(self);
    }
}
