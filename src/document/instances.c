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
        if (labels) {
            out->labels[v] = labels->map;
            out->labels[v].frame = nearest_frame(out->labels[v].volume, item->frame);
        }
        for (int c = 0; c < item->channels.count; c++) {
            const int channel = item->channels.numbers[c];
            if (++number == solo ||
                (!solo && !CHANNEL_FIND(&item->settings.channels.hidden, channel)))
                out->instances[out->count++] =
                    *opr_instance(.volume = item->volume, .transfer = item->transfers->of[c],
                                  .channel = channel, .frame = item->frame,
                                  .crop = cropped ? &out->crops[v] : NULL,
                                  .clip_planes = out->planes[v], .clip_plane_count = planes,
                                  .labels = labels ? &out->labels[v] : NULL,
                                  .model = out->models[v]);
        }
    }
}

opr_matrix instance_from_world(const opr_instance *instance)
{
    return opr_matrix_inverse(opr_matrix_of_floats(instance->model));
}
