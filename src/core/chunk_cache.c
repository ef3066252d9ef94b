#include "core/chunk_cache.h"

#include "base/common.h"
#include "base/memory.h"
#include "core/levels.h"

enum { BUCKETS = 1 << 14, MOST_QUEUED = 1024 };
static const uint64_t most_bytes = 4ULL << 30;

typedef enum chunk_state { QUEUED, LOADING, LOADED } chunk_state;

typedef struct chunk {
    opr_region region;
    chunk_state state;
    int users;
    char *voxels; // of a chunk that has one value throughout, only its first row
    size_t bytes;
    bool is_uniform;
    struct chunk *next_in_bucket, *older, *newer; // the last two are for those that are loaded
} chunk;

struct opr_chunk_cache {
    pthread_mutex_t lock;
    pthread_cond_t changed; // a chunk has been loaded, let go or given up
    uint64_t capacity, bytes;
    int queued, short_of_room; // chunks, and threads
    int64_t shapes[OPR_MAX_LEVELS][3];
    chunk ring; // its newer neighbour is the oldest
    chunk *buckets[BUCKETS];
};

// Going back in a compressed stream costs so much that only the free memory limits its cache.
opr_status opr_chunk_cache_create(const opr_volume_params *header, opr_chunk_cache **out,
                                  opr_error *err)
{
    opr_chunk_cache *self = *out = calloc(1, sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "a volume");
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    const uint64_t sharers = header->team ? (uint64_t)header->team->neighbours : 1;
    self->capacity = (header->sequential ? opr_host_room() / sharers : header->memory_budget) / 4;
    if (!header->sequential && self->capacity > most_bytes)
        self->capacity = most_bytes;
    self->ring.older = self->ring.newer = &self->ring;
    for (int level = 0; level < header->level_count; level++)
        opr_choose_chunk(header, level, self->capacity, self->shapes[level]);
    return OPR_OK;
}

// ---- The table. Its lock is held. ----

// Where a chunk is linked, or would be.
static chunk **link_of(opr_chunk_cache *self, const opr_region *region)
{
    const int64_t parts[] = {region->origin[0], region->origin[1], region->origin[2],
                             region->channel,   region->frame,     region->level};
    uint64_t hash = 0;
    for (size_t i = 0; i < OPR_COUNT(parts); i++)
        hash = ((hash ^ hash >> 29) + (uint64_t)parts[i]) * 0x9e3779b97f4a7c15;
    chunk **link = &self->buckets[(hash >> 40) % BUCKETS];
    for (; *link; link = &(*link)->next_in_bucket) {
        const opr_region *own = &(*link)->region;
        if (!memcmp(own->origin, region->origin, sizeof own->origin) &&
            own->channel == region->channel && own->frame == region->frame &&
            own->level == region->level)
            break;
    }
    return link;
}

static chunk *add(opr_chunk_cache *self, const opr_region *region)
{
    chunk *added = *link_of(self, region) = calloc(1, sizeof *added);
    if (added)
        *added = (chunk){*region, QUEUED, .older = added, .newer = added};
    self->queued += added != NULL;
    return added;
}

static void leave_ring(chunk *one)
{
    one->older->newer = one->newer;
    one->newer->older = one->older;
}

static void make_newest(opr_chunk_cache *self, chunk *one)
{
    leave_ring(one);
    one->older = self->ring.older;
    one->newer = &self->ring;
    one->older->newer = self->ring.older = one;
}

static void discard(opr_chunk_cache *self, chunk *one)
{
    *link_of(self, &one->region) = one->next_in_bucket;
    leave_ring(one);
    self->bytes -= one->bytes;
    self->queued -= one->state == QUEUED;
    free(one->voxels);
    free(one);
}

