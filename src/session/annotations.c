#include "session/annotations.h"

#include "base/common.h"
#include "document/channel_style.h"
#include "document/instances.h"

// Where the annotations go, and how they look. Lengths are in `em`, the height of a line.
typedef struct page {
    const draw_request *request;
    overlay_fn *take;
    void *user;
    double em, ink[4];
} page;

static int pixels(const page *self, double ems)
{
    return (int)fmax(round(ems * self->em), 1);
}

// `across` and `up` run from 0 to 1 between the margins.
static void hand_over(const page *self, picture *image, double across, double up)
{
    const int margin = pixels(self, 0.8), *cropped = self->request->cropped;
    const int room = self->request->width - cropped[0] - cropped[1] - 2 * margin - image->width;
    self->take(self->user, image, cropped[0] + margin + (int)(across * room),
               margin + (int)(up * (self->request->height - 2 * margin - image->height)));
    picture_release(image);
}

// Axes are drawn from the back to the front, each towards whichever of its ends faces the eye.
static opr_status draw_marker(const page *self, opr_error *err)
{
    static const double colors[3][4] = {
        {0.95, 0.35, 0.3, 1}, {0.3, 0.75, 0.35, 1}, {0.35, 0.6, 1, 1}};
    static const char *const letters[3][2] = {{"L", "R"}, {"P", "A"}, {"S", "I"}};
    const camera *eye = self->request->eye;
    picture image;
    OPR_TRY(picture_create(&image, pixels(self, 6), pixels(self, 6), err));
    const double centre[2] = {image.width / 2.0, image.height / 2.0};
    bool drawn[3] = {false, false, false};
    for (int turn = 0; turn < 3; turn++) {
        int axis = -1;
        for (int i = 0; i < 3; i++)
            axis = !drawn[i] && (axis < 0 || fabs(eye->back[i]) < fabs(eye->back[axis])) ? i : axis;
        drawn[axis] = true;
        const bool flipped = eye->back[axis] < -1e-6;
        const double reach = (flipped ? -2.2 : 2.2) * self->em;
        const double tip[2] = {centre[0] + reach * eye->right[axis],
                               centre[1] + reach * eye->up[axis]};
        const char *letter = letters[axis][flipped];
        draw_line(&image, centre, tip, 0.14 * self->em, colors[axis]);
        draw_line(&image, tip, tip, 1.25 * self->em, colors[axis]);
        draw_text(&image, letter, tip[0] - text_width(letter, self->em) / 2, tip[1], self->em,
                  (double[]){0, 0, 0, 1});
    }
    hand_over(self, &image, 1, 0);
    return OPR_OK;
}

// The greatest of 1, 2 and 5 times a power of ten that is at most `limit`.
static double round_down(double limit)
{
    const double power = pow(10, floor(log10(limit)));
    return power * (limit >= 5 * power ? 5 : limit >= 2 * power ? 2 : 1);
}

void describe_length(double mm, char *text, size_t size)
{
    static const char *const units[] = {"nm", "\u00b5m", "mm", "m", "km"};
    const int unit = mm > 0 ? (int)clamp(floor(log10(mm) / 3 + 1e-9) + 2, 0, 4) : 2;
    snprintf(text, size, "%.4g %s", mm / pow(1000, unit - 2), units[unit]);
}

static opr_status draw_scale_bar(const page *self, opr_error *err)
{
    const double pixel_mm = camera_view_height(self->request->eye) / self->request->height;
    const double length_mm = round_down(pixel_mm * self->request->width / 4);
    if (!isnormal(length_mm))
        return OPR_OK;
    char label[48];
    describe_length(length_mm, label, sizeof label);
    const int length = (int)lround(length_mm / pixel_mm);
    const double written = text_width(label, self->em);
    picture image;
    OPR_TRY(picture_create(&image, (int)fmax(length, written), pixels(self, 1.6), err));
    draw_box(&image, (image.width - length) / 2, 0, length, pixels(self, 0.25), self->ink);
    draw_text(&image, label, (image.width - written) / 2, self->em, self->em, self->ink);
    hand_over(self, &image, 0.5, 0);
    return OPR_OK;
}

static void draw_tick(const page *self, const picture *image, int y, double value)
{
    char label[32];
    snprintf(label, sizeof label, fabs(value) >= 1000 && fabs(value) < 1e6 ? "%.0f" : "%.4g",
             value + 0.0);
    const int right = image->width - pixels(self, 0.9), stub = pixels(self, 0.3);
    draw_box(image, right - stub, y, stub, pixels(self, 0.07), self->ink);
    draw_text(image, label, right - 0.6 * self->em - text_width(label, self->em), y, self->em,
              self->ink);
}

