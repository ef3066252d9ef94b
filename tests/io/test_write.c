#include "fixture.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_holds(const char *path, const char *expected)
{
    char *text = read_whole_file(path, NULL);
    assert_string_equal(text, expected);
    free(text);
}

static mode_t mode_of(const char *path)
{
    struct stat info;
    require(lstat(path, &info) == 0);
    return info.st_mode;
}

static void new_files_follow_the_umask_and_old_ones_keep_their_mode(void **state)
{
    (void)state;
    const char *path = scratch_path("modes");
    const mode_t before = umask(027);
    assert_ok(opr_file_write(path, NULL, 0, &err));
    umask(before);
    assert_int_equal(mode_of(path) & 0777, 0640);
    require(chmod(path, 0604) == 0);
    assert_ok(opr_file_write(path, "new", 3, &err));
    assert_int_equal(mode_of(path) & 0777, 0604);
    assert_holds(path, "new");
}

static void a_failed_write_leaves_the_old_file_and_nothing_else(void **state)
{
    (void)state;
    const char *folder = make_folder("full"), *path = scratch_text("full/file", "old");
    struct rlimit before;
    require(getrlimit(RLIMIT_FSIZE, &before) == 0);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max}) == 0);
    const opr_status status = opr_file_write(path, "far too long", 12, &err);
    require(setrlimit(RLIMIT_FSIZE, &before) == 0);
    assert_fails(status, OPR_ERR_IO, "full/file: cannot write it");
    assert_holds(path, "old");

    DIR *listing = opendir(folder);
    require(listing);
    int entries = 0;
    while (readdir(listing))
        entries++;
    closedir(listing);
    assert_int_equal(entries, 3); // with "." and ".."

    assert_fails(opr_file_write(folder, "a", 1, &err), OPR_ERR_IO, "not a folder");
    assert_fails(opr_file_write(scratch_path("no/a"), "a", 1, &err), OPR_ERR_IO,
                 "create its folder");
    assert_fails(opr_file_write("", "a", 1, &err), OPR_ERR_ARGUMENT, "empty");
}

static void links_are_followed_even_when_they_dangle(void **state)
{
    (void)state;
    const char *link = scratch_path("link"), *loop = scratch_path("loop");
    require(symlink("target", link) == 0 && symlink("loop", loop) == 0);
    assert_ok(opr_file_write(link, "one", 3, &err));
    assert_ok(opr_file_write(link, "two", 3, &err));
    assert_true(S_ISLNK(mode_of(link)));
    assert_holds(scratch_path("target"), "two");
    assert_fails(opr_file_write(loop, "a", 1, &err), OPR_ERR_IO, "symbolic links");
}

static void pipes_are_written_directly(void **state)
{
    (void)state;
    const char *path = scratch_path("pipe");
    require(mkfifo(path, 0600) == 0);
    const int reader = open(path, O_RDONLY | O_NONBLOCK);
    assert_ok(opr_file_write(path, "abc", 3, &err));
    char text[4] = "";
    assert_int_equal(read(reader, text, 3), 3);
    assert_string_equal(text, "abc");
    assert_true(S_ISFIFO(mode_of(path)));

    const int writer = open(path, O_WRONLY);
    close(reader);
    blob name = {0};
    assert_fails(opr_file_write(add_text(&name, "/dev/fd/%d", writer)->bytes, "a", 1, &err),
                 OPR_ERR_IO, "Broken pipe");
    close(writer);
}

static void redirected_standard_output_is_appended_to(void **state)
{
    (void)state;
    const char *path = scratch_text("output", "before ");
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO), file = open(path, O_WRONLY | O_APPEND);
    require(dup2(file, STDOUT_FILENO) >= 0);
    const opr_status status = opr_file_write("/dev/stdout", "after", 5, &err);
    require(dup2(saved, STDOUT_FILENO) >= 0);
    close(saved);
    close(file);
    assert_ok(status);
    assert_holds(path, "before after");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_files_follow_the_umask_and_old_ones_keep_their_mode),
        cmocka_unit_test(a_failed_write_leaves_the_old_file_and_nothing_else),
        cmocka_unit_test(links_are_followed_even_when_they_dangle),
        cmocka_unit_test(pipes_are_written_directly),
        cmocka_unit_test(redirected_standard_output_is_appended_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
