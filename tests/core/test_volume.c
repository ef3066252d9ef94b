// Volumes: headers, readers, conversion and statistics.
#include "support/check.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>

static opr_statistics statistics_of(opr_volume_params *params)
{
    opr_volume *volume = NULL;
    opr_statistics stats = {.struct_size = sizeof stats};
    assert_ok(opr_volume_create(params, &volume, &err));
    assert_ok(opr_volume_statistics(volume, 0, 0, &stats, &err));
    opr_volume_destroy(&volume);
    assert_null(volume);
    return stats;
}

static void statistics_are_in_data_units_and_world_space(void **state)
{
    const int16_t voxels[4] = {10, 10, 10, 2};
    const opr_statistics stats =
        statistics_of(opr_volume_params(.size = {2, 2, 1}, .type = OPR_I16, .voxels = voxels,
                                        .slope = -2, .intercept = 100, .spacing_mm = {3, 5, 7}));
    assert_near(stats.min, 80, 0);
    assert_near(stats.max, 96, 0);
    assert_near(stats.mean, 84, 1e-12);
    assert_near(stats.centroid_lps[0], 3, 1e-12);
    assert_near(stats.centroid_lps[1], 5, 1e-12);
    assert_near(stats.centroid_lps[2], 0, 0);
}

#define assert_survives(c_type, opr, low, middle, high)                                            \
    do {                                                                                           \
        const c_type voxels[3] = {middle, high, low};                                              \
        const opr_statistics stats =                                                               \
            statistics_of(opr_volume_params(.size = {3, 1, 1}, .type = (opr), .voxels = voxels));  \
        const double span = (double)(high) - (double)(low);                                        \
        assert_near(stats.min, (double)(low), 1e-12 * span);                                       \
        assert_near(stats.max, (double)(high), 1e-12 * span);                                      \
        assert_near(stats.mean, (double)(low) / 3 + (double)(middle) / 3 + (double)(high) / 3,     \
                    1e-6 * span);                                                                  \
    } while (0)

static void converted_types_keep_their_values(void **state)
{
    assert_survives(int8_t, OPR_I8, -128, 3, 127);
    assert_survives(int32_t, OPR_I32, -1024, 40, 3071);
    assert_survives(int32_t, OPR_I32, INT32_MIN, 5, INT32_MAX);
    assert_survives(uint32_t, OPR_U32, 4000000000U, 4000000001U, 4000000900U);
    assert_survives(int64_t, OPR_I64, -5000000000, 0, 7000000000);
    assert_survives(uint64_t, OPR_U64, 0, 9, UINT64_MAX);
    assert_survives(double, OPR_F64, 1e9, 1e9 + 0.25, 1e9 + 1); // a float would merge these
    assert_survives(double, OPR_F64, 0, 1e-70, 4e-70);          // and lose these
    assert_survives(double, OPR_F64, -1e200, 0, 3e200);
}

// Large enough to be shared among threads, and odd so that the shares are uneven.
enum { WIDE = 101, LARGE = WIDE * WIDE * WIDE, BINS = 8 };

// The voxels hold `low` + 0, 1, ... 199 over and over, but the very last is `low` + 255.
static void assert_large_volume_is_counted(opr_type type, const void *voxels, double low)
{
    uint64_t expected[BINS] = {[0] = 1}, counts[BINS];
    double sum = 255;
    for (int i = 0; i < LARGE - 1; i++) {
        expected[BINS - 1 - i % 200 / 32]++;
        sum += i % 200;
    }
    opr_volume_params *params = opr_volume_params(.size = {WIDE, WIDE, WIDE}, .type = type,
                                                  .voxels = voxels, .slope = -1, .intercept = low);
    const opr_statistics stats = statistics_of(params);
    assert_near(stats.min, -255, 0);
    assert_near(stats.max, 0, 0);
    assert_near(stats.mean, -sum / LARGE, 1e-9);
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(params, &volume, &err));
    assert_ok(opr_volume_histogram(volume, 0, 0, -255.5, 0.5, counts, BINS, &err));
    assert_memory_equal(counts, expected, sizeof counts);
    opr_volume_destroy(&volume);
}

#define assert_counted(c_type, opr, low)                                                           \
    do {                                                                                           \
        static c_type voxels[LARGE];                                                               \
        for (int i = 0; i < LARGE; i++)                                                            \
            voxels[i] = (c_type)((low) + (i < LARGE - 1 ? i % 200 : 255));                         \
        assert_large_volume_is_counted(opr, voxels, low);                                          \
    } while (0)

static void every_voxel_of_a_large_volume_counts_once(void **state)
{
    assert_counted(uint8_t, OPR_U8, 0);
    assert_counted(int16_t, OPR_I16, INT16_MIN);
    assert_counted(int16_t, OPR_I16, -100);
    assert_counted(uint16_t, OPR_U16, UINT16_MAX - 255);
    assert_counted(float, OPR_F32, -100);
}

