// A sample of a channel's values, for its histogram and its greys on the slices.
#ifndef APP_VIEWER_SURVEY_H
#define APP_VIEWER_SURVEY_H

#include "app/scene_volume.h"

enum { SURVEY_VALUES = 1 << 15 };

typedef struct survey {
    const opr_volume *volume; // NULL until it is taken
    int channel, frame;
    int count;
    double values[SURVEY_VALUES]; // the finite ones, rising
} survey;

// Takes it unless it has been. One of another time point will do if `any_frame` says so.
void survey_update(survey *self, const scene_volume *item, int place, bool any_frame);

// How many values lie below this one.
int survey_rank(const survey *self, double value);

// All but a share at each end. It rises, whatever the values.
void survey_range(const survey *self, double share, double range[2]);

#endif
