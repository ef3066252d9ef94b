#include "viewer/tools/handles.h"

#include "base/common.h"
#include "session/marks.h"
#include "viewer/tools/edit_marks.h"
#include "viewer/tools/edit_shapes.h"

enum { RING_POINTS = 48, MAX_HANDLES = 256 };

#define PLANE_INK UI_INK(255, 160, 60, 255)
#define MARK_INK UI_INK(255, 217, 51, 255)
static const ui_ink white = UI_INK(255, 255, 255, 255), dark = UI_INK(0, 0, 0, 200);

typedef struct handle_list {
    const pane *over;
    handle all[MAX_HANDLES];
    int count;
} handle_list;

// A slice shows only the handles whose motion lies in its plane.
static handle *add(handle_list *list, handle_kind kind, int index, const double at[3],
                   const double axis[3], const double pivot[3])
{
    const double across = list->over->axis >= 0 ? fabs(dot(axis, list->over->eye.back)) : NAN;
    if (kind == HANDLE_MESH_RING ? across < 0.9 : kind < HANDLE_PLANE_TILT && across > 0.9)
        return NULL;
    handle *made = &list->all[list->count++];
    *made = (handle){.kind = kind, .index = index};
    memcpy(made->at, at, sizeof made->at);
    memcpy(made->axis, axis, sizeof made->axis);
    memcpy(made->pivot, pivot, sizeof made->pivot);
    return made;
}

// A square on the plane: its centre, two half sides, and the normal.
static void plane_square(editor *self, const opr_clip_plane *plane, double square[4][3])
{
    const bounds box = edits_crop(self);
    double *normal = memcpy(square[3], plane->normal, sizeof square[3]);
    const double offset = plane->offset / normalize(normal);
    bounds_centre(box, square[0]);
    advance(square[0], normal, -offset - dot(normal, square[0]), square[0]);
    cross(world_axes[fabs(normal[2]) < 0.9 ? 2 : 1], normal, square[1]);
    normalize(square[1]);
    for (int i = 0; i < 3; i++)
        square[1][i] *= 0.24 * distance_between(box.low, box.high);
    cross(normal, square[1], square[2]);
}

// Where a plane crosses a slice: the point nearest to its middle, and the direction.
static bool plane_trace(const pane *slice, double square[4][3], double at[3], double along[3])
{
    double across[3];
    cross(square[3], slice->eye.back, along);
    const double slope = normalize(along);
    cross(slice->eye.back, along, across);
    advance(square[0], slice->eye.target, -1, at);
    advance(slice->eye.target, across, dot(at, square[3]) / fmax(slope, 1e-9), at);
    return slope > 0.05;
}

static void add_cuts(editor *self, handle_list *list)
{
    const bounds box = edits_crop(self);
    double at[3], square[4][3];
    const opr_clip_plane *plane = edits_plane(self);
    if (plane) {
        plane_square(self, plane, square);
        double axis[3];
        if (list->over->axis < 0)
            add(list, HANDLE_PLANE_SLIDE, 0, square[0], square[3], square[0]);
        else if (plane_trace(list->over, square, at, axis))
            add(list, HANDLE_PLANE_SLIDE, 0, at, square[3], at);
        for (int side = 0; side < 4 && list->over->axis < 0; side++) {
            advance(square[0], square[1 + side / 2], side % 2 ? 1 : -1, at);
            normalize(memcpy(axis, square[2 - side / 2], sizeof axis));
            add(list, HANDLE_PLANE_TILT, side, at, axis, square[0]);
        }
        return;
    }
    for (int face = 0; face < 6; face++) {
        bounds_centre(box, at);
        at[face % 3] = (face < 3 ? box.low : box.high)[face % 3];
        add(list, HANDLE_CROP, face, at, world_axes[face % 3], at);
    }
}

static bool lies_on(const document *doc, const pane *over, const double point[3])
{
    return over->axis < 0 ||
           fabs(dot(point, over->eye.back) - dot(over->eye.target, over->eye.back)) <=
               slice_tolerance(doc, &over->eye, over->frame.height);
}

