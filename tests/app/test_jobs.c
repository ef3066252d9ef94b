// Jobs in the 3D view, from start to end in the real window, on data made here.
#include "jobs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A ball of bone, 32 mm in radius, with a table behind it from y = 48 mm.
static double patient(double x, double y, double z, int layer)
{
    return y > 0.75 ? 900
                    : fmin(fmax(200 - 12000 * (sqrt(x * x + y * y + z * z) - 0.5), -1000), 1400);
}

static double cells(double x, double y, double z, int channel)
{
    return 10 +
           (channel ? 900 : 200) * exp(-20 * (pow(x + (channel ? -0.5 : 0.5), 2) + y * y + z * z));
}

static double flame(double x, double y, double z, int frame)
{
    return (frame + 1) * exp(-9 * (pow(x + 0.5 - 0.25 * frame, 2) + y * y + z * z));
}

static int prepare(void **state)
{
    prepare_hands(state);
    write_field("ct.nrrd", patient, 4, "list", 1);
    write_field("cells.nrrd", cells, 0.002, "list", 2);
    write_field("flame.nrrd", flame, 1, "time", 5);
    scratch_text("pin.obj",
                 "v 507 0 0\nv 493 0 0\nv 500 7 0\nv 500 -7 0\nv 500 0 20\nv 500 0 -20\n"
                 "f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n");
    scratch_text("plate.obj",
                 "v -14 -14 -12\nv 14 -14 -12\nv 14 14 -12\nv -14 14 -12\nf 1 2 3 4\n");
    return 0;
}

// A screenshot is drawn off screen, as a render with a depth format of its own is. Mesa rasterizes
// a default framebuffer upside down, which can round a mesh's shading the other way.
static void assert_window_equals_render(const char *scene)
{
    const image shown = screenshot();
    close_window();
    assert_int_equal(opalray("render", "--scene", scene, "--still", "-o", "rendered.png"), 0);
    assert_in_range(compare_and_free(load_png("rendered.png"), shown), 0, 1);
    assert_int_equal(opalray("render", "--scene", scene, "--still", "--depth-format", "d24s8", "-o",
                             "rendered.png"),
                     0);
    assert_int_equal(compare_and_free(load_png("rendered.png"), shown), 0);
    free(shown.pixels);
}

static void planning(void **state)
{
    open_window(WORDS("slab.nrrd", WINDOW));
    click_on("Open");
    click_on("ct.nrrd");
    click_on("Open it");
    await_title("ct.nrrd");
    choose("Preset", "ct-bone");

    click_on("Slices");
    click_on("Cut");
    const spot axial = find("Axial");
    const double pixel_mm = 1.15 * 128 / axial.width;
    drag_by("Crop face 4 on a slice", 0, (int)(-24 / pixel_mm));

    click_on("Add");
    type_text("pin.obj");
    await_message("pin.obj lies outside the volume");
    type_into("Colour", 0, 1, "00FF00");
    xdotool("key", "1");
    const int middle = (320 + 840 - axial.width) / 2;
    click_at(middle, 360); // the front of the ball
    click_on("To cursor");
    drag_by("Mesh arrow 2", 0, -40);
    drag_by("Mesh ring 1", 20, 20);
    type_into("Turn", 0, 3, "15");
    click_on("On slices");
    for (int i = 0; i < 3; i++)
        assert_true(
            count_on_screen("rGb", find((const char *[]){"Axial", "Coronal", "Sagittal"}[i])) > 10);

    click_on("Ruler");
    click_at(axial.x - 30, axial.y + 20);
    click_at(axial.x + 30, axial.y + 20);
    click_on("Save");
    type_text("case");
    await_message("case.json");
    click_on("Export");
    export_picture("300", "200", "plan.png");

    const json_t *scene = file_json("case.json");
    assert_contains(file_text("case.json"), "\"preset\": \"ct-bone\"");
    assert_near(number_in(scene, "crop-all.4"), 40, 1);
    assert_near(number_in(scene, "meshes.0.mesh-move.0"), -502, 0.01);
    assert_near(number_in(scene, "meshes.0.mesh-move.1"), -32, 2);
    assert_near(number_in(scene, "meshes.0.mesh-move.2"), 12, 4);
    assert_near(number_in(scene, "meshes.0.mesh-turn.0"), 15, 0);
    assert_true(fabs(number_in(scene, "meshes.0.mesh-turn.1")) > 10);
    assert_near(number_in(scene, "ruler.0.3") - number_in(scene, "ruler.0.0"), 60 * pixel_mm, 1e-6);
    assert_true(count_in_png("plan.png", "rGb") > 20);
    xdotool("key", "Tab"); // so that the layout has the whole window
    assert_window_equals_render("case.json");
    assert_int_equal(opalray("render", "case.json", "--size", "300x200", "-o", "again.png"), 0);
    assert_int_equal(png_difference("again.png", "plan.png"), 0);
}

