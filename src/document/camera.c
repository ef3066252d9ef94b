#include "document/camera.h"

#include "base/common.h"

// Turns two perpendicular axes in their plane, `a` towards `b`.
static void turn(double a[3], double b[3], double angle)
{
    for (int i = 0; i < 3; i++) {
        const double turned = a[i] * cos(angle) + b[i] * sin(angle);
        b[i] = b[i] * cos(angle) - a[i] * sin(angle);
        a[i] = turned;
    }
}

static double radius_of(bounds box)
{
    const double radius = distance_between(box.high, box.low) / 2;
    return radius > 0 ? radius : 1;
}

static void eye_to_centre(const camera *self, bounds box, double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = (box.low[i] + box.high[i]) / 2 - self->target[i] - self->back[i] * self->distance;
}

double camera_view_height(const camera *self)
{
    return self->ortho_height > 0 ? self->ortho_height : 2 * self->distance * tan(self->fov / 2);
}

// False if `up` lies along the line of sight.
static bool set_axes(camera *self, const double back[3], const double up[3])
{
    memcpy(self->pole, up, sizeof self->pole);
    normalize(self->pole);
    memcpy(self->back, back, sizeof self->back);
    normalize(self->back);
    cross(up, self->back, self->right);
    const bool square = normalize(self->right) > 1e-6 * sqrt(dot(up, up));
    cross(self->back, self->right, self->up);
    return square;
}

void camera_look_from(camera *self, const double back[3], const double up[3])
{
    set_axes(self, back, up);
}

// The distance at which every corner of the box is just in view.
static double fitting_distance(const camera *self, bounds box, double aspect)
{
    const double slope = tan(self->fov / 2) / 1.04;
    double distance = radius_of(box);
    for (int corner = 0; corner < 8; corner++) {
        double p[3];
        for (int i = 0; i < 3; i++)
            p[i] = (corner >> i & 1 ? box.high[i] : box.low[i]) - self->target[i];
        const double reach = fmax(fabs(dot(p, self->up)), fabs(dot(p, self->right)) / aspect);
        distance = fmax(distance, dot(p, self->back) + reach / slope);
    }
    return distance;
}

// Turns the eye to those that are given. The front is towards -y, or if that is up, the side from
// which pictures are seen. Straight above or below, the camera's up is what it would have there.
static void apply_angles(camera *self, const camera_settings *given)
{
    const double degree = GLM_PI / 180, *pole = self->pole;
    double front[3] = {0, -1, 0}, side[3], level[3], back[3], up[3];
    if (fabs(pole[1]) > 0.9)
        memcpy(front, (double[]){0, 0, copysign(1, pole[1])}, sizeof front);
    cross(pole, front, side);
    normalize(side);
    cross(side, pole, front);
    const double azimuth = given->azimuth.is_set
                               ? given->azimuth.value * degree
                               : atan2(dot(self->back, side), dot(self->back, front));
    const double elevation = given->elevation.is_set ? given->elevation.value * degree
                                                     : asin(clamp(dot(self->back, pole), -1, 1));
    for (int i = 0; i < 3; i++) {
        level[i] = front[i] * cos(azimuth) + side[i] * sin(azimuth);
        back[i] = level[i] * cos(elevation) + pole[i] * sin(elevation);
        up[i] = pole[i] * cos(elevation) - level[i] * sin(elevation);
    }
    memcpy(self->back, back, sizeof back);
    memcpy(self->up, up, sizeof up);
    cross(up, back, self->right);
}

