// The values that an XDMF DataItem holds or points to: text, a binary file, or an HDF5 array.
#ifndef OPR_IO_VOLUME_ARRAYS_XDMF_ITEM_H
#define OPR_IO_VOLUME_ARRAYS_XDMF_ITEM_H

#include "io/common/xml_tree.h"
#include "io/volume/header.h"

// The item that a reference names, or else the item itself.
const opr_element *opr_xdmf_resolve(const opr_element *item);

// Returns how many there are, or 0 if they are not up to `most` positive whole numbers.
int opr_xdmf_dimensions(const opr_element *element, int64_t *out, int most);

// Gives a started header the type of the item's values, and a reader that takes them as a grid of
// `size`, with any left over as channels. Release that even after a failure.
opr_status opr_xdmf_item_open(const opr_input *input, const opr_element *item,
                              const int64_t size[3], opr_volume_params *header, opr_error *err);

// Reads an item of `count` values.
opr_status opr_xdmf_item_load(const opr_input *input, const opr_element *item, int64_t count,
                              double *out, opr_error *err);

#endif
