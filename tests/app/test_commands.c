// The command line, from outside.
#include "support/program.h"

#include <opalray/io.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The slab from above, 2 units across, with x to the right and y up.
#define SLAB                                                                                       \
    "render", "slab.nrrd", "--tf", "fog.vp", "--size", "40x40", "--background", "0,0,0", "--eye",  \
        "0,0,3", "--target", "0,0,0", "--up", "0,1,0", "--ortho", "2", "-o", "slab.png"
#define WALL "--mesh", "wall.obj", "--mesh-color", "0,0,0"

static void assert_halves(double left, double right)
{
    const image picture = load_png("slab.png");
    assert_int_equal(picture.width, 40);
    for (int i = 0; i < 40 * 40; i++)
        assert_near(picture.pixels[i][1] * LEVEL, i % 40 < 20 ? left : right, LEVEL);
    free(picture.pixels);
    unlink("slab.png");
}

static void render_stops_rays_at_a_mesh(void **state)
{
    assert_int_equal(opalray(SLAB, WALL, "--stats", "stats.json", "--step", "0.5", "--jitter",
                             "off", "--plain-steps", "--msaa", "0"),
                     0);
    assert_halves(0.393, 0.632);
    assert_contains(file_text("err.txt"), backend == OPR_BACKEND_CPU ? "back end cpu (" : "cuda (");
    const json_t *stats = file_json("stats.json");
    assert_string_equal(json_text_at(stats, "backend"), opr_backend_name(backend));
    assert_string_equal(json_text_at(stats, "depth_format"), "d24s8");
    assert_string_not_equal(json_text_at(stats, "depth_mode"), "auto");
    assert_near(json_number_at(stats, "samples"), 40 * 40 * 3.5, 40 * 40 * 0.5);
    assert_near(json_number_at(stats, "msaa"), 0, 0);
    assert_int_equal(json_array_size(json_object_get(stats, "rank_samples")), 1);
    assert_true(json_number_at(json_object_get(stats, "ms"), "march") > 0);

    assert_int_equal(opalray(SLAB, WALL, "--depth-mode", "off"), 0);
    assert_halves(0.632, 0.632);
    assert_int_equal(opalray(SLAB, WALL, "--mesh-space", "ras", "--depth-mode=pbo-packed"), 0);
    assert_halves(0.632, 0.393);
    assert_int_equal(opalray(SLAB, "wall.obj", "--mesh-color", "0,0,0", "--opacity-unit", "2"), 0);
    assert_halves(0.221, 0.393);
    assert_int_equal(opalray(SLAB, "--opacity-unit", "9", "--opacity-unit", "2"), 0);
    assert_halves(0.393, 0.393);
    assert_int_equal(opalray(SLAB, "--lighting", "phong"), 0); // the file's ambient light
    assert_halves(0.0632, 0.0632);
    assert_int_equal(opalray(SLAB, "--near", "2.75", "--far", "3", "--step", "3"), 0);
    assert_halves(0.221, 0.221);
}

static void assert_pixel(int x, int red, int green)
{
    const image picture = load_png("slab.png");
    assert_near(pixel_at(picture, x, 20)[0], red, 1);
    assert_near(pixel_at(picture, x, 20)[1], green, 1);
    free(picture.pixels);
}

static void points_stop_rays_and_show_their_colours(void **state)
{
    scratch_text("dots.ply", "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\n"
                             "property float y\nproperty float z\nproperty uchar red\n"
                             "property uchar green\nproperty uchar blue\nend_header\n"
                             "-0.5 0 0 255 0 0\n0.5 0 0 0 255 0\n");
    assert_int_equal(opalray(SLAB, "dots.ply"), 0);
    assert_pixel(10, 255, 100);
    assert_pixel(14, 161, 161);
    assert_pixel(30, 100, 255);
    assert_int_equal(opalray(SLAB, "dots.ply", "--mesh-color", "0,0,0", "--mesh-point-size", "12"),
                     0);
    assert_pixel(14, 100, 100);
    assert_int_equal(opalray("info", "dots.ply"), 0);
    assert_contains(file_text("out.txt"), "points         2\ncolors         yes\n");

    scratch_text("red.obj", "v 0 -9 0 1 0 0\nv 0 9 0 1 0 0\nv -9 0 0 1 0 0\nf 1 2 3\n");
    assert_int_equal(opalray(SLAB, "red.obj"), 0);
    assert_pixel(10, 255, 147); // with the highlight
    assert_int_equal(opalray(SLAB, "red.obj", "--mesh-transform", "-1,0,0,0,0,1,0,0,0,0,1,0"), 0);
    assert_pixel(30, 255, 147);
}

