// The help text, from the tables of options.
#ifndef CLI_HELP_H
#define CLI_HELP_H

void print_help(void);

#endif
