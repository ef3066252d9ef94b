#include "document/shared.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct header {
    _Alignas(max_align_t) atomic_int holders;
    void (*destroy)(void *object);
} header;

void *shared_create(size_t size, void (*destroy)(void *object))
{
    header *made = calloc(1, sizeof *made + size);
    if (!made)
        return NULL;
    atomic_init(&made->holders, 1);
    made->destroy = destroy;
    return made + 1;
}

void *shared_hold(void *object)
{
    if (object)
        atomic_fetch_add(&((header *)object - 1)->holders, 1);
    return object;
}

void shared_drop(void *object)
{
    header *own = object ? (header *)object - 1 : NULL;
    if (!own || atomic_fetch_sub(&own->holders, 1) > 1)
        return;
    if (own->destroy)
        own->destroy(object);
    free(own);
}
