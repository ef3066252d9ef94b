// The levels that an image gives to the core, and reads that overlap.
#include "store.h"

#include <pthread.h>

#define SCALE(z, y, x) "{'type':'scale','scale':[" #z "," #y "," #x "]}"
#define SHIFT(z, y, x) "{'type':'translation','translation':[" #z "," #y "," #x "]}"
#define LEVEL(path, steps) "{'path':'" path "','coordinateTransformations':[" steps "]}"

// An array of uint8 whose first chunk holds ones and whose others are missing. `fields` may replace
// any of its metadata.
static void put_level(const char *path, const char *shape, int fill, const char *fields)
{
    blob json = {0}, folder = {0};
    add_text(&json,
             "{'zarr_format':2,'shape':[%s],'chunks':[1,2,3],'order':'C','dtype':'|u1',"
             "'fill_value':%d%s}",
             shape, fill, fields);
    add_text(&folder, "image/%s", path);
    put_json(folder.bytes, ".zarray", json.bytes);
    put_text(folder.bytes, "0.0.0", "\1\1\1\1\1\1");
}

static const char *put_image(const char *datasets)
{
    blob json = {0};
    add_text(&json, "{'multiscales':[{'axes':['z','y','x'],'datasets':[%s]}]}", datasets);
    return put_json("image", ".zattrs", json.bytes);
}

static void assert_level(const opr_volume *volume, int index, const int64_t size[3],
                         const double scale[3], const double shift[3], int fill)
{
    const opr_level *level = opr_volume_level(volume, index);
    require(level);
    assert_memory_equal(level->size, size, sizeof level->size);
    assert_memory_equal(level->chunk, ((int64_t[]){3, 2, 1}), sizeof level->chunk);
    for (int axis = 0; axis < 3; axis++) {
        assert_near(level->scale[axis], scale[axis], 1e-12);
        assert_near(level->shift[axis], shift[axis], 1e-12);
    }
    uint8_t voxels[4];
    assert_ok(
        opr_volume_read(volume, &(opr_region){.size = {4, 1, 1}, .level = index}, voxels, &err));
    assert_memory_equal(voxels, ((uint8_t[]){1, 1, 1, (uint8_t)fill}), sizeof voxels);
}

static void levels_lie_where_their_transformations_say(void **state)
{
    (void)state;
    put_level("a", "6,20,41", 10, "");
    put_level("b", "6,10,21", 11, "");
    put_level("c", "3,5,11", 12, "");
    put_level("d", "2,4,5", 13, "");
    // Level b averages cells, c picks every fourth voxel, and d states nothing.
    // clang-format off
    const char *path = put_image(LEVEL("a", SCALE(3, 0.5, 0.5) "," SHIFT(7, 0, -2)) ","
                                 LEVEL("b", SCALE(3, 1, 1) "," SHIFT(7, 0.25, -1.75)) ","
                                 LEVEL("c", SCALE(6, 2, 2) "," SHIFT(7, 0, -2)) ",{'path':'d'}");
    // clang-format on
    opr_volume *volume = open_volume(path);
    const double none[3] = {0, 0, 0};
    assert_int_equal(heard.count, 0);
    assert_false(opr_volume_header(volume)->keeps_level);
    assert_level(volume, 0, (int64_t[]){41, 20, 6}, (double[]){1, 1, 1}, none, 10);
    assert_level(volume, 1, (int64_t[]){21, 10, 6}, (double[]){2, 2, 1}, none, 11);
    assert_level(volume, 2, (int64_t[]){11, 5, 3}, (double[]){4, 4, 2},
                 (double[]){-1.5, -1.5, -0.5}, 12);
    assert_level(volume, 3, (int64_t[]){5, 4, 2}, (double[]){8.2, 5, 3}, none, 13);
    assert_null(opr_volume_level(volume, 4));
    opr_volume_destroy(&volume);

    assert_ok(opr_volume_open(path, opr_open_params(.level = 1), &volume, &err));
    assert_true(opr_volume_header(volume)->keeps_level);
    assert_level(volume, 1, (int64_t[]){11, 5, 3}, (double[]){2, 2, 2},
                 (double[]){-0.75, -0.75, -0.5}, 12);
    opr_volume_destroy(&volume);
    assert_ok(opr_volume_open(path, opr_open_params(.keeps_level = true), &volume, &err));
    assert_true(opr_volume_header(volume)->keeps_level);
    opr_volume_destroy(&volume);
    assert_ok(opr_volume_open(path, opr_open_params(.axes = "xyz"), &volume, &err));
    assert_null(opr_volume_level(volume, 1));
    opr_volume_destroy(&volume);
}

