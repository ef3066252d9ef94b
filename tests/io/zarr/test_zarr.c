#include "store.h"

#include <math.h>
#include <unistd.h>

static int pick(uint64_t *seed, int count)
{
    return (int)(random_unit(seed) * count);
}

static store random_store(uint64_t *seed)
{
    store s = {.v3 = pick(seed, 3)};
    s.nested = pick(seed, 2);
    s.big_endian = pick(seed, 2);
    s.how = pick(seed, SQUEEZES);
    s.channels = 1 + pick(seed, 2);
    s.frames = 1 + pick(seed, 2);
    s.reversed = !s.v3 && pick(seed, 2);
    for (int axis = 0; axis < RANK; axis++) {
        s.chunk[axis] = axis < 2 ? 1 + pick(seed, 2) : pick(seed, 2) * (1 + pick(seed, 4));
        s.per_shard[axis] = 1 + pick(seed, 2);
    }
    if (s.v3) {
        s.sharded = pick(seed, 2);
        s.index_first = pick(seed, 2);
        s.v2_keys = pick(seed, 2);
        s.crc = pick(seed, 2);
        s.outer_turn = pick(seed, 2) * pick(seed, RANK);
        s.inner_turn = pick(seed, 2) * pick(seed, RANK);
    }
    return s;
}

static void random_arrays_read_back_and_cuts_are_refused(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int i = 0; i < 80; i++) {
        char name[32];
        snprintf(name, sizeof name, "r\xC3\xA4ndom %d", i);
        const store s = random_store(&seed);
        const char *last = put_array(name, s);
        assert_ramp(open_volume(scratch_path(name)), s.channels, s.frames);
        assert_int_equal(heard.count, 0);
        size_t size = 0;
        free(read_whole_file(last, &size));
        // Behind a leading index, chunks that lie outside the array are never read.
        require(truncate(last, pick(&seed, s.sharded && s.index_first ? 20 : (int)size)) == 0);
        assert_bad_volume(scratch_path(name), "again");
    }
}

static void damage_never_crashes(void **state)
{
    (void)state;
    for (squeeze how = NONE; how < SQUEEZES; how++) {
        const char name[] = {'d', (char)('0' + how), '\0'};
        const char *chunk =
            put_array(name, (store){.v3 = true, .sharded = how == NONE, .how = how});
        assert_survives_damage(scratch_path(name), chunk, OPR_FILE_VOLUME, 0);
    }
    assert_survives_damage(scratch_path("d0"), scratch_path("d0/zarr.json"), OPR_FILE_VOLUME, 0);
}

static const char *put_empty(const char *fields)
{
    blob json = {0};
    add_text(&json,
             "{'zarr_format':2,'shape':[2,2,2],'chunks':[2,2,2],'order':'C','dtype':'<i2',%s}",
             fields);
    return put_json("empty", ".zarray", json.bytes);
}

static void assert_first_voxel(const char *path, const void *expected, size_t size)
{
    char voxel[8];
    opr_volume *volume = open_volume(path);
    assert_ok(opr_volume_read(volume, &(opr_region){.size = {1, 1, 1}}, voxel, &err));
    assert_memory_equal(voxel, expected, size);
    opr_volume_destroy(&volume);
}

static void missing_chunks_have_the_fill_value(void **state)
{
    (void)state;
    require(unlink(put_array("gap", (store){.v3 = true, .sharded = true, .big_endian = true})) ==
            0);
    assert_first_voxel(scratch_path("gap"), &(int16_t){-7}, 2);
    assert_first_voxel(put_empty("'fill_value':null"), &(int16_t){0}, 2);
    assert_contains(heard.last, "no chunks");
    assert_bad_volume(put_empty("'shape':[1500,1500,1500],'chunks':[64,64,64]"), "no chunks");
    assert_first_voxel(put_empty("'dtype':'>f4','fill_value':NaN"), &(float){NAN}, 4);
    assert_first_voxel(put_empty("'dtype':'<f4','fill_value':'0x3f800000'"), &(float){1}, 4);
    assert_first_voxel(put_empty("'dtype':'<f8','fill_value':'-Infinity'"), &(double){-INFINITY},
                       8);
    assert_first_voxel(put_empty("'dtype':'<u8','fill_value':18446744073709551615"),
                       &(uint64_t){UINT64_MAX}, 8);
}

static void levels_axes_and_geometry(void **state)
{
    (void)state;
    put_array("image/fine", (store){.channels = 2});
    put_array("image/coarse", (store){.frames = 2});
    const char *path = put_json(
        "image", ".zattrs",
        "\xEF\xBB\xBF{'note':'\\' "
        "NaN','max':NaN,'omero':{'channels':[{'color':'FF0'},{'color':'00ff33'}]},"
        "'multiscales':[{'axes':[{'name':'t'},{'name':'dye','type':'channel'},"
        "{'name':'depth','type':'space','unit':'centimeter'},{'name':'y'},{'name':'x','unit':'"
        "micrometer'}],"
        "'coordinateTransformations':[{'type':'scale','scale':[1,1,1,2,1]}],"
        "'datasets':[{'path':'fine','coordinateTransformations':[{'type':'scale','scale':[9,1,2,0."
        "5,4]},"
        "{'type':'translation','translation':[0,0,1,3,-5]}]},{'path':'coarse'}]}]}");
    assert_ramp(open_volume(scratch_path("image/.zattrs")), 2, 1);
    assert_contains(heard.last, "leaving out level 1: has another number of channels");
    assert_matrix(path, (double[]){4e-3, 0, 0, -5e-3, 0, 4e-3, 0, 6e-3, 0, 0, 20, 10});
    opr_volume *volume = NULL;
    assert_fails(opr_volume_open(path, opr_open_params(.level = 2), &volume, &err),
                 OPR_ERR_ARGUMENT, "no level 2");
    volume = open_volume(path);
    assert_memory_equal(opr_volume_header(volume)->channel_colors, ((float[]){0, 0, 0, 0, 1, 0.2F}),
                        sizeof(float[6]));
    opr_volume_destroy(&volume);
    assert_ok(opr_volume_open(path, opr_open_params(.level = 1), &volume, &err));
    assert_ramp(volume, 1, 2);
}

