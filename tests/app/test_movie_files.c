// Movies keep the promises that single pictures do.
#include "support/program.h"

#include "session/frame_names.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define BALL "render", "ball.nrrd", "--size", "32x24", "--refine", "1"
#define TURN(frames) BALL, "--turntable", frames

static int prepare(void **state)
{
    prepare_files(state);
    assert_runs("render", "slab.nrrd", "--size", "8x8", "-o", "older.png");
    scratch_file("older.mp4", "\0\0\0\20ftypisom\0\0\0\1", 16);
    return 0;
}

static void assert_untouched(const char *name)
{
    assert_true(are_equal_files(name, strstr(name, ".mp4") ? "older.mp4" : "older.png"));
    assert_int_equal(count_files(".opalray-*"), 0);
}

static void a_percent_sign_is_a_number_only_where_it_is_meant_as_one(void **state)
{
    static const char *const cases[][2] = {{"a.png", "a-0012.png"},
                                           {"d.d/a", "d.d/a-0012.png"},
                                           {"%d/a%d.png", "%d/a12.png"},
                                           {"a%05dleft.png", "a00012left.png"},
                                           {"a%d_left.png", "a12_left.png"},
                                           {"50%done.png", "50%done-0012.png"},
                                           {"to%20do.png", "to%20do-0012.png"},
                                           {"50%done-%03d.png", "50%done-012.png"},
                                           {"%s%n%.png", "%s%n%-0012.png"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        char name[PATH_MAX];
        frame_name(cases[i][0], 12, name);
        assert_string_equal(name, cases[i][1]);
        assert_int_equal(frame_number(cases[i][0], basename(name)), 12);
    }
    static const char *const others[] = {"a-12.png", "a-0012.jpg", "b-0012.png", "a-.png",
                                         "a--012.png"};
    for (size_t i = 0; i < COUNT(others); i++)
        assert_int_equal(frame_number("a.png", others[i]), -1);
    assert_runs(TURN("2"), "-o", "50%done.png");
    assert_int_equal(count_files("50%done-000[01].png"), 2);
}

static void check_modes_and_links(const char *pattern, const char *file, const char *older)
{
    struct stat info;
    copy_file(older, "elsewhere");
    assert_int_equal(symlink("elsewhere", file) | chmod("elsewhere", 0400), 0);
    assert_stops("is read-only", TURN("3"), "-o", pattern);
    assert_true(are_equal_files("elsewhere", older));
    assert_int_equal(count_files("linked*"), 1);

    assert_int_equal(chmod("elsewhere", 0600), 0);
    assert_runs(TURN("3"), "-o", pattern);
    assert_true(lstat(file, &info) == 0 && S_ISLNK(info.st_mode));
    assert_false(are_equal_files("elsewhere", older));
    assert_int_equal(permissions_of("elsewhere"), 0600);

    copy_file("slab.nrrd", "elsewhere");
    assert_stops("exists and is not", TURN("3"), "-o", pattern);
    assert_true(are_equal_files("elsewhere", "slab.nrrd"));
    remove_files("linked*");
}

static void frames_keep_their_modes_and_links(void **state)
{
    check_modes_and_links("linked.png", "linked-0001.png", "older.png");
}

static void an_mp4_keeps_its_mode_and_link(void **state)
{
    if (!has_tool("ffmpeg"))
        skip();
    check_modes_and_links("linked.mp4", "linked.mp4", "older.mp4");
}

static void a_shorter_movie_does_not_end_in_older_frames(void **state)
{
    assert_runs(TURN("5"), "-o", "t.png");
    copy_file("t-0001.png", "kept.png");
    assert_stops("t-0003.png: is an older frame beyond this movie's 3", TURN("3"), "-o", "t.png");
    assert_true(are_equal_files("t-0001.png", "kept.png"));

    scratch_text("time.nrrd", "NRRD0004\ntype: uint8\ndimension: 4\nsizes: 1 1 1 2\nkinds: domain "
                              "domain domain time\nencoding: text\n\n100 25\n");
    assert_stops("t-0002.png: is an older frame", "render", "time.nrrd", "--play", "-o", "t.png");

    // Parts of one movie may be drawn in any order.
    assert_runs(TURN("5"), "--frames", "0,1", "-o", "t.png");
    assert_contains(file_text("err.txt"), "t-0002.png and any frames after it are from an earlier");
    assert_runs(TURN("6"), "-o", "t.png");
    assert_int_equal(count_files("t-*.png"), 6);
}

static void a_stream_gets_one_frame_after_another(void **state)
{
    assert_runs(TURN("2"), "-o", "part%d.png");
    assert_runs(TURN("2"), "-o", "-");
    run_tool(WORDS("cat", "part0.png", "part1.png"));
    assert_true(are_equal_files("out.txt", "tool.txt"));
    assert_int_equal(count_files("-*"), 0);
    if (!has_tool("ffmpeg"))
        skip();
    assert_int_equal(symlink("/dev/stdout", "piped.mp4"), 0);
    assert_runs(TURN("4"), "-o", "piped.mp4");
    assert_string_equal(run_tool(WORDS("ffprobe", "-v", "error", "-count_frames", "-show_entries",
                                       "stream=nb_read_frames", "-of", "csv=p=0", "out.txt")),
                        "4\n");
}

static pid_t start_movie(const char *name, const char *frames)
{
    const pid_t child = start_opalray(WORDS(TURN(frames), "--progress", "-o", name));
    for (int waited = 0; !strstr(file_text("err.txt"), "frame 4 "); waited++) {
        require(waited < 30000);
        usleep(1000);
    }
    return child;
}

static void an_interrupted_movie_keeps_the_older_one(void **state)
{
    copy_file("older.png", "old-0000.png");
    assert_int_equal(end_with_signal(start_movie("old.png", "999999"), SIGTERM), SIGTERM);
    assert_untouched("old-0000.png");
    assert_int_equal(count_files("old-*"), 1);
    if (!has_tool("ffmpeg"))
        skip();
    copy_file("older.mp4", "old.mp4");
    assert_int_equal(end_with_signal(start_movie("old.mp4", "999999"), SIGINT), SIGINT);
    assert_untouched("old.mp4");
}

// With a frame's hidden file gone, renaming fails after the frames before it have their names.
static void a_failure_while_renaming_puts_every_older_frame_back(void **state)
{
    copy_file("older.png", "r-0000.png");
    copy_file("older.png", "r-0002.png");
    copy_file("older.png", "r-0007.png");
    const pid_t child = start_movie("r.png", "400");
    remove_files(".opalray-*-r-0002.png.new");
    assert_int_equal(wait_for_exit(child), 1);
    assert_contains(file_text("err.txt"), "r-0002.png: cannot write it");
    assert_untouched("r-0000.png");
    assert_untouched("r-0002.png");
    assert_untouched("r-0007.png");
    assert_int_equal(count_files("r-*"), 3);
}

static void a_failing_ffmpeg_keeps_the_older_movie(void **state)
{
    copy_file("older.mp4", "old.mp4");
    char *path = copy_of_variable("PATH"), *longer = NULL;
    require(asprintf(&longer, "%s:%s", scratch_path("bin"), path) > 0 && mkdir("bin", 0700) == 0);
    assert_int_equal(
        chmod(scratch_text("bin/ffmpeg", "#!/bin/sh\necho no such codec >&2; exit 1\n"), 0700), 0);
    setenv("PATH", longer, 1);
    const int status = opalray(TURN("30"), "-o", "old.mp4");
    setenv("PATH", path, 1);
    free(path);
    free(longer);
    assert_int_equal(status, 1);
    assert_contains(file_text("err.txt"), "old.mp4: ffmpeg failed (no such codec)");
    assert_untouched("old.mp4");
}

// A short movie reaches the disk only with its index, and ffmpeg takes a failure there lightly.
static void a_full_disk_keeps_the_older_movie(void **state)
{
    if (!has_tool("ffmpeg"))
        skip();
    copy_file("older.mp4", "old.mp4");
    struct rlimit before;
    require(getrlimit(RLIMIT_FSIZE, &before) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1500, before.rlim_max}) == 0);
    const pid_t child = start_opalray(WORDS(TURN("30"), "-o", "old.mp4"));
    require(setrlimit(RLIMIT_FSIZE, &before) == 0);
    assert_int_equal(wait_for_exit(child), 1);
    assert_contains(file_text("err.txt"), "old.mp4: ffmpeg failed");
    assert_untouched("old.mp4");
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_percent_sign_is_a_number_only_where_it_is_meant_as_one),
        cmocka_unit_test(frames_keep_their_modes_and_links),
        cmocka_unit_test(an_mp4_keeps_its_mode_and_link),
        cmocka_unit_test(a_shorter_movie_does_not_end_in_older_frames),
        cmocka_unit_test(a_stream_gets_one_frame_after_another),
        cmocka_unit_test(an_interrupted_movie_keeps_the_older_one),
        cmocka_unit_test(a_failure_while_renaming_puts_every_older_frame_back),
        cmocka_unit_test(a_failing_ffmpeg_keeps_the_older_movie),
        cmocka_unit_test(a_full_disk_keeps_the_older_movie),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