// Both ends, and between them round values or whole decades, as far as there is room.
static void draw_ticks(const page *self, const picture *image, const double span[2],
                       bool logarithmic, int bottom, int height)
{
    const int length = height - pixels(self, 0.07);
    const double low = logarithmic ? log10(span[0]) : span[0],
                 high = logarithmic ? log10(span[1]) : span[1];
    const double step = fmax(round_down((high - low) * 4 * self->em / height), logarithmic ? 1 : 0);
    for (int i = 0; i < 32; i++) {
        const double at = (ceil(low / step) + i) * step, y = (at - low) / (high - low) * length;
        if (y > 1.1 * self->em && y < length - 1.1 * self->em)
            draw_tick(self, image, bottom + (int)lround(y), logarithmic ? pow(10, at) : at);
    }
    draw_tick(self, image, bottom, span[0]);
    draw_tick(self, image, bottom + length, span[1]);
}

// With one colour, it is opacity that tells the values apart.
static void draw_key(const page *self, const picture *image, const opr_transfer *transfer,
                     int bottom, int height)
{
    const opr_transfer_params *property = opr_transfer_describe(transfer);
    const int width = pixels(self, 0.9), left = image->width - width;
    double span[2], strongest = 1e-30;
    transfer_span(property, span);
    for (size_t i = 0; i < property->opacity_count; i++)
        strongest = fmax(strongest, property->opacity[i].opacity);
    for (int y = 0; y < height; y++) {
        double color[4];
        opr_transfer_evaluate(transfer, span_value(span, property->logarithmic, (y + 0.5) / height),
                              color);
        color[3] = property->color_count > 1 ? 1 : color[3] / strongest;
        draw_box(image, left, bottom + y, width, 1, color);
    }
    draw_ticks(self, image, span, property->logarithmic && span[0] > 0, bottom, height);
}

// One key for each instance, the first on top.
static opr_status draw_legend(const page *self, opr_error *err)
{
    instance_list list;
    document_list_instances(self->request->doc, &list);
    if (!list.count)
        return OPR_OK;
    const int count = (int)list.count, gap = pixels(self, 1.4);
    const int each = (int)fmax(fmin(0.6 * self->request->height / count, 14 * self->em), gap + 2);
    picture image;
    OPR_TRY(picture_create(&image, pixels(self, 7), each * count, err));
    for (int i = 0; i < count; i++)
        draw_key(self, &image, list.instances[i].transfer, each * (count - 1 - i) + gap / 2,
                 each - gap);
    hand_over(self, &image, 1, 0.6);
    return OPR_OK;
}

static opr_status draw_time(const page *self, opr_error *err)
{
    const int frame = document_frame(self->request->doc),
              last = document_frame_count(self->request->doc) - 1;
    const double step = self->request->view->time_step;
    char label[64];
    // As many decimals as the step has, so that the label keeps its form from frame to frame.
    int decimals = 0;
    while (decimals < 9 &&
           fabs(remainder(step * pow(10, decimals), 1)) > 1e-3 * fmin(step * pow(10, decimals), 1))
        decimals++;
    if (step > 0)
        snprintf(label, sizeof label, step < 1e-6 ? "t = %.*g s" : "t = %.*f s",
                 step < 1e-6 ? 4 : decimals, frame * step);
    else
        snprintf(label, sizeof label, "frame %d / %d", frame, last);
    picture image;
    OPR_TRY(
        picture_create(&image, (int)text_width(label, 1.2 * self->em) + 2, pixels(self, 1.5), err));
    draw_text(&image, label, 1, image.height / 2.0, 1.2 * self->em, self->ink);
    hand_over(self, &image, 0.5, 1);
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
    describe_length(distance_between(line->ends[0], line->ends[1]), label, sizeof label);
    const int margin = pixels(self, 2), written = (int)text_width(label, self->em);
    const int pad = pixels(self, 0.25), side = written + 2 * margin;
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
    draw_box(&image, (int)x - pad, (int)(y - 0.6 * self->em), written + 2 * pad, pixels(self, 1.2),
             dark);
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
    const page self = {request,
                       take,
                       user,
                       fmax(fmin(request->width, request->height) / 40.0, 11),
                       {grey, grey, grey, 1}};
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
