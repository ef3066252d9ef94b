// Reading a region from the chunks that it touches.
#include "base/memory.h"
#include "io/common/tasks.h"
#include "io/volume/zarr/array.h"

#include <inttypes.h>
#include <limits.h>

enum { PATH_BYTES = PATH_MAX + 128, FRAME = 4 };

// A thread keeps its last file open, since neighbouring chunks share a shard.
typedef struct worker {
    char path[PATH_BYTES];
    opr_zarr_file file;
    char *index, *stored, *decoded;
    size_t index_capacity, stored_capacity, decoded_capacity;
} worker;

// One region to read. The arrays are indexed by x, y, z, channel and frame.
typedef struct request {
    const opr_zarr_volume *volume;
    char *voxels;
    size_t item;
    int64_t origin[OPR_ZARR_AXES], size[OPR_ZARR_AXES];
    int64_t chunk[OPR_ZARR_AXES], stride[OPR_ZARR_AXES];
    int64_t chunks[OPR_ZARR_AXES]; // how many the region touches along each axis
} request;

// The part of one chunk that lies in the region.
typedef struct overlap {
    int64_t corner[OPR_ZARR_AXES]; // of the chunk, by the array's dimensions
    int64_t size[OPR_ZARR_AXES];
    int64_t first; // element within the chunk
    char *out;
} overlap;

static overlap find_overlap(const request *r, size_t task)
{
    overlap p = {.out = r->voxels};
    int64_t rest = (int64_t)task, pitch = (int64_t)r->item;
    for (int axis = 0; axis < OPR_ZARR_AXES; axis++) {
        const int64_t origin = r->origin[axis], chunk = r->chunk[axis];
        const int64_t corner = (origin / chunk + rest % r->chunks[axis]) * chunk;
        const int64_t low = corner > origin ? corner : origin, end = origin + r->size[axis];
        p.size[axis] = (corner + chunk < end ? corner + chunk : end) - low;
        p.first += (low - corner) * r->stride[axis];
        p.out += (low - origin) * pitch;
        if (r->volume->dimension[axis] >= 0)
            p.corner[r->volume->dimension[axis]] = corner;
        rest /= r->chunks[axis];
        pitch *= r->size[axis];
    }
    return p;
}

// Whether the whole chunk maps to contiguous bytes of the caller's buffer, so that it can be
// decoded there without a copy.
static bool fits_in_place(const request *r, const overlap *p)
{
    int64_t count = 1, pitch = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (p->size[axis] > 1 && r->stride[axis] != pitch)
            return false;
        count *= p->size[axis];
        pitch *= r->size[axis];
    }
    const opr_zarr_array *array = &r->volume->array;
    return (size_t)count * r->item == array->chunk_bytes && !array->codecs.inner_crc;
}

// Copies the overlap to the caller's buffer. If `chunk` is NULL, writes the fill value instead.
static void copy_overlap(const request *r, const overlap *p, const char *chunk)
{
    for (int64_t slice = 0; slice < p->size[FRAME] * p->size[2]; slice++)
        for (int64_t y = 0; y < p->size[1]; y++) {
            const int64_t t = slice / p->size[2], z = slice % p->size[2];
            const size_t from =
                (size_t)(p->first + t * r->stride[FRAME] + z * r->stride[2] + y * r->stride[1]);
            opr_gather(p->out +
                           (size_t)(((t * r->size[2] + z) * r->size[1] + y) * r->size[0]) * r->item,
                       chunk ? chunk + from * r->item : r->volume->array.fill, (size_t)p->size[0],
                       chunk ? (size_t)r->stride[0] : 0, r->item);
        }
}

// ---- Files and shards ----

static void name_file(const opr_zarr_volume *volume, const overlap *p, char path[PATH_BYTES])
{
    const opr_zarr_array *array = &volume->array;
    int used = snprintf(path, PATH_BYTES, "%.*s%s", PATH_MAX, volume->folder,
                        array->key_prefix ? "c" : "");
    for (int i = 0; i < array->rank; i++) {
        if (i || array->key_prefix)
            path[used++] = array->separator;
        used += snprintf(path + used, (size_t)(PATH_BYTES - used), "%" PRId64,
                         p->corner[i] / array->file_shape[i]);
    }
}

