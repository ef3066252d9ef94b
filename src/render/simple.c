#include "render/simple.h"

#include "base/common.h"
#include "core/footprint.h"
#include "render/lamps.h"

static const char *unsupported_in_instance(const opr_instance *instance)
{
    const opr_transfer_params *transfer = opr_transfer_describe(instance->transfer);
    const opr_matrix model = opr_model_of(instance);
    return transfer->mode == OPR_MODE_ISO               ? "isosurfaces"
           : transfer->mode != OPR_MODE_COMPOSITE       ? "projections"
           : transfer->lighting == OPR_LIGHTING_SHADOWS ? "shadows"
           : transfer->sampling == OPR_SAMPLING_CUBIC   ? "cubic sampling"
           : transfer->logarithmic                      ? "logarithmic transfer functions"
           : instance->channel == OPR_CHANNEL_RGB       ? "RGB volumes"
           : instance->labels                           ? "label maps"
           : instance->crop                             ? "crop boxes"
           : instance->clip_plane_count                 ? "clip planes"
           : !opr_matrix_keeps_angles(&model)           ? "unevenly scaled volumes"
                                                        : NULL;
}

opr_status opr_check_simple(const opr_scene *scene, const opr_target *target, const opr_plan *plan,
                            opr_error *err)
{
    const char *feature = scene->instance_count > 1 ? "several volumes or channels"
                          : plan->reason            ? "volumes that are paged"
                          : target->layers.count    ? "translucent meshes"
                          : opr_has_lamps(scene)    ? "the host's lights"
                          : scene->instance_count   ? unsupported_in_instance(scene->instances)
                                                    : NULL;
    if (feature)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the simple integrator does not draw %s; use the fast one", feature);
    return OPR_OK;
}
