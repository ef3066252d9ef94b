// Writing pyramids, and reading them back.
#include "../fixture.h"

#include <dirent.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

// A volume of int16 that is computed as it is read.
typedef struct field {
    int (*at)(int64_t x, int64_t y, int64_t z);
    int64_t size[3];
    int64_t next;      // the voxel after the last that was read, counted through the whole
    int steps_back;    // reads that did not start there
    size_t most_bytes; // of one read
    int64_t bad_slice; // from which reading fails, unless 0
} field;

static opr_status read_field(void *user, const opr_region *region, void *voxels, opr_error *error)
{
    field *self = user;
    const int64_t *at = region->origin, *size = region->size;
    if (self->bad_slice && at[2] + size[2] > self->bad_slice)
        return opr_fail(error, OPR_ERR_FORMAT, "the source is damaged");
    const size_t count = (size_t)(size[0] * size[1] * size[2]);
    const int64_t first = (at[2] * self->size[1] + at[1]) * self->size[0] + at[0];
    self->steps_back += first != self->next;
    self->next = first + (int64_t)count;
    self->most_bytes = 2 * count > self->most_bytes ? 2 * count : self->most_bytes;
    int16_t *out = voxels;
    for (int64_t z = at[2]; z < at[2] + size[2]; z++)
        for (int64_t y = at[1]; y < at[1] + size[1]; y++)
            for (int64_t x = at[0]; x < at[0] + size[0]; x++)
                *out++ = (int16_t)(self->at(x, y, z) + 100 * region->channel + 200 * region->frame);
    return OPR_OK;
}

static int slope_at(int64_t x, int64_t y, int64_t z)
{
    return (int)(4 * x - 8 * y + 12 * z);
}

// The rest of the header is in `params`.
static opr_volume *volume_of(field *from, opr_volume_params *params)
{
    memcpy(params->size, from->size, sizeof params->size);
    params->type = OPR_I16;
    params->read = read_field;
    params->user = from;
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(params, &volume, &err));
    return volume;
}

static opr_volume *round_trip(const opr_volume *volume, const char *name,
                              const opr_zarr_params *params)
{
    assert_ok(opr_volume_save_zarr(volume, scratch_path(name), params, &err));
    opr_volume *copy = open_volume(scratch_path(name));
    assert_int_equal(heard.count, 0);
    return copy;
}

static void *read_level(const opr_volume *volume, int level, int channel, int frame, size_t *bytes)
{
    opr_region all = {.channel = channel, .frame = frame, .level = level};
    require(opr_volume_level(volume, level));
    memcpy(all.size, opr_volume_level(volume, level)->size, sizeof all.size);
    *bytes = (size_t)(all.size[0] * all.size[1] * all.size[2]) *
             opr_type_size(opr_volume_header(volume)->type);
    void *voxels = malloc(*bytes);
    assert_ok(opr_volume_read(volume, &all, voxels, &err));
    return voxels;
}

static void assert_same_voxels(const opr_volume *a, const opr_volume *b)
{
    const opr_volume_params *header = opr_volume_header(a);
    assert_int_equal(opr_volume_header(b)->type, header->type);
    assert_memory_equal(opr_volume_header(b)->size, header->size, sizeof header->size);
    for (int i = 0; i < header->channels * header->frames; i++) {
        size_t bytes = 0;
        void *own = read_level(a, 0, i % header->channels, i / header->channels, &bytes);
        void *other = read_level(b, 0, i % header->channels, i / header->channels, &bytes);
        assert_true(memcmp(own, other, bytes) == 0);
        free(own);
        free(other);
    }
}

