// Lets a reader note what its file says of a volume, without having to own the memory.
//
// Every header that an opr_open_fn gets has a draft behind its `facts`. What is added to the draft
// lasts until that is released, which is after the core has made its copy.
#ifndef OPR_IO_VOLUME_FACTS_H
#define OPR_IO_VOLUME_FACTS_H

#include "io/common/input.h"

typedef struct opr_facts_draft {
    opr_volume_facts facts; // first, so that a header's `facts` leads to the draft
    struct opr_facts_block *blocks;
    size_t label_capacity;
    bool is_out_of_memory;

    int scene_format;      // as in opr_open_params
    bool has_spacing[3];   // stated along x, y and z
    bool has_missing_rule; // the file states one, even if that is "none"
    double unit_mm;        // of the file's own unit, where that is no opr_unit; otherwise 0
    char axes[6];          // the file's, slowest first, out of "tczyx"; empty for that order
} opr_facts_draft;

// Returns a header with an identity matrix and the draft, in which all geometry counts as assumed.
opr_volume_params opr_header_start(opr_facts_draft *draft, int scene_format);

// Fails if any of the calls below ran out of memory, so that readers need not check each.
opr_status opr_facts_draft_check(const opr_facts_draft *draft, opr_error *err);
void opr_facts_draft_release(opr_facts_draft *draft);

static inline opr_volume_facts *opr_header_facts(opr_volume_params *header)
{
    return (opr_volume_facts *)(uintptr_t)header->facts;
}

static inline opr_facts_draft *opr_header_draft(opr_volume_params *header)
{
    return (opr_facts_draft *)opr_header_facts(header);
}

// Whether the volume is for a scene of format 1. Its voxels must then keep the place and the values
// that they had when that scene was saved, even where the file says more.
static inline bool opr_is_for_format_1(opr_volume_params *header)
{
    return opr_header_draft(header)->scene_format == 1;
}

// Zeroed memory that the draft owns, or NULL.
void *opr_facts_allocate(opr_volume_params *header, size_t count, size_t size);

// A copy that the draft owns, without blanks at its ends and cut to a length fit for a caption.
// NULL if nothing is left.
const char *opr_facts_text(opr_volume_params *header, const char *text, size_t length);

// These two need the header's final number of channels or frames, and return NULL without memory or
// for a channel that does not exist. Times start as zeros.
opr_channel_facts *opr_facts_channel(opr_volume_params *header, int64_t channel);
double *opr_facts_frame_times(opr_volume_params *header, bool are_seconds);

// For frames that are `step` apart, if there are several and the step is above 0.
void opr_facts_set_time_step(opr_volume_params *header, double first, double step,
                             bool are_seconds);

// Takes copies of the texts, of which either may be NULL to leave it as it is.
void opr_facts_name_channel(opr_volume_params *header, int64_t channel, const char *name,
                            const char *unit);
void opr_facts_set_window(opr_volume_params *header, int64_t channel, double low, double high);

// The label's name must be the draft's own, from opr_facts_text().
void opr_facts_add_label(opr_volume_params *header, opr_label_facts label);

// From one stored value to another, ends included. Call it once slope and intercept are set.
void opr_facts_set_missing_stored(opr_volume_params *header, double first, double last);

#endif
