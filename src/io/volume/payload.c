#include "io/volume/payload.h"

#include "base/memory.h"
#include "io/common/tasks.h"
#include "io/volume/header.h"

#include <inttypes.h>

enum { GATHER_BYTES = 1 << 18, REPORT_BYTES = 64 << 20 };

// One file's share of the voxels.
typedef struct part {
    uint64_t skip;
    bool verified; // its decoded size and checksum are known to be right
} part;

typedef struct reader {
    opr_payload payload;
    bool detached;
    opr_progress progress;
    opr_type type;
    int64_t size[3];
    uint64_t stride[5]; // in voxels, for x, y, z, channel and frame
    uint64_t slice_bytes, part_bytes;

    opr_stream *stream; // stays open, so that reading on from the last region is cheap
    size_t current;

    // A decoder cannot go back. So that playing a series decodes it only once, each channel reads
    // on from its own place; and if the frames are interleaved, all are decoded at once and kept.
    opr_stream *parked[OPR_MAX_INSTANCES];
    bool parks, interleaves;
    int channel, first_frame; // of the last region, and of the first; -1 before that
    char *whole;

    part parts[];
} reader;

// What changes while one region is read. With a single raw file nothing else does, so that reads
// may overlap.
typedef struct reading {
    uint64_t done, total; // bytes that the region needs from the files
    bool in_use;          // it has bytes from the current part, which must be verified
    char *gather;         // GATHER_BYTES, where the voxels of a row lie apart
} reading;

static bool is_compressed(opr_encoding encoding)
{
    return encoding == OPR_ENCODING_DEFLATE || encoding == OPR_ENCODING_BZIP2 ||
           encoding == OPR_ENCODING_ZIP;
}

static opr_status blame_part(const reader *self, opr_status status, opr_error *err)
{
    if (status == OPR_OK || status == OPR_ERR_CANCELLED || !self->detached || !err)
        return status;
    opr_blame(self->payload.files.items[self->current], status, err);
    return OPR_FAIL(err, status, "data file %s", err->message);
}

static opr_status fail_size(const reader *self, uint64_t found, opr_error *err)
{
    const uint64_t skip = self->parts[self->current].skip;
    const size_t size = opr_type_size(self->type);
    if (self->payload.encoding == OPR_ENCODING_TEXT)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "holds %" PRIu64 " numbers where %" PRIu64 " are needed; check the size, "
                        "and that decimals have points, or copy the file again",
                        found / size, self->part_bytes / size);
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "holds %" PRIu64 " bytes of voxels where %" PRIu64 " are needed (%" PRId64
                    "x%" PRId64 "x%" PRId64 " %s); check the size and type, or copy the file again",
                    found - opr_min(skip, found), self->part_bytes, self->size[0], self->size[1],
                    self->size[2], opr_type_name(self->type));
}

// How many bytes may follow the voxels. A raw file may hold other data after them. In a compressed
// stream, a slice or more means that the header is wrong. That is an error rather than a note,
// because it is found while reading, when the caller's log is no longer available.
static uint64_t allowed_surplus(const reader *self)
{
    if (self->payload.exact || self->payload.encoding == OPR_ENCODING_TEXT)
        return 0;
    const bool is_free = self->payload.encoding == OPR_ENCODING_RAW || self->payload.has_trailer;
    return is_free ? UINT64_MAX : self->slice_bytes - 1;
}

static opr_status verify_part(reader *self, opr_error *err)
{
    part *share = &self->parts[self->current];
    if (share->verified)
        return OPR_OK;
    uint64_t size = 0;
    OPR_TRY(opr_stream_measure(self->stream, &size, err));
    if (self->payload.skip == OPR_SKIP_TO_END)
        share->skip = size - opr_min(self->part_bytes, size);
    const uint64_t needed = share->skip + self->part_bytes;
    if (size < needed || size - needed > allowed_surplus(self))
        return fail_size(self, size, err);
    share->verified = true;
    return OPR_OK;
}

