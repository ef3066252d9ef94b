#include "document/history.h"

#include "base/common.h"
#include "document/options.h"
#include "document/scene_write.h"
#include "document/shared.h"

#include <stdlib.h>

void history_clear(history *self)
{
    while (self->count)
        document_destroy(&self->states[--self->count]);
    self->present = 0;
}

static bool has_same_edits(const document *a, const document *b)
{
    char *one = scene_describe_edits(a), *other = scene_describe_edits(b);
    const bool is_same = a->file == b->file && one && is_same_text(one, other);
    free(one);
    free(other);
    return is_same;
}

void history_record(history *self, const document *doc)
{
    document *now = NULL;
    if (document_copy(doc, &now, NULL) != OPR_OK)
        return;
    document_unload(now);
    if (self->count && has_same_edits(now, self->states[self->present])) {
        document_destroy(&self->states[self->present]); // for the way that it is viewed now
        self->states[self->present] = now;
        return;
    }
    while (self->count > self->present + 1)
        document_destroy(&self->states[--self->count]);
    if (self->count == MAX_STATES) {
        document_destroy(self->states);
        list_remove(self->states, sizeof(document *), &self->count, 0);
    }
    self->present = self->count++;
    self->states[self->present] = now;
}

bool history_can_step(const history *self, int direction)
{
    return self->present + direction >= 0 && self->present + direction < self->count;
}

static void keep_viewing(option_scope scope, const void *from, void *to)
{
    for (const option *o = options; o < options + option_count; o++)
        if (o->scope == scope && o->viewing)
            memcpy((char *)to + o->offset, (const char *)from + o->offset, o->size);
}

// Gives a state the data and the view of the present document, where they have the same items.
static void carry_over(const document *from, document *to)
{
    if (from->file == to->file)
        keep_viewing(SCOPE_SCENE, &from->settings, &to->settings);
    for (document_volume *item = to->volumes; item < to->volumes + to->volume_count; item++)
        for (int i = 0; i < from->volume_count; i++)
            if (from->volumes[i].id == item->id) {
                keep_viewing(SCOPE_VOLUME, &from->volumes[i].settings, &item->settings);
                document_volume_share_voxels(item, &from->volumes[i]);
            }
    for (document_mesh *item = to->meshes; item < to->meshes + to->mesh_count; item++)
        for (int i = 0; i < from->mesh_count; i++)
            if (from->meshes[i].id == item->id && !item->data)
                item->data = shared_hold(from->meshes[i].data);
}

opr_status history_step(history *self, document *doc, int direction, opr_error *err)
{
    history_record(self, doc);
    if (!history_can_step(self, direction))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "there is nothing to %s",
                        direction < 0 ? "undo" : "redo");
    document *next = NULL;
    OPR_TRY(document_copy(self->states[self->present + direction], &next, err));
    next->context = doc->context;
    carry_over(doc, next);
    const opr_status status = document_load(next, err);
    if (status == OPR_OK) {
        document_swap(doc, next);
        self->present += direction;
    }
    document_destroy(&next);
    return status;
}
