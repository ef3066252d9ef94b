// opalray render under mpirun, with all ranks on this machine.
#include "large.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *program;

#define MPIRUN                                                                                     \
    "mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "--mca",     \
        "pml", "ob1"
#define RANKS(count) "-n", count, program, "render", "--backend", opr_backend_name(backend)
#define mpirun(...) wait_for_exit(start_program(WORDS(MPIRUN, __VA_ARGS__)))

static int count_in(const char *text, const char *words)
{
    int count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

// Within this, a GPU stores no gradients.
#define ONE_METHOD "--memory-budget", "5"

static void one_to_four_ranks_draw_the_same_picture(void **state)
{
    assert_int_equal(opalray("render", SHELLS, OUTSIDE, ONE_METHOD, "-o", "whole.png"), 0);
    for (int ranks = 1; ranks <= 4; ranks++) {
        const char count[2] = {'0' + ranks};
        assert_int_equal(mpirun(RANKS(count), SHELLS, OUTSIDE, ONE_METHOD, "-o", "shared.png",
                                "--stats", "stats.json"),
                         0);
        assert_same_picture("shared.png", "whole.png");
        const json_t *stats = file_json("stats.json"),
                     *each = json_object_get(stats, "rank_samples");
        double total = 0;
        assert_int_equal(json_array_size(each), ranks);
        for (int rank = 0; rank < ranks; rank++) {
            const double samples = json_number_value(json_array_get(each, rank));
            assert_true(samples > 0);
            total += samples;
        }
        assert_near(total, json_number_at(stats, "samples"), 0);
        assert_int_equal(unlink("shared.png"), 0);
    }
}

static void a_movie_from_inside_keeps_to_each_ranks_budget(void **state)
{
#define MOVIE                                                                                      \
    "shells.nrrd", "--size", "96x72", "--mesh", "wall.obj", "--mesh-opacity", "0.5", INSIDE,       \
        "--keyframe", "0,0.5,-0.4,0.1,-1,1,0", "--keyframe", "1,0.2,0.1,0.5,0,1,-1"
    assert_int_equal(opalray("render", MOVIE, ONE_METHOD, "-o", "whole%d.png"), 0);
    assert_int_equal(mpirun(RANKS("3"), MOVIE, "--memory-budget", "0.6", "-o", "shared%d.png",
                            "--stats", "stats.json"),
                     0);
    assert_same_picture("shared0.png", "whole0.png");
    assert_same_picture("shared1.png", "whole1.png");
    assert_true(json_number_at(file_json("stats.json"), "peak_mib") <= 0.6);
}

static void a_failing_rank_ends_the_job_with_its_message(void **state)
{
    assert_runs("render", "ball.nrrd", "--size", "8x8", "-o", "old.png");
    copy_file("old.png", "kept.png");
    assert_int_equal(mpirun(RANKS("2"), SHELLS, "-o", "old.png", ":", RANKS("1"), "missing.nrrd",
                            "-o", "old.png"),
                     1);
    assert_contains(file_text("err.txt"), "rank 2 on ");
    assert_int_equal(count_in(file_text("err.txt"), "missing.nrrd: cannot open it"), 1);

    assert_int_equal(mpirun(RANKS("2"), SHELLS, "--lighting", "shadows", "-o", "old.png"), 1);
    assert_int_equal(count_in(file_text("err.txt"), "shadows cannot be split"), 1);

    assert_int_equal(mpirun(RANKS("1"), SHELLS, "--turntable", "3", "-o", "old.png", ":",
                            RANKS("1"), SHELLS, "--turntable", "2", "-o", "old.png"),
                     1);
    assert_contains(file_text("err.txt"), "not drawing the same scene");
    assert_true(are_equal_files("old.png", "kept.png"));
    assert_int_equal(count_files("old*") + count_files(".opalray*"), 1);
}

static void a_job_that_is_stopped_leaves_nothing(void **state)
{
    const pid_t job =
        start_program(WORDS(MPIRUN, RANKS("2"), SHELLS, "--turntable", "100000", "-o", "turn.png"));
    for (int tries = 0; !count_files(".opalray-*-turn-0001.png.new") && tries < 6000; tries++)
        usleep(10000);
    assert_true(count_files(".opalray-*-turn-0001.png.new"));
    kill(job, SIGTERM);
    assert_int_equal(wait_for_exit(job), 1);
    assert_int_equal(count_files("turn*") + count_files(".opalray*"), 0);
}

int main(int argc, char **argv)
{
    choose_backend(argc, argv);
    program = getenv("OPALRAY_PROGRAM") ? getenv("OPALRAY_PROGRAM") : "opalray";
    prepare_shells(NULL);
    opalray("doctor", "--json");
    const json_t *verdict = json_object_get(file_json("out.txt"), "mpi");
    if (!json_is_true(json_object_get(verdict, "available")) || !has_tool("mpirun")) {
        puts("skipped: Open MPI is not installed, or not in this build");
        return EXIT_SKIPPED;
    }
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1); // Open MPI leaks, in plug-ins that it has unloaded
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_to_four_ranks_draw_the_same_picture),
        cmocka_unit_test(a_movie_from_inside_keeps_to_each_ranks_budget),
        cmocka_unit_test(a_failing_rank_ends_the_job_with_its_message),
        cmocka_unit_test(a_job_that_is_stopped_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
