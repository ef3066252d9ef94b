// What is shown: volumes and meshes. Nothing here touches OpenGL.
// A call that fails leaves the scene as it was. The strings in options must outlast the scene.
#ifndef APP_SCENE_H
#define APP_SCENE_H

#include "app/scene_mesh.h"
#include "app/scene_volume.h"

typedef struct scene {
    scene_volume volumes[OPR_MAX_INSTANCES];
    int volume_count;
    char name[256];          // of the volumes
    cut_settings cuts;       // through all of them
    int solo;                // the one channel that shows, counted from 1 across them; 0 for all
    channel_looks new_looks; // in a part: for the last volume, from the next file
    const char *new_looks_path;

    scene_mesh meshes[MAX_MESHES];
    int mesh_count;
    unsigned mesh_revision; // changes with the meshes
    char hint[512];         // about the last mesh that misses the volumes; empty if none does
    bool is_demo;
    opr_filter *filter; // may be NULL
    listener heard;
} scene;

// Loads what the command line names, or else the demonstration. Release it even on failure.
opr_status scene_load(scene *self, const settings *given, listener heard, opr_error *err);
void scene_release(scene *self);

// Reads a file of any kind for `self`, into `part`. Another thread may draw and restyle `self`
// meanwhile. Release `part` even on failure.
opr_status scene_read_part(const scene *self, const char *path, listener heard, scene *part,
                           opr_error *err);

// The part's volume replaces the present volumes and meshes or joins them, its mesh is added, or
// its function is applied to the last volume.
opr_status scene_merge(scene *self, scene *part, bool replace, opr_error *err);

// Takes over `volume`, even on failure.
opr_status scene_add_volume(scene *self, opr_volume *volume, const char *name,
                            const volume_settings *options, opr_error *err);
opr_status scene_add_mesh(scene *self, const mesh_settings *options, opr_error *err);

void scene_remove_volume(scene *self, int index);

// Makes the meshes those of this list, reading only what is not there already.
opr_status scene_set_meshes(scene *self, const mesh_settings *list, int count, opr_error *err);

// The scene as the library takes it. The instances point into this and into the scene.
typedef struct scene_instances {
    opr_instance instances[OPR_MAX_INSTANCES];
    size_t count;
    opr_box crops[OPR_MAX_INSTANCES];
    opr_clip_plane planes[OPR_MAX_INSTANCES][OPR_MAX_CLIP_PLANES];
} scene_instances;

void scene_list_instances(const scene *self, scene_instances *out);
// The number of time points of the longest series.
int scene_frame_count(const scene *self);
int scene_frame(const scene *self);
// Shorter series stay at their last.
opr_status scene_set_frame(scene *self, int frame, opr_error *err);
opr_status scene_prefetch(const scene *self, int frame, opr_error *err);
int scene_channel_count(const scene *self);

// `place` counts across the volumes from 0, and becomes the place within the one returned.
int scene_find_channel(const scene *self, int *place);

bounds scene_volume_bounds(const scene *self);
bounds scene_bounds(const scene *self);

#endif
