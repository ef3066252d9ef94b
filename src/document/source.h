// Opens a volume's or a mesh's file as its settings say.
#ifndef DOCUMENT_SOURCE_H
#define DOCUMENT_SOURCE_H

#include "document/arrays.h"
#include "document/texts.h"

// What reading files needs besides their settings.
typedef struct load_context {
    opr_log log;
    opr_progress progress;
    uint64_t memory_budget; // for each volume and label map; 0 for the default
    const opr_team *team;
    array_list *arrays; // that stand in for files; NULL until one is lent
    bool only_copies;   // the voxels pass through once, so the cost of holding them gets no note
} load_context;

// A series or array that a file holds.
typedef struct offer {
    bool is_series, is_chosen;
    char name[256];  // for `series` or `array`
    char title[320]; // for people
} offer;

typedef struct offer_list {
    offer *items; // release it with free()
    size_t count;
} offer_list;

// Adds to the list what it hears.
opr_offers offer_list_listen(offer_list *self);

// An open volume. It is shared; see shared.h.
typedef struct volume_source {
    const opr_volume *volume;
    opr_volume *owned;       // the same, unless the volume is borrowed
    opr_volume *stand_in;    // for one in device memory; otherwise NULL
    source_settings read_as; // in the pool of the documents that share it
    offer_list offers;
    opr_progress progress; // of the load that is under way
    double model_grid[16]; // the matrix of `grid_of`; zero without one
} volume_source;

// The volume whose values the host can read.
static inline const opr_volume *volume_source_values(const volume_source *self)
{
    return self->stand_in ? self->stand_in : self->volume;
}

opr_status identify_file(const source_settings *file, opr_file_kind *kind, opr_error *err);

// Reads only the header. Later reads report their progress too, until volume_source_end_load().
// `grid_of` is as in opr_open_params.
opr_status volume_source_open(const source_settings *file, const opr_volume *grid_of,
                              const load_context *context, volume_source **out, opr_error *err);
void volume_source_end_load(volume_source *self);

// For a volume in memory. `owned` is NULL, or is `volume` and is taken over even on failure.
opr_status volume_source_wrap(const opr_volume *volume, opr_volume *owned, volume_source **out,
                              opr_error *err);

// Whether opening that file would give this volume.
bool volume_source_is_read_as(const volume_source *self, const source_settings *file);

// Replaces `series` by the identity of the DICOM series that is open, if it is one. A saved scene
// then opens those very images, whatever else comes into their folder.
opr_status volume_source_pin_series(const volume_source *self, text_pool *texts,
                                    const char **series, opr_error *err);

// What the volumes beside a mesh mean for its coordinates, unless it has a scale of its own.
typedef struct mesh_units {
    bool are_bare;  // the volumes have no unit, so no mesh is converted
    opr_unit given; // the unit that the user gave a volume, for meshes whose format has none
} mesh_units;

// The millimetres that a mesh's own unit is taken as. `own` is its format's.
double mesh_scale(const mesh_source *file, mesh_units beside, opr_unit own);

opr_status open_mesh(const mesh_source *file, mesh_units beside, const load_context *context,
                     opr_mesh **out, opr_error *err);

#endif