// One that has been aimed is held by its entry and its target. Either kind slides along itself.
static void add_mesh(const document *doc, const document_mesh *item, handle_list *list)
{
    const optional_line *aim = &item->settings.aim;
    double centre[3], at[3], head[3], along[3];
    document_mesh_centre(item, centre);
    document_mesh_ends(item, head, along);
    advance(along, head, -1, along);
    const double reach =
        fmin(5.5 * ui_em(), list->over->frame.height / 4.5) * pane_pixel_mm(list->over, centre);
    for (int end = 0; end < 2 && aim->is_set; end++)
        if (lies_on(doc, list->over, aim->value[end]))
            add(list, HANDLE_AIM, end, aim->value[end], list->over->eye.back, aim->value[end]);
    if (normalize(along) > 0) {
        advance(centre, along, aim->is_set ? 0 : -1.35 * reach, at);
        add(list, HANDLE_MESH_AXIS, 0, at, along, centre);
    }
    if (aim->is_set)
        return;
    add(list, HANDLE_MESH, 0, centre, list->over->eye.back, centre);
    for (int axis = 0; axis < 3; axis++) {
        advance(centre, world_axes[axis], reach, at);
        add(list, HANDLE_MESH_SLIDE, axis, at, world_axes[axis], centre);
        advance(centre, world_axes[(axis + 1) % 3], 0.7 * reach, at);
        add(list, HANDLE_MESH_RING, axis, at, world_axes[axis], centre);
    }
}

// The newest first, as far as there is room.
static void add_marks(const document *doc, mark_kind kind, handle_list *list)
{
    const mark_list *all = &doc->settings.marks[kind];
    const int grips = mark_grip_count(kind);
    for (int index = grips * all->count - 1; index >= 0 && list->count < MAX_HANDLES; index--) {
        const mark *one = &all->items[index / grips];
        double at[3];
        advance(one->points[kind == MARK_SPHERE ? 0 : index % grips], list->over->eye.right,
                index % grips ? one->radius : 0, at);
        if (lies_on(doc, list->over, at))
            add(list, HANDLE_MARK, index, at, list->over->eye.back, at)->mark = kind;
    }
}

static void list_handles(editor *self, const window_layout *layout, const pane *over,
                         handle_list *list)
{
    list->over = over;
    list->count = 0;
    if (self->chosen.left_tool != TOOL_ORBIT || !layout->show_panel)
        return;
    if (self->chosen.open_tab == TAB_CUT && self->doc->volume_count)
        add_cuts(self, list);
    if (self->chosen.open_tab == TAB_MESH && edits_mesh(self))
        add_mesh(self->doc, edits_mesh(self), list);
    for (mark_kind kind = 0; kind < MARK_KINDS; kind++)
        add_marks(self->doc, kind, list);
}

static void ring_point(const handle *ring, double number, double out[3])
{
    advance(ring->at, ring->pivot, -1, out);
    rotate(out, ring->axis, 2 * M_PI * number / RING_POINTS);
    advance(out, ring->pivot, 1, out);
}

handle handles_find(editor *self, const window_layout *layout, const pane *over,
                    const double pixel[2])
{
    handle_list list;
    list_handles(self, layout, over, &list);
    handle found = {0};
    double nearest = 0.75 * ui_em();
    for (const handle *h = list.all; h < list.all + list.count; h++) {
        const bool is_ring = h->kind == HANDLE_MESH_RING;
        for (int i = 0; i < (is_ring ? RING_POINTS : 1); i++) {
            double at[3], seen[2];
            ring_point(h, i, at);
            if (!pane_project(over, at, seen))
                continue;
            // A knob wins over a ring that passes under it.
            const double away =
                hypot(seen[0] - pixel[0], seen[1] - pixel[1]) + (is_ring ? 0.3 * ui_em() : 0);
            if (away < nearest) {
                nearest = away;
                found = *h;
                memcpy(found.at, at, sizeof at);
            }
        }
    }
    return found;
}

static void paint_cuts(editor *self, const pane *over)
{
    const plane_list *planes = &edits_cuts(self)->planes;
    double a[3], b[3], square[4][3];
    for (int edge = 0; edge < 24 && !edits_plane(self); edge++) {
        bounds_corner(edits_crop(self), edge / 3, a);
        bounds_corner(edits_crop(self), edge / 3 | 1 << edge % 3, b);
        if (!(edge / 3 >> edge % 3 & 1))
            pane_paint_line(over, a, b, 0.08, UI_INK(235, 238, 245, 200));
    }
    for (int i = 0; i < planes->count; i++) {
        plane_square(self, &planes->items[i], square);
        const ui_ink color = PLANE_INK & (i == self->chosen.plane ? white : 0x60ffffff);
        if (over->axis >= 0 && plane_trace(over, square, a, b)) {
            const double reach = 4 * over->eye.ortho_height;
            advance(a, b, -reach, a);
            advance(a, b, 2 * reach, b);
            pane_paint_line(over, a, b, 0.1, color);
        }
        for (int side = 0; side < 4 && over->axis < 0; side++) {
            advance(square[0], square[1 + side / 2], side % 2 ? 1 : -1, a);
            advance(a, square[2 - side / 2], 1, b);
            advance(a, square[2 - side / 2], -1, a);
            pane_paint_line(over, a, b, 0.1, color);
        }
    }
}

