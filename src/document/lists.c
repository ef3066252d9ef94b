#include "document/lists.h"

#include <string.h>

void list_remove(void *items, size_t item_size, int *count, int index)
{
    char *gone = (char *)items + (size_t)index * item_size;
    memmove(gone, gone + item_size, (size_t)(--*count - index) * item_size);
}

static const int *item_at(const void *items, size_t item_size, int index)
{
    return (const void *)((const char *)items + (size_t)index * item_size);
}

const void *channel_list_find(const void *items, size_t item_size, int count, int channel)
{
    for (int i = count - 1; i >= 0; i--)
        if (*item_at(items, item_size, i) == channel_number(channel))
            return item_at(items, item_size, i);
    return NULL;
}

void channel_list_remove(void *items, size_t item_size, int *count, int channel)
{
    for (int i = *count - 1; i >= 0; i--)
        if (*item_at(items, item_size, i) == channel_number(channel))
            list_remove(items, item_size, count, i);
}
