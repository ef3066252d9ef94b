// A ray through a point of the screen, and the maps between window depth and distance along it.
//
// A ray's parameter t counts steps. Its origin does not depend on the volumes, so neither do the
// places of its samples: see volume/path.h.
#ifndef OPR_KERNELS_CAMERA_RAY_H
#define OPR_KERNELS_CAMERA_RAY_H

#include "kernels/vector.h"

typedef struct opr_ray {
    opr_vec3 origin, direction; // in scene space; the direction has length 1
    float x, y;                 // on the screen
    float steps_per_height;
    float t_near; // at the near plane
} opr_ray;

OPR_KERNEL float opr_linear_at(opr_linear f, float x, float y)
{
    return f.centre + f.per_x * x + f.per_y * y;
}

OPR_KERNEL opr_vec3 opr_linear3_at(const opr_linear f[3], float x, float y)
{
    return opr_vec(opr_linear_at(f[0], x, y), opr_linear_at(f[1], x, y), opr_linear_at(f[2], x, y));
}

// Under any projection, the unprojected point is linear in window depth while it is homogeneous. So
// it is a blend of the ray's points on the near and far planes, with these two weights. Unlike the
// usual formula with its (far - near) terms, the blend has no cancellation, and it keeps all the
// precision of reversed Z.
OPR_KERNEL float opr_t_between_planes(const opr_camera *camera, const opr_ray *ray, float near,
                                      float far)
{
    const float height = opr_linear_at(camera->near_height, ray->x, ray->y) * near +
                         opr_linear_at(camera->far_height, ray->x, ray->y) * far;
    const float w = opr_linear_at(camera->near_w, ray->x, ray->y) * near +
                    opr_linear_at(camera->far_w, ray->x, ray->y) * far;
    return w > 0 ? height / w * ray->steps_per_height : FLT_MAX;
}

OPR_KERNEL float opr_t_at_depth(const opr_camera *camera, const opr_ray *ray, float depth)
{
    if (camera->log_range > 0) {
        const float w = exp2f(opr_saturate(depth) * camera->log_range) - 1;
        return (camera->eye_height + w * camera->height_per_w) * ray->steps_per_height;
    }
    const float sign = camera->far_depth > camera->near_depth ? 1.0F : -1.0F;
    return opr_t_between_planes(camera, ray, opr_max((camera->far_depth - depth) * sign, 0),
                                opr_max((depth - camera->near_depth) * sign, 0));
}

// The inverse of opr_t_at_depth().
OPR_KERNEL float opr_depth_at_t(const opr_camera *camera, const opr_ray *ray, float t)
{
    const float height = t / ray->steps_per_height;
    if (camera->log_range > 0)
        return log2f(1 + (height - camera->eye_height) / camera->height_per_w) / camera->log_range;
    const float far = height * opr_linear_at(camera->near_w, ray->x, ray->y) -
                      opr_linear_at(camera->near_height, ray->x, ray->y);
    const float near = opr_linear_at(camera->far_height, ray->x, ray->y) -
                       height * opr_linear_at(camera->far_w, ray->x, ray->y);
    return camera->far_depth + (camera->near_depth - camera->far_depth) * near / (near + far);
}

OPR_KERNEL opr_ray opr_ray_through(const opr_camera *camera, float x, float y)
{
    const opr_vec3 direction = opr_linear3_at(camera->direction, x, y);
    opr_ray ray;
    ray.x = x;
    ray.y = y;
    ray.steps_per_height = sqrtf(opr_dot(direction, direction));
    ray.origin = opr_linear3_at(camera->origin, x, y);
    ray.direction = opr_scaled(direction, 1 / ray.steps_per_height);
    ray.t_near = opr_t_between_planes(camera, &ray, 1, 0);
    return ray;
}

#endif
