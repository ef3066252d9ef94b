// The attribute "opalray" of an image's group. It keeps what OME's metadata cannot hold, or not
// exactly; docs/convert.md lists its keys.
#ifndef OPR_IO_VOLUME_ZARR_FACTS_H
#define OPR_IO_VOLUME_ZARR_FACTS_H

#include "io/volume/header.h"
#include "io/volume/zarr/node.h"

#define OPR_ZARR_FACTS_KEY "opalray"

// Whether OME's scale and translation can place a volume: it is neither rotated nor mirrored.
bool opr_zarr_is_aligned(const opr_volume_params *header);

// JSON holds only Unicode, so other bytes are taken as Latin-1. NULL for no text.
json_t *opr_zarr_json_text(const char *text);
json_t *opr_zarr_json_numbers(const double *values, size_t count);

// Appends to a list, or on failure releases the list and sets it to NULL, so that whatever is
// packed from it fails too.
void opr_zarr_json_append(json_t **list, json_t *item);

// NULL without memory. It holds no description, patient or date.
json_t *opr_zarr_describe_facts(const opr_volume_params *header, const opr_volume_facts *facts);

// For a header that has its shape, and the geometry of OME's metadata.
opr_status opr_zarr_take_facts(const json_t *about, opr_volume_params *header, opr_error *err);

#endif
