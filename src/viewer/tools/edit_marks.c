#include "viewer/tools/edit_marks.h"

#include "viewer/tools/edit_shapes.h"

#include <string.h>

// From TOOL_RULER on. The measuring tools are in the order of the marks' kinds.
static const char *const prompts[][4] = {
    {"the ruler's first end", "the ruler's second end"},
    {"the end of the angle's first arm", "the angle's vertex", "the end of its second arm"},
    {"the point"},
    {"the sphere's centre", "a point on its rim"},
    {"where the mesh enters", "the target for its tip"},
};

const char *edits_prompt(const editor *self)
{
    const tool held = self->chosen.left_tool;
    return held >= TOOL_RULER ? prompts[held - TOOL_RULER][self->chosen.click_count] : NULL;
}

static void add_mark(editor *self, mark_kind kind)
{
    mark_list *all = &self->doc->settings.marks[kind];
    if (LIST_IS_FULL(all)) {
        feedback_tell(self->out, INK_PLAIN, "A scene holds %d of these; remove one", MAX_MARKS);
        return;
    }
    double(*clicks)[3] = self->chosen.clicks;
    mark *made = &all->items[all->count];
    *made = (mark){.radius = kind == MARK_SPHERE ? distance_between(clicks[0], clicks[1]) : 0};
    memcpy(made->points, clicks, (size_t)mark_point_count(kind) * sizeof *clicks);
    self->chosen.mark_kind = kind;
    self->chosen.mark = all->count++;
    char text[MARK_TEXT_BYTES];
    describe_mark(self->doc, kind, made, text);
    feedback_tell(self->out, INK_PLAIN, "%s %s",
                  (const char *[]){"Distance", "Angle", "Point", "Sphere of"}[kind], text);
    editor_noted(self);
}

void edits_click(editor *self, const double point[3])
{
    selection *chosen = &self->chosen;
    const tool held = chosen->left_tool;
    if (chosen->click_count &&
        distance_between(chosen->clicks[chosen->click_count - 1], point) == 0)
        return;
    memcpy(chosen->clicks[chosen->click_count++], point, sizeof *chosen->clicks);
    self->out->overlay_is_stale = true;
    if (edits_prompt(self))
        return;
    if (held == TOOL_AIM)
        edits_aim_mesh(self, chosen->clicks[0], chosen->clicks[1]);
    else
        add_mark(self, (mark_kind)(held - TOOL_RULER));
    editor_toggle_tool(self, TOOL_ORBIT);
}

void edits_move_mark(editor *self, mark_kind kind, int index, int grip, const double to[3])
{
    mark *kept = &self->doc->settings.marks[kind].items[index], moved = *kept;
    if (kind == MARK_SPHERE && grip)
        moved.radius = distance_between(*moved.points, to);
    else
        memcpy(moved.points[grip], to, sizeof *moved.points);
    bool has_size = kind != MARK_SPHERE || (moved.radius > 0 && moved.radius < FARTHEST_MM);
    for (int i = 1; i < mark_point_count(kind); i++)
        has_size &= distance_between(moved.points[i - 1], moved.points[i]) > 0;
    if (has_size && length_of(to) < FARTHEST_MM)
        *kept = moved;
    editor_noted(self);
}

// It takes the place of whatever has moved the mesh before.
void edits_aim_mesh(editor *self, const double entry[3], const double target[3])
{
    document_mesh *item = edits_mesh(self);
    if (!item || !(distance_between(entry, target) > 0) ||
        length_of(entry) + length_of(target) > FARTHEST_MM)
        return;
    mesh_settings *own = &item->settings;
    own->aim =
        (optional_line){true, {{entry[0], entry[1], entry[2]}, {target[0], target[1], target[2]}}};
    own->slide = 0;
    memset(own->move, 0, sizeof own->move);
    memset(own->turn, 0, sizeof own->turn);
    edits_mesh_moved(self);
}

void edits_remove_mark(editor *self, mark_kind kind, int index)
{
    scene_settings *settings = &self->doc->settings;
    LIST_REMOVE(&settings->marks[kind], index);
    if (kind == MARK_RULER)
        slices_forget(&settings->slices, AXES_RULER, index, settings->marks[kind].count);
    editor_noted(self);
}
