// The document: everything that a scene file holds, and the data that have been loaded for it.
//
// Editing changes the settings, and document_load() then reads or computes what they need. A copy
// is cheap, because it shares the strings, voxels, vertices and transfer functions. Undo keeps
// copies, and so does a thread that exports or reads ahead while the window goes on editing.
#ifndef DOCUMENT_DOCUMENT_H
#define DOCUMENT_DOCUMENT_H

#include "document/camera.h"
#include "document/mesh.h"
#include "document/volume.h"

#include <opalray/document.h>

// The scene file that a document belongs to. Its copies share this, and unlike the rest of what
// they share it changes: undoing an edit does not take back a save. Only one thread may use it.
typedef struct document_file {
    const char *path;  // NULL until the scene has a name
    uint32_t checksum; // of what was last read from it or written to it; 0 for nothing
    char *saved_edits; // scene_describe_edits() of the state that counts as saved; NULL for none
} document_file;

typedef struct opr_document {
    scene_settings settings;
    document_volume volumes[MAX_VOLUMES];
    document_mesh meshes[MAX_MESHES];
    int volume_count, mesh_count;

    mesh_units mesh_units;        // as the volumes had them, when there last were any
    struct loaded_filter *filter; // NULL for none
    char hint[512];               // about the last mesh that misses the volumes; empty if none does

    load_context context;
    text_pool *texts;
    document_file *file;
} document;

// An empty one. Release any of these with document_destroy().
opr_status document_create(load_context context, document **out, opr_error *err);
opr_status document_copy(const document *self, document **out, opr_error *err);
void document_destroy(document **self);

// Exchanges all that two documents hold, but for their contexts.
void document_swap(document *a, document *b);

// Makes it belong to no scene file, while its copies keep theirs.
opr_status document_leave_file(document *self, opr_error *err);

// ---- Volumes and meshes ----

// These add one with default settings, and read nothing. Without a path, the caller must give it a
// path or data before the document is loaded.
opr_status document_add_volume(document *self, const char *path, opr_error *err);
opr_status document_add_mesh(document *self, const char *path, opr_error *err);
opr_status document_set_volume_path(document *self, int index, const char *path, opr_error *err);
opr_status document_set_mesh_path(document *self, int index, const char *path, opr_error *err);

// These give one that has no path its data, and take those over even on failure.
opr_status document_fill_volume(document *self, int index, volume_source *source, const char *name,
                                opr_error *err);
opr_status document_fill_mesh(document *self, int index, mesh_data *data, const char *name,
                              opr_error *err);

// These add one of another document that has the same text pool, with what is loaded for it.
opr_status document_take_volume(document *self, const document_volume *item, opr_error *err);
opr_status document_take_mesh(document *self, const document_mesh *item, opr_error *err);

void document_remove_volume(document *self, int index);
void document_remove_mesh(document *self, int index);

// How many there are of what slices can follow.
int document_count_of(const document *doc, slice_axes kind);

// Whether all of them came from files, so that a scene file can name them.
bool document_has_only_files(const document *self);

// ---- Loading ----

// Checks the settings, and reads or computes what is missing. After a failure some of it may be
// loaded, and the rest is tried again by the next call.
opr_status document_load(document *self, opr_error *err);

// The part of that which slices need, for a document that is otherwise loaded.
opr_status document_load_slices(document *self, opr_error *err);

// Lets go of the voxels and vertices that can be read again.
void document_unload(document *self);

// ---- What follows needs a document that is loaded. ----

// NULL for none.
const opr_filter *document_filter(const document *self);

int document_channel_count(const document *self);
// Returns the volume of a channel. `place` counts across the volumes from 0, and becomes the place
// within that one.
int document_find_channel(const document *self, int *place);

// The number of time points of the longest series.
int document_frame_count(const document *self);
// The scene's time point: that of the last volume that names one and does not pin it.
int document_frame(const document *self);
// Shorter series stay at their last, and pinned ones where they are.
opr_status document_set_frame(document *self, int frame, opr_error *err);
opr_status document_prefetch(const document *self, int frame, opr_error *err);

bounds document_bounds_of_volumes(const document *self);
bounds document_bounds(const document *self);

opr_orientation document_orientation(const document *self);

// Whether its coordinates are true millimetres, and not bare numbers.
bool document_has_unit(const document *self);

#endif
