// Unsaved edits outlive the window, and the next one offers them.
#include "hands.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SMALL "--size", "500x320", "--refine", "1"
#define COPIES "state/opalray/recovery/*"

static void leave_edits(const char *file, int signal_number)
{
    open_window(WORDS(file, SMALL));
    xdotool("key", "x");
    await_title("*");
    assert_int_equal(signal_window(signal_number), signal_number);
}

static void edits_survive_any_end_and_go_back_to_their_file(void **state)
{
    static const int signals[] = {SIGKILL, SIGTERM, SIGINT, SIGHUP};
    signal(SIGINT, SIG_DFL); // a shell starts background jobs with these ignored
    signal(SIGHUP, SIG_DFL);
    for (size_t i = 0; i < COUNT(signals); i++) {
        remove_files("plan.json");
        assert_runs("render", "ball.nrrd", "wall.obj", "--save-scene", "plan.json");
        copy_file("plan.json", "original");
        leave_edits("plan.json", signals[i]);
        assert_true(are_equal_files("plan.json", "original"));
        assert_int_equal(count_files(COPIES), 1);

        open_window(WORDS("slab.nrrd", SMALL));
        await_message("unsaved edits of ball.nrrd (plan.json)");
        click_on("Restore");
        await_title("*ball.nrrd (plan.json)");
        xdotool("key", "Escape", "Return");
        assert_int_equal(await_exit(), 0);
        assert_contains(file_text("plan.json"), "\"clip-all\"");
        assert_contains(file_text("plan.json"), "\"path\": \"wall.obj\"");
        assert_int_equal(count_files(COPIES) + count_files("*.bak"), 0);
    }
}

static void the_copy_is_private_and_outlives_a_second_crash(void **state)
{
    assert_int_equal(link("ball.nrrd", "M\xfcller.nrrd"), 0);
    open_window(WORDS("M\xfcller.nrrd", SMALL));
    xdotool("key", "x");
    const image edited = screenshot();
    signal_window(SIGKILL);
    assert_int_equal(permissions_of("state/opalray/recovery"), 0700);
    assert_string_equal(run_tool(WORDS("sh", "-c", "stat -c %a " COPIES)), "600\n");
    for (int round = 0; round < 2; round++) {
        open_window(WORDS("slab.nrrd", SMALL));
        xdotool("key", "ctrl+r");
        assert_int_equal(compare_and_free(screenshot(), edited), 0);
        signal_window(SIGKILL);
        assert_int_equal(count_files(COPIES), 1);
    }
    free(edited.pixels);
}

static void a_copy_goes_only_when_the_user_says_so(void **state)
{
    copy_file("ball.nrrd", "moved.nrrd");
    leave_edits("ball.nrrd", SIGKILL);
    pause_ms(1000); // copies are ordered by the second
    leave_edits("moved.nrrd", SIGKILL);
    assert_int_equal(unlink("moved.nrrd"), 0);

    open_window(WORDS("slab.nrrd", SMALL));
    click_on("Restore");
    await_message("moved.nrrd: cannot open it");
    click_on("Later");
    await_message("unsaved edits of ball.nrrd");
    xdotool("key", "Escape");
    assert_false(is_shown("Restore"));
    xdotool("key", "x");
    close_window();
    assert_int_equal(count_files(COPIES), 2);

    open_window(WORDS("slab.nrrd", SMALL));
    click_on("Discard");
    settle();
    assert_int_equal(count_files(COPIES), 1);
    click_on("Discard");
    assert_false(is_shown("Restore"));
    assert_int_equal(count_files(COPIES), 0);
    close_window();
}

static void a_living_windows_copy_is_not_offered(void **state)
{
    open_window(WORDS("ball.nrrd", SMALL));
    xdotool("key", "x", "l");
    settle();
    assert_int_equal(count_files(COPIES), 1);
    const pid_t second = start_opalray(WORDS("slab.nrrd", "--size", "900x600"));
    AWAIT(strstr(file_text("layout.txt"), " Open\n")); // only this one is wide enough for a panel
    assert_null(strstr(file_text("layout.txt"), "Restore"));
    assert_null(strstr(file_text("err.txt"), "unsaved edits"));
    assert_int_equal(end_with_signal(second, SIGTERM), SIGTERM);
    assert_int_equal(count_files(COPIES), 1);
}

static void a_state_folder_that_cannot_be_written_is_reported(void **state)
{
    setenv("XDG_STATE_HOME", scratch_path("ball.nrrd"), 1);
    open_window(WORDS("ball.nrrd", SMALL));
    setenv("XDG_STATE_HOME", scratch_path("state"), 1);
    xdotool("key", "x");
    await_message("there is no recovery copy");
    close_window();
}

int main(int argc, char **argv)
{
    choose_desktop(argc, argv);
    const struct CMUnitTest tests[] = {
        window_test(edits_survive_any_end_and_go_back_to_their_file),
        window_test(the_copy_is_private_and_outlives_a_second_crash),
        window_test(a_copy_goes_only_when_the_user_says_so),
        window_test(a_living_windows_copy_is_not_offered),
        window_test(a_state_folder_that_cannot_be_written_is_reported),
    };
    return cmocka_run_group_tests(tests, prepare_hands, NULL);
}
