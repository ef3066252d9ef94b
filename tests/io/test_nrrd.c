#include "fixture.h"

#include <sys/stat.h>
#include <unistd.h>

#define START "NRRD0005\ntype: short\nendian: little\n"
#define RAMP START "dimension: 3\nsizes: 5 4 3\n"
#define RAW RAMP "encoding: raw\n"

static void every_encoding_gives_the_same_voxels(void **state)
{
    (void)state;
    static const char *const names[] = {
        [PLAIN] = "raw", [GZIP] = "gzip", [BZIP2] = "bzip2", [HEX] = "hex", [DECIMAL] = "ascii"};
    for (packing how = PLAIN; how <= DECIMAL; how++) {
        if (!names[how])
            continue;
        blob head = {0};
        add_text(&head, RAMP "encoding: %s\n\n", names[how]);
        const char *path = save_ramp("encoded.nrrd", head.bytes, how);
        assert_ramp(open_volume(path), 1, 1);
        // A cut inside the last decimal number leaves a valid file.
        assert_survives_damage(path, path, OPR_FILE_VOLUME, how == DECIMAL ? 3 : 0);
    }
}

static void the_payload_is_found_wherever_it_lies(void **state)
{
    (void)state;
    blob file = {0};
    add_text(&file, "NRRD0004\ntype: int16\nendian: big\ndimension: 3\nsizes: 5 4 3\n"
                    "encoding: raw\n\n");
    assert_ramp(open_volume(save("big.nrrd", add_ramp(&file, "xyz", 1, 1, true))), 1, 1);

    const char *data = save_ramp("junk prefix.raw", "one\ntwo\njunk", PLAIN);
    const char *skips[] = {"byte skip: 12", "line skip: 2\nbyte skip: 4", "byte skip: -1"};
    for (size_t i = 0; i < COUNT(skips); i++) {
        blob head = {0};
        const char *path = save("skip.nhdr", add_text(&head, RAW "%s\ndata file: %s\n", skips[i],
                                                      i ? "junk prefix.raw" : data));
        assert_ramp(open_volume(path), 1, 1);
        assert_survives_damage(path, path, OPR_FILE_VOLUME, 1);
    }
}

static void compressed_bytes_are_skipped_after_decoding(void **state)
{
    (void)state;
    blob inner = {0}, first = {0}, second = {0}, file = {0};
    add_ramp(add_text(&inner, "junk"), "xyz", 1, 1, false);
    add_bytes(&first, inner.bytes, 51);
    add_bytes(&second, inner.bytes + 51, inner.size - 51);
    add_text(&file, RAMP "encoding: gz\nline skip: 1\nbyte skip: 4\n\nline\n");
    add_packed(add_packed(&file, &first, GZIP), &second, GZIP);
    assert_ramp(open_volume(save("members.nrrd", &file)), 1, 1);
}

static void wrong_sizes_are_both_given(void **state)
{
    (void)state;
    const char *path = save_ramp("short.nrrd", RAW "\n", PLAIN);
    require(truncate(path, strlen(RAW "\n") + RAMP_BYTES - 1) == 0);
    assert_bad_volume(path, "119 bytes of voxels where 120 are needed");
    path = save_ramp("long.nrrd", START "dimension: 3\nsizes: 5 4 2\nencoding: gz\n\n", GZIP);
    assert_bad_volume(path, "120 bytes of voxels where 80 are needed");

    opr_volume *volume = NULL;
    path = save_ramp("huge.nrrd", START "dimension: 3\nsizes: 99999 99999 99999\nencoding: gz\n\n",
                     GZIP);
    assert_fails(opr_volume_open(path, NULL, &volume, &err), OPR_ERR_FORMAT, "120 bytes");
}

static void a_bad_checksum_fails_even_the_first_voxel(void **state)
{
    (void)state;
    size_t size = 0;
    char *bytes = read_whole_file(save_ramp("crc.nrrd", RAMP "encoding: gz\n\n", GZIP), &size);
    bytes[size - 6] ^= 1;
    opr_volume *volume = open_volume(scratch_file("crc.nrrd", bytes, size));
    free(bytes);
    int16_t voxel = 0;
    for (int attempt = 0; attempt < 2; attempt++)
        assert_fails(opr_volume_read(volume, &(opr_region){.size = {1, 1, 1}}, &voxel, &err),
                     OPR_ERR_FORMAT, "crc.nrrd: the compressed data are corrupt");
    opr_volume_destroy(&volume);
}

