// Tiles, supersampling, annotations and movies, through `render`.
#include "support/program.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// From above, 2 units high, with x to the right.
#define ABOVE "render", "--eye", "0,0,3", "--target", "0,0,0", "--up", "0,1,0", "--ortho", "2"
#define FOG "slab.nrrd", "--tf", "fog.vp"
#define BALL "render", "ball.nrrd", "--size", "64x48", "--target", "0,0,0", "--refine", "1"

static void tiles_leave_no_seams(void **state)
{
#define RICH                                                                                       \
    "render", "ball.nrrd", "--lighting", "shadows", "wall.obj", "--mesh-opacity", "0.5",           \
        "--jitter", "off", "--refine", "1", "--filter", "blur:2", "--scale-bar", "--size",         \
        "201x150"
    assert_runs(RICH, "-o", "whole.png");
    assert_runs(RICH, "-o", "tiled.png", "--tile", "128");
    assert_in_range(png_difference("tiled.png", "whole.png"), 0, 3);
}

static void a_picture_may_be_wider_than_any_framebuffer(void **state)
{
    assert_runs(ABOVE, FOG, "--ortho", "0.0002", "--size", "40000x2", "--clip", "1,0,0,1",
                "--background", "0,0,0", "-o", "wide.png");
    const image wide = load_png("wide.png");
    assert_int_equal(wide.width, 40000);
    for (int x = 0; x < wide.width; x++)
        assert_near(pixel_at(wide, x, 1)[0] * LEVEL, x < 10000 ? 0 : 0.632, 1.5 * LEVEL);
    free(wide.pixels);
}

// The cut goes down the middle of a pixel, which gets half the opacity and all of the colour.
static void supersampling_keeps_colour_and_transparency_apart(void **state)
{
    assert_runs(ABOVE, FOG, "--channel-color", "0,1,0.5,0", "--size", "20x20", "--clip",
                "1,0,0,0.05", "--background", "transparent", "--supersample", "4", "-o",
                "edge.png");
    const image edge = load_png("edge.png");
    for (int x = 8; x <= 10; x++) {
        const uint8_t *pixel = pixel_at(edge, x, 10);
        assert_near(pixel[3] * LEVEL, 0.632 * (x - 8) / 2, 1.5 * LEVEL);
        for (int c = 0; c < 3 && x > 8; c++)
            assert_near(pixel[c] * LEVEL, 1 - 0.5 * c, 4 * LEVEL);
    }
    free(edge.pixels);
}

