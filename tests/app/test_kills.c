// SIGKILL at random moments of saving and exporting loses nothing.
//
// A moment picked by the clock would nearly always fall into starting up. So each kill follows a
// random one of the changes that the program makes to the folder, as inotify reports them.
// OPALRAY_KILLS sets the number of rounds.
#include "hands.h"

#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define BALL "render", "ball.nrrd", "--size", "32x24", "--refine", "1"
#define COPIES "state/opalray/recovery/*"

enum { FRAMES = 6 };

static uint64_t seed = 14;

static int rounds(int usual)
{
    const char *wanted = getenv("OPALRAY_KILLS");
    return wanted ? (int)strtol(wanted, NULL, 10) : getenv("OPALRAY_BRIEF") ? usual / 4 : usual;
}

static int watch(const char *folder)
{
    const int watcher = inotify_init1(IN_CLOEXEC);
    require(watcher >= 0);
    require(inotify_add_watch(watcher, folder, IN_CREATE | IN_CLOSE_WRITE | IN_MOVED_TO) >= 0);
    return watcher;
}

// Returns how many came, which is fewer once the folder has been quiet for that long.
static int await_changes(int watcher, int wanted, int quiet_ms)
{
    _Alignas(struct inotify_event) char bytes[4096];
    int count = 0;
    while (count < wanted && poll(&(struct pollfd){watcher, POLLIN, 0}, 1, quiet_ms) > 0) {
        const ssize_t size = read(watcher, bytes, sizeof bytes);
        for (ssize_t at = 0; at < size; count++)
            at += sizeof(struct inotify_event) + ((struct inotify_event *)(bytes + at))->len;
    }
    return count;
}

static int one_of(int count)
{
    return 1 + (int)(random_unit(&seed) * count);
}

static bool any_equals(const char *pattern, const char *file)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    bool is_there = false;
    for (size_t i = 0; i < found.gl_pathc; i++)
        is_there |= are_equal_files(found.gl_pathv[i], file);
    globfree(&found);
    return is_there;
}

// Folders "old" and "new" hold what two whole runs wrote to "out".
static void restore_old(void)
{
    run_tool(WORDS("sh", "-c", "rm -rf out && cp -a old out"));
}

static const char *in(const char *folder, const char *name, char path[64])
{
    snprintf(path, 64, "%s/%s", folder, name);
    return path;
}

static bool is_as_in(const char *folder, const char *name)
{
    return are_equal_files(in("out", name, (char[64]){0}), in(folder, name, (char[64]){0}));
}

static void kill_runs(const char *const older[], const char *const newer[], int count,
                      void (*check)(void))
{
    run_tool(WORDS("sh", "-c", "rm -rf old new out && mkdir out"));
    assert_int_equal(wait_for_exit(start_opalray(older)), 0);
    assert_int_equal(rename("out", "old"), 0);
    restore_old();
    int watcher = watch("out");
    assert_int_equal(wait_for_exit(start_opalray(newer)), 0);
    const int changes = await_changes(watcher, 9999, 0);
    close(watcher);
    assert_int_equal(rename("out", "new"), 0);

    int killed = 0;
    for (int round = 0; round < count; round++) {
        restore_old();
        watcher = watch("out");
        const pid_t child = start_opalray(newer);
        await_changes(watcher, one_of(changes), 20000);
        killed += end_with_signal(child, SIGKILL) == SIGKILL;
        close(watcher);
        check();
    }
    print_message("%d of %d runs were killed, among %d changes\n", killed, count, changes);
    assert_true(killed > 0);
}

static void check_stills(void)
{
    static const char *const names[] = {"a.png", "s.json", "f.vp.json"};
    for (size_t i = 0; i < COUNT(names); i++)
        assert_true(is_as_in("old", names[i]) || is_as_in("new", names[i]));
    assert_true(any_equals("out/s.json*", "old/s.json"));
    assert_true(any_equals("out/f.vp.json*", "old/f.vp.json"));
    assert_true(json_number_at(file_json("out/stats.json"), "samples") > 0);
}

static void stills_and_scenes_are_old_or_new(void **state)
{
#define ALL                                                                                        \
    "-o", "out/a.png", "--save-scene", "out/s.json", "--save-tf", "out/f.vp.json", "--stats",      \
        "out/stats.json"
    kill_runs(WORDS(BALL, ALL), WORDS(BALL, "--preset", "fire", ALL), rounds(24), check_stills);
}

// No system call renames many files at once. So until all frames are new, each older one is under
// its own name or a hidden one.
static void check_frames(void)
{
    char name[16], hidden[64];
    bool are_all_new = true;
    for (int i = 0; i < FRAMES; i++) {
        snprintf(name, sizeof name, "%d.png", i);
        are_all_new &= is_as_in("new", name);
    }
    for (int i = 0; i < FRAMES && !are_all_new; i++) {
        snprintf(name, sizeof name, "%d.png", i);
        snprintf(hidden, sizeof hidden, "out/.opalray-*-%s.old", name);
        assert_true(is_as_in("old", name) ||
                    (is_as_in("new", name) && any_equals(hidden, in("old", name, (char[64]){0}))));
    }
}

static void no_frame_is_lost(void **state)
{
#define SEQUENCE "--turntable", "6", "-o", "out/%d.png"
    kill_runs(WORDS(BALL, SEQUENCE), WORDS(BALL, "--preset", "fire", SEQUENCE), rounds(24),
              check_frames);
}

static void check_mp4(void)
{
    assert_true(is_as_in("old", "m.mp4") || is_as_in("new", "m.mp4"));
}

static void an_mp4_is_old_or_new(void **state)
{
    if (!has_tool("ffmpeg"))
        skip();
#define MP4 "--turntable", "6", "-o", "out/m.mp4"
    kill_runs(WORDS(BALL, MP4), WORDS(BALL, "--preset", "fire", MP4), rounds(8), check_mp4);
}

static bool has_cut(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    const bool is_cut =
        found.gl_pathc && !isnan(number_in(file_json(found.gl_pathv[0]), "clip-all.0.0"));
    globfree(&found);
    return is_cut;
}

static void a_window_that_is_saving_leaves_the_edit_in_the_plan_or_the_copy(void **state)
{
    mkdir("plans", 0700);
    for (int round = 0; round < rounds(8); round++) {
        remove_files("plans/plan.json");
        remove_files(COPIES);
        assert_runs(BALL, "wall.obj", "--size", "320x240", "--save-scene", "plans/plan.json");
        open_window(WORDS("plans/plan.json"));
        xdotool("key", "x");
        await_title("*");
        const int watcher = watch("plans");
        const pid_t keys = start_program(WORDS("xdotool", "sleep", "0.05", "key", "ctrl+s"));
        await_changes(watcher, one_of(3), 20000);
        signal_window(SIGKILL);
        close(watcher);
        wait_for_exit(keys);
        assert_true(has_cut("plans/plan.json") || has_cut(COPIES));
        assert_contains(file_text("plans/plan.json"), "wall.obj");
    }
}

int main(int argc, char **argv)
{
    choose_desktop(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stills_and_scenes_are_old_or_new),
        cmocka_unit_test(no_frame_is_lost),
        cmocka_unit_test(an_mp4_is_old_or_new),
        window_test(a_window_that_is_saving_leaves_the_edit_in_the_plan_or_the_copy),
    };
    return cmocka_run_group_tests(tests, prepare_files, NULL);
}
