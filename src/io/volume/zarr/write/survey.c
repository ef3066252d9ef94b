#include "io/volume/zarr/write/survey.h"

#include "io/volume/zarr/write/reduce.h"

#include <math.h>

static const opr_zarr_end no_end = {INFINITY, INFINITY, 0};

opr_status opr_zarr_survey_open(opr_zarr_survey *self, const opr_zarr_plan *plan,
                                const opr_volume_facts *facts, opr_error *err)
{
    *self = (opr_zarr_survey){plan, *facts, .stated = {INFINITY, -INFINITY},
                              .lock = PTHREAD_MUTEX_INITIALIZER, .ends = {no_end, no_end}};
    if (facts->missing == OPR_MISSING_STATED)
        opr_find_stated(plan->header, facts->missing_range, self->stated);
    const size_t count = (size_t)plan->header->channels * (size_t)plan->header->frames;
    self->findings = calloc(count, sizeof *self->findings);
    return self->findings ? OPR_OK
                          : opr_fail_memory(err, count * sizeof *self->findings, "the frames");
}

void opr_zarr_survey_close(opr_zarr_survey *self)
{
    free(self->findings);
    pthread_mutex_destroy(&self->lock);
}

// ---- Chunks ----

static inline void note(opr_zarr_end *end, double value, uint64_t count)
{
    if (value < end->value)
        *end = (opr_zarr_end){value, end->value, count};
    else if (value == end->value)
        end->count += count;
    else if (value < end->next)
        end->next = value;
}

// Each voxel counts `weight` times.
static void find_ends(const opr_zarr_survey *self, const char *voxels, size_t count,
                      uint64_t weight, opr_zarr_end ends[2])
{
    enum { RUN = 256 };
    opr_zarr_end low = no_end, high = no_end;
    for (size_t first = 0; first < count; first += RUN) {
        double run[RUN];
        const size_t length = opr_min(RUN, count - first);
        opr_voxels_widen(self->plan->header->type, voxels, first, length, run);
        for (size_t i = 0; i < length; i++) {
            // Whether a value occurs once or more often is all that matters of its count.
            const double value = run[i];
            const bool is_new =
                ((value < low.next) & ((value != low.value) | (low.count < 2))) |
                ((-value < high.next) & ((-value != high.value) | (high.count < 2)));
            if (is_new && isfinite(value) && (value < self->stated[0] || value > self->stated[1])) {
                note(&low, value, weight);
                note(&high, -value, weight);
            }
        }
    }
    ends[0] = low;
    ends[1] = high;
}

// Keeps the chunks of the lowest ranks, in order, whichever comes first.
static void offer_sample(opr_zarr_survey *self, const opr_region *chunk)
{
    uint64_t rank = 0;
    for (int axis = 0; axis < 3; axis++) {
        rank = (rank + (uint64_t)chunk->origin[axis] + 1) * 0x9E3779B97F4A7C15U;
        rank ^= rank >> 29;
    }
    size_t place = self->sample_count;
    for (; place && self->samples[place - 1].rank > rank; place--)
        if (place < OPR_ZARR_SAMPLES)
            self->samples[place] = self->samples[place - 1];
    if (place < OPR_ZARR_SAMPLES)
        self->samples[place] = (struct opr_zarr_sample){rank, *chunk};
    self->sample_count = opr_min(self->sample_count + 1, OPR_ZARR_SAMPLES);
}

void opr_zarr_survey_add(opr_zarr_survey *self, const opr_region *chunk, const void *voxels)
{
    const opr_zarr_plan *plan = self->plan;
    const size_t count = opr_box_voxels(chunk->size);
    const bool is_uniform = opr_is_uniform(voxels, count, plan->item);
    opr_zarr_end ends[2];
    find_ends(self, voxels, is_uniform ? 1 : count, is_uniform ? count : 1, ends);
    pthread_mutex_lock(&self->lock);
    for (int i = 0; i < 2; i++) {
        note(&self->ends[i], ends[i].value, ends[i].count);
        note(&self->ends[i], ends[i].next, 0);
    }
    const bool is_blank = is_uniform && !memcmp(voxels, plan->fill, plan->item);
    if (chunk->channel == 0 && chunk->frame == plan->header->frames / 2) {
        self->has_blank_chunks |= is_blank;
        if (!is_blank)
            offer_sample(self, chunk);
    }
    pthread_mutex_unlock(&self->lock);
}

// ---- Missing values ----

// Whether a frame has a sentinel depends only on its extreme values, so those alone are judged.
// Gives the end that is one, or -1.
static opr_status find_sentinel(const opr_zarr_survey *self, int *end, opr_error *err)
{
    const opr_volume_params *header = self->plan->header;
    double values[6];
    int64_t count = 0;
    for (int i = 0; i < 2; i++) {
        const opr_zarr_end *own = &self->ends[i];
        const double sign = i ? -1 : 1;
        values[count++] = sign * own->value;
        if (own->count > 1)
            values[count++] = sign * own->value;
        if (own->next < -self->ends[1 - i].value)
            values[count++] = sign * own->next;
    }
    opr_volume *extremes = NULL;
    OPR_TRY(opr_volume_create(
        opr_volume_params(.size = {count, 1, 1}, .type = OPR_F64, .voxels = values,
                          .slope = header->slope, .intercept = header->intercept,
                          .facts = opr_volume_facts(.missing = OPR_MISSING_DETECT)),
        &extremes, err));
    opr_statistics found = {.struct_size = sizeof found};
    const opr_status status = opr_volume_statistics(extremes, 0, 0, &found, err);
    opr_volume_destroy(&extremes);
    const double stored = (found.sentinel - header->intercept) / header->slope;
    *end = isnan(stored) ? -1
                         : fabs(stored - self->ends[0].value) > fabs(stored + self->ends[1].value);
    return status;
}