// Waits while all the room is in use. A thread uses one chunk at a time, so that ends.
static void take_room(opr_chunk_cache *self, chunk *one, size_t bytes)
{
    while (self->bytes + bytes > self->capacity) {
        chunk *oldest = self->ring.newer;
        while (oldest != &self->ring && oldest->users)
            oldest = oldest->newer;
        if (oldest != &self->ring) {
            discard(self, oldest);
            continue;
        }
        self->short_of_room++;
        pthread_cond_wait(&self->changed, &self->lock);
        self->short_of_room--;
    }
    self->bytes += one->bytes = bytes;
}

void opr_chunk_cache_clear(opr_chunk_cache *self)
{
    for (size_t i = 0; self && i < BUCKETS; i++)
        for (chunk *one = self->buckets[i], *next = NULL; one; one = next) {
            next = one->next_in_bucket;
            discard(self, one);
        }
}

void opr_chunk_cache_destroy(opr_chunk_cache *self)
{
    opr_chunk_cache_clear(self);
    free(self);
}

// ---- Loading ----

static opr_status decode(const opr_volume *volume, chunk *one, size_t *kept, opr_error *err)
{
    const size_t width = opr_type_size(volume->header.type);
    *kept = opr_box_bytes(&volume->header, one->region.size);
    if (!(one->voxels = malloc(*kept)))
        return opr_fail_memory(err, *kept, "the voxels");
    OPR_TRY(opr_volume_read(volume, &one->region, one->voxels, err));
    const size_t row_bytes = (size_t)one->region.size[0] * width;
    char *row = memcmp(one->voxels, one->voxels + width, *kept - width) ? NULL : malloc(row_bytes);
    if (row) {
        memcpy(row, one->voxels, row_bytes);
        free(one->voxels);
        one->voxels = row;
        one->is_uniform = true;
        *kept = row_bytes;
    }
    return OPR_OK;
}

// The lock is let go meanwhile.
static opr_status load(const opr_volume *volume, chunk *one, opr_error *err)
{
    opr_chunk_cache *self = volume->chunks;
    size_t kept = 0;
    one->state = LOADING;
    self->queued--;
    take_room(self, one, sizeof *one + opr_box_bytes(&volume->header, one->region.size));
    pthread_mutex_unlock(&self->lock);
    const opr_status status = decode(volume, one, &kept, err);
    pthread_mutex_lock(&self->lock);
    self->bytes -= one->bytes - (sizeof *one + kept);
    one->bytes = sizeof *one + kept;
    one->state = LOADED;
    if (status != OPR_OK)
        discard(self, one);
    pthread_cond_broadcast(&self->changed);
    return status;
}

