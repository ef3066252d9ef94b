// The strings of a document. They lie in a pool that all its copies share, so settings can be
// copied by assignment.
#ifndef DOCUMENT_TEXTS_H
#define DOCUMENT_TEXTS_H

#include <opalray/base.h>
#include <string.h>

typedef struct text_pool text_pool;

// Release it with shared_drop(). NULL for want of memory.
text_pool *text_pool_create(void);

// Gives a copy that lasts as long as the pool. Threads: any.
opr_status text_pool_keep(text_pool *self, const char *text, const char **out, opr_error *err);

// Either may be NULL.
static inline bool is_same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

#endif
