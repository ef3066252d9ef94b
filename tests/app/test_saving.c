// The real window never loses edits, and never replaces a plan unasked.
#include "hands.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SMALL "--size", "500x320", "--refine", "1"
#define EDIT "x" // cuts away the near half

static bool is_marked(void)
{
    settle();
    return strchr(window_title(), '*');
}

static bool has_cut(const char *scene)
{
    return !isnan(number_in(file_json(scene), "clip-all.0.0"));
}

static void save_plan(const char *name)
{
    remove_files("*.json*");
    assert_runs("render", "ball.nrrd", "wall.obj", SMALL, "--save-scene", name);
    copy_file(name, "original");
}

static void save_as(const char *name)
{
    xdotool("key", "ctrl+shift+s");
    type_text(name);
    await_title(name);
}

static void looking_is_no_edit(void **state)
{
    open_window(WORDS("ball.nrrd", "wall.obj", "--size", "900x700", "--refine", "1"));
    drag_between(600, 300, 650, 330);
    click_at(600, 350);
    xdotool("key", "d", "Left", "7", "5", "y", "z", "c", "c", "e", "i", "Tab", "Tab");
    static const char *const tabs[] = {"Cut", "Mesh", "View", "Export", "Speed", "Look"};
    for (size_t i = 0; i < COUNT(tabs); i++)
        click_on(tabs[i]);
    assert_false(is_marked());
    xdotool("key", "Escape");
    assert_int_equal(await_exit(), 0);
}

static void the_title_marks_every_edit_until_it_is_undone_or_saved(void **state)
{
    save_plan("plan.json");
    open_window(WORDS("plan.json", "--size", "900x700"));
    static const char *const keys[] = {EDIT, "p", "k", "m", "l", "t", "g", "a", "b"};
    for (size_t i = 0; i < COUNT(keys); i++) {
        xdotool("key", keys[i]);
        assert_true(is_marked());
        xdotool("key", "ctrl+z");
        assert_false(is_marked());
    }
    click_on("Export");
    click_on("4");
    assert_true(is_marked());
    xdotool("key", "ctrl+s");
    assert_false(is_marked());
    drop_file(scratch_path("wall.obj"));
    await_title("*");
    assert_int_equal(count_files("plan.json*"), 1);
    close_window();
}

static void esc_closes_one_thing_at_a_time(void **state)
{
    open_window(WORDS("ball.nrrd", "--size", "900x700", "--refine", "1"));
    xdotool("key", "u", "h");
    click_on("Preset");
    assert_true(is_shown("ct-bone"));
    xdotool("key", "Escape");
    assert_false(is_shown("ct-bone"));
    xdotool("key", "ctrl+o", "Escape", "Escape", "Escape"); // the dialog, the help, the ruler
    assert_true(is_shown("Open"));
    xdotool("key", "Escape");
    assert_int_equal(await_exit(), 0);
}

static void quitting_and_closing_ask_about_edits(void **state)
{
    save_plan("plan.json");
    open_window(WORDS("plan.json"));
    xdotool("key", EDIT, "Escape");
    click_on("Cancel");
    press_close_button();
    AWAIT(is_shown("Discard"));
    xdotool("key", "d", "s", "Escape"); // no letter answers, and Esc cancels
    assert_true(is_marked() && !is_shown("Discard"));
    xdotool("key", "Escape");
    click_on("Discard");
    assert_int_equal(await_exit(), 0);
    assert_true(are_equal_files("plan.json", "original"));

    open_window(WORDS("plan.json"));
    xdotool("key", EDIT, "Escape");
    click_on("Save");
    assert_int_equal(await_exit(), 0);
    assert_true(has_cut("plan.json"));

    // Without a name it asks for one, and giving none leaves the window open.
    open_window(WORDS("ball.nrrd", SMALL));
    xdotool("key", EDIT, "Escape", "Return", "Escape");
    save_as("kept.json");
    xdotool("key", "l", "Escape", "Return");
    assert_int_equal(await_exit(), 0);
    open_window(WORDS("ball.nrrd", SMALL));
    xdotool("key", EDIT, "Escape", "Return");
    type_text("named");
    assert_int_equal(await_exit(), 0);
    assert_true(has_cut("kept.json") && has_cut("named.json"));
    assert_int_equal(count_files("state/opalray/recovery/*"), 0);
}