static opr_status acquire(const opr_volume *volume, const opr_region *region, chunk **out,
                          opr_error *err)
{
    opr_chunk_cache *self = volume->chunks;
    pthread_mutex_lock(&self->lock);
    chunk *one = NULL;
    while ((one = *link_of(self, region)) && one->state == LOADING)
        pthread_cond_wait(&self->changed, &self->lock);
    one = one ? one : add(self, region);
    const opr_status status = !one                   ? opr_fail_memory(err, sizeof *one, "a chunk")
                              : one->state == QUEUED ? load(volume, one, err)
                                                     : OPR_OK;
    if (status == OPR_OK) {
        one->users++;
        make_newest(self, one);
        *out = one;
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

static void let_go(opr_chunk_cache *self, chunk *one)
{
    pthread_mutex_lock(&self->lock);
    if (--one->users == 0 && self->short_of_room)
        pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

// ---- Regions ----

static bool is_cached(const opr_volume *volume, int level)
{
    return volume->chunks &&
           sizeof(chunk) + opr_box_bytes(&volume->header, volume->chunks->shapes[level]) <=
               volume->chunks->capacity;
}

// Finds the region's chunk of that number, with x fastest. False beyond the last.
static bool find_chunk(const opr_volume *volume, const opr_region *region, int64_t number,
                       opr_region *out)
{
    *out = *region;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t side = volume->chunks->shapes[region->level][axis];
        const int64_t first = region->origin[axis] / side;
        const int64_t count = (region->origin[axis] + region->size[axis] - 1) / side - first + 1;
        out->origin[axis] = (first + number % count) * side;
        const int64_t left = volume->levels[region->level].size[axis] - out->origin[axis];
        out->size[axis] = left < side ? left : side;
        number /= count;
    }
    return number == 0;
}

static void copy_overlap(const chunk *from, const opr_region *to, int64_t width, char *voxels)
{
    const int64_t *corner = from->region.origin, *sides = from->region.size;
    int64_t low[3], end[3];
    for (int axis = 0; axis < 3; axis++) {
        const int64_t own = corner[axis] + sides[axis], other = to->origin[axis] + to->size[axis];
        low[axis] = corner[axis] > to->origin[axis] ? corner[axis] : to->origin[axis];
        end[axis] = own < other ? own : other;
    }
    for (int64_t z = low[2]; z < end[2]; z++)
        for (int64_t y = low[1]; y < end[1]; y++) {
            const int64_t row = from->is_uniform ? 0 : (z - corner[2]) * sides[1] + y - corner[1];
            const int64_t place = (z - to->origin[2]) * to->size[1] + y - to->origin[1];
            memcpy(voxels + (place * to->size[0] + low[0] - to->origin[0]) * width,
                   from->voxels + (row * sides[0] + low[0] - corner[0]) * width,
                   (size_t)((end[0] - low[0]) * width));
        }
}

// Each call may decode a chunk that is larger than the cache, so they take turns.
static opr_status read_directly(const opr_volume *volume, const opr_region *region, void *voxels,
                                opr_error *err)
{
    pthread_mutex_lock(&opr_volume_insides(volume)->reading);
    const opr_status status = opr_volume_read(volume, region, voxels, err);
    pthread_mutex_unlock(&opr_volume_insides(volume)->reading);
    return status;
}

opr_status opr_chunks_read(const opr_volume *volume, const opr_region *region, void *voxels,
                           opr_error *err)
{
    if (!is_cached(volume, region->level))
        return read_directly(volume, region, voxels, err);
    opr_region part;
    for (int64_t i = 0; find_chunk(volume, region, i, &part); i++) {
        chunk *one = NULL;
        OPR_TRY(acquire(volume, &part, &one, err));
        copy_overlap(one, region, (int64_t)opr_type_size(volume->header.type), voxels);
        let_go(volume->chunks, one);
    }
    return OPR_OK;
}

typedef struct chunk_job {
    opr_background_job base;
    opr_region region;
} chunk_job;

// Whoever waits for the chunk will meet a failure again, and report it.
static void run_chunk_job(opr_background_job *job, const opr_volume *volume)
{
    chunk *one = NULL;
    if (volume && acquire(volume, &((chunk_job *)job)->region, &one, &(opr_error){0}) == OPR_OK)
        let_go(volume->chunks, one);
    free(job);
}

static bool request_chunk(const opr_volume *volume, const opr_region *region)
{
    opr_chunk_cache *self = volume->chunks;
    pthread_mutex_lock(&self->lock);
    chunk *one = *link_of(self, region);
    const bool is_loaded = one && one->state == LOADED;
    if (is_loaded)
        make_newest(self, one);
    // With more on their way, they would push each other out before they are used.
    const uint64_t most =
        self->capacity / 4 / opr_box_bytes(&volume->header, self->shapes[region->level]);
    const bool has_room = (uint64_t)self->queued <= most && self->queued < MOST_QUEUED;
    chunk_job *job = !one && has_room ? malloc(sizeof *job) : NULL;
    if (job)
        add(self, region);
    pthread_mutex_unlock(&self->lock);
    if (job) {
        *job = (chunk_job){{run_chunk_job, NULL}, *region};
        opr_background_post(&opr_volume_insides(volume)->background, &job->base);
    }
    return is_loaded;
}

bool opr_chunks_request(const opr_volume *volume, const opr_region *region)
{
    if (!is_cached(volume, region->level))
        return !volume->header.read;
    bool has_all = true;
    opr_region part;
    for (int64_t i = 0; find_chunk(volume, region, i, &part); i++)
        has_all &= request_chunk(volume, &part);
    return has_all;
}
