// What `render` may and may not replace.
#include "support/program.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RENDER "render", "--size", "16x12"
#define BALL RENDER, "ball.nrrd"

static const char *const writers[] = {"-o", "--stats", "--save-scene", "--save-tf"};

// A file of each writer's kind, with no extension to go by, and then some that none writes.
static const char *const kinds[] = {"picture", "stats", "scene", "function",
                                    "scan",    "mesh",  "notes", "package"};

static int prepare(void **state)
{
    prepare_files(state);
    assert_runs(BALL, "-o", "picture", "--stats", "stats", "--save-scene", "scene", "--save-tf",
                "function");
    copy_file("slab.nrrd", "scan");
    copy_file("wall.obj", "mesh");
    scratch_text("notes", "ask about the screw's length\n");
    scratch_text("package", "{\"name\": \"x\", \"runs\": [{\"rank_samples\": [1], \"ms\": {}}]}");
    return 0;
}

static void a_forgotten_value_does_not_cost_the_scan(void **state)
{
    copy_file("slab.nrrd", "a.nrrd");
    for (size_t i = 1; i < COUNT(writers); i++)
        assert_stops("a.nrrd: exists and is not", RENDER, writers[i], "a.nrrd", "ball.nrrd", "-o",
                     "x.png");
    assert_true(are_equal_files("a.nrrd", "slab.nrrd"));
    assert_int_equal(count_files("x.png"), 0);
}

static void only_a_file_of_the_same_kind_is_replaced(void **state)
{
    for (size_t w = 0; w < COUNT(writers); w++)
        for (size_t k = 0; k < COUNT(kinds); k++) {
            copy_file(kinds[k], "victim");
            const int status =
                opalray(RENDER, "slab.nrrd", "-o", "/dev/null", writers[w], "victim");
            assert_int_equal(status, w != k);
            assert_int_equal(are_equal_files("victim", kinds[k]), w != k);
        }
    copy_file("scan", "disguised.png");
    assert_stops("is not a PNG picture", BALL, "-o", "disguised.png");
    assert_runs(BALL, "-o", scratch_text("as-from-mktemp", ""));
    assert_true(are_equal_files("as-from-mktemp", "picture"));
}

static void no_input_is_replaced_under_any_name(void **state)
{
    copy_file("function", "look.vp.json");
    assert_int_equal(symlink("look.vp.json", "soft.vp.json") |
                         link("look.vp.json", "hard.vp.json") | symlink(".", "here"),
                     0);
    static const char *const names[] = {"look.vp.json", "./look.vp.json", "soft.vp.json",
                                        "hard.vp.json", "here/here/look.vp.json"};
    for (size_t i = 0; i < COUNT(names); i++)
        assert_stops("is one of the inputs", BALL, "look.vp.json", "--opacity-unit", "9",
                     "--save-tf", names[i]);
    assert_runs(BALL, "look.vp.json", "--save-scene", "with-look.json");
    assert_stops("is one of the inputs", "render", "with-look.json", "--save-tf", "hard.vp.json");
    assert_true(are_equal_files("look.vp.json", "function"));

    copy_file("picture", "map.png");
    assert_stops("is one of the inputs", BALL, "--tf", "map.png", "-o", "map.png");
    assert_stops("is one of the inputs", RENDER, "map.png", "-o", "map.png");

    const pid_t shell = start_program(WORDS(
        "sh", "-c", "exec \"${OPALRAY_PROGRAM:-opalray}\" render scan --size 8x8 -o - >>scan"));
    assert_int_equal(wait_for_exit(shell), 1);
    assert_true(are_equal_files("scan", "slab.nrrd"));
}

static void slices_are_inputs_but_a_picture_beside_them_is_not(void **state)
{
    assert_int_equal(mkdir("stack", 0700) | symlink("../far.png", "stack/s2.png"), 0);
    copy_file("picture", "stack/s0.png");
    copy_file("picture", "stack/s1.png");
    copy_file("picture", "far.png");
    assert_stops("is one of the inputs", RENDER, "stack", "-o", "stack/s1.png");
    assert_stops("is one of the inputs", RENDER, "stack", "-o", "far.png");
    assert_stops("is one of the inputs", BALL, "--mask", "stack", "-o", "stack/s0.png");
    assert_stops("is one of the inputs", RENDER, "stack", "--turntable", "3", "-o",
                 "stack/s%d.png");
    assert_true(are_equal_files("stack/s1.png", "picture") &&
                are_equal_files("far.png", "picture"));
    for (int again = 0; again < 2; again++)
        assert_runs(RENDER, "stack", "-o", "stack/view.png");
}