static size_t stored_index_bytes(const opr_zarr_array *array)
{
    return array->index_bytes + (array->index_codecs.outer_crc ? OPR_ZARR_CRC_BYTES : 0);
}

static opr_status load_index(worker *self, const opr_zarr_array *array, opr_error *err)
{
    const size_t size = stored_index_bytes(array);
    if (size > self->file.size)
        return OPR_FAIL(err, OPR_ERR_FORMAT, "is too short for the index of a shard" OPR_AGAIN);
    OPR_TRY(opr_reserve(&self->index, &self->index_capacity, size, 1, err));
    OPR_TRY(opr_zarr_file_read(&self->file, array->index_first ? 0 : self->file.size - size,
                               self->index, size, err));
    return array->index_codecs.outer_crc ? opr_zarr_check_crc(self->index, array->index_bytes, err)
                                         : OPR_OK;
}

static opr_status open_chunk_file(worker *self, const opr_zarr_volume *volume, const char *path,
                                  opr_error *err)
{
    if (!strcmp(path, self->path))
        return OPR_OK;
    opr_zarr_file_close(&self->file);
    snprintf(self->path, sizeof self->path, "%s", path);
    OPR_TRY(opr_zarr_file_open(volume->archive, path, &self->file, err));
    return self->file.exists && volume->array.sharded ? load_index(self, &volume->array, err)
                                                      : OPR_OK;
}

typedef struct extent {
    uint64_t offset, size; // all ones for a chunk that was never written
} extent;

static bool is_written(extent at)
{
    return at.offset != UINT64_MAX || at.size != UINT64_MAX;
}

static opr_status find_in_shard(const worker *self, const opr_zarr_array *array, const overlap *p,
                                extent *at, opr_error *err)
{
    const char *entry = self->index;
    for (int i = 0; i < array->rank; i++)
        entry += p->corner[i] % array->file_shape[i] / array->chunk[i] * array->index_stride[i] *
                 OPR_ZARR_ENTRY_BYTES;
    const bool big_endian = array->index_codecs.big_endian;
    *at = (extent){opr_unpack(entry, 8, big_endian), opr_unpack(entry + 8, 8, big_endian)};
    const uint64_t index = stored_index_bytes(array), start = array->index_first ? index : 0;
    const uint64_t end = self->file.size - index + start;
    if (is_written(*at) && (at->offset < start || at->offset > end || at->size > end - at->offset))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "is cut short or corrupt (its index points outside it)" OPR_AGAIN);
    return OPR_OK;
}

// ---- Chunks ----

static opr_status decode(worker *self, const opr_zarr_array *array, extent at, char *out,
                         opr_error *err)
{
    const opr_zarr_codecs *codecs = &array->codecs;
    if (!codecs->compressor && !codecs->outer_crc)
        return opr_zarr_file_read(&self->file, at.offset, out, at.size, err);
    OPR_TRY(opr_reserve(&self->stored, &self->stored_capacity, at.size, 1, err));
    OPR_TRY(opr_zarr_file_read(&self->file, at.offset, self->stored, at.size, err));
    return opr_zarr_decode(codecs, self->stored, at.size, out, array->chunk_bytes, err);
}

static opr_status read_chunk(worker *self, const request *r, const overlap *p, const char *path,
                             opr_error *err)
{
    const opr_zarr_array *array = &r->volume->array;
    OPR_TRY(open_chunk_file(self, r->volume, path, err));
    extent at = {0, self->file.size};
    if (self->file.exists && array->sharded)
        OPR_TRY(find_in_shard(self, array, p, &at, err));
    if (!self->file.exists || !is_written(at)) {
        copy_overlap(r, p, NULL);
        return OPR_OK;
    }
    if (!opr_zarr_can_hold(&array->codecs, at.size, array->chunk_bytes))
        return OPR_FAIL(err, OPR_ERR_FORMAT, "has %" PRIu64 " bytes for a chunk of %zu" OPR_AGAIN,
                        at.size, array->chunk_bytes);
    const bool in_place = fits_in_place(r, p);
    if (!in_place)
        OPR_TRY(opr_reserve(&self->decoded, &self->decoded_capacity,
                            array->chunk_bytes + OPR_ZARR_CRC_BYTES, 1, err));
    char *chunk = in_place ? p->out : self->decoded;
    OPR_TRY(decode(self, array, at, chunk, err));
    if (array->codecs.big_endian != OPR_HOST_BIG_ENDIAN)
        opr_swap_bytes(chunk, array->chunk_bytes / r->item, r->item);
    if (!in_place)
        copy_overlap(r, p, chunk);
    return OPR_OK;
}

