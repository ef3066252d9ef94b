#include "session/annotations.h"

#include "base/common.h"
#include "document/world.h"
#include "session/legend.h"

// Axes are drawn from the back to the front. A patient's each point to whichever end faces the eye.
static opr_status draw_marker(const page *self, opr_error *err)
{
    static const double colors[3][4] = {
        {0.95, 0.35, 0.3, 1}, {0.3, 0.75, 0.35, 1}, {0.35, 0.6, 1, 1}};
    static const char *const letters[3][3] = {{"L", "R", "x"}, {"P", "A", "y"}, {"S", "I", "z"}};
    const bool is_anatomical =
        document_orientation(self->request->doc) == OPR_ORIENTATION_ANATOMICAL;
    const camera *eye = self->request->eye;
    picture image;
    OPR_TRY(picture_create(&image, page_pixels(self, PAGE_MARKER_SIDE),
                           page_pixels(self, PAGE_MARKER_SIDE), err));
    const double centre[2] = {image.width / 2.0, image.height / 2.0};
    double nearness[3];
    for (int i = 0; i < 3; i++)
        nearness[i] = is_anatomical ? fabs(eye->back[i]) : eye->back[i];
    bool drawn[3] = {false, false, false};
    for (int turn = 0; turn < 3; turn++) {
        int axis = -1;
        for (int i = 0; i < 3; i++)
            axis = !drawn[i] && (axis < 0 || nearness[i] < nearness[axis]) ? i : axis;
        drawn[axis] = true;
        const bool flipped = is_anatomical && eye->back[axis] < -1e-6;
        const double reach = (flipped ? -2.2 : 2.2) * self->em;
        const double tip[2] = {centre[0] + reach * eye->right[axis],
                               centre[1] + reach * eye->up[axis]};
        const char *letter = letters[axis][is_anatomical ? flipped : 2];
        draw_line(&image, centre, tip, 0.14 * self->em, colors[axis]);
        draw_line(&image, tip, tip, 1.25 * self->em, colors[axis]);
        draw_text(&image, letter, tip[0] - text_width(letter, self->em) / 2, tip[1], self->em,
                  (double[]){0, 0, 0, 1});
    }
    page_place(self, &image, 1, 0);
    return OPR_OK;
}

static opr_status draw_scale_bar(const page *self, opr_error *err)
{
    const double pixel_mm = camera_view_height(self->request->eye) / self->request->height;
    const double length_mm = round_down(pixel_mm * self->request->width / 4);
    if (!isnormal(length_mm))
        return OPR_OK;
    char label[48];
    describe_length(self->request->doc, length_mm, label, sizeof label);
    const int length = (int)lround(length_mm / pixel_mm);
    const double written = text_width(label, self->em);
    picture image;
    OPR_TRY(picture_create(&image, (int)fmax(length, written), page_pixels(self, 1.6), err));
    draw_box(&image, 0, 0, image.width, image.height, self->paper);
    draw_box(&image, (image.width - length) / 2, 0, length, page_pixels(self, 0.25), self->ink);
    draw_text(&image, label, (image.width - written) / 2, self->em, self->em, self->ink);
    page_place(self, &image, 0.5, 0);
    return OPR_OK;
}

static opr_status draw_time(const page *self, opr_error *err)
{
    char label[64];
    describe_time(self->request->doc, label, sizeof label);
    picture image;
    OPR_TRY(picture_create(&image, (int)text_width(label, 1.2 * self->em) + 2,
                           page_pixels(self, 1.5), err));
    draw_box(&image, 0, 0, image.width, image.height, self->paper);
    draw_text(&image, label, 1, image.height / 2.0, 1.2 * self->em, self->ink);
    page_place(self, &image, 0.5, 1);
    return OPR_OK;
}

// Keeps the part of a line that lies within the picture, give or take `reach`.
static bool cut_to_picture(const draw_request *request, double reach, double ends[2][2])
{
    for (int side = 0; side < 4; side++) {
        const int axis = side / 2;
        const double edge = side % 2 ? (axis ? request->height : request->width) + reach : -reach;
        const double a = (ends[0][axis] - edge) * (side % 2 ? 1 : -1);
        const double b = (ends[1][axis] - edge) * (side % 2 ? 1 : -1);
        if (a > 0 && b > 0)
            return false;
        for (int i = 0; i < 2 && (a > 0 || b > 0); i++)
            ends[b > 0][i] = ends[0][i] + a / (a - b) * (ends[1][i] - ends[0][i]);
        ends[b > 0][axis] = a > 0 || b > 0 ? edge : ends[b > 0][axis];
    }
    return true;
}

