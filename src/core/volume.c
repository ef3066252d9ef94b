#include "core/volume.h"

#include "core/derived.h"
#include "core/memory.h"
#include "core/survey.h"
#include "util/common.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

// Beyond this, a float could no longer address a sixteenth of a voxel.
enum { MAX_AXIS_VOXELS = 1 << 20 };

typedef struct kept_grid {
    opr_grid *grid;
    int channel, frame;
} kept_grid;

enum { BRIGHTNESS = OPR_MAX_INSTANCES, KEPT_GRIDS };

struct opr_volume {
    opr_volume_params header;
    opr_team team;
    uint64_t serial;
    void *copy; // of the caller's voxels, unless borrowed

    pthread_mutex_t reading; // guards the reader and `ahead`; whoever needs both takes it second
    pthread_mutex_t lock;    // guards `kept`
    kept_grid kept[KEPT_GRIDS], ahead[KEPT_GRIDS]; // by channel, wrapping around
};

uint64_t opr_next_serial(void)
{
    static atomic_uint_least64_t last;
    return atomic_fetch_add(&last, 1) + 1;
}

uint64_t opr_volume_serial(const opr_volume *volume)
{
    return volume->serial;
}

static size_t grid_bytes(const opr_volume_params *header)
{
    return (size_t)(header->size[0] * header->size[1] * header->size[2]) *
           opr_type_size(header->type);
}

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
    if (__builtin_mul_overflow(grid_bytes(header), grids, bytes) || *bytes > PTRDIFF_MAX)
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
        spacing[axis] = hypot(hypot(m[4 * axis], m[4 * axis + 1]), m[4 * axis + 2]);
    const double determinant = m[0] * (m[5] * m[10] - m[6] * m[9]) -
                               m[4] * (m[1] * m[10] - m[2] * m[9]) +
                               m[8] * (m[1] * m[6] - m[2] * m[5]);
    if (!(fabs(determinant) > 1e-6 * spacing[0] * spacing[1] * spacing[2]))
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
    const uint64_t bytes = (uint64_t)grid_bytes(header) * (uint64_t)opr_kept_channels(header);
    const bool asks = header->streamed || (header->read && bytes > SURELY_FITS);
    const uint64_t room = asks ? opr_host_room() / (uint64_t)(header->team ? team->neighbours : 1)
                               : 3 * (uint64_t)SURELY_FITS;
    header->memory_budget = header->memory_budget ? header->memory_budget : room;
    header->streamed |=
        header->read && bytes > (header->sequential ? room : header->memory_budget / 3);
    return OPR_OK;
}

opr_status opr_volume_create(const opr_volume_params *params, opr_volume **out, opr_error *err)
{
    if (!out)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_volume_create: `out` is NULL");
    *out = NULL;
    opr_volume_params header;
    size_t bytes = 0;
    OPR_TRY(OPR_STRUCT_IN(opr_volume_params, &header, params, err));
    OPR_TRY(resolve_shape(&header, &bytes, err));
    OPR_TRY(resolve_matrix(&header, err));
    header.slope = header.slope != 0 ? header.slope : 1;
    if (!isfinite(header.slope) || !isfinite(header.intercept))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the volume's slope and intercept must be finite");
    OPR_TRY(resolve_source(&header, err));
    opr_team team = {0};
    OPR_TRY(resolve_streaming(&header, &team, err));

    opr_volume *volume = calloc(1, sizeof *volume);
    if (!volume)
        return opr_fail_memory(err, sizeof *volume, "a volume");
    if (header.voxels && !header.borrow) {
        volume->copy = opr_allocate_large(bytes);
        if (!volume->copy) {
            free(volume);
            return opr_fail_memory(err, bytes, "the voxels");
        }
        header.voxels = memcpy(volume->copy, header.voxels, bytes);
    }
    volume->team = team;
    header.team = header.team ? &volume->team : NULL;
    volume->header = header;
    volume->serial = opr_next_serial();
    pthread_mutex_init(&volume->lock, NULL);
    volume->reading = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    *out = volume;
    return OPR_OK;
}

static void forget_grids(opr_volume *volume)
{
    for (int i = 0; i < KEPT_GRIDS; i++) {
        opr_grid_release(&volume->kept[i].grid);
        opr_grid_release(&volume->ahead[i].grid);
    }
}

void opr_volume_destroy(opr_volume **volume)
{
    if (!volume || !*volume)
        return;
    opr_volume *self = *volume;
    forget_grids(self);
    if (self->header.release)
        self->header.release(self->header.user);
    pthread_mutex_destroy(&self->lock);
    pthread_mutex_destroy(&self->reading);
    free(self->copy);
    free(self);
    *volume = NULL;
}

opr_status opr_volume_update(opr_volume *volume, const void *voxels, opr_error *err)
{
    if (!volume)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_volume_update: the volume is NULL");
    opr_volume_params *header = &volume->header;
    if (voxels && header->read)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "this volume gets its voxels from a reader; update it with NULL");
    if (voxels && volume->copy)
        memmove(volume->copy, voxels,
                grid_bytes(header) * (size_t)header->channels * (size_t)header->frames);
    else if (voxels)
        header->voxels = voxels;
    forget_grids(volume);
    volume->serial = opr_next_serial();
    return OPR_OK;
}

