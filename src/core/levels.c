#include "core/levels.h"

#include "base/common.h"

#include <math.h>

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
