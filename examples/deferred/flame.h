// A toy fire: heat from a burner is carried up by a swirling wind, and cools on the way.
#ifndef EXAMPLES_FLAME_H
#define EXAMPLES_FLAME_H

#include <opalray/opalray.h>

enum { FLAME_WIDTH = 56, FLAME_HEIGHT = 88 };
enum { FLAME_CELLS = FLAME_WIDTH * FLAME_WIDTH * FLAME_HEIGHT };

typedef struct flame {
    float *heat, *spare; // 0..1, x fastest; the two swap on every step
    bool on_device;
    int steps;
} flame;

// The field lies on `cuda_device`, unless that is negative or this was built without a toolkit.
opr_status flame_create(flame *fire, int cuda_device, opr_error *err);
void flame_destroy(flame *fire);
opr_status flame_advance(flame *fire, opr_error *err);

#endif
