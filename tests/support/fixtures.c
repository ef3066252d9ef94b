#include "support/fixtures.h"

#include "base/matrix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

opr_backend backend;

void choose_backend(int argc, char **argv)
{
    backend = argc > 1 && strcmp(argv[1], "cuda") == 0 ? OPR_BACKEND_CUDA : OPR_BACKEND_CPU;
    opr_renderer *renderer = NULL;
    if (opr_renderer_create(opr_renderer_params(.backend = backend), &renderer, &err) != OPR_OK) {
        printf("skipped: %s\n", err.message);
        exit(EXIT_SKIPPED);
    }
    opr_renderer_destroy(&renderer);
}

const opr_scene *scene_of(setup *s)
{
    s->instance.struct_size = sizeof s->instance;
    s->instance.volume = s->volume;
    s->instance.transfer = s->transfer;
    s->scene.struct_size = sizeof s->scene;
    s->scene.instances = s->volume ? &s->instance : NULL;
    s->scene.instance_count = s->volume != NULL;
    s->scene.view = s->view[0];
    s->scene.projection = s->projection[0];
    return &s->scene;
}

void release_setup(setup *s)
{
    opr_volume_destroy(&s->volume);
    opr_transfer_destroy(&s->transfer);
}

opr_volume *make_volume(opr_type type, const int size[3], const double spacing[3],
                        double (*value)(const double p[3]))
{
    const size_t count = (size_t)size[0] * size[1] * size[2];
    void *voxels = malloc(count * opr_type_size(type));
    require(voxels);
    opr_volume_params *params = opr_volume_params(.size = {size[0], size[1], size[2]}, .type = type,
                                                  .voxels = voxels, .index_to_lps[15] = 1);
    for (int axis = 0; axis < 3; axis++) {
        params->index_to_lps[5 * axis] = spacing[axis];
        params->index_to_lps[12 + axis] = -spacing[axis] * (size[axis] - 1) / 2;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t index[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
        double p[3];
        for (int axis = 0; axis < 3; axis++)
            p[axis] = params->index_to_lps[12 + axis] + spacing[axis] * index[axis];
        const double v = value(p);
        if (type == OPR_U8)
            ((uint8_t *)voxels)[i] = lround(v);
        else if (type == OPR_I16 || type == OPR_U16)
            ((uint16_t *)voxels)[i] = lround(v);
        else if (type == OPR_I32)
            ((int32_t *)voxels)[i] = lround(v);
        else if (type == OPR_F32)
            ((float *)voxels)[i] = v;
        else
            ((double *)voxels)[i] = v;
    }
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(params, &volume, &err));
    free(voxels);
    return volume;
}

double fog_alpha(double length)
{
    return 1 - exp(-length);
}

opr_transfer *fog_transfer(double unit)
{
    opr_transfer *transfer = NULL;
    assert_ok(
        opr_transfer_create(opr_transfer_params(.opacity = &(opr_opacity_point){0, fog_alpha(1)},
                                                .opacity_count = 1, .opacity_unit_mm = unit),
                            &transfer, &err));
    return transfer;
}

static double one(const double p[3])
{
    return 1;
}

void make_fog(setup *s, double x, double y, double z)
{
    *s = (setup){.volume =
                     make_volume(OPR_U8, (int[]){4, 4, 4}, (double[]){x / 4, y / 4, z / 4}, one),
                 .transfer = fog_transfer(1)};
}

void look_at(setup *s, vec3 eye, vec3 target, vec3 up)
{
    glm_lookat(eye, target, up, s->view);
}

void make_slab(setup *s)
{
    make_fog(s, 4, 4, 1);
    look_at(s, (vec3){0, 0, 3}, GLM_VEC3_ZERO, GLM_YUP);
    glm_ortho(-1, 1, -1, 1, 1, 5, s->projection);
}

