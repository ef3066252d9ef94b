#include "io/sample.h"

#include <math.h>

typedef struct map {
    int32_t size[3], mode, start[3], sampling[3];
    float cell[3], angles[3];
    int32_t axes[3];
    float lowest, highest, mean;
    int32_t group, extended, unused[14], imod_stamp, imod_flags, more_unused[9];
    float origin[3];
} map;

static blob *add_header(blob *to, const map *fields, bool big, bool marked)
{
    uint32_t words[256] = {0};
    memcpy(words, fields, sizeof *fields);
    for (int i = 0; i < 256; i++)
        if (marked && i == 52)
            add_text(to, "MAP ");
        else if (marked && i == 53)
            add_bytes(to, big ? "\x11\x11\0" : "DD\0", 4);
        else
            add_integer(to, words[i], 4, big);
    return to;
}

static const char *save_map(const map *fields, const char *voxels, size_t size)
{
    return save("a.mrc", add_bytes(add_header(&(blob){0}, fields, false, true), voxels, size));
}

static void random_maps_survive_and_cuts_do_not(void **state)
{
    static const int modes[] = {0, 1, 2, 6, 16};
    static const opr_type types[] = {OPR_I8, OPR_I16, OPR_F32, OPR_U16, OPR_U8};
    uint64_t seed = 2;
    for (int i = 0; i < 60; i++) {
        sample volume = random_sample(&seed);
        int *shape = volume.shape;
        volume.type = types[i % 5];
        shape[3] = modes[i % 5] == 16 ? 3 : 1;
        shape[4] = 1 + pick(&seed, 2);
        const map fields = {.size = {shape[0], shape[1], shape[2] * shape[4]},
                            .mode = modes[i % 5],
                            .sampling = {1, 1, shape[2]},
                            .axes = {1, 2, 3},
                            .group = shape[4] > 1 ? 401 : 1,
                            .extended = pick(&seed, 90)};
        const bool big = pick(&seed, 2), marked = pick(&seed, 3);
        blob plain = {0}, file = {0};
        add_header(&plain, &fields, big, marked)->size += fields.extended;
        add_packed(&file, add_sample(&plain, &volume, "cxyzt", big), i % 2 ? GZIP : PLAIN);
        const char *path = save(marked ? "bare" : "OLD.MAP.GZ", &file);
        assert_sample(path, &volume);
        assert_cuts_refused(path, 0, &seed);
    }
}

static void axes_start_origin_and_angles_place_the_map(void **state)
{
    // A cell of 10^7 angstroms is a millimetre.
    map fields = {.size = {1, 1, 1},
                  .start = {1, 10, 100},
                  .sampling = {2, 2, 2},
                  .cell = {2e7F, 4e7F, 6e7F},
                  .angles = {90, 90, 90},
                  .axes = {3, 1, 2}};
    assert_matrix(save_map(&fields, "", 1), (double[]){0, 1, 0, 10, 0, 0, 2, 200, 3, 0, 0, 3});
    fields.origin[1] = 5e7F;
    fields.angles[2] = 120;
    assert_matrix(save_map(&fields, "", 1), (double[]){0, 1, -1, 0, 0, 0, sqrt(3), 5, 3, 0, 0, 0});
    const char *path = save_map(&fields, "", 1);
    assert_survives_damage(path, path, OPR_FILE_VOLUME, 0);
    assert_matrix(save_map(&(map){.size = {1, 1, 1}}, "", 1),
                  (double[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0});
}

static opr_type type_of(const map *fields)
{
    opr_volume *volume = open_volume(save_map(fields, "", 1));
    const opr_type type = opr_volume_header(volume)->type;
    opr_volume_destroy(&volume);
    return type;
}

static void bytes_nibbles_and_halves(void **state)
{
    assert_int_equal(type_of(&(map){.size = {1, 1, 1}, .highest = 200}), OPR_U8);
    assert_int_equal(type_of(&(map){.size = {1, 1, 1}, .imod_stamp = 1146047817}), OPR_U8);
    assert_int_equal(type_of(&(map){.size = {1, 1, 1}, .imod_stamp = 1146047817, .imod_flags = 1}),
                     OPR_I8);
    assert_voxels(save_map(&(map){.size = {1, 1, 1}, .mode = 12}, "\0\xC1", 2), NULL,
                  &(float){-2.5F}, 4);
    const char *path = save_map(&(map){.size = {3, 2, 1}, .mode = 101}, "\x21\x03\x54\x06", 4);
    assert_voxels(path, NULL, "\1\2\3\4\5\6", 6);
    opr_volume *volume = open_volume(path);
    char part[4];
    assert_ok(opr_volume_read(volume, &(opr_region){.origin = {1}, .size = {2, 2, 1}}, part, &err));
    assert_memory_equal(part, "\2\3\5\6", 4);
    opr_volume_destroy(&volume);
}

static void bad_headers_name_their_fault(void **state)
{
    assert_unsupported(save_map(&(map){.size = {1, 1, 1}, .mode = 4}, "", 1), "complex");
    assert_bad_volume(save_map(&(map){.size = {1, 1, 1}, .mode = 55}, "", 1), "mode 55");
    assert_bad_volume(save_map(&(map){.size = {1, 1, 1}, .axes = {1, 1, 3}}, "", 1), "axis order");
    assert_bad_volume(save_map(&(map){.size = {1, 1, 1}, .angles = {10, 10, 90}}, "", 1), "angles");
    assert_bad_volume(save_map(&(map){.size = {1, 1, 1}, .extended = -4}, "", 1), "extended");
    assert_bad_volume(save_map(&(map){.size = {99999, 99999, 99999}}, "", 1), "are needed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_maps_survive_and_cuts_do_not),
        cmocka_unit_test(axes_start_origin_and_angles_place_the_map),
        cmocka_unit_test(bytes_nibbles_and_halves),
        cmocka_unit_test(bad_headers_name_their_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
