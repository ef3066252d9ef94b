// The points of an outline that scissors have drawn, as its option holds them.
#ifndef DOCUMENT_OUTLINE_H
#define DOCUMENT_OUTLINE_H

#include "document/settings.h"

// Returns how many there are, or 0 if the text is no outline.
int outline_parse(const char *text, double points[MAX_OUTLINE_POINTS][3]);

enum { OUTLINE_TEXT_BYTES = MAX_OUTLINE_POINTS * 48 };
void outline_print(const double *points, int count, char text[OUTLINE_TEXT_BYTES]);

#endif
