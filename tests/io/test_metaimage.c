#include "fixture.h"

#define RAMP "ObjectType = Image\nNDims = 3\nDimSize = 5 4 3\nElementType = MET_SHORT\n"
#define LOCAL "ElementDataFile = LOCAL\n"

static void attached_data_in_every_encoding(void **state)
{
    (void)state;
    const char *paths[] = {
        save_ramp("plain.mha", RAMP LOCAL, PLAIN),
        save_ramp("zlib.mha", RAMP "CompressedData = True\n" LOCAL, ZLIB),
        save_ramp("stale.mha", RAMP "CompressedData = True\nCompressedDataSize = 9\n" LOCAL, ZLIB),
        save_ramp("WINDOWS.MHA",
                  "\xEF\xBB\xBFNDims=3\r\nDimSize=5 4 3\r\nElementType=MET_SHORT\r\n"
                  "ElementDataFile=Local\r\n",
                  PLAIN),
    };
    for (size_t i = 0; i < COUNT(paths); i++) {
        assert_ramp(open_volume(paths[i]), 1, 1);
        assert_survives_damage(paths[i], paths[i], OPR_FILE_VOLUME, 0);
    }
    assert_ramp(open_volume(save_ramp("a.mha", RAMP "BinaryData = False\n" LOCAL, DECIMAL)), 1, 1);
}

static void channels_and_frames_in_big_endian(void **state)
{
    (void)state;
    blob file = {0};
    add_text(&file, "NDims = 4\nDimSize = 5 4 3 2\nElementType = MET_SHORT_ARRAY\n"
                    "ElementNumberOfChannels = 3\nElementByteOrderMSB = True\n" LOCAL);
    assert_ramp(open_volume(save("a.mha", add_ramp(&file, "cxyzt", 3, 2, true))), 3, 2);
}

static void header_size_skips_junk(void **state)
{
    (void)state;
    save_ramp("junk.raw", "junk", PLAIN);
    size_t size = 0;
    free(read_whole_file(save_ramp("junk.zraw", "junk", ZLIB), &size));
    for (int skip = -1; skip <= 4; skip += 5) {
        blob plain = {0}, packed = {0};
        add_text(&plain, RAMP "HeaderSize = %d\nElementDataFile = junk.raw", skip);
        add_text(&packed,
                 RAMP "HeaderSize = %d\nCompressedData = True\nCompressedDataSize = %zu\n"
                      "ElementDataFile = junk.zraw\n",
                 skip, size - 4);
        assert_ramp(open_volume(save("a.mhd", &plain)), 1, 1);
        assert_ramp(open_volume(save("b.mhd", &packed)), 1, 1);
    }
    opr_volume *volume = open_volume(scratch_text("c.mhd", RAMP "ElementDataFile = junk.raw\n"));
    assert_contains(heard.last, "ignoring 4 bytes");
    opr_volume_destroy(&volume);
}

static void slices_come_from_lists_and_patterns(void **state)
{
    (void)state;
    blob voxels = {0};
    add_ramp(&voxels, "xyz", 1, 1, false);
    const char *names[] = {"cut 1.raw", "cut 2.raw", "cut 3.raw"};
    for (int z = 0; z < NZ; z++)
        scratch_file(names[z], voxels.bytes + z * RAMP_BYTES / NZ, RAMP_BYTES / NZ);
    const char *values[] = {"cut %d.raw", "cut %d.raw 1 3 1",
                            "LIST 2D\ncut 1.raw\ncut 2.raw\ncut 3.raw"};
    for (size_t i = 0; i < COUNT(values); i++) {
        blob head = {0};
        const char *path = save("a.mhd", add_text(&head, RAMP "ElementDataFile = %s", values[i]));
        assert_ramp(open_volume(path), 1, 1);
    }
    assert_survives_damage(scratch_path("a.mhd"), scratch_path("a.mhd"), OPR_FILE_VOLUME, 0);
}

static void the_matrix_lists_one_axis_after_another(void **state)
{
    (void)state;
    const char *keys[][3] = {{"TransformMatrix", "Offset", "ElementSpacing"},
                             {"Rotation", "Position", "ElementSize"},
                             {"Orientation", "Origin", "ElementSpacing"}};
    for (size_t i = 0; i < COUNT(keys); i++) {
        blob head = {0};
        add_text(&head, RAMP "%s = 0 1 0 0 0 1 1 0 0\n%s = 5 6 7\n%s = 2 3 4\n" LOCAL, keys[i][0],
                 keys[i][1], keys[i][2]);
        assert_matrix(save_ramp("a.mha", head.bytes, PLAIN),
                      (double[]){0, 0, 4, 5, 2, 0, 0, 6, 0, 3, 0, 7});
    }
}

static void a_plane_may_have_three_spacings(void **state)
{
    (void)state;
    assert_matrix(scratch_text("a.mha", "NDims = 2\nDimSize = 2 1\nElementType = MET_UCHAR\n"
                                        "ElementSpacing = 2 2 9\n" LOCAL "ab"),
                  (double[]){2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0});
}

static void bad_headers_name_their_fault(void **state)
{
    (void)state;
    assert_bad_volume(save_ramp("a.mha", RAMP "ElementSpacing = 0,5 1 1\n" LOCAL, PLAIN),
                      "line 5 has \"0,5\" where a number with a decimal point");
    assert_bad_volume(save_ramp("a.mha", "NDims = 3\nDimSize = 5 4 3\n" LOCAL, PLAIN),
                      "lacks ElementType");
    assert_bad_volume(save_ramp("a.mha", RAMP "DimSize = 5 -4 3\n" LOCAL, PLAIN), "-4 voxels");
    assert_bad_volume(save_ramp("a.mha", RAMP "Offset = nan 0 0\n" LOCAL, PLAIN), "finite");
    assert_bad_volume(save_ramp("a.mha",
                                RAMP "DimSize = 1048576 1048576 1048576\n"
                                     "ElementNumberOfChannels = 16\n" LOCAL,
                                PLAIN),
                      "overflows");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attached_data_in_every_encoding),
        cmocka_unit_test(channels_and_frames_in_big_endian),
        cmocka_unit_test(header_size_skips_junk),
        cmocka_unit_test(slices_come_from_lists_and_patterns),
        cmocka_unit_test(the_matrix_lists_one_axis_after_another),
        cmocka_unit_test(a_plane_may_have_three_spacings),
        cmocka_unit_test(bad_headers_name_their_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
