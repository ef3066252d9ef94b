// The shadows that meshes and volumes cast on each other, by one directional light.
#ifndef SESSION_SHADOW_MAP_H
#define SESSION_SHADOW_MAP_H

#include "document/instances.h"
#include "session/peeler.h"

typedef struct shadow_map {
    peeler meshes; // as the light sees them: the opaque ones, and then the translucent
    cast_shadows cast;
    bool is_drawn; // for the frame at hand
} shadow_map;

// `volumes` is the frame's scene but for its camera, and `params` says how to draw that. The map
// has no layers afterwards if nothing casts or takes a shadow. Clip z must run from -1 to 1.
opr_status shadow_map_draw(shadow_map *self, opr_gl *gl, const opr_scene *volumes,
                           const opr_gl_draw_params *params, const document *doc,
                           const geometry *shapes, opr_error *err);
void shadow_map_release(shadow_map *self);

#endif
