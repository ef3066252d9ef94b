#include "cli/manual.h"

#include "cli/run_options.h"

#include <stdio.h>

static void put_roff(const char *text)
{
    for (; *text; text++)
        if (*text == '-')
            fputs("\\-", stdout);
        else if (*text == '\\')
            fputs("\\e", stdout);
        else
            putchar(*text == '`' ? '"' : *text);
}

static void put_entry(const char *prefix, const char *name, const char *argument, const char *help)
{
    fputs(".TP\n\\fB", stdout);
    put_roff(prefix);
    put_roff(name);
    fputs(*argument ? "\\fR \\fI" : "", stdout);
    put_roff(argument);
    fputs("\\fR\n\\&", stdout);
    put_roff(help);
    puts("");
}

static void put_formats(const char *title, opr_file_kind kind)
{
    printf(".SS %s\n", title);
    for (size_t i = 0; opr_format_at(i); i++)
        if (opr_format_at(i)->kind == kind)
            put_entry("", opr_format_at(i)->name, "", opr_format_at(i)->extensions);
}

void print_manual(void)
{
    printf(".TH OPALRAY 1 \"\" \"Opalray %s\"\n"
           ".SH NAME\nopalray \\- draw volumes inside an OpenGL scene\n.SH SYNOPSIS\n",
           opr_version());
    for (command c = 0; c < COMMAND_COUNT; c++)
        put_entry("opalray ", command_usage[c][0], "", command_usage[c][1]);
    puts(".SH OPTIONS\nOptions about a volume or a mesh apply to the last one named before them.");
    for (size_t i = 0; program_option_at(i); i++) {
        const option *o = program_option_at(i);
        char help[192];
        options_respell(o->help, "--", program_option_named, help, sizeof help);
        char argument[128], prefix[] = {'-', option_letter(o), ',', ' ', '-', '-', '\0'};
        option_argument(o, argument, sizeof argument);
        if (o->heading)
            printf(".SS \"%s\"\n", o->heading);
        put_entry(option_letter(o) ? prefix : "--", o->name, argument, help);
    }
    puts(".SH PRESETS");
    for (size_t i = 0; opr_preset_at(i); i++)
        put_entry("", opr_preset_at(i)->name, "", opr_preset_at(i)->summary);
    puts(".SH COLOUR MAPS");
    for (size_t i = 0; opr_colormap_at(i); i++)
        put_entry("", opr_colormap_at(i)->name, "", opr_colormap_at(i)->summary);
    char modes[256];
    option_list_choices(option_named("depth-mode"), ", ", modes, sizeof modes);
    puts(".SH DEPTH MODES");
    put_roff(modes);
    puts("\n.SH FILES");
    put_formats("Volumes", OPR_FILE_VOLUME);
    put_formats("Meshes", OPR_FILE_MESH);
    put_formats("Transfer functions", OPR_FILE_TRANSFER);
    puts(".SH EXIT STATUS\n0 when done, 1 for bad input or a failure, 2 for bad usage.");
}

static void put_case(const option *o)
{
    char words[512] = "";
    if (o->choice)
        option_list_choices(o, " ", words, sizeof words);
    printf("  --%s", o->name);
    if (option_letter(o))
        printf(" | -%c", option_letter(o));
    if (option_takes_file(o))
        puts(") files=1 ;;");
    else
        printf(") words='%s' ;;\n", o->kind == OPTION_FILTER       ? "off sharpen blur bloom"
                                    : o->kind == OPTION_CHANNEL    ? "all rgb"
                                    : o->kind == OPTION_BACKGROUND ? "transparent"
                                                                   : words);
}

void print_completion(void)
{
    puts("# shellcheck shell=bash\n"
         "_opalray() {\n"
         "  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words='' "
         "files=''\n"
         "  [ \"$before\" != = ] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "  [ \"$word\" != = ] || word=''\n"
         "  case $before in");
    for (size_t i = 0; program_option_at(i); i++)
        if (program_option_at(i)->kind != OPTION_FLAG)
            put_case(program_option_at(i));
    fputs("  *)\n    if [[ $word == -* ]]; then\n      words='", stdout);
    for (size_t i = 0; program_option_at(i); i++)
        printf("%s--%s", i ? " " : "", program_option_at(i)->name);
    fputs("'\n    else\n      files=1\n      [ \"$COMP_CWORD\" != 1 ] || words='", stdout);
    for (command c = COMMAND_RENDER; c < COMMAND_COUNT; c++)
        printf("%s%s", c == COMMAND_RENDER ? "" : " ", command_names[c]);
    puts("'\n    fi\n    ;;\n  esac\n"
         "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\"; [ -z \"$files\" ] || "
         "compgen -f -- \"$word\")\n"
         "}\n"
         "complete -o filenames -F _opalray opalray");
}