static int entries_in(const char *folder)
{
    int count = -2;
    DIR *listing = opendir(scratch_path(folder));
    require(listing);
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

// ---- Voxels and levels ----

// The mean of a linear field is its value at the centre, wherever a level says that its voxels lie.
static void levels_hold_means_where_they_say(void **state)
{
    (void)state;
    field from = {slope_at, .size = {1101, 20, 9}};
    opr_volume *volume =
        volume_of(&from, opr_volume_params(.channels = 2, .frames = 2, .spacing_mm = {1, 1, 4}));
    opr_volume *copy = round_trip(volume, "means.ome.zarr", NULL);
    assert_same_voxels(volume, copy);
    const int64_t sizes[][3] = {{1101, 20, 9}, {551, 10, 9}, {276, 5, 9},
                                {138, 3, 5},   {69, 2, 3},   {35, 1, 2}};
    assert_null(opr_volume_level(copy, COUNT(sizes)));
    for (int i = 0; i < (int)COUNT(sizes); i++) {
        size_t bytes = 0;
        int16_t *voxels = read_level(copy, i, 1, 1, &bytes);
        const opr_level *level = opr_volume_level(copy, i);
        assert_memory_equal(level->size, sizes[i], sizeof level->size);
        for (int64_t index = 0; index < (int64_t)bytes / 2; index += 7) {
            double expected = 300;
            bool is_whole = true;
            for (int64_t axis = 0, rest = index; axis < 3; rest /= level->size[axis++]) {
                const double low =
                    level->scale[axis] * (double)(rest % level->size[axis]) + level->shift[axis];
                is_whole &= low + level->scale[axis] <= (double)from.size[axis];
                expected += (double[]){4, -8, 12}[axis] * (low + level->scale[axis] / 2 - 0.5);
            }
            if (is_whole)
                assert_near(voxels[index], expected, 1e-9);
        }
        if (i == 1) // the last cell has only one column
            assert_int_equal(voxels[550], 300 + 4 * 1100 - 4);
        free(voxels);
    }
    opr_volume_destroy(&copy);
    opr_volume_destroy(&volume);
}

static void small_budgets_change_nothing_and_streams_go_forwards(void **state)
{
    (void)state;
    const uint64_t budgets[] = {2 << 20, 64 << 20};
    for (int i = 0; i < 4; i++) {
        field from = {slope_at, .size = {150, 70, 131}};
        opr_volume *volume = volume_of(&from, opr_volume_params(.sequential = i % 2));
        opr_volume *copy =
            round_trip(volume, "budget.zarr", opr_zarr_params(.memory_budget = budgets[i / 2]));
        assert_true(from.most_bytes <= budgets[i / 2] / 2);
        if (i % 2)
            assert_int_equal(from.steps_back, 0);
        assert_int_equal(entries_in("budget.zarr"), 4);
        assert_same_voxels(volume, copy);
        opr_volume_destroy(&copy);
        opr_volume_destroy(&volume);
    }
}

static void every_type_keeps_its_bits(void **state)
{
    (void)state;
    uint64_t seed = 3;
    uint8_t bytes[67 * 3 * 2 * 8];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(256 * random_unit(&seed));
    for (opr_type type = OPR_U8; type <= OPR_F64; type++) {
        opr_volume *volume = NULL;
        assert_ok(opr_volume_create(
            opr_volume_params(.size = {67, 3, 2}, .type = type, .voxels = bytes), &volume, &err));
        opr_volume *copy = round_trip(volume, "type.zarr", NULL);
        assert_same_voxels(volume, copy);
        opr_volume_destroy(&copy);
        opr_volume_destroy(&volume);
    }
}

enum { CELLS = 33, WIDTH = 2 * CELLS };

// Converts a volume that is one cell high and deep, and checks the first voxels of level 1. The
// cells after those given repeat the last. Returns the copy.
static opr_volume *assert_cells_become(const float (*cells)[8], const float *expected, int count,
                                       const opr_volume_facts *facts, opr_content content)
{
    float voxels[4][WIDTH];
    for (int row = 0; row < 4; row++)
        for (int x = 0; x < WIDTH; x++)
            voxels[row][x] = cells[x / 2 < count ? x / 2 : count - 1][2 * row + x % 2];
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(
        opr_volume_params(.size = {WIDTH, 2, 2}, .type = OPR_F32, .voxels = voxels, .facts = facts),
        &volume, &err));
    opr_volume *copy = round_trip(volume, "cells.zarr", opr_zarr_params(.content = content));
    size_t bytes = 0;
    float *found = read_level(copy, 1, 0, 0, &bytes);
    assert_memory_equal(found, expected, (size_t)count * sizeof *found);
    free(found);
    opr_volume_destroy(&volume);
    return copy;
}