typedef struct reader {
    int reads, releases;
    bool broken;
} reader;

static opr_status read_sevens(void *user, const opr_region *region, void *voxels, opr_error *error)
{
    reader *self = user;
    self->reads++;
    memset(voxels, 7 + region->frame, region->size[0] * region->size[1] * region->size[2]);
    return self->broken ? opr_fail(error, OPR_ERR_IO, "the disk\nis gone") : OPR_OK;
}

static void release_reader(void *user)
{
    ((reader *)user)->releases++;
}

static void a_reader_is_called_late_and_once(void **state)
{
    reader source = {.broken = true};
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(opr_volume_params(.size = {3, 4, 5}, .type = OPR_U8, .frames = 2,
                                                  .read = read_sevens, .release = release_reader,
                                                  .user = &source),
                                &volume, &err));
    assert_int_equal(source.reads, 0);
    assert_fails(opr_volume_load(volume, 0, 1, &err), OPR_ERR_IO, "the disk is gone");
    source.broken = false;
    assert_ok(opr_volume_load(volume, 0, 1, &err));
    uint64_t counts[4];
    assert_ok(opr_volume_histogram(volume, 0, 1, 6, 10, counts, 4, &err));
    assert_memory_equal(counts, ((uint64_t[]){0, 0, 60, 0}), sizeof counts);
    assert_int_equal(source.reads, 2);
    opr_volume_destroy(&volume);
    assert_int_equal(source.releases, 1);
}

typedef struct gate {
    sem_t entered, opened;
    int reads;
} gate;

// Frame 1 takes until the gate opens.
static opr_status read_slowly(void *user, const opr_region *region, void *voxels, opr_error *why)
{
    gate *self = user;
    self->reads++;
    *(uint8_t *)voxels = 10 + region->frame;
    if (region->frame == 1) {
        sem_post(&self->entered);
        sem_wait(&self->opened);
    }
    return OPR_OK;
}

static void *prefetch_second(void *volume)
{
    return opr_volume_prefetch(volume, 0, 1, NULL) == OPR_OK ? volume : NULL;
}

static double value_at(const opr_volume *volume, int frame, opr_sampling sampling, double x,
                       double y, double z)
{
    double value = 0;
    assert_ok(opr_volume_sample(volume, 0, frame, sampling, (double[]){x, y, z}, 1, &value, &err));
    return value;
}

static void a_frame_is_read_ahead_while_the_last_stays_in_use(void **state)
{
    gate source = {0};
    sem_init(&source.entered, 0, 0);
    sem_init(&source.opened, 0, 0);
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(opr_volume_params(.size = {1, 1, 1}, .type = OPR_U8, .frames = 2,
                                                  .read = read_slowly, .user = &source),
                                &volume, &err));
    assert_ok(opr_volume_load(volume, 0, 0, &err));
    pthread_t thread;
    void *result = NULL;
    assert_int_equal(pthread_create(&thread, NULL, prefetch_second, volume), 0);
    sem_wait(&source.entered);
    assert_near(value_at(volume, 0, 0, 0, 0, 0), 10, 0);
    sem_post(&source.opened);
    pthread_join(thread, &result);
    assert_non_null(result);
    assert_near(value_at(volume, 1, 0, 0, 0, 0), 11, 0);
    assert_ok(opr_volume_prefetch(volume, 0, 1, &err));
    assert_int_equal(source.reads, 2);
    assert_fails(opr_volume_prefetch(volume, 0, 2, &err), OPR_ERR_ARGUMENT, "no frame 2");
    opr_volume_destroy(&volume);
}

// The first index runs along -y in steps of 2, and the second along x.
static void samples_are_in_data_units_and_world_space(void **state)
{
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(
        opr_volume_params(.size = {2, 2, 1}, .type = OPR_I16,
                          .voxels = (int16_t[]){0, 10, 100, 110}, .slope = 2, .intercept = -5,
                          .index_to_lps = {0, -2, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 7, 0, 0, 1}),
        &volume, &err));
    assert_near(value_at(volume, 0, OPR_SAMPLING_LINEAR, 7.25, -1.5, 0), 2 * 32.5 - 5, 1e-12);
    assert_near(value_at(volume, 0, OPR_SAMPLING_NEAREST, 7.25, -1.5, 0), 15, 0);
    assert_near(value_at(volume, 0, OPR_SAMPLING_LINEAR, 8.5, -3, 0.5), 215, 0);
    assert_true(isnan(value_at(volume, 0, OPR_SAMPLING_LINEAR, 8.51, 0, 0)));
    assert_true(isnan(value_at(volume, 0, OPR_SAMPLING_NEAREST, NAN, 0, 0)));
    assert_fails(opr_volume_sample(volume, 0, 0, OPR_SAMPLING_CUBIC, NULL, 0, NULL, &err),
                 OPR_ERR_ARGUMENT, "linear or nearest");
    opr_volume_destroy(&volume);
}

