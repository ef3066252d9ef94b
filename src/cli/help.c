#include "cli/help.h"

#include "cli/run_options.h"

#include <opalray/gl.h>

#include <stdio.h>

static void print_option(const option *o)
{
    char argument[128], usage[192], help[192];
    options_respell(o->help, "--", program_option_named, help, sizeof help);
    option_argument(o, argument, sizeof argument);
    const char letter[] = {'-', option_letter(o), ',', ' ', '\0'};
    snprintf(usage, sizeof usage, "%s--%s %s", option_letter(o) ? letter : "", o->name, argument);
    if (o->heading)
        printf("\n%s:\n", o->heading);
    printf("  %-29s %s\n", usage, help);
}

static void print_formats(const char *title, opr_file_kind kind)
{
    printf("%s:", title);
    const char *separator = " ";
    for (size_t i = 0; opr_format_at(i); i++)
        if (opr_format_at(i)->kind == kind) {
            printf("%s%s%s", separator, opr_format_at(i)->name,
                   opr_format_at(i)->missing ? " (not in this build)" : "");
            separator = ", ";
        }
    puts("");
}

void print_help(void)
{
    puts("Opalray draws volumes inside an OpenGL scene.\n\nUsage:");
    for (command c = 0; c < COMMAND_COUNT; c++)
        printf("  opalray %-30s %s\n", command_usage[c][0], command_usage[c][1]);
    for (size_t i = 0; program_option_at(i); i++)
        print_option(program_option_at(i));

    puts("\nPresets:");
    for (size_t i = 0; opr_preset_at(i); i++)
        printf("  %-29s %s\n", opr_preset_at(i)->name, opr_preset_at(i)->summary);
    puts("\nColour maps:");
    for (size_t i = 0; opr_colormap_at(i); i++)
        printf("  %-29s %s\n", opr_colormap_at(i)->name, opr_colormap_at(i)->summary);
    printf("\nDepth modes:");
    for (opr_depth_mode mode = 0; opr_depth_mode_name(mode); mode++)
        printf("%s %s", mode ? "," : "", opr_depth_mode_name(mode));
    puts("");
    print_formats("Volumes", OPR_FILE_VOLUME);
    print_formats("Meshes", OPR_FILE_MESH);
    print_formats("Transfer functions", OPR_FILE_TRANSFER);
    puts("\nExit status: 0 done, 1 bad input or failure, 2 bad usage.");
}
