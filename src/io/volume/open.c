#include "io/volume/open.h"

#include "io/formats.h"
#include "io/volume/correct.h"
#include "io/volume/label_table.h"

#include <pthread.h>

// Wraps a format's reader. It puts the file's name in error messages, and scales the progress of
// each slab to that of the whole volume.
typedef struct named_reader {
    opr_volume_params inner;
    opr_progress progress;
    pthread_mutex_t reporting; // reads may overlap, but calls of the progress callback never do
    char name[];
} named_reader;

// The part of the volume that this thread is reading. Readers report on the thread that calls them.
typedef struct span {
    double start, share;
} span;
static _Thread_local span being_read = {0, 1};

static opr_status read_named(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const named_reader *self = user;
    const opr_volume_params *inner = &self->inner;
    const int64_t *size = region->level ? inner->levels[region->level].size : inner->size;
    const span before = being_read;
    being_read = !inner->sequential && region->size[1] == size[1]
                     ? (span){(double)region->origin[2] / (double)size[2],
                              (double)region->size[2] / (double)size[2]}
                     : (span){0, 1};
    const opr_status status = inner->read(inner->user, region, voxels, err);
    being_read = before;
    return opr_blame(self->name, status, err);
}

static bool report_named(void *user, double fraction)
{
    named_reader *self = user;
    if (opr_is_in_background())
        return true;
    pthread_mutex_lock(&self->reporting);
    const bool goes_on = self->progress.report(
        self->progress.user, fmin(being_read.start + fraction * being_read.share, 1));
    pthread_mutex_unlock(&self->reporting);
    return goes_on;
}

static void release_named(void *user)
{
    named_reader *self = user;
    if (self->inner.release)
        self->inner.release(self->inner.user);
    pthread_mutex_destroy(&self->reporting);
    free(self);
}

opr_status opr_read_header(const opr_input *input, const opr_open_params *params,
                           opr_volume_params *header, opr_error *err)
{
    opr_open_fn *open = NULL;
    OPR_TRY(opr_find_volume_reader(input, params, &open, err));
    OPR_TRY(open(input, params, header, err));
    return params->axes ? opr_correct_axes(header, params, err) : OPR_OK;
}

static opr_status create_volume(const opr_input *input, const opr_open_params *params,
                                named_reader *reader, opr_facts_draft *draft, opr_volume **out,
                                opr_error *err)
{
    reader->inner = opr_header_start(draft, params->scene_format);
    OPR_TRY(opr_read_header(input, params, &reader->inner, err));
    opr_volume_params header = reader->inner;
    opr_take_label_table(input, &header);
    opr_correct_header(&header, params);
    OPR_TRY(opr_facts_draft_check(draft, err));
    header.read = read_named;
    header.release = release_named;
    header.user = reader;
    header.memory_budget = params->memory_budget;
    header.team = params->team;
    header.keeps_level = params->keeps_level || params->level > 0;
    // The header came from the file, so an invalid one is a format error.
    return opr_restate(opr_volume_create(&header, out, err), OPR_ERR_ARGUMENT, OPR_ERR_FORMAT, err);
}

static bool are_axes(const char *letters)
{
    bool valid = strlen(letters) >= 2 && !letters[strspn(letters, "tczyx")];
    for (const char *c = letters; valid && *c; c++)
        valid = !strchr(c + 1, *c);
    return valid && strchr(letters, 'x') && strchr(letters, 'y');
}

opr_status opr_take_open_params(const opr_open_params *theirs, opr_open_params *params,
                                opr_error *err)
{
    *params = (opr_open_params){0};
    if (theirs)
        OPR_TRY(OPR_STRUCT_IN(opr_open_params, params, theirs, err));
    for (int axis = 0; axis < 3; axis++) {
        if (!(params->spacing_mm[axis] >= 0) || !isfinite(params->spacing_mm[axis]))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT, "a spacing of %g mm was given; make it positive",
                            params->spacing_mm[axis]);
        if (params->raw_size[axis] < 0)
            return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the raw size is negative; make it positive");
    }
    if (params->raw_offset < 0)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the raw offset is negative; give 0 or more bytes");
    if (params->raw_type && !opr_type_size(params->raw_type))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the raw type %d is unknown; use an opr_type",
                        (int)params->raw_type);
    if (params->axes && !are_axes(params->axes))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "\"%.20s\" are no axes; give x, y and any of t, c and z, each once and the "
                        "slowest first, as in czyx",
                        params->axes);
    if ((params->unit && !opr_unit_name(params->unit)) ||
        (unsigned)params->missing > OPR_MISSING_DETECT)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the unit or the rule for missing values is unknown; use an enumerator");
    return OPR_OK;
}

static opr_status open_volume(const char *path, const opr_open_params *theirs, opr_volume **out,
                              opr_error *err)
{
    opr_open_params params;
    OPR_TRY(opr_take_open_params(theirs, &params, err));
    const size_t name_size = strlen(path) + 1;
    named_reader *reader = calloc(1, sizeof *reader + name_size);
    if (!reader)
        return opr_fail_memory(err, sizeof *reader + name_size, "a volume");
    memcpy(reader->name, path, name_size);
    reader->progress = params.progress;
    pthread_mutex_init(&reader->reporting, NULL);
    if (params.progress.report)
        params.progress = (opr_progress){report_named, reader};

    opr_input input;
    opr_status status = opr_input_open(path, &params.log, &input, err);
    input.progress = params.progress;
    input.offers = params.offers;
    opr_facts_draft draft = {0};
    if (status == OPR_OK)
        status = create_volume(&input, &params, reader, &draft, out, err);
    opr_facts_draft_release(&draft);
    opr_input_close(&input);
    if (status != OPR_OK)
        release_named(reader);
    return status;
}

opr_status opr_volume_open(const char *path, const opr_open_params *params, opr_volume **out,
                           opr_error *err)
{
    if (out)
        *out = NULL;
    OPR_TRY(opr_check_call(__func__, path, out, err));
    return opr_blame(path, open_volume(path, params, out, err), err);
}
