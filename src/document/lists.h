// Bounded lists that lie inside the settings, and so are copied with them.
#ifndef DOCUMENT_LISTS_H
#define DOCUMENT_LISTS_H

#include <stdbool.h>
#include <stddef.h>

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define LIST_OF(type, most)                                                                        \
    struct {                                                                                       \
        int count;                                                                                 \
        type items[most];                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

// These take a pointer to a list.
#define LIST_IS_FULL(list) ((size_t)(list)->count == sizeof(list)->items / sizeof(list)->items[0])
#define LIST_REMOVE(list, index)                                                                   \
    list_remove((list)->items, sizeof(list)->items[0], &(list)->count, index)

void list_remove(void *items, size_t item_size, int *count, int index);

// For lists whose items start with `int channel`. The first gives a channel's last item, or NULL.
#define CHANNEL_FIND(list, channel)                                                                \
    channel_list_find((list)->items, sizeof(list)->items[0], (list)->count, channel)
#define CHANNEL_REMOVE(list, channel)                                                              \
    channel_list_remove((list)->items, sizeof(list)->items[0], &(list)->count, channel)

const void *channel_list_find(const void *items, size_t item_size, int count, int channel);
void channel_list_remove(void *items, size_t item_size, int *count, int channel);

// The number under which those lists hold a channel: an RGB volume counts as its channel 0.
static inline int channel_number(int channel)
{
    return channel < 0 ? 0 : channel;
}

#endif