static void slices_come_from_lists_and_patterns(void **state)
{
    (void)state;
    blob voxels = {0};
    add_ramp(&voxels, "xyz", 1, 1, false);
    for (int z = 0; z < NZ; z++) {
        blob name = {0}, slice = {0}, packed = {0};
        add_bytes(&slice, voxels.bytes + z * RAMP_BYTES / NZ, RAMP_BYTES / NZ);
        save(add_text(&name, "z%02d.gz", 12 - 2 * z)->bytes, add_packed(&packed, &slice, GZIP));
    }
#define FILES RAMP "encoding: gzip\ndata file: "
    const char *list = scratch_text("list.nhdr", FILES "LIST\nz12.gz\nz10.gz\nz08.gz\n");
    assert_ramp(open_volume(list), 1, 1);
    assert_ramp(open_volume(scratch_text("a.nhdr", FILES "z%02d.gz 12 8 -2 2\n")), 1, 1);
    assert_survives_damage(list, scratch_path("z10.gz"), OPR_FILE_VOLUME, 0);
    assert_bad_volume(scratch_text("b.nhdr", FILES "z%02d.gz 12 10 -2\n"), "2 data files for 3");
    assert_bad_volume(scratch_text("c.nhdr", FILES "z%02d.gz 12 8 0\n"), "steps of 0");
    assert_refused(scratch_text("d.nhdr", FILES "z%02d%s%n.gz 1 2000000000 1\n"), OPR_FILE_VOLUME,
                   OPR_ERR_IO, "z01%s%n.gz");
}

static void data_files_must_be_regular(void **state)
{
    (void)state;
    require(mkfifo(scratch_path("pipe.raw"), 0600) == 0);
    assert_refused(scratch_text("pipe.nhdr", RAW "data file: pipe.raw\n"), OPR_FILE_VOLUME,
                   OPR_ERR_IO, "pipe.raw: is a pipe");
    assert_refused(scratch_text("gone.nhdr", RAW "data file: gone.raw\n"), OPR_FILE_VOLUME,
                   OPR_ERR_IO, "gone.raw: cannot open");
}

static void spaces_and_units_become_lps_millimetres(void **state)
{
    (void)state;
#define AXES "space directions: (0,2,0) (3,0,0) (0,1,4)\nspace origin: (5,6,7)\n"
    assert_matrix(save_ramp("a.nrrd", RAW "space: LPS\n" AXES "\n", PLAIN),
                  (double[]){0, 3, 0, 5, 2, 0, 1, 6, 0, 0, 4, 7});
    assert_matrix(save_ramp("a.nrrd", RAW "space: RAS\n" AXES "\n", PLAIN),
                  (double[]){0, -3, 0, -5, -2, 0, -1, -6, 0, 0, 4, 7});
    assert_matrix(save_ramp("a.nrrd", RAW "space: LAS\n" AXES "\n", PLAIN),
                  (double[]){0, 3, 0, 5, -2, 0, -1, -6, 0, 0, 4, 7});
    assert_matrix(save_ramp("a.nrrd",
                            RAW "space dimension: 3\nspace units: \"cm\" \"m\" \"microns\"\n" AXES
                                "\n",
                            PLAIN),
                  (double[]){0, 30, 0, 50, 2000, 0, 1000, 6000, 0, 0, 0.004, 0.007});
    assert_matrix(save_ramp("a.nrrd", RAW "spacings: 0.5 nan 2\n\n", PLAIN),
                  (double[]){0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 2, 0});
    assert_matrix(save_ramp("a.nrrd",
                            RAW "centers: cell node cell\naxis mins: 0 1 0\naxis maxs: 10 10 3\n\n",
                            PLAIN),
                  (double[]){2, 0, 0, 1, 0, 3, 0, 1, 0, 0, 1, 0.5});
    assert_matrix(save_ramp("a.nrrd",
                            START "dimension: 2\nsizes: 5 12\nencoding: raw\nspace: LPS\n"
                                  "space directions: (0,2,0) (0,0,3)\n\n",
                            PLAIN),
                  (double[]){0, 0, 2, 0, 2, 0, 0, 0, 0, 3, 0, 0});
}

