#include "sample.h"

#include <unistd.h>

int pick(uint64_t *seed, int count)
{
    return (int)(random_unit(seed) * count);
}

sample random_sample(uint64_t *seed)
{
    sample volume = {.type = OPR_U8 + pick(seed, OPR_F64), .shape = {1, 1, 1, 1, 1}};
    for (int axis = 0; axis < 3; axis++)
        volume.shape[axis] += pick(seed, 7 - axis);
    volume.seed = *seed;
    return volume;
}

int sample_count(const sample *volume)
{
    const int *shape = volume->shape;
    return shape[0] * shape[1] * shape[2] * shape[3] * shape[4];
}

static void add_voxel(blob *to, const sample *volume, const int at[5], form how)
{
    uint64_t seed = volume->seed;
    for (int axis = 0; axis < 5; axis++)
        seed = 31 * seed + at[axis];
    const opr_type type = volume->type;
    const bool negative = type != OPR_U8 && type != OPR_U16 && type != OPR_U32 && type != OPR_U64;
    const int span = opr_type_size(type) == 1 ? 256 : 60000;
    const int value = pick(&seed, span) - negative * span / 2;
    const double quarter = value / 4.0;
    uint64_t bits = (uint64_t)value;
    if (type == OPR_F64)
        memcpy(&bits, &quarter, sizeof bits);
    if (how == TEXT)
        add_text(to, "%.8g%s", type == OPR_F32 || type == OPR_F64 ? quarter : value,
                 value % 5 ? " " : "\r\n");
    else if (type == OPR_F32)
        add_float(to, (float)quarter, how == BIG);
    else
        add_integer(to, bits, opr_type_size(type), how == BIG);
}

blob *add_sample(blob *to, const sample *volume, const char *order, form how)
{
    for (int i = 0; i < sample_count(volume); i++) {
        int at[5] = {0}, rest = i;
        for (const char *letter = order; *letter; letter++) {
            const size_t axis = strcspn("xyzct", (char[]){*letter, '\0'});
            at[axis] = rest % volume->shape[axis];
            rest /= volume->shape[axis];
        }
        add_voxel(to, volume, at, how);
    }
    return to;
}

static void assert_region(const opr_volume *opened, const sample *volume, const opr_region *region)
{
    const int64_t *origin = region->origin, *size = region->size;
    blob expected = {0};
    for (int z = origin[2]; z < origin[2] + size[2]; z++)
        for (int y = origin[1]; y < origin[1] + size[1]; y++)
            for (int x = origin[0]; x < origin[0] + size[0]; x++)
                add_voxel(&expected, volume, (int[]){x, y, z, region->channel, region->frame},
                          __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? BIG : LITTLE);
    require(expected.size);
    void *voxels = malloc(expected.size);
    assert_ok(opr_volume_read(opened, region, voxels, &err));
    assert_memory_equal(voxels, expected.bytes, expected.size);
    free(voxels);
}

void assert_sample(const char *path, const sample *volume)
{
    opr_volume *opened = open_volume(path);
    const opr_volume_params *header = opr_volume_header(opened);
    const int channels = volume->shape[3], wholes = channels * volume->shape[4];
    assert_int_equal(header->type, volume->type);
    assert_int_equal(header->channels, channels);
    assert_int_equal(header->frames, volume->shape[4]);
    uint64_t seed = volume->seed;
    for (int i = 0; i < wholes + 5; i++) {
        opr_region region = {.channel = i % channels, .frame = i % wholes / channels};
        for (int axis = 0; axis < 3; axis++) {
            const int size = volume->shape[axis];
            const bool whole = i < wholes || !pick(&seed, 3);
            assert_int_equal(header->size[axis], size);
            region.origin[axis] = whole ? 0 : pick(&seed, size);
            region.size[axis] = whole ? size : 1 + pick(&seed, size - region.origin[axis]);
        }
        assert_region(opened, volume, &region);
    }
    opr_volume_destroy(&opened);
}

void assert_cuts_refused(const char *path, size_t spare, uint64_t *seed)
{
    size_t size = 0;
    free(read_whole_file(path, &size));
    for (size -= spare; size;) {
        size = pick(seed, 2) ? size - 1 : (size_t)pick(seed, size);
        require(truncate(path, size) == 0);
        assert_int_equal(load_silently(path, OPR_FILE_VOLUME) != OPR_OK, true);
    }
}

void assert_voxels(const char *path, const char *array, const void *voxels, size_t size)
{
    opr_volume *volume = NULL;
    assert_ok(opr_volume_open(path, opr_open_params(.array = array), &volume, &err));
    const opr_volume_params *header = opr_volume_header(volume);
    const int64_t *shape = header->size;
    require(shape[0] * shape[1] * shape[2] * opr_type_size(header->type) == size);
    void *found = malloc(size);
    assert_ok(opr_volume_read(volume, &(opr_region){.size = {shape[0], shape[1], shape[2]}}, found,
                              &err));
    assert_memory_equal(found, voxels, size);
    free(found);
    opr_volume_destroy(&volume);
}
