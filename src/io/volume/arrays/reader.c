#include "io/volume/arrays/reader.h"

enum { SLAB_BYTES = 32 << 20 };

// In slabs of whole chunks, so that progress shows and none is decoded twice.
opr_status opr_array_read(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    opr_array_reader *self = user;
    const opr_array *array = &self->array;
    const int64_t origin[] = {region->origin[0], region->origin[1], region->origin[2],
                              region->channel,   region->frame,     0};
    const int64_t size[] = {region->size[0], region->size[1], region->size[2], 1, 1, 1};
    int64_t start[OPR_MAX_RANK + 1] = {0}, count[OPR_MAX_RANK + 1] = {0};
    int along = OPR_MAX_RANK; // a spare place, for an array without z
    for (int i = 0; i < array->rank; i++) {
        const size_t axis = strcspn("xyzct", (char[]){self->letters[i], '\0'});
        start[i] = self->start[i] + origin[axis];
        count[i] = size[axis];
        along = axis == 2 ? i : along;
    }
    const int64_t slice = size[0] * size[1] * (int64_t)opr_type_size(array->type);
    const int64_t chunk = along < OPR_MAX_RANK ? array->chunk[along] : 1;
    const int64_t step = (SLAB_BYTES / slice / chunk + 1) * chunk;
    for (int64_t z = 0; z < size[2]; z += count[along], start[along] += count[along]) {
        count[along] =
            (int64_t)opr_min((uint64_t)(step - start[along] % step), (uint64_t)(size[2] - z));
        opr_stores_lock();
        const opr_status status = self->store.kind->read(&self->store, array, start, count, false,
                                                         (char *)voxels + z * slice, err);
        opr_stores_unlock();
        OPR_TRY(status);
        OPR_TRY(opr_advance(&self->progress, (uint64_t)(z + count[along]), (uint64_t)size[2], err));
    }
    return OPR_OK;
}

void opr_array_release(void *user)
{
    opr_array_reader *self = user;
    opr_stores_lock();
    opr_store_close(&self->store);
    opr_stores_unlock();
    free(self);
}
