#include "io/volume/zarr/write/encode.h"

#include "io/common/tasks.h"
#include "io/volume/zarr/array.h"

#include <blosc.h>
#include <fcntl.h>
#include <inttypes.h>

enum {
    SHARD_ROW = OPR_ZARR_SHARD_SIDE / OPR_ZARR_CHUNK_SIDE,
    SHARD_CHUNKS = SHARD_ROW * SHARD_ROW,
};

// A shard's file is created with its first chunk.
typedef struct shard {
    opr_region box;
    opr_draft file;
    uint64_t size;
    uint8_t index[SHARD_CHUNKS * OPR_ZARR_ENTRY_BYTES + OPR_ZARR_CRC_BYTES];
} shard;

// The chunks that are encoded at a time.
typedef struct batch {
    opr_zarr_encoder *encoder;
    const opr_zarr_grid *grid;
    bool keeps_blanks;
    opr_region box;
    char *encoded; // a slot for each chunk
    size_t slot_bytes;
    size_t *sizes; // 0 for a chunk that is left out
} batch;

// ---- Chunks ----

// Spreads packed voxels over a whole chunk, from the last row to the first, and fills the rest.
static void pad(const opr_zarr_plan *plan, const int64_t size[3], const int64_t chunk[3],
                char *voxels)
{
    const size_t item = plan->item;
    for (int64_t z = chunk[2]; z-- > 0;)
        for (int64_t y = chunk[1]; y-- > 0;) {
            char *row = voxels + (size_t)((z * chunk[1] + y) * chunk[0]) * item;
            const size_t kept = z < size[2] && y < size[1] ? (size_t)size[0] : 0;
            if (kept)
                memmove(row, voxels + (size_t)(z * size[1] + y) * kept * item, kept * item);
            opr_repeat_voxel(row + kept * item, (size_t)chunk[0] - kept, plan->fill, item);
        }
}

static opr_status encode_chunk(const void *user, size_t index, void *scratch, opr_error *err)
{
    const batch *self = user;
    const opr_zarr_plan *plan = self->encoder->plan;
    const opr_zarr_feed *feed = &self->encoder->feed;
    const opr_region chunk = opr_tile_at(&self->box, self->grid->chunk, index);
    const size_t count = opr_box_voxels(chunk.size), whole = opr_box_voxels(self->grid->chunk);
    char *voxels = scratch;
    OPR_TRY(feed->read(feed->user, &chunk, voxels, voxels + plan->chunk_bytes, err));
    self->sizes[index] = 0;
    if (!self->keeps_blanks && !memcmp(voxels, plan->fill, plan->item) &&
        opr_is_uniform(voxels, count, plan->item))
        return OPR_OK;
    if (count < whole)
        pad(plan, chunk.size, self->grid->chunk, voxels);
    const int size =
        blosc_compress_ctx(OPR_ZARR_BLOSC_LEVEL, BLOSC_SHUFFLE, plan->item, whole * plan->item,
                           voxels, self->encoded + index * self->slot_bytes, self->slot_bytes,
                           OPR_ZARR_BLOSC_CODEC, OPR_ZARR_BLOSC_BLOCK, 1);
    if (size <= 0)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "Blosc could not compress a chunk (error %d); install one with LZ4", size);
    self->sizes[index] = (size_t)size;
    return OPR_OK;
}

// ---- Shards ----

