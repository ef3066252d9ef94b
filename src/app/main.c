#include "app/cluster/cluster.h"
#include "app/commands.h"
#include "app/options.h"
#include "app/report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int run(const settings *given)
{
    static int (*const commands[COMMAND_COUNT])(const settings *) = {
        [COMMAND_WINDOW] = run_window, [COMMAND_RENDER] = run_render, [COMMAND_INFO] = run_info,
        [COMMAND_BENCH] = run_bench,   [COMMAND_DOCTOR] = run_doctor,
    };
    if (given->help)
        print_help();
    else if (given->manual)
        print_manual();
    else if (given->completion)
        print_completion();
    else if (given->version)
        printf("opalray %s\n", opr_version());
    else
        return commands[given->command](given);
    return EXIT_SUCCESS;
}

static int answer(const settings *given, opr_status parsed, const opr_error *err)
{
    if (parsed != OPR_OK && parsed != OPR_ERR_ARGUMENT)
        return exit_status(parsed, err);
    if (parsed != OPR_OK) {
        say("%s (see opalray --help)", err->message);
        return EXIT_USAGE;
    }
    const int status = run(given);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say("standard output could not be written: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}

int main(int argc, char **argv)
{
    static settings given;
    opr_error err, joining;
    const opr_status parsed = settings_parse(argc, argv, &given, &err);
    if (given.command == COMMAND_RENDER && cluster_join(&joining) != OPR_OK)
        return exit_status(joining.status, &joining);
    files_share_budget(&given);
    return cluster_leave(answer(&given, parsed, &err));
}