// The longest run of a colour in any row.
static int longest_run(const char *name, int red, int green, int blue)
{
    const image shown = load_png(name);
    int longest = 0;
    for (int i = 0, run = 0; i < shown.width * shown.height; i++) {
        const uint8_t *p = shown.pixels[i];
        run = abs(p[0] - red) + abs(p[1] - green) + abs(p[2] - blue) < 12 ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    free(shown.pixels);
    return longest;
}

static void annotations_are_true_and_come_only_on_request(void **state)
{
#define PAGE                                                                                       \
    ABOVE, FOG, "--size", "900x600", "--clip", "0,0,1,-9", "--channel-color", "0,1,0,1", "-o",     \
        "notes.png"
    assert_runs(PAGE);
    assert_int_equal(longest_run("notes.png", 15, 18, 23), 900 * 600);
    assert_runs(PAGE, "--scale-bar", "--legend", "--marker", "--ruler", "-1,0.5017,0,0,0.5017,0");
    assert_int_equal(longest_run("notes.png", 242, 242, 242), 150); // half a millimetre
    assert_in_range(longest_run("notes.png", 255, 217, 51), 300, 306);
    assert_true(longest_run("notes.png", 255, 0, 255) > 10);
    assert_true(longest_run("notes.png", 242, 89, 77) > 10);
}

static void movies_show_what_stills_of_the_same_views_do(void **state)
{
    assert_runs(BALL, "--eye", "0,-6,0", "--turntable", "4", "--frames", "1,2", "--progress", "-o",
                "turn.png");
    assert_contains(file_text("err.txt"), "drawing frame 2 of 2");
    assert_int_equal(count_files("turn-*.png"), 2);
    assert_runs(BALL, "--eye", "0,6,0", "-o", "still.png");
    assert_in_range(png_difference("turn-0002.png", "still.png"), 0, 1);

    // Half way, it has gone round the target and not through it.
    assert_runs(BALL, "--keyframe", "2,0,9,0,0,0,0", "--keyframe", "0,4,0,0,0,0,0", "-o",
                "key%02d.png");
    assert_runs(BALL, "--eye", "4.2426406871,4.2426406871,0", "-o", "still.png");
    assert_int_equal(count_files("key0?.png"), 3);
    assert_in_range(png_difference("key01.png", "still.png"), 0, 1);
}

static void time_points_keep_one_range(void **state)
{
    scratch_text("time.nrrd", "NRRD0004\ntype: uint8\ndimension: 4\nsizes: 1 1 1 3\nkinds: domain "
                              "domain domain time\nencoding: text\n\n100 25 50\n");
    assert_runs(ABOVE, "time.nrrd", "--mode", "mip", "--background", "0,0,0", "--range", "0,100",
                "--size", "8x8", "--play", "-o", "t%d.png");
    for (int i = 0; i < 3; i++) {
        const image shown = load_png((const char *[]){"t0.png", "t1.png", "t2.png"}[i]);
        assert_near(pixel_at(shown, 4, 4)[0] * LEVEL, ((double[]){1, 0.25, 0.5})[i], 1.5 * LEVEL);
        free(shown.pixels);
    }
    assert_int_equal(opalray(BALL, "--play", "-o", "no.png"), 1);
    assert_contains(file_text("err.txt"), "several time points");
}

static void an_mp4_holds_the_frames_under_any_name(void **state)
{
    if (!has_tool("ffmpeg"))
        skip();
#define NAME "-a b:$(touch x) %d.mp4"
    assert_runs(BALL, "--size", "63x47", "--turntable", "5", "--fps", "10", "-o", NAME);
    assert_int_equal(rename(NAME, "five.mp4"), 0);
    assert_string_equal(
        run_tool(WORDS("ffprobe", "-v", "error", "-show_entries",
                       "stream=width,height,duration,nb_frames", "-of", "csv=p=0", "five.mp4")),
        "64,48,0.500000,5\n");
    assert_int_equal(count_files("x") + count_files(".opalray-*"), 0);
}

static void the_manual_and_the_completion_come_from_the_options(void **state)
{
    assert_runs("--completion");
    assert_string_equal(
        run_tool(WORDS("bash", "-c",
                       ". ./out.txt; try() { COMP_WORDS=(opalray \"$@\"); COMP_CWORD=$#; _opalray; "
                       "echo \"${COMPREPLY[*]}\"; }; try --turnt; try --preset ct-s; try rend")),
        "--turntable\nct-soft ct-skin\nrender\n");
    assert_runs("--manual");
    assert_contains(file_text("out.txt"), "turntable");
    if (!has_tool("groff"))
        skip();
    assert_contains(run_tool(WORDS("groff", "-man", "-ww", "-Tascii", "-P-cbou", "out.txt")),
                    "--supersample N");
    assert_string_equal(file_text("tool-err.txt"), "");
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_leave_no_seams),
        cmocka_unit_test(a_picture_may_be_wider_than_any_framebuffer),
        cmocka_unit_test(supersampling_keeps_colour_and_transparency_apart),
        cmocka_unit_test(annotations_are_true_and_come_only_on_request),
        cmocka_unit_test(movies_show_what_stills_of_the_same_views_do),
        cmocka_unit_test(time_points_keep_one_range),
        cmocka_unit_test(an_mp4_holds_the_frames_under_any_name),
        cmocka_unit_test(the_manual_and_the_completion_come_from_the_options),
    };
    return cmocka_run_group_tests(tests, prepare_files, NULL);
}