// The volume does not exist, so a message about the output shows that nothing was loaded.
static void every_path_is_checked_before_any_work(void **state)
{
    assert_int_equal(chmod(scratch_text("locked", ""), 0444) | mkdir("folder", 0700), 0);
    for (size_t i = 0; i < COUNT(writers); i++) {
#define ABSENT RENDER, "absent.nrrd", "-o", "never.png", writers[i]
        assert_stops("create its folder first", ABSENT, "no/such");
        assert_stops("not a folder", ABSENT, "folder");
        assert_stops("locked: is read-only", ABSENT, "locked");
    }
    assert_stops("notes: exists", "absent.nrrd", "--save-scene", "notes"); // a window
    assert_stops("both --save-scene and --stats", BALL, "-o", "never.png", "--stats", "./twice",
                 "--save-scene", "twice");
    assert_stops("both --output and --stats", BALL, "-o", "-", "--stats", "-");
    assert_int_equal(count_files("never.png") + count_files("twice"), 0);
    assert_runs(BALL, "-o", "/dev/null", "--stats", "/dev/null");
}

static void a_different_older_scene_is_kept_as_a_backup(void **state)
{
    assert_runs(BALL, "wall.obj", "--save-scene", "plan.json");
    assert_int_equal(chmod("plan.json", 0600), 0);
    copy_file("plan.json", "first");
    assert_runs(BALL, "wall.obj", "--save-scene", "plan.json");
    assert_int_equal(count_files("plan.json*"), 1);

    assert_runs(BALL, "--save-scene", "plan.json");
    assert_contains(file_text("err.txt"), "plan.json.1.bak");
    copy_file("plan.json", "second");
    assert_runs("render", "plan.json", "--legend", "--save-scene", "plan.json");
    assert_true(are_equal_files("plan.json.1.bak", "first"));
    assert_true(are_equal_files("plan.json.2.bak", "second"));
    assert_int_equal(permissions_of("plan.json.1.bak"), 0600);
    assert_int_equal(permissions_of("plan.json"), 0600);

    // A backup opens as it is, and one that exists is not made again.
    assert_runs("render", "plan.json.1.bak", "--save-scene", "plan.json");
    assert_true(are_equal_files("plan.json", "first"));
    assert_runs(BALL, "--save-scene", "plan.json");
    assert_int_equal(count_files("plan.json.*.bak"), 3);

    copy_file("function", "mine.vp.json");
    assert_runs(BALL, "--preset", "fire", "--save-tf", "mine.vp.json");
    assert_true(are_equal_files("mine.vp.json.1.bak", "function"));
}

static void a_window_with_no_display_cannot_ask_so_it_replaces_no_scene(void **state)
{
    copy_file("scene", "case.json");
    const char *program = getenv("OPALRAY_PROGRAM");
    const pid_t child = start_program(WORDS("env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY",
                                            program ? program : "opalray", "slab.nrrd",
                                            "--save-scene", "case.json"));
    assert_int_equal(wait_for_exit(child), 1);
    assert_contains(file_text("err.txt"), "case.json: holds another scene");
    assert_true(are_equal_files("case.json", "scene"));
}

static void a_dash_is_standard_output(void **state)
{
    assert_runs(BALL, "-o", "-");
    assert_true(are_equal_files("out.txt", "picture"));
    assert_runs(BALL, "--save-tf", "-");
    assert_true(are_equal_files("out.txt", "function"));
    assert_runs(BALL, "--save-scene", "-");
    assert_contains(file_text("out.txt"), "\"path\": \"/"); // it may end up in any folder
    assert_runs(BALL, "-o", "/dev/null", "--stats", "-");
    assert_true(json_number_at(file_json("out.txt"), "samples") > 0);
    assert_int_equal(count_files("-*") + count_files(".opalray-*"), 0);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forgotten_value_does_not_cost_the_scan),
        cmocka_unit_test(only_a_file_of_the_same_kind_is_replaced),
        cmocka_unit_test(no_input_is_replaced_under_any_name),
        cmocka_unit_test(slices_are_inputs_but_a_picture_beside_them_is_not),
        cmocka_unit_test(every_path_is_checked_before_any_work),
        cmocka_unit_test(a_different_older_scene_is_kept_as_a_backup),
        cmocka_unit_test(a_window_with_no_display_cannot_ask_so_it_replaces_no_scene),
        cmocka_unit_test(a_dash_is_standard_output),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
