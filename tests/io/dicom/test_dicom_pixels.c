// One DICOM file at a time: transfer syntaxes, bits, colour and damage.
#include "io/dicom/writer.h"

#include <stb_image_write.h>
#include <sys/stat.h>
#include <unistd.h>

static int pick(uint64_t *seed, int count)
{
    return (int)(random_unit(seed) * count);
}

static void assert_region(const opr_volume *volume, const slice *s, const opr_region *r, int slack)
{
    uint32_t voxels[1024];
    assert_ok(opr_volume_read(volume, r, voxels, &err));
    for (int64_t i = 0; i < r->size[0] * r->size[1] * r->size[2]; i++) {
        const int64_t x = r->origin[0] + i % r->size[0],
                      y = r->origin[1] + i / r->size[0] % r->size[1];
        const int64_t z = r->origin[2] + i / r->size[0] / r->size[1];
        const uint32_t wanted =
            s->values[((z * s->rows + y) * s->columns + x) * s->samples + r->channel];
        if (s->bits == 8)
            assert_near(((uint8_t *)voxels)[i], (uint8_t)wanted, slack);
        else if (s->bits == 16)
            assert_int_equal(((uint16_t *)voxels)[i], (uint16_t)wanted);
        else
            assert_int_equal(voxels[i], wanted);
    }
}

static slice random_slice(uint64_t *seed, int *values)
{
    slice s = {.syntax = pick(seed, SYNTAXES), .values = values};
    s.columns = 1 + pick(seed, 9);
    s.rows = 1 + pick(seed, 7);
    s.frames = 1 + pick(seed, 6);
    s.samples = pick(seed, 3) ? 1 : 3;
    s.bits = 8 << pick(seed, s.syntax < JPEG ? 3 : 2);
    s.stored = s.bits - pick(seed, s.bits - 3);
    s.low_bit = s.syntax < JPEG ? pick(seed, s.bits - s.stored + 1) : 0;
    s.is_signed = pick(seed, 2);
    s.planar = pick(seed, 2);
    s.bare = s.syntax <= BIG && pick(seed, 2);
    for (int i = 0; i < s.columns * s.rows * s.frames * s.samples; i++)
        values[i] = (int)((int64_t)(random_unit(seed) * (double)(1LL << s.stored)) -
                          (s.is_signed ? 1LL << (s.stored - 1) : 0));
    return s;
}

static void random_files_read_back_and_cuts_are_refused(void **state)
{
    uint64_t seed = 7;
    const char *folder = new_folder();
    for (int round = 0; round < 250; round++) {
        int values[9 * 7 * 6 * 3];
        const slice s = random_slice(&seed, values);
        const char *path = write_slice(folder, "IMAGE", s);
        opr_volume *volume = open_volume(path);
        assert_int_equal(opr_volume_header(volume)->channels, s.samples);
        assert_int_equal(opr_volume_header(volume)->is_rgb, s.samples == 3);
        opr_region region = {.size = {s.columns, s.rows, s.frames}};
        assert_region(volume, &s, &region, 0);
        for (int axis = 0; axis < 3; axis++) {
            region.origin[axis] = pick(&seed, region.size[axis]);
            region.size[axis] = 1 + pick(&seed, region.size[axis] - region.origin[axis]);
        }
        region.channel = pick(&seed, s.samples);
        assert_region(volume, &s, &region, 0);
        opr_volume_destroy(&volume);
        struct stat info;
        require(stat(path, &info) == 0 && truncate(path, pick(&seed, info.st_size - 8)) == 0);
        assert_int_not_equal(load_silently(path, OPR_FILE_VOLUME), OPR_OK);
    }
}

static void damage_is_survived(void **state)
{
    for (syntax s = 0; s < SYNTAXES; s++) {
        const char *path = WRITE(new_folder(), "a.dcm", .syntax = s, .enhanced = s < BIG, .z = 1);
        assert_survives_damage(path, path, OPR_FILE_VOLUME, s == DEFLATED ? 4 : 0);
    }
}

static void assert_channel(const char *path, const slice *s, int channel, int slack)
{
    opr_volume *volume = open_volume(path);
    assert_region(volume, s, &(opr_region){.size = {s->columns, s->rows, 1}, .channel = channel},
                  slack);
    opr_volume_destroy(&volume);
}

static void jpeg_ls_is_decoded(void **state)
{
    static const int values[] = {0,  0,   90,  74,  68,  50,  43,  205,
                                 64, 145, 145, 145, 100, 145, 145, 145};
    static const char coded[] =
        "\xFF\xD8\xFF\xF7\0\x0B\x08\0\4\0\4\1\1\x11\0\xFF\xDA\0\x08\1\1\0\0\0\0"
        "\xC0\0\0\x6C\x80\x20\x8E\1\xC0\0\0\x57\x40\0\0\x6E\xE6\0\0\1\xBC\x18"
        "\0\0\5\xD8\0\0\x91\x60\xFF\xD9";
    const slice s = {JPEG,
                     .uid = ".4.80",
                     .columns = 4,
                     .rows = 4,
                     .samples = 1,
                     .bits = 8,
                     .values = values,
                     .stream = add_bytes(&(blob){0}, coded, sizeof coded - 1)};
    const char *path = write_slice(new_folder(), "a.dcm", s);
    assert_channel(path, &s, 0, 0);
    assert_survives_damage(path, path, OPR_FILE_VOLUME, 0);
}

