// What an instance has apart from its voxels: a transfer table, the skip maps that go with that,
// and the styles of its labels. They are kept from frame to frame, and rebuilt when out of date.
#ifndef OPR_RENDER_INSTANCES_H
#define OPR_RENDER_INSTANCES_H

#include "render/voxel_cache.h"

// It belongs to one entry of the voxel cache, or to one level that is paged. A serial or
// a fingerprint of 0 stands for nothing.
typedef struct opr_instance_data {
    opr_table_data table;
    opr_medium medium; // but for its place in the scene
    opr_instance_memory memory;
    opr_rgba *styles;
    const opr_rgba *styles_on_device;

    // What those were made for.
    const opr_cache_entry *values;
    uint64_t load_serial, transfer_serial, styles_fingerprint;
    double step_mm; // in the volume's own space
    opr_stepping stepping;

    // For the march at hand.
    bool is_needed;
    opr_matrix placement;
    struct opr_instance_data *next;
} opr_instance_data;

// The last choice for one of a scene's instances, which all of its levels share.
typedef struct opr_stepping_memo {
    uint64_t transects_serial, transfer_serial; // or 0
    double given_step;
    bool is_linear;
    opr_stepping stepping;
} opr_stepping_memo;

typedef struct opr_instances {
    opr_instance_data *first;
    opr_stepping_memo memos[OPR_MAX_INSTANCES];
} opr_instances;

// For each of a scene's instances, in their order. It lasts until the next update.
typedef struct opr_scene_data {
    opr_instance_data *instances[OPR_MAX_INSTANCES];
    double step_mm; // which all of them share, in anchor space
} opr_scene_data;

// Comes after opr_voxel_cache_load(), which gives `voxels`.
opr_status opr_instances_update(opr_instances *self, opr_device *device, const opr_scene *scene,
                                const opr_instance_voxels voxels[OPR_MAX_INSTANCES], bool is_linear,
                                opr_scene_data *out, opr_error *err);
void opr_instances_release(opr_instances *self, opr_device *device);

#endif
