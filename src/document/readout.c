#include "document/readout.h"

#include "document/world.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 3, 4))) static void append(char *text, size_t size,
                                                         const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

// ---- Positions ----

const char *convention_of(const document *doc)
{
    if (document_orientation(doc) != OPR_ORIENTATION_ANATOMICAL)
        return NULL;
    return doc->settings.view.coordinates == OPR_SPACE_RAS ? "RAS" : "LPS";
}

void convert_position(const document *doc, double point[3])
{
    for (int i = 0; i < 2 && convention_of(doc) && *convention_of(doc) == 'R'; i++)
        point[i] = 0 - point[i];
}

void describe_position(const document *doc, const double point[3], char *text, size_t size)
{
    const bounds box = document_bounds(doc);
    double own[3] = {point[0], point[1], point[2]};
    for (int i = 0; i < 3; i++) // so that no rounding error reads as a coordinate
        own[i] = fabs(own[i]) < 1e-7 * distance_between(box.low, box.high) ? 0 : own[i];
    convert_position(doc, own);
    char numbers[96];
    describe_lengths(doc, own, ", ", numbers, sizeof numbers);
    snprintf(text, size, "%s %s", convention_of(doc) ? convention_of(doc) : "xyz", numbers);
}

// ---- Values ----

const char *value_unit_of(const document_volume *item, int channel)
{
    const opr_channel_facts *channels = opr_volume_describe(item->volume)->channels;
    const char *unit = channels ? channels[channel_number(channel)].unit : NULL;
    return !unit && item->content == OPR_CONTENT_CT ? "HU" : unit;
}

// Without a unit, it is followed by its name as a label, if it has one.
static void append_value(const opr_volume *volume, int channel, int frame, const char *unit,
                         const opr_lattice *point, char *text, size_t size)
{
    double value = NAN;
    const size_t before = point->pending ? *point->pending : 0;
    opr_volume_sample_lattice(volume, channel, frame, OPR_SAMPLING_NEAREST, point, &value, NULL);
    if (point->pending && *point->pending > before && !isnan(value))
        append(text, size, "about ");
    const char *meaning = opr_volume_describe(volume)->label_count && fabs(value) < 0x1p53
                              ? opr_volume_label(volume, channel, llround(value), (double[3]){0})
                              : unit;
    if (isnan(value))
        append(text, size, "none");
    else
        append(text, size, value == floor(value) && fabs(value) < 1e15 ? "%.0f%s%s" : "%.6g%s%s",
               value, meaning ? " " : "", meaning ? meaning : "");
}

void describe_values(const document *doc, const double point[3], size_t *pending, char *text,
                     size_t size)
{
    instance_list list;
    document_list_instances(doc, &list);
    *text = '\0';
    for (size_t i = 0; i < list.count; i++) {
        const opr_instance *what = &list.instances[i];
        const document_volume *item = list.items[i];
        const opr_matrix from_world = opr_matrix_inverse(document_volume_pose(item));
        opr_lattice own = {.width = 1, .height = 1};
        own.pending = pending;
        opr_matrix_map_point(&from_world, point, own.first);
        const bool is_rgb = what->channel == OPR_CHANNEL_RGB;
        for (int part = 0; part < (is_rgb ? 3 : 1); part++) {
            append(text, size, "%s%s", *text ? ", " : "",
                   instance_has_values(&list, i) ? "" : "label ");
            append_value(what->volume, is_rgb ? part : what->channel, what->frame,
                         value_unit_of(item, what->channel), &own, text, size);
        }
        if (item->labels && (i + 1 == list.count || list.items[i + 1] != item)) {
            const opr_volume *labels = item->labels->map.volume;
            append(text, size, ", label ");
            append_value(labels, 0, nearest_frame(labels, item->frame), NULL, &own, text, size);
        }
    }
}

// ---- Measurements ----

void describe_regions(const instance_list *list, const region_values *values, char *text,
                      size_t size)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *unit = value_unit_of(list->items[i], list->instances[i].channel);
        const region_values *own = &values[i];
        if (!instance_has_values(list, i))
            continue;
        // The mean has as many digits as the deviation leaves it, and at least four.
        const double more = own->deviation > 0 ? log10(fabs(own->mean) / own->deviation) : 0;
        if (own->count)
            append(text, size, "\n%.*g \u00b1 %.*g%s%s",
                   (int)clamp(fmax(more + 3, log10(fabs(own->mean)) + 1), 4, 10), own->mean,
                   own->deviation >= 1e3 && own->deviation < 1e6 ? (int)log10(own->deviation) + 1
                                                                 : 3,
                   own->deviation, unit ? " " : "", unit ? unit : "");
        else
            append(text, size, "\nno voxels");
    }
}

static void append_sphere(const document *doc, const mark *sphere, char text[MARK_TEXT_BYTES])
{
    instance_list list;
    region_values values[OPR_MAX_INSTANCES] = {0};
    document_list_instances(doc, &list);
    for (size_t i = 0; i < list.count; i++)
        if (instance_has_values(&list, i) &&
            measure_sphere(&list, i, sphere, &values[i], NULL) != OPR_OK) {
            append(text, MARK_TEXT_BYTES, "\nvalues not measured");
            return;
        }
    describe_regions(&list, values, text, MARK_TEXT_BYTES);
}

void describe_mark(const document *doc, mark_kind kind, const mark *one, char text[MARK_TEXT_BYTES])
{
    char measure[112] = "";
    if (kind == MARK_RULER)
        describe_length(doc, distance_between(one->points[0], one->points[1]), measure,
                        sizeof measure);
    else if (kind == MARK_ANGLE)
        snprintf(measure, sizeof measure, "%.1f\u00b0", mark_degrees(one));
    else if (kind == MARK_SPHERE)
        describe_volume(doc, mark_volume(one), measure, sizeof measure);
    else if (!one->name)
        describe_position(doc, one->points[0], measure, sizeof measure);
    snprintf(text, MARK_TEXT_BYTES, "%.80s%s%s", one->name ? one->name : "",
             one->name && *measure ? ": " : "", measure);
    if (kind == MARK_SPHERE)
        append_sphere(doc, one, text);
}