static void append(void *to, void *bytes, int size)
{
    add_bytes(to, bytes, size);
}

static void lossy_colour_becomes_rgb(void **state)
{
    uint8_t rgb[16 * 16 * 3];
    int values[COUNT(rgb)];
    for (int i = 0; i < (int)COUNT(rgb); i++)
        values[i] = rgb[i] = 40 + 70 * (i % 3) + i / 48;
    blob coded = {0};
    require(stbi_write_jpg_to_func(append, &coded, 16, 16, 3, rgb, 90));
    const slice s = {JPEG,          .uid = ".4.50",   .model = "YBR_FULL_422",
                     .columns = 16, .rows = 16,       .samples = 3,
                     .bits = 8,     .values = values, .stream = &coded};
    for (int channel = 0; channel < 3; channel++)
        assert_channel(write_slice(new_folder(), "a", s), &s, channel, 3);
    coded.size -= 12;
    add_text(&coded, "\xFF\xD9");
    assert_bad_volume(write_slice(new_folder(), "a", s), "JPEG data that are damaged");
}

static void rle_runs_are_decoded_and_must_be_complete(void **state)
{
    blob coded = {.size = 64, .bytes = {1, [4] = 64}};
    slice s = {RLE,
               .columns = 5,
               .rows = 1,
               .samples = 1,
               .bits = 8,
               .values = (int[]){7, 7, 7, 8, 9},
               .stream = add_text(&coded, "\xFE\7\x80\1\x08\x09")};
    assert_channel(write_slice(new_folder(), "a", s), &s, 0, 0);
    s.columns++;
    assert_bad_volume(write_slice(new_folder(), "a", s), "RLE data that are damaged");
}

static void false_sizes_fail_at_opening(void **state)
{
    opr_volume *volume = NULL;
    for (syntax s = 0; s < SYNTAXES; s++)
        assert_fails(opr_volume_open(WRITE(new_folder(), "a", .syntax = s, .claimed_rows = 60000),
                                     NULL, &volume, &err),
                     OPR_ERR_FORMAT, "header");
    assert_bad_volume(WRITE(new_folder(), "a", .claimed_rows = 2), "header needs");
}

static void the_unsupported_is_named(void **state)
{
    const struct {
        slice slice;
        const char *words;
    } cases[] = {{{RLE, .uid = ".4.102"}, "1.2.840.10008.1.2.4.102"},
                 {{.samples = 4, .model = "CMYK"}, "CMYK"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(write_slice(new_folder(), "a", cases[i].slice), OPR_FILE_VOLUME,
                       OPR_ERR_UNSUPPORTED, cases[i].words);
    assert_bad_volume(WRITE(new_folder(), "a", .image_type = "ORIGINAL\\MOSAIC"),
                      "how many slices");
    assert_bad_volume(WRITE(new_folder(), "a", .no_pixels = true), "missing");
    assert_bad_volume(WRITE(new_folder(), "a", .orientation = "1\\0\\0\\1\\0\\0"), "orientation");
}

static void endless_nesting_is_refused(void **state)
{
    static const char level[] =
        "\x40\0\x30\xA7SQ\0\0\xFF\xFF\xFF\xFF\xFE\xFF\0\xE0\xFF\xFF\xFF\xFF";
    const char *path = WRITE(new_folder(), "a", .no_pixels = true);
    FILE *file = fopen(path, "ab");
    require(file);
    for (int i = 0; i < 100000; i++)
        fwrite(level, 1, sizeof level - 1, file);
    fclose(file);
    assert_bad_volume(path, "damaged");
}

static long peak_address_space_kib(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    require(status);
    char line[256];
    long peak = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmPeak:", 7) == 0)
            peak = strtol(line + 7, NULL, 10);
    fclose(status);
    return peak;
}

static void long_deflated_values_are_read_but_not_taken_on_trust(void **state)
{
    enum { FRAMES = 200 };
    static const int values[FRAMES];
    blob offsets = {0};
    for (int i = 0; i < FRAMES; i++)
        add_text(&offsets, "%s%-22d", i ? "\\" : "", 3 * i);
    assert_matrix(WRITE(new_folder(), "a.dcm", .syntax = DEFLATED, .columns = 1, .rows = 1,
                        .frames = FRAMES, .values = values, .frame_offsets = offsets.bytes),
                  (double[]){0.5, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 3, 0});
    const long before = peak_address_space_kib();
    assert_bad_volume(WRITE(new_folder(), "a.dcm", .syntax = DEFLATED, .claimed_bytes = 3U << 30),
                      "damaged");
    assert_true(peak_address_space_kib() - before < 1 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_files_read_back_and_cuts_are_refused),
        cmocka_unit_test(damage_is_survived),
        cmocka_unit_test(jpeg_ls_is_decoded),
        cmocka_unit_test(lossy_colour_becomes_rgb),
        cmocka_unit_test(rle_runs_are_decoded_and_must_be_complete),
        cmocka_unit_test(false_sizes_fail_at_opening),
        cmocka_unit_test(the_unsupported_is_named),
        cmocka_unit_test(endless_nesting_is_refused),
        cmocka_unit_test(long_deflated_values_are_read_but_not_taken_on_trust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
