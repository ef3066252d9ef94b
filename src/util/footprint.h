// The part of a picture that volumes can cover. Nothing needs marching, copying or drawing beyond.
#ifndef OPR_UTIL_FOOTPRINT_H
#define OPR_UTIL_FOOTPRINT_H

#include "util/common.h"

#include <math.h>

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

// One of the eight corners of a volume, in clip coordinates.
static inline void opr_project_corner(const opr_scene *scene, const opr_volume *volume, int corner,
                                      double point[4])
{
    const opr_volume_params *header = opr_volume_header(volume);
    const double *to_world = header->index_to_lps;
    for (int row = 0; row < 4; row++) {
        point[row] = to_world[12 + row];
        for (int axis = 0; axis < 3; axis++)
            point[row] += to_world[4 * axis + row] *
                          ((corner >> axis & 1) * (double)header->size[axis] - 0.5);
    }
    for (int stage = 0; stage < 2; stage++) {
        const float *m = stage == 0 ? scene->view : scene->projection;
        const double v[4] = {point[0], point[1], point[2], point[3]};
        for (int row = 0; row < 4; row++)
            point[row] = m[row] * v[0] + m[4 + row] * v[1] + m[8 + row] * v[2] + m[12 + row] * v[3];
    }
}

// With `margin` pixels to spare on each side. The scene's instances need not have been checked.
static inline opr_rectangle opr_footprint(const opr_scene *scene, int width, int height,
                                          bool top_row_first, double margin)
{
    const opr_rectangle whole = {0, 0, width, height};
    if (scene->display != OPR_DISPLAY_PICTURE || !scene->instance_count ||
        scene->instance_count > OPR_MAX_INSTANCES)
        return whole;
    double left = INFINITY, right = -INFINITY, bottom = INFINITY, top = -INFINITY;
    for (size_t corner = 0; corner < 8 * scene->instance_count; corner++) {
        opr_instance instance;
        if (opr_instance_at(scene, corner / 8, &instance, NULL) != OPR_OK || !instance.volume)
            return whole;
        double clip[4];
        opr_project_corner(scene, instance.volume, (int)(corner % 8), clip);
        if (!(clip[3] > 0)) // behind the eye, where projection says nothing
            return whole;
        const double x = (1 + clip[0] / clip[3]) / 2 * width;
        const double y = (1 + (top_row_first ? -clip[1] : clip[1]) / clip[3]) / 2 * height;
        left = fmin(left, fmax(floor(x - margin), 0));
        right = fmax(right, fmin(ceil(x + margin), width));
        bottom = fmin(bottom, fmax(floor(y - margin), 0));
        top = fmax(top, fmin(ceil(y + margin), height));
    }
    if (!(left < right && bottom < top))
        return (opr_rectangle){0};
    return (opr_rectangle){(int)left, (int)bottom, (int)(right - left), (int)(top - bottom)};
}

#endif
