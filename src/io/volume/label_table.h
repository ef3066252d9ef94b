// The names and colours of a segmentation's labels, from a table beside its file.
#ifndef OPR_IO_VOLUME_LABEL_TABLE_H
#define OPR_IO_VOLUME_LABEL_TABLE_H

#include "io/volume/header.h"

// Does nothing unless there is such a table under the same name, and all of it can be read as one.
void opr_take_label_table(const opr_input *input, opr_volume_params *header);

#endif