static opr_status read_task(const void *user, size_t task, void *scratch, opr_error *err)
{
    const request *r = user;
    const overlap p = find_overlap(r, task);
    char path[PATH_BYTES];
    name_file(r->volume, &p, path);
    return opr_blame(path + r->volume->root_size, read_chunk(scratch, r, &p, path, err), err);
}

static void clean_up(void *scratch)
{
    worker *self = scratch;
    opr_zarr_file_close(&self->file);
    free(self->index);
    free(self->stored);
    free(self->decoded);
}

static opr_status read_frames(const opr_zarr_volume *volume, const opr_region *region, int frames,
                              void *voxels, opr_error *err)
{
    request r = {volume, voxels, opr_type_size(volume->array.type),
                 .origin = {[3] = region->channel, region->frame}, .size = {[3] = 1, frames}};
    memcpy(r.origin, region->origin, sizeof region->origin);
    memcpy(r.size, region->size, sizeof region->size);
    opr_tasks tasks = {1, &r, read_task, sizeof(worker), clean_up, volume->array.chunk_bytes};
    for (int axis = 0; axis < OPR_ZARR_AXES; axis++) {
        const int dimension = volume->dimension[axis];
        const int64_t chunk = r.chunk[axis] = dimension < 0 ? 1 : volume->array.chunk[dimension];
        r.stride[axis] = dimension < 0 ? 0 : volume->array.stride[dimension];
        r.chunks[axis] = (r.origin[axis] + r.size[axis] - 1) / chunk - r.origin[axis] / chunk + 1;
        tasks.count *= (size_t)r.chunks[axis];
    }
    return opr_tasks_run(&tasks, &volume->progress, err);
}

// Where a chunk spans several frames, playing them would decode it again for each. So once a frame
// is wanted after the one before it, the rest of its chunks' frames are kept too.
opr_status opr_zarr_read(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    opr_zarr_volume *self = user;
    const opr_zarr_array *array = &self->array;
    const int t = self->dimension[FRAME], frame = region->frame;
    size_t bytes = opr_type_size(array->type);
    bool is_whole = t >= 0 && array->chunk[t] > 1;
    for (int axis = 0; axis < 3; axis++) {
        is_whole &=
            self->dimension[axis] < 0 || region->size[axis] == array->shape[self->dimension[axis]];
        bytes *= (size_t)region->size[axis];
    }
    if (!is_whole)
        return read_frames(self, region, 1, voxels, err);

    opr_zarr_batch *batch = &self->batches[region->channel % OPR_MAX_INSTANCES];
    const bool follows = frame == batch->first_frame + batch->frames && batch->frames;
    if (!batch->voxels || batch->channel != region->channel || frame < batch->first_frame ||
        frame >= batch->first_frame + batch->frames) {
        const uint64_t left = opr_min((uint64_t)(array->chunk[t] - frame % array->chunk[t]),
                                      (uint64_t)(array->shape[t] - frame));
        const uint64_t frames = follows ? opr_min(left, opr_host_room() / 16 / bytes) : 1;
        free(batch->voxels);
        *batch =
            (opr_zarr_batch){frames > 1 ? malloc(frames * bytes) : NULL, region->channel, frame, 1};
        if (!batch->voxels)
            return read_frames(self, region, 1, voxels, err);
        batch->frames = 0;
        OPR_TRY(read_frames(self, region, (int)frames, batch->voxels, err));
        batch->frames = (int)frames;
    }
    memcpy(voxels, batch->voxels + (size_t)(frame - batch->first_frame) * bytes, bytes);
    return OPR_OK;
}
