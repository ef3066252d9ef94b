// Modes, mixtures, labels, cuts, translucent meshes and shadows, through `render`.
#include "support/program.h"

#include <stdlib.h>
#include <string.h>

// From above, 2 units across, with x to the right.
#define VIEW                                                                                       \
    "render", "--size", "40x40", "--background", "0,0,0", "--eye", "0,0,3", "--target", "0,0,0",   \
        "--up", "0,1,0", "--ortho", "2", "-o", "out.png"
#define FOG "slab.nrrd", "--tf", "fog.vp"
#define DRAW(...) assert_int_equal(opalray(VIEW, __VA_ARGS__), 0)

#define assert_rgb(x, r, g, b)                                                                     \
    do {                                                                                           \
        const image shown = load_png("out.png");                                                   \
        const double wanted[] = {r, g, b};                                                         \
        for (int c = 0; c < 3; c++)                                                                \
            assert_near(pixel_at(shown, x, 20)[c] * LEVEL, wanted[c], 1.5 * LEVEL);                \
        free(shown.pixels);                                                                        \
    } while (0)
#define assert_grey(x, level) assert_rgb(x, level, level, level)

enum { LEFT = 4, RIGHT = 36 };

// In the slab's place: a left and a right voxel, of one or more channels.
static void write_pair(const char *name, int channels, const char *kind, const char *values)
{
    char text[512];
    snprintf(text, sizeof text,
             "NRRD0004\ntype: uint8\ndimension: 4\nspace: LPS\nsizes: %d 4 1 1\nkinds: %s domain "
             "domain domain\n"
             "space directions: none (1,0,0) (0,4,0) (0,0,1)\nspace origin: (-1.5,0,0)\nencoding: "
             "text\n\n%s\n",
             channels, kind, values);
    scratch_text(name, text);
}

static int prepare(void **state)
{
    prepare_files(state);
    write_pair("ramp.nrrd", 1, "list", "10 10 100 100");
    write_pair("parts.nrrd", 1, "list", "0 0 7 7");
    write_pair("two.nrrd", 2, "list", "200 0 200 0 0 9 0 9");
    write_pair("rgb.nrrd", 3, "RGB-color", "255 102 0 255 102 0 0 51 255 0 51 255");
    scratch_text("red.vp", "1\n0\n0.7\n0.1\n0.2\n10\n2 0 0.63212\n2 0 1\n4 0 1 0 0\n");
    scratch_text("blue.vp", "1\n0\n0.7\n0.1\n0.2\n10\n2 0 0.63212\n2 0 1\n4 0 0 0 1\n");
    return 0;
}

static void volumes_mix_and_cuts_follow_the_last_one_named(void **state)
{
#define BOTH "slab.nrrd", "--tf", "red.vp", "slab.nrrd", "--tf", "blue.vp"
    DRAW(BOTH, "--clip", "1,0,0,0");
    assert_rgb(LEFT, 0.632, 0, 0);
    assert_rgb(RIGHT, 0.432, 0, 0.432);
    DRAW(BOTH, "--clip-all", "1,0,0,0", "--crop-all", "-9,-9,-9,9,9,0");
    assert_grey(LEFT, 0);
    assert_rgb(RIGHT, 0.316, 0, 0.316);
    DRAW(FOG, "--clip", "0,0,1,0.25", "--clip", "0,0,-1,0", "--crop", "0,-9,-9,9,9,9");
    assert_grey(LEFT, 0);
    assert_grey(RIGHT, 0.221);
    assert_int_equal(opalray(VIEW, "two.nrrd", "two.nrrd", "two.nrrd", "two.nrrd", "slab.nrrd"), 1);
    assert_contains(file_text("err.txt"), "slab.nrrd: at most 8");
}

