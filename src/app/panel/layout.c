// One line for each widget: left, top, width and height in pixels, and its label.
#include "app/panel/panel.h"

#include "app/output.h"
#include "base/common.h"

#include <stdlib.h>

static char text[1 << 15];
static size_t used;

static void note_place(const char *label, ui_rect rect)
{
    const int length = snprintf(text + used, sizeof text - used, "%.0f %.0f %.0f %.0f %s\n",
                                rect.left, rect.top, rect.width, rect.height, label);
    used += length > 0 && (size_t)length < sizeof text - used ? (size_t)length : 0;
}

void layout_begin(void)
{
    used = 0;
    ui_placed = getenv("OPALRAY_LAYOUT") ? note_place : NULL;
}

// The pointer's place tells a script that all it has done before has been acted on.
void layout_write(const viewer *self)
{
    if (!ui_placed || self->event_count || opener_is_busy(self) || self->player.seeking)
        return;
    const size_t widgets = used;
    note_place("Pointer", (ui_rect){self->mouse.at[0], self->mouse.at[1], 0, 0});
    output_write((output){OUTPUT_LAYOUT, .path = getenv("OPALRAY_LAYOUT")}, text, used, NULL);
    used = widgets;
}
