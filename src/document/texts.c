#include "document/texts.h"

#include "base/common.h"
#include "document/shared.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct entry {
    struct entry *next;
    char text[];
} entry;

struct text_pool {
    entry *_Atomic first;
};

static void destroy(void *object)
{
    const text_pool *self = object;
    for (entry *gone = self->first, *next = NULL; gone; gone = next) {
        next = gone->next;
        free(gone);
    }
}

text_pool *text_pool_create(void)
{
    return shared_create(sizeof(text_pool), destroy);
}

opr_status text_pool_keep(text_pool *self, const char *text, const char **out, opr_error *err)
{
    for (const entry *known = self->first; known; known = known->next)
        if (strcmp(known->text, text) == 0) {
            *out = known->text;
            return OPR_OK;
        }
    const size_t size = strlen(text) + 1;
    entry *made = malloc(sizeof *made + size);
    if (!made)
        return opr_fail_memory(err, size, "a name");
    *out = memcpy(made->text, text, size);
    made->next = self->first;
    while (!atomic_compare_exchange_weak(&self->first, &made->next, made))
        continue;
    return OPR_OK;
}
