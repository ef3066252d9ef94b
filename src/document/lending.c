#include "document/lending.h"

#include "base/common.h"
#include "document/shared.h"

// New values in the old layout keep the volume, and with it the look and the renderers' memory.
static opr_status take_array(document_volume *item, const lent_array *lent, bool keeps_layout,
                             opr_error *err)
{
    const bool is_scan = is_same_text(item->settings.source.path, lent->name);
    if (is_scan && keeps_layout && item->source) {
        OPR_TRY(opr_volume_update(item->source->owned, lent->array.data, err));
        if (!item->base || !property_shows_labels(&item->base->recipe))
            return OPR_OK;
    }
    if (is_scan)
        document_volume_forget(item);
    else if (is_same_text(item->settings.labels.source.file, lent->name))
        document_volume_forget_labels(item);
    return OPR_OK;
}

opr_status document_lend_array(document *self, const char *name, const opr_ndarray *array,
                               opr_error *err)
{
    array_list **all = &self->context.arrays;
    *all = *all ? *all : shared_create(sizeof **all, NULL);
    if (!*all)
        return opr_fail_memory(err, sizeof **all, "a document");
    const lent_array *older = array_named(*all, name);
    bool keeps_layout = false;
    if (!older)
        OPR_TRY(text_pool_keep(self->texts, name, &name, err));
    OPR_TRY(array_list_put(*all, older ? older->name : name, array, &keeps_layout, err));
    for (int i = 0; older && i < self->volume_count; i++)
        OPR_TRY(take_array(&self->volumes[i], older, keeps_layout, err));
    return OPR_OK;
}
