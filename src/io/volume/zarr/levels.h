// The levels of an OME-Zarr image: where each lies, and which of them make up its pyramid.
#ifndef OPR_IO_VOLUME_ZARR_LEVELS_H
#define OPR_IO_VOLUME_ZARR_LEVELS_H

#include "io/volume/zarr/volume.h"

// The scale and translation of each array dimension, in the unit of its axis. They take an index to
// the centre of its voxel.
typedef struct opr_zarr_placement {
    double scale[OPR_ZARR_AXES], shift[OPR_ZARR_AXES];
} opr_zarr_placement;

// In all of these, `entry` is one of the "multiscales" of `group`.

// The elements in the finest level; 0 where that cannot be told.
double opr_zarr_image_size(const opr_zarr_node *group, const json_t *entry);

// Loads the node of a level. Call opr_zarr_node_free() afterwards, whether or not this succeeds.
opr_status opr_zarr_load_level(const opr_zarr_node *group, const json_t *entry, int level,
                               opr_zarr_node *node, opr_error *err);
const char *opr_zarr_level_path(const json_t *entry, int level);

opr_status opr_zarr_place_level(const opr_zarr_node *group, const json_t *entry, int level,
                                const opr_zarr_array *array, opr_zarr_placement *place,
                                opr_error *err);

// Call opr_zarr_level_close() afterwards, whether or not this succeeds.
opr_status opr_zarr_level_open(const opr_zarr_node *node, opr_zarr_level *level, opr_error *err);
void opr_zarr_level_close(opr_zarr_level *level);

// Gives the header its levels: the one that is open, and with an `entry` those after `level`. One
// that cannot be used is left out, with a note.
void opr_zarr_list_levels(const opr_input *input, const opr_zarr_node *group, const json_t *entry,
                          int level, opr_volume_params *header);

#endif
