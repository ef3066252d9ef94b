// A volume's own copy of what it knows.
#ifndef OPR_CORE_FACTS_H
#define OPR_CORE_FACTS_H

#include <opalray/volume.h>

// Checks the facts of a header whose shape is resolved, and copies them with all that they point to
// into one allocation. Without any, it makes those that the caller's own header implies.
opr_status opr_facts_copy(const opr_volume_params *header, opr_volume_facts **out, opr_error *err);

#endif
