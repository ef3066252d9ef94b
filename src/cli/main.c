#include "cli/bench.h"
#include "cli/cluster/cluster.h"
#include "cli/convert.h"
#include "cli/doctor.h"
#include "cli/help.h"
#include "cli/info.h"
#include "cli/launch.h"
#include "cli/manual.h"
#include "cli/render.h"
#include "cli/terminal.h"

#include <stdio.h>
#include <stdlib.h>

static int run(const command_line *given, char **argv)
{
    static int (*const commands[COMMAND_COUNT])(const command_line *) = {
        [COMMAND_WINDOW] = run_window,
        [COMMAND_RENDER] = run_render,
        [COMMAND_INFO] = run_info,
        [COMMAND_CONVERT] = run_convert,
        [COMMAND_DOCTOR] = run_doctor};
    if (given->run.help)
        print_help();
    else if (given->run.manual)
        print_manual();
    else if (given->run.completion)
        print_completion();
    else if (given->run.version)
        printf("opalray %s\n", opr_version());
    else if (given->run.command == COMMAND_BENCH)
        return run_bench(given, argv);
    else
        return commands[given->run.command](given);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    setenv("EGL_LOG_LEVEL", "fatal", 0); // Mesa warns about every device that it passes over
    command_line given;
    cluster ranks = {0};
    opr_error err;
    const bool is_parsed = command_line_parse(&given, argc, argv, COMMAND_WINDOW, &err) == OPR_OK;
    int status = EXIT_FAILURE;
    // Ranks join even after bad usage, so that only one of them reports it.
    if (given.run.command == COMMAND_RENDER && cluster_join(&ranks, &err) != OPR_OK) {
        say("%s", err.message);
    } else if (!is_parsed) {
        status = usage_status(&err);
    } else {
        given.doc->context.team = ranks.team.size ? &ranks.team : NULL;
        status = finish_output(run(&given, argv));
    }
    command_line_release(&given);
    return cluster_leave(&ranks, status);
}