// Along the rows, along a column and obliquely, each of which takes another way, and past the
// edges.
static void a_lattice_has_the_values_of_its_points(void **state)
{
    enum { WIDTH = 23, HEIGHT = 5 };
    static const double acrosses[][3] = {{0, -0.7, 0}, {0.3, 0, 0}, {0.21, -0.4, 0.13}};
    float voxels[6 * 5 * 4];
    for (size_t i = 0; i < COUNT(voxels); i++)
        voxels[i] = i == 40 ? NAN : i * 37 % 101;
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(
        opr_volume_params(.size = {6, 5, 4}, .type = OPR_F32, .voxels = voxels, .slope = 2,
                          .index_to_lps = {0, -2, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 7, 0, 0, 1}),
        &volume, &err));
    for (size_t n = 0; n < 2 * COUNT(acrosses); n++) {
        const opr_sampling sampling = n % 2 ? OPR_SAMPLING_NEAREST : OPR_SAMPLING_LINEAR;
        opr_lattice on = {{6.213, 0.817, 0.31}, {0}, {0.4, -0.3, 0.9}, WIDTH, .height = HEIGHT};
        memcpy(on.across, acrosses[n / 2], sizeof on.across);
        double values[HEIGHT][WIDTH], p[3];
        int known = 0;
        assert_ok(opr_volume_sample_lattice(volume, 0, 0, sampling, &on, *values, &err));
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                for (int i = 0; i < 3; i++)
                    p[i] = on.first[i] + x * on.across[i] + y * on.up[i];
                const double expected = value_at(volume, 0, sampling, p[0], p[1], p[2]);
                assert_int_equal(isnan(values[y][x]), isnan(expected));
                if (!isnan(expected))
                    assert_near(values[y][x], expected, 1e-3);
                known += !isnan(expected);
            }
        assert_in_range(known, 20, WIDTH * HEIGHT - 20);
    }
    opr_volume_destroy(&volume);
}

static void regions_come_from_the_right_place(void **state)
{
    uint16_t voxels[2 * 4 * 3 * 2], part[4];
    for (size_t i = 0; i < COUNT(voxels); i++)
        voxels[i] = i;
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(opr_volume_params(.size = {4, 3, 2}, .type = OPR_U16, .channels = 2,
                                                  .voxels = voxels, .borrow = true),
                                &volume, &err));
    opr_region region = {.origin = {2, 1, 1}, .size = {2, 2, 1}, .channel = 1};
    assert_ok(opr_volume_read(volume, &region, part, &err));
    assert_memory_equal(part, ((uint16_t[]){42, 43, 46, 47}), sizeof part);
    region.origin[1] = 2;
    assert_fails(opr_volume_read(volume, &region, part, &err), OPR_ERR_ARGUMENT, "along y");
    opr_volume_destroy(&volume);
}

#define assert_refused(words, ...)                                                                 \
    assert_fails(opr_volume_create(opr_volume_params(__VA_ARGS__), &volume, &err),                 \
                 OPR_ERR_ARGUMENT, words)

static void bad_headers_are_refused(void **state)
{
    opr_volume *volume = NULL;
    const uint8_t voxel = 0;
    assert_refused("type", .size = {1, 1, 1}, .voxels = &voxel);
    assert_refused("along z", .size = {1, 1, 0}, .type = OPR_U8, .voxels = &voxel);
    assert_refused("overflows", .size = {1 << 20, 1 << 20, 1 << 20}, .type = OPR_F64, .frames = 9,
                   .voxels = &voxel);
    assert_refused("exactly one", .size = {1, 1, 1}, .type = OPR_U8);
    assert_refused("finite", .size = {1, 1, 1}, .type = OPR_U8, .voxels = &voxel,
                   .spacing_mm = {1, NAN, 1});
    assert_refused("slope", .size = {1, 1, 1}, .type = OPR_U8, .voxels = &voxel, .slope = NAN);
    assert_refused("flattens", .size = {1, 1, 1}, .type = OPR_U8, .voxels = &voxel,
                   .index_to_lps = {1, 0, 0, 0, 2, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
    assert_refused("column-major", .size = {1, 1, 1}, .type = OPR_U8, .voxels = &voxel,
                   .index_to_lps = {1, 0, 0, 5, 0, 1, 0, 5, 0, 0, 1, 5, 0, 0, 0, 1});
    assert_null(volume);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_are_in_data_units_and_world_space),
        cmocka_unit_test(converted_types_keep_their_values),
        cmocka_unit_test(every_voxel_of_a_large_volume_counts_once),
        cmocka_unit_test(a_reader_is_called_late_and_once),
        cmocka_unit_test(a_frame_is_read_ahead_while_the_last_stays_in_use),
        cmocka_unit_test(samples_are_in_data_units_and_world_space),
        cmocka_unit_test(a_lattice_has_the_values_of_its_points),
        cmocka_unit_test(regions_come_from_the_right_place),
        cmocka_unit_test(bad_headers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