// It shows through everything, on a dark edge that sets it off from any colour.
static opr_status draw_ruler(const page *self, const ruler *line, opr_error *err)
{
    static const double yellow[4] = {1, 0.85, 0.2, 1}, dark[4] = {0, 0, 0, 0.75};
    const draw_request *request = self->request;
    double ends[2][2];
    for (int i = 0; i < 2; i++) {
        if (!camera_project(request->eye, line->ends[i], ends[i]))
            return OPR_OK;
        ends[i][0] = request->width / 2.0 + ends[i][0] * request->height;
        ends[i][1] = (0.5 + ends[i][1]) * request->height;
    }
    if (!cut_to_picture(request, self->em, ends))
        return OPR_OK;
    char label[48];
    describe_length(request->doc, distance_between(line->ends[0], line->ends[1]), label,
                    sizeof label);
    const int margin = page_pixels(self, 2), written = (int)text_width(label, self->em);
    const int pad = page_pixels(self, 0.25), side = written + 2 * margin;
    const int left = (int)fmin(ends[0][0], ends[1][0]) - side;
    const int bottom = (int)fmin(ends[0][1], ends[1][1]) - margin;
    const double dx = ends[1][0] - ends[0][0], dy = ends[1][1] - ends[0][1];
    picture image;
    OPR_TRY(picture_create(&image, (int)fabs(dx) + 2 * side, (int)fabs(dy) + 2 * margin, err));
    const double a[2] = {ends[0][0] - left, ends[0][1] - bottom}, b[2] = {a[0] + dx, a[1] + dy};
    for (int layer = 0; layer < 2; layer++) {
        const double *color = layer ? yellow : dark, edge = layer ? 0 : 0.12 * self->em;
        draw_line(&image, a, b, 0.11 * self->em + edge, color);
        draw_line(&image, a, a, 0.4 * self->em + edge, color);
        draw_line(&image, b, b, 0.4 * self->em + edge, color);
    }
    // To the right of its middle, on whichever side the line leaves free.
    const double x = a[0] + dx / 2 + 0.6 * self->em;
    const double y = a[1] + dy / 2 + (dx * dy > 0 ? -0.9 : 0.9) * self->em;
    draw_box(&image, (int)x - pad, (int)(y - 0.6 * self->em), written + 2 * pad,
             page_pixels(self, 1.2), dark);
    draw_text(&image, label, x, y, self->em, yellow);
    self->take(self->user, &image, left, bottom);
    picture_release(&image);
    return OPR_OK;
}

opr_status annotate(const draw_request *request, overlay_fn *take, void *user, opr_error *err)
{
    const view_settings *view = request->view;
    const double *behind = view->background;
    // A transparent picture will most likely go on paper or a light slide.
    const bool is_light = 0.3 * behind[0] + 0.6 * behind[1] + 0.1 * behind[2] + 1 - behind[3] > 0.5;
    const double grey = is_light ? 0.08 : 0.95;
    page self = {request,
                 take,
                 user,
                 fmax(fmin(request->width, request->height) / 40.0, 11),
                 {grey, grey, grey, 1},
                 {1 - grey, 1 - grey, 1 - grey, 0.78}};
    if (behind[3] == 1) // so it shows only where it hides something
        memcpy(self.paper, behind, 3 * sizeof *behind);
    for (int i = 0; i < view->rulers.count; i++)
        OPR_TRY(draw_ruler(&self, &view->rulers.items[i], err));
    if (view->marker)
        OPR_TRY(draw_marker(&self, err));
    if (view->scale_bar)
        OPR_TRY(draw_scale_bar(&self, err));
    if (view->legend)
        OPR_TRY(draw_legend(&self, err));
    return view->time_label ? draw_time(&self, err) : OPR_OK;
}

static void paste(void *user, const picture *image, int left, int bottom)
{
    picture_paste(user, image, left, bottom);
}

opr_status annotate_picture(const draw_request *request, picture *onto, opr_error *err)
{
    return annotate(request, paste, onto, err);
}
