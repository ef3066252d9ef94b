#include "core/update.h"

#include "base/common.h"
#include "core/grid_cache.h"
#include "core/strides.h"

#include <stdlib.h>

enum { KEPT_EDITS = 256 }; // in a ring

typedef struct opr_edit {
    uint64_t serial; // before it
    opr_region region;
} opr_edit;

static opr_status check_source(const opr_volume *volume, const void *voxels, opr_error *err)
{
    if (!volume)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the volume to update is NULL");
    if (voxels && volume->header.read)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "this volume gets its voxels from a reader; update it with NULL");
    if (!voxels && volume->copy)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "this volume has its own copy of the voxels, and cannot see yours change; "
                        "pass them, or create it with `borrow`");
    return OPR_OK;
}

opr_status opr_volume_update(opr_volume *volume, const void *voxels, opr_error *err)
{
    OPR_TRY(check_source(volume, voxels, err));
    opr_volume_forget_grids(volume);
    if (volume->copy) {
        opr_volume_params given = volume->header;
        given.voxels = voxels;
        if (voxels != volume->copy)
            memcpy(given.strides, volume->given_strides, sizeof given.strides);
        opr_gather_all(&given, volume->copy);
    } else if (voxels) {
        volume->header.voxels = volume->shown_header.voxels = voxels;
    }
    volume->edit_count = 0;
    volume->serial = opr_next_serial();
    return OPR_OK;
}

static void copy_region_in(opr_volume *volume, const opr_region *region, const char *from)
{
    int64_t strides[5];
    opr_strides_of(&volume->header, strides);
    char *first = (char *)(uintptr_t)opr_address_of(&volume->header, region);
    const size_t row_bytes = (size_t)(region->size[0] * strides[0]);
    for (int64_t z = 0; z < region->size[2]; z++)
        for (int64_t y = 0; y < region->size[1]; y++, from += row_bytes)
            memmove(first + y * strides[1] + z * strides[2], from, row_bytes);
}

opr_status opr_volume_update_region(opr_volume *volume, const opr_region *region,
                                    const void *voxels, opr_error *err)
{
    OPR_TRY(check_source(volume, voxels, err));
    OPR_TRY(opr_volume_check_region(volume, region, err));
    if (voxels && !volume->copy)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "this volume borrows its voxels; change them in place, and pass NULL");
    if (!volume->edits)
        volume->edits = malloc(KEPT_EDITS * sizeof *volume->edits);
    if (!volume->edits)
        return opr_fail_memory(err, KEPT_EDITS * sizeof *volume->edits, "a volume's changes");
    opr_volume_forget_grids(volume);
    if (voxels)
        copy_region_in(volume, region, voxels);
    volume->edits[volume->edit_count++ % KEPT_EDITS] = (opr_edit){volume->serial, *region};
    volume->serial = opr_next_serial();
    return OPR_OK;
}

static opr_region around_both(opr_region a, const opr_region *b)
{
    for (int axis = 0; axis < 3; axis++) {
        const int64_t end = a.origin[axis] + a.size[axis], other = b->origin[axis] + b->size[axis];
        a.origin[axis] = a.origin[axis] < b->origin[axis] ? a.origin[axis] : b->origin[axis];
        a.size[axis] = (end > other ? end : other) - a.origin[axis];
    }
    return a;
}

static int64_t voxels_in(opr_region region)
{
    return region.size[0] * region.size[1] * region.size[2];
}

// Merges it with the region that grows least, if the list is full or that adds nothing.
static int add_change(opr_region list[OPR_MAX_CHANGES], int count, const opr_region *added)
{
    int best = 0;
    int64_t least = INT64_MAX;
    for (int i = 0; i < count; i++) {
        const int64_t growth = voxels_in(around_both(list[i], added)) - voxels_in(list[i]);
        best = growth < least ? i : best;
        least = growth < least ? growth : least;
    }
    if (count < OPR_MAX_CHANGES && least > voxels_in(*added))
        list[count++] = *added;
    else
        list[best] = around_both(list[best], added);
    return count;
}

int opr_volume_changes_since(const opr_volume *volume, uint64_t serial, int channel, int frame,
                             opr_region out[OPR_MAX_CHANGES])
{
    int count = 0;
    for (size_t age = 1; age <= volume->edit_count && age <= KEPT_EDITS; age++) {
        const opr_edit *edit = &volume->edits[(volume->edit_count - age) % KEPT_EDITS];
        if (edit->serial < serial) // serials only rise
            break;
        if (edit->region.frame == frame && (edit->region.channel == channel || channel < 0))
            count = add_change(out, count, &edit->region);
        if (edit->serial == serial)
            return count;
    }
    return -1;
}
