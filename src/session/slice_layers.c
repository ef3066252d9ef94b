#include "session/slice_layers.h"

#include "base/common.h"
#include "document/channel_style.h"
#include "document/measure.h"
#include "document/overlay.h"
#include "document/slice_window.h"

bool instance_uses_window(const instance_list *list, size_t index)
{
    return slices_use_window(list->items[index], list->items[index] != list->items[0]);
}

// Labels that are all there is to see, or only outlines, hide nothing.
double slice_opacity_of(const instance_list *list, const document_volume *item, bool of_labels)
{
    const bool is_ground = list->count && item == list->items[0];
    if (item->settings.slice_opacity.is_set)
        return item->settings.slice_opacity.value;
    if (!of_labels)
        return slices_use_window(item, true) ? 0.5 : 0.75;
    return item->settings.outlines_labels || (is_ground && !instance_has_values(list, 0)) ? 1 : 0.4;
}

static slice_layer *add_layer(slice_layers *out, const instance_list *list, size_t index,
                              layer_kind kind)
{
    const opr_instance *what = &list->instances[index];
    slice_layer *made = &out->all[out->count++];
    const bool is_nearest = opr_transfer_describe(what->transfer)->sampling == OPR_SAMPLING_NEAREST;
    *made = (slice_layer){.kind = kind,
                          .item = list->items[index],
                          .volume = what->volume,
                          .channel = what->channel,
                          .frame = what->frame,
                          .sampling = is_nearest ? OPR_SAMPLING_NEAREST : OPR_SAMPLING_LINEAR,
                          .slab_sign = 1};
    return made;
}

// The middle of a bin, as a share of the span.
static double share_of_bin(int bin)
{
    return (bin - 0.5) / LAYER_BINS;
}

static void set_bin(slice_layer *layer, int bin, const double rgb[3], double gain, double opacity)
{
    for (int c = 0; c < 4; c++)
        layer->colors[bin][c] = (uint8_t)(255 * opacity * (c < 3 ? gain * rgb[c] : 1) + 0.5);
}

// RGB takes one layer for each colour, and those always add up.
static void add_greys(slice_layers *out, const instance_list *list, size_t index)
{
    const bool is_rgb = list->instances[index].channel == OPR_CHANNEL_RGB;
    const bool is_over = !is_rgb && list->items[index] != list->items[0];
    const double opacity = is_over ? slice_opacity_of(list, list->items[index], false) : 1;
    for (int part = 0; part < (is_rgb ? 3 : 1); part++) {
        slice_layer *layer = add_layer(out, list, index, is_over ? LAYER_OVERLAY : LAYER_LIGHT);
        slice_window_of(layer->item, list->places[index], layer->span);
        layer->channel = is_rgb ? part : layer->channel;
        layer->slab_sign = opr_volume_describe(layer->volume)->low_is_bright ? -1 : 1;
        for (int bin = 0; bin < LAYER_BINS + 2; bin++) {
            const double share = clamp(share_of_bin(bin), 0, 1);
            set_bin(layer, bin, is_rgb ? world_axes[part] : (double[]){1, 1, 1},
                    layer->slab_sign > 0 ? share : 1 - share, opacity);
        }
    }
}

// As light, a colour map keeps its colours, and one colour rises from black.
static void tabulate(slice_layer *layer, const opr_transfer *transfer)
{
    const opr_transfer_params *function = opr_transfer_describe(transfer);
    const bool is_light = layer->kind == LAYER_LIGHT;
    transfer_span(function, layer->span);
    layer->logarithmic = function->logarithmic;
    if (function_shows_low(function) && !is_light)
        layer->slab_sign = function_shows_high(function) ? 0 : -1;
    for (int bin = 0; bin < LAYER_BINS + 2; bin++) {
        double rgba[4];
        opr_transfer_evaluate(transfer,
                              span_value(layer->span, layer->logarithmic, share_of_bin(bin)), rgba);
        set_bin(layer, bin, rgba,
                is_light && function->color_count == 1 ? clamp(share_of_bin(bin), 0, 1) : 1,
                is_light ? 1 : rgba[3]);
    }
}

static bool has_one_color(const instance_list *list, size_t index)
{
    return document_volume_has_ramp(list->items[index]) &&
           opr_transfer_describe(list->instances[index].transfer)->color_count == 1;
}

// Stains from files of their own add up, as the channels of one file do.
static opr_status add_colors(slice_layers *out, const instance_list *list, size_t index,
                             opr_error *err)
{
    const document_volume *item = list->items[index];
    const opr_transfer *own = list->instances[index].transfer;
    if (item == list->items[0] || (has_one_color(list, 0) && has_one_color(list, index) &&
                                   !item->settings.slice_opacity.is_set)) {
        tabulate(add_layer(out, list, index, LAYER_LIGHT), own);
        return OPR_OK;
    }
    const overlay_style style = {
        property_has_edge(item->transfers, list->places[index], &item->settings),
        slice_opacity_of(list, item, false), OPR_MODE_COMPOSITE};
    opr_transfer *overlay = NULL;
    OPR_TRY(overlay_function(own, style, &overlay, err));
    tabulate(add_layer(out, list, index, LAYER_OVERLAY), overlay);
    opr_transfer_destroy(&overlay);
    return OPR_OK;
}

static void add_labels(slice_layers *out, const instance_list *list, size_t index)
{
    slice_layer *layer = add_layer(out, list, index, LAYER_LABELS);
    document_volume_labels(layer->item, list->places[index], &layer->labels);
    layer->volume = layer->labels.volume;
    layer->channel = layer->labels.channel;
    layer->frame = layer->labels.frame;
    layer->sampling = OPR_SAMPLING_NEAREST;
    layer->label_opacity = slice_opacity_of(list, layer->item, true);
}

opr_status slice_layers_list(const document *doc, slice_layers *out, opr_error *err)
{
    instance_list list;
    document_list_instances(doc, &list);
    out->count = 0;
    for (size_t i = 0; i < list.count; i++)
        if (instance_uses_window(&list, i))
            add_greys(out, &list, i);
        else if (instance_has_values(&list, i))
            OPR_TRY(add_colors(out, &list, i, err));
    for (size_t i = 0; i < list.count; i++)
        if (instance_brings_labels(&list, i))
            add_labels(out, &list, i);
    return OPR_OK;
}
