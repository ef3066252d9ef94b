#include "document/arrays.h"

#include "base/common.h"
#include "document/texts.h"

const lent_array *array_named(const array_list *self, const char *name)
{
    for (int i = 0; self && i < self->count; i++)
        if (is_same_text(self->items[i].name, name))
            return &self->items[i];
    return NULL;
}

static bool have_one_layout(const opr_ndarray *a, const opr_ndarray *b)
{
    return a->type == b->type && a->memory == b->memory && a->dimensions == b->dimensions &&
           memcmp(a->shape, b->shape, sizeof a->shape) == 0 &&
           memcmp(a->strides, b->strides, sizeof a->strides) == 0;
}

opr_status array_list_put(array_list *self, const char *name, const opr_ndarray *array,
                          bool *keeps_layout, opr_error *err)
{
    const lent_array *older = array_named(self, name);
    if (!older && LIST_IS_FULL(self))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "a document can borrow %d arrays", self->count);
    *keeps_layout = older && have_one_layout(&older->array, array);
    self->items[older ? older - self->items : self->count++] = (lent_array){name, *array};
    return OPR_OK;
}