static void modes_and_ramps_show_the_values(void **state)
{
    static const char *const projections[] = {"mip", "minip", "average"};
    for (size_t i = 0; i < COUNT(projections); i++) {
        DRAW("ramp.nrrd", "--mode", projections[i], "--range", "0,200");
        assert_grey(LEFT, 0.05);
        assert_grey(RIGHT, 0.5);
    }
    DRAW("ramp.nrrd", "--mode", "mip", "--color", "1,0.5,0", "--range", "1,1000", "--log");
    assert_rgb(LEFT, 1 / 3.0, 1 / 6.0, 0);
    DRAW("ramp.nrrd", "--mode", "mip", "--colormap", "grey", "--range", "0,200");
    assert_grey(RIGHT, 0.389); // half the lightness
    DRAW("ramp.nrrd", "--tf", "red.vp", "--iso", "50,0.5");
    assert_grey(LEFT, 0);
    assert_rgb(RIGHT, 0.75, 0, 0);
}

static void channels_open_in_their_own_colours_and_contrast(void **state)
{
    DRAW("two.nrrd");
    assert_rgb(LEFT, 0.1, 1, 0.2);
    assert_rgb(RIGHT, 1, 0.15, 0.9);
    DRAW("two.nrrd", "--channel", "1", "--mode", "mip");
    assert_grey(LEFT, 0);
    assert_grey(RIGHT, 1);
    DRAW("rgb.nrrd", "--mode", "mip");
    assert_rgb(LEFT, 1, 0.4, 0);
    DRAW("rgb.nrrd", "--tf", "fog.vp");
    assert_rgb(RIGHT, 0, 0.2 * 0.632, 0.632);
}

static void a_segmentation_colours_hides_or_masks(void **state)
{
    double rgb[3];
    opr_label_color(7, rgb);
    DRAW(FOG, "--labels", "parts.nrrd");
    assert_grey(LEFT, 0.632);
    assert_rgb(RIGHT, 0.632 * rgb[0], 0.632 * rgb[1], 0.632 * rgb[2]);
    DRAW(FOG, "--labels", "parts.nrrd", "--only-labels", "5-8", "--label-color", "7,0,1,0",
         "--label-color", "0,1,1,1");
    assert_grey(LEFT, 0);
    assert_rgb(RIGHT, 0, 0.632, 0);
    DRAW(FOG, "--labels", "parts.nrrd", "--hide-labels", "3,7");
    assert_grey(LEFT, 0.632);
    assert_grey(RIGHT, 0);
    DRAW(FOG, "--mask", "parts.nrrd");
    assert_grey(LEFT, 0);
    assert_grey(RIGHT, 0.632);
    DRAW("parts.nrrd", "--preset", "labels", "--lighting", "off");
    assert_rgb(RIGHT, rgb[0], rgb[1], rgb[2]);
    assert_int_equal(opalray(VIEW, FOG, "--labels", "wall.obj"), 1);
    assert_contains(file_text("err.txt"), "wall.obj");
}

#define PANE(matrix)                                                                               \
    "--mesh", "wall.obj", "--mesh-color", "0,0,0", "--mesh-opacity", "0.2", "--mesh-transform",    \
        matrix

static void translucent_meshes_lie_in_order_inside_the_volume(void **state)
{
    DRAW(FOG, "--mesh", "wall.obj", "--mesh-color", "0,0,0", "--mesh-opacity", "0.5");
    assert_grey(LEFT, 0.513);
    assert_grey(RIGHT, 0.632);

    double grey = 0;
    for (int i = 0; i < 5; i++)
        grey += pow(0.8, i) * exp(-0.2 * i) * fog_alpha(0.2);
    static const char *const ways[][2] = {{"--msaa", "0"},
                                          {"--msaa", "4"},
                                          {"--reversed-z", "--depth-format=d32f"},
                                          {"--depth-mode", "host"}};
    for (size_t i = 0; i < COUNT(ways); i++) {
        DRAW(FOG, PANE("1 0 0 0 0 1 0 0 0 0 1 -0.1"), PANE("1 0 0 0 0 1 0 0 0 0 1 0.3"),
             PANE("1 0 0 0 0 1 0 0 0 0 1 -0.3"), PANE("1 0 0 0 0 1 0 0 0 0 1 0.1"), ways[i][0],
             ways[i][1]);
        assert_grey(LEFT, grey);
    }
    DRAW("--mesh", "wall.obj", "--mesh-color", "0,0,0", "--mesh-opacity", "0.25", "--background",
         "1,1,1");
    assert_grey(LEFT, 0.75);
}

