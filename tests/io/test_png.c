// Folders of slices, and pictures written.
#include "fixture.h"

#include <stb_image.h>
#include <zlib.h>

static void add_chunk(blob *to, const char *name, const blob *data)
{
    add_integer(to, data->size, 4, true);
    const Bytef *start = (const Bytef *)to->bytes + to->size;
    add_bytes(add_text(to, "%s", name), data->bytes, data->size);
    add_integer(to, crc32(0, start, 4 + data->size), 4, true);
}

// A 16-bit slice of the ramp, grey or RGB.
static const char *save_slice(const char *name, int z, int width, int channels)
{
    blob head = {0}, rows = {0}, packed = {0}, file = {0};
    add_integer(add_integer(&head, width, 4, true), NY, 4, true);
    add_bytes(&head, (char[5]){16, channels == 3 ? 2 : 0}, 5);
    for (int y = 0; y < NY; y++) {
        add_integer(&rows, 0, 1, true);
        for (int i = 0; i < width * channels; i++)
            add_integer(&rows, ramp(i / channels, y, z, i % channels, 0), 2, true);
    }
    add_chunk(add_text(&file, "\x89PNG\r\n\x1A\n"), "IHDR", &head);
    add_chunk(&file, "IDAT", add_packed(&packed, &rows, ZLIB));
    add_chunk(&file, "IEND", &(blob){0});
    return save(name, &file);
}

static void slices_go_by_number_and_strays_are_ignored(void **state)
{
    (void)state;
    const char *folder = make_folder("grey");
    save_slice("grey/s9.png", 0, NX, 1);
    const char *middle = save_slice("grey/S10.PNG", 1, NX, 1);
    save_slice("grey/s011.png", 2, NX, 1);
    assert_survives_damage(folder, middle, OPR_FILE_VOLUME, 0);

    scratch_text("grey/notes.txt", "not a slice");
    scratch_text("grey/._s9.png", "not a slice");
    make_folder("grey/old");
    save_slice("grey/preview.png", 0, 9, 3);
    assert_ramp(open_volume(folder), 1, 1);
    assert_int_equal(heard.count, 1);
    assert_contains(heard.last, "preview.png");

    stbi_set_flip_vertically_on_load(1);
    assert_ramp(open_volume(folder), 1, 1);
    stbi_set_flip_vertically_on_load(0);

    save_slice("grey/s12.png", 3, NX + 1, 1);
    assert_bad_volume(folder, "s12.png: is 6x4 uint16 where the first slice is 5x4");
    save_slice("grey/mask1.png", 0, NX, 1);
    save_slice("grey/mask2.png", 0, NX, 1);
    assert_bad_volume(folder, "more than one series");
}

static void colours_are_channels_and_gaps_are_noted(void **state)
{
    (void)state;
    const char *folder = make_folder("rgb");
    save_slice("rgb/1.png", 0, NX, 3);
    save_slice("rgb/2.png", 1, NX, 3);
    save_slice("rgb/3.png", 2, NX, 3);
    assert_ramp(open_volume(folder), 3, 1);
    save_slice("rgb/5.png", 2, NX, 3);
    opr_volume *volume = open_volume(folder);
    assert_int_equal(opr_volume_header(volume)->size[2], 5);
    assert_contains(heard.last, "1 of its 5 slices have no file");
    opr_volume_destroy(&volume);
}

static void grey_stored_as_rgb_reads_as_grey(void **state)
{
    (void)state;
    const char *folder = make_folder("eight");
    assert_ok(opr_png_write(scratch_path("eight/a.png"), 1, 1, (uint8_t[]){7, 7, 7, 255}, &err));
    assert_ok(opr_png_write(scratch_path("eight/b.png"), 1, 1, (uint8_t[]){9, 9, 9, 255}, &err));
    opr_volume *volume = open_volume(folder);
    uint8_t voxels[2] = {0};
    assert_ok(opr_volume_read(volume, &(opr_region){.size = {1, 1, 2}}, voxels, &err));
    assert_memory_equal(voxels, "\x07\x09", 2);
    opr_volume_destroy(&volume);
}

enum { PALETTE_BIT = 1, COLOR_BIT = 2, ALPHA_BIT = 4, SIDE = 9 };

static blob *add_noise(blob *to, int count, uint64_t *seed)
{
    for (int i = 0; i < count; i++)
        add_integer(to, (uint64_t)(256 * random_unit(seed)), 1, true);
    return to;
}

// Random pixels under all five filters, with a gamma that must not be applied.
static const char *save_noise(const char *name, int color_type, int bits, bool interlaced,
                              uint64_t *seed)
{
    // The width and height of each of Adam7's passes, for a square of SIDE.
    static const int passes[7][2] = {{2, 2}, {1, 2}, {3, 1}, {2, 3}, {5, 2}, {4, 5}, {9, 4}};
    const bool palette = color_type & PALETTE_BIT;
    const int samples = (color_type & COLOR_BIT && !palette ? 3 : 1) + !!(color_type & ALPHA_BIT);
    blob head = {0}, rows = {0}, file = {0};
    for (int pass = 0; pass < (interlaced ? 7 : 1); pass++)
        for (int y = 0; y < (interlaced ? passes[pass][1] : SIDE); y++) {
            const int width = interlaced ? passes[pass][0] : SIDE;
            add_noise(add_integer(&rows, y % 5, 1, true), (width * samples * bits + 7) / 8, seed);
        }
    add_integer(add_integer(&head, SIDE, 4, true), SIDE, 4, true);
    add_bytes(&head, (char[5]){bits, color_type, 0, 0, interlaced}, 5);
    add_chunk(add_text(&file, "\x89PNG\r\n\x1A\n"), "IHDR", &head);
    add_chunk(&file, "gAMA", add_integer(&(blob){0}, 100000, 4, true));
    if (palette) {
        add_chunk(&file, "PLTE", add_noise(&(blob){0}, 3 << bits, seed));
        add_chunk(&file, "tRNS", add_noise(&(blob){0}, 2, seed));
    } else if (!(color_type & ALPHA_BIT)) {
        add_chunk(&file, "tRNS", add_bytes(&(blob){0}, (char[6]){0}, 2 * samples));
    }
    add_chunk(&file, "IDAT", add_packed(&(blob){0}, &rows, ZLIB));
    add_chunk(&file, "IEND", &(blob){0});
    return save(name, &file);
}

