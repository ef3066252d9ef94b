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
    save_slice("rgb/4.png", 2, NX, 3);
    assert_ramp(open_volume(folder), 3, 1);
    assert_contains(heard.last, "uneven");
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
        cmocka_unit_test(pictures_are_top_first_with_straight_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
