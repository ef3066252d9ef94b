#include "app/viewer/viewer.h"

#include <stdlib.h>

typedef struct edit_state {
    size_t bytes;
    view_settings view;
    movie_settings movie;
    cut_settings cuts;
    int solo, mesh_count;
    mesh_settings meshes[MAX_MESHES];
    volume_settings volumes[];
} edit_state;

// States are compared as bytes, so they are copied as bytes.
static edit_state *capture(const viewer *self)
{
    const scene *shown = self->shown;
    const size_t bytes = sizeof(edit_state) + (size_t)shown->volume_count * sizeof(volume_settings);
    edit_state *made = calloc(1, bytes);
    if (!made)
        return NULL;
    made->bytes = bytes;
    memcpy(&made->view, &self->now.view, sizeof made->view);
    memcpy(&made->movie, &self->now.movie, sizeof made->movie);
    memcpy(&made->cuts, &shown->cuts, sizeof made->cuts);
    made->solo = shown->solo;
    made->mesh_count = shown->mesh_count;
    for (int i = 0; i < shown->mesh_count; i++)
        memcpy(&made->meshes[i], &shown->meshes[i].options, sizeof *made->meshes);
    for (int i = 0; i < shown->volume_count; i++) {
        memcpy(&made->volumes[i], &shown->volumes[i].options, sizeof *made->volumes);
        made->volumes[i].frame = 0;
    }
    return made;
}

static void restore(viewer *self, const edit_state *state)
{
    scene *shown = self->shown;
    opr_error err;
    self->now.view = state->view;
    self->now.movie = state->movie;
    shown->cuts = state->cuts;
    shown->solo = state->solo;
    overlay_check(self, scene_set_meshes(shown, state->meshes, state->mesh_count, &err), &err);
    for (int i = 0; i < shown->volume_count; i++)
        overlay_check(self, scene_volume_set_options(&shown->volumes[i], &state->volumes[i], &err),
                      &err);
    viewer_edited(self);
}

void history_clear(history *self)
{
    while (self->count)
        free(self->states[--self->count]);
    self->present = 0;
}

void history_record(viewer *self)
{
    history *all = &self->edits;
    if (all->count && all->revision == self->revision)
        return;
    all->revision = self->revision;
    edit_state *now = capture(self);
    const void *last = all->count ? all->states[all->present] : NULL;
    if (!now || (last && memcmp((void *)now, last, now->bytes) == 0)) {
        free(now);
        return;
    }
    while (all->count > all->present + 1)
        free(all->states[--all->count]);
    if (all->count == MAX_STATES) {
        free(*all->states);
        memmove(all->states, all->states + 1, sizeof all->states - sizeof(void *));
        all->count--;
    }
    all->present = all->count++;
    all->states[all->present] = now;
}

bool history_can_step(const history *self, int direction)
{
    return self->present + direction >= 0 && self->present + direction < self->count;
}

void history_step(viewer *self, int direction)
{
    history *all = &self->edits;
    history_record(self);
    if (!history_can_step(all, direction)) {
        overlay_tell(self, INK_PLAIN, "There is nothing to %s", direction < 0 ? "undo" : "redo");
        return;
    }
    all->present += direction;
    restore(self, all->states[all->present]);
    edit_state *reached = capture(self); // which differs if a file has gone meanwhile
    if (reached) {
        free(all->states[all->present]);
        all->states[all->present] = reached;
    }
}