static opr_status select_part(reader *self, size_t index, opr_error *err)
{
    if (self->stream && self->current == index)
        return OPR_OK;
    const opr_payload *payload = &self->payload;
    opr_stream_close(&self->stream);
    self->current = index;
    OPR_TRY(opr_stream_open(payload->files.items[index], payload->start, payload->encoding,
                            self->type, &self->stream, err));
    opr_stream_watch(self->stream, self->progress, index, payload->files.count);
    return OPR_OK;
}

// ---- Reading ----

static opr_status read_bytes(reader *self, reading *now, uint64_t position, char *out, size_t size,
                             opr_error *err)
{
    while (size) {
        const size_t index = position / self->part_bytes;
        const uint64_t offset = position % self->part_bytes;
        const size_t wanted = opr_min(opr_min(size, self->part_bytes - offset), REPORT_BYTES);
        const uint64_t at = self->parts[index].skip + offset;
        size_t count = 0;
        // A decoder reports its own progress.
        if (self->payload.encoding == OPR_ENCODING_RAW ||
            self->payload.encoding == OPR_ENCODING_ZIP)
            OPR_TRY(opr_advance(&self->progress, now->done, now->total, err));
        now->done += wanted;
        if (now->in_use && index != self->current)
            OPR_TRY(verify_part(self, err));
        OPR_TRY(select_part(self, index, err));
        now->in_use = true;
        OPR_TRY(opr_stream_read(self->stream, at, out, wanted, &count, err));
        if (count < wanted) {
            uint64_t found = 0;
            OPR_TRY(opr_stream_measure(self->stream, &found, err));
            return fail_size(self, found, err);
        }
        position += count;
        out += count;
        size -= count;
    }
    return OPR_OK;
}

// Reads `count` voxels that lie one x stride apart.
static opr_status read_run(reader *self, reading *now, uint64_t first, size_t count, char *out,
                           opr_error *err)
{
    const size_t size = opr_type_size(self->type), stride = self->stride[0];
    if (self->whole) {
        opr_gather(out, self->whole + first * size, count, stride, size);
        return OPR_OK;
    }
    if (stride <= 1)
        return read_bytes(self, now, first * size, out, count * size, err);
    const size_t batch = (GATHER_BYTES / size - 1) / stride + 1;
    for (size_t done = 0; done < count; done += batch) {
        const size_t taken = opr_min(batch, count - done);
        const size_t span = ((taken - 1) * stride + 1) * size;
        OPR_TRY(read_bytes(self, now, (first + done * stride) * size, now->gather, span, err));
        opr_gather(out + done * size, now->gather, taken, stride, size);
    }
    return OPR_OK;
}

enum { LEAST_SHARED_VOXELS = 1 << 20 };

typedef struct plain_runs {
    const reader *from;
    uint64_t first, rows;
    size_t run_bytes;
    char *out;
} plain_runs;

// Threads may share a raw stream, which has no position.
static opr_status read_plain_slice(const void *user, size_t z, void *scratch, opr_error *err)
{
    (void)scratch;
    const plain_runs *job = user;
    const reader *self = job->from;
    for (size_t y = 0, count = 0; y < job->rows; y++) {
        const uint64_t voxel = job->first + z * self->stride[2] + y * self->stride[1];
        OPR_TRY(opr_stream_read(self->stream, self->parts->skip + voxel * opr_type_size(self->type),
                                job->out + (z * job->rows + y) * job->run_bytes, job->run_bytes,
                                &count, err));
    }
    return OPR_OK;
}

