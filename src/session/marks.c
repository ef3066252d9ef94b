#include "session/marks.h"

#include "base/common.h"
#include "document/slicing.h"

enum { CIRCLE_STROKES = 64, ARC_STROKES = 12 };

static const double yellow[4] = {1, 0.85, 0.2, 1}, dark[4] = {0, 0, 0, 0.75};

// A mark as it is seen: strokes between pixels, which are dots where both are the same.
typedef struct figure {
    const page *on;
    double strokes[CIRCLE_STROKES + 1][2][2];
    int count;
    double strength;
    bool has_caption;
    double anchor[2]; // the caption stands to the right of this,
    double rise;      // and above it for 1 or below it for -1
} figure;

void captions_write(const document *doc, captions *out)
{
    const mark_list *spheres = &doc->settings.marks[MARK_SPHERE];
    for (int i = 0; i < spheres->count; i++)
        describe_mark(doc, MARK_SPHERE, &spheres->items[i], out->of_sphere[i]);
}

double slice_tolerance(const document *doc, const camera *view, double height)
{
    return fmax(fmax(slice_place_of(doc, view).spacing, doc->settings.slices.slab) / 2,
                view->ortho_height / height);
}

// ---- Finding the strokes ----

// Keeps the part of a line that lies within the page, give or take a line of text.
static bool cut_to_page(const page *self, double ends[2][2])
{
    for (int side = 0; side < 4; side++) {
        const int axis = side / 2;
        const double edge = side % 2 ? (axis ? self->height : self->width) + self->em : -self->em;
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

static bool add_stroke(figure *self, const double from[3], const double to[3])
{
    double(*ends)[2] = self->strokes[self->count];
    const bool shows = page_project(self->on, from, ends[0]) &&
                       page_project(self->on, to, ends[1]) && cut_to_page(self->on, ends);
    self->count += shows;
    return shows;
}

// It starts at `centre` + `spoke`, and turns about a unit axis.
static void add_arc(figure *self, const double centre[3], double spoke[3], const double axis[3],
                    double angle, int strokes)
{
    for (int i = 0; i < strokes; i++) {
        double from[3], to[3];
        advance(centre, spoke, 1, from);
        rotate(spoke, axis, angle / strokes);
        advance(centre, spoke, 1, to);
        add_stroke(self, from, to);
    }
}

// The caption goes by its middle, on whichever side the line leaves free.
static void trace_ruler(figure *self, const mark *ruler)
{
    if (!add_stroke(self, ruler->points[0], ruler->points[1]))
        return;
    const double *a = self->strokes[0][0], *b = self->strokes[0][1];
    for (int i = 0; i < 2; i++)
        self->anchor[i] = (a[i] + b[i]) / 2;
    self->rise = (b[0] - a[0]) * (b[1] - a[1]) > 0 ? -1 : 1;
}

static void trace_angle(figure *self, const mark *angle)
{
    const double *vertex = angle->points[1];
    double arms[2][3], axis[3], shortest = INFINITY;
    for (size_t i = 0; i < 2; i++) {
        add_stroke(self, vertex, angle->points[2 * i]);
        advance(angle->points[2 * i], vertex, -1, arms[i]);
        shortest = fmin(shortest, normalize(arms[i]));
    }
    self->rise = dot(arms[0], self->on->eye->up) + dot(arms[1], self->on->eye->up) > 0 ? -1 : 1;
    cross(arms[0], arms[1], axis);
    advance((double[3]){0}, arms[0], 0.4 * shortest, arms[0]);
    if (normalize(axis) > 1e-9)
        add_arc(self, vertex, arms[0], axis, mark_degrees(angle) * M_PI / 180, ARC_STROKES);
    self->has_caption &= page_project(self->on, vertex, self->anchor);
}

// On a slice, the circle that it is cut in. In 3D, the one that faces the eye.
static void trace_sphere(figure *self, const mark *sphere, double off_plane)
{
    const camera *eye = self->on->eye;
    const double radius = sqrt(fmax(sphere->radius * sphere->radius - off_plane * off_plane, 0));
    double spoke[3], corner[3];
    for (int i = 0; i < 3; i++)
        spoke[i] = radius * M_SQRT1_2 * (eye->right[i] + eye->up[i]);
    advance(sphere->points[0], spoke, 1, corner);
    self->has_caption = page_project(self->on, corner, self->anchor);
    if (radius > 0)
        add_arc(self, sphere->points[0], spoke, eye->back, 2 * M_PI, CIRCLE_STROKES);
}

static void trace_mark(figure *self, mark_kind kind, const mark *one, double tolerance)
{
    const camera *eye = self->on->eye;
    double off_plane[3] = {0}, low = INFINITY, high = -INFINITY;
    for (int i = 0; i < mark_point_count(kind); i++) {
        if (self->on->axis != PANE_3D)
            off_plane[i] = dot(one->points[i], eye->back) - dot(eye->target, eye->back);
        low = fmin(low, off_plane[i]);
        high = fmax(high, off_plane[i]);
    }
    self->has_caption = fmax(-low, high) <= tolerance;
    self->strength = self->has_caption || kind == MARK_SPHERE ? 1 : 0.35;
    if (kind == MARK_SPHERE)
        trace_sphere(self, one, *off_plane);
    else if (low > tolerance || high < -tolerance)
        return;
    else if (kind == MARK_POINT)
        self->has_caption &= page_project(self->on, *one->points, self->anchor);
    else
        (kind == MARK_RULER ? trace_ruler : trace_angle)(self, one);
    for (int i = 0; i < mark_point_count(kind) && kind != MARK_SPHERE; i++)
        if (fabs(off_plane[i]) <= tolerance)
            add_stroke(self, one->points[i], one->points[i]);
}

// ---- Drawing them ----

// On a dark edge that sets them off from any colour.
static opr_status draw_strokes(figure *self, opr_error *err)
{
    const double em = self->on->em;
    bounds box = empty_bounds;
    for (int i = 0; i < 2 * self->count; i++) {
        const double *end = self->strokes[i / 2][i % 2];
        bounds_include(&box, (double[]){end[0], end[1], 0});
    }
    const int left = (int)(box.low[0] - em), bottom = (int)(box.low[1] - em);
    picture image;
    OPR_TRY(picture_create(&image, (int)(box.high[0] + em) - left, (int)(box.high[1] + em) - bottom,
                           err));
    for (int layer = 0; layer < 2; layer++) {
        const double *own = layer ? yellow : dark;
        for (int i = 0; i < self->count; i++) {
            const double *a = self->strokes[i][0], *b = self->strokes[i][1];
            const double width = (a[0] == b[0] && a[1] == b[1] ? 0.4 : 0.11) + (layer ? 0 : 0.12);
            draw_line(&image, (double[]){a[0] - left, a[1] - bottom},
                      (double[]){b[0] - left, b[1] - bottom}, width * em,
                      (double[]){own[0], own[1], own[2], own[3] * self->strength});
        }
    }
    self->on->take(self->on->user, &image, left, bottom);
    picture_release(&image);
    return OPR_OK;
}

// It stays on the page.
static opr_status draw_caption(const figure *self, const char *text, opr_error *err)
{
    const page *on = self->on;
    picture image;
    OPR_TRY(page_label(on, text, yellow, dark, &image, err));
    const double gap = 0.35 * on->em;
    const double bottom = self->anchor[1] + (self->rise > 0 ? gap : -gap - image.height);
    on->take(
        on->user, &image,
        (int)clamp(self->anchor[0] + gap, on->cropped[0], on->width - on->cropped[1] - image.width),
        (int)clamp(bottom, 0, on->height - image.height));
    picture_release(&image);
    return OPR_OK;
}

opr_status draw_marks(const page *self, opr_error *err)
{
    const double tolerance =
        self->axis == PANE_3D ? 0 : slice_tolerance(self->doc, self->eye, self->height);
    for (mark_kind kind = 0; kind < MARK_KINDS; kind++)
        for (int i = 0; i < self->doc->settings.marks[kind].count; i++) {
            const mark *one = &self->doc->settings.marks[kind].items[i];
            figure seen = {.on = self, .rise = 1};
            trace_mark(&seen, kind, one, tolerance);
            if (!seen.count)
                continue;
            OPR_TRY(draw_strokes(&seen, err));
            char text[MARK_TEXT_BYTES];
            if (kind != MARK_SPHERE)
                describe_mark(self->doc, kind, one, text);
            if (seen.has_caption)
                OPR_TRY(draw_caption(
                    &seen, kind == MARK_SPHERE ? self->spheres->of_sphere[i] : text, err));
        }
    return OPR_OK;
}
