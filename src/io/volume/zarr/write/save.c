// Writes a volume as an OME-Zarr pyramid. Level 0 is a copy of its voxels, and each further level
// is made from the one before, which is read back from the store. So the source is read once,
// forwards.
#include "base/memory.h"
#include "io/volume/zarr/facts.h"
#include "io/volume/zarr/write/encode.h"
#include "io/volume/zarr/write/metadata.h"
#include "io/volume/zarr/write/reduce.h"
#include "io/volume/zarr/write/source.h"

typedef struct writer {
    const opr_volume *volume;
    opr_zarr_params params;
    opr_zarr_plan plan;
    opr_zarr_draft draft;
    opr_zarr_survey survey;
    opr_zarr_source source; // while level 0 is written
    opr_volume *finer;      // while any other is

    int level;
    double fraction; // of the whole, as last reported
} writer;

// ---- Progress ----

// Reading and encoding a voxel takes about twice as long as reading one back and averaging it.
static double work_before(const opr_zarr_plan *plan, int end)
{
    double work = 0;
    for (int level = 0; level < end; level++)
        work += (double)opr_box_voxels(plan->levels[level].size) +
                (level ? (double)opr_box_voxels(plan->levels[level - 1].size) / 2 : 0);
    return work;
}

// Only ever moves forwards, so a caller that just waits may pass 0.
static bool report_level(void *user, double fraction)
{
    writer *self = user;
    const opr_zarr_plan *plan = &self->plan;
    const double start = work_before(plan, self->level), end = work_before(plan, self->level + 1);
    const double done = (start + fraction * (end - start)) / work_before(plan, plan->level_count);
    self->fraction = fmin(fmax(self->fraction, done), 1);
    const opr_progress *progress = &self->params.progress;
    return !progress->report || progress->report(progress->user, self->fraction);
}

// ---- Level 0 ----

static opr_status hold_source(void *user, const opr_region *box, opr_error *err)
{
    return opr_zarr_source_hold(&((writer *)user)->source, box, err);
}

static opr_status read_source(void *user, const opr_region *chunk, void *voxels, void *scratch,
                              opr_error *err)
{
    (void)scratch, (void)err;
    writer *self = user;
    opr_zarr_source_copy(&self->source, chunk, voxels);
    opr_zarr_survey_add(&self->survey, chunk, voxels);
    return OPR_OK;
}

// A first chunk of one value is most likely the space around the data, such as air or NaN.
static opr_status choose_fill(writer *self, opr_error *err)
{
    opr_zarr_plan *plan = &self->plan;
    opr_region first = {0};
    memcpy(first.size, plan->levels->chunk, sizeof first.size);
    OPR_TRY(opr_zarr_source_hold(&self->source, &first, err));
    void *voxels = malloc(plan->chunk_bytes);
    if (!voxels)
        return opr_fail_memory(err, plan->chunk_bytes, "a chunk");
    opr_zarr_source_copy(&self->source, &first, voxels);
    if (opr_is_uniform(voxels, opr_box_voxels(first.size), plan->item) &&
        opr_zarr_can_fill_with(plan->header->type, voxels))
        memcpy(plan->fill, voxels, plan->item);
    free(voxels);
    return OPR_OK;
}

// ---- Coarser levels ----

static opr_status read_reduced(void *user, const opr_region *chunk, void *voxels, void *scratch,
                               opr_error *err)
{
    const writer *self = user;
    const opr_zarr_grid *own = &self->plan.levels[self->level], *finer = own - 1;
    const double *missing =
        opr_zarr_findings_of(&self->survey, chunk->channel, chunk->frame)->missing;
    opr_zarr_reduction rule = {self->plan.header->type, opr_zarr_keeps_values(&self->survey),
                               .missing = {missing[0], missing[1]}};
    opr_region cells = *chunk;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t factor = rule.factor[axis] = own->scale[axis] / finer->scale[axis];
        cells.origin[axis] *= factor;
        cells.size[axis] =
            opr_zarr_lesser(chunk->size[axis] * factor, finer->size[axis] - cells.origin[axis]);
    }
    OPR_TRY(opr_volume_read(self->finer, &cells, scratch, err));
    opr_zarr_reduce(&rule, scratch, cells.size, voxels);
    return OPR_OK;
}

// ---- The whole ----