static void the_same_command_again_does_not_wipe_the_plan(void **state)
{
#define COMMAND WORDS("ball.nrrd", SMALL, "--preset", "fire", "--save-scene", "case.json")
    remove_files("*.json*");
    open_window(COMMAND);
    xdotool("key", EDIT, "Escape");
    assert_int_equal(await_exit(), 0);
    assert_true(has_cut("case.json"));

    open_window(COMMAND);
    xdotool("key", "ctrl+s");
    assert_true(is_shown("Replace") && !is_shown("Discard"));
    xdotool("key", "Escape", "Escape");
    click_on("Discard");
    assert_int_equal(await_exit(), 0);
    assert_true(has_cut("case.json"));

    open_window(COMMAND);
    press_close_button();
    AWAIT(is_shown("Replace"));
    click_on("Replace");
    assert_int_equal(await_exit(), 0);
    assert_true(!has_cut("case.json") && has_cut("case.json.1.bak"));
}

static void a_scene_that_changed_on_the_disk_is_not_replaced_unasked(void **state)
{
    save_plan("plan.json");
    assert_runs("render", "slab.nrrd", "--save-scene", "theirs.json");
    open_window(WORDS("plan.json"));
    copy_file("theirs.json", "plan.json");
    xdotool("key", EDIT, "ctrl+s");
    click_on("Save as");
    type_text("ball.nrrd");
    xdotool("key", "Return", "Return"); // no confirming lets a scene replace a scan
    assert_true(is_shown("Write"));
    type_text("mine");
    await_title("(mine.json)");
    close_window();
    assert_true(are_equal_files("plan.json", "theirs.json") && has_cut("mine.json"));
    assert_runs("info", "ball.nrrd");
}

static void the_target_follows_save_as_and_open(void **state)
{
    save_plan("other.json");
    open_window(WORDS("ball.nrrd", SMALL, "--save-scene", "first.json"));
    xdotool("key", "ctrl+s");
    save_as("second.json");
    xdotool("key", EDIT, "ctrl+s");
    settle();
    assert_true(!has_cut("first.json") && has_cut("second.json"));

    drop_file(scratch_path("other.json"));
    await_title("(other.json)");
    xdotool("key", "l", "ctrl+s");
    settle();
    assert_contains(file_text("other.json"), "\"lighting\"");

    drop_file(scratch_path("slab.nrrd"));
    await_title("slab.nrrd - ");
    xdotool("key", "ctrl+s");
    assert_true(is_shown("Write"));
    xdotool("key", "Escape", "Escape");
    assert_int_equal(await_exit(), 0);
    static const char *const plans[] = {"first.json", "second.json", "other.json"};
    for (size_t i = 0; i < COUNT(plans); i++)
        assert_contains(file_text(plans[i]), "ball.nrrd");
    assert_int_equal(count_files("*.bak"), 0);
}

static void opening_another_scan_asks_and_leaves_the_implant_behind(void **state)
{
    save_plan("plan.json");
    open_window(WORDS("plan.json"));
    xdotool("key", EDIT, "ctrl+o");
    type_text("slab.nrrd");
    click_on("Cancel");
    assert_true(is_marked());
    assert_contains(window_title(), "ball.nrrd");

    drop_file(scratch_text("broken.nrrd", "NRRD0004\n"));
    await_message("broken.nrrd");
    assert_false(is_shown("Discard"));

    drop_file(scratch_path("slab.nrrd"));
    click_on("Save");
    await_title("slab.nrrd - ");
    assert_true(has_cut("plan.json") && !is_marked());
    save_as("next.json");
    assert_null(strstr(file_text("next.json"), "wall.obj"));
    assert_false(has_cut("next.json"));

    // Opening its own file goes back to what was saved, which may be the present state.
    xdotool("key", EDIT);
    drop_file(scratch_path("next.json"));
    click_on("Discard");
    assert_false(is_marked());
    assert_true(isnan(number_in(saved_scene("next.json"), "clip-all.0.0")));
    xdotool("key", EDIT);
    drop_file(scratch_path("next.json"));
    click_on("Save");
    assert_false(isnan(number_in(saved_scene("next.json"), "clip-all.0.0")));
    close_window();
}

