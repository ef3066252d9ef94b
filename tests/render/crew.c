#include "render/crew.h"

#include <string.h>

// Copies part `part` of what some members offer to their places in `to`.
static opr_status swap(member *self, const void *offered, int givers, int part, void *to,
                       size_t size)
{
    crew *all = self->crew;
    self->offered = offered;
    pthread_barrier_wait(&all->barrier);
    for (int rank = 0; rank < givers; rank++) {
        const char *from =
            (const char *)all->members[rank].offered + (part < 0 ? rank : part) * size;
        if (from != (char *)to + rank * size)
            memcpy((char *)to + rank * size, from, size);
    }
    pthread_barrier_wait(&all->barrier);
    return OPR_OK;
}

static opr_status broadcast(void *user, void *bytes, size_t size, opr_error *failure)
{
    return swap(user, bytes, 1, 0, bytes, size);
}

static opr_status all_to_all(void *user, const void *sent, void *received, size_t size,
                             opr_error *failure)
{
    member *self = user;
    return swap(self, sent, self->team.size, self->team.rank, received, size);
}

static opr_status all_gather(void *user, void *parts, size_t size, opr_error *failure)
{
    member *self = user;
    return swap(self, parts, self->team.size, -1, parts, size);
}

void crew_create(crew *self, int size, uint64_t budget)
{
    self->size = size;
    pthread_barrier_init(&self->barrier, NULL, size);
    for (int rank = 0; rank < size; rank++) {
        member *one = &self->members[rank];
        *one = (member){.crew = self,
                        .team = *opr_team(.rank = rank, .size = size, .neighbours = size,
                                          .broadcast = broadcast, .all_to_all = all_to_all,
                                          .all_gather = all_gather, .user = one)};
        assert_ok(
            opr_renderer_create(opr_renderer_params(.backend = backend, .memory_budget = budget),
                                &one->renderer, &err));
    }
}

void crew_release(crew *self)
{
    for (int rank = 0; rank < self->size; rank++)
        opr_renderer_destroy(&self->members[rank].renderer);
    pthread_barrier_destroy(&self->barrier);
}

static void *render_share(void *user)
{
    member *self = user;
    self->result.status = opr_render(self->renderer, self->scene, &self->target, &self->result);
    return NULL;
}

opr_status crew_render(crew *self)
{
    pthread_t threads[MOST_MEMBERS];
    const int size = self->size;
    for (int rank = 0; rank < size; rank++)
        require(pthread_create(&threads[rank], NULL, render_share, &self->members[rank]) == 0);
    for (int rank = 0; rank < size; rank++)
        pthread_join(threads[rank], NULL);
    err = self->members->result;
    for (int rank = 0; rank < size; rank++)
        assert_int_equal(self->members[rank].result.status, err.status);
    return err.status;
}
