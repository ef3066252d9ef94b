// Sort-last rendering by a team of processes. Each marches all rays through its own slab of the
// volumes, and the saved rays are then composited in the slabs' order of visibility.
#ifndef OPR_RENDER_DISTRIBUTED_SHARE_H
#define OPR_RENDER_DISTRIBUTED_SHARE_H

#include "render/distributed/slab.h"
#include "render/outofcore/detail.h"
#include "render/outofcore/saved_rays.h"

// Fails unless all members have the same back end and volumes. Without a team it does nothing.
opr_status opr_check_team(const opr_slabs *slabs, const opr_stages *stages, opr_backend backend,
                          opr_error *err);

// Gives every member the depths and layers of the first. Without a team it does nothing.
opr_status opr_share_inputs(const opr_saved_rays *saved, opr_device *device, const opr_team *team,
                            opr_error *err);

// Gives every member the rays as they are behind all slabs. The nearest is that of rank `first`.
opr_status opr_merge_shares(const opr_saved_rays *saved, opr_device *device,
                            const opr_launch_params *params, const opr_team *team, int first,
                            opr_error *err);

#endif
