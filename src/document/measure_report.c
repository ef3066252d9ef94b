#include "document/measure_report.h"

#include "base/common.h"
#include "document/json.h"
#include "document/measure.h"
#include "document/output.h"
#include "document/paths.h"

#include <stdlib.h>

static json_t *values_json(const instance_list *list, const region_values *values)
{
    json_t *all = json_array();
    for (size_t i = 0; i < list->count; i++)
        if (instance_has_values(list, i))
            // clang-format off
            json_array_append_new(all, json_pack("{so so sI so so so so}",
                "of", json_text(list->items[i]->name),
                "channel", list->instances[i].channel < 0
                               ? json_null() : json_integer(list->instances[i].channel),
                "voxels", (json_int_t)values[i].count,
                "mean", json_number(values[i].mean),
                "deviation", json_number(values[i].deviation),
                "min", json_number(values[i].min),
                "max", json_number(values[i].max)));
    // clang-format on
    return all;
}

static opr_status add_mark(const instance_list *list, mark_kind kind, const mark *one, json_t *to,
                           opr_error *err)
{
    json_t *points = json_array();
    for (int i = 0; i < mark_point_count(kind); i++)
        json_array_append_new(points, json_numbers(one->points[i], 3));
    json_t *made = json_pack("{so so}", "name", json_text(one->name), "points_lps", points);
    json_array_append_new(to, made);
    if (kind == MARK_RULER)
        json_object_set_new(made, "length",
                            json_number(distance_between(one->points[0], one->points[1])));
    if (kind == MARK_ANGLE)
        json_object_set_new(made, "degrees", json_number(mark_degrees(one)));
    if (kind != MARK_SPHERE)
        return OPR_OK;
    region_values values[OPR_MAX_INSTANCES] = {0};
    for (size_t i = 0; i < list->count; i++)
        if (instance_has_values(list, i))
            OPR_TRY(measure_sphere(list, i, one, &values[i], err));
    json_object_update_new(made, json_pack("{so so so}", "radius", json_number(one->radius),
                                           "volume", json_number(mark_volume(one)), "values",
                                           values_json(list, values)));
    return OPR_OK;
}

static opr_status add_labels(const instance_list *list, const document_volume *item, int place,
                             json_t *to, opr_error *err)
{
    opr_label_map map;
    if (!document_volume_labels(item, place, &map))
        return OPR_OK;
    label_measure *labels = NULL;
    size_t count = 0;
    opr_status status = list_labels(item, place, &labels, &count, err);
    if (status == OPR_OK)
        status = measure_labels(list, item, place, labels, count, err);
    const char *file =
        map.volume == item->volume ? item->name : last_component(item->settings.labels.source.file);
    for (const label_measure *one = labels; status == OPR_OK && one < labels + count; one++)
        // clang-format off
        json_array_append_new(to, json_pack("{so sI so so so}",
            "file", json_text(file),
            "label", (json_int_t)one->label,
            "name", json_text(opr_volume_label(map.volume, map.channel, one->label, (double[3]){0})),
            "volume", json_number(one->volume),
            "values", values_json(list, one->values)));
    // clang-format on
    free(labels);
    return status;
}

static opr_status fill_report(const document *self, json_t *report, opr_error *err)
{
    static const char *const keys[MARK_KINDS] = {"rulers", "angles", "points", "spheres"};
    instance_list list;
    document_list_instances(self, &list);
    for (mark_kind kind = 0; kind < MARK_KINDS; kind++) {
        const mark_list *marks = &self->settings.marks[kind];
        json_object_set_new(report, keys[kind], json_array());
        for (int i = 0; i < marks->count; i++)
            OPR_TRY(
                add_mark(&list, kind, &marks->items[i], json_object_get(report, keys[kind]), err));
    }
    json_object_set_new(report, "labels", json_array());
    for (size_t i = 0; i < list.count; i++)
        if (instance_brings_labels(&list, i))
            OPR_TRY(add_labels(&list, list.items[i], list.places[i],
                               json_object_get(report, "labels"), err));
    return OPR_OK;
}

opr_status document_report_measurements(const document *self, char **text, size_t *size,
                                        opr_error *err)
{
    json_t *report =
        json_pack("{si so si}", OUTPUT_MEASUREMENTS_KEY, 1, "unit",
                  json_text(document_has_unit(self) ? "mm" : NULL), "frame", document_frame(self));
    const opr_status status = fill_report(self, report, err);
    if (status != OPR_OK) {
        json_decref(report);
        return status;
    }
    return json_format(report, text, size, err);
}

opr_status document_save_measurements(const document *self, const char *path, opr_error *err)
{
    char *text = NULL;
    size_t size = 0;
    OPR_TRY(document_report_measurements(self, &text, &size, err));
    const opr_status status =
        output_write((output){OUTPUT_MEASUREMENTS, .path = path, .doc = self}, text, size, err);
    free(text);
    return status;
}
