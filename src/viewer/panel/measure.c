#include "viewer/panel/measure.h"

#include "base/common.h"
#include "viewer/panel/fields.h"
#include "viewer/tools/edit_marks.h"
#include "viewer/tools/slice_tools.h"

static const char *const kind_names[MARK_KINDS] = {"Distance", "Angle", "Point", "Sphere"};

static void mark_lines(editor *self, mark_kind kind)
{
    const mark_list *all = &self->doc->settings.marks[kind];
    for (int i = 0; i < all->count; i++) {
        char text[MARK_TEXT_BYTES];
        if (kind == MARK_SPHERE)
            memcpy(text, editor_captions(self)->of_sphere[i], sizeof text);
        else
            describe_mark(self->doc, kind, &all->items[i], text);
        text[strcspn(text, "\n")] = '\0';
        ui_push_number((int)kind * MAX_MARKS + i);
        if (ui_item(text, self->chosen.mark_kind == kind && self->chosen.mark == i, 2 * ui_em())) {
            self->chosen.mark_kind = kind;
            self->chosen.mark = i;
            slices_set_cursor(self, all->items[i].points[kind == MARK_ANGLE], true);
        }
        if (ui_cross("Remove the mark"))
            edits_remove_mark(self, kind, i);
        ui_pop_number();
    }
}

static void chosen_mark(editor *self, mark_kind kind, int index)
{
    static const char *const labels[MARK_KINDS][3] = {
        {"From", "To"}, {"From", "Vertex", "To"}, {"At"}, {"Centre"}};
    mark *one = &self->doc->settings.marks[kind].items[index];
    char name[81];
    opr_error err;
    snprintf(name, sizeof name, "%s", one->name ? one->name : "");
    ui_push_number((int)kind * MAX_MARKS + index);
    panel_point_heading(self, kind_names[kind]);
    if (ui_line("Its name", name, sizeof name, 0, false)) {
        one->name = NULL;
        if (*name)
            feedback_check(self->out, text_pool_keep(self->doc->texts, name, &one->name, &err),
                           &err);
        editor_noted(self);
    }
    ui_tip("Enter takes it");
    for (int i = 0; i < mark_point_count(kind); i++) {
        double point[3] = {one->points[i][0], one->points[i][1], one->points[i][2]};
        if (panel_point(self, labels[kind][i], point))
            edits_move_mark(self, kind, index, i, point);
    }
    double radius = one->radius;
    if (kind == MARK_SPHERE && panel_lengths(self, "Radius", &radius, 1) && radius > 0 &&
        radius < FARTHEST_MM) {
        one->radius = radius;
        editor_noted(self);
    }
    if (kind == MARK_SPHERE)
        ui_text("%s", editor_captions(self)->of_sphere[index]);
    ui_pop_number();
}

void panel_measure(editor *self, chooser *dialog)
{
    const mark_list *marks = self->doc->settings.marks;
    int count = 0;
    ui_row(MARK_KINDS);
    for (int kind = 0; kind < MARK_KINDS; kind++) {
        const tool own = (tool)(TOOL_RULER + kind);
        if (ui_toggle(kind_names[kind], self->chosen.left_tool == own))
            editor_toggle_tool(self, own);
        count += marks[kind].count;
    }
    if (count) {
        ui_part_begin("Marks", ui_rows_height(fmin(count, 6.5)), true);
        for (mark_kind kind = 0; kind < MARK_KINDS; kind++)
            mark_lines(self, kind);
        ui_part_end();
    } else {
        ui_note("Choose a tool, and click in the 3D view or on a slice.");
    }
    if (self->chosen.mark < marks[self->chosen.mark_kind].count)
        chosen_mark(self, self->chosen.mark_kind, self->chosen.mark);
    ui_row(1);
    if (ui_button("Save the measurements"))
        chooser_open(dialog, CHOOSE_MEASUREMENTS);
    ui_tip("These, and each label's volume, mean and deviation, as JSON");
}
