#include "viewer/panel/fields.h"

#include "base/common.h"
#include "document/slicing.h"
#include "session/annotations.h"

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

static void heading_in(const editor *self, const char *subject, const char *convention)
{
    char heading[64];
    snprintf(heading, sizeof heading, document_has_unit(self->doc) ? "%s, in %s%smm" : "%s",
             subject, convention ? convention : "", convention ? " " : "");
    ui_heading(heading);
}

void panel_place_heading(const editor *self, const char *subject)
{
    heading_in(self, subject, convention_of(self->doc) ? "LPS" : NULL);
}

void panel_point_heading(const editor *self, const char *subject)
{
    heading_in(self, subject, convention_of(self->doc));
}

bool panel_lengths(const editor *self, const char *label, double *mm, int count)
{
    const bounds box = slices_bounds(self->doc);
    const double size = fmax(distance_between(box.low, box.high), 1e-30);
    const char *format = size < 0.1 || size > 1e5 ? "%.5g" : size < 10 ? "%.4f" : "%.2f";
    return ui_numbers(label, mm, count, size / 2000, format);
}

bool panel_point(const editor *self, const char *label, double point[3])
{
    convert_position(self->doc, point);
    const bool changed = panel_lengths(self, label, point, 3);
    convert_position(self->doc, point);
    return changed;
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

static bool check_toggle(const char *label, toggle *setting, bool is_on)
{
    const bool changed = ui_check(label, &is_on);
    *setting = !changed ? *setting : is_on ? TOGGLE_ON : TOGGLE_OFF;
    return changed;
}

static bool sizes(editor *self)
{
    view_settings *view = &self->doc->settings.view;
    bool changed = shows_scale_bar(&self->doc->settings) &&
                   panel_lengths(self, "Bar length", &view->scale_bar_length, 1);
    changed |= ui_numbers("Text size", &view->text_pixels, 1, 0.1, "%.0f");
    ui_tip("In pixels. With 0, this and the bar's length suit the picture.");
    view->scale_bar_length = clamp(view->scale_bar_length, 0, FARTHEST_MM);
    view->text_pixels = clamp(view->text_pixels, 0, 4096);
    return changed;
}

void panel_annotations(editor *self)
{
    view_settings *view = &self->doc->settings.view;
    ui_heading("In the window and in exports");
    ui_row(3);
    bool changed = check_toggle("Marker", &view->marker, view->marker == TOGGLE_ON);
    changed |= check_toggle("Scale bar", &view->scale_bar, shows_scale_bar(&self->doc->settings));
    changed |= check_toggle("Legend", &view->legend, shows_legend(&self->doc->settings));
    const bool has_time = document_frame_count(self->doc) > 1 || view->time_label;
    ui_row(has_time ? 3 : 1);
    if (check_toggle("Box", &view->box, view->box == TOGGLE_ON))
        editor_edited(self);
    changed |= has_time && ui_check("Time", &view->time_label);
    ui_row(0);
    if (view->time_label)
        changed |= ui_numbers("Step, in s", &view->time_step, 1, 0.001, "%.6g");
    view->time_step = clamp(view->time_step, 0, FARTHEST_MM);
    if (sizes(self) || changed)
        editor_noted(self);
    if (panel_color("Ground", view->background)) {
        view->background[3] = 1;
        editor_edited(self);
    }
}
