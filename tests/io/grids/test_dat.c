#include "io/sample.h"

#define RAMP "ObjectFileName: ramp.raw\nResolution: 5 4 3\nFormat: SHORT\n"

static void random_volumes_survive_and_cuts_do_not(void **state)
{
    static const char *const types[] = {"",    "UCHAR",  "short", "USHORT", "FLOAT32", "INT8",
                                        "INT", "UINT32", "INT64", "UINT64", "DOUBLE"};
    uint64_t seed = 3;
    for (int i = 0; i < 40; i++) {
        sample volume = random_sample(&seed);
        int *shape = volume.shape;
        shape[3] += pick(&seed, 3);
        shape[4] += pick(&seed, 2);
        const bool big = pick(&seed, 2);
        const char *name = i % 2 ? "é 1.raw.gz" : "é 1.raw";
        blob head = {0}, plain = {.size = pick(&seed, 9)}, data = {0};
        add_text(&head,
                 "\xEF\xBB\xBFObjectFileName:\t%s\r\nRESOLUTION : %d %d %d\r\nFormat: %s\r\n"
                 "Components: %d\r\nTimeSteps: %d\r\nByteOrder: %sEndian\r\nDataOffset: %zu",
                 name, shape[0], shape[1], shape[2], types[volume.type], shape[3], shape[4],
                 big ? "Big" : "Little", plain.size);
        add_packed(&data, add_sample(&plain, &volume, "cxyzt", big), i % 2 ? GZIP : PLAIN);
        save(name, &data);
        const char *path = save(i % 3 ? "A.DAT" : "bare", &head);
        assert_sample(path, &volume);
        data.size = pick(&seed, data.size);
        save(name, &data);
        assert_bad_volume(path, name);
    }
}

static void dialects_place_the_volume(void **state)
{
    save_ramp("ramp.raw", "", PLAIN);
    assert_matrix(scratch_text("a.dat", RAMP "SliceThickness: 1 2 3.5\nUnit: cm\n"),
                  (double[]){10, 0, 0, 0, 0, 20, 0, 0, 0, 0, 35, 0});
    assert_matrix(
        scratch_text(
            "a.dat",
            "Rawfile: C:\\scans\\ramp.raw\nResolution: 5 4 3\nFormat: INT16\n"
            "BasisVector1: 0 10 0\nBasisVector2: 4 0 0\nBasisVector3: 0 0 9\nOffset: 1 1 1\n"),
        (double[]){0, 1, 0, 1.5, 2, 0, 0, 2, 0, 0, 3, 2.5});
    save("ramp.raw", add_ramp(&(blob){0}, "cxyz", 4, 1, false));
    assert_ramp(open_volume(scratch_text("a.dat", RAMP "ObjectModel: RGBA\n")), 4, 1);
    assert_ramp(open_volume(scratch_text("a.dat", RAMP "Format: Vec4INT16\n")), 4, 1);
}

static void voxels_may_lie_in_the_dat_file_itself(void **state)
{
    blob file = {0};
    add_ramp(add_bytes(&file, "\5\0\4\0\3\0", 6), "xyz", 1, 1, false);
    assert_ramp(open_volume(save("a.dat", &file)), 1, 1);
    assert_ramp(open_volume(save_ramp("a_5x4x3_int16.dat", "", PLAIN)), 1, 1);
}

static void bad_headers_name_their_fault(void **state)
{
    save_ramp("ramp.raw", "", PLAIN);
    const char *path = scratch_text("a.dat", RAMP);
    assert_survives_damage(path, path, OPR_FILE_VOLUME, 1);
    assert_bad_volume(scratch_text("a.dat", "ObjectFileName: ramp.raw\nFormat: SHORT"),
                      "no Resolution");
    assert_bad_volume(scratch_text("a.dat", RAMP "SliceThickness: 0,5 1 1"), "decimal point");
    assert_bad_volume(scratch_text("a.dat", RAMP "Format: TENSOR"), "TENSOR");
    assert_bad_volume(scratch_text("a.dat", RAMP "ByteOrder: odd"), "BigEndian");
    assert_unsupported(scratch_text("a.dat", RAMP "GridType: RECTILINEAR"), "RECTILINEAR");
    make_folder("folder");
    assert_refused(scratch_text("a.dat", RAMP "ObjectFileName: folder"), OPR_FILE_VOLUME,
                   OPR_ERR_IO, "not a regular file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_volumes_survive_and_cuts_do_not),
        cmocka_unit_test(dialects_place_the_volume),
        cmocka_unit_test(voxels_may_lie_in_the_dat_file_itself),
        cmocka_unit_test(bad_headers_name_their_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
