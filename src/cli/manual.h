// The manual page and bash's completion, both from the tables of options.
#ifndef CLI_MANUAL_H
#define CLI_MANUAL_H

void print_manual(void);
void print_completion(void);

#endif
