#include "io/volume/zarr/write/source.h"

#include "base/memory.h"
#include "io/common/input.h"
#include "io/common/tasks.h"

#include <errno.h>
#include <unistd.h>

enum { AMPLE_BYTES = 128 << 20 }; // larger reads would be no faster

// As a stream does, or a store whose chunks are planes, which every box would decode again.
static bool wants_whole_slices(const opr_volume *volume)
{
    const int64_t *chunk = opr_volume_level(volume, 0)->chunk;
    return opr_volume_header(volume)->sequential ||
           (chunk[0] * chunk[1] > 256 * 256 && chunk[2] < OPR_ZARR_CHUNK_SIDE);
}

opr_status opr_zarr_source_open(opr_zarr_source *self, const opr_volume *volume,
                                const opr_zarr_plan *plan, const opr_zarr_draft *draft,
                                const opr_progress *waiting, opr_error *err)
{
    *self = (opr_zarr_source){.volume = volume, .plan = plan, .waiting = waiting};
    const int64_t *size = plan->levels->size, *chunk = plan->levels->chunk;
    const size_t room = plan->source_bytes / plan->item;
    const size_t ample = opr_min(room, AMPLE_BYTES / plan->item);
    const size_t slice = (size_t)(size[0] * size[1]), slab = slice * (size_t)chunk[2];
    const bool by_slices = wants_whole_slices(volume);
    self->capacity = plan->batch * opr_box_voxels(chunk);
    if (slab <= (by_slices ? room : ample)) {
        self->depth =
            opr_zarr_lesser(chunk[2] * (int64_t)(slab < ample ? ample / slab : 1), size[2]);
        self->capacity = slice * (size_t)self->depth;
    } else if (by_slices) {
        const size_t least = slice <= room ? slice : (size_t)size[0];
        self->capacity = self->capacity > ample ? self->capacity : ample;
        self->capacity = self->capacity > least ? self->capacity : least;
        OPR_TRY(opr_zarr_draft_add_scratch(draft, &self->scratch, err));
    }
    self->voxels = opr_allocate_large(self->capacity * plan->item);
    return self->voxels ? OPR_OK : opr_fail_memory(err, self->capacity * plan->item, "the voxels");
}

void opr_zarr_source_close(opr_zarr_source *self)
{
    free(self->voxels);
    opr_draft_release(&self->scratch);
}

static bool contains(const opr_region *outer, const opr_region *inner)
{
    bool inside = outer->channel == inner->channel && outer->frame == inner->frame;
    for (int axis = 0; axis < 3; axis++)
        inside &=
            inner->origin[axis] >= outer->origin[axis] &&
            inner->origin[axis] + inner->size[axis] <= outer->origin[axis] + outer->size[axis];
    return inside;
}

// Where a row of `inner` starts among the packed voxels of `outer`.
static size_t row_within(const opr_region *outer, const opr_region *inner, int64_t y, int64_t z)
{
    const int64_t *from = outer->origin, *at = inner->origin;
    return (size_t)(((at[2] + z - from[2]) * outer->size[1] + at[1] + y - from[1]) *
                        outer->size[0] +
                    at[0] - from[0]);
}

static opr_region slab_from(const opr_zarr_source *self, const opr_region *box, int64_t depth)
{
    const int64_t *size = self->plan->levels->size, z = box->origin[2];
    return (opr_region){{0, 0, z},
                        {size[0], size[1], opr_zarr_lesser(depth, size[2] - z)},
                        box->channel,
                        box->frame,
                        0};
}

// Reads as many whole slices at a time as fit, or else as many rows.
static opr_status copy_to_scratch(opr_zarr_source *self, opr_error *err)
{
    const opr_region *slab = &self->copied;
    const int64_t rows = (int64_t)self->capacity / slab->size[0], height = slab->size[1];
    const int64_t shape[] = {slab->size[0], opr_zarr_lesser(rows, height),
                             rows > height ? rows / height : 1};
    if (lseek(self->scratch.descriptor, 0, SEEK_SET) != 0)
        return opr_fail_writing(self->scratch.name, errno, err);
    for (size_t i = 0; i < opr_tile_count(slab, shape); i++) {
        const opr_region part = opr_tile_at(slab, shape, i);
        OPR_TRY(opr_advance(self->waiting, 0, 1, err));
        OPR_TRY(opr_volume_read(self->volume, &part, self->voxels, err));
        OPR_TRY(opr_draft_append(&self->scratch, self->voxels,
                                 opr_box_voxels(part.size) * self->plan->item, err));
    }
    return OPR_OK;
}

static opr_status read_scratch_slice(const void *user, size_t z, void *unused, opr_error *err)
{
    (void)unused;
    const opr_zarr_source *self = user;
    const opr_region *box = &self->held;
    const size_t item = self->plan->item, row = (size_t)box->size[0] * item;
    const opr_file file = {.descriptor = self->scratch.descriptor};
    char *out = self->voxels + z * (size_t)box->size[1] * row;
    for (int64_t y = 0; y < box->size[1]; y++, out += row)
        OPR_TRY(opr_file_read(&file, row_within(&self->copied, box, y, (int64_t)z) * item, out, row,
                              err));
    return OPR_OK;
}

opr_status opr_zarr_source_hold(opr_zarr_source *self, const opr_region *box, opr_error *err)
{
    if (contains(&self->held, box))
        return OPR_OK;
    self->held = self->depth ? slab_from(self, box, self->depth) : *box;
    if (!self->scratch.name)
        return opr_volume_read(self->volume, &self->held, self->voxels, err);
    if (!contains(&self->copied, box)) {
        self->copied = slab_from(self, box, box->size[2]);
        OPR_TRY(copy_to_scratch(self, err));
    }
    const opr_tasks slices = {(size_t)box->size[2], self, .run = read_scratch_slice};
    return opr_blame(self->scratch.name, opr_tasks_run(&slices, &(opr_progress){0}, err), err);
}

void opr_zarr_source_copy(const opr_zarr_source *self, const opr_region *part, void *voxels)
{
    const size_t item = self->plan->item, row = (size_t)part->size[0] * item;
    char *out = voxels;
    for (int64_t z = 0; z < part->size[2]; z++)
        for (int64_t y = 0; y < part->size[1]; y++, out += row)
            memcpy(out, self->voxels + row_within(&self->held, part, y, z) * item, row);
}