void make_graded_slab(setup *s, opr_type type, double (*value)(const double p[3]))
{
    static const opr_opacity_point opacity[] = {{0, 0}, {100, 1}};
    make_slab(s);
    opr_volume_destroy(&s->volume);
    s->volume = make_volume(type, (int[]){8, 8, 10}, (double[]){0.5, 0.5, 0.1}, value);
    RESTYLE(s, p.opacity = opacity, p.opacity_count = COUNT(opacity));
}

opr_transfer *ramp_transfer(double low, double high, double top, opr_transfer_params style)
{
    const opr_opacity_point opacity[] = {{low, 0}, {high, top}};
    const opr_color_point color[] = {{low, {0.9, 0.3, 0.2}}, {high, {1, 1, 1}}};
    style.struct_size = sizeof style;
    style.opacity = opacity;
    style.color = color;
    style.opacity_count = style.color_count = 2;
    opr_transfer *transfer = NULL;
    assert_ok(opr_transfer_create(&style, &transfer, &err));
    return transfer;
}

static double blobs(const double p[3])
{
    static const double centres[3][4] = {
        {-0.4, -0.3, 0.1, 0.5}, {0.5, 0.4, -0.3, 0.35}, {0.1, 0.6, 0.8, 0.4}};
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        const double *c = centres[i];
        sum += fmax(1 - hypot(hypot(p[0] - c[0], p[1] - c[1]), p[2] - c[2]) / c[3], 0);
    }
    return round(250 * fmin(sum, 1));
}

void make_blobs(setup *s, opr_type type)
{
    *s = (setup){.volume = make_volume(type, (int[]){45, 50, 38},
                                       (double[]){2 / 45.0, 0.04, 2 / 38.0}, blobs),
                 .transfer = ramp_transfer(20, 200, 0.5,
                                           (opr_transfer_params){.opacity_unit_mm = 0.05,
                                                                 .lighting = OPR_LIGHTING_PHONG})};
    look_at(s, (vec3){1.3F, -1, 3.4F}, GLM_VEC3_ZERO, GLM_YUP);
    glm_perspective(glm_rad(36), 1, 1, 8, s->projection);
}

static opr_matrix to_clip(const setup *s)
{
    return opr_matrix_multiply(opr_matrix_of_floats((const float *)s->projection),
                               opr_matrix_of_floats((const float *)s->view));
}

ray ray_of(const setup *s, int x, int y, int width, int height)
{
    double near[4], further[4];
    opr_matrix back;
    require(opr_matrix_invert(to_clip(s), &back));
    const double u = (2.0 * x + 1) / width - 1, v = (2.0 * y + 1) / height - 1;
    opr_matrix_apply(&back, (double[]){u, v, -1, 1}, near);
    opr_matrix_apply(&back, (double[]){u, v, 0.9, 1}, further);
    ray r;
    double length = 0;
    for (int i = 0; i < 3; i++) {
        r.origin[i] = near[i] / near[3];
        r.direction[i] = further[i] / further[3] - r.origin[i];
        length = hypot(length, r.direction[i]);
    }
    for (int i = 0; i < 3; i++)
        r.direction[i] /= length;
    return r;
}

double length_in_box(ray r, const double half[3], double limit)
{
    double enter = 0, leave = limit;
    for (int i = 0; i < 3; i++) {
        const double a = (-half[i] - r.origin[i]) / r.direction[i];
        const double b = (half[i] - r.origin[i]) / r.direction[i];
        enter = fmax(enter, fmin(a, b));
        leave = fmin(leave, fmax(a, b));
    }
    return fmax(leave - enter, 0);
}

double distance_to_plane(ray r, const double normal[3], double offset)
{
    double speed = 0;
    for (int i = 0; i < 3; i++) {
        offset -= normal[i] * r.origin[i];
        speed += normal[i] * r.direction[i];
    }
    return offset / speed;
}

double depth_at(const setup *s, ray r, double distance)
{
    const opr_matrix forward = to_clip(s);
    double point[4] = {0, 0, 0, 1}, clip[4];
    for (int i = 0; i < 3; i++)
        point[i] = r.origin[i] + distance * r.direction[i];
    opr_matrix_apply(&forward, point, clip);
    return clip[2] / clip[3] / 2 + 0.5;
}
