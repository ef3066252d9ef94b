#include "app/options.h"

#include <stdio.h>

static void print_option(const option *o)
{
    char argument[128] = "", usage[192];
    if (o->argument)
        snprintf(argument, sizeof argument, "%s", o->argument);
    else if (o->choice)
        option_list_choices(o, "|", argument, sizeof argument);
    const char letter[] = {'-', o->letter, ',', ' ', '\0'};
    snprintf(usage, sizeof usage, "%s--%s %s", o->letter ? letter : "", o->name, argument);
    if (o->heading)
        printf("\n%s:\n", o->heading);
    printf("  %-29s %s\n", usage, o->help);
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
    puts("Opalray draws volumes inside an OpenGL scene.\n"
         "\n"
         "Usage:\n"
         "  opalray [VOLUME...] [options]         open a window (H lists its keys)\n"
         "  opalray render VOLUME... -o OUT.png   draw a picture; no display is needed\n"
         "  opalray info FILE [--json]            show what a volume or mesh holds\n"
         "  opalray bench [VOLUME] [--json]       measure the marcher and the depth modes\n"
         "  opalray doctor [--json]               show what works on this machine, or why not");
    for (size_t i = 0; i < option_count; i++)
        print_option(&options[i]);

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
