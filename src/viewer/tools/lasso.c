#include "viewer/tools/lasso.h"

#include "document/outline.h"
#include "viewer/tools/edit_property.h"

#include <string.h>

// Twice that of the triangle that a point makes with its neighbours.
static double area_at(const lasso *self, int index)
{
    const double *a = self->pixels[index - 1], *b = self->pixels[index],
                 *c = self->pixels[index + 1];
    return fabs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]));
}

void lasso_add(lasso *self, const double pixel[2])
{
    memcpy(self->pixels[self->count++], pixel, sizeof *self->pixels);
    if (self->count <= MAX_OUTLINE_POINTS)
        return;
    int least = 1;
    for (int i = 2; i < self->count - 1; i++)
        least = area_at(self, i) < area_at(self, least) ? i : least;
    list_remove(self->pixels, sizeof *self->pixels, &self->count, least);
}

void lasso_paint(const lasso *self)
{
    if (self->count < 2)
        return;
    ui_paint_path(*self->pixels, self->count, 0.25 * ui_em(), UI_INK(0, 0, 0, 200));
    ui_paint_path(*self->pixels, self->count, 0.12 * ui_em(), UI_INK(255, 160, 60, 255));
    ui_paint_line(self->pixels[self->count - 1], self->pixels[0], 0.08 * ui_em(),
                  UI_INK(255, 160, 60, 140));
}

static void find_eye(const camera *view, const opr_matrix *to_own, double eye[4])
{
    double place[3];
    advance(view->target, view->back, view->distance, place);
    eye[3] = view->ortho_height > 0 ? 0 : 1;
    if (view->ortho_height > 0)
        opr_matrix_map_direction(to_own, view->back, eye);
    else
        opr_matrix_map_point(to_own, place, eye);
}

void lasso_cut(const lasso *self, editor *edit, const pane *over)
{
    double area = 0;
    for (int i = 1; i < self->count - 1; i++)
        area += area_at(self, i);
    if (area == 0 || !edit->doc->volume_count)
        return;
    document_volume *item = editor_channel(edit, edit->chosen.channel).item;
    volume_settings wanted = item->settings;
    outline_list *all =
        edit->chosen.scissors_keep ? &wanted.scissors.kept : &wanted.scissors.hidden;
    if (LIST_IS_FULL(all)) {
        feedback_tell(edit->out, INK_PLAIN, "A volume takes %d such cuts; undo one", MAX_OUTLINES);
        return;
    }
    const opr_matrix to_own = opr_matrix_inverse(document_volume_pose(item));
    double points[MAX_OUTLINE_POINTS][3];
    for (int i = 0; i < self->count; i++) {
        double point[3];
        pane_point(over, self->pixels[i], point);
        opr_matrix_map_point(&to_own, point, points[i]);
    }
    char text[OUTLINE_TEXT_BYTES];
    outline *made = &all->items[all->count++];
    opr_error err;
    outline_print(*points, self->count, text);
    find_eye(&over->eye, &to_own, made->eye);
    if (feedback_check(edit->out, text_pool_keep(edit->doc->texts, text, &made->points, &err),
                       &err) &&
        edits_set_options(edit, item, &wanted))
        feedback_tell(edit->out, INK_PLAIN, "Cut %s; Ctrl+Z undoes it", item->name);
    editor_toggle_tool(edit, TOOL_ORBIT);
}
