// What is shown: a volume, its transfer function, and meshes. Nothing here touches OpenGL.
// A call that fails leaves the scene as it was.
#ifndef APP_SCENE_H
#define APP_SCENE_H

#include "app/files.h"
#include "app/normals.h"

typedef struct scene_mesh {
    opr_mesh *mesh;
    shaded_vertex *corners; // NULL for points
    char name[256];
    float color[3];
    bool own_colors; // those of its vertices show instead
    float point_pixels;
    double scale;
    bool transformed;
} scene_mesh;

typedef struct scene {
    opr_volume *volume; // may be NULL
    char name[256];
    volume_settings options; // its path and look are not kept
    opr_transfer *look;      // as loaded
    opr_transfer *transfer;  // with the options applied

    scene_mesh meshes[MAX_MESHES];
    int mesh_count;
    unsigned mesh_revision; // changes with the meshes
    char hint[512];         // about the last mesh that misses the volume; empty if none does
    bool is_demo;
    opr_filter *filter; // may be NULL
    listener heard;
} scene;

typedef struct bounds {
    double low[3], high[3];
} bounds;

// Loads what the command line names, or else the demonstration. Release it even on failure.
opr_status scene_load(scene *self, const settings *given, listener heard, opr_error *err);
void scene_release(scene *self);

// Reads a file of any kind for `self`, into `part`. Another thread may draw and restyle `self`
// meanwhile. Release `part` even on failure.
opr_status scene_read_part(const scene *self, const char *path, listener heard, scene *part,
                           opr_error *err);

// The part's volume replaces the present one, its mesh is added, or its function is applied.
opr_status scene_merge(scene *self, scene *part, opr_error *err);

// Takes over `volume`, even on failure.
opr_status scene_set_volume(scene *self, opr_volume *volume, const char *name,
                            const volume_settings *options, opr_error *err);
opr_status scene_add_mesh(scene *self, const mesh_settings *options, opr_error *err);
opr_status scene_set_look(scene *self, look_source source, opr_error *err);

// Applies a change to the lighting, sampling or opacity unit in `options`.
opr_status scene_restyle(scene *self, opr_error *err);

bounds scene_bounds(const scene *self);

#endif