static opr_status read_runs(reader *self, reading *now, const opr_region *region, char *out,
                            opr_error *err)
{
    const uint64_t *stride = self->stride;
    uint64_t first = (uint64_t)region->channel * stride[3] + (uint64_t)region->frame * stride[4];
    uint64_t count[3];
    for (int axis = 0; axis < 3; axis++) {
        first += (uint64_t)region->origin[axis] * stride[axis];
        count[axis] = (uint64_t)region->size[axis];
    }
    // Rows, and then slices, that are contiguous in the file are merged into one read.
    for (int axis = 1; axis < 3 && count[0] * stride[0] == stride[axis]; axis++) {
        count[0] *= count[axis];
        count[axis] = 1;
    }
    const size_t run_bytes = count[0] * opr_type_size(self->type);
    if (count[2] > 1 && stride[0] == 1 && self->payload.encoding == OPR_ENCODING_RAW &&
        self->payload.files.count == 1 && count[0] * count[1] * count[2] >= LEAST_SHARED_VOXELS) {
        const plain_runs job = {self, first, count[1], run_bytes, out};
        return opr_tasks_run(
            &(opr_tasks){count[2], &job, read_plain_slice, .task_bytes = run_bytes * count[1]},
            &self->progress, err);
    }
    now->total = run_bytes * stride[0] * count[1] * count[2];
    for (uint64_t z = 0; z < count[2]; z++)
        for (uint64_t y = 0; y < count[1]; y++, out += run_bytes)
            OPR_TRY(read_run(self, now, first + z * stride[2] + y * stride[1], count[0], out, err));
    return self->whole ? OPR_OK : verify_part(self, err);
}

// One frame alone is not worth the memory, and neither is a series that would crowd out the rest.
static opr_status keep_whole(reader *self, int frame, opr_error *err)
{
    if (!self->interleaves)
        return OPR_OK;
    self->first_frame = self->first_frame < 0 ? frame : self->first_frame;
    if (frame == self->first_frame)
        return OPR_OK;
    const uint64_t bytes = self->part_bytes * self->payload.files.count;
    char *whole = bytes < opr_host_room() / 3 ? opr_allocate_large(bytes) : NULL;
    const opr_status status =
        whole ? read_bytes(self, &(reading){.total = bytes}, 0, whole, bytes, err) : OPR_OK;
    if (status == OPR_OK)
        self->whole = whole;
    else
        free(whole);
    self->interleaves = status != OPR_OK;
    return status;
}

static void turn_to_channel(reader *self, int channel)
{
    if (!self->parks)
        return;
    self->parked[self->channel] = self->stream;
    self->channel = channel % OPR_MAX_INSTANCES;
    self->stream = self->parked[self->channel];
    self->parked[self->channel] = NULL;
}

static opr_status read_region(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    reader *self = user;
    const opr_payload *payload = &self->payload;
    turn_to_channel(self, region->channel);
    OPR_TRY(blame_part(self, keep_whole(self, region->frame, err), err));
    reading now = {.gather = self->stride[0] > 1 ? malloc(GATHER_BYTES) : NULL};
    if (self->stride[0] > 1 && !now.gather)
        return opr_fail_memory(err, GATHER_BYTES, "reading");
    const opr_status status = read_runs(self, &now, region, voxels, err);
    free(now.gather);
    OPR_TRY(blame_part(self, status, err));
    if (payload->big_endian != OPR_HOST_BIG_ENDIAN && payload->encoding != OPR_ENCODING_TEXT)
        opr_swap_bytes(voxels, (size_t)(region->size[0] * region->size[1] * region->size[2]),
                       opr_type_size(self->type));
    return OPR_OK;
}

// ---- Opening ----

static void release(void *user)
{
    reader *self = user;
    opr_stream_close(&self->stream);
    for (int i = 0; i < OPR_MAX_INSTANCES; i++)
        opr_stream_close(&self->parked[i]);
    free(self->whole);
    opr_paths_free(&self->payload.files);
    free(self);
}

