// The tools that take a few clicks: those that measure, and the one that aims a mesh.
#ifndef VIEWER_TOOLS_EDIT_MARKS_H
#define VIEWER_TOOLS_EDIT_MARKS_H

#include "viewer/state/editor.h"

// What the tool in hand wants next, or NULL if it takes no clicks.
const char *edits_prompt(const editor *self);
// The last click completes the tool's work, and ends it.
void edits_click(editor *self, const double point[3]);

// A mark is held by its points, and a sphere by its centre and then its rim.
static inline int mark_grip_count(mark_kind kind)
{
    return kind == MARK_SPHERE ? 2 : mark_point_count(kind);
}

// These two change nothing if that would leave it without a size.
void edits_move_mark(editor *self, mark_kind kind, int index, int grip, const double to[3]);
void edits_aim_mesh(editor *self, const double entry[3], const double target[3]);

void edits_remove_mark(editor *self, mark_kind kind, int index);

#endif