static void missing_values_stay_out_of_means(void **state)
{
    (void)state;
    const float cells[][8] = {{NAN, 1, 2, 6, INFINITY, NAN, NAN, NAN},
                              {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN},
                              {-999, -999, -999, 5, -999, 6, -999, -999},
                              {-999, -999, -999, -999, -999, -999, -999, -999},
                              {1, 2, 3, 4, 5, 6, 7, 8}};
    const float valid[] = {3, NAN, 5.5F, -999, 4.5F}, all[] = {3, NAN, -747.875F, -999, 4.5F};
    for (opr_missing rule = OPR_MISSING_NONE; rule <= OPR_MISSING_DETECT; rule++) {
        const double stated = rule == OPR_MISSING_STATED ? -999 : 0;
        opr_volume *copy = assert_cells_become(
            cells, rule ? valid : all, COUNT(cells),
            opr_volume_facts(.missing = rule, .missing_range = {stated, stated}), 0);
        const opr_volume_facts *facts = opr_volume_describe(copy);
        assert_int_equal(facts->missing, rule ? OPR_MISSING_STATED : OPR_MISSING_NONE);
        assert_near(facts->missing_range[1], rule ? -999 : 0, 0);
        opr_volume_destroy(&copy);
    }
    // A mean must not become missing.
    opr_volume *copy =
        assert_cells_become((const float[][8]){{1, -1, 1, -1, 1, -1, 1, -1}}, (float[]){1}, 1,
                            opr_volume_facts(.missing = OPR_MISSING_STATED), 0);
    opr_volume_destroy(&copy);
}

static int blocks_at(int64_t x, int64_t y, int64_t z)
{
    return x < 71 ? 0 : (int)((x / 15 + y / 15 + z / 15) % 3) * 50;
}

static void labels_are_never_averaged(void **state)
{
    (void)state;
    const float cells[][8] = {
        {2, 9, 9, 2, 9, 4, 4, 0}, {0, 0, 0, 0, 7, 7, 7, 7}, {5, 5, 5, 0, 0, 0, 0, 1}};
    opr_volume *copy =
        assert_cells_become(cells, (float[]){9, 7, 0}, COUNT(cells), NULL, OPR_CONTENT_LABELS);
    opr_volume_destroy(&copy);

    // Nothing says that these are labels. With the small budget, a sample of chunks has to tell.
    for (uint64_t budget = 0; budget <= 8 << 20; budget += 8 << 20) {
        field from = {blocks_at, .size = {200, 70, 66}};
        opr_volume *volume = volume_of(&from, opr_volume_params(.channels = 1));
        copy = round_trip(volume, "guessed.zarr", opr_zarr_params(.memory_budget = budget));
        assert_int_equal(opr_volume_describe(copy)->content, OPR_CONTENT_LABELS);
        size_t bytes = 0;
        int16_t *voxels = read_level(copy, 2, 0, 0, &bytes);
        int seen = 0;
        for (size_t i = 0; i < bytes / 2; i++)
            seen |= voxels[i] % 50 ? 8 : 1 << voxels[i] / 50;
        assert_int_equal(seen, 7);
        free(voxels);
        opr_volume_destroy(&copy);
        opr_volume_destroy(&volume);
    }
}

static void a_mask_keeps_its_two_values(void **state)
{
    (void)state;
    const float cells[][8] = {{0, 0, 0, 0, 0, 255, 255, 255}, {255, 255, 255, 255, 255, 0, 0, 0}};
    opr_volume *copy = assert_cells_become(cells, (float[]){0, 255}, COUNT(cells), NULL, 0);
    opr_volume_destroy(&copy);
}

static int speck_at(int64_t x, int64_t y, int64_t z)
{
    (void)y, (void)z;
    return x == 1100 ? 77 : -1000;
}

static void blank_chunks_and_shards_are_left_out(void **state)
{
    (void)state;
    field from = {speck_at, .size = {2100, 3, 2}};
    opr_volume *volume = volume_of(&from, opr_volume_params(.channels = 1));
    opr_volume *copy = round_trip(volume, "sparse.zarr", NULL);
    assert_same_voxels(volume, copy);
    assert_int_equal(entries_in("sparse.zarr/0/c/0/0"), 1);
    size_t size = 0;
    char *shard = read_whole_file(scratch_path("sparse.zarr/0/c/0/0/1"), &size);
    for (size_t i = 0; i < 16; i++) // the last byte of each entry of the index
        assert_int_equal(shard[size - 4 - 16 * (15 - i) - 1] == 0, i == 1);
    free(shard);
    opr_volume_destroy(&copy);
    opr_volume_destroy(&volume);

    // Without any chunk, a store would pass for a failed copy.
    from.size[0] = 100;
    volume = volume_of(&from, opr_volume_params(.channels = 1));
    copy = round_trip(volume, "sparse.zarr", NULL);
    assert_same_voxels(volume, copy);
    assert_non_null(opr_volume_level(copy, 1));
    opr_volume_destroy(&copy);
    opr_volume_destroy(&volume);
}

// ---- Facts ----