static void unusable_levels_are_left_out(void **state)
{
    (void)state;
    put_level("fine", "8,20,40", 10, "");
    put_level("half", "4,10,20", 0, "");
    put_level("signed", "4,10,20", 0, ",'dtype':'|i1'");
    put_level("wide", "4,10,41", 0, "");
    put_level("coarse", "2,5,10", 12, "");
    put_json("image/unwritten", ".zarray",
             "{'zarr_format':2,'shape':[4,10,20],'chunks':[1,2,3],'order':'C','dtype':'|u1'}");
    const char *cases[][2] = {{"{'path':'absent'}", "is missing"},
                              {"{'path':'signed'}", "another type"},
                              {"{'path':'wide'}", "larger"},
                              {"{'path':'unwritten'}", "no chunks"},
                              {LEVEL("half", SCALE(2, 2, 1)), "along x"},
                              {LEVEL("half", SCALE(2, -2, 2)), "along y"},
                              {LEVEL("half", SCALE(2, 2, 2) "," SHIFT(90, 0, 0)), "along z"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        blob list = {0};
        add_text(&list, "{'path':'fine'},%s,{'path':'coarse'}", cases[i][0]);
        opr_volume *volume = open_volume(put_image(list.bytes));
        assert_int_equal(heard.count, 1);
        assert_contains(heard.last, "leaving out level 1");
        assert_contains(heard.last, cases[i][1]);
        assert_level(volume, 1, (int64_t[]){10, 5, 2}, (double[]){4, 4, 4}, (double[]){0, 0, 0},
                     12);
        opr_volume_destroy(&volume);
    }
}

static void half_floats_keep_their_levels(void **state)
{
    (void)state;
    put_level("h0", "8,20,40", 2, ",'dtype':'<f2'");
    put_level("h1", "4,10,20", 3, ",'dtype':'<f2'");
    opr_volume *volume = open_volume(put_image("{'path':'h0'},{'path':'h1'}"));
    float value = 0;
    assert_ok(
        opr_volume_read(volume, &(opr_region){{9, 9, 3}, {1, 1, 1}, .level = 1}, &value, &err));
    assert_near(value, 3, 0);
    opr_volume_destroy(&volume);
}

enum { THREADS = 6, CHANNELS = 2, FRAMES = 4 };

typedef struct reading {
    const opr_volume *volume;
    uint64_t seed;
    int wrong;
} reading;

// Alternates between whole frames in order, which are kept in batches, and random boxes.
static void *read_at_random(void *user)
{
    reading *self = user;
    for (int round = 0; round < 200; round++) {
        opr_region box = {
            .size = {NX, NY, NZ}, .channel = round / 8 % CHANNELS, .frame = round / 2 % FRAMES};
        for (int axis = 0; axis < 3 && round % 2; axis++) {
            box.origin[axis] = (int)(random_unit(&self->seed) * (double)box.size[axis]);
            box.size[axis] -= box.origin[axis];
        }
        int16_t voxels[NX * NY * NZ] = {0};
        const int16_t *next = voxels;
        self->wrong += opr_volume_read(self->volume, &box, voxels, NULL) != OPR_OK;
        for (int z = (int)box.origin[2]; z < NZ; z++)
            for (int y = (int)box.origin[1]; y < NY; y++)
                for (int x = (int)box.origin[0]; x < NX; x++)
                    self->wrong += *next++ != ramp(x, y, z, box.channel, box.frame);
    }
    return NULL;
}

static void assert_reads_may_overlap(const char *path)
{
    opr_volume *volume = open_volume(path);
    pthread_t threads[THREADS];
    reading readings[THREADS];
    for (int i = 0; i < THREADS; i++) {
        readings[i] = (reading){volume, (uint64_t)i + 1, 0};
        require(pthread_create(&threads[i], NULL, read_at_random, &readings[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(readings[i].wrong, 0);
    opr_volume_destroy(&volume);
}

static void reads_may_overlap(void **state)
{
    (void)state;
    put_array("shared", (store){.v3 = true,
                                .sharded = true,
                                .how = WITH_BLOSC,
                                .channels = CHANNELS,
                                .frames = FRAMES,
                                .chunk = {4, 1, 2, 2, 3},
                                .per_shard = {1, 1, 2, 1, 2}});
    assert_reads_may_overlap(scratch_path("shared"));

    blob nrrd = {0};
    add_text(&nrrd,
             "NRRD0004\ntype: int16\ndimension: 5\nsizes: %d %d %d %d %d\nendian: big\n"
             "kinds: vector domain domain domain time\nencoding: raw\n\n",
             CHANNELS, NX, NY, NZ, FRAMES);
    assert_reads_may_overlap(save("shared.nrrd", add_ramp(&nrrd, "cxyzt", CHANNELS, FRAMES, true)));
}

static void a_rewritten_shard_is_indexed_again(void **state)
{
    (void)state;
    const store s = {
        .v3 = true, .sharded = true, .chunk = {1, 1, 1}, .per_shard = {1, 1, NZ, 1, 1}};
    const char *shard = put_array("live", s);
    opr_volume *volume = open_volume(scratch_path("live"));
    const opr_region first = {.size = {1, 1, 1}};
    assert_ok(opr_volume_read(volume, &first, &(int16_t){0}, &err));
    FILE *file = fopen(shard, "a");
    require(file && fputc(0, file) == 0 && fclose(file) == 0);
    assert_fails(opr_volume_read(volume, &first, &(int16_t){0}, &err), OPR_ERR_FORMAT, "checksum");
    opr_volume_destroy(&volume);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_lie_where_their_transformations_say),
        cmocka_unit_test(unusable_levels_are_left_out),
        cmocka_unit_test(half_floats_keep_their_levels),
        cmocka_unit_test(reads_may_overlap),
        cmocka_unit_test(a_rewritten_shard_is_indexed_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
