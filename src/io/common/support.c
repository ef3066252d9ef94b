#include "io/common/support.h"

#include "io/common/text.h"

const char *opr_errno_text(int number)
{
    return strerror_l(number, opr_c_locale());
}

opr_status opr_reserve(void *array, size_t *capacity, size_t count, size_t item_size,
                       opr_error *err)
{
    if (count <= *capacity)
        return OPR_OK;
    const size_t wanted = count > 2 * *capacity ? count : 2 * *capacity;
    void *items = NULL;
    memcpy(&items, array, sizeof items);
    items = reallocarray(items, wanted, item_size);
    if (!items)
        return opr_fail_memory(err, wanted * item_size, "the file's contents");
    memcpy(array, &items, sizeof items);
    *capacity = wanted;
    return OPR_OK;
}

#define SWAP_ALL(bits)                                                                             \
    for (size_t i = 0; i < count; i++) {                                                           \
        uint##bits##_t item;                                                                       \
        memcpy(&item, (char *)items + i * sizeof item, sizeof item);                               \
        item = __builtin_bswap##bits(item);                                                        \
        memcpy((char *)items + i * sizeof item, &item, sizeof item);                               \
    }

void opr_swap_bytes(void *items, size_t count, size_t item_size)
{
    if (item_size == 2) {
        SWAP_ALL(16)
    } else if (item_size == 4) {
        SWAP_ALL(32)
    } else if (item_size == 8) {
        SWAP_ALL(64)
    }
}

static inline void gather(char *to, const char *from, size_t count, size_t stride, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * stride * size, size);
}

void opr_gather(void *to, const void *from, size_t count, size_t stride, size_t item_size)
{
    // With a constant size, each copy compiles to one move.
    if (stride == 1)
        memcpy(to, from, count * item_size);
    else if (item_size == 1)
        gather(to, from, count, stride, 1);
    else if (item_size == 2)
        gather(to, from, count, stride, 2);
    else if (item_size == 4)
        gather(to, from, count, stride, 4);
    else
        gather(to, from, count, stride, item_size);
}