// Those that the tool in hand has taken so far.
static void paint_clicks(const selection *chosen, const pane *over)
{
    for (int i = 0; i < chosen->click_count; i++) {
        double seen[2];
        if (i > 0)
            pane_paint_line(over, chosen->clicks[i - 1], chosen->clicks[i], 0.1, MARK_INK);
        if (pane_project(over, chosen->clicks[i], seen))
            ui_paint_disc(seen, 0.25 * ui_em(), MARK_INK, dark);
    }
}

static void paint_ring(const pane *over, const handle *ring, ui_ink color)
{
    double seen[RING_POINTS + 1][2], at[3];
    for (int i = 0; i <= RING_POINTS; i++) {
        ring_point(ring, i, at);
        if (!pane_project(over, at, seen[i]))
            return;
    }
    ui_paint_path(*seen, RING_POINTS + 1, 0.11 * ui_em(), color);
}

static void paint_handle(const pane *over, const handle *h, const handle *grip)
{
    static const char *const marks[] = {"Ruler end", "Angle point", "Point knob", "Sphere knob"};
    static const struct {
        const char *name;
        double radius; // in lines
        ui_ink color;  // 0 for that of its axis
    } looks[] = {
        [HANDLE_CROP] = {"Crop face", 0.42, 0},
        [HANDLE_PLANE_SLIDE] = {"Plane", 0.42, PLANE_INK},
        [HANDLE_MESH_SLIDE] = {"Mesh arrow", 0.42, 0},
        [HANDLE_MESH_AXIS] = {"Mesh axis", 0.42, PLANE_INK},
        [HANDLE_PLANE_TILT] = {"Plane edge", 0.28, PLANE_INK},
        [HANDLE_MESH_RING] = {"Mesh ring", 0, 0},
        [HANDLE_MESH] = {"Mesh knob", 0.42, UI_INK(205, 210, 220, 255)},
        [HANDLE_AIM] = {"Aim end", 0.34, UI_INK(128, 209, 255, 255)},
        [HANDLE_MARK] = {NULL, 0.28, MARK_INK},
    };
    const bool is_hot = grip->kind == h->kind && grip->index == h->index && grip->mark == h->mark;
    const ui_ink own = looks[h->kind].color;
    const ui_ink color = is_hot ? white : own ? own : axis_inks[h->index % 3];
    double a[3], b[3], seen[2];
    if (h->kind == HANDLE_MESH_RING)
        paint_ring(over, h, color);
    if (h->kind == HANDLE_MESH_SLIDE)
        pane_paint_line(over, h->pivot, h->at, 0.13, color);
    if (h->kind < HANDLE_PLANE_TILT && h->kind != HANDLE_MESH_SLIDE) { // which way it goes
        advance(h->at, h->axis, 1.3 * ui_em() * pane_pixel_mm(over, h->at), a);
        advance(h->at, h->axis, -1.3 * ui_em() * pane_pixel_mm(over, h->at), b);
        pane_paint_line(over, a, b, 0.16, color);
    }
    ring_point(h, h->kind == HANDLE_MESH_RING ? RING_POINTS / 8.0 : 0, a);
    if (!pane_project(over, a, seen))
        return;
    if (h->kind != HANDLE_MESH_RING)
        ui_paint_disc(seen, looks[h->kind].radius * ui_em(), color, dark);
    if (ui_placed) {
        char name[48];
        snprintf(name, sizeof name, "%s %d%s",
                 h->kind == HANDLE_MARK ? marks[h->mark] : looks[h->kind].name, h->index,
                 over->axis < 0 ? "" : " on a slice");
        ui_placed(name, (ui_rect){seen[0], seen[1], 0, 0});
    }
}

bool handles_paint(editor *self, const window_layout *layout, const pane *over, const handle *grip)
{
    handle_list list;
    list_handles(self, layout, over, &list);
    const bool has_cuts =
        layout->show_panel && self->chosen.open_tab == TAB_CUT && self->doc->volume_count;
    if (has_cuts)
        paint_cuts(self, over);
    paint_clicks(&self->chosen, over);
    for (int i = list.count - 1; i >= 0; i--)
        paint_handle(over, &list.all[i], grip);
    double seen[2];
    const optional_vector *cursor = &self->doc->settings.slices.cursor;
    const bool has_cursor =
        over->axis < 0 && layout->show_panel && cursor->is_set &&
        (self->chosen.open_tab != TAB_PROPERTY ||
         layout_has_slices(self->doc->settings.slices.layout) || *self->out->message);
    if (has_cursor && pane_project(over, cursor->value, seen))
        ui_paint_disc(seen, 0.3 * ui_em(), UI_INK(0, 0, 0, 60), white);
    return list.count || has_cuts || has_cursor || self->chosen.click_count;
}
