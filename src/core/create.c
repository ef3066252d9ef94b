// Makes a volume of a caller's header, with its defaults filled in, and destroys it.
#include "base/common.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "base/vector.h"
#include "core/chunk_cache.h"
#include "core/facts.h"
#include "core/grid_cache.h"
#include "core/levels.h"
#include "core/strides.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

// Beyond this, a float could no longer address a sixteenth of a voxel.
enum { MAX_AXIS_VOXELS = 1 << 20 };

static opr_status resolve_shape(opr_volume_params *header, size_t *bytes, opr_error *err)
{
    const int64_t *size = header->size;
    header->channels = header->channels ? header->channels : 1;
    header->frames = header->frames ? header->frames : 1;
    if (!opr_type_size(header->type))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the voxel type %d is unknown; use an opr_type",
                        (int)header->type);
    if (header->channels < 0 || header->frames < 0)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "channels (%d) and frames (%d) must be positive",
                        header->channels, header->frames);
    for (int axis = 0; axis < 3; axis++)
        if (size[axis] < 1 || size[axis] > MAX_AXIS_VOXELS)
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "the volume has %" PRId64 " voxels along %c; it must have 1 to %d",
                            size[axis], "xyz"[axis], MAX_AXIS_VOXELS);
    const size_t grids = (size_t)header->channels * (size_t)header->frames;
    if (__builtin_mul_overflow(opr_grid_bytes(header), grids, bytes) || *bytes > PTRDIFF_MAX)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the volume's size in bytes overflows 64 bits; check its dimensions");
    return OPR_OK;
}

static opr_status resolve_matrix(opr_volume_params *header, opr_error *err)
{
    double *m = header->index_to_lps;
    bool given = false, finite = true;
    for (int i = 0; i < 16; i++)
        given |= m[i] != 0;
    if (!given) {
        for (int axis = 0; axis < 3; axis++)
            m[5 * axis] = header->spacing_mm[axis] != 0 ? header->spacing_mm[axis] : 1;
        m[15] = 1;
    }
    for (int i = 0; i < 16; i++)
        finite &= isfinite(m[i]) != 0;
    if (!finite || m[3] != 0 || m[7] != 0 || m[11] != 0 || m[15] != 1)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the index-to-world matrix must be finite and affine (column-major, "
                        "bottom row 0 0 0 1); check the spacing and origin");

    double *spacing = header->spacing_mm;
    for (int axis = 0; axis < 3; axis++)
        spacing[axis] = length_of(m + 4 * axis);
    const opr_matrix matrix = opr_matrix_of(m);
    if (!(fabs(opr_matrix_determinant(&matrix)) > 1e-6 * spacing[0] * spacing[1] * spacing[2]))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the index-to-world matrix flattens the volume; check the spacing and "
                        "directions");
    return OPR_OK;
}

static opr_status resolve_source(opr_volume_params *header, opr_error *err)
{
    if (!header->voxels == !header->read)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "a volume needs exactly one of `voxels` and `read`");
    if (header->memory == OPR_MEMORY_HOST)
        return OPR_OK;
    if (header->memory != OPR_MEMORY_DEVICE || header->read || !opr_type_is_native(header->type))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a volume outside host memory needs `voxels` in device memory, of type "
                        "uint8, int16, uint16 or float32");
    header->borrow = true;
    return OPR_OK;
}

static opr_status resolve_team(const opr_team *given, opr_team *team, opr_error *err)
{
    OPR_TRY(OPR_STRUCT_IN(opr_team, team, given, err));
    team->neighbours = team->neighbours > 0 ? team->neighbours : 1;
    if (team->rank < 0 || team->rank >= team->size || !team->broadcast || !team->all_to_all ||
        !team->all_gather)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "a team needs a rank below its size, and all three functions");
    return OPR_OK;
}