static void a_transform_moves_a_mesh(void **state)
{
    scratch_text("left.tfm", "#Insight Transform File V1.0\nTransform: "
                             "TranslationTransform_double_3_3\nParameters: -1.5 0 0\n");
    assert_int_equal(opalray(SLAB, WALL, "--mesh-transform", "left.tfm"), 0);
    assert_halves(0.632, 0.393);
    assert_int_equal(opalray("info", "wall.obj", "--mesh-transform", "left.tfm"), 0);
    assert_contains(file_text("out.txt"), "bounds         -1.5 -1.5 0\n");
    assert_contains(file_text("out.txt"), "bounds_lps     0 -1.5 0\n");
    assert_int_equal(opalray(SLAB, WALL, "--mesh-transform", "1,2,3"), 2);
    assert_contains(file_text("err.txt"), "12 or 16");
    assert_int_equal(opalray(SLAB, WALL, "--mesh-transform", "gone.tfm"), 1);
    assert_contains(file_text("err.txt"), "gone.tfm");
}

static void a_stray_mesh_gets_the_option_that_fits(void **state)
{
    // 100 mm across, from 100 100 -50.
    scratch_text("far.nrrd", "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 1 1 2\nspace: LPS\n"
                             "space directions: (100,0,0) (0,100,0) (0,0,50)\n"
                             "space origin: (150,150,-25)\nencoding: ascii\n\n1 2\n");
    static const char *const cases[][3] = {
        {"far.nrrd", "v -120 -120 0\nv -180 -120 0\nv -120 -180 0\n", "with --mesh-space ras\n"},
        {"far.nrrd", "v .12 .12 0\nv .18 .12 0\nv .12 .18 0\n", "with --mesh-scale 1000 ("},
        {"far.nrrd", "v -.12 -.12 0\nv -.18 -.12 0\nv -.12 -.18 0\n", "ras --mesh-scale 1000"},
        {"far.nrrd", "v 12e4 12e4 0\nv 18e4 12e4 0\nv 12e4 18e4 0\n", "--mesh-scale 0.001"},
        {"far.nrrd", "v 0 0 900\nv 50 0 900\nv 0 50 900\n", "--mesh-transform"},
        {"slab.nrrd", "v 0 0 0\nv .001 0 0\nv 0 .001 0\n", "speck"},
        {"far.nrrd", "v 120 120 0\nv 180 120 0\nv 120 180 0\n", NULL},
        {"slab.nrrd", "v 0 -9 0\nv 0 9 0\nv -9 0 0\n", NULL},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[256];
        snprintf(text, sizeof text, "%sf 1 2 3\n", cases[i][1]);
        scratch_text("stray.obj", text);
        assert_int_equal(
            opalray("render", cases[i][0], "stray.obj", "--size", "8x8", "-o", "stray.png"), 0);
        if (cases[i][2])
            assert_contains(file_text("err.txt"), cases[i][2]);
        else
            assert_null(strstr(file_text("err.txt"), "stray.obj"));
    }
}

