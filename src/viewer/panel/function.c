#include "viewer/panel/function.h"

#include "base/common.h"
#include "viewer/panel/fields.h"
#include "viewer/tools/edit_property.h"

enum { BINS = 96 };

// Opacity goes up by its square root, since faint values matter most.
typedef struct graph {
    ui_rect rect;
    double span[2];
    bool logarithmic;
} graph;

// What lasts from one frame to the next. The axis holds still during a drag.
static struct {
    int channel, held, chosen_color;
    double span[2], zoom;
    bool is_dragging;

    // What is plotted, and of which edit, channel and axis.
    double bars[BINS], colors[BINS + 1][4];
    double plotted[4];
} memory;

static const ui_ink white = UI_INK(240, 242, 248, 255), dark = UI_INK(0, 0, 0, 220);
static const ui_ink faint = UI_INK(255, 255, 255, 100); // as a mask

static double x_of(const graph *g, double value)
{
    return g->rect.left + g->rect.width * span_share(g->span, g->logarithmic, value);
}

static double value_at(const graph *g, double x)
{
    return span_value(g->span, g->logarithmic, clamp((x - g->rect.left) / g->rect.width, 0, 1));
}

static double y_of(const graph *g, double opacity)
{
    return g->rect.top + g->rect.height * (1 - sqrt(opacity));
}

static ui_ink ink_of(const double *rgb)
{
    return UI_INK(255 * rgb[0] + 0.5, 255 * rgb[1] + 0.5, 255 * rgb[2] + 0.5, 255);
}

// The values and the function together, or when zoomed in more of the function alone.
static void choose_axis(const histogram_sample *values, const opr_transfer_params *property,
                        double span[2])
{
    double own[2], all[2];
    transfer_span(property, own);
    histogram_sample_range(values, 0.0002, all);
    if (property->logarithmic && own[0] > 0)
        all[0] = fmax(all[0], own[0] / 10);
    const double low = fmin(span_share(own, property->logarithmic, all[0]), 0) * (1 - memory.zoom);
    const double high =
        1 + fmax(span_share(own, property->logarithmic, all[1]) - 1, 0) * (1 - memory.zoom);
    span[0] = span_value(own, property->logarithmic, low - 0.03 * (high - low));
    span[1] = span_value(own, property->logarithmic, high + 0.03 * (high - low));
}

static void measure(const editor *self, const graph *g, const histogram_sample *values,
                    const opr_transfer *transfer)
{
    const double wanted[4] = {self->revision, self->chosen.channel, g->span[0], g->span[1]};
    bool is_known = true;
    for (int i = 0; i < 4; i++)
        is_known &= wanted[i] == memory.plotted[i];
    if (is_known)
        return;
    memcpy(memory.plotted, wanted, sizeof wanted);
    double most = 1;
    for (int i = 0, below = 0; i <= BINS; i++) {
        const double value = span_value(g->span, g->logarithmic, i / (double)BINS);
        const int rank = histogram_sample_rank(values, value);
        opr_transfer_evaluate(transfer, value, memory.colors[i]);
        if (i)
            most = fmax(most, memory.bars[i - 1] = log(1 + rank - below));
        below = rank;
    }
    for (int i = 0; i < BINS; i++)
        memory.bars[i] /= most;
}

static void paint_plot(const graph *g, ui_rect strip)
{
    const ui_ink ground = UI_INK(16, 17, 21, 255), grey = UI_INK(72, 78, 90, 255);
    const ui_rect r = g->rect;
    const double width = r.width / BINS, bottom = r.top + r.height;
    double line[BINS + 1][2];
    ui_paint_rect(r, ground, ground);
    for (int i = 0; i <= BINS; i++) {
        line[i][0] = r.left + i * width;
        line[i][1] = y_of(g, memory.colors[i][3]);
    }
    for (int i = 0; i < BINS; i++) {
        const double x = line[i][0], bar = r.height * memory.bars[i],
                     top = (line[i][1] + line[i + 1][1]) / 2;
        const ui_ink left = ink_of(memory.colors[i]), right = ink_of(memory.colors[i + 1]);
        if (bar > 0)
            ui_paint_rect((ui_rect){x, bottom - bar, width, bar}, grey, grey);
        if (top < bottom)
            ui_paint_rect((ui_rect){x, top, width, bottom - top}, left & faint, right & faint);
        ui_paint_rect((ui_rect){x, strip.top, width, strip.height}, left, right);
    }
    ui_paint_path(*line, BINS + 1, 0.1 * ui_em(), white);
}

static void place_point(const graph *g, const ui_area *area, const curve *points, int index,
                        double out[2])
{
    out[0] = x_of(g, *points->points[index]);
    out[1] = points->levels == 1 ? y_of(g, points->points[index][1])
                                 : area->rect.top + area->rect.height / 2;
}

static int find_point(const graph *g, const ui_area *area, const curve *points)
{
    int found = -1;
    double nearest = 0.6 * ui_em(), at[2];
    for (int i = 0; i < points->count; i++) {
        place_point(g, area, points, i, at);
        if (hypot(at[0] - area->pointer[0], at[1] - area->pointer[1]) <= nearest) {
            nearest = hypot(at[0] - area->pointer[0], at[1] - area->pointer[1]);
            found = i;
        }
    }
    return found;
}