static void series_are_chosen(void **state)
{
    (void)state;
    const char *group =
        "{'zarr_format':3,'attributes':{'ome':{'multiscales':[{'datasets':[{'path':'0'}]}]}}}";
    put_array("all/0/0", (store){.v3 = true});
    put_array("all/1/0", (store){.v3 = true, .channels = 2});
    put_json("all/0", "zarr.json", group);
    put_json("all/1", "zarr.json", group);
    const char *path = put_json(
        "all", "zarr.json", "{'zarr_format':3,'attributes':{'ome':{'bioformats2raw.layout':3}}}");
    assert_ramp(open_volume(path), 2, 1);
    assert_contains(heard.last, "holds 2 images");
    opr_volume *volume = NULL;
    assert_fails(opr_volume_open(path, opr_open_params(.series = "-1"), &volume, &err),
                 OPR_ERR_ARGUMENT, "no series");
    assert_ok(opr_volume_open(path, opr_open_params(.series = "0"), &volume, &err));
    assert_ramp(volume, 1, 1);
    put_json("all/OME", ".zattrs", "{'series':['0']}");
    assert_ramp(open_volume(path), 1, 1);
}

static bool stop(void *user, double fraction)
{
    (void)user, (void)fraction;
    return false;
}

static void reading_can_be_cancelled(void **state)
{
    (void)state;
    put_array("slow", (store){.chunk = {1, 1, 1}});
    opr_volume *volume = NULL;
    assert_ok(opr_volume_open(scratch_path("slow"), opr_open_params(.progress = {stop, NULL}),
                              &volume, &err));
    assert_fails(opr_volume_load(volume, 0, 0, &err), OPR_ERR_CANCELLED, "cancelled");
    opr_volume_destroy(&volume);
}

static void refusals_name_their_cause(void **state)
{
    (void)state;
    const char *unsupported[][2] = {{"'dtype':'<c8'", "<c8"},
                                    {"'dtype':'<U2'", "<U2"},
                                    {"'filters':[{'id':'delta'}]", "delta"},
                                    {"'compressor':{'id':'lzma'}", "lzma"},
                                    {"'shape':[4]", "1 dimensions"},
                                    {"'chunks':[99999,99999,99999]", "claims chunks"}};
    for (size_t i = 0; i < COUNT(unsupported); i++)
        assert_refused(put_empty(unsupported[i][0]), OPR_FILE_VOLUME, OPR_ERR_UNSUPPORTED,
                       unsupported[i][1]);
    const char *arrays[][2] = {{"'fill_value':40000", "fill_value"},
                               {"'chunks':[0,1,1]", "chunks"},
                               {"'shape':[1,1,9999999]", "9999999 voxels"},
                               {"'order':'Z'", "order"},
                               {"", "not valid JSON"}};
    for (size_t i = 0; i < COUNT(arrays); i++)
        assert_bad_volume(put_empty(arrays[i][0]), arrays[i][1]);
    const char *groups[][2] = {
        {"{}", "without \"multiscales\""},
        {"{'multiscales':[{'datasets':[{'path':'a/../../empty'}]}]}", "outside"},
        {"{'multiscales':[{'datasets':[{'path':'/a'}]}]}", "outside"},
        {"{'multiscales':[{'datasets':[{'path':'a'}]}]}", "a: is missing"}};
    for (size_t i = 0; i < COUNT(groups); i++)
        assert_bad_volume(put_json("group", ".zattrs", groups[i][0]), groups[i][1]);
    put_array("own/0", (store){.frames = 2});
    const char *facts[][2] = {{"'to_lps':[[1,0,0,0],[0,1,0,0],[0,0,1]]", "to_lps"},
                              {"'missing':'stated','missing_range':[1,'2']", "missing_range"},
                              {"'frame_times':[1,2,3]", "frame_times"},
                              {"'version':2", "unknown version"}};
    for (size_t i = 0; i < COUNT(facts); i++) {
        blob json = {0};
        add_text(&json, "{'multiscales':[{'datasets':[{'path':'0'}]}],'opalray':{'version':1,%s}}",
                 facts[i][0]);
        assert_refused(put_json("own", ".zattrs", json.bytes), OPR_FILE_VOLUME,
                       i < 3 ? OPR_ERR_FORMAT : OPR_ERR_UNSUPPORTED, facts[i][1]);
    }
    assert_refused(put_json("group", ".zattrs", "{'plate':{'wells':[{'path':'A/1'}]}}"),
                   OPR_FILE_VOLUME, OPR_ERR_UNSUPPORTED, "such as A/1");
    put_text("empty", "0.0.0", "");
    assert_bad_volume(put_empty("'dimension_separator':'/'"), "correct the separator");
    assert_bad_volume(make_folder("bare.ZARR"), "hidden files");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_arrays_read_back_and_cuts_are_refused),
        cmocka_unit_test(damage_never_crashes),
        cmocka_unit_test(missing_chunks_have_the_fill_value),
        cmocka_unit_test(levels_axes_and_geometry),
        cmocka_unit_test(series_are_chosen),
        cmocka_unit_test(reading_can_be_cancelled),
        cmocka_unit_test(refusals_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