static void every_kind_of_framebuffer_gives_that_picture(void **state)
{
    static const char *const formats[] = {"d16", "d24", "d24s8", "d32f", "d32fs8"};
    for (size_t i = 0; i < 2 * COUNT(formats); i++) {
        const bool reversed = i % 2, multisampled = i % 3 == 0;
        assert_int_equal(opalray(SLAB, WALL, "--stats", "stats.json", "--depth-format",
                                 formats[i / 2], "--msaa", multisampled ? "4" : "0",
                                 reversed ? "--reversed-z" : "--"),
                         0);
        assert_halves(0.393, 0.632);
        const json_t *stats = file_json("stats.json");
        assert_string_equal(json_text_at(stats, "depth_format"), formats[i / 2]);
        assert_near(json_number_at(stats, "msaa"), multisampled ? 4 : 0, 0);
        assert_int_equal(json_is_true(json_object_get(stats, "reversed_z")), reversed);
    }
    assert_int_equal(opalray(SLAB, WALL, "--reversed-z", "--fov", "2", "--near", "0.5"), 0);
    assert_halves(0.393, 0.632);
    assert_int_equal(opalray(SLAB, "--depth-format", "d24", "--depth-mode", "pbo-packed"), 1);
    assert_contains(file_text("err.txt"), "no stencil");
}

static void a_kernel_lies_over_the_picture_as_written(void **state)
{
    scratch_text("above.txt", "0 1 0\n0 0 0\n0 0 0\n");
    assert_int_equal(opalray(SLAB, WALL, "--up", "1,0,0", "--filter", "kernel:above.txt"), 0);
    const image picture = load_png("slab.png");
    assert_int_equal(pixel_at(picture, 9, 20)[0], 161); // the row above the wall's first
    assert_int_equal(pixel_at(picture, 9, 21)[0], 100);
    free(picture.pixels);
    assert_int_equal(opalray(SLAB, "--filter", "blur:3", "--msaa", "4"), 0);
    assert_halves(0.632, 0.632);
    assert_int_equal(opalray(SLAB, "--filter", "kernel:absent.txt"), 1);
    assert_contains(file_text("err.txt"), "absent.txt");
    assert_int_equal(opalray(SLAB, "--filter", "blur:99"), 2);
    assert_int_equal(opalray(SLAB, "--filter", "sharpen:2"), 2);
}

static void up_is_up_and_transparency_is_straight(void **state)
{
    assert_int_equal(opalray(SLAB, WALL, "--up", "1,0,0", "--background", "transparent"), 0);
    const image picture = load_png("slab.png");
    assert_memory_equal(pixel_at(picture, 9, 0), ((uint8_t[]){255, 255, 255, 161}), 4);
    assert_memory_equal(pixel_at(picture, 9, 39), ((uint8_t[]){100, 100, 100, 255}), 4);
    free(picture.pixels);
}

static void with_no_display_the_picture_goes_to_a_file(void **state)
{
    setenv("XDG_DATA_DIRS", scratch_path(""), 1); // no MRI there
    assert_int_equal(opalray("--size", "96x64"), 0);
    unsetenv("XDG_DATA_DIRS");
    assert_contains(file_text("err.txt"), "phantom");
    assert_contains(file_text("err.txt"), "/opalray-001.png");
    const image picture = load_png("opalray-001.png");
    assert_true(pixel_at(picture, 48, 32)[0] > 80 && pixel_at(picture, 0, 0)[0] < 40);
    free(picture.pixels);
}

static void info_reports_what_was_read(void **state)
{
    assert_int_equal(opalray("info", "slab.nrrd", "--json"), 0);
    json_t *expected = json_pack("[[ffff][ffff][ffff][ffff]]", 4.0, 0.0, 0.0, 0.0, 0.0, 4.0, 0.0,
                                 0.0, 0.0, 0.0, 0.5, -0.25, 0.0, 0.0, 0.0, 1.0);
    const json_t *info = file_json("out.txt");
    assert_true(json_equal(json_object_get(info, "index_to_lps"), expected));
    json_decref(expected);
    assert_string_equal(json_text_at(info, "type"), "uint8");
    assert_near(json_number_at(info, "mean"), 1, 0);

    assert_int_equal(opalray("info", "wall.obj", "--json"), 0);
    assert_near(json_number_at(file_json("out.txt"), "triangles"), 2, 0);
    scratch_file("voxels %s%n é", (uint8_t[]){9, 0, 1, 0, 3}, 5);
    assert_int_equal(opalray("info", "voxels %s%n é", "--raw-size", "2x1x1", "--raw-type", "uint16",
                             "--raw-endian", "big", "--raw-offset", "1", "--spacing", "0.5,1,2"),
                     0);
    assert_contains(file_text("out.txt"), "mean           2\n");
    assert_contains(file_text("out.txt"), "spacing        0.5 1 2\n");
}

