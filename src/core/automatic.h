// The lit transfer functions that a volume gets by default. defaults.c chooses among them.
#ifndef OPR_CORE_AUTOMATIC_H
#define OPR_CORE_AUTOMATIC_H

#include <opalray/opalray.h>

// With `is_ct` it shows bone, if there is any.
opr_status opr_transfer_by_histogram(const opr_volume *volume, int channel, int frame, bool is_ct,
                                     opr_transfer **out, opr_error *err);

// A colour for each label. Only those within `range` show, unless that is 0, 0.
opr_status opr_transfer_for_labels(const opr_volume *volume, int channel, int frame,
                                   const double range[2], opr_transfer **out, opr_error *err);

#endif