static void microscopy(void **state)
{
    const spot view = {580, 360, 500, 700};
    open_window(WORDS("cells.nrrd", WINDOW, "--box", "off"));
    type_into("Colour", 0, 1, "#FF0000");
    type_into("Range", 1, 2, "120");
    click_on("Channel 1 of cells.nrrd");
    type_into("Colour", 0, 1, "0000ff");
    type_into("Range", 0, 2, "50");
    type_into("Range", 1, 2, "400");
    assert_true(count_on_screen("Rgb", view) > 500 && count_on_screen("rgB", view) > 500);
    click_on("Show");
    assert_true(count_on_screen("Rgb", view) == 0 && count_on_screen("rgB", view) > 500);
    click_on("Show");

    const image projected = screenshot();
    click_on("Phong");
    assert_true(compare_and_free(screenshot(), projected) > 50);
    choose("Mode", "Maximum projection");
    assert_int_equal(compare_and_free(screenshot(), projected), 0);
    free(projected.pixels);

    click_on("Export");
    click_on("Scale bar");
    export_picture("400", "300", "cells.png");
    assert_true(count_in_png("cells.png", "RGB") > 100);
    assert_true(count_in_png("cells.png", "Rgb") > 100 && count_in_png("cells.png", "rgB") > 100);
    xdotool("key", "ctrl+s");
    type_text("cells.json");
    await_message("cells.json");
    assert_contains(file_text("cells.json"), "\"channel-color\": [[0, 1, 0, 0], [1, 0, 0, 1]]");
    assert_contains(file_text("cells.json"), ", 120], [1, 50, 400]]");
    assert_window_equals_render("cells.json");
}

static void simulation(void **state)
{
    open_window(WORDS("flame.nrrd", "plate.obj", WINDOW));
    choose("Colour map", "ember");
    type_into("Range", 0, 2, "0");
    type_into("Range", 1, 2, "5");
    click_on("Export");
    click_on("Legend");
    click_on("Time");
    type_into("Step, in s", 0, 1, "0.5");
    click_on("Play the time points");
    click_on("Save");
    type_text("flame.json");
    await_message("flame.json");
    click_on("Play");
    AWAIT(number_in(saved_scene("flame.json"), "volumes.0.frame") > 1);
    click_on("Pause");
    const spot slider = find("Time point");
    click_at(slider.x + slider.width / 5, slider.y);
    assert_near(number_in(saved_scene("flame.json"), "volumes.0.frame"), 3, 0);
    assert_contains(file_text("flame.json"), "\"range\": [0, 5]");
    assert_window_equals_render("flame.json");

    char *screen = copy_of_variable("DISPLAY");
    unsetenv("DISPLAY");
    const bool has_encoder = has_tool("ffmpeg");
    const int status =
        opalray("render", "flame.json", "--frames", "3,3", "-o", "flame.png") ||
        (has_encoder && opalray("render", "flame.json", "--size", "160x120", "-o", "flame.mp4"));
    setenv("DISPLAY", screen, 1);
    free(screen);
    assert_int_equal(status, 0);
    assert_int_equal(png_difference("flame-0003.png", "rendered.png"), 0);
    if (!has_encoder)
        skip();
    assert_string_equal(run_tool(WORDS("ffprobe", "-v", "error", "-show_entries",
                                       "stream=nb_frames", "-of", "csv=p=0", "flame.mp4")),
                        "5\n");
}

// The export has a copy of the document, which shares its voxels with the window's.
static void work_goes_on_during_an_export(void **state)
{
#define MOVIE                                                                                      \
    "flame.nrrd", "plate.obj", "--play", "--turntable", "60", "--box", "off", "--eye", "0,-99,0"
    assert_runs("render", MOVIE, WINDOW, "--size", "200x150", "--frames", "59,59", "-o",
                "alone.png");
    open_window(WORDS(MOVIE, WINDOW));
    click_on("Export");
    type_into("Size", 0, 2, "200");
    type_into("Size", 1, 2, "150");
    click_on("Export a movie");
    type_text("busy.png");
    xdotool("key", "Return", "p", "x", "Left");
    click_on("Close the volume");
    await_title("plate.obj");
    close_window(); // which waits for the export
    assert_int_equal(count_files("busy-*.png"), 60);
    assert_in_range(png_difference("busy-0059.png", "alone-0059.png"), 0, 1);
}

int main(int argc, char **argv)
{
    choose_desktop(argc, argv);
    const struct CMUnitTest tests[] = {
        window_test(planning),
        window_test(microscopy),
        window_test(simulation),
        window_test(work_goes_on_during_an_export),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
