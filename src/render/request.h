// Copies a caller's scene and target, fills in their defaults, and checks them.
#ifndef OPR_RENDER_REQUEST_H
#define OPR_RENDER_REQUEST_H

#include <opalray/opalray.h>

#define OPR_END_OPACITY (1 - 1 / 255.0)

// `instance` is left alone if the scene has none.
opr_status opr_resolve_scene(const opr_scene *given, opr_scene *scene, opr_instance *instance,
                             opr_error *err);
opr_status opr_resolve_target(const opr_target *given, opr_target *target, opr_error *err);

#endif