static void facts_and_geometry_come_back(void **state)
{
    (void)state;
    const opr_channel_facts channels[] = {{"DAPI", "\xB5g", {-5, 40}}, {0}, {.name = "\"x\""}};
    const opr_label_facts labels[] = {{INT64_MAX / 2, 2, true, {0.1F, 0.2F, 0.3F}, "liver"},
                                      {.label = -4}};
    const double times[] = {0.5, 0.7, 2};
    const opr_volume_facts *facts =
        opr_volume_facts(.unit = OPR_UNIT_UM, .orientation = OPR_ORIENTATION_ANATOMICAL,
                         .content = OPR_CONTENT_PET,
                         .assumed = OPR_ASSUMED_HANDEDNESS | OPR_ASSUMED_SLICE_SPACING,
                         .channels = channels, .labels = labels, .label_count = 2,
                         .frame_times = times, .times_are_seconds = true, .low_is_bright = true,
                         .missing = OPR_MISSING_STATED, .missing_range = {-90, -80},
                         .description = "Doe's head", .patient = "Doe^Jane", .date = "20010203");
    const double m[16] = {0, -0.3, 0.4, 0, 0.7, 0, 0, 0, 0.1, 0.8, 0.6, 0, 11, -22, 33, 1};
    opr_volume_params *params =
        opr_volume_params(.channels = 3, .frames = 3, .slope = 0.1, .intercept = -7, .is_rgb = true,
                          .channel_colors[1] = {0.3F, 0, 1}, .facts = facts);
    memcpy(params->index_to_lps, m, sizeof m);
    field from = {slope_at, .size = {70, 4, 2}};
    opr_volume *volume = volume_of(&from, params);
    notes told = {0};
    opr_volume *copy =
        round_trip(volume, "facts.zarr", opr_zarr_params(.log = {collect_note, &told}));
    assert_int_equal(told.count, 2);
    assert_contains(told.last, "0.1 x one of those - 7");

    const opr_volume_params *header = opr_volume_header(copy);
    const opr_volume_facts *got = opr_volume_describe(copy);
    for (int i = 0; i < 16; i++)
        assert_near(header->index_to_lps[i], m[i], 1e-14);
    assert_true(header->slope == 0.1 && header->intercept == -7 && header->is_rgb);
    assert_memory_equal(header->channel_colors, params->channel_colors,
                        sizeof params->channel_colors);
    assert_true(got->unit == facts->unit && got->orientation == facts->orientation &&
                got->content == facts->content && got->assumed == facts->assumed);
    assert_true(got->times_are_seconds && got->low_is_bright && got->missing == facts->missing);
    assert_memory_equal(got->missing_range, facts->missing_range, sizeof got->missing_range);
    assert_memory_equal(got->frame_times, times, sizeof times);
    assert_string_equal(got->channels[0].name, "DAPI");
    assert_string_equal(got->channels[0].unit, "\xC2\xB5g");
    assert_memory_equal(got->channels[0].window, channels[0].window, sizeof channels[0].window);
    assert_true(!got->channels[1].name && got->channels[1].window[1] == 0);
    assert_string_equal(got->channels[2].name, "\"x\"");
    double rgb[3];
    assert_int_equal(got->label_count, 2);
    assert_string_equal(opr_volume_label(copy, 2, INT64_MAX / 2, rgb), "liver");
    assert_near(rgb[1], 0.2F, 0);
    char *json = read_whole_file(scratch_path("facts.zarr/zarr.json"), NULL);
    assert_true(!strstr(json, "Doe") && !strstr(json, "20010203"));
    free(json);
    opr_volume_destroy(&copy);

    // The first voxel of level 1 lies between the first two, along the axes that were halved.
    assert_ok(
        opr_volume_open(scratch_path("facts.zarr"), opr_open_params(.level = 1), &copy, &err));
    for (int i = 0; i < 3; i++) {
        assert_near(opr_volume_header(copy)->index_to_lps[i], 2 * m[i], 1e-14);
        assert_near(opr_volume_header(copy)->index_to_lps[12 + i],
                    m[12 + i] + (m[i] + m[4 + i]) / 2, 1e-14);
    }
    opr_volume_destroy(&copy);
    opr_volume_destroy(&volume);
}

// ---- Whole or not at all ----

typedef struct countdown {
    int left;
    double last;
} countdown;

static bool count_down(void *user, double fraction)
{
    countdown *self = user;
    assert_true(fraction >= self->last && fraction <= 1);
    self->last = fraction;
    return self->left-- != 0;
}

