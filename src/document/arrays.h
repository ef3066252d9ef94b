// Arrays that a caller has lent to a document. Each goes by a name, wherever a file's can stand.
#ifndef DOCUMENT_ARRAYS_H
#define DOCUMENT_ARRAYS_H

#include "document/settings.h"

typedef struct lent_array {
    const char *name; // in the document's pool
    opr_ndarray array;
} lent_array;

// It is shared by a document's copies; see shared.h.
typedef LIST_OF(lent_array, 2 * MAX_VOLUMES) array_list;

// NULL if there is none of that name. Either argument may be NULL.
const lent_array *array_named(const array_list *self, const char *name);

// Adds it, or replaces the one of that name. `keeps_layout` says that only the values or their
// address are new.
opr_status array_list_put(array_list *self, const char *name, const opr_ndarray *array,
                          bool *keeps_layout, opr_error *err);

#endif
