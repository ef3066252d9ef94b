// The table of options: each field of the settings under its name. Scene files, the command line,
// its help and the public set and get all go through it.
//
// Help and messages name an option in backquotes, as in `range` or `mesh-space ras`. A front end
// turns that into its own spelling with options_respell().
#ifndef DOCUMENT_OPTIONS_H
#define DOCUMENT_OPTIONS_H

#include "document/option_lists.h"
#include "document/settings.h"

// With the type of the field.
typedef enum option_kind {
    OPTION_FLAG,           // bool, or with `is_toggle` a toggle
    OPTION_TEXT,           // const char *
    OPTION_PATH,           // the same, naming a file
    OPTION_NUMBERS,        // double[count], each in low..high
    OPTION_POSITIVE,       // the same, but above zero
    OPTION_INTEGERS,       // int[count], each in low..high
    OPTION_LIST,           // see `list`; each value adds an item of `count` numbers
    OPTION_CHANNEL,        // int
    OPTION_CHOICE,         // int, or an enum
    OPTION_BACKGROUND,     // double[4]
    OPTION_PROPERTY_FILE,  // property_source
    OPTION_PRESET,         // property_source
    OPTION_COLORMAP,       // property_source
    OPTION_PROPERTY_COLOR, // property_source
    OPTION_LABELS,         // label_source
    OPTION_MASK,           // label_source
    OPTION_LABEL_LIST,     // const char *
    OPTION_MISSING,        // const char *
    OPTION_FILTER,         // filter_settings
    OPTION_TRANSFORM,      // transform_source
} option_kind;

// Which struct holds the field. A front end may describe settings of its own in rows of this kind.
typedef enum option_scope { SCOPE_SCENE, SCOPE_VOLUME, SCOPE_MESH, SCOPE_FRONT_END } option_scope;

typedef struct option {
    const char *heading; // on the first option of each group
    const char *name;
    const char *argument; // for help; a choice lists its own
    const char *help;
    size_t offset, size; // of the field
    option_scope scope;
    option_kind kind;
    int count;        // of numbers
    int omissible;    // how many of the last ones may be left out
    bool is_optional; // the numbers follow a flag, as in optional_vector
    bool is_toggle;   // a flag whose default depends on where it is drawn
    bool viewing;     // it is saved, but changing it is no edit
    double low, high; // a choice's values start at `low`
    const list_type *list;
    const char *(*choice)(int value); // NULL past the last
    const char *(*alias)(int value);  // another name for a value, or NULL. Optional.

    // What is wrong with the numbers, or NULL. Those that were left out are 0. Optional.
    const char *(*fault)(const double *numbers, int count);
} option;

// The parts of a row after its help: the field, and then its kind.
#define OPTION_FIELD(type, field, scope)                                                           \
    offsetof(type, field), sizeof(__typeof__(((type *)0)->field)), scope
#define NUMBERS(n, from, to) .kind = OPTION_NUMBERS, .count = (n), .low = (from), .high = (to)
#define INTEGERS(n, from, to) .kind = OPTION_INTEGERS, .count = (n), .low = (from), .high = (to)
#define CHOICE(names, first) .kind = OPTION_CHOICE, .choice = (names), .low = (first)

enum { MAX_OPTIONS = 160, MAX_OPTION_NUMBERS = 12 };

extern const option options[];
extern const size_t option_count;
extern const char *const filter_names[OPR_FILTER_BLOOM + 1];

// "all", "rgb" or "magnitude"; NULL for a channel that has a number.
const char *channel_name(int channel);

// NULL if there is none.
const option *option_named(const char *name);

// Whether it says how a file is read, and so means nothing for data from memory.
bool option_is_about_reading(const option *o);
// Whether its value is, or may be, the name of a file.
bool option_takes_file(const option *o);

// Writes a choice's names, separated by `separator`.
void option_list_choices(const option *o, const char *separator, char *text, size_t size);

// What help shows after the option's name; may be empty.
void option_argument(const option *o, char *text, size_t size);

// The name of a value of an option that is a choice, or NULL.
const char *option_choice_name(const char *option_name, int value);

// Copies a text. Wherever it names an option, the backquotes go and `prefix` comes before the name.
// `find` says what is an option; option_named() does for this table.
void options_respell(const char *text, const char *prefix, const option *(*find)(const char *name),
                     char *out, size_t size);

#endif
