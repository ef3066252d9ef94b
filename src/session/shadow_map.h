// The directional light that casts shadows, and the meshes as it sees them.
#ifndef SESSION_SHADOW_MAP_H
#define SESSION_SHADOW_MAP_H

#include "document/instances.h"
#include "session/peeler.h"

typedef struct shadow_light {
    double direction[3]; // towards it
    mat4 to_map;         // from the world
} shadow_light;

// Where `fixed` points, or else above the eye and to its left.
shadow_light shadow_light_for(const camera *eye, const double fixed[3]);

// Leaves the shadow map in `map`, which has no layers if nothing casts or takes a shadow. Clip z
// must run from -1 to 1.
opr_status shadow_map_draw(shadow_light *self, const instance_list *list, const document *doc,
                           const geometry *shapes, peeler *map, opr_error *err);

#endif
