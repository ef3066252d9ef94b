#include "look.h"

#include <stb_image.h>
#include <stb_image_write.h>

enum { PNG, BMP, JPEG, MAX_SIDE = 40 };

// Red rises along the strip. So does alpha, to 0.8, if `fades`.
static const char *save_strip(int format, int width, int height, bool vertical, bool fades)
{
    uint8_t pixels[MAX_SIDE * MAX_SIDE][4];
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const int t = vertical ? 255 * (height - 1 - y) / (height - 1) : 255 * x / (width - 1);
            const uint8_t rgba[] = {(uint8_t)t, 102, 51, (uint8_t)(fades ? t * 4 / 5 : 255)};
            memcpy(pixels[y * width + x], rgba, sizeof rgba);
        }
    const char *path = scratch_path(format == PNG ? "A.PNG" : format == BMP ? "a.bmp" : "a.jpg");
    require(format == PNG   ? stbi_write_png(path, width, height, 4, pixels, 0)
            : format == BMP ? stbi_write_bmp(path, width, height, 4, pixels)
                            : stbi_write_jpg(path, width, height, 4, pixels, 100));
    return path;
}

static void random_strips_span_the_volume(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int round = 0; round < 24; round++) {
        const int format = round % 3, length = 16 + (int)(24 * random_unit(&seed));
        const int breadth = round < 6 ? 1 : 1 + (int)(length * random_unit(&seed));
        const bool vertical = round & 1, fades = round & 4;
        const char *path = save_strip(format, vertical ? breadth : length,
                                      vertical ? length : breadth, vertical, fades);
        assert_near(load(path, 0)->opacity_unit_mm, CELL_MM, 1e-4);
        assert_color(60, 0.25, 0.4, 0.2, 0.02);
        assert_color(210, 1, 0.4, 0.2, format == JPEG ? 0.02 : 0);
        assert_near(opacity_at(110), fades && format != JPEG ? 0.4 : 0.5, 0.01);
        assert_needs_volume(path);
        assert_damage_is_handled(path, 0, &seed);
    }
}

static void the_flip_flag_of_the_host_changes_nothing(void **state)
{
    (void)state;
    for (int format = PNG; format <= JPEG; format++) {
        stbi_set_flip_vertically_on_load(true);
        load(save_strip(format, 20, 20, true, false), 0);
        stbi_set_flip_vertically_on_load(false);
        assert_color(10, 0, 0.4, 0.2, format == JPEG ? 0.02 : 0);
    }
}

static void other_pictures_are_refused(void **state)
{
    (void)state;
    uint64_t seed = 5;
    uint8_t noise[16 * 16 * 3];
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)(256 * random_unit(&seed));
    const char *path = scratch_path("no extension");
    require(stbi_write_bmp(path, 16, 16, 3, noise));
    assert_fails(try_load(path, 0), OPR_ERR_FORMAT, "is not a colour map");

    size_t size = 0;
    char *bytes = read_whole_file(path, &size);
    bytes[20] = 2; // in the width
    assert_fails(try_load(scratch_file("wide.bmp", bytes, size), 0), OPR_ERR_FORMAT, "corrupt");
    free(bytes);
    assert_fails(try_load(scratch_text("text.jpg", "hello"), 0), OPR_ERR_FORMAT, "does not start");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_strips_span_the_volume),
        cmocka_unit_test(the_flip_flag_of_the_host_changes_nothing),
        cmocka_unit_test(other_pictures_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
