// Copies a caller's scene and target, fills in their defaults, and checks them.
#ifndef OPR_RENDER_REQUEST_H
#define OPR_RENDER_REQUEST_H

#include <opalray/opalray.h>

#define OPR_END_OPACITY (1 - 1 / 255.0)

// The scene points to the instances, and those to their labels.
typedef struct opr_request {
    opr_scene scene;
    opr_instance instances[OPR_MAX_INSTANCES];
    opr_label_map labels[OPR_MAX_INSTANCES];
} opr_request;

// In place. The instance then points to `labels`, if it has any.
opr_status opr_resolve_instance(opr_instance *instance, opr_label_map *labels, opr_error *err);
opr_status opr_resolve_scene(const opr_scene *given, opr_request *request, opr_error *err);
opr_status opr_resolve_target(const opr_target *given, opr_target *target, opr_error *err);

#endif