// Leaves the level open as `finer`.
static opr_status write_level(writer *self, opr_zarr_feed feed, opr_error *err)
{
    const opr_volume_params *header = self->plan.header;
    opr_zarr_encoder encoder = {&self->plan, &self->draft, self->level, feed,
                                .progress = {report_level, self}};
    for (int frame = 0; frame < header->frames; frame++)
        for (int channel = 0; channel < header->channels; channel++) {
            OPR_TRY(opr_zarr_encode_frame(&encoder, channel, frame, err));
            if (self->level == 0)
                OPR_TRY(opr_zarr_survey_end_frame(&self->survey, channel, frame, err));
        }
    OPR_TRY(opr_zarr_encode_end(&encoder, err));
    OPR_TRY(opr_zarr_write_array(&self->draft, &self->plan, self->level, err));
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%d/zarr.json", self->draft.temporary, self->level);
    opr_volume_destroy(&self->finer);
    return opr_volume_open(path, NULL, &self->finer, err);
}

static opr_status write_finest(writer *self, opr_error *err)
{
    const opr_progress waiting = {report_level, self};
    opr_status status =
        opr_zarr_source_open(&self->source, self->volume, &self->plan, &self->draft, &waiting, err);
    if (status == OPR_OK)
        status = choose_fill(self, err);
    if (status == OPR_OK)
        status = write_level(self, (opr_zarr_feed){self, hold_source, read_source, 0}, err);
    opr_zarr_source_close(&self->source);
    return status;
}

static opr_status write_store(writer *self, opr_error *err)
{
    OPR_TRY(write_finest(self, err));
    OPR_TRY(opr_zarr_survey_conclude(&self->survey, self->finer, err));
    while (self->level + 1 < self->plan.level_count) {
        self->level++;
        OPR_TRY(write_level(
            self, (opr_zarr_feed){self, NULL, read_reduced, 8 * self->plan.chunk_bytes}, err));
    }
    OPR_TRY(opr_zarr_write_group(&self->draft, &self->survey, err));
    OPR_TRY(opr_zarr_draft_sync(&self->draft, err));
    OPR_TRY(opr_advance(&(opr_progress){report_level, self}, 1, 1, err));
    return opr_zarr_draft_commit(&self->draft, err);
}

static void note_losses(const writer *self)
{
    const opr_input store = {.name = self->draft.name, .log = self->params.log};
    const opr_volume_params *header = self->plan.header;
    if (!opr_zarr_is_aligned(header))
        opr_input_note(&store, "OME-Zarr cannot rotate or mirror; other programs will show the "
                               "voxels along their own axes, from the origin");
    if (header->slope != 1 || header->intercept != 0)
        opr_input_note(&store,
                       "other programs will see the stored values; a data value is %.9g x one of "
                       "those %c %.9g",
                       header->slope, header->intercept < 0 ? '-' : '+', fabs(header->intercept));
    if (self->survey.facts.content == OPR_CONTENT_LABELS &&
        self->survey.facts.assumed & OPR_ASSUMED_CONTENT && self->plan.level_count > 1)
        opr_input_note(&store, "its values look like labels, so coarser levels do not average "
                               "them; give another `content` if they should");
}

static opr_status save(writer *self, opr_error *err)
{
    const opr_zarr_params *params = &self->params;
    opr_volume_facts facts = *opr_volume_describe(self->volume);
    if (params->content) {
        facts.content = params->content;
        facts.assumed &= ~(unsigned)OPR_ASSUMED_CONTENT;
    }
    self->plan =
        opr_zarr_plan_for(opr_volume_header(self->volume),
                          params->memory_budget ? params->memory_budget : opr_host_room() / 2);
    const int limit = opr_limit_threads(self->plan.threads);
    opr_status status = opr_zarr_survey_open(&self->survey, &self->plan, &facts, err);
    if (status == OPR_OK)
        status = write_store(self, err);
    if (status == OPR_OK)
        note_losses(self);
    opr_volume_destroy(&self->finer);
    opr_zarr_survey_close(&self->survey);
    opr_limit_threads(limit);
    return status;
}

opr_status opr_volume_save_zarr(const opr_volume *volume, const char *path,
                                const opr_zarr_params *params, opr_error *err)
{
    if (!volume || !path)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_volume_save_zarr: `volume` or `path` is NULL");
    writer self = {.volume = volume};
    if (params)
        OPR_TRY(OPR_STRUCT_IN(opr_zarr_params, &self.params, params, err));
    if (self.params.content && !opr_content_name(self.params.content))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the content is unknown; use an enumerator");
    opr_status status = opr_zarr_draft_open(&self.draft, path, self.params.source, err);
    if (status == OPR_OK)
        status = save(&self, err);
    if (!opr_zarr_draft_release(&self.draft))
        opr_note(&self.params.log, "%s is no longer needed, but could not be removed",
                 self.draft.temporary);
    return status == OPR_ERR_CANCELLED
               ? OPR_FAIL(err, status, "%s: converting was cancelled; nothing was written", path)
               : status;
}