opr_status opr_zarr_survey_end_frame(opr_zarr_survey *self, int channel, int frame, opr_error *err)
{
    opr_zarr_findings *found = opr_zarr_findings_of(self, channel, frame);
    *found = (opr_zarr_findings){{self->ends[0].value, -self->ends[1].value},
                                 {self->stated[0], self->stated[1]}};
    const double low = found->range[0], high = found->range[1];
    self->has_shades |= self->ends[0].next < high || low != rint(low) || high != rint(high);
    int end = -1;
    if (self->facts.missing == OPR_MISSING_DETECT && opr_type_is_real(self->plan->header->type) &&
        found->range[0] < found->range[1])
        OPR_TRY(find_sentinel(self, &end, err));
    if (end >= 0) {
        found->missing[0] = found->missing[1] = found->range[end];
        found->range[end] = end ? -self->ends[1].next : self->ends[0].next;
    }
    self->ends[0] = self->ends[1] = no_end;
    return OPR_OK;
}

// A sentinel that is rare vanishes from the coarse levels, where a reader may look for it. So it is
// stated, if it is the only one and no frame has it as data.
static void state_sentinel(opr_zarr_survey *self)
{
    const opr_volume_params *header = self->plan->header;
    const opr_zarr_findings *end = opr_zarr_findings_of(self, 0, header->frames);
    double low = INFINITY, high = -INFINITY;
    for (const opr_zarr_findings *found = self->findings; found < end; found++) {
        low = fmin(low, found->missing[0]);
        high = fmax(high, found->missing[1]);
    }
    bool is_sole = low == high;
    for (const opr_zarr_findings *found = self->findings; found < end; found++)
        is_sole &= low < found->range[0] || low > found->range[1];
    if (!is_sole)
        return;
    self->facts.missing = OPR_MISSING_STATED;
    self->facts.missing_range[0] = self->facts.missing_range[1] =
        header->slope * low + header->intercept;
}

// ---- Labels ----

// Stacks up to `most` chunks along z. An eighth of them stand for the blank ones.
static opr_status read_samples(const opr_zarr_survey *self, const opr_volume *finest, size_t most,
                               char *voxels, int64_t size[3], opr_error *err)
{
    const opr_zarr_plan *plan = self->plan;
    const size_t count = opr_min(self->sample_count, most - 1 - most / 8);
    const size_t blanks = self->has_blank_chunks ? 1 + count / 8 : 0;
    memcpy(size, plan->levels->chunk, sizeof plan->levels->chunk);
    for (size_t i = 0; i < count; i++) {
        opr_region box = self->samples[i].chunk;
        for (int axis = 0; axis < 3; axis++) { // one at the edge reaches inwards
            box.origin[axis] -= size[axis] - box.size[axis];
            box.size[axis] = size[axis];
        }
        OPR_TRY(opr_volume_read(finest, &box, voxels + i * plan->chunk_bytes, err));
    }
    opr_repeat_voxel(voxels + count * plan->chunk_bytes, blanks * opr_box_voxels(size), plan->fill,
                     plan->item);
    size[2] *= (int64_t)(count + blanks);
    return OPR_OK;
}

// A small frame is judged whole, just as it is when the source is opened.
static opr_status guess_content(const opr_zarr_survey *self, const opr_volume *finest,
                                opr_content *content, opr_error *err)
{
    const opr_zarr_plan *plan = self->plan;
    const opr_volume_params *header = plan->header;
    // The core may make a copy in floats.
    const size_t fitting =
        plan->source_bytes / ((plan->item + sizeof(float)) * opr_box_voxels(plan->levels->chunk));
    const size_t most = opr_min(fitting > 2 ? fitting : 2, OPR_ZARR_SAMPLES);
    char *voxels = malloc(most * plan->chunk_bytes);
    if (!voxels)
        return opr_fail_memory(err, most * plan->chunk_bytes, "a sample of the voxels");
    opr_region all = {.frame = header->frames / 2};
    memcpy(all.size, header->size, sizeof all.size);
    opr_status status = opr_box_voxels(all.size) * plan->item <= most * plan->chunk_bytes
                            ? opr_volume_read(finest, &all, voxels, err)
                            : read_samples(self, finest, most, voxels, all.size, err);
    opr_volume *sample = NULL;
    if (status == OPR_OK)
        status = opr_volume_create(
            opr_volume_params(
                    .size = {all.size[0], all.size[1], all.size[2]}, .type = header->type,
                    .voxels = voxels, .borrow = true, .slope = header->slope,
                    .intercept = header->intercept,
                    .facts = opr_volume_facts(.missing = self->facts.missing,
                                              .missing_range = {self->facts.missing_range[0],
                                                                self->facts.missing_range[1]})),
            &sample, err);
    if (status == OPR_OK)
        status = opr_volume_find_content(sample, 0, 0, content, err);
    opr_volume_destroy(&sample);
    free(voxels);
    return status;
}

opr_status opr_zarr_survey_conclude(opr_zarr_survey *self, const opr_volume *finest, opr_error *err)
{
    if (self->facts.missing == OPR_MISSING_DETECT)
        state_sentinel(self);
    opr_content content = OPR_CONTENT_UNKNOWN;
    if (!self->facts.content && self->plan->header->channels == 1 && self->sample_count)
        OPR_TRY(guess_content(self, finest, &content, err));
    if (content == OPR_CONTENT_LABELS) {
        self->facts.content = content;
        self->facts.assumed |= OPR_ASSUMED_CONTENT;
    }
    return OPR_OK;
}
