// Works the panel by its labels, which the window lists with their places where OPALRAY_LAYOUT
// says.
#ifndef TESTS_APP_HANDS_H
#define TESTS_APP_HANDS_H

#include "desktop.h"

typedef struct spot {
    int x, y, width, height; // its middle, and its size
} spot;

// cmocka's group set-up. It includes prepare_files().
int prepare_hands(void **state);

// Waits until the window has acted on everything so far.
void settle(void);

// `label` may end in #2 for the second of that name, and so on.
bool is_shown(const char *label);
spot find(const char *label);

void click_at(int x, int y);
void drag_between(int x, int y, int to_x, int to_y);
void click_on(const char *label);
void drag_by(const char *label, int right, int down);
void choose(const char *menu, const char *item);
// Ends with Enter.
void type_text(const char *text);
// Into field `index` of the `count` that share the label.
void type_into(const char *label, int index, int count, const char *text);

// Saves over an existing scene with Ctrl+S, and reads it as file_json() does.
json_t *saved_scene(const char *name);
// The number at a path like "volumes.0.range.1". NaN if there is none.
double number_in(const json_t *document, const char *path);

#endif
