// The "key:=value" lines of a NRRD header, in which 3D Slicer describes segmentations and
// sequences.
#ifndef OPR_IO_VOLUME_NRRD_KEYS_H
#define OPR_IO_VOLUME_NRRD_KEYS_H

#include "io/volume/header.h"

// `text` starts with the header. The axis is numbered as there, and is not one of space.
bool opr_nrrd_lists_frames(opr_text text, unsigned axis);

// For a header that has its shape.
void opr_nrrd_take_keys(opr_text text, opr_volume_params *header);

#endif
