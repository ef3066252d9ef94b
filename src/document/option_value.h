// From one option's field back to its value, for scene files and the public get.
#ifndef DOCUMENT_OPTION_VALUE_H
#define DOCUMENT_OPTION_VALUE_H

#include "document/options.h"

typedef enum value_kind {
    VALUE_UNSET,
    VALUE_FLAG,
    VALUE_TEXT,
    VALUE_PATH,
    VALUE_NUMBERS
} value_kind;

typedef struct option_value {
    value_kind kind;
    bool is_on;
    char lead[48]; // a text or path is this, and then `text`
    const char *text;
    const char *tail; // what follows the numbers of a list's item, or NULL
    double numbers[MAX_OPTION_NUMBERS];
    int count;
} option_value;

// How many values it has: 1, unless it is a list. `settings` is the struct of the option's scope.
int option_value_count(const option *o, const void *settings);
option_value option_value_at(const option *o, const void *settings, int index);

// The shortest text that reads back as this very number.
void format_number(double number, char text[32]);

#endif
