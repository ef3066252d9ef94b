// The table of options, which drives parsing, help, scene files, the manual page and completion.
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include "app/settings.h"

typedef enum option_kind {
    OPTION_FLAG,     // bool
    OPTION_TEXT,     // const char *
    OPTION_PATH,     // the same, naming a file
    OPTION_NUMBERS,  // double[count], each in low..high
    OPTION_POSITIVE, // the same, but above zero
    OPTION_INTEGERS, // int[count], each in low..high
    OPTION_ROWS, // number_rows: up to `most` of `count`, of which the last `optional` may be left
                 // out
    OPTION_CHANNEL,    // int
    OPTION_CHOICE,     // int
    OPTION_BACKGROUND, // double[4]
    OPTION_LOOK_FILE,  // look_source
    OPTION_PRESET,     // look_source
    OPTION_COLORMAP,   // look_source
    OPTION_LOOK_COLOR, // look_source
    OPTION_LABELS,     // label_source
    OPTION_MASK,       // label_source
    OPTION_LABEL_LIST, // const char *
    OPTION_FILTER,     // filter_settings
    OPTION_TRANSFORM,  // transform_source
    OPTION_MESH,       // starts a new mesh_settings
} option_kind;

typedef enum option_scope { SCOPE_ALL, SCOPE_VOLUME, SCOPE_MESH } option_scope;

typedef struct option {
    const char *heading; // on the first option of each group
    const char *name;
    const char *argument; // for help; a choice lists its own
    const char *help;
    size_t offset; // into the scope's struct
    option_scope scope;
    option_kind kind;
    int count, most, optional;
    char letter;
    bool passing;                                // about one run, so no part of a scene
    bool viewing;                                // saved, but changing it is no edit
    double low, high;                            // a choice's values start at `low`
    const char *(*choice)(int value);            // NULL past the last
    const char *(*fault)(const double *numbers); // what is wrong with them, or NULL; optional
} option;

extern const option options[];
extern const size_t option_count;
extern const char *const command_names[COMMAND_COUNT];

extern const char *const command_usage[COMMAND_COUNT][2]; // its words, and what it does
extern const char *const filter_names[OPR_FILTER_BLOOM + 1];

#define USAGE(err, ...) OPR_FAIL(err, OPR_ERR_ARGUMENT, __VA_ARGS__)

// By its long name; NULL if there is none.
const option *option_named(const char *name);

// The field may point into `text` afterwards. A flag's text is empty, "on" or "off".
opr_status option_store(const option *o, const char *text, void *field, opr_error *err);

// Writes a choice's names, separated by `separator`.
void option_list_choices(const option *o, const char *separator, char *text, size_t size);

// What help shows after the option's name; may be empty.
void option_argument(const option *o, char *text, size_t size);

// The name of a value of an option that is a choice, or NULL.
const char *option_choice_name(const char *option_name, int value);

void print_help(void);
void print_manual(void);
void print_completion(void);

#endif
