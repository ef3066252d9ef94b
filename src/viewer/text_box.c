#include "viewer/text_box.h"

#include <stdarg.h>
#include <stdio.h>

void text_line(text_box *self, ink color, const char *format, ...)
{
    static const ui_ink inks[] = {[INK_PLAIN] = UI_INK(237, 240, 245, 255),
                                  [INK_DIM] = UI_INK(163, 173, 189, 255),
                                  [INK_ACCENT] = UI_INK(128, 209, 255, 255),
                                  [INK_WARNING] = UI_INK(255, 194, 89, 255)};
    if (self->count == TEXT_BOX_LINES)
        return;
    char *text = self->texts[self->count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, MESSAGE_BYTES, format, arguments);
    va_end(arguments);
    self->lines[self->count++] = (ui_text_line){text, inks[color]};
}

void text_line_of_loading(text_box *self, const char *path, int percent)
{
    text_line(self, INK_ACCENT, "Loading %s: %d%% (Esc cancels)", path, percent);
}
