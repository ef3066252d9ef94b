#include "fixture.h"

#include <zlib.h>

#include <fcntl.h>
#include <unistd.h>

static void names_give_size_and_type(void **state)
{
    (void)state;
    const char *names[] = {"ramp_5x4x3_int16.raw", "RAMP_5X4X3_UINT16.RAW", "u16-5x4x3.bin",
                           "ct2_5_4_3_short.raw",  "ramp.5x4x3.int16le",    "short_5x4x3_u16.raw",
                           "to_be 5x4x3 (i16).raw"};
    for (size_t i = 0; i < COUNT(names); i++)
        assert_ramp(open_volume(save_ramp(names[i], "", PLAIN)), 1, 1);
    assert_ramp(open_volume(save_ramp("ramp_5x4x3_int16.raw.gz", "", GZIP)), 1, 1);

    blob big = {0};
    add_ramp(&big, "xyz", 1, 1, true);
    assert_ramp(open_volume(save("a_5x4x3_int16be.raw", &big)), 1, 1);
    assert_ramp(open_volume(save("a_5x4x3_int16_be.raw", &big)), 1, 1);
}

static void voxels_may_start_like_broken_utf16(void **state)
{
    (void)state;
    static const uint8_t stored[] = {0xFF, 0xFE, 0, 0xDC, 0, 0xDC};
    uint8_t voxels[6] = {0};
    opr_volume *volume = open_volume(scratch_file("a_3x2x1_uint8.raw", stored, sizeof stored));
    assert_ok(opr_volume_read(volume, &(opr_region){.size = {3, 2, 1}}, voxels, &err));
    assert_memory_equal(voxels, stored, sizeof stored);
    opr_volume_destroy(&volume);
}

static void parameters_make_any_file_raw(void **state)
{
    (void)state;
    blob file = {0};
    add_ramp(add_text(&file, "%-352s", "NRRD0004"), "xyz", 1, 1, true);
    opr_volume *volume = NULL;
    assert_ok(opr_volume_open(save("a.nrrd", &file),
                              opr_open_params(.raw_size = {NX, NY, NZ}, .raw_type = OPR_I16,
                                              .raw_offset = 352, .raw_big_endian = true),
                              &volume, &err));
    assert_ramp(volume, 1, 1);
    assert_ok(opr_volume_open(save_ramp("a_5x4x3.raw", "", PLAIN),
                              opr_open_params(.raw_type = OPR_U16), &volume, &err));
    assert_ramp(volume, 1, 1);
}

static void nothing_is_guessed(void **state)
{
    (void)state;
    assert_bad_volume(save_ramp("a_5x4x3_uint8.raw", "", PLAIN), "120 bytes of voxels where 60");
    assert_bad_volume(save_ramp("a_5x4x3_float.raw", "", PLAIN), "120 bytes of voxels where 240");
    assert_bad_volume(save_ramp("a_5x4x3.raw", "", PLAIN), "type is unclear");
    assert_bad_volume(save_ramp("a_int16.raw", "", PLAIN), "size is unclear");
    assert_bad_volume(save_ramp("a_3x4x5_to_5x4x3_int16.raw", "", PLAIN), "unclear");
    const char *path = save_ramp("a_5x4x3_int16.raw", "", PLAIN);
    assert_survives_damage(path, path, OPR_FILE_VOLUME, 0);
}

static void offsets_pass_four_gibibytes(void **state)
{
    (void)state;
    const char *path = scratch_path("sparse_1700x1700x1700_uint8.raw");
    const int file = open(path, O_WRONLY | O_CREAT, 0600);
    require(pwrite(file, "\x2A", 1, 1700L * 1700 * 1700 - 1) == 1);
    close(file);
    opr_volume *volume = open_volume(path);
    uint8_t corner[8] = {0};
    assert_ok(opr_volume_read(
        volume, &(opr_region){.origin = {1698, 1698, 1698}, .size = {2, 2, 2}}, corner, &err));
    assert_memory_equal(corner, ((uint8_t[8]){[7] = 42}), sizeof corner);
    opr_volume_destroy(&volume);
}

static void a_large_file_is_read_whole_or_found_short(void **state)
{
    (void)state;
    enum { SIDE = 257, BYTES = SIDE * SIDE * SIDE };
    static uint8_t written[BYTES], found[BYTES];
    for (size_t i = 0; i < BYTES; i++)
        written[i] = 1 + i % 251;
    const char *path = scratch_path("large_257x257x257_uint8.raw");
    assert_ok(opr_file_write(path, written, BYTES, &err));
    opr_volume *volume = open_volume(path);
    assert_ok(opr_volume_read(volume, &(opr_region){.size = {SIDE, SIDE, SIDE}}, found, &err));
    assert_true(memcmp(found, written, BYTES) == 0);
    require(truncate(path, BYTES / 3) == 0);
    assert_fails(opr_volume_load(volume, 0, 0, &err), OPR_ERR_FORMAT, "before byte 16974593");
    opr_volume_destroy(&volume);
}

// As bgzip writes them, but so short that their headers straddle the reader's buffers.
static void gzip_members_join_wherever_they_start(void **state)
{
    enum { SIDE = 32, VOXELS = SIDE * SIDE * SIDE };
    static uint8_t voxels[VOXELS];
    const char *path = scratch_path("members_32x32x32_uint8.raw.gz");
    FILE *file = fopen(path, "wb");
    require(file);
    for (int i = 0; i < VOXELS; i++) {
        const uint8_t value = (uint8_t)(i % 251);
        blob member;
        member.size = 0;
        add_bytes(&member, "\x1F\x8B\x08\x0C\0\0\0\0\0\xFF\x06\0BC\x02\0\0\0name", 23);
        add_bytes(add_bytes(&member, "\x01\x01\0\xFE\xFF", 5), &value, 1); // stored as it is
        add_integer(add_integer(&member, crc32(0, &value, 1), 4, false), 1, 4, false);
        fwrite(member.bytes, 1, member.size, file);
    }
    assert_int_equal(fclose(file), 0);
    opr_volume *volume = open_volume(path);
    assert_ok(opr_volume_read(volume, &(opr_region){.size = {SIDE, SIDE, SIDE}}, voxels, &err));
    for (int i = 0; i < VOXELS; i++)
        assert_int_equal(voxels[i], i % 251);
    opr_volume_destroy(&volume);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_give_size_and_type),
        cmocka_unit_test(voxels_may_start_like_broken_utf16),
        cmocka_unit_test(parameters_make_any_file_raw),
        cmocka_unit_test(nothing_is_guessed),
        cmocka_unit_test(offsets_pass_four_gibibytes),
        cmocka_unit_test(a_large_file_is_read_whole_or_found_short),
        cmocka_unit_test(gzip_members_join_wherever_they_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
