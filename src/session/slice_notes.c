#include "session/slice_notes.h"

#include "base/common.h"
#include "document/slice_window.h"
#include "document/slicing.h"
#include "document/world.h"
#include "session/slice_layers.h"

// A gap leaves the cursor's own voxel free.
static opr_status draw_trace(const page *self, int axis, const double at[2], double side,
                             opr_error *err)
{
    const camera other = slice_camera_of_whole(self->doc, axis, 1);
    double along[3], ends[2][2];
    cross(self->eye->back, other.back, along);
    normalize(along);
    const double direction[2] = {dot(along, self->eye->right), dot(along, self->eye->up)};
    const double size[2] = {self->width, self->height}, width = page_pixels(self, 0.06);
    int low[2], high[2];
    for (int i = 0; i < 2; i++) {
        ends[0][i] = floor(at[i]) + fmod(width, 2) / 2 + side * direction[i] * 0.8 * self->em;
        ends[1][i] = ends[0][i] + side * direction[i] * (size[0] + size[1] + fabs(at[i]));
        low[i] = (int)clamp(fmin(ends[0][i], ends[1][i]) - width - 1, 0, size[i]);
        high[i] = (int)clamp(fmax(ends[0][i], ends[1][i]) + width + 1, 0, size[i]);
    }
    if (low[0] == high[0] || low[1] == high[1])
        return OPR_OK;
    picture image;
    OPR_TRY(picture_create(&image, high[0] - low[0], high[1] - low[1], err));
    const double *rgb = axis_colors[axis];
    draw_line(&image, (double[]){ends[0][0] - low[0], ends[0][1] - low[1]},
              (double[]){ends[1][0] - low[0], ends[1][1] - low[1]}, width,
              (double[]){rgb[0], rgb[1], rgb[2], 0.6});
    self->take(self->user, &image, low[0], low[1]);
    picture_release(&image);
    return OPR_OK;
}

opr_status draw_crosshair(const page *self, opr_error *err)
{
    double cursor[3], at[2];
    slices_cursor(self->doc, cursor);
    for (int i = 0; i < 4 && page_project(self, cursor, at); i++)
        OPR_TRY(draw_trace(self, (self->axis + 1 + i / 2) % 3, at, i % 2 ? 1 : -1, err));
    return OPR_OK;
}

void describe_slice(const document *doc, int axis, const camera *view, char *text, size_t size)
{
    const slice_place place = slice_place_of(doc, view);
    if (place.count)
        snprintf(text, size, "%s %.*f / %lld", slice_name(doc, axis),
                 place.index == floor(place.index) ? 0 : 2, place.index + 1,
                 (long long)place.count);
    else
        snprintf(text, size, "%s", slice_name(doc, axis));
}

// A slice across one of the world's axes has a coordinate, such as "RAS x = 12 mm".
static void describe_coordinate(const page *self, char *text, size_t size)
{
    const char *convention = convention_of(self->doc);
    double point[3];
    char length[48];
    memcpy(point, self->eye->target, sizeof point);
    convert_position(self->doc, point);
    for (int axis = 0; axis < 3; axis++)
        if (fabs(self->eye->back[axis]) > 1 - 1e-9) {
            const bool is_zero = fabs(point[axis]) < 1e-7 * self->eye->distance;
            describe_length(self->doc, is_zero ? 0 : point[axis], length, sizeof length);
            snprintf(text, size, "%s%s%c = %s\n", convention ? convention : "",
                     convention ? " " : "", "xyz"[axis], length);
        }
}

// Lines about how the values show, each with its newline.
static void describe_showing(const page *self, char *text, size_t size)
{
    const document *doc = self->doc;
    instance_list list;
    char slab[48];
    double range[2];
    size_t used = 0;
    document_list_instances(doc, &list);
    if (self->is_refining)
        used = (size_t)snprintf(text, size, "refining\n");
    describe_length(doc, doc->settings.slices.slab, slab, sizeof slab);
    if (doc->settings.slices.slab > 0)
        used += (size_t)snprintf(text + used, size - used, "MIP %s\n", slab);
    if (!list.count || !instance_uses_window(&list, 0))
        return;
    slice_window_of(list.items[0], list.places[0], range);
    const double width = range[1] - range[0];
    snprintf(text + used, size - used,
             width >= 50 && width < 1e7 ? "W %.0f L %.0f\n" : "W %.3g L %.4g\n", width,
             (range[0] + range[1]) / 2);
}

static opr_status draw_letters(const page *self, int taken, opr_error *err)
{
    page inner = *self;
    for (int side = 0; side < 4; side++) {
        const double sign = side % 2 ? 1 : -1, end = side % 2;
        double direction[3];
        char name[8];
        advance((double[3]){0}, side < 2 ? self->eye->right : self->eye->up, sign, direction);
        direction_name(self->doc, direction, name);
        inner.cropped[1] = side == 1 ? taken : 0;
        OPR_TRY(page_write(&inner, name, side < 2 ? end : 0.5, side < 2 ? 0.5 : end, err));
    }
    return OPR_OK;
}

opr_status draw_slice_notes(const page *self, int taken, opr_error *err)
{
    char text[256] = "";
    picture title;
    describe_coordinate(self, text, sizeof text);
    describe_showing(self, text + strlen(text), sizeof text - strlen(text));
    if (*text) {
        text[strlen(text) - 1] = '\0';
        OPR_TRY(page_write(self, text, 1, 0, err));
    }
    describe_slice(self->doc, self->axis, self->eye, text, sizeof text);
    OPR_TRY(page_label(self, text, axis_colors[self->axis], self->paper, &title, err));
    page_place(self, &title, 0, 1);
    return draw_letters(self, taken, err);
}
