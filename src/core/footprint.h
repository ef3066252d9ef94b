// The part of a picture that volumes can cover. Nothing needs marching, copying or drawing beyond.
// It is inline, since the renderer and the OpenGL library both need it.
#ifndef OPR_CORE_FOOTPRINT_H
#define OPR_CORE_FOOTPRINT_H

#include "base/common.h"
#include "base/matrix.h"

#include <opalray/render.h>

// In pixels.
typedef struct opr_rectangle {
    int x, y, width, height;
} opr_rectangle;

// A caller's array has the stride of the header that it was compiled with.
static inline opr_status opr_instance_at(const opr_scene *scene, size_t index, opr_instance *out,
                                         opr_error *err)
{
    size_t stride = 0;
    OPR_TRY(opr_struct_size(scene->instances, "opr_instance", &stride, err));
    return OPR_STRUCT_IN(opr_instance, out, (const char *)scene->instances + index * stride, err);
}

static inline opr_matrix opr_model_of(const opr_instance *instance)
{
    opr_matrix model = OPR_IDENTITY;
    for (int i = 0; i < 16 && instance->model; i++)
        model.m[i] = i % 4 < 3 ? instance->model[i] : model.m[i];
    return model;
}

// The box around some points on the screen.
typedef struct opr_outline {
    double low[2], high[2];
    bool is_ahead, is_behind; // any of them, of the eye
} opr_outline;

static inline opr_outline opr_no_outline(void)
{
    return (opr_outline){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}, false, false};
}

static inline void opr_outline_add(opr_outline *self, const opr_scene *scene, const double world[4])
{
    const opr_matrix view = opr_matrix_of_floats(scene->view);
    const opr_matrix projection = opr_matrix_of_floats(scene->projection);
    double in_eye[4], point[4];
    const double *origin = scene->view_origin_mm, w = world[3];
    opr_matrix_apply(
        &view,
        (double[]){world[0] - w * origin[0], world[1] - w * origin[1], world[2] - w * origin[2], w},
        in_eye);
    opr_matrix_apply(&projection, in_eye, point);
    self->is_ahead |= !(point[3] <= 0);
    self->is_behind |= !(point[3] > 0);
    for (int axis = 0; axis < 2; axis++) {
        self->low[axis] = fmin(self->low[axis], point[axis] / point[3]);
        self->high[axis] = fmax(self->high[axis], point[axis] / point[3]);
    }
}

// With `margin` pixels to spare on each side. Of what reaches behind the eye, projection says
// nothing.
static inline opr_rectangle opr_outline_pixels(const opr_outline *self, int width, int height,
                                               bool top_row_first, double margin)
{
    if (self->is_behind)
        return self->is_ahead ? (opr_rectangle){0, 0, width, height} : (opr_rectangle){0};
    const double low_y = top_row_first ? -self->high[1] : self->low[1];
    const double high_y = top_row_first ? -self->low[1] : self->high[1];
    const double left = fmax(floor((1 + self->low[0]) / 2 * width - margin), 0);
    const double right = fmin(ceil((1 + self->high[0]) / 2 * width + margin), width);
    const double bottom = fmax(floor((1 + low_y) / 2 * height - margin), 0);
    const double top = fmin(ceil((1 + high_y) / 2 * height + margin), height);
    if (!(left < right && bottom < top))
        return (opr_rectangle){0};
    return (opr_rectangle){(int)left, (int)bottom, (int)(right - left), (int)(top - bottom)};
}

// The scene's instances need not have been checked.
static inline opr_rectangle opr_footprint(const opr_scene *scene, int width, int height,
                                          bool top_row_first, double margin)
{
    const opr_rectangle whole = {0, 0, width, height};
    if (scene->display != OPR_DISPLAY_PICTURE || !scene->instance_count ||
        scene->instance_count > OPR_MAX_INSTANCES)
        return whole;
    opr_outline outline = opr_no_outline();
    for (size_t corner = 0; corner < 8 * scene->instance_count; corner++) {
        opr_instance instance;
        if (opr_instance_at(scene, corner / 8, &instance, NULL) != OPR_OK || !instance.volume)
            return whole;
        const opr_volume_params *header = opr_volume_header(instance.volume);
        const opr_matrix to_world =
            opr_matrix_multiply(opr_model_of(&instance), opr_matrix_of(header->index_to_lps));
        double index[4] = {0, 0, 0, 1}, point[4];
        for (int axis = 0; axis < 3; axis++)
            index[axis] = (double)(corner >> axis & 1) * (double)header->size[axis] - 0.5;
        opr_matrix_apply(&to_world, index, point);
        opr_outline_add(&outline, scene, point);
    }
    return outline.is_behind ? whole
                             : opr_outline_pixels(&outline, width, height, top_row_first, margin);
}

#endif