// The third leaves room for a renderer's own copy.
static opr_status resolve_streaming(opr_volume_params *header, opr_team *team, opr_error *err)
{
    enum { SURELY_FITS = 32 << 20 };
    if (header->team)
        OPR_TRY(resolve_team(header->team, team, err));
    header->streamed |= header->team != NULL;
    if (header->streamed && header->memory != OPR_MEMORY_HOST)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "a volume in device memory can neither be streamed nor belong to a team");
    const uint64_t bytes = (uint64_t)opr_grid_bytes(header) * (uint64_t)opr_kept_channels(header);
    const bool asks = header->streamed || (header->read && bytes > SURELY_FITS);
    const uint64_t room = asks ? opr_host_room() / (uint64_t)(header->team ? team->neighbours : 1)
                               : 3 * (uint64_t)SURELY_FITS;
    header->memory_budget = header->memory_budget ? header->memory_budget : room;
    header->streamed |=
        opr_opens_coarsely(header) ||
        (header->read && bytes > (header->sequential ? room : header->memory_budget / 3));
    return OPR_OK;
}

static opr_status resolve(opr_volume *volume, opr_error *err)
{
    opr_volume_params *header = &volume->header;
    size_t bytes = 0;
    OPR_TRY(resolve_shape(header, &bytes, err));
    OPR_TRY(opr_facts_copy(header, &volume->facts, err));
    header->facts = volume->facts;
    OPR_TRY(resolve_matrix(header, err));
    header->slope = header->slope != 0 ? header->slope : 1;
    if (!isfinite(header->slope) || !isfinite(header->intercept))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the volume's slope and intercept must be finite");
    OPR_TRY(resolve_source(header, err));
    OPR_TRY(opr_check_strides(header, err));
    OPR_TRY(opr_resolve_levels(header, volume->levels, err));
    OPR_TRY(resolve_streaming(header, &volume->team, err));
    header->team = header->team ? &volume->team : NULL;
    if (header->streamed && header->read)
        OPR_TRY(opr_chunk_cache_create(header, &volume->chunks, err));
    if (opr_opens_coarsely(header))
        OPR_TRY(opr_create_summary(volume, err));
    if (!header->voxels || header->borrow)
        return OPR_OK;
    volume->copy = opr_allocate_large(bytes);
    if (!volume->copy)
        return opr_fail_memory(err, bytes, "the voxels");
    opr_gather_all(header, volume->copy);
    header->voxels = volume->copy;
    memcpy(volume->given_strides, header->strides, sizeof header->strides);
    memset(header->strides, 0, sizeof header->strides);
    return OPR_OK;
}

// Callers copy a header to make another volume, which may outlive this one or have other channels.
static void show_header(opr_volume *volume)
{
    volume->shown_header = volume->header;
    volume->shown_header.facts = NULL;
    volume->shown_header.levels = NULL;
    volume->shown_header.level_count = 0;
    volume->shown_header.concurrent = false;
}

opr_status opr_volume_create(const opr_volume_params *params, opr_volume **out, opr_error *err)
{
    if (!out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_volume_create: `out` is NULL");
    *out = NULL;
    opr_volume_params header;
    OPR_TRY(OPR_STRUCT_IN(opr_volume_params, &header, params, err));
    opr_volume *volume = calloc(1, sizeof *volume);
    if (!volume)
        return opr_fail_memory(err, sizeof *volume, "a volume");
    volume->header = header;
    const opr_status status = resolve(volume, err);
    if (status != OPR_OK) {
        opr_chunk_cache_destroy(volume->chunks);
        free(volume->facts);
        free(volume);
        return status;
    }
    show_header(volume);
    volume->serial = opr_next_serial();
    // Calls of a reader that cannot overlap may each use all cores.
    opr_background_init(&volume->background, volume,
                        volume->header.concurrent || !volume->header.streamed);
    pthread_mutex_init(&volume->lock, NULL);
    volume->reading = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    *out = volume;
    return OPR_OK;
}

void opr_volume_destroy(opr_volume **volume)
{
    if (!volume || !*volume)
        return;
    opr_volume_forget_grids(*volume);
    for (opr_volume *self = *volume, *summary = NULL; self; self = summary) {
        summary = self->summary;
        if (self->header.release)
            self->header.release(self->header.user);
        opr_chunk_cache_destroy(self->chunks);
        pthread_mutex_destroy(&self->lock);
        pthread_mutex_destroy(&self->reading);
        free(self->copy);
        free(self->edits);
        free(self->facts);
        free(self);
    }
    *volume = NULL;
}