const opr_volume_params *opr_volume_header(const opr_volume *volume)
{
    return volume ? &volume->header : NULL;
}

void opr_volume_bounds(const opr_volume *volume, double low_mm[3], double high_mm[3])
{
    const double *m = volume->header.index_to_lps;
    for (int row = 0; row < 3; row++) {
        low_mm[row] = high_mm[row] = m[12 + row];
        for (int axis = 0; axis < 3; axis++) {
            const double first = -0.5 * m[4 * axis + row];
            const double last = ((double)volume->header.size[axis] - 0.5) * m[4 * axis + row];
            low_mm[row] += fmin(first, last);
            high_mm[row] += fmax(first, last);
        }
    }
}

double opr_volume_diagonal_mm(const opr_volume *volume)
{
    double low[3], high[3];
    opr_volume_bounds(volume, low, high);
    return hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
}

static opr_status check_grid_exists(const opr_volume *volume, int channel, int frame,
                                    opr_error *err)
{
    if (!volume)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the volume is NULL");
    const opr_volume_params *header = &volume->header;
    if (channel < 0 || channel >= header->channels)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "there is no channel %d; choose one from 0 to %d",
                        channel, header->channels - 1);
    if (frame < 0 || frame >= header->frames)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "there is no frame %d; choose one from 0 to %d",
                        frame, header->frames - 1);
    return OPR_OK;
}

static opr_status check_on_host(const opr_volume *volume, opr_error *err)
{
    if (volume && volume->header.memory != OPR_MEMORY_HOST)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the volume lies in device memory, where only a CUDA renderer can read it");
    return OPR_OK;
}

static const char *voxels_in_memory(const opr_volume_params *header, int channel, int frame)
{
    const size_t index = (size_t)frame * (size_t)header->channels + (size_t)channel;
    return (const char *)header->voxels + index * grid_bytes(header);
}

static opr_status read_locked(const opr_volume_params *header, const opr_region *region,
                              void *voxels, opr_error *err)
{
    if (header->read)
        return header->read(header->user, region, voxels, err);
    const int64_t *origin = region->origin;
    const size_t voxel_bytes = opr_type_size(header->type);
    const size_t row_bytes = (size_t)region->size[0] * voxel_bytes;
    const char *source = voxels_in_memory(header, region->channel, region->frame);
    char *row = voxels;
    for (int64_t z = origin[2]; z < origin[2] + region->size[2]; z++)
        for (int64_t y = origin[1]; y < origin[1] + region->size[1]; y++, row += row_bytes) {
            const int64_t first = (z * header->size[1] + y) * header->size[0] + origin[0];
            memcpy(row, source + (size_t)first * voxel_bytes, row_bytes);
        }
    return OPR_OK;
}

// To its users a volume is constant; only the locks and the grids behind them change.
static opr_volume *insides(const opr_volume *volume)
{
    return (opr_volume *)(uintptr_t)volume;
}

opr_status opr_volume_read(const opr_volume *volume, const opr_region *region, void *voxels,
                           opr_error *err)
{
    if (!region || !voxels)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_volume_read: `region` or `voxels` is NULL");
    OPR_TRY(check_grid_exists(volume, region->channel, region->frame, err));
    OPR_TRY(check_on_host(volume, err));
    if (region->level != 0)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "there is no level %d; use level 0", region->level);
    for (int axis = 0; axis < 3; axis++)
        if (region->origin[axis] < 0 || region->size[axis] < 1 ||
            region->size[axis] > volume->header.size[axis] - region->origin[axis])
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "the region is empty or leaves the volume along %c", "xyz"[axis]);
    pthread_mutex_lock(&insides(volume)->reading);
    const opr_status status = read_locked(&volume->header, region, voxels, err);
    pthread_mutex_unlock(&insides(volume)->reading);
    return status;
}

static opr_status read_grid(const opr_volume *volume, int channel, int frame, opr_grid **out,
                            opr_error *err)
{
    const opr_volume_params *header = &volume->header;
    if (header->streamed)
        return opr_survey_stream(volume, channel, frame, out, err);
    if (header->voxels && opr_type_is_native(header->type))
        return opr_grid_create(header, voxels_in_memory(header, channel, frame), NULL, out, err);

    void *voxels = opr_allocate_large(grid_bytes(header));
    if (!voxels)
        return opr_fail_memory(err, grid_bytes(header), "the voxels");
    const opr_region whole = {.size = {header->size[0], header->size[1], header->size[2]},
                              .channel = channel,
                              .frame = frame};
    const opr_status status = read_locked(header, &whole, voxels, err);
    if (status != OPR_OK) {
        free(voxels);
        return status;
    }
    return opr_grid_create(header, voxels, voxels, out, err);
}