static void bad_files_exit_with_1_and_their_name(void **state)
{
    size_t size = 0;
    char *bytes = read_whole_file("ball.nrrd", &size);
    scratch_file("cut.nrrd", bytes, size - 1);
    free(bytes);
    scratch_text("notes %n.xyz", "nothing to draw");
    static const char *const cases[][2] = {
        {"missing.nii", "No such file"}, {"cut.nrrd", "63999"}, {"notes %n.xyz", "format"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_int_equal(opalray("info", cases[i][0]), 1);
        assert_int_equal(opalray(cases[i][0]), 1);
        assert_int_equal(opalray("render", cases[i][0], "-o", "never.png"), 1);
        assert_contains(file_text("err.txt"), cases[i][0]);
        assert_contains(file_text("err.txt"), cases[i][1]);
    }
    assert_int_equal(opalray(SLAB, "-o", "never.png", "--mesh", "ball.nrrd"), 1);
    assert_contains(file_text("err.txt"), "ball.nrrd");
    assert_int_equal(opalray(SLAB, "-o", "never.png", "--tf", "wall.obj"), 1);
    assert_contains(file_text("err.txt"), "wall.obj");
    assert_int_equal(opalray(SLAB, "-o", "never.png", "--channel", "3"), 1);
    assert_contains(file_text("err.txt"), "slab.nrrd: there is no channel 3");
    assert_int_equal(opalray("bench", "wall.obj"), 1);
    assert_contains(file_text("err.txt"), "wall.obj");
    assert_int_equal(access("never.png", F_OK), -1);
    assert_int_equal(opalray(SLAB, "-o", "no/folder.png"), 1);
    assert_contains(file_text("err.txt"), "no/folder.png");
}

static void the_simple_integrator_draws_the_same_or_says_why_not(void **state)
{
    assert_runs("render", "ball.nrrd", "--size", "48x48", "--plain-steps", "-o", "fast.png");
    assert_runs("render", "ball.nrrd", "--size", "48x48", "--integrator", "simple", "-o",
                "simple.png");
    assert_true(png_difference("fast.png", "simple.png") <= 1);
    assert_stops("does not draw projections", "render", "ball.nrrd", "--mode", "mip",
                 "--integrator", "simple", "-o", "simple.png");
}

static void bad_usage_exits_with_2(void **state)
{
    static const char *const cases[][3] = {
        {"--colour", "red", "--colour"},    {"--siz", "4x4", "--siz"},
        {"--size", "0x4", "range"},         {"--size", "4", "WxH"},
        {"--step", "nan", "range"},         {"--eye", "1,2", "X,Y,Z"},
        {"--preset", "plaid", "ct-bone"},   {"--depth-mode", "psychic", "pbo-packed"},
        {"--eye", "0,0,0", "target"},       {"--up", "0,0,1", "line of sight"},
        {"-o", "slab.jpg", "PNG"},          {"--background", "2,0,0", "range"},
        {"--json=1", "--json", "no value"}, {"--json", "--fov", "needs a value"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_int_equal(opalray(SLAB, cases[i][0], cases[i][1]), 2);
        assert_contains(file_text("err.txt"), cases[i][2]);
    }
    assert_int_equal(opalray("render", "slab.nrrd"), 2);
    assert_int_equal(opalray("info"), 2);
    assert_int_equal(opalray("doctor", "wall.obj"), 2);
}

static void help_and_version_need_nothing_else(void **state)
{
    assert_int_equal(opalray("render", "--help"), 0);
    assert_contains(file_text("out.txt"), "--depth-mode MODE");
    assert_int_equal(opalray("--version"), 0);
    assert_string_equal(file_text("out.txt"), "opalray " OPR_VERSION "\n");
}

static void doctor_lists_every_mode_and_format(void **state)
{
    assert_int_equal(opalray("doctor", "--json"), 0);
    const json_t *modes = json_object_get(file_json("out.txt"), "depth_modes");
    for (opr_depth_mode mode = 0; opr_depth_mode_name(mode); mode++) {
        const json_t *entry = json_array_get(modes, mode);
        assert_string_equal(json_text_at(entry, "name"), opr_depth_mode_name(mode));
        assert_true(json_is_boolean(json_object_get(entry, "available")));
        assert_true(json_is_string(json_object_get(entry, "reason")));
    }
    assert_true(json_is_true(json_object_get(json_array_get(modes, 1), "available")));
    const json_t *formats = json_object_get(file_json("out.txt"), "formats");
    for (size_t i = 0; opr_format_at(i); i++) {
        const json_t *entry = json_array_get(formats, i);
        const char *missing = opr_format_at(i)->missing;
        assert_int_equal(json_is_true(json_object_get(entry, "available")), !missing);
        if (missing)
            assert_string_equal(json_text_at(entry, "missing"), missing);
    }
    assert_int_equal(opalray("doctor"), 0);
    for (size_t i = 0; opr_format_at(i); i++) {
        const opr_format *format = opr_format_at(i);
        assert_contains(file_text("out.txt"), format->missing ? format->missing : format->name);
    }
    assert_contains(file_text("out.txt"), "no: there is no display");
}

static void bench_measures_a_named_volume(void **state)
{
    assert_int_equal(opalray("bench", "ball.nrrd", "--size", "96x54", "--voxels", "48", "--json"),
                     0);
    const json_t *report = file_json("out.txt");
    const json_t *scenes = json_object_get(report, "scenes");
    assert_int_equal(json_array_size(scenes), 2);
    for (size_t i = 0; i < 2; i++) {
        const json_t *scene = json_array_get(scenes, i);
        assert_true(json_number_at(scene, "ms") > 0 && json_number_at(scene, "samples") > 1000);
        if (backend == OPR_BACKEND_CUDA)
            assert_true(json_number_at(scene, "psnr_db") > 48);
        else
            assert_true(json_is_null(json_object_get(scene, "textbook_ms")));
    }
    const json_t *features = json_array_get(json_object_get(report, "features"), 0);
    assert_true(json_number_at(features, "shadows_ms") > 0 &&
                json_number_at(features, "four_channels_ms") > 0);
    assert_true(json_number_at(json_object_get(report, "depth"), "shader") > 0);
    assert_true(json_number_at(json_object_get(report, "depth"), "color") > 0);
    assert_true(json_number_at(json_object_get(report, "frame_in_view"), "auto") > 0);
    assert_true(json_number_at(json_object_get(report, "startup"), "baseline_ms") > 0);
    const json_t *program = json_object_get(report, "program");
    assert_int_equal(json_array_size(program), 4);
    for (size_t i = 0; i < 4; i++)
        assert_true(json_number_at(json_array_get(program, i), "ms") > 0 || i == 1); // ffmpeg's
    assert_int_equal(json_array_size(json_object_get(report, "growth")),
                     backend == OPR_BACKEND_CUDA ? 12 : 0);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(render_stops_rays_at_a_mesh),
        cmocka_unit_test(points_stop_rays_and_show_their_colours),
        cmocka_unit_test(a_transform_moves_a_mesh),
        cmocka_unit_test(a_stray_mesh_gets_the_option_that_fits),
        cmocka_unit_test(every_kind_of_framebuffer_gives_that_picture),
        cmocka_unit_test(a_kernel_lies_over_the_picture_as_written),
        cmocka_unit_test(up_is_up_and_transparency_is_straight),
        cmocka_unit_test(with_no_display_the_picture_goes_to_a_file),
        cmocka_unit_test(info_reports_what_was_read),
        cmocka_unit_test(bad_files_exit_with_1_and_their_name),
        cmocka_unit_test(the_simple_integrator_draws_the_same_or_says_why_not),
        cmocka_unit_test(bad_usage_exits_with_2),
        cmocka_unit_test(help_and_version_need_nothing_else),
        cmocka_unit_test(doctor_lists_every_mode_and_format),
        cmocka_unit_test(bench_measures_a_named_volume),
    };
    return cmocka_run_group_tests(tests, prepare_files, NULL);
}