// A press takes a point or makes one, a drag moves it, and the right button removes it.
static bool edit_points(const graph *g, const ui_area *area, const opr_transfer *transfer,
                        curve *points)
{
    static double last[2];
    const int near = area->hovered ? find_point(g, area, points) : -1;
    const double value = value_at(g, area->pointer[0]);
    const double height = clamp(1 - (area->pointer[1] - g->rect.top) / g->rect.height, 0, 1);
    const double opacity = round(height * height * 1e4) / 1e4;
    const bool has_moved = last[0] != area->pointer[0] || last[1] != area->pointer[1];
    if (area->right_pressed && near >= 0) {
        curve_remove(points, near);
        return true;
    }
    if (!area->held)
        return false;
    memcpy(last, area->pointer, sizeof last);
    if (area->pressed) {
        double rgba[4];
        opr_transfer_evaluate(transfer, value, rgba);
        memory.held =
            near >= 0 ? near : curve_insert(points, value, points->levels == 1 ? &opacity : rgba);
        memory.chosen_color = points->levels == 1 ? memory.chosen_color : memory.held;
        return near < 0 && memory.held >= 0;
    }
    if (!has_moved || memory.held < 0 || memory.held >= points->count)
        return false;
    curve_move(points, memory.held, value);
    if (points->levels == 1)
        points->points[memory.held][1] = opacity;
    return true;
}

static void paint_points(const graph *g, const ui_area *area, const curve *points)
{
    const int hot = area->held ? memory.held : area->hovered ? find_point(g, area, points) : -1;
    for (int i = 0; i < points->count; i++) {
        double at[2];
        place_point(g, area, points, i, at);
        const bool is_marked = i == hot || (points->levels > 1 && i == memory.chosen_color);
        if (!(at[0] >= g->rect.left - 1 && at[0] <= g->rect.left + g->rect.width + 1))
            continue;
        ui_paint_disc(at, (is_marked ? 0.4 : 0.28) * ui_em(),
                      points->levels == 1 ? white : ink_of(points->points[i] + 1),
                      is_marked ? white : dark);
        if (ui_placed)
            ui_placed(points->levels == 1 ? "Opacity point" : "Colour point",
                      (ui_rect){at[0], at[1], 0, 0});
    }
}

static void paint_numbers(const graph *g, const ui_area *plot)
{
    const ui_ink grey = UI_INK(170, 176, 188, 255);
    const double pad = 0.3 * ui_em(), top = g->rect.top + pad / 2;
    char text[64];
    if (plot->hovered || plot->held) {
        const double height = clamp(1 - (plot->pointer[1] - g->rect.top) / g->rect.height, 0, 1);
        snprintf(text, sizeof text, "%.4g: %.3f", value_at(g, plot->pointer[0]), height * height);
        ui_paint_text(g->rect.left + g->rect.width / 2, top, 0.5, text, white);
    }
    for (int end = 0; end < 2; end++) {
        snprintf(text, sizeof text,
                 fabs(g->span[end]) < 1e6 && g->span[1] - g->span[0] > 100 && !g->logarithmic
                     ? "%.0f"
                     : "%.3g",
                 g->span[end]);
        ui_paint_text(g->rect.left + pad + end * (g->rect.width - 2 * pad),
                      top + end * (g->rect.height - 1.3 * ui_em()), end, text, grey);
    }
}

void panel_function(editor *self)
{
    const chosen_channel one = editor_channel(self, self->chosen.channel);
    const opr_transfer_params *property = opr_transfer_describe(one.transfer);
    const channel_settings *styles = &one.item->settings.channels;
    const histogram_sample *values = editor_histogram(self, self->chosen.channel);
    if (memory.channel != self->chosen.channel)
        memory.chosen_color = 0;
    memory.channel = self->chosen.channel;

    // The plot has a margin, so that the points on its edges can be taken from any side.
    const double margin = round(0.4 * ui_em());
    const ui_area plot = ui_make_area("Opacity", 8 * ui_em()),
                  strip = ui_make_area("Colours", 1.1 * ui_em());
    memory.zoom = clamp(memory.zoom + 0.2 * plot.scroll, 0, 1);
    if (!memory.is_dragging)
        choose_axis(values, property, memory.span);
    memory.is_dragging = plot.held || strip.held;
    const graph g = {
        {plot.rect.left, plot.rect.top + margin, plot.rect.width, plot.rect.height - 2 * margin},
        {memory.span[0], memory.span[1]},
        property->logarithmic};
    curve opacity = curve_of(property, 1, CHANNEL_FIND(&styles->opacity_points, one.number));
    curve colors = curve_of(property, 3, CHANNEL_FIND(&styles->color_points, one.number));
    measure(self, &g, values, one.transfer);
    paint_plot(&g, strip.rect);
    paint_numbers(&g, &plot);
    paint_points(&g, &plot, &opacity);
    paint_points(&g, &strip, &colors);

    const bool new_opacity = edit_points(&g, &plot, one.transfer, &opacity);
    bool new_colors = edit_points(&g, &strip, one.transfer, &colors);
    memory.chosen_color = (int)clamp(memory.chosen_color, 0, colors.count - 1);
    new_colors |= panel_color("Colour", colors.points[memory.chosen_color] + 1);
    if (new_opacity)
        edits_set_curve(self, &opacity);
    else if (new_colors && colors.count == 1)
        edits_set_color(self, self->chosen.channel, colors.points[0] + 1);
    else if (new_colors)
        edits_set_curve(self, &colors);
}