// Empties the place unless it holds this grid already.
static bool is_kept(kept_grid *kept, int channel, int frame)
{
    if (kept->channel != channel || kept->frame != frame)
        opr_grid_release(&kept->grid);
    kept->channel = channel;
    kept->frame = frame;
    return kept->grid != NULL;
}

static opr_status keep_channel(opr_volume *self, int channel, int frame, opr_error *err)
{
    kept_grid *kept = &self->kept[channel % OPR_MAX_INSTANCES];
    kept_grid *ahead = &self->ahead[channel % OPR_MAX_INSTANCES];
    if (is_kept(kept, channel, frame))
        return OPR_OK;
    opr_status status = OPR_OK;
    pthread_mutex_lock(&self->reading);
    if (ahead->grid && ahead->channel == channel && ahead->frame == frame) {
        kept->grid = ahead->grid;
        ahead->grid = NULL;
    } else {
        status = read_grid(self, channel, frame, &kept->grid, err);
    }
    pthread_mutex_unlock(&self->reading);
    return status;
}

static opr_status read_ahead(opr_volume *self, int channel, int frame, opr_error *err)
{
    const kept_grid *kept = &self->kept[channel % OPR_MAX_INSTANCES];
    kept_grid *ahead = &self->ahead[channel % OPR_MAX_INSTANCES];
    pthread_mutex_lock(&self->lock);
    const bool is_there = kept->grid && kept->channel == channel && kept->frame == frame;
    pthread_mutex_unlock(&self->lock);
    pthread_mutex_lock(&self->reading);
    const opr_status status = is_there || is_kept(ahead, channel, frame)
                                  ? OPR_OK
                                  : read_grid(self, channel, frame, &ahead->grid, err);
    pthread_mutex_unlock(&self->reading);
    return status;
}

opr_status opr_volume_prefetch(const opr_volume *volume, int channel, int frame, opr_error *err)
{
    const bool is_rgb = channel == OPR_CHANNEL_RGB;
    OPR_TRY(check_grid_exists(volume, is_rgb ? 2 : channel, frame, err));
    OPR_TRY(check_on_host(volume, err));
    for (int i = 0; i < (is_rgb ? 3 : 1); i++)
        OPR_TRY(read_ahead(insides(volume), is_rgb ? i : channel, frame, err));
    return OPR_OK;
}

static opr_status keep_brightness(opr_volume *self, int frame, opr_error *err)
{
    kept_grid *kept = self->kept;
    if (is_kept(&kept[BRIGHTNESS], OPR_CHANNEL_RGB, frame))
        return OPR_OK;
    if (self->header.streamed)
        return opr_survey_stream(self, OPR_CHANNEL_RGB, frame, &kept[BRIGHTNESS].grid, err);
    for (int channel = 0; channel < 3; channel++)
        OPR_TRY(keep_channel(self, channel, frame, err));
    const opr_grid *const colors[3] = {kept[0].grid, kept[1].grid, kept[2].grid};
    return opr_grid_of_brightness(&self->header, colors, &kept[BRIGHTNESS].grid, err);
}

opr_status opr_volume_grid_anywhere(const opr_volume *volume, int channel, int frame,
                                    opr_grid **out, opr_error *err)
{
    const bool is_rgb = channel == OPR_CHANNEL_RGB;
    OPR_TRY(check_grid_exists(volume, is_rgb ? 2 : channel, frame, err));
    if (is_rgb)
        OPR_TRY(check_on_host(volume, err));
    opr_volume *self = insides(volume);
    pthread_mutex_lock(&self->lock);
    const opr_status status =
        is_rgb ? keep_brightness(self, frame, err) : keep_channel(self, channel, frame, err);
    if (status == OPR_OK)
        *out = opr_grid_retain(self->kept[is_rgb ? BRIGHTNESS : channel % OPR_MAX_INSTANCES].grid);
    pthread_mutex_unlock(&self->lock);
    return status;
}

opr_status opr_volume_grid(const opr_volume *volume, int channel, int frame, opr_grid **out,
                           opr_error *err)
{
    OPR_TRY(check_on_host(volume, err));
    return opr_volume_grid_anywhere(volume, channel, frame, out, err);
}

opr_status opr_volume_surveyed(const opr_volume *volume, int channel, int frame, opr_grid **out,
                               opr_error *err)
{
    OPR_TRY(opr_volume_grid(volume, channel, frame, out, err));
    pthread_mutex_lock(&insides(volume)->lock);
    const opr_status status = (*out)->survey ? OPR_OK : opr_survey_attach(*out, err);
    pthread_mutex_unlock(&insides(volume)->lock);
    if (status != OPR_OK)
        opr_grid_release(out);
    return status;
}

opr_status opr_volume_load(const opr_volume *volume, int channel, int frame, opr_error *err)
{
    opr_grid *grid = NULL;
    OPR_TRY(opr_volume_grid(volume, channel, frame, &grid, err));
    opr_grid_release(&grid);
    return OPR_OK;
}
