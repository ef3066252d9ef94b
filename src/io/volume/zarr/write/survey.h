// What the writer learns of the values while level 0 passes through it: their range, which of them
// stand for no data, and whether they are labels. The core judges the last two, from small volumes
// that stand in for the whole, so that no further pass is needed.
#ifndef OPR_IO_VOLUME_ZARR_WRITE_SURVEY_H
#define OPR_IO_VOLUME_ZARR_WRITE_SURVEY_H

#include "io/volume/zarr/write/plan.h"

#include <pthread.h>

enum { OPR_ZARR_SAMPLES = 64 };

// The two least values, or negated the two greatest.
typedef struct opr_zarr_end {
    double value, next;
    uint64_t count; // of `value`
} opr_zarr_end;

// Of one channel of one frame, in stored values.
typedef struct opr_zarr_findings {
    double range[2];   // of the valid voxels; the first is the greater if there are none
    double missing[2]; // likewise, of those that are stated or found to be missing
} opr_zarr_findings;

typedef struct opr_zarr_survey {
    const opr_zarr_plan *plan;
    opr_volume_facts facts;      // to write; the volume's, with what was learnt
    opr_zarr_findings *findings; // by frame, and within that by channel
    double stated[2];
    bool has_shades; // some frame has over two values, or one that is not whole

    pthread_mutex_t lock; // guards the rest
    opr_zarr_end ends[2]; // of the channel and frame that are being written

    // Chunks of the middle frame that hold more than the fill value, picked by a hash of their
    // place.
    struct opr_zarr_sample {
        uint64_t rank;
        opr_region chunk;
    } samples[OPR_ZARR_SAMPLES];
    size_t sample_count;
    bool has_blank_chunks;
} opr_zarr_survey;

// Close it even on failure.
opr_status opr_zarr_survey_open(opr_zarr_survey *self, const opr_zarr_plan *plan,
                                const opr_volume_facts *facts, opr_error *err);
void opr_zarr_survey_close(opr_zarr_survey *self);

// Calls may overlap.
void opr_zarr_survey_add(opr_zarr_survey *self, const opr_region *chunk, const void *voxels);

// After all chunks of a channel of a frame.
opr_status opr_zarr_survey_end_frame(opr_zarr_survey *self, int channel, int frame, opr_error *err);

// After all of those. `finest` is level 0 as it was written.
opr_status opr_zarr_survey_conclude(opr_zarr_survey *self, const opr_volume *finest,
                                    opr_error *err);

// Whether coarser levels take one of a cell's values, and not their mean. In a mask, a mean would
// be a label that it does not have.
static inline bool opr_zarr_keeps_values(const opr_zarr_survey *self)
{
    return self->facts.content ? self->facts.content == OPR_CONTENT_LABELS : !self->has_shades;
}

static inline opr_zarr_findings *opr_zarr_findings_of(const opr_zarr_survey *self, int channel,
                                                      int frame)
{
    return &self->findings[(size_t)frame * (size_t)self->plan->header->channels + (size_t)channel];
}

#endif
