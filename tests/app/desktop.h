// Plays the user at a real window: xdotool for the mouse and keys, Xlib for the rest.
#ifndef TESTS_APP_DESKTOP_H
#define TESTS_APP_DESKTOP_H

#include "support/program.h"

#include <time.h>

// False where there is no display.
bool desktop_connect(void);
// choose_backend(), and then exits as skipped where there is no display.
void choose_desktop(int argc, char **argv);

// Sets the desktop's scale for windows opened from now on.
void desktop_set_dpi(int dpi);

// Starts the program and waits for its first frame.
pid_t open_window(const char *const words[]);
// The same, but it waits for a title that starts so.
pid_t open_window_until(const char *title, const char *const words[]);
// Presses Esc, discards any edits, and expects a clean exit.
void close_window(void);
// Waits for a window that is closing, and gives its exit status.
int await_exit(void);
// Returns the signal that ended it.
int signal_window(int number);
// As a window manager does for the close button.
void press_close_button(void);
// cmocka's tear-down: removes the window that a failed test left, and any recovery copies.
int kill_window(void **state);
#define window_test(name) cmocka_unit_test_teardown(name, kill_window)

#define xdotool(...) run_tool(WORDS("xdotool", __VA_ARGS__))

void resize_window(int width, int height);
void drop_file(const char *path);
void drop_files(const char *const paths[]);
const char *window_title(void);

// These fail after a generous wait.
#define AWAIT(condition)                                                                           \
    for (const time_t since = time(NULL); !(condition);) {                                         \
        if (time(NULL) - since > 60)                                                               \
            fail_msg("never happened: %s\n%s", #condition, file_text("err.txt"));                  \
        pause_ms(10);                                                                              \
    }

void await_title(const char *words);
void await_message(const char *words);

// Presses the screenshot key and loads what it wrote.
image screenshot(void);
// What is on the screen, overlay included.
image grab_window(void);

void pause_ms(int ms);

#endif