static int green_at(int x)
{
    const image shown = load_png("out.png");
    const int green = pixel_at(shown, x, 20)[1];
    free(shown.pixels);
    return green;
}

// The wall hangs outside the picture, between the light and the ball.
static void a_mesh_casts_a_shadow_into_the_volume(void **state)
{
    int green[3];
    for (int i = 0; i < 3; i++) {
        DRAW("ball.nrrd", "--lighting", "shadows", "--light", "-1,0,1", "--mesh", "wall.obj",
             "--mesh-transform", "1 0 0 -1.2 0 1 0 0 0 0 1 2", "--mesh-opacity",
             (i == 0   ? "0"
              : i == 1 ? "0.5"
                       : "1"),
             "--reversed-z");
        green[i] = green_at(16);
    }
    assert_true(green[0] > green[2] + 30);
    assert_near(green[1], (green[0] + green[2]) / 2.0, 2);
}

#define WHITE_WALL "--lighting", "shadows", "--mesh", "wall.obj", "--mesh-color", "1,1,1"

// The fog is cut away above the wall, but light from the right crosses all of its thickness.
static void a_mesh_takes_the_volumes_shadow(void **state)
{
    DRAW(FOG, "--crop", "0,-2,-1,2,2,1", WHITE_WALL, "--mesh-move", "0,0,-2", "--light", "1,0,1");
    assert_grey(LEFT, 0.45 + 0.55 * exp(-sqrt(2)));
}

// The view is a few of the map's texels wide, and holds the wall's edge.
static void a_mesh_takes_no_shadow_from_what_lies_behind_it(void **state)
{
    for (int translucent = 0; translucent < 2; translucent++) {
        DRAW(FOG, WHITE_WALL, "--mesh-move", "0,0,1", "--mesh-opacity", translucent ? "0.99" : "1",
             "--light", "0,0,1", "--ortho", "0.05");
        for (int x = 0; x < 20; x++)
            assert_in_range(green_at(x), 252, 255);
    }
}

static void bad_usage_names_its_remedy(void **state)
{
    static const char *const cases[][3] = {{"--clip", "0,0,0,1", "cannot all be 0"},
                                           {"--clip", "1,0,0", "A,B,C,D"},
                                           {"--crop", "1,0,0,0,1,1", "lower corner"},
                                           {"--iso", "1,2", "0..1"},
                                           {"--iso", "1,", "VALUE"},
                                           {"--mode", "max", "mip"},
                                           {"--missing", "some", "number or none"},
                                           {"--unit", "mile", "km"},
                                           {"--hide-labels", "4-2", "0,3,7-9"},
                                           {"--only-labels", "0-99999999", "at most"},
                                           {"--channel", "-1", "range"},
                                           {"--colormap", "jet", "ember"},
                                           {"--mesh-opacity", "2", "range"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_int_equal(opalray(VIEW, FOG, cases[i][0], cases[i][1]), 2);
        assert_contains(file_text("err.txt"), cases[i][2]);
    }
    assert_stops("--labels", VIEW, FOG, "--hide-labels", "1");
#define THREE "--clip=1,0,0,9", "--clip=1,0,0,9", "--clip=1,0,0,9"
    assert_int_equal(opalray(VIEW, FOG, THREE, THREE, THREE), 2);
    assert_contains(file_text("err.txt"), "at most 6");
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(volumes_mix_and_cuts_follow_the_last_one_named),
        cmocka_unit_test(modes_and_ramps_show_the_values),
        cmocka_unit_test(channels_open_in_their_own_colours_and_contrast),
        cmocka_unit_test(a_segmentation_colours_hides_or_masks),
        cmocka_unit_test(translucent_meshes_lie_in_order_inside_the_volume),
        cmocka_unit_test(a_mesh_casts_a_shadow_into_the_volume),
        cmocka_unit_test(a_mesh_takes_the_volumes_shadow),
        cmocka_unit_test(a_mesh_takes_no_shadow_from_what_lies_behind_it),
        cmocka_unit_test(bad_usage_names_its_remedy),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
