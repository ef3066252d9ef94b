#include "document/label_list.h"

#include <stdlib.h>

static bool take_label(const char **cursor, long long *label)
{
    char *end = NULL;
    *label = strtoll(*cursor, &end, 10);
    const bool found = end != *cursor && *label > -(1LL << 53) && *label < 1LL << 53;
    *cursor = end;
    return found;
}

size_t labels_in_list(const char *list, opr_label_style *styles)
{
    size_t count = 0;
    do {
        long long first = 0, last = 0;
        if (!take_label(&list, &first))
            return 0;
        last = first;
        if (*list == '-' && (++list, !take_label(&list, &last)))
            return 0;
        if (last < first || last - first >= MAX_LISTED_LABELS - (long long)count)
            return 0;
        for (; first <= last; first++, count++)
            if (styles)
                styles[count].label = first;
    } while (*list++ == ',');
    return list[-1] ? 0 : count;
}
