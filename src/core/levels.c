#include "core/levels.h"

#include "base/common.h"
#include "base/level.h"

#include <math.h>

enum {
    MOST_EXACT_BYTES = 512 << 20,  // of a pyramid's time point that is read whole on opening
    MOST_SUMMARY_BYTES = 48 << 20, // of one channel
    SUMMARY_SHARE = 16,            // of the budget, for all channels
};

static opr_status resolve_level(const opr_volume_params *header, int index, opr_level *level,
                                opr_error *err)
{
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = level->size[axis], finest = header->size[axis];
        if (size < 1 || size > finest || (index == 0 && size != finest))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "level %d has a wrong size along %c; level 0 must have the volume's, "
                            "and no other may be larger",
                            index, "xyz"[axis]);
        if (index == 0 || level->scale[axis] == 0) {
            level->scale[axis] = (double)finest / (double)size;
            level->shift[axis] = 0;
        }
        if (!(level->scale[axis] > 0.5 && level->scale[axis] <= 0x1p30) ||
            !(fabs(level->shift[axis]) <= 0x1p30) || level->chunk[axis] < 0)
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "level %d has a wrong scale, shift or chunk along %c", index,
                            "xyz"[axis]);
    }
    return OPR_OK;
}

opr_status opr_resolve_levels(opr_volume_params *header, opr_level levels[OPR_MAX_LEVELS],
                              opr_error *err)
{
    const int count = header->level_count;
    if (count < 0 || count > OPR_MAX_LEVELS || (count && (!header->levels || !header->read)))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "a pyramid needs `read`, and from 1 to %d `levels`",
                        OPR_MAX_LEVELS);
    memcpy(levels->size, header->size, sizeof header->size);
    if (count)
        memcpy(levels, header->levels, (size_t)count * sizeof *levels);
    header->levels = levels;
    header->level_count = count ? count : 1;
    for (int i = 0; i < header->level_count; i++)
        OPR_TRY(resolve_level(header, i, &levels[i], err));
    return OPR_OK;
}

const opr_level *opr_volume_level(const opr_volume *volume, int level)
{
    return volume && level >= 0 && level < volume->header.level_count ? &volume->levels[level]
                                                                      : NULL;
}

int opr_volume_summary_level(const opr_volume *volume)
{
    return volume ? volume->summary_level : 0;
}

// ---- The summary ----

bool opr_opens_coarsely(const opr_volume_params *header)
{
    const uint64_t bytes = opr_grid_bytes(header) * (uint64_t)opr_kept_channels(header);
    return header->level_count > 1 &&
           (bytes > MOST_EXACT_BYTES || bytes > header->memory_budget / 3);
}

static opr_status read_summary(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const opr_volume *pyramid = user;
    opr_region own = *region;
    own.level = pyramid->summary_level;
    return opr_volume_read(pyramid, &own, voxels, err);
}

// If even the coarsest level is too large, the summary is streamed in its turn.
opr_status opr_create_summary(opr_volume *volume, opr_error *err)
{
    opr_volume_params header = volume->header;
    const uint64_t share =
        header.memory_budget / SUMMARY_SHARE / (uint64_t)opr_kept_channels(&header);
    const uint64_t most = share < MOST_SUMMARY_BYTES ? share : MOST_SUMMARY_BYTES;
    const opr_level *level = volume->levels + 1;
    while (level + 1 < volume->levels + header.level_count &&
           opr_box_bytes(&header, level->size) > most)
        level++;
    volume->summary_level = (int)(level - volume->levels);

    memcpy(header.index_to_lps,
           opr_matrix_multiply(opr_matrix_of(header.index_to_lps),
                               opr_level_to_finest(level->scale, level->shift))
               .m,
           sizeof header.index_to_lps);
    memcpy(header.size, level->size, sizeof header.size);
    header.streamed = opr_box_bytes(&header, level->size) > share;
    header.level_count = 0;
    header.team = NULL;
    header.read = read_summary;
    header.release = NULL;
    header.user = volume;
    return opr_volume_create(&header, &volume->summary, err);
}

// ---- Choosing ----

double opr_level_voxel_mm(const opr_volume *volume, int level)
{
    const double *scale = volume->levels[level].scale;
    double longest = 0;
    for (int axis = 0; axis < 3; axis++)
        if (scale[axis] > 1.01 && volume->header.size[axis] > 1)
            longest = fmax(longest, scale[axis] * volume->header.spacing_mm[axis]);
    return longest;
}

int opr_level_for_pixel(const opr_volume *volume, double pixel_mm)
{
    int level = 0;
    while (level + 1 < volume->header.level_count &&
           opr_level_voxel_mm(volume, level + 1) <= pixel_mm * (1 + 1e-6))
        level++;
    return level;
}

// A read from a file costs as much as copying some 4 KiB, so one that spans many whole rows is
// cheaper than one for a part of each. But rays then need room for all slices under a brick.
static bool takes_whole_rows(const opr_volume_params *header, const int64_t size[3],
                             uint64_t capacity)
{
    enum { MOST_ROW_BYTES = 8 << 10, LEAST_SLICES = 96 };
    return opr_box_bytes(header, (int64_t[]){size[0], 1, 1}) <= MOST_ROW_BYTES &&
           opr_box_bytes(header, (int64_t[]){size[0], size[1], LEAST_SLICES}) <= capacity;
}

// Each read has a fixed cost, so small chunks are taken several at a time. Files of rows are read
// in long ones, and a compressed stream in whole slices. A team's member should read little beyond
// its slab.
void opr_choose_chunk(const opr_volume_params *header, int level, uint64_t capacity,
                      int64_t shape[3])
{
    enum { LEAST_BYTES = 64 << 10, SLAB_BYTES = 16 << 20, LEAST_COUNT = 64 };
    const opr_level *own = &header->levels[level];
    const bool is_stated = own->chunk[0] && own->chunk[1] && own->chunk[2];
    const int whole_axes = header->sequential ? 2 : takes_whole_rows(header, own->size, capacity);
    const int64_t bias[3] = {is_stated ? 1 : 16, !is_stated && whole_axes ? 4 : 1, 1};
    uint64_t wanted = is_stated ? LEAST_BYTES : header->sequential ? SLAB_BYTES : 16 * LEAST_BYTES;
    wanted = wanted < capacity / LEAST_COUNT ? wanted : capacity / LEAST_COUNT;
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = is_stated ? own->chunk[axis] : axis < whole_axes ? INT32_MAX : 1;
    const int64_t deepest = header->team ? own->size[2] / header->team->size / 8 : INT64_MAX;
    for (;;) {
        int shortest = -1;
        for (int axis = 0; axis < 3; axis++)
            if (shape[axis] >= own->size[axis])
                shape[axis] = own->size[axis];
            else if ((axis < 2 || 2 * shape[2] <= deepest) &&
                     (shortest < 0 || shape[axis] * bias[shortest] < shape[shortest] * bias[axis]))
                shortest = axis;
        if (shortest < 0 || 2 * opr_box_bytes(header, shape) > wanted)
            return;
        shape[shortest] *= 2;
    }
}
