// Serves regions from the blocks of a VTK array's pieces.
#include "io/volume/vtk/blocks.h"

#include <stdatomic.h>

// Progress is reported, and failure noticed, after about this much.
enum { BATCH_BYTES = 32 << 20, MIN_BATCH_BLOCKS = 16 };

typedef struct piece {
    opr_vtk_blocks blocks;
    int64_t origin[3], size[3]; // in the volume
    size_t file;
} piece;

typedef struct reader {
    opr_paths paths;
    opr_file file; // the one of those that was last used
    size_t open;
    opr_progress progress;
    int64_t channels;
    size_t count, per_frame;
    piece pieces[];
} reader;

// The overlap of one piece with the region being read.
typedef struct job {
    const piece *from;
    const opr_region *region;
    int64_t channels, value_bytes;
    int64_t low[3], high[3]; // in the piece, with `high` just outside
    char *out;
} job;

static int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

// Where a voxel of the piece goes.
static char *target(const job *task, int64_t x, int64_t y, int64_t z)
{
    const int64_t *from = task->from->origin, *to = task->region->origin,
                  *size = task->region->size;
    const int64_t row = (z + from[2] - to[2]) * size[1] + y + from[1] - to[1];
    return task->out + (row * size[0] + x + from[0] - to[0]) * task->value_bytes;
}

// Copies those of the piece's voxels `first` to `end` that lie in the region, and returns their
// number. `values` starts at voxel `first`; if it is NULL, they are only counted.
static int64_t scatter(const job *task, int64_t first, int64_t end, const char *values)
{
    const int64_t width = task->from->size[0], height = task->from->size[1];
    int64_t count = 0;
    for (int64_t row = first / width; row * width < end; row++) {
        const int64_t y = row % height, z = row / height;
        const int64_t left = greater(task->low[0], first - row * width);
        const int64_t right = lesser(task->high[0], end - row * width);
        if (left >= right || y < task->low[1] || y >= task->high[1] || z < task->low[2] ||
            z >= task->high[2])
            continue;
        count += right - left;
        if (values)
            opr_gather(target(task, left, y, z),
                       values + (row * width + left - first) * task->channels * task->value_bytes,
                       (size_t)(right - left), (size_t)task->channels, (size_t)task->value_bytes);
    }
    return count;
}

static opr_status read_block(const job *task, uint64_t index, opr_error *err)
{
    const opr_vtk_blocks *blocks = &task->from->blocks;
    const int64_t *size = task->from->size, channels = task->channels;
    const size_t bytes = opr_vtk_block_size(blocks, index);
    // A block may start and end between the channels of a voxel.
    const int64_t start = (int64_t)(index * blocks->block_bytes) / task->value_bytes;
    const int64_t ahead = channels - 1 - task->region->channel;
    const int64_t first = (start + ahead) / channels;
    const int64_t end = (start + (int64_t)bytes / task->value_bytes + ahead) / channels;
    const int64_t wanted = scatter(task, first, end, NULL);
    if (!wanted)
        return OPR_OK;
    if (channels == 1 && wanted == end - first && size[0] == task->region->size[0] &&
        size[1] == task->region->size[1] && task->high[0] - task->low[0] == size[0] &&
        task->high[1] - task->low[1] == size[1]) {
        char *out =
            target(task, first % size[0], first / size[0] % size[1], first / size[0] / size[1]);
        return opr_vtk_block_decode(blocks, index, out, err);
    }
    char *values = malloc(bytes);
    if (!values)
        return opr_fail_memory(err, bytes, "a block");
    const opr_status status = opr_vtk_block_decode(blocks, index, values, err);
    const int64_t lead = first * channels + task->region->channel - start;
    if (status == OPR_OK)
        scatter(task, first, end, values + lead * task->value_bytes);
    free(values);
    return status;
}

typedef struct block_batch {
    const job *task;
    uint64_t first;
    atomic_bool has_failed;
} block_batch;

static void read_in_batch(void *user, size_t index)
{
    block_batch *self = user;
    if (read_block(self->task, self->first + index, NULL) != OPR_OK)
        self->has_failed = true;
}

static opr_status read_batch(const job *task, uint64_t first, uint64_t end, opr_error *err)
{
    block_batch all = {task, first, false};
    opr_parallel_for(end - first, 1, read_in_batch, &all);
    // Report the first error in block order, so that the message does not depend on thread timing.
    for (uint64_t i = first; i < end && all.has_failed; i++)
        OPR_TRY(read_block(task, i, err));
    return OPR_OK;
}

