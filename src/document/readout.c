#include "document/readout.h"

#include "document/instances.h"

#include <stdio.h>

static void append_value(const opr_volume *volume, int channel, int frame, const double point[3],
                         const char *lead, char *text, size_t size)
{
    const size_t used = strlen(text);
    double value = NAN;
    opr_volume_sample(volume, channel, frame, OPR_SAMPLING_NEAREST, point, 1, &value, NULL);
    const opr_volume_facts *facts = opr_volume_describe(volume);
    // A label's name, or the unit of any other value.
    const char *meaning = facts->label_count && fabs(value) < 0x1p53
                              ? opr_volume_label(volume, channel, llround(value), (double[3]){0})
                          : facts->channels ? facts->channels[channel_number(channel)].unit
                                            : NULL;
    if (isnan(value))
        snprintf(text + used, size - used, "%snone", lead);
    else
        snprintf(text + used, size - used, "%s%.6g%s%s", lead, value, meaning ? " " : "",
                 meaning ? meaning : "");
}

void describe_values(const document *doc, const double point[3], char *text, size_t size)
{
    instance_list list;
    document_list_instances(doc, &list);
    *text = '\0';
    for (size_t i = 0; i < list.count; i++) {
        const opr_instance *what = &list.instances[i];
        const opr_matrix from_world = instance_from_world(what);
        double own[3];
        opr_matrix_map_point(&from_world, point, own);
        const bool is_rgb = what->channel == OPR_CHANNEL_RGB;
        for (int part = 0; part < (is_rgb ? 3 : 1); part++)
            append_value(what->volume, is_rgb ? part : what->channel, what->frame, own,
                         *text ? ", " : "", text, size);
        if (what->labels && what->labels->volume != what->volume &&
            (i + 1 == list.count || what[1].labels != what->labels))
            append_value(what->labels->volume, 0, what->labels->frame, own, ", label ", text, size);
    }
}
