// What the commands have in common.
#include "app/commands.h"

#include "app/reel.h"
#include "app/report.h"
#include "base/common.h"

#include <stdlib.h>

int exit_status(opr_status status, const opr_error *err)
{
    if (status == OPR_OK)
        return EXIT_SUCCESS;
    say("%s", err->message);
    return EXIT_FAILURE;
}

bool writes_movie(const settings *given)
{
    return given->command == COMMAND_RENDER && settings_ask_for_movie(given);
}

static opr_status check_one(output to, opr_error *err)
{
    const opr_status status = to.kind == OUTPUT_PICTURE && writes_movie(to.run)
                                  ? reel_check(to.path, to.run, INT_MAX, NULL, err)
                                  : output_check(&to, NULL, err);
    output_release(&to);
    return status;
}

// A device such as /dev/null may take any number of outputs.
static bool collide(const char *a, const char *b)
{
    opr_destination one, other;
    return output_find(a, &one, NULL) == OPR_OK && output_find(b, &other, NULL) == OPR_OK &&
           opr_destination_equal(&one, &other) && !S_ISCHR(one.info.st_mode);
}

opr_status check_outputs(const settings *given, opr_error *err)
{
    static const char *const names[] = {"--output", "--save-scene", "--save-tf", "--stats"};
    const output all[] = {{OUTPUT_PICTURE, .path = given->output, .run = given},
                          {OUTPUT_SCENE, .path = given->saved_scene, .run = given},
                          {OUTPUT_TRANSFER, .path = given->saved_look, .run = given},
                          {OUTPUT_STATS, .path = given->stats, .run = given}};
    for (size_t i = 0; i < OPR_COUNT(all); i++) {
        if (!all[i].path)
            continue;
        OPR_TRY(check_one(all[i], err));
        for (size_t j = 0; j < i; j++)
            if (all[j].path && collide(all[j].path, all[i].path))
                return OPR_FAIL(err, OPR_ERR_IO,
                                "%s: both %s and %s would write it; name two files", all[i].path,
                                names[j], names[i]);
    }
    return OPR_OK;
}