static uint64_t block_at(const job *task, int64_t x, int64_t y, int64_t z)
{
    const int64_t *size = task->from->size, voxel = (z * size[1] + y) * size[0] + x;
    return (uint64_t)((voxel * task->channels + task->region->channel) * task->value_bytes) /
           task->from->blocks.block_bytes;
}

// A parallel file may have more pieces than a process may keep open.
static opr_status turn_to(reader *self, size_t file, opr_error *err)
{
    if (self->file.descriptor >= 0 && self->open == file)
        return OPR_OK;
    opr_file_close(&self->file);
    self->open = file;
    return opr_file_open(self->paths.items[file], &self->file, err);
}

static opr_status blame(const reader *self, opr_status status, opr_error *err)
{
    return self->paths.count > 1
               ? opr_blame(opr_base_name(self->paths.items[self->open]), status, err)
               : status;
}

static opr_status read_piece(reader *self, size_t index, const opr_region *region, char *out,
                             opr_error *err)
{
    const piece *from = &self->pieces[(size_t)region->frame * self->per_frame + index];
    job task = {from, region, self->channels, (int64_t)opr_type_size(from->blocks.type),
                .out = out};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t offset = region->origin[axis] - from->origin[axis];
        task.low[axis] = greater(offset, 0);
        task.high[axis] = lesser(offset + region->size[axis], from->size[axis]);
        if (task.low[axis] >= task.high[axis])
            return OPR_OK;
    }
    OPR_TRY(turn_to(self, from->file, err));
    const uint64_t first = block_at(&task, task.low[0], task.low[1], task.low[2]);
    const uint64_t count =
        block_at(&task, task.high[0] - 1, task.high[1] - 1, task.high[2] - 1) + 1 - first;
    const uint64_t batch = BATCH_BYTES / from->blocks.block_bytes + MIN_BATCH_BLOCKS;
    for (uint64_t done = 0; done < count; done += batch) {
        const uint64_t next = opr_min(done + batch, count);
        OPR_TRY(read_batch(&task, first + done, first + next, err));
        OPR_TRY(opr_advance(&self->progress, index * count + next, self->per_frame * count, err));
    }
    return OPR_OK;
}

static opr_status read_region(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    reader *self = user;
    for (size_t i = 0; i < self->per_frame; i++)
        OPR_TRY(blame(self, read_piece(self, i, region, voxels, err), err));
    return OPR_OK;
}

static void release(void *user)
{
    reader *self = user;
    for (size_t i = 0; i < self->count; i++)
        opr_vtk_blocks_free(&self->pieces[i].blocks);
    opr_file_close(&self->file);
    opr_paths_free(&self->paths);
    free(self);
}

opr_status opr_vtk_attach(const opr_vtk_image *image, const int64_t corner[3],
                          const opr_input *input, const opr_progress *progress,
                          opr_volume_params *header, opr_error *err)
{
    const size_t size = sizeof(reader) + image->count * sizeof(piece);
    OPR_TRY(opr_header_set_reader(header, read_region, release, size, err));
    reader *self = header->user;
    self->progress = *progress;
    self->channels = header->channels;
    self->count = image->count;
    self->per_frame = image->count / (size_t)header->frames;
    self->file.descriptor = -1;
    for (size_t i = 0; i < image->files.count || !i; i++)
        OPR_TRY(opr_paths_add(
            &self->paths, "",
            opr_text_string(image->files.count ? image->files.items[i] : input->path), err));
    for (size_t i = 0; i < image->count; i++) {
        const opr_vtk_array *array = &image->arrays[i];
        piece *to = &self->pieces[i];
        for (int axis = 0; axis < 3; axis++) {
            to->origin[axis] = array->extent[2 * axis] - corner[axis];
            to->size[axis] = opr_vtk_length(array, axis);
        }
        to->file = array->file;
        to->blocks.file = &self->file;
        const int64_t values = to->size[0] * to->size[1] * to->size[2] * array->components;
        OPR_TRY(blame(self, turn_to(self, to->file, err), err));
        OPR_TRY(blame(
            self, opr_vtk_blocks_find(&to->blocks, array, (uint64_t)values, progress, err), err));
    }
    return OPR_OK;
}
