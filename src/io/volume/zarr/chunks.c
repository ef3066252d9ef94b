// Reading a region from the chunks that it touches.
#include "base/memory.h"
#include "io/common/tasks.h"
#include "io/volume/zarr/volume.h"

#include <inttypes.h>
#include <limits.h>

enum { PATH_BYTES = PATH_MAX + 128, FRAME = 4 };

// A thread keeps its last file open, since neighbouring chunks share a shard.
typedef struct worker {
    char path[PATH_BYTES];
    opr_zarr_file file;
    char *stored, *decoded;
    size_t stored_capacity, decoded_capacity;
} worker;

// One region to read. The arrays are indexed by x, y, z, channel and frame.
typedef struct request {
    const opr_zarr_volume *volume;
    const opr_zarr_level *level;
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
    const opr_zarr_array *array = &r->level->array;
    return (size_t)count * r->item == array->chunk_bytes && !array->codecs.inner_crc;
}

// The start of one of the overlap's slices in the caller's buffer. They count on through frames.
static char *slice_of(const request *r, const overlap *p, int64_t slice)
{
    const int64_t t = slice / p->size[2], z = slice % p->size[2];
    return p->out + (size_t)((t * r->size[2] + z) * r->size[1] * r->size[0]) * r->item;
}

static void copy_overlap(const request *r, const overlap *p, const char *chunk)
{
    const size_t pitch = (size_t)r->size[0] * r->item;
    for (int64_t slice = 0; slice < p->size[FRAME] * p->size[2]; slice++) {
        const int64_t first =
            p->first + slice / p->size[2] * r->stride[FRAME] + slice % p->size[2] * r->stride[2];
        char *row = slice_of(r, p, slice);
        for (int64_t y = 0; y < p->size[1]; y++, row += pitch)
            opr_gather(row, chunk + (size_t)(first + y * r->stride[1]) * r->item,
                       (size_t)p->size[0], (size_t)r->stride[0], r->item);
    }
}

// Writes the fill value to the first run of voxels, and copies that to the others.
static void fill_overlap(const request *r, const overlap *p)
{
    const bool rows_join = p->size[0] == r->size[0];
    const int64_t runs = rows_join ? 1 : p->size[1];
    const size_t pitch = (size_t)r->size[0] * r->item;
    const size_t bytes = (size_t)(p->size[0] * p->size[1] / runs) * r->item;
    memcpy(p->out, r->level->array.fill, r->item);
    for (size_t done = r->item; done < bytes; done *= 2)
        memcpy(p->out + done, p->out, opr_min(done, bytes - done));
    for (int64_t slice = 0; slice < p->size[FRAME] * p->size[2]; slice++) {
        char *first = slice_of(r, p, slice);
        for (int64_t run = slice == 0; run < runs; run++)
            memcpy(first + (size_t)run * pitch, p->out, bytes);
    }
}

// ---- Files and shards ----

static void name_file(const opr_zarr_level *level, const overlap *p, char path[PATH_BYTES])
{
    const opr_zarr_array *array = &level->array;
    int used =
        snprintf(path, PATH_BYTES, "%.*s%s", PATH_MAX, level->folder, array->key_prefix ? "c" : "");
    for (int i = 0; i < array->rank; i++) {
        if (i || array->key_prefix)
            path[used++] = array->separator;
        used += snprintf(path + used, (size_t)(PATH_BYTES - used), "%" PRId64,
                         p->corner[i] / array->file_shape[i]);
    }
}

static opr_status find_chunk(worker *self, const request *r, const overlap *p, const char *path,
                             opr_zarr_extent *at, opr_error *err)
{
    if (strcmp(path, self->path) != 0) {
        opr_zarr_file_close(&self->file);
        snprintf(self->path, sizeof self->path, "%s", path);
        OPR_TRY(opr_zarr_file_find(r->volume->archive, path, &self->file, err));
    }
    *at = (opr_zarr_extent){UINT64_MAX, UINT64_MAX};
    if (self->file.exists && r->level->indices)
        return opr_zarr_find_in_shard(r->level->indices, &r->level->array, p->corner, path,
                                      &self->file, at, err);
    if (self->file.exists)
        *at = (opr_zarr_extent){0, self->file.size};
    return OPR_OK;
}

// ---- Chunks ----

static opr_status decode(worker *self, const opr_zarr_array *array, opr_zarr_extent at, char *out,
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
    const opr_zarr_array *array = &r->level->array;
    opr_zarr_extent at;
    OPR_TRY(find_chunk(self, r, p, path, &at, err));
    if (!opr_zarr_is_written(at)) {
        fill_overlap(r, p);
        return OPR_OK;
    }
    OPR_TRY(opr_zarr_file_enter(&self->file, path, err));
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
    name_file(r->level, &p, path);
    return opr_blame(path + r->volume->root_size, read_chunk(scratch, r, &p, path, err), err);
}

static void clean_up(void *scratch)
{
    worker *self = scratch;
    opr_zarr_file_close(&self->file);
    free(self->stored);
    free(self->decoded);
}

static opr_status read_frames(const opr_zarr_volume *volume, const opr_region *region, int frames,
                              void *voxels, opr_error *err)
{
    const opr_zarr_level *level = &volume->stored[region->level];
    request r = {volume,
                 level,
                 voxels,
                 opr_type_size(level->array.type),
                 .origin = {[3] = region->channel, region->frame},
                 .size = {[3] = 1, frames}};
    memcpy(r.origin, region->origin, sizeof region->origin);
    memcpy(r.size, region->size, sizeof region->size);
    opr_tasks tasks = {1, &r, read_task, sizeof(worker), clean_up, level->array.chunk_bytes};
    for (int axis = 0; axis < OPR_ZARR_AXES; axis++) {
        const int dimension = volume->dimension[axis];
        const int64_t chunk = r.chunk[axis] = dimension < 0 ? 1 : level->array.chunk[dimension];
        r.stride[axis] = dimension < 0 ? 0 : level->array.stride[dimension];
        r.chunks[axis] = (r.origin[axis] + r.size[axis] - 1) / chunk - r.origin[axis] / chunk + 1;
        tasks.count *= (size_t)r.chunks[axis];
    }
    return opr_tasks_run(&tasks, &volume->progress, err);
}

// Where a chunk spans several frames, playing them would decode it again for each. So once a frame
// is wanted after the one before it, the rest of its chunks' frames are kept too.
static opr_status read_through_batch(opr_zarr_volume *self, const opr_region *region, void *voxels,
                                     opr_error *err)
{
    const opr_zarr_array *array = &self->stored->array;
    const int t = self->dimension[FRAME], frame = region->frame;
    const size_t bytes =
        (size_t)(region->size[0] * region->size[1] * region->size[2]) * opr_type_size(array->type);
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

opr_status opr_zarr_read(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    opr_zarr_volume *self = user;
    const int t = self->dimension[FRAME];
    const bool suits_batch = t >= 0 && self->stored->array.chunk[t] > 1 && region->level == 0 &&
                             !memcmp(region->size, self->levels->size, sizeof region->size);
    // A call that finds the batches in use does without them, rather than wait.
    if (!suits_batch || pthread_mutex_trylock(&self->batch_lock) != 0)
        return read_frames(self, region, 1, voxels, err);
    const opr_status status = read_through_batch(self, region, voxels, err);
    pthread_mutex_unlock(&self->batch_lock);
    return status;
}
