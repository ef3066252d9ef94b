#include "viewer/panel/widget_list.h"

#include "base/common.h"
#include "document/output.h"
#include "viewer/ui/ui.h"

#include <stdlib.h>

static char text[1 << 15];
static size_t used;

static void note_place(const char *label, ui_rect rect)
{
    const int length = snprintf(text + used, sizeof text - used, "%.0f %.0f %.0f %.0f %s\n",
                                rect.left, rect.top, rect.width, rect.height, label);
    used += length > 0 && (size_t)length < sizeof text - used ? (size_t)length : 0;
}

void widget_list_begin(void)
{
    used = 0;
    ui_placed = getenv("OPALRAY_LAYOUT") ? note_place : NULL;
}

void widget_list_write(const double pointer[2])
{
    if (!ui_placed)
        return;
    const size_t widgets = used;
    note_place("Pointer", (ui_rect){pointer[0], pointer[1], 0, 0});
    output_write((output){OUTPUT_LAYOUT, .path = getenv("OPALRAY_LAYOUT")}, text, used, NULL);
    used = widgets;
}
