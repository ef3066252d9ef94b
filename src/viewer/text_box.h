// Lines of monospaced text on a translucent box, for the on-screen display.
#ifndef VIEWER_TEXT_BOX_H
#define VIEWER_TEXT_BOX_H

#include "viewer/state/feedback.h"
#include "viewer/ui/ui.h"

enum { TEXT_BOX_LINES = 48 };

typedef struct text_box {
    char texts[TEXT_BOX_LINES][MESSAGE_BYTES];
    ui_text_line lines[TEXT_BOX_LINES];
    int count;
} text_box;

void text_line(text_box *self, ink color, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void text_line_of_loading(text_box *self, const char *path, int percent);

#endif
