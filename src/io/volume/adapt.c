#include "io/volume/adapt.h"

enum { SLAB_BYTES = 32 << 20 };
enum { X, Y, Z, CHANNEL, FRAME, AXES };

typedef struct adapter {
    opr_volume_params inner, mask;
    double valid[2];
    opr_progress progress;
    float *table;
    opr_file_grid grid;
    int outer_axis[AXES]; // of each inner one
} adapter;

static void release(void *user)
{
    adapter *self = user;
    self->inner.release(self->inner.user);
    if (self->mask.release)
        self->mask.release(self->mask.user);
    free(self->table);
    opr_file_grid_free(&self->grid);
    free(self);
}

static opr_status wrap(opr_volume_params *header, opr_read_fn read, opr_error *err)
{
    adapter *self = calloc(1, sizeof *self);
    if (!self)
        return opr_fail_memory(err, sizeof *self, "reading");
    self->inner = *header;
    opr_header_forget_reader(header);
    header->concurrent = self->inner.concurrent; // no adapter changes while it reads
    header->read = read;
    header->release = release;
    header->user = self;
    return OPR_OK;
}

static size_t voxel_count(const opr_region *region)
{
    return (size_t)(region->size[0] * region->size[1] * region->size[2]);
}

static float widen(uint16_t half)
{
    const uint32_t exponent = half >> 10 & 31U, fraction = half & 1023U;
    const uint32_t bits = (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
    float value = (float)fraction * 0x1p-24F;
    if (exponent)
        memcpy(&value, &bits, sizeof value);
    return half >> 15 ? -value : value;
}

static opr_status read_halves(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const adapter *self = user;
    OPR_TRY(self->inner.read(self->inner.user, region, voxels, err));
    // Widening in place goes backwards, so that no value is overwritten before it is read.
    for (size_t i = voxel_count(region); i-- > 0;) {
        uint16_t half = 0;
        memcpy(&half, (char *)voxels + i * sizeof half, sizeof half);
        const float value = widen(half);
        memcpy((char *)voxels + i * sizeof value, &value, sizeof value);
    }
    return OPR_OK;
}

opr_status opr_adapt_halves(opr_volume_params *header, opr_error *err)
{
    OPR_TRY(wrap(header, read_halves, err));
    const adapter *self = header->user;
    header->levels = self->inner.levels;
    header->level_count = self->inner.level_count;
    header->type = OPR_F32;
    return OPR_OK;
}

static opr_status read_nibbles(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const adapter *self = user;
    const int64_t odd = region->origin[0] % 2, width = region->size[0];
    opr_region packed = *region;
    packed.origin[0] /= 2;
    packed.size[0] = (odd + width + 1) / 2;
    // The packed rows are never longer than the wanted ones, so they too expand in place.
    OPR_TRY(self->inner.read(self->inner.user, &packed, voxels, err));
    uint8_t *bytes = voxels;
    for (int64_t row = region->size[1] * region->size[2]; row-- > 0;)
        for (int64_t x = width; x-- > 0;)
            bytes[row * width + x] =
                bytes[row * packed.size[0] + (x + odd) / 2] >> (x + odd) % 2 * 4 & 15;
    return OPR_OK;
}

opr_status opr_adapt_nibbles(opr_volume_params *header, int64_t width, opr_error *err)
{
    OPR_TRY(wrap(header, read_nibbles, err));
    header->size[0] = width;
    return OPR_OK;
}

// ---- To floats ----

static opr_status read_by_table(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const adapter *self = user;
    OPR_TRY(self->inner.read(self->inner.user, region, voxels, err));
    const size_t size = opr_type_size(self->inner.type);
    for (size_t i = voxel_count(region); i-- > 0;) {
        const uint64_t index = opr_unpack((char *)voxels + i * size, size, OPR_HOST_BIG_ENDIAN);
        memcpy((char *)voxels + i * sizeof(float), &self->table[index], sizeof(float));
    }
    return OPR_OK;
}

opr_status opr_adapt_by_table(opr_volume_params *header, float *table, opr_error *err)
{
    const opr_status status = wrap(header, read_by_table, err);
    if (status != OPR_OK) {
        free(table);
        return status;
    }
    ((adapter *)header->user)->table = table;
    header->type = OPR_F32;
    return OPR_OK;
}

static opr_type float_type_for(opr_type type)
{
    return type == OPR_F32 || opr_type_size(type) < 4 ? OPR_F32 : OPR_F64;
}

// Widens in place, so the voxels must be taken backwards.
static void to_float(void *voxels, opr_type from, size_t i, bool is_valid)
{
    const opr_type to = float_type_for(from);
    const double value = is_valid ? opr_load_number(voxels, from, i) : (double)NAN;
    const float single = (float)value;
    memcpy((char *)voxels + i * opr_type_size(to), to == OPR_F32 ? (const void *)&single : &value,
           opr_type_size(to));
}

static opr_status read_valid(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const adapter *self = user;
    OPR_TRY(self->inner.read(self->inner.user, region, voxels, err));
    for (size_t i = voxel_count(region); i-- > 0;) {
        const double value = opr_load_number(voxels, self->inner.type, i);
        to_float(voxels, self->inner.type, i, value >= self->valid[0] && value <= self->valid[1]);
    }
    return OPR_OK;
}

opr_status opr_adapt_valid_range(opr_volume_params *header, const double valid[2], opr_error *err)
{
    OPR_TRY(wrap(header, read_valid, err));
    memcpy(((adapter *)header->user)->valid, valid, 2 * sizeof *valid);
    header->type = float_type_for(header->type);
    return OPR_OK;
}

static opr_status read_masked(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const adapter *self = user;
    OPR_TRY(self->inner.read(self->inner.user, region, voxels, err));
    opr_region part = *region;
    part.channel = 0;
    part.frame = self->mask.frames > 1 ? region->frame : 0;
    uint8_t *mask = malloc(voxel_count(region));
    if (!mask)
        return opr_fail_memory(err, voxel_count(region), "a mask");
    const opr_status status = self->mask.read(self->mask.user, &part, mask, err);
    for (size_t i = voxel_count(region); status == OPR_OK && i-- > 0;)
        to_float(voxels, self->inner.type, i, mask[i]);
    free(mask);
    return status;
}

opr_status opr_adapt_mask(opr_volume_params *header, const opr_volume_params *mask, opr_error *err)
{
    const opr_status status = wrap(header, read_masked, err);
    if (status != OPR_OK) {
        mask->release(mask->user);
        return status;
    }
    ((adapter *)header->user)->mask = *mask;
    header->concurrent &= mask->concurrent;
    header->type = float_type_for(header->type);
    return OPR_OK;
}

static opr_status read_gaps(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const adapter *self = user;
    OPR_TRY(self->inner.read(self->inner.user, region, voxels, err));
    const size_t area = (size_t)(region->size[0] * region->size[1]);
    const int64_t channel = region->channel / (self->inner.channels / self->grid.count[OPR_GRID_C]);
    for (size_t z = (size_t)region->size[2]; z-- > 0;) {
        const bool is_gap = opr_file_grid_at(&self->grid, region->origin[2] + (int64_t)z, channel,
                                             region->frame) == OPR_NO_FILE;
        for (size_t i = (z + 1) * area; i-- > z * area;)
            to_float(voxels, self->inner.type, i, !is_gap);
    }
    return OPR_OK;
}

opr_status opr_adapt_gaps(opr_volume_params *header, const opr_file_grid *grid, opr_error *err)
{
    OPR_TRY(wrap(header, read_gaps, err));
    header->type = float_type_for(header->type);
    return opr_file_grid_copy(grid, &((adapter *)header->user)->grid, err);
}

// ---- Other axes ----

// A part of the inner volume that has been read, and where its voxels go.
typedef struct slab {
    const char *voxels;
    size_t size[3], from_stride[3], to_stride[3]; // by inner axis, in voxels
    char *to;
} slab;

typedef struct scattering {
    const slab *part;
    size_t voxel_bytes;
    int along, a, b; // the axes, from the fastest to the slowest
} scattering;

static void scatter_plane(void *user, size_t j)
{
    const scattering *self = user;
    const slab *part = self->part;
    const int along = self->along, a = self->a, b = self->b;
    const size_t *to = part->to_stride, *from = part->from_stride, width = self->voxel_bytes;
    const size_t run = to[along] == 1 ? part->size[along] : 1;
    for (size_t i = 0; i < part->size[a]; i++)
        for (size_t k = 0; k < part->size[along]; k += run)
            opr_gather(part->to + (j * to[b] + i * to[a] + k * to[along]) * width,
                       part->voxels + (j * from[b] + i * from[a] + k * from[along]) * width, run,
                       from[along], width);
}

// Copies in runs along the inner axis that becomes x, so that at least the writes are in order.
static void scatter(const slab *part, size_t voxel_bytes)
{
    int along = X;
    for (int axis = X; axis <= Z; axis++)
        along = part->to_stride[axis] == 1 && part->size[axis] > 1 ? axis : along;
    const int a = along == X ? Y : X, b = along == Z ? Y : Z;
    opr_parallel_for(part->size[b], 1024 / part->size[a], scatter_plane,
                     &(scattering){part, voxel_bytes, along, a, b});
}

// The box that a region covers in the inner volume, and the strides of its axes in the region.
typedef struct inner_box {
    int64_t origin[AXES], size[AXES];
    size_t stride[AXES];
} inner_box;

static inner_box box_within(const adapter *self, const opr_region *region)
{
    const int64_t *o = region->origin, *n = region->size;
    const int64_t origin[AXES] = {o[0], o[1], o[2], region->channel, region->frame};
    const int64_t size[AXES] = {n[0], n[1], n[2], 1, 1};
    const size_t stride[AXES] = {1, (size_t)n[0], (size_t)(n[0] * n[1]), 0, 0};
    inner_box box;
    for (int axis = 0; axis < AXES; axis++) {
        box.origin[axis] = origin[self->outer_axis[axis]];
        box.size[axis] = size[self->outer_axis[axis]];
        box.stride[axis] = stride[self->outer_axis[axis]];
    }
    return box;
}

static opr_status read_renamed(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    const adapter *self = user;
    const inner_box box = box_within(self, region);
    // Reading a file voxel by voxel would be slow, so rows are read whole if only one is wanted.
    const int64_t width = self->outer_axis[X] > Z ? self->inner.size[X] : box.size[X];
    const int64_t skipped = self->outer_axis[X] > Z ? box.origin[X] : 0;
    const size_t size = opr_type_size(self->inner.type), area = (size_t)(width * box.size[Y]);
    const size_t depth = (size_t)box.size[Z], step = opr_min(depth, SLAB_BYTES / area / size + 1);
    const size_t slabs = (depth + step - 1) / step, channels = (size_t)box.size[CHANNEL];
    const size_t count = slabs * channels * (size_t)box.size[FRAME];
    char *room = malloc(step * area * size);
    if (!room)
        return opr_fail_memory(err, step * area * size, "reordering voxels");
    opr_status status = OPR_OK;
    for (size_t i = 0; i < count && status == OPR_OK; i++) {
        const size_t z = i % slabs * step, c = i / slabs % channels, t = i / slabs / channels;
        const opr_region stored = {
            {box.origin[X] - skipped, box.origin[Y], box.origin[Z] + (int64_t)z},
            {width, box.size[Y], (int64_t)opr_min(step, depth - z)},
            (int)box.origin[CHANNEL] + (int)c,
            (int)box.origin[FRAME] + (int)t,
            0};
        status = self->inner.read(self->inner.user, &stored, room, err);
        if (status != OPR_OK)
            break;
        const size_t first = z * box.stride[Z] + c * box.stride[CHANNEL] + t * box.stride[FRAME];
        scatter(&(slab){room + (size_t)skipped * size,
                        {(size_t)box.size[X], (size_t)box.size[Y], (size_t)stored.size[Z]},
                        {1, (size_t)width, area},
                        {box.stride[X], box.stride[Y], box.stride[Z]},
                        (char *)voxels + first * size},
                size);
        status = opr_advance(&self->progress, i + 1, count, err);
    }
    free(room);
    return status;
}

opr_status opr_adapt_axes(opr_volume_params *header, const char *from, const char *to,
                          const opr_progress *progress, opr_error *err)
{
    static const char letters[] = "xyzct";
    if (!strcmp(from, to))
        return OPR_OK;
    OPR_TRY(wrap(header, read_renamed, err));
    adapter *self = header->user;
    self->progress = *progress;
    const int64_t inner[AXES] = {header->size[X], header->size[Y], header->size[Z],
                                 header->channels, header->frames};
    int64_t outer[AXES];
    // The axes that neither names have a length of 1, and pair off in order.
    const char *spare = letters;
    for (int axis = 0; axis < AXES; axis++) {
        const char *named = strchr(from, letters[axis]);
        spare += named ? 0 : strspn(spare, to);
        self->outer_axis[axis] =
            (int)((named ? strchr(letters, to[named - from]) : spare++) - letters);
        outer[self->outer_axis[axis]] = inner[axis];
    }
    return opr_header_set_shape(header, outer, err);
}