opr_status camera_init(camera *self, const camera_settings *given, bounds box, opr_orientation axes,
                       double aspect, opr_error *err)
{
    *self = (camera){
        .fov = (given->fov_degrees > 0 ? given->fov_degrees : 30) * GLM_PI / 180,
        .ortho_height = given->ortho_height,
        .near = given->near,
        .far = given->far,
    };
    // From the patient's front and left; more from above if the scene is a flat stack.
    const double width = fmin(box.high[0] - box.low[0], box.high[1] - box.low[1]);
    double back[3] = {0.6, -1, box.high[2] - box.low[2] < width / 2 ? 1.1 : 0.3};
    const bool has_eye = given->eye.is_set, has_up = given->up.is_set;
    // A stack of pictures as Fiji shows it, turned just enough to have depth.
    const bool faces_pictures = axes == OPR_ORIENTATION_PICTURES && !has_eye && !has_up;
    if (faces_pictures)
        memcpy(back, (double[]){0.15, -0.12, -1}, sizeof back);
    for (int i = 0; i < 3; i++) {
        self->target[i] =
            given->target.is_set ? given->target.value[i] : (box.low[i] + box.high[i]) / 2;
        back[i] = has_eye ? given->eye.value[i] - self->target[i] : back[i];
    }
    self->distance = sqrt(dot(back, back));
    if (self->distance == 0)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the eye is at the target; give a `target` to look towards");
    if (has_up && !set_axes(self, back, given->up.value))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "`up` is zero or lies along the line of sight; choose one across it");
    if (!has_up &&
        !set_axes(self, back, faces_pictures ? (double[]){0, -1, 0} : (double[]){0, 0, 1}))
        set_axes(self, back, (double[]){0, 1, 0});
    if (given->azimuth.is_set || given->elevation.is_set)
        apply_angles(self, given);
    if (!has_eye)
        self->distance = fitting_distance(self, box, aspect);
    return OPR_OK;
}

camera_settings camera_describe(const camera *self)
{
    // The pole is the better up, as long as it gives the same picture.
    const bool is_level =
        fabs(dot(self->pole, self->right)) < 1e-12 && dot(self->pole, self->up) > 1e-3;
    camera_settings described = {.fov_degrees = round(self->fov * 180 / GLM_PI * 1e9) / 1e9,
                                 .ortho_height = self->ortho_height,
                                 .eye.is_set = true,
                                 .target.is_set = true,
                                 .up.is_set = true,
                                 .near = self->near,
                                 .far = self->far};
    for (int i = 0; i < 3; i++) {
        described.target.value[i] = self->target[i];
        described.eye.value[i] = self->target[i] + self->back[i] * self->distance;
        described.up.value[i] = is_level ? self->pole[i] : self->up[i];
    }
    return described;
}

// With one pole for both, it goes around that and stays level. Otherwise it takes the shortest
// turn.
camera camera_between(const camera *a, const camera *b, double t)
{
    camera self = *a;
    self.distance = a->distance * pow(b->distance / a->distance, t);
    self.ortho_height = a->ortho_height * self.distance / a->distance;
    for (int i = 0; i < 3; i++)
        self.target[i] += t * (b->target[i] - a->target[i]);
    double axis[3];
    if (dot(a->pole, b->pole) > 1 - 1e-9) {
        cross(a->right, b->right, axis);
        const double from = atan2(dot(a->back, a->pole), dot(a->up, a->pole));
        const double to = atan2(dot(b->back, b->pole), dot(b->up, b->pole));
        rotate(self.back, a->right, t * (from - to));
        rotate(self.back, a->pole, t * atan2(dot(axis, a->pole), dot(a->right, b->right)));
        set_axes(&self, (double[]){self.back[0], self.back[1], self.back[2]}, a->pole);
        return self;
    }
    const double *const axes[2][3] = {{a->right, a->up, a->back}, {b->right, b->up, b->back}};
    versor ends[2];
    mat3 m;
    for (int end = 0; end < 2; end++) {
        for (int i = 0; i < 9; i++)
            m[i / 3][i % 3] = (float)axes[end][i / 3][i % 3];
        glm_mat3_quat(m, ends[end]);
    }
    if (glm_quat_dot(ends[0], ends[1]) < 0)
        glm_vec4_negate(ends[1]);
    glm_quat_nlerp(ends[0], ends[1], (float)t, ends[0]);
    glm_quat_mat3(ends[0], m);
    set_axes(&self, (double[]){m[2][0], m[2][1], m[2][2]}, (double[]){m[1][0], m[1][1], m[1][2]});
    return self;
}

void camera_orbit(camera *self, double rightwards, double upwards)
{
    turn(self->right, self->back, rightwards);
    turn(self->up, self->back, upwards);
}

void camera_spin(camera *self, double angle)
{
    rotate(self->right, self->pole, -angle);
    rotate(self->up, self->pole, -angle);
    rotate(self->back, self->pole, -angle);
}

void camera_roll(camera *self, double clockwise)
{
    turn(self->right, self->up, clockwise);
}

void camera_pan(camera *self, double rightwards, double upwards)
{
    const double height = camera_view_height(self);
    for (int i = 0; i < 3; i++)
        self->target[i] -= (self->right[i] * rightwards + self->up[i] * upwards) * height;
}

