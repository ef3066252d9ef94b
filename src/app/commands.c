// What the commands have in common.
#include "app/commands.h"

#include "app/report.h"

#include <stdlib.h>

int exit_status(opr_status status, const opr_error *err)
{
    if (status == OPR_OK)
        return EXIT_SUCCESS;
    say("%s", err->message);
    return EXIT_FAILURE;
}
