#include "session/annotations.h"

#include "base/common.h"
#include "document/world.h"
#include "session/legend.h"
#include "session/marks.h"
#include "session/slice_notes.h"

// Axes are drawn from the back to the front. A patient's each point to whichever end faces the eye.
static opr_status draw_marker(const page *self, opr_error *err)
{
    static const char *const letters[3][3] = {{"L", "R", "x"}, {"P", "A", "y"}, {"S", "I", "z"}};
    const bool is_anatomical = document_orientation(self->doc) == OPR_ORIENTATION_ANATOMICAL;
    const camera *eye = self->eye;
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
        draw_line(&image, centre, tip, 0.14 * self->em, axis_colors[axis]);
        draw_line(&image, tip, tip, 1.25 * self->em, axis_colors[axis]);
        draw_text(&image, letter, tip[0] - text_width(letter, self->em) / 2, tip[1], self->em,
                  (double[]){0, 0, 0, 1});
    }
    page_place(self, &image, 1, 0);
    return OPR_OK;
}

// On a slice, the middle of the lower edge has a letter.
static opr_status draw_scale_bar(const page *self, opr_error *err)
{
    const double pixel_mm = camera_view_height(self->eye) / self->height;
    const double asked = self->doc->settings.view.scale_bar_length;
    const double room = self->width - self->cropped[0] - self->cropped[1] - 2 * page_margin(self);
    // One that is cut off would not be as long as it says.
    const double length_mm =
        asked > 0 && asked <= room * pixel_mm ? asked : round_down(pixel_mm * self->width / 4);
    if (!isnormal(length_mm))
        return OPR_OK;
    char label[48];
    describe_length(self->doc, length_mm, label, sizeof label);
    const int length = (int)lround(length_mm / pixel_mm);
    const double written = text_width(label, self->em);
    picture image;
    OPR_TRY(picture_create(&image, (int)fmax(length, written), page_pixels(self, 1.6), err));
    draw_box(&image, 0, 0, image.width, image.height, self->paper);
    draw_box(&image, (image.width - length) / 2, 0, length, page_pixels(self, 0.25), self->ink);
    draw_text(&image, label, (image.width - written) / 2, self->em, self->em, self->ink);
    page_place(self, &image, self->axis == PANE_3D ? 0.5 : 0, 0);
    return OPR_OK;
}

// On a slice it goes below the title.
static opr_status draw_time(page self, opr_error *err)
{
    char label[64];
    describe_time(self.doc, label, sizeof label);
    if (self.axis == PANE_3D)
        self.em *= 1.2;
    else
        self.height -= page_pixels(&self, 1.2);
    return page_write(&self, label, self.axis == PANE_3D ? 0.5 : 0, 1, err);
}

static opr_status draw_border(const page *self, opr_error *err)
{
    const int width = page_pixels(self, 0.06);
    for (int side = 0; side < 4; side++) {
        picture line;
        OPR_TRY(picture_create(&line, side < 2 ? width : self->width,
                               side < 2 ? self->height : width, err));
        draw_box(&line, 0, 0, line.width, line.height, (double[]){0.2, 0.22, 0.26, 1});
        self->take(self->user, &line, side == 1 ? self->width - width : 0,
                   side == 3 ? self->height - width : 0);
        picture_release(&line);
    }
    return OPR_OK;
}

double annotation_em(const document *doc, int width, int height)
{
    layout_pane panes[MAX_PANES];
    const int count = layout_panes(doc->settings.slices.layout, width, height, panes);
    const double side = fmin(panes[count - 1].width, panes[count - 1].height);
    if (doc->settings.view.text_pixels > 0)
        return doc->settings.view.text_pixels;
    return count == 1 ? fmax(side / 40, 11) : fmax(side / 28, 12);
}

// Slices are black. A transparent picture will most likely go on paper or a light slide.
static void choose_inks(page *self)
{
    const double *behind =
        self->axis == PANE_3D ? self->doc->settings.view.background : (double[]){0, 0, 0, 1};
    const bool is_light = 0.3 * behind[0] + 0.6 * behind[1] + 0.1 * behind[2] + 1 - behind[3] > 0.5;
    for (int c = 0; c < 3; c++) {
        self->ink[c] = is_light ? 0.08 : 0.95;
        // Paper of the ground's colour shows only where it hides something.
        self->paper[c] = behind[3] == 1 ? behind[c] : 1 - self->ink[c];
    }
    self->ink[3] = 1;
    self->paper[3] = 0.78;
}

// The legend and the time go in the first pane. The scale bar comes last, so nothing covers it.
opr_status annotate(page self, opr_error *err)
{
    const view_settings *view = &self.doc->settings.view;
    const slice_settings *slices = &self.doc->settings.slices;
    const bool is_slice = self.axis != PANE_3D, is_first = self.axis == layout_axis(slices->layout);
    int legend_width = 0;
    choose_inks(&self);
    if (is_slice && (slices->crosshair ? slices->crosshair == TOGGLE_ON : !is_first))
        OPR_TRY(draw_crosshair(&self, err));
    if (!is_first)
        OPR_TRY(draw_border(&self, err));
    if (!is_slice && view->marker == TOGGLE_ON)
        OPR_TRY(draw_marker(&self, err));
    if (is_first && shows_legend(&self.doc->settings))
        OPR_TRY(draw_legend(&self, &legend_width, err));
    page beside_legend = self;
    beside_legend.cropped[1] += legend_width ? legend_width + page_margin(&self) : 0;
    OPR_TRY(draw_marks(&beside_legend, err));
    if (is_slice)
        OPR_TRY(draw_slice_notes(&self, legend_width, err));
    if (is_first && view->time_label)
        OPR_TRY(draw_time(self, err));
    return view->scale_bar == TOGGLE_ON || (is_slice && !view->scale_bar)
               ? draw_scale_bar(&self, err)
               : OPR_OK;
}

static void paste(void *user, const picture *image, int left, int bottom)
{
    picture_paste(user, image, left, bottom);
}

opr_status annotate_picture(page self, picture *onto, opr_error *err)
{
    self.width = onto->width;
    self.height = onto->height;
    self.take = paste;
    self.user = onto;
    return annotate(self, err);
}