static void failures_leave_the_older_store_and_nothing_else(void **state)
{
    (void)state;
    make_folder("safe");
    field old_field = {blocks_at, .size = {80, 2, 2}}, from = {slope_at, .size = {70, 3, 130}};
    opr_volume *older = volume_of(&old_field, opr_volume_params(.channels = 1));
    opr_volume *volume = volume_of(&from, opr_volume_params(.channels = 1));
    char *path = strdup(scratch_path("safe/out.zarr"));
    from.bad_slice = 100;
    assert_fails(opr_volume_save_zarr(volume, path, opr_zarr_params(.memory_budget = 1), &err),
                 OPR_ERR_FORMAT, "damaged");
    assert_int_equal(entries_in("safe"), 0);
    from.bad_slice = 0;

    assert_ok(opr_volume_save_zarr(older, path, NULL, &err));
    require(chmod(path, 0700) == 0);
    struct rlimit before;
    require(getrlimit(RLIMIT_FSIZE, &before) == 0 &&
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max}) == 0);
    opr_status status = opr_volume_save_zarr(volume, path, NULL, &err);
    require(setrlimit(RLIMIT_FSIZE, &before) == 0);
    assert_fails(status, OPR_ERR_IO, "free some space");

    // Cancels at each report in turn, until there is none left.
    countdown count = {0};
    for (int reports = 0; status != OPR_OK; reports++) {
        opr_volume *kept = open_volume(path);
        assert_same_voxels(older, kept);
        opr_volume_destroy(&kept);
        count = (countdown){reports, 0};
        status = opr_volume_save_zarr(volume, path,
                                      opr_zarr_params(.progress = {count_down, &count}), &err);
        assert_int_equal(status, count.left < 0 ? OPR_ERR_CANCELLED : OPR_OK);
        assert_int_equal(entries_in("safe"), 1);
    }
    assert_near(count.last, 1, 1e-12);
    opr_volume *newer = open_volume(path);
    assert_same_voxels(volume, newer);
    struct stat info;
    assert_true(stat(path, &info) == 0 && (info.st_mode & 0777) == 0700);
    free(path);
    opr_volume_destroy(&newer);
    opr_volume_destroy(&older);
    opr_volume_destroy(&volume);
}

static void nothing_but_a_store_is_replaced(void **state)
{
    (void)state;
    field from = {slope_at, .size = {3, 3, 3}};
    opr_volume *volume = volume_of(&from, opr_volume_params(.channels = 1));
    make_folder("own");
    make_folder("own/folder.zarr");
    scratch_text("own/folder.zarr/1", "x");
    scratch_text("own/file.zarr", "x");
    assert_ok(opr_volume_save_zarr(volume, make_folder("own/in.zarr"), NULL, &err));
    assert_ok(opr_volume_save_zarr(volume, scratch_path("own/mixed.zarr/"), NULL, &err));
    scratch_text("own/mixed.zarr/0/notes.txt", "x");
    require(symlink("in.zarr", scratch_path("own/link.zarr")) == 0);
    const char *cases[][3] = {{"own/folder.zarr", "other", "not just a Zarr store"},
                              {"own/file.zarr", "other", "not just a Zarr store"},
                              {"own/mixed.zarr", "other", "not just a Zarr store"},
                              {"own/absent/a.zarr", "other", "create its folder"},
                              {"own/in.zarr", "own/in.zarr/", "is the input"},
                              {"own/link.zarr", "own/in.zarr", "is the input"},
                              {"own/in.zarr", "own/in.zarr/0", "is the input"},
                              {"own/in.zarr/a.zarr", "own/link.zarr/zarr.json", "is the input"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(opr_volume_save_zarr(volume, scratch_path(cases[i][0]),
                                          opr_zarr_params(.source = scratch_path(cases[i][1])),
                                          &err),
                     OPR_ERR_IO, cases[i][2]);
    assert_fails(opr_volume_save_zarr(volume, scratch_path("own/a.nii"), NULL, &err),
                 OPR_ERR_ARGUMENT, "ends in .zarr");
    assert_int_equal(entries_in("own"), 5);
    assert_int_equal(entries_in("own/in.zarr"), 2);
    opr_volume_destroy(&volume);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_hold_means_where_they_say),
        cmocka_unit_test(small_budgets_change_nothing_and_streams_go_forwards),
        cmocka_unit_test(every_type_keeps_its_bits),
        cmocka_unit_test(missing_values_stay_out_of_means),
        cmocka_unit_test(labels_are_never_averaged),
        cmocka_unit_test(a_mask_keeps_its_two_values),
        cmocka_unit_test(blank_chunks_and_shards_are_left_out),
        cmocka_unit_test(facts_and_geometry_come_back),
        cmocka_unit_test(failures_leave_the_older_store_and_nothing_else),
        cmocka_unit_test(nothing_but_a_store_is_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
