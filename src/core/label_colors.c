// The colours of a segmentation, and the transfer function that shows it in them.
#include "base/common.h"
#include "core/automatic.h"
#include "core/grid_cache.h"
#include "core/levels.h"
#include "core/percentiles.h"

#include <math.h>
#include <stdlib.h>

const char *opr_volume_label(const opr_volume *volume, int channel, int64_t label, double rgb[3])
{
    enum { LAYER_SHIFT = 101 }; // layers often all use label 1
    const opr_volume_facts *facts = opr_volume_describe(volume);
    const char *name = NULL;
    opr_label_color((int64_t)((uint64_t)label + LAYER_SHIFT * (uint64_t)channel), rgb);
    for (const opr_label_facts *own = facts->labels;
         own && own < facts->labels + facts->label_count; own++) {
        if (own->label != label || own->channel != channel)
            continue;
        name = own->name ? own->name : name;
        for (int c = 0; c < 3 && own->has_color; c++)
            rgb[c] = own->rgb[c];
    }
    return name;
}

static opr_status find_greatest(const opr_volume *volume, int channel, int frame, double *out,
                                opr_error *err)
{
    int frames[OPR_MOST_FITTED_FRAMES];
    *out = 1;
    for (int i = 0, count = opr_frames_to_fit(volume, frame, frames); i < count; i++) {
        opr_grid *grid = NULL;
        double min = 0, max = 0;
        OPR_TRY(opr_volume_grid(volume, channel, frames[i], &grid, err));
        opr_grid_data_range(grid, &min, &max);
        opr_grid_release(&grid);
        *out = fmax(*out, ceil(max));
    }
    return OPR_OK;
}

// Every label up to the greatest while a transfer table can tell those apart, and beyond that those
// that occur. The caller frees `labels` even on failure.
static opr_status list_labels(const opr_volume *volume, int channel, int frame, int64_t **labels,
                              size_t *count, opr_error *err)
{
    enum { CAPACITY = 1 << 16 };
    double greatest = 1;
    OPR_TRY(find_greatest(volume, channel, frame, &greatest, err));
    *labels = malloc(CAPACITY * sizeof **labels);
    if (!*labels)
        return opr_fail_memory(err, CAPACITY * sizeof **labels, "the labels");
    if (greatest > OPR_MAX_TABLE_LABEL)
        return opr_label_map_list(
            opr_label_map(.volume = opr_summary_of(volume), .channel = channel,
                          .frame = frame < 0 ? opr_full_header(volume)->frames - 1 : frame),
            *labels, CAPACITY, count, err);
    for (*count = 0; (double)*count < greatest; ++*count)
        (*labels)[*count] = (int64_t)*count + 1;
    return OPR_OK;
}

static opr_status create(const opr_volume *volume, int channel, const int64_t *labels, size_t count,
                         const double range[2], opr_transfer **out, opr_error *err)
{
    opr_color_point *colors = calloc(count + 1, sizeof *colors);
    if (!colors)
        return opr_fail_memory(err, count * sizeof *colors, "the labels' colours");
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (labels[i] > 0) {
            colors[used].value = (double)labels[i];
            opr_volume_label(volume, channel, labels[i], colors[used++].rgb);
        }
    const bool has_range = range[0] < range[1];
    const double first = has_range ? fmax(ceil(range[0]), 1) : 1,
                 last = fmax(floor(range[1]), first);
    const opr_opacity_point opacity[] = {
        {first - 0.75, 0}, {first - 0.25, 0.6}, {last + 0.25, 0.6}, {last + 0.75, 0}};
    const opr_status status = opr_transfer_create(
        opr_transfer_params(.opacity = opacity, .opacity_count = has_range ? 4 : 2, .color = colors,
                            .color_count = used,
                            .opacity_unit_mm = opr_volume_diagonal_mm(volume) / 300,
                            .lighting = OPR_LIGHTING_PHONG, .sampling = OPR_SAMPLING_NEAREST,
                            .material = {0.45, 0.6, 0.1, 20}),
        out, err);
    free(colors);
    return status;
}

opr_status opr_transfer_for_labels(const opr_volume *volume, int channel, int frame,
                                   const double range[2], opr_transfer **out, opr_error *err)
{
    int64_t *labels = NULL;
    size_t count = 0;
    opr_status status = list_labels(volume, channel, frame, &labels, &count, err);
    if (status == OPR_OK)
        status = create(volume, channel, labels, count, range, out, err);
    free(labels);
    return status;
}
