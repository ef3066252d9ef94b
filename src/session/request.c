#include "session/request.h"

void diagnostic_range(const draw_request *request, double range[2])
{
    range[0] = 0;
    range[1] = 1;
    if (request->view->display == OPR_DISPLAY_DEPTH) {
        camera_distance_range(request->eye, document_bounds(request->doc), range);
        return;
    }
    // What a plain march along the longest side would take.
    for (int i = 0; i < request->doc->volume_count; i++) {
        const int64_t *size = opr_volume_header(request->doc->volumes[i].volume)->size;
        for (int axis = 0; axis < 3; axis++)
            range[1] = fmax(range[1], (double)size[axis] / view_step_voxels(request->view));
    }
}

bool may_be_paged(const document *doc)
{
    bool may = doc->context.memory_budget > 0;
    for (int i = 0; i < doc->volume_count; i++)
        may |= opr_volume_header(doc->volumes[i].volume)->streamed;
    return may;
}

// Towards the light: where `fixed` points, or else above the eye and to its left.
static void shadow_direction(const camera *eye, const double fixed[3], double out[3])
{
    const bool is_fixed = fixed[0] != 0 || fixed[1] != 0 || fixed[2] != 0;
    for (int i = 0; i < 3; i++)
        out[i] = is_fixed ? fixed[i] : -0.5 * eye->right[i] + 0.6 * eye->up[i] + 0.6 * eye->back[i];
}

opr_scene scene_of_request(const draw_request *request, const instance_list *list)
{
    const view_settings *view = request->view;
    opr_scene *volumes =
        opr_scene(.instances = list->count ? list->instances : NULL, .instance_count = list->count,
                  .step_voxels = view->step_voxels, .refinement = view_refinement(view),
                  .disable_jitter = view->jitter == TOGGLE_OFF, .plain_steps = view->plain_steps,
                  .disable_skipping = view->skipping == TOGGLE_OFF,
                  .count_samples = request->count_samples, .display = view->display,
                  .cancel = request->cancel, .cancel_user = request->cancel_user,
                  .preview = request->preview);
    shadow_direction(request->eye, view->light, volumes->light_direction);
    diagnostic_range(request, volumes->display_range);
    return *volumes;
}

static void narrow_to_tile(const draw_request *request, mat4 projection)
{
    const int size[2] = {request->width, request->height};
    for (int row = 0; row < 2; row++) {
        const double gain = (double)request->whole[row] / size[row];
        const double shift = gain - 1 - 2.0 * request->corner[row] / size[row];
        for (int column = 0; column < 4; column++)
            projection[column][row] =
                (float)(gain * projection[column][row] + shift * projection[column][3]);
    }
}

void request_matrices(const draw_request *request, double near_z, double far_z, double origin[3],
                      mat4 view, mat4 projection)
{
    const int *whole =
        request->whole[0] ? request->whole : (int[]){request->width, request->height};
    camera_matrices(request->eye, document_bounds(request->doc), (double)whole[0] / whole[1],
                    near_z, far_z, origin, view, projection);
    if (request->whole[0])
        narrow_to_tile(request, projection);
}