void camera_zoom(camera *self, double factor, bounds box)
{
    double *size = self->ortho_height > 0 ? &self->ortho_height : &self->distance;
    *size = fmin(fmax(*size / factor, radius_of(box) * 1e-3), radius_of(box) * 1e3);
}

void camera_centre_on(camera *self, const double point[3])
{
    double offset[3];
    advance(point, self->target, -1, offset);
    if (self->ortho_height == 0)
        self->distance = fmax(self->distance - dot(offset, self->back), self->distance * 1e-3);
    memcpy(self->target, point, sizeof self->target);
}

bool camera_project(const camera *self, const double point[3], double out[2])
{
    double offset[3];
    advance(point, self->target, -1, offset);
    const double nearness =
        self->ortho_height > 0 ? 1 : 1 - dot(offset, self->back) / self->distance;
    out[0] = dot(offset, self->right) / (camera_view_height(self) * nearness);
    out[1] = dot(offset, self->up) / (camera_view_height(self) * nearness);
    return nearness > 1e-6;
}

void camera_ray(const camera *self, const double place[2], double origin[3], double direction[3])
{
    double through[3];
    advance(self->target, self->right, place[0] * camera_view_height(self), through);
    advance(through, self->up, place[1] * camera_view_height(self), through);
    advance(self->ortho_height > 0 ? through : self->target, self->back, self->distance, origin);
    advance(through, origin, -1, direction);
    normalize(direction);
}

void camera_toggle_projection(camera *self)
{
    if (self->ortho_height > 0) {
        self->distance = self->ortho_height / 2 / tan(self->fov / 2);
        self->ortho_height = 0;
        self->near.is_set &= self->near.value > 0;
    } else {
        self->ortho_height = camera_view_height(self);
    }
}

void camera_distance_range(const camera *self, bounds box, double range[2])
{
    double offset[3];
    eye_to_centre(self, box, offset);
    const double centre =
        self->ortho_height > 0 ? -dot(offset, self->back) : sqrt(dot(offset, offset));
    range[0] = fmax(centre - radius_of(box), 0);
    range[1] = fmax(centre, 0) + radius_of(box);
}

// The planes hug the scene, which gives the depth buffer its best precision.
static void find_planes(const camera *self, bounds box, double *near, double *far)
{
    double offset[3];
    eye_to_centre(self, box, offset);
    const double centre = -dot(offset, self->back);
    const double reach = radius_of(box) * 1.01 + fabs(centre) * 1e-5;
    *far = !self->far.is_set ? fmax(centre, 0) + reach : self->far.value;
    const double nearest = self->ortho_height > 0 ? 0 : fmin(reach, *far) * 5e-4;
    *near = !self->near.is_set ? fmax(centre - reach, nearest) : self->near.value;
    if (*near >= *far && !self->far.is_set)
        *far = 2 * *near;
    else if (*near >= *far)
        *near = *far / 2;
}

void camera_matrices(const camera *self, bounds box, double aspect, double near_z, double far_z,
                     double origin[3], mat4 view, mat4 projection)
{
    double target[3];
    bounds_centre(box, origin);
    if (!(length_of(origin) > 100 * radius_of(box)))
        origin[0] = origin[1] = origin[2] = 0;
    advance(self->target, origin, -1, target);
    const double *axes[3] = {self->right, self->up, self->back};
    glm_mat4_identity(view);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            view[column][row] = (float)axes[row][column];
        view[3][row] = (float)(-dot(axes[row], target) - (row == 2 ? self->distance : 0));
    }
    double near = 0, far = 0;
    find_planes(self, box, &near, &far);
    const float top = (float)(self->ortho_height / 2), right = top * (float)aspect;
    // In perspective, depth is linear in the reciprocal of distance.
    if (self->ortho_height > 0) {
        glm_ortho(-right, right, -top, top, (float)near, (float)far, projection);
        projection[2][2] = (float)((near_z - far_z) / (far - near));
        projection[3][2] = (float)((near_z * far - far_z * near) / (far - near));
    } else {
        glm_perspective((float)self->fov, (float)aspect, (float)near, (float)far, projection);
        projection[2][2] = (float)((near_z * near - far_z * far) / (far - near));
        projection[3][2] = (float)((near_z - far_z) * near * far / (far - near));
    }
}
