// A team of threads, which stand in for processes.
#ifndef TESTS_RENDER_CREW_H
#define TESTS_RENDER_CREW_H

#include "support/fixtures.h"

#include <pthread.h>

enum { MOST_MEMBERS = 8 };

typedef struct member {
    struct crew *crew;
    opr_team team;
    const void *offered;

    // For crew_render().
    opr_renderer *renderer;
    const opr_scene *scene;
    opr_target target;
    opr_error result;
} member;

typedef struct crew {
    int size;
    member members[MOST_MEMBERS];
    pthread_barrier_t barrier;
} crew;

void crew_create(crew *self, int size, uint64_t budget);
void crew_release(crew *self);

// All members at once. They must all get the same status, which this returns.
opr_status crew_render(crew *self);

#endif
