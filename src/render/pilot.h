// A pilot march: measures what error a step would leave in the picture, by marching a volume's
// transects as rays, with that step and with a finer one that is pre-integrated.
#ifndef OPR_RENDER_PILOT_H
#define OPR_RENDER_PILOT_H

#include "core/transects.h"
#include "render/table_data.h"

typedef struct opr_pilot_job {
    const opr_transfer_params *transfer;
    const opr_table_data *table; // of a composite function, as opr_table_take() leaves it
    const opr_grid *grid;        // for its scale and range
    const opr_volume_params *header;
    const opr_transects *transects;
} opr_pilot_job;

typedef struct opr_trial {
    double step_voxels;
    double occluded_transmittance; // behind this, steps double
    bool preintegrates;
    double error; // the result: a mean square, over RGBA and the rays that meet anything
} opr_trial;

// Gives each trial its error, and `rays` the number of those that met anything. The first
// trial has the shortest step.
opr_status opr_pilot_march(const opr_pilot_job *job, opr_trial *trials, int count, int *rays,
                           opr_error *err);

#endif
