#include "support/program.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void write_nrrd(const char *name, const char *geometry, const uint8_t *voxels, size_t count)
{
    FILE *file = fopen(name, "wb");
    require(file);
    fprintf(file, "NRRD0004\ntype: uint8\ndimension: 3\nspace: LPS\nencoding: raw\n%s\n", geometry);
    assert_int_equal(fwrite(voxels, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
}

int prepare_files(void **state)
{
    require(chdir(scratch_path("")) == 0);
    setenv("XDG_STATE_HOME", scratch_path("state"), 1); // for windows' recovery copies
    enum { N = 40 };
    static uint8_t ball[N * N * N];
    for (int i = 0; i < N * N * N; i++) {
        const int x = i % N - 16, y = i / N % N - 20, z = i / N / N - 23;
        ball[i] = fmax(250 - 16 * sqrt(x * x + 0.6 * y * y + z * z), 0);
    }
    write_nrrd("ball.nrrd",
               "sizes: 40 40 40\nspace directions: (0.05,0,0) (0,0.05,0) (0,0,0.05)\n"
               "space origin: (-1,-1,-1)\n",
               ball, sizeof ball);
    write_nrrd("slab.nrrd",
               "sizes: 1 1 2\nspace directions: (4,0,0) (0,4,0) (0,0,0.5)\n"
               "space origin: (0,0,-0.25)\n",
               (uint8_t[]){1, 1}, 2);
    scratch_text("fog.vp", "1\n0\n0.7\n0.1\n0.2\n10\n4 0 0.63212 9 0.63212\n4 0 1 9 1\n"
                           "8 0 1 1 1 9 1 1 1\n");
    scratch_text("wall.obj", "v 0 -1.5 0\nv 0 1.5 0\nv -1.5 1.5 0\nv -1.5 -1.5 0\nf 1 2 3 4\n");
    return 0;
}

static pid_t start(const char *const words[], const char *out, const char *errors)
{
    const int out_file = open(out, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const int error_file = open(errors, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    require(out_file >= 0 && error_file >= 0);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); // a failed test must not leave a window behind
        dup2(out_file, STDOUT_FILENO);
        dup2(error_file, STDERR_FILENO);
        execvp(words[0], (char *const *)(uintptr_t)words);
        _exit(127);
    }
    close(out_file);
    close(error_file);
    require(child > 0);
    return child;
}

pid_t start_program(const char *const words[])
{
    return start(words, "out.txt", "err.txt");
}

pid_t start_opalray(const char *const words[])
{
    const char *program = getenv("OPALRAY_PROGRAM");
    const char *all[64] = {program ? program : "opalray", "--backend", opr_backend_name(backend)};
    for (size_t i = 0; words[i]; i++) {
        require(i + 4 < COUNT(all));
        all[3 + i] = words[i];
    }
    return start_program(all);
}

int wait_for_exit(pid_t child)
{
    int status = 0;
    require(waitpid(child, &status, 0) == child);
    if (!WIFEXITED(status) || WEXITSTATUS(status) > 2)
        fail_msg("a program crashed or is missing (status %d): %s", status, file_text("err.txt"));
    return WEXITSTATUS(status);
}

int end_with_signal(pid_t child, int number)
{
    int status = 0;
    kill(child, number);
    require(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

const char *run_tool(const char *const words[])
{
    if (wait_for_exit(start(words, "tool.txt", "tool-err.txt")) != 0)
        fail_msg("%s failed: %s", words[0], file_text("tool-err.txt"));
    return file_text("tool.txt");
}

const char *file_text(const char *name)
{
    static char *text;
    free(text);
    text = NULL;
    return text = read_whole_file(name, NULL);
}

json_t *file_json(const char *name)
{
    static json_t *document;
    json_decref(document);
    document = json_load_file(name, 0, NULL);
    require(document);
    return document;
}

double json_number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_number(value))
        fail_msg("\"%s\" is not a number", key);
    return json_number_value(value);
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "(missing)";
}

image load_png(const char *name)
{
    image result = {0};
    result.pixels = (uint8_t(*)[4])stbi_load(name, &result.width, &result.height, NULL, 4);
    require(result.pixels);
    return result;
}

int png_difference(const char *a, const char *b)
{
    const image expected = load_png(b);
    const int difference = compare_and_free(load_png(a), expected);
    free(expected.pixels);
    return difference;
}

void copy_file(const char *from, const char *to)
{
    size_t size = 0;
    char *bytes = read_whole_file(from, &size);
    scratch_file(to, bytes, size);
    free(bytes);
}

bool are_equal_files(const char *a, const char *b)
{
    size_t sizes[2];
    char *one = read_whole_file(a, &sizes[0]), *other = read_whole_file(b, &sizes[1]);
    const bool equal = sizes[0] == sizes[1] && memcmp(one, other, sizes[0]) == 0;
    free(one);
    free(other);
    return equal;
}

size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

void remove_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_int_equal(remove(found.gl_pathv[i]), 0);
    globfree(&found);
}

mode_t permissions_of(const char *path)
{
    struct stat info;
    require(stat(path, &info) == 0);
    return info.st_mode & 0777;
}

bool has_tool(const char *name)
{
    return *run_tool(WORDS("sh", "-c", "command -v \"$0\" || true", name));
}

char *copy_of_variable(const char *name)
{
    const char *value = getenv(name);
    char *copy = strdup(value ? value : "");
    require(copy);
    return copy;
}
