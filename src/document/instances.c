#include "document/instances.h"

// Returns whether there is a box at all. Two that do not meet leave an empty one.
static bool intersect_crops(const optional_box *one, const optional_box *other, opr_box *out)
{
    if (!one->is_set && !other->is_set)
        return false;
    const bounds *a = &(one->is_set ? one : other)->value,
                 *b = &(other->is_set ? other : one)->value;
    for (int axis = 0; axis < 3; axis++) {
        out->low_mm[axis] = fmax(a->low[axis], b->low[axis]);
        out->high_mm[axis] = fmax(fmin(a->high[axis], b->high[axis]), out->low_mm[axis]);
    }
    return true;
}

static size_t add_planes(const plane_list *from, opr_clip_plane *to, size_t count)
{
    for (int i = 0; i < from->count && count < OPR_MAX_CLIP_PLANES; i++)
        to[count++] = from->items[i];
    return count;
}

void document_list_instances(const document *self, instance_list *out)
{
    const int solo = self->settings.solo;
    int number = 0;
    out->count = 0;
    for (int v = 0; v < self->volume_count; v++) {
        const document_volume *item = &self->volumes[v];
        const cut_settings *own = &item->settings.cuts, *common = &self->settings.cuts;
        const bool cropped = intersect_crops(&own->crop, &common->crop, &out->crops[v]);
        const size_t planes = add_planes(&common->planes, out->planes[v],
                                         add_planes(&own->planes, out->planes[v], 0));
        const opr_matrix pose = document_volume_pose(item);
        for (int i = 0; i < 16; i++)
            out->models[v][i] = (float)pose.m[i];
        const label_map *labels = item->labels ? item->labels : item->own_labels;
        if (labels || item->cut) {
            out->labels[v] = item->cut ? item->cut->map : labels->map;
            out->labels[v].frame = nearest_frame(out->labels[v].volume, item->frame);
        }
        for (int c = 0; c < item->channels.count; c++) {
            const int channel = item->channels.numbers[c];
            out->items[out->count] = item;
            out->places[out->count] = c;
            if (++number == solo ||
                (!solo && !CHANNEL_FIND(&item->settings.channels.hidden, channel)))
                out->instances[out->count++] =
                    *opr_instance(.volume = item->volume, .transfer = item->transfers->of[c],
                                  .channel = channel, .frame = item->frame,
                                  .crop = cropped ? &out->crops[v] : NULL,
                                  .clip_planes = out->planes[v], .clip_plane_count = planes,
                                  .labels = labels || item->cut ? &out->labels[v] : NULL,
                                  .model = out->models[v]);
        }
    }
}

bool instance_brings_labels(const instance_list *list, size_t index)
{
    const document_volume *item = list->items[index];
    opr_label_map map;
    return document_volume_labels(item, list->places[index], &map) &&
           (map.volume == item->volume || index + 1 == list->count ||
            list->items[index + 1] != item);
}

// By default that is for a patient's maps over anatomy that could hide them.
double document_see_through(const document *self, const document_volume *item)
{
    if (item->settings.see_through.is_set)
        return item->settings.see_through.value;
    const document_volume *first = self->volumes;
    const opr_mode mode = opr_transfer_describe(first->transfers->of[0])->mode;
    const bool is_hidden = item->volume != first->volume && !self->settings.solo &&
                           !first->settings.channels.hidden.count &&
                           (mode == OPR_MODE_COMPOSITE || mode == OPR_MODE_ISO) &&
                           document_orientation(self) == OPR_ORIENTATION_ANATOMICAL;
    return is_hidden && (item->transfers->through[0][0] || item->transfers->through[0][1])
               ? SEE_THROUGH_BY_DEFAULT
               : 0;
}

void document_list_see_through(const document *self, instance_list *out)
{
    document_list_instances(self, out);
    const instance_list all = *out;
    out->count = 0;
    for (size_t i = 0; i < all.count; i++)
        for (int side = 0; side < 2 && document_see_through(self, all.items[i]) > 0; side++) {
            const opr_transfer *through = all.items[i]->transfers->through[all.places[i]][side];
            if (!through || out->count == OPR_MAX_INSTANCES)
                continue;
            out->items[out->count] = all.items[i];
            out->places[out->count] = all.places[i];
            out->instances[out->count] = all.instances[i];
            out->instances[out->count++].transfer = through;
        }
}
