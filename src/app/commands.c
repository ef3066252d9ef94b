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

int with_scene(const settings *given,
               opr_status (*body)(const settings *given, scene *shown, camera *eye, opr_error *err))
{
    scene shown;
    camera eye;
    opr_error err;
    int width = 0, height = 0;
    settings_size(given, &width, &height);
    int status = exit_status(scene_load(&shown, given, &err), &err);
    if (status == EXIT_SUCCESS && camera_init(&eye, &given->camera, scene_bounds(&shown),
                                              (double)width / height, &err) != OPR_OK) {
        say("%s", err.message);
        status = EXIT_USAGE;
    }
    if (status == EXIT_SUCCESS)
        status = exit_status(body(given, &shown, &eye, &err), &err);
    scene_release(&shown);
    return status;
}