static void assert_first_slice_matches_stb(const char *folder, const char *path, int channels)
{
    opr_volume *volume = open_volume(folder);
    assert_int_equal(opr_volume_header(volume)->channels, channels);
    const bool deep = opr_volume_header(volume)->type == OPR_U16;
    int width = 0, height = 0;
    uint16_t *expected = stbi_load_16(path, &width, &height, NULL, channels);
    require(expected);
    for (int c = 0; c < channels; c++) {
        uint16_t voxels[SIDE * SIDE];
        const opr_region region = {.size = {SIDE, SIDE, 1}, .channel = c};
        assert_ok(opr_volume_read(volume, &region, voxels, &err));
        for (int i = 0; i < SIDE * SIDE; i++)
            assert_int_equal(deep ? voxels[i] : 257 * ((uint8_t *)voxels)[i],
                             expected[i * channels + c]);
    }
    stbi_image_free(expected);
    opr_volume_destroy(&volume);
}

static void every_colour_type_and_depth_matches_another_decoder(void **state)
{
    (void)state;
    static const int formats[][2] = {{0, 1}, {0, 2},  {0, 4},  {0, 8}, {0, 16},
                                     {2, 8}, {2, 16}, {3, 1},  {3, 2}, {3, 4},
                                     {3, 8}, {4, 8},  {4, 16}, {6, 8}, {6, 16}};
    uint64_t seed = 7;
    make_folder("types");
    for (size_t i = 0; i < 4 * COUNT(formats); i++) {
        const int type = formats[i / 4][0], bits = formats[i / 4][1];
        const bool interlaced = i & 1, beside_rgba = i & 2;
        const int widest = beside_rgba ? COLOR_BIT | ALPHA_BIT : type;
        save_noise("types/2.png", widest, beside_rgba && bits < 8 ? 8 : bits, false, &seed);
        const char *path = save_noise("types/1.png", type, bits, interlaced, &seed);
        assert_first_slice_matches_stb(scratch_path("types"), path,
                                       (widest & COLOR_BIT ? 3 : 1) + !!(widest & ALPHA_BIT));
    }
}

static void damaged_slices_name_their_fault(void **state)
{
    (void)state;
    uint64_t seed = 8;
    const char *folder = make_folder("bad");
    save_noise("bad/1.png", 0, 8, false, &seed);
    size_t size = 0;
    char *bytes = read_whole_file(save_noise("bad/2.png", 0, 8, false, &seed), &size);
    scratch_file("bad/2.png", bytes, size - 1);
    assert_bad_volume(folder, "2.png: is cut short; copy");

    // The last byte of the checksums of IHDR, tRNS and IDAT.
    const size_t checksums[] = {32, 62, size - 13};
    for (size_t i = 0; i < COUNT(checksums); i++) {
        bytes[checksums[i]] ^= 1;
        scratch_file("bad/2.png", bytes, size);
        assert_bad_volume(folder, "2.png: is corrupt (");
        bytes[checksums[i]] ^= 1;
    }
    bytes[1] = 'Q';
    scratch_file("bad/2.png", bytes, size);
    assert_bad_volume(folder, "2.png: does not start like a PNG");
    free(bytes);
}

static void assert_written(const uint8_t pixels[12], int channels, const uint8_t *expected)
{
    const char *path = scratch_path("picture.png");
    assert_ok(opr_png_write(path, 1, 3, pixels, &err));
    int width = 0, height = 0, found = 0;
    stbi_uc *read = stbi_load(path, &width, &height, &found, 0);
    require(read && width == 1 && height == 3 && found == channels);
    assert_memory_equal(read, expected, 3 * channels);
    stbi_image_free(read);
}

static void pictures_are_top_first_with_straight_alpha(void **state)
{
    (void)state;
    assert_written((uint8_t[]){1, 2, 3, 255, 4, 5, 6, 255, 7, 8, 9, 255}, 3,
                   (uint8_t[]){7, 8, 9, 4, 5, 6, 1, 2, 3});
    assert_written((uint8_t[]){64, 128, 200, 128, 0, 0, 0, 0, 7, 8, 9, 255}, 4,
                   (uint8_t[]){7, 8, 9, 255, 0, 0, 0, 0, 128, 255, 255, 128});
    const uint8_t pixel[4] = {0};
    assert_fails(opr_png_write(scratch_path("a.png"), 0, 1, pixel, &err), OPR_ERR_ARGUMENT, "0x1");
    assert_fails(opr_png_write(scratch_path("no/a.png"), 1, 1, pixel, &err), OPR_ERR_IO,
                 "no/a.png");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_go_by_number_and_strays_are_ignored),
        cmocka_unit_test(colours_are_channels_and_gaps_are_noted),
        cmocka_unit_test(grey_stored_as_rgb_reads_as_grey),
        cmocka_unit_test(every_colour_type_and_depth_matches_another_decoder),
        cmocka_unit_test(damaged_slices_name_their_fault),
        cmocka_unit_test(pictures_are_top_first_with_straight_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