static opr_status lay_out(reader *self, const opr_volume_params *header, opr_error *err)
{
    static const char letters[] = "xyzct";
    const int64_t shape[] = {header->size[0], header->size[1], header->size[2], header->channels,
                             header->frames};
    uint64_t stride = 1;
    for (const char *letter = self->payload.order; *letter; letter++)
        for (int axis = 0; axis < 5; axis++)
            if (letters[axis] == *letter) {
                self->stride[axis] = stride;
                stride *= (uint64_t)shape[axis];
            }
    self->type = header->type;
    memcpy(self->size, header->size, sizeof self->size);
    self->slice_bytes = self->stride[1] * (uint64_t)shape[1] * opr_type_size(header->type);

    const size_t files = self->payload.files.count;
    const bool is_raw = self->payload.encoding == OPR_ENCODING_RAW;
    self->first_frame = -1;
    self->interleaves = header->frames > 1 && self->stride[4] < self->stride[is_raw ? 0 : 2];
    self->parks = header->frames > 1 && files == 1 && !is_raw;
    const uint64_t slices = opr_header_bytes(header) / self->slice_bytes;
    const uint64_t rows = slices * (uint64_t)shape[1];
    if (slices % files && files != rows)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "names %zu data files for %" PRIu64 " slices; correct the list or the size",
                        files, slices);
    self->part_bytes = opr_header_bytes(header) / files;
    return OPR_OK;
}

// Whether the file is suspiciously small for the size that its header claims. It is then decoded
// once as a check, before memory is allocated for the voxels.
static bool is_doubtful(const reader *self)
{
    const uint64_t stored = opr_stream_stored_size(self->stream);
    if (is_compressed(self->payload.encoding))
        return self->part_bytes / OPR_DEFLATE_MAX_RATIO >= stored;
    return self->part_bytes / opr_type_size(self->type) > stored / 2;
}

static opr_status check_part(reader *self, size_t index, const opr_input *input, opr_error *err)
{
    const opr_payload *payload = &self->payload;
    const bool raw = payload->encoding == OPR_ENCODING_RAW;
    part *share = &self->parts[index];
    share->skip = payload->skip > 0 ? (uint64_t)payload->skip : 0;
    OPR_TRY(select_part(self, index, err));
    if (raw || payload->skip == OPR_SKIP_TO_END || is_doubtful(self))
        OPR_TRY(verify_part(self, err));
    // Editors add a line ending, which is not worth a note.
    const uint64_t surplus = opr_stream_stored_size(self->stream) - share->skip - self->part_bytes;
    if (raw && index == 0 && surplus > 2 && !payload->has_trailer)
        opr_input_note(input,
                       "ignoring %" PRIu64 " bytes after the %" PRIu64 " bytes of voxels; check "
                       "the size and type if the volume looks wrong",
                       surplus, self->part_bytes);
    return OPR_OK;
}

opr_status opr_payload_attach(opr_payload *payload, const opr_input *input,
                              opr_volume_params *header, opr_error *err)
{
    const bool detached = payload->files.count > 0;
    if (!detached)
        OPR_TRY(opr_paths_add(&payload->files, "", opr_text_string(input->path), err));
    const size_t files = payload->files.count, size = sizeof(reader) + files * sizeof(part);
    const opr_status status = opr_header_set_reader(header, read_region, release, size, err);
    if (status != OPR_OK) {
        opr_paths_free(&payload->files);
        return status;
    }
    reader *self = header->user;
    self->payload = *payload;
    self->detached = detached;
    header->sequential = payload->encoding != OPR_ENCODING_RAW;
    self->progress = input->progress;
    payload->files = (opr_paths){0};

    OPR_TRY(lay_out(self, header, err));
    header->concurrent = !header->sequential && files == 1 && !self->interleaves;
    char *axes = opr_header_draft(header)->axes;
    for (size_t i = strlen(payload->order); i-- > 0;) {
        const char letter = payload->order[i];
        if ((letter != 'c' || header->channels > 1) && (letter != 't' || header->frames > 1))
            *axes++ = letter;
    }
    *axes = '\0';
    for (size_t i = files; i-- > 0;)
        OPR_TRY(blame_part(self, check_part(self, i, input, err), err));
    return OPR_OK;
}
