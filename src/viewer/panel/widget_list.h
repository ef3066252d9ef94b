// Where OPALRAY_LAYOUT names a file, the widgets' places are written to it, for scripts to click
// on. Each has a line: left, top, width and height in pixels, and its label.
#ifndef VIEWER_PANEL_WIDGET_LIST_H
#define VIEWER_PANEL_WIDGET_LIST_H

// Forgets the widgets so far.
void widget_list_begin(void);

// The pointer's place tells a script that all it has done before has been acted on.
void widget_list_write(const double pointer[2]);

#endif
