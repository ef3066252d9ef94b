#include "cli/bench.h"

#include "cli/terminal.h"
#include "document/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int run_bench(const command_line *given, char **argv)
{
    char own[PATH_MAX] = "", path[PATH_MAX] = "opalray-bench";
    if (readlink("/proc/self/exe", own, sizeof own - 1) > 0 &&
        path_beside(own, "opalray-bench", path)) {
        memmove(argv + 1, argv, (size_t)given->command_word * sizeof *argv);
        argv[1] = path;
        execv(path, argv + 1);
    }
    say("%s: cannot be started (%s); keep the benchmark in the same folder as the program", path,
        strerror(errno));
    return EXIT_FAILURE;
}