static void pack(uint8_t *bytes, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static opr_status create_file(const batch *from, shard *to, opr_error *err)
{
    const opr_volume_params *header = from->encoder->plan->header;
    const int64_t *at = to->box.origin, *side = from->grid->shard;
    char frame[16] = "", channel[16] = "", key[128];
    if (header->frames > 1)
        snprintf(frame, sizeof frame, "/%d", to->box.frame);
    if (header->channels > 1)
        snprintf(channel, sizeof channel, "/%d", to->box.channel);
    snprintf(key, sizeof key, "%d/c%s%s/%" PRId64 "/%" PRId64 "/%" PRId64, from->encoder->level,
             frame, channel, at[2] / side[2], at[1] / side[1], at[0] / side[0]);
    return opr_zarr_draft_add(from->encoder->draft, key, &to->file, err);
}

static opr_status append_chunk(const batch *from, size_t index, shard *to, opr_error *err)
{
    const opr_zarr_grid *grid = from->grid;
    const opr_region chunk = opr_tile_at(&from->box, grid->chunk, index);
    const int64_t x = (chunk.origin[0] - to->box.origin[0]) / grid->chunk[0];
    const int64_t y = (chunk.origin[1] - to->box.origin[1]) / grid->chunk[1];
    uint8_t *entry = to->index + (y * (grid->shard[0] / grid->chunk[0]) + x) * OPR_ZARR_ENTRY_BYTES;
    const size_t size = from->sizes[index];
    if (!to->size)
        OPR_TRY(create_file(from, to, err));
    pack(entry, to->size, 8);
    pack(entry + 8, size, 8);
    to->size += size;
    from->encoder->chunks_written++;
    return opr_draft_append(&to->file, from->encoded + index * from->slot_bytes, size, err);
}

static opr_status append_index(const opr_zarr_grid *grid, shard *to, opr_error *err)
{
    const size_t size =
        opr_box_voxels(grid->shard) / opr_box_voxels(grid->chunk) * OPR_ZARR_ENTRY_BYTES;
    pack(to->index + size, opr_zarr_crc(to->index, size), OPR_ZARR_CRC_BYTES);
    OPR_TRY(opr_draft_append(&to->file, to->index, size + OPR_ZARR_CRC_BYTES, err));
    // The disk can work while the next shard is encoded.
    sync_file_range(to->file.descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    return opr_draft_close(&to->file, err);
}

static bool report_batch(void *user, double fraction)
{
    const batch *self = user;
    const opr_zarr_encoder *encoder = self->encoder;
    const opr_volume_params *header = encoder->plan->header;
    const double done =
        (double)encoder->voxels_done + fraction * (double)opr_box_voxels(self->box.size);
    const double all = (double)opr_box_voxels(self->grid->size) * header->channels * header->frames;
    return encoder->progress.report(encoder->progress.user, done < all ? done / all : 1);
}

static opr_status fill_shard(batch *self, shard *to, opr_error *err)
{
    opr_zarr_encoder *encoder = self->encoder;
    const opr_zarr_feed *feed = &encoder->feed;
    const int64_t *chunk = self->grid->chunk, most = (int64_t)encoder->plan->batch;
    const int64_t across = opr_zarr_lesser(most, self->grid->shard[0] / chunk[0]);
    const int64_t shape[] = {across * chunk[0], most / across * chunk[1], chunk[2]};
    memset(to->index, 0xff, sizeof to->index);
    for (size_t i = 0; i < opr_tile_count(&to->box, shape); i++) {
        self->box = opr_tile_at(&to->box, shape, i);
        if (feed->prepare)
            OPR_TRY(feed->prepare(feed->user, &self->box, err));
        const opr_tasks chunks = {opr_tile_count(&self->box, chunk), self, encode_chunk,
                                  encoder->plan->chunk_bytes + feed->scratch_bytes,
                                  .task_bytes = encoder->plan->chunk_bytes};
        OPR_TRY(opr_tasks_run(&chunks, &(opr_progress){report_batch, self}, err));
        encoder->voxels_done += opr_box_voxels(self->box.size);
        for (size_t j = 0; j < chunks.count; j++)
            if (self->sizes[j])
                OPR_TRY(append_chunk(self, j, to, err));
    }
    return to->size ? append_index(self->grid, to, err) : OPR_OK;
}

// The box starts where a shard does.
static opr_status encode_box(opr_zarr_encoder *encoder, const opr_region *box, bool keeps_blanks,
                             opr_error *err)
{
    const opr_zarr_plan *plan = encoder->plan;
    size_t sizes[SHARD_CHUNKS];
    batch self = {encoder, &plan->levels[encoder->level], keeps_blanks,
                  .slot_bytes = plan->chunk_bytes + BLOSC_MAX_OVERHEAD, .sizes = sizes};
    self.encoded = malloc(plan->batch * self.slot_bytes);
    if (!self.encoded)
        return opr_fail_memory(err, plan->batch * self.slot_bytes, "compressed chunks");
    opr_status status = OPR_OK;
    for (size_t i = 0; i < opr_tile_count(box, self.grid->shard) && status == OPR_OK; i++) {
        shard next = {.box = opr_tile_at(box, self.grid->shard, i)};
        status = fill_shard(&self, &next, err);
        opr_draft_release(&next.file);
    }
    free(self.encoded);
    return status;
}

opr_status opr_zarr_encode_frame(opr_zarr_encoder *self, int channel, int frame, opr_error *err)
{
    opr_region all = {.channel = channel, .frame = frame};
    memcpy(all.size, self->plan->levels[self->level].size, sizeof all.size);
    return encode_box(self, &all, false, err);
}

static opr_status read_blank(void *user, const opr_region *chunk, void *voxels, void *scratch,
                             opr_error *err)
{
    (void)scratch, (void)err;
    const opr_zarr_encoder *self = user;
    opr_repeat_voxel(voxels, opr_box_voxels(chunk->size), self->plan->fill, self->plan->item);
    return OPR_OK;
}

opr_status opr_zarr_encode_end(opr_zarr_encoder *self, opr_error *err)
{
    self->feed = (opr_zarr_feed){self, .read = read_blank};
    return self->chunks_written ? OPR_OK
                                : encode_box(self, &(opr_region){.size = {1, 1, 1}}, true, err);
}
