// What one pass over a channel leaves behind, so that blocks can be judged without reading them.
#ifndef OPR_CORE_SURVEY_H
#define OPR_CORE_SURVEY_H

#include "core/pieces.h"

// It lies in one allocation, which its grid owns.
typedef struct opr_survey {
    int tile, tiles[3];
    uint64_t *tally;   // as in opr_tally; for streamed integers only
    float ranges[][2]; // of each tile's finite voxels; without any, the low end is the higher
} opr_survey;

// Gives a grid that holds all of its voxels a survey.
opr_status opr_survey_attach(opr_grid *grid, opr_error *err);

// Reads all of a streamed volume, and gives its overview. That has the range of the whole, and the
// survey.
opr_status opr_survey_stream(const opr_volume *volume, int channel, int frame, opr_grid **out,
                             opr_error *err);

// Holds the finite voxels of a box, and some around it.
void opr_survey_range(const opr_survey *self, const opr_piece *box, double range[2]);

#endif
