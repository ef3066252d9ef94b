// The panel, the handles and picking, in the real window. Saved scenes tell what they have done.
#include "hands.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// From above, at 100 pixels a millimetre, with the origin at (570, 350).
static void open_scene(const char *look)
{
    char text[512];
    snprintf(
        text, sizeof text,
        "{\"opalray_scene\": 1, \"size\": [820, 700], \"eye\": [0, 0, 9], \"target\": [0, 0, 0], "
        "\"up\": [0, 1, 0], \"ortho\": 7, \"overlay\": \"off\", \"refine\": 1, \"volumes\": "
        "[{\"path\": "
        "\"ball.nrrd\", %s}], \"meshes\": [{\"path\": \"wall.obj\", \"mesh-move\": [-0.8, 0, 0]}]}",
        look);
    open_window(WORDS(scratch_text("s.json", text), "--stats", "stats.json"));
}

#define SAVED(path) number_in(saved_scene("s.json"), path)
#define RAMP                                                                                       \
    "\"opacity-point\": [[0, 50, 0], [0, 150, 1]], \"color\": [1, 1, 1], \"range\": [50, 150]"

// The ball's values fall from 250 at (-0.2, 0, 0.15) by 320 a millimetre.
static void a_click_finds_what_shows_and_two_orbit_it(void **state)
{
    open_scene("\"iso\": [[90]]");
    click_at(550, 350);
    assert_near(SAVED("cursor.2"), 0.65, 0.005);
    assert_near(number_in(file_json("s.json"), "cursor.0"), -0.2, 0.005);
    click_at(400, 250); // the wall
    assert_near(SAVED("cursor.2"), 0, 1e-6);
    assert_near(number_in(file_json("s.json"), "cursor.1"), 1, 0.005);
    choose("Mode", "Maximum projection");
    xdotool("mousemove", "550", "350", "click", "--repeat", "2", "--delay", "20", "1");
    assert_near(SAVED("target.2"), 0.15, 0.005);
    assert_near(number_in(file_json("s.json"), "target.0"), -0.2, 0.005);
    close_window();
}

static void the_editor_and_a_drag_change_the_function(void **state)
{
    open_scene(RAMP);
    const spot plot = find("Opacity"), low = find("Opacity point"), high = find("Opacity point#2");
    click_at((low.x + high.x) / 2, plot.y);
    assert_near(SAVED("volumes.0.opacity-point.1.1"), 100, 1.5);
    assert_near(number_in(file_json("s.json"), "volumes.0.opacity-point.1.2"), 0.25, 0.02);
    drag_by("Opacity point#2", 200, -200); // it stops at its neighbour, and at 1
    saved_scene("s.json");
    assert_contains(file_text("s.json"), "[[0, 50, 0], [0, 150, 1], [0, 150, 1]]");

    xdotool("key", "w");
    drag_between(700, 600, 700, 530);
    xdotool("key", "Escape");
    assert_near(SAVED("volumes.0.range.0"), 65, 1e-6);
    assert_near(number_in(file_json("s.json"), "volumes.0.opacity-point.2.1"), 165, 1e-6);
    click_on("Save as");
    type_text("mine");
    await_message("mine.vp.json");
    close_window();
    assert_int_equal(opalray("info", "mine.vp.json", "--json"), 0);
    assert_near(json_number_at(file_json("out.txt"), "opacity_points"), 3, 0);
}

static void handles_cut_and_every_edit_can_be_undone(void **state)
{
    open_scene(RAMP);
    saved_scene("s.json");
    char *before = read_whole_file("s.json", NULL);
    const image home = screenshot();
    click_on("Cut");
    drag_by("Crop face 3", -50, 30);
    assert_near(SAVED("crop-all.3"), 0.475, 1e-6);
    click_on("y");
    drag_by("Plane 0", 10, -20);
    assert_near(SAVED("clip-all.0.3"), -0.2, 1e-6);
    drag_by("Plane edge 0", 0, 30);
    assert_true(fabs(SAVED("clip-all.0.0")) > 0.3);
    click_on("Remove the mesh");
    xdotool("key", "p");
    const image edited = screenshot();
    assert_true(isnan(SAVED("meshes.0.mesh-move.0")));

    xdotool("key", "--repeat", "5", "--repeat-delay", "1", "ctrl+z");
    click_on("Undo");
    saved_scene("s.json");
    assert_string_equal(file_text("s.json"), before);
    assert_int_equal(compare_and_free(screenshot(), home), 0);
    xdotool("key", "--repeat", "6", "--repeat-delay", "1", "ctrl+shift+z");
    assert_int_equal(compare_and_free(screenshot(), edited), 0);
    close_window();
    free(before);
    free(home.pixels);
    free(edited.pixels);
}

