// The light that casts shadows, and the meshes as it sees them.
#ifndef APP_SUN_H
#define APP_SUN_H

#include "app/peeler.h"

typedef struct sun {
    double direction[3]; // towards it
    mat4 to_map;
} sun;

// Where `fixed` points, or else above the eye and to its left.
sun sun_for(const camera *eye, const double fixed[3]);

// Leaves the shadow map in `map`, which has no layers if nothing casts or takes a shadow.
opr_status sun_cast_shadows(sun *self, const scene_instances *list, const scene *shown,
                            const geometry *shapes, peeler *map, opr_error *err);

#endif
