#include "session/legend.h"

#include "base/common.h"
#include "document/channel_style.h"
#include "session/legend_keys.h"

#include <stdlib.h>

// In lines.
static const double swatch = 0.9, padding = 0.4;

static double width_of_rows(const legend_key *self, double em)
{
    double width = 0;
    for (int i = 0; i < self->row_count; i++)
        width = fmax(width, text_width(self->rows[i].text, em) + (swatch + 0.6) * em);
    return width;
}

// A band at the right, so that a long title does not hide the picture beside the rows.
static void draw_paper(const page *on, const picture *image, double width, double top, double lines)
{
    const int across = (int)width + 2 * page_pixels(on, padding);
    const int high = (int)lround(top), low = (int)lround(top - lines * on->em);
    draw_box(image, image->width - across, low, across, high - low, on->paper);
}

// With one colour, it is opacity that tells the values apart.
static void draw_bar(const legend_key *self, const picture *image, int left, int bottom, int width,
                     int height)
{
    const opr_transfer_params *property = opr_transfer_describe(self->bar);
    double strongest = 1e-30;
    for (size_t i = 0; i < property->opacity_count; i++)
        strongest = fmax(strongest, property->opacity[i].opacity);
    for (int y = 0; y < height; y++) {
        double color[4];
        const double value = span_value(self->span, property->logarithmic, (y + 0.5) / height);
        opr_transfer_evaluate(self->bar, value, color);
        color[3] = property->color_count > 1 ? 1 : color[3] / strongest;
        if (fabs(value) >= self->threshold)
            draw_box(image, left, bottom + y, width, 1, color);
    }
}

static void draw_greys(const legend_key *self, const picture *image, int left, int bottom,
                       int width, int height)
{
    for (int y = 0; y < height; y++) {
        const double grey = (self->greys > 0 ? y + 0.5 : height - y - 0.5) / height;
        draw_box(image, left, bottom + y, width, 1, (double[]){grey, grey, grey, 1});
    }
}

static void draw_key(const page *on, const legend_key *self, const picture *image, double top)
{
    const double em = on->em;
    const int side = page_pixels(on, swatch), right = image->width - page_pixels(on, padding);
    const int stub = page_pixels(on, 0.3), thickness = page_pixels(on, 0.07), left = right - side;
    draw_paper(on, image, text_width(self->title, em), top, LEGEND_ROW_LINES);
    draw_paper(on, image, width_of_rows(self, em), top - LEGEND_ROW_LINES * em,
               self->lines + padding);
    draw_text(image, self->title, right - text_width(self->title, em),
              top - LEGEND_ROW_LINES / 2 * em, em, on->ink);
    top -= LEGEND_ROW_LINES * em;
    const int height = page_pixels(on, fmax(self->lines - 1, 1)),
              bottom = (int)(top - em / 2) - height;
    if (self->bar)
        (self->greys ? draw_greys : draw_bar)(self, image, left, bottom, side, height);
    for (int i = 0; i < self->row_count; i++) {
        const legend_row *own = &self->rows[i];
        const int y = (int)lround(self->bar ? bottom + own->share * (height - thickness)
                                            : top - (i + 0.5) * LEGEND_ROW_LINES * em);
        if (self->bar)
            draw_box(image, left - stub, y, stub, thickness, on->ink);
        else
            draw_box(image, left, y - side / 2, side, side, own->color);
        draw_text(image, own->text, left - 0.6 * em - text_width(own->text, em), y, em, on->ink);
    }
}

static opr_status draw_keys(const page *on, legend *self, int *taken, opr_error *err)
{
    // The marker, or a slice's notes, have the corner below it.
    const double page_lines = on->height / on->em - 2 * PAGE_MARGIN;
    const bool is_taken = on->axis != PANE_3D || on->doc->settings.view.marker == TOGGLE_ON;
    const double below = is_taken ? PAGE_MARKER_SIDE : 0;
    const double each = (fmin(0.8 * page_lines, page_lines - below) - padding) / self->count -
                        LEGEND_ROW_LINES - padding;
    double lines = padding, width = 0;
    for (int i = 0; i < self->count; i++) {
        lines += legend_fit_key(&self->keys[i], fmax(each, 2)) + padding;
        width = fmax(width, fmax(text_width(self->keys[i].title, on->em),
                                 width_of_rows(&self->keys[i], on->em)));
    }
    picture image;
    OPR_TRY(picture_create(&image, (int)width + 2 * page_pixels(on, padding),
                           page_pixels(on, lines), err));
    *taken = image.width;
    double top = image.height - padding * on->em;
    for (int i = 0; i < self->count; i++) {
        draw_key(on, &self->keys[i], &image, top);
        top -= (LEGEND_ROW_LINES + self->keys[i].lines + padding) * on->em;
    }
    page_place(on, &image, 1, fmin(fmax(0.85, below / fmax(page_lines - lines, 1)), 1));
    return OPR_OK;
}

opr_status draw_legend(const page *self, int *width, opr_error *err)
{
    legend *all = calloc(1, sizeof *all);
    if (!all)
        return opr_fail_memory(err, sizeof *all, "the legend");
    legend_list_keys(self->doc, self->axis != PANE_3D, all);
    page lower = *self; // a small pane's top is left to the window's status line
    if (self->doc->settings.slices.layout == LAYOUT_FOUR)
        lower.height -= page_pixels(self, 2.4);
    const opr_status status = all->count ? draw_keys(&lower, all, width, err) : OPR_OK;
    free(all);
    return status;
}