static void adding_and_closing_a_volume_can_be_undone(void **state)
{
    open_scene(RAMP);
    const image one = screenshot();
    click_on("Add");
    type_text("slab.nrrd");
    await_title("ball.nrrd, slab.nrrd");
    const image both = screenshot();
    click_on("Close the volume");
    await_title("*slab.nrrd");
    click_on("Undo");
    await_title("ball.nrrd, slab.nrrd");
    assert_int_equal(compare_and_free(screenshot(), both), 0);
    click_on("Undo");
    await_title("- ball.nrrd (s.json)");
    assert_int_equal(compare_and_free(screenshot(), one), 0);
    close_window();
    free(one.pixels);
    free(both.pixels);
}

static void export_as(const char *name)
{
    click_on("Export");
    click_on("Export a picture");
    type_text(name);
    await_message(name);
}

static void an_export_needs_no_files(void **state)
{
#define VIEW "--size", "820x700", "--refine", "1", "--box", "off", "--marker", "--eye", "0,-600,0"
    copy_file("ball.nrrd", "brief.nrrd");
    assert_runs("render", "brief.nrrd", VIEW, "--ortho", "2", "--msaa", "4", "-o", "expected.png");
    open_window(WORDS("brief.nrrd", VIEW, "--ortho", "2", "--msaa", "4"));
    assert_int_equal(unlink("brief.nrrd"), 0);
    export_as("orphan.png");
    close_window();
    assert_in_range(png_difference("orphan.png", "expected.png"), 0, 1);

    open_window(WORDS(VIEW));
    export_as("demo.png");
    const image shown = screenshot();
    close_window();
    assert_true(pixel_at(shown, 410, 350)[0] > 60);
    assert_in_range(compare_and_free(load_png("demo.png"), shown), 0, 1);
    free(shown.pixels);
}

static bool shows(const char *name)
{
    const image expected = load_png(name);
    const bool same = compare_and_free(grab_window(), expected) == 0;
    free(expected.pixels);
    return same;
}

static void tab_leaves_what_render_draws_and_a_scene_can_be_dropped(void **state)
{
    open_scene(RAMP);
    xdotool("key", "a");
    saved_scene("s.json");
    close_window();
    assert_int_equal(opalray("render", "s.json", "-o", "expected.png"), 0);
    open_window(WORDS("slab.nrrd", "--size", "820x700", "--overlay", "off"));
    drop_file(scratch_path("s.json"));
    await_title("ball.nrrd");
    xdotool("key", "Tab");
    assert_false(is_shown("Open"));
    AWAIT(shows("expected.png"));
    close_window();
}

static void keys_go_to_a_field_and_a_file_is_replaced_only_on_purpose(void **state)
{
    assert_runs("render", "slab.nrrd", "--size", "8x8", "-o", "older.png");
    copy_file("older.png", "pk.png");
    open_scene(RAMP);
    click_on("Preset");
    xdotool("key", "Escape"); // closes the menu, not the window
    click_on("Export");
    click_on("Export a picture");
    type_text("pk.png");
    assert_true(is_shown("Write"));
    xdotool("key", "Escape");
    assert_true(are_equal_files("pk.png", "older.png"));
    assert_near(SAVED("volumes.0.range.1"), 150, 0);

    type_into("Turntable", 0, 1, "99999");
    click_on("Export a movie");
    type_text("long.png");
    click_on("Cancel the export");
    await_message("long.png");
    close_window();
    assert_int_not_equal(access("long-0000.png", F_OK), 0);
}

static void one_button_compares_the_depth_modes(void **state)
{
    open_scene(RAMP);
    click_on("Speed");
    click_on("Compare all");
    AWAIT(is_shown("off"));
    await_title("(auto)");
    choose("Depth", "pbo-float");
    await_title("pbo-float");
    close_window();
    assert_true(json_number_at(file_json("stats.json"), "panel_ms") > 0);
}

static void the_panel_follows_the_desktops_scale(void **state)
{
    int heights[2];
    for (int i = 0; i < 2; i++) {
        desktop_set_dpi(96 << i);
        open_window(WORDS("slab.nrrd", "--size", "620x200", "--panel", "on"));
        heights[i] = find("Open").height;
        click_on("Slices");
        assert_true(is_shown("Axial"));
        close_window();
    }
    assert_int_equal(heights[1], 2 * heights[0]);
}

int main(int argc, char **argv)
{
    choose_desktop(argc, argv);
    const struct CMUnitTest tests[] = {
        window_test(a_click_finds_what_shows_and_two_orbit_it),
        window_test(the_editor_and_a_drag_change_the_function),
        window_test(handles_cut_and_every_edit_can_be_undone),
        window_test(adding_and_closing_a_volume_can_be_undone),
        window_test(an_export_needs_no_files),
        window_test(tab_leaves_what_render_draws_and_a_scene_can_be_dropped),
        window_test(keys_go_to_a_field_and_a_file_is_replaced_only_on_purpose),
        window_test(one_button_compares_the_depth_modes),
        window_test(the_panel_follows_the_desktops_scale),
    };
    return cmocka_run_group_tests(tests, prepare_hands, NULL);
}
