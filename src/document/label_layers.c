#include "document/label_layers.h"

#include "base/common.h"
#include "core/numbers.h"
#include "document/shared.h"

#include <stdlib.h>

typedef struct merger {
    volume_source *layers;
    opr_label_facts merged[]; // one for each of the layers' own, with its label in the merged map
} merger;

static void release(void *user)
{
    shared_drop(((merger *)user)->layers);
    free(user);
}

static int32_t merged_label(const merger *self, int layer, double value)
{
    const opr_volume_facts *facts = opr_volume_describe(self->layers->volume);
    for (size_t i = 0; i < facts->label_count; i++)
        if (facts->labels[i].channel == layer && (double)facts->labels[i].label == value)
            return (int32_t)self->merged[i].label;
    return fabs(value) <= INT32_MAX ? (int32_t)lround(value) : 0;
}

static void add_layer(const merger *self, int layer, const void *voxels, size_t count,
                      int32_t *labels)
{
    const opr_volume_params *header = opr_volume_header(self->layers->volume);
    double last = 0;
    int32_t label = 0;
    for (size_t i = 0; i < count; i++) {
        const double value =
            header->slope * opr_load_number(voxels, header->type, i) + header->intercept;
        label = value == last ? label : merged_label(self, layer, value);
        last = value;
        labels[i] = label ? label : labels[i];
    }
}

static opr_status read_merged(void *user, const opr_region *region, void *labels, opr_error *err)
{
    const merger *self = user;
    const opr_volume_params *header = opr_volume_header(self->layers->volume);
    const size_t count = (size_t)(region->size[0] * region->size[1] * region->size[2]);
    void *voxels = malloc(count * opr_type_size(header->type));
    if (!voxels)
        return opr_fail_memory(err, count * opr_type_size(header->type), "a layer of labels");
    memset(labels, 0, count * sizeof(int32_t));
    opr_status status = OPR_OK;
    for (opr_region layer = *region; layer.channel < header->channels && status == OPR_OK;
         layer.channel++) {
        status = opr_volume_read(self->layers->volume, &layer, voxels, err);
        if (status == OPR_OK)
            add_layer(self, layer.channel, voxels, count, labels);
    }
    free(voxels);
    return status;
}

static void renumber(const opr_volume_facts *facts, opr_label_facts *merged)
{
    int64_t greatest = 0;
    for (size_t i = 0; i < facts->label_count; i++)
        greatest = facts->labels[i].label > greatest && facts->labels[i].label < INT32_MAX / 2
                       ? facts->labels[i].label
                       : greatest;
    for (size_t i = 0; i < facts->label_count; i++) {
        merged[i] = facts->labels[i];
        merged[i].channel = 0;
        bool is_taken = false;
        for (size_t j = 0; j < i && !is_taken; j++)
            is_taken = merged[j].label == merged[i].label &&
                       facts->labels[j].channel != facts->labels[i].channel;
        merged[i].label = is_taken ? ++greatest : merged[i].label;
    }
}

opr_status merge_label_layers(volume_source *layers, volume_source **out, opr_error *err)
{
    opr_volume_params header = *opr_volume_header(layers->volume);
    opr_volume_facts facts = *opr_volume_describe(layers->volume);
    const size_t bytes = sizeof(merger) + facts.label_count * sizeof *facts.labels;
    merger *self = malloc(bytes);
    if (!self)
        return opr_fail_memory(err, bytes, "the labels");
    self->layers = shared_hold(layers);
    renumber(&facts, self->merged);
    facts.labels = self->merged;
    facts.channels = NULL;
    facts.missing = OPR_MISSING_NONE;
    header.facts = &facts;
    header.type = OPR_I32;
    header.channels = 1;
    header.slope = 1;
    header.intercept = 0;
    header.is_rgb = false;
    header.read = read_merged;
    header.release = release;
    header.user = self;
    opr_volume *volume = NULL;
    const opr_status status = opr_volume_create(&header, &volume, err);
    if (status != OPR_OK) {
        release(self);
        return status;
    }
    return volume_source_wrap(volume, volume, out, err);
}