static void an_implant_goes_with_the_scan_that_it_is_dropped_with(void **state)
{
    save_plan("plan.json");
    copy_file("wall.obj", "screw.obj");
    const char *const both[] = {scratch_path("screw.obj"), scratch_path("slab.nrrd"), NULL};
    open_window(WORDS("plan.json"));
    xdotool("key", EDIT);
    drop_files(both);
    click_on("Cancel");
    saved_scene("plan.json");
    assert_null(strstr(file_text("plan.json"), "screw.obj"));

    drop_files(both);
    await_title("slab.nrrd - ");
    assert_false(is_marked());
    save_as("next.json");
    assert_contains(file_text("next.json"), "screw.obj");
    assert_null(strstr(file_text("next.json"), "wall.obj"));
    close_window();

    // A mesh that came first waits for its scan.
    open_window(WORDS("screw.obj", SMALL));
    drop_file(scratch_path("ball.nrrd"));
    await_title("ball.nrrd");
    save_as("joined.json");
    assert_contains(file_text("joined.json"), "screw.obj");
    close_window();
}

static void undo_goes_back_to_the_scene_before_and_saves_to_its_own_file(void **state)
{
    save_plan("plan.json");
    assert_runs("render", "slab.nrrd", SMALL, "--save-scene", "other.json");
    copy_file("other.json", "other.original");
    open_window(WORDS("plan.json"));
    xdotool("key", EDIT, "Left");
    const image edited = screenshot();
    drop_file(scratch_path("other.json"));
    click_on("Discard");
    await_title("slab.nrrd (other.json)");
    xdotool("key", "ctrl+z");
    await_title("*ball.nrrd (plan.json)");
    assert_in_range(compare_and_free(screenshot(), edited), 0, 1);
    free(edited.pixels);
    xdotool("key", "ctrl+s");
    assert_false(is_marked());
    assert_true(has_cut("plan.json") && are_equal_files("other.json", "other.original"));

    drop_file(scratch_path("slab.nrrd"));
    await_title("slab.nrrd - ");
    xdotool("key", "ctrl+z");
    await_title("- ball.nrrd (plan.json)");
    xdotool("key", "ctrl+shift+z", "ctrl+s");
    assert_true(is_shown("Write")); // that scan still has no file
    xdotool("key", "Escape");
    close_window();
}

static void a_failed_save_keeps_the_window_open(void **state)
{
    assert_int_equal(mkdir("stick", 0700), 0);
    open_window(WORDS("ball.nrrd", SMALL, "--save-scene", "stick/case.json"));
    assert_int_equal(rmdir("stick"), 0);
    xdotool("key", EDIT, "Escape");
    await_message("stick/case.json: cannot write it");
    assert_true(is_marked());
    assert_int_equal(count_files("state/opalray/recovery/*"), 1);
    click_on("Save as");
    type_text("rescued");
    assert_int_equal(await_exit(), 0);
    assert_true(has_cut("rescued.json"));
    assert_int_equal(count_files("state/opalray/recovery/*"), 0);
}

static void older_frames_are_replaced_only_on_purpose(void **state)
{
    assert_runs("render", "slab.nrrd", "--size", "8x8", "--turntable", "2", "-o", "turn.png");
    copy_file("turn-0001.png", "older.png");
    open_window(WORDS("ball.nrrd", "--size", "820x700", "--refine", "1", "--turntable", "2"));
    click_on("Export");
    click_on("Export a movie");
    type_text("turn.png");
    assert_true(is_shown("Write") && are_equal_files("turn-0001.png", "older.png"));
    click_on("Write");
    await_message("turn.png");
    assert_false(are_equal_files("turn-0001.png", "older.png"));
    close_window();
}

int main(int argc, char **argv)
{
    choose_desktop(argc, argv);
    const struct CMUnitTest tests[] = {
        window_test(looking_is_no_edit),
        window_test(the_title_marks_every_edit_until_it_is_undone_or_saved),
        window_test(esc_closes_one_thing_at_a_time),
        window_test(quitting_and_closing_ask_about_edits),
        window_test(the_same_command_again_does_not_wipe_the_plan),
        window_test(a_scene_that_changed_on_the_disk_is_not_replaced_unasked),
        window_test(the_target_follows_save_as_and_open),
        window_test(opening_another_scan_asks_and_leaves_the_implant_behind),
        window_test(an_implant_goes_with_the_scan_that_it_is_dropped_with),
        window_test(undo_goes_back_to_the_scene_before_and_saves_to_its_own_file),
        window_test(a_failed_save_keeps_the_window_open),
        window_test(older_frames_are_replaced_only_on_purpose),
    };
    return cmocka_run_group_tests(tests, prepare_hands, NULL);
}
