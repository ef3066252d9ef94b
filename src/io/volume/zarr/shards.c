#include "io/volume/zarr/shards.h"

enum { LEAST_KEPT = 4, MOST_KEPT = 256, KEPT_BYTES = 16 << 20 };

typedef struct kept_index {
    uint64_t shard, stamp;
    char *entries; // NULL in a free slot
} kept_index;

struct opr_zarr_indices {
    pthread_mutex_t lock;
    size_t count, oldest;
    kept_index kept[];
};

opr_status opr_zarr_indices_create(const opr_zarr_array *array, opr_zarr_indices **out,
                                   opr_error *err)
{
    const size_t count = opr_min(LEAST_KEPT + KEPT_BYTES / array->index_bytes, MOST_KEPT);
    const size_t bytes = sizeof **out + count * sizeof(kept_index);
    *out = calloc(1, bytes);
    if (!*out)
        return opr_fail_memory(err, bytes, "the indices of shards");
    (*out)->count = count;
    pthread_mutex_init(&(*out)->lock, NULL);
    return OPR_OK;
}

void opr_zarr_indices_destroy(opr_zarr_indices **self)
{
    if (!*self)
        return;
    for (size_t i = 0; i < (*self)->count; i++)
        free((*self)->kept[i].entries);
    pthread_mutex_destroy(&(*self)->lock);
    free(*self);
    *self = NULL;
}

// The caller holds the lock.
static kept_index *find_kept(opr_zarr_indices *self, uint64_t shard)
{
    for (kept_index *kept = self->kept; kept < self->kept + self->count; kept++)
        if (kept->shard == shard && kept->entries)
            return kept;
    return NULL;
}

// A shard that has been written to since its index was read has another stamp.
static bool recall(opr_zarr_indices *self, uint64_t shard, uint64_t stamp, size_t offset,
                   char entry[OPR_ZARR_ENTRY_BYTES])
{
    pthread_mutex_lock(&self->lock);
    const kept_index *kept = find_kept(self, shard);
    const bool found = kept && kept->stamp == stamp;
    if (found)
        memcpy(entry, kept->entries + offset, OPR_ZARR_ENTRY_BYTES);
    pthread_mutex_unlock(&self->lock);
    return found;
}

// Takes the entries over.
static void keep(opr_zarr_indices *self, kept_index index)
{
    pthread_mutex_lock(&self->lock);
    kept_index *slot = find_kept(self, index.shard);
    slot = slot ? slot : &self->kept[self->oldest++ % self->count];
    char *replaced = slot->entries;
    *slot = index;
    pthread_mutex_unlock(&self->lock);
    free(replaced);
}

static size_t stored_index_bytes(const opr_zarr_array *array)
{
    return array->index_bytes + (array->index_codecs.outer_crc ? OPR_ZARR_CRC_BYTES : 0);
}

static opr_status load_index(const opr_zarr_array *array, const char *path, opr_zarr_file *file,
                             char **entries, opr_error *err)
{
    const size_t size = stored_index_bytes(array);
    OPR_TRY(opr_zarr_file_enter(file, path, err));
    if (size > file->size)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is too short for the index of a shard" OPR_AGAIN);
    *entries = malloc(size);
    if (!*entries)
        return opr_fail_memory(err, size, "the index of a shard");
    opr_status status =
        opr_zarr_file_read(file, array->index_first ? 0 : file->size - size, *entries, size, err);
    if (status == OPR_OK && array->index_codecs.outer_crc)
        status = opr_zarr_check_crc(*entries, array->index_bytes, err);
    if (status != OPR_OK)
        free(*entries);
    return status;
}

opr_status opr_zarr_find_in_shard(opr_zarr_indices *self, const opr_zarr_array *array,
                                  const int64_t *corner, const char *path, opr_zarr_file *file,
                                  opr_zarr_extent *at, opr_error *err)
{
    uint64_t shard = 0;
    size_t offset = 0;
    for (int i = 0; i < array->rank; i++) {
        const int64_t side = array->file_shape[i];
        shard = shard * (uint64_t)((array->shape[i] - 1) / side + 1) + (uint64_t)(corner[i] / side);
        offset += (size_t)(corner[i] % side / array->chunk[i] * array->index_stride[i]) *
                  OPR_ZARR_ENTRY_BYTES;
    }
    char entry[OPR_ZARR_ENTRY_BYTES];
    if (!recall(self, shard, file->stamp, offset, entry)) {
        char *entries = NULL;
        OPR_TRY(load_index(array, path, file, &entries, err));
        memcpy(entry, entries + offset, sizeof entry);
        keep(self, (kept_index){shard, file->stamp, entries});
    }
    const bool big_endian = array->index_codecs.big_endian;
    *at = (opr_zarr_extent){opr_unpack(entry, 8, big_endian), opr_unpack(entry + 8, 8, big_endian)};
    const uint64_t index = stored_index_bytes(array), start = array->index_first ? index : 0;
    const uint64_t end = file->size - index + start;
    if (opr_zarr_is_written(*at) &&
        (at->offset < start || at->offset > end || at->size > end - at->offset))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is cut short or corrupt (its index points outside it)" OPR_AGAIN);
    return OPR_OK;
}
