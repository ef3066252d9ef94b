#include "document/outline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int outline_parse(const char *text, double points[MAX_OUTLINE_POINTS][3])
{
    int count = 0;
    if (strlen(text) >= OUTLINE_TEXT_BYTES)
        return 0;
    for (; count < MAX_OUTLINE_POINTS && *text; count++) {
        for (int axis = 0; axis < 3; axis++) {
            char *end = NULL;
            points[count][axis] = strtod(text, &end);
            if (end == text || !(fabs(points[count][axis]) <= FARTHEST_MM) ||
                (axis < 2 ? *end != ',' : *end && *end != ' '))
                return 0;
            text = end + (axis < 2);
        }
        text += strspn(text, " ");
    }
    return count >= 3 && !*text ? count : 0;
}

void outline_print(const double *points, int count, char text[OUTLINE_TEXT_BYTES])
{
    int used = 0;
    for (const double *p = points; p < points + 3 * count && used < OUTLINE_TEXT_BYTES; p += 3)
        used += snprintf(text + used, (size_t)(OUTLINE_TEXT_BYTES - used), "%s%.8g,%.8g,%.8g",
                         used ? " " : "", p[0], p[1], p[2]);
}