static void further_axes_are_channels_and_frames(void **state)
{
    (void)state;
    static const struct {
        const char *fields, *order;
        int channels, frames;
    } cases[] = {
        {"4\nsizes: 3 5 4 3\nkinds: RGB-color domain domain domain", "cxyz", 3, 1},
        {"4\nsizes: 5 4 2 3\nkinds: space space list space", "xycz", 2, 1},
        {"4\nsizes: 5 4 3 2\nkinds: domain domain domain time", "xyzt", 1, 2},
        {"4\nsizes: 2 5 4 3\nspace: RAS\nspace directions: none (1,0,0) (0,1,0) (0,0,1)", "cxyz", 2,
         1},
        {"4\nsizes: 5 4 3 2", "xyzt", 1, 2},
        {"5\nsizes: 2 5 4 3 3\nkinds: time domain domain domain vector", "txyzc", 3, 2},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        blob file = {0};
        add_text(&file, START "encoding: raw\ndimension: %s\n\n", cases[i].fields);
        add_ramp(&file, cases[i].order, cases[i].channels, cases[i].frames, false);
        assert_ramp(open_volume(save("axes.nrrd", &file)), cases[i].channels, cases[i].frames);
    }
}

static void bad_headers_name_their_fault(void **state)
{
    (void)state;
    assert_bad_volume(save_ramp("a.nrrd", RAMP "encoding: zip\n\n", PLAIN), "zip");
    assert_bad_volume(save_ramp("a.nrrd", RAMP "\n", PLAIN), "encoding");
    assert_bad_volume(
        save_ramp("a.nrrd", "NRRD0004\ntype: short\ndimension: 3\nsizes: 5 4 3\nencoding: raw\n\n",
                  PLAIN),
        "endian");
    assert_bad_volume(scratch_text("a.nrrd", "NRRD00-1\n\n1 2"), "does not start like");
    assert_bad_volume(save_ramp("a.nrrd", RAW "spacings: 0,5 0,5 0,5\n\n", PLAIN), "0,5");
    assert_bad_volume(save_ramp("a.nrrd", RAW "spacings: 1,5 1,5 2,5\n\n", PLAIN), "1,5");
    assert_bad_volume(
        save_ramp("a.nrrd", RAW "space: LPS\nspace directions: (1,0,0) (1,0,0) (0,0,1)\n\n", PLAIN),
        "flattens");
    assert_bad_volume(scratch_text("a.nrrd", "NRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 1\n"
                                             "encoding: text\n\n1 256\n"),
                      "\"256\", which is no uint8");
    assert_bad_volume(save_ramp("a.nrrd", RAW "units: \"mm\" \"mm\" \"mm\n\n", PLAIN), "quotes");
    assert_bad_volume(save_ramp("a.nrrd", RAW "units: \"m\" \"m\" \"m\" \"m\"\n\n", PLAIN),
                      "quotes");
    assert_bad_volume(scratch_text("a.nrrd", "NRRD0004\nkinds: domain\n\n"), "dimension");
    assert_bad_volume(scratch_text("a.nrrd", "NRRD0004\ndimension: 1\nsizes: 1\nencoding: raw\n\n"),
                      "required field: type");
    assert_bad_volume(save_ramp("a.nrrd", RAW "line skip: -1\n\n", PLAIN), "line skip");
    assert_bad_volume(save_ramp("a.nrrd", RAW "byte skip: -2\n\n", PLAIN), "byte skip of -2");
    assert_bad_volume(save_ramp("a.nrrd", RAW "byte skip: some\n\n", PLAIN), "some");
    assert_bad_volume(save_ramp("a.nrrd", RAW "byte skip: 0\nbyteskip: 0\n\n", PLAIN), "repeated");
    assert_bad_volume(save_ramp("a.nrrd", RAW "kinds: RGB-color space space\n\n", PLAIN),
                      "requires size 3");
    assert_bad_volume(save_ramp("a.nrrd", RAW "kinds: space spice space\n\n", PLAIN), "spice");
    assert_bad_volume(save_ramp("a.nrrd", RAW "kinds: none ???\n\n", PLAIN), "kind of an axis");
    assert_bad_volume(save_ramp("a.nrrd", RAW "kinds: none none none time\n\n", PLAIN), "time");
    assert_refused(scratch_text("a.nrrd", "NRRD0004\ntype: block\nblock size: 2\ndimension: 2\n"
                                          "sizes: 1 1\nencoding: raw\n\nab"),
                   OPR_FILE_VOLUME, OPR_ERR_UNSUPPORTED, "holds blocks");
    blob file = {0};
    assert_bad_volume(save("a.nrrd", add_text(&file, RAW "kinds: %03000d\n\n", 0)), "line 7");
}

