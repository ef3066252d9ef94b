#include "render/grid_needs.h"

#include "core/derived.h"
#include "core/levels.h"
#include "core/missing.h"

opr_selection opr_select_whole(void)
{
    opr_selection all = {0};
    for (int i = 0; i < OPR_MAX_INSTANCES; i++)
        all.values[i] = all.labels[i] = 1;
    return all;
}

bool opr_same_source(const opr_grid_key *a, const opr_grid_key *b)
{
    return a->volume_serial == b->volume_serial && a->channel == b->channel &&
           a->frame == b->frame && a->is_labels == b->is_labels;
}

bool opr_same_grid(const opr_grid_key *a, const opr_grid_key *b)
{
    return opr_same_source(a, b) && a->stride == b->stride;
}

// Returns the grid's index in the list.
static int add(opr_grid_needs *needs, const opr_volume *volume, int channel, int frame,
               bool is_labels, int stride)
{
    const opr_grid_key key = {opr_volume_serial(volume), channel, frame, is_labels, stride};
    for (int i = 0; i < needs->count; i++)
        if (opr_same_grid(&needs->list[i].key, &key))
            return i;
    needs->list[needs->count] = (opr_grid_need){key, volume, 0};
    return needs->count++;
}

void opr_list_grid_needs(const opr_scene *scene, const opr_selection *selection,
                         opr_grid_needs *out)
{
    out->count = 0;
    for (size_t i = 0; i < scene->instance_count; i++) {
        const opr_instance *one = &scene->instances[i];
        const opr_label_map *map = one->labels;
        const int stride = selection->values[i];
        int *of = out->of[i];
        of[OPR_GRID_VALUES] = add(out, one->volume, one->channel, one->frame, false, stride);
        out->list[of[OPR_GRID_VALUES]].classifiers++;
        for (int c = 0; c < 3; c++)
            of[OPR_GRID_RED + c] = one->channel == OPR_CHANNEL_RGB
                                       ? add(out, one->volume, c, one->frame, false, stride)
                                       : -1;
        of[OPR_GRID_LABELS] =
            map ? add(out, map->volume, map->channel, map->frame, true, selection->labels[i]) : -1;
    }
}

opr_grid_region opr_region_of_need(const opr_grid_need *need)
{
    return opr_whole_region(opr_summary_of(need->volume), need->key.stride);
}

opr_type opr_widest_type(const opr_grid_need *need)
{
    const opr_volume_params *header = opr_full_header(need->volume);
    if (need->key.is_labels)
        return OPR_U16;
    if (opr_states_missing(header))
        return OPR_F32;
    const opr_type type = opr_header_of_channel(header, need->key.channel).type;
    return opr_type_is_native(type) ? type : type == OPR_I8 ? OPR_U8 : OPR_F32;
}

uint64_t opr_grid_need_bytes(const opr_device *device, const opr_grid_need *need, const int size[3])
{
    opr_field field;
    opr_set_field_size(&field, size, opr_widest_type(need));
    const uint64_t voxels = device->ops->cost(device, field.size, field.type);
    return voxels == UINT64_MAX
               ? voxels
               : voxels + (uint64_t)need->classifiers * opr_skip_maps_bytes(&field);
}