static void the_way_a_header_was_saved_changes_nothing(void **state)
{
    (void)state;
    blob head = {0};
    add_text(&head,
             "\xEF\xBB\xBFNRRD0004\r\n# %02000d\r\nnote:=%01500d\r\ntype: short\r\n"
             "endian: little\r\ndimension: 3\r\nsizes: 5 4 3 \r\nencoding: raw\r\n\r\n",
             0, 0);
    assert_ramp(open_volume(save_ramp("WINDOWS.NRRD", head.bytes, PLAIN)), 1, 1);

    blob wide = {0};
    add_integer(&wide, 0xFEFF, 2, false);
    for (const char *c = RAW "data file: wide.raw\n"; *c; c++)
        add_integer(&wide, *c, 2, false);
    save_ramp("wide.raw", "", PLAIN);
    assert_ramp(open_volume(save("wide.nhdr", &wide)), 1, 1);
}

static void every_line_break_ends_one_line(void **state)
{
    (void)state;
    static const char *const breaks[] = {"\n", "\r\n", "\r", "\r\r\n"};
    save_ramp("lines.raw", "", PLAIN);
    for (size_t i = 0; i < COUNT(breaks); i++) {
        blob head = {0};
        for (const char *c = RAW "data file: lines.raw\n"; *c; c++)
            *c == '\n' ? add_text(&head, "%s", breaks[i]) : add_bytes(&head, c, 1);
        assert_ramp(open_volume(save("lines.nhdr", &head)), 1, 1);
        assert_bad_volume(save("lines.nhdr", add_text(&head, "spacings: 0,5 1 1")), "line 8 ");
    }
}

static void utf16_headers_keep_names_and_units(void **state)
{
    (void)state;
    save_ramp("Schädel 𠮷.raw", "", PLAIN);
    for (int big = 0; big < 2; big++) {
        blob head = {0}, attached = {0}, broken = {0};
        add_utf16(&head, u"" RAW "units: \"µm\" \"µm\" \"mm\"\r\ndata file: Schädel 𠮷.raw\r\n",
                  big);
        assert_ramp(open_volume(save("wide.nhdr", &head)), 1, 1);
        assert_matrix(save("wide.nhdr", &head),
                      (double[]){1e-3, 0, 0, 0, 0, 1e-3, 0, 0, 0, 0, 1, 0});
        assert_bad_volume(save("wide.nrrd", add_utf16(&attached, u"" RAW "\n", big)),
                          "attached data");
        add_utf16(&broken, u"" RAW "# \xD800 is half a character\n", big);
        assert_bad_volume(save("broken.nhdr", &broken), "cannot be read as UTF-16");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_gives_the_same_voxels),
        cmocka_unit_test(the_payload_is_found_wherever_it_lies),
        cmocka_unit_test(compressed_bytes_are_skipped_after_decoding),
        cmocka_unit_test(wrong_sizes_are_both_given),
        cmocka_unit_test(a_bad_checksum_fails_even_the_first_voxel),
        cmocka_unit_test(slices_come_from_lists_and_patterns),
        cmocka_unit_test(data_files_must_be_regular),
        cmocka_unit_test(spaces_and_units_become_lps_millimetres),
        cmocka_unit_test(further_axes_are_channels_and_frames),
        cmocka_unit_test(bad_headers_name_their_fault),
        cmocka_unit_test(the_way_a_header_was_saved_changes_nothing),
        cmocka_unit_test(every_line_break_ends_one_line),
        cmocka_unit_test(utf16_headers_keep_names_and_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
