#include "bench/scenes.h"

#include "base/common.h"
#include "base/memory.h"
#include "core/grid.h"
#include "render/fingerprint.h"

#include <cglm/cglm.h>
#include <stdlib.h>

const bench_scan bench_scans[BENCH_SCANS] = {
    {"stent", "cta_stent.nrrd", .function = {2, {{250, 0}, {800, 0.5}}}},
    {"skull", "ct_skull_phantom.nrrd", .function = {2, {{150, 0}, {600, 0.5}}}},
    {"head", "mri_head.nii.gz", .function = {2, {{30, 0}, {150, 0.04}}}},
    {"heptane", "sim_heptane.mha", .function = {2, {{5, 0}, {250, 0.02}}}},
};

// clang-format off
#define SOFT_TISSUE {6, {{-200, 0}, {-100, 0.005}, {0, 0.005}, {50, 0.08}, {200, 0.2}, {400, 0.6}}}
#define BONE {180, 0}, {280, 0.7}, {780, 0.9}
// clang-format on

const bench_scan bench_wider_scans[BENCH_WIDER_SCANS] = {
    {"soft", "ct_abdomen.nii.gz", .function = SOFT_TISSUE},
    {"bone", "ct_abdomen.nii.gz", .function = {3, {BONE}}},
    {"thick", "ct_abdomen.nii.gz", .function = SOFT_TISSUE, .slice_mm = 5},
    {"noisy", "ct_abdomen.nii.gz", .function = SOFT_TISSUE, .noise = 40},
    {"shell", "ct_abdomen.nii.gz", .function = {6, {{-520, 0}, {-480, 0.4}, {-440, 0}, BONE}}},
    {"inside", "mri_head.nii.gz", .function = {2, {{30, 0}, {150, 0.04}}},
     .is_seen_from_inside = true},
};

const double bench_colors[2][3] = {{0.8, 0.4, 0.3}, {1, 1, 0.9}};

// The source's values, from 0 at its minimum to 65535 at its maximum.
static opr_status read_levels(const opr_volume *source, const bench_scene *self, float **out,
                              opr_error *err)
{
    const opr_volume_params *h = opr_volume_header(source);
    const size_t count = (size_t)(h->size[0] * h->size[1] * h->size[2]);
    void *voxels = malloc(count * opr_type_size(h->type));
    float *levels = *out = calloc(count, sizeof *levels);
    const opr_region whole = {.size = {h->size[0], h->size[1], h->size[2]}};
    const opr_status status = voxels && levels
                                  ? opr_volume_read(source, &whole, voxels, err)
                                  : opr_fail_memory(err, count * sizeof *levels, "the benchmark");
    for (size_t i = 0; i < count && status == OPR_OK; i++) {
        double value = 0;
        opr_voxels_widen(h->type, voxels, i, 1, &value);
        if (isfinite(value))
            levels[i] = (float)((value * h->slope + h->intercept - self->intercept) / self->slope);
    }
    free(voxels);
    return status;
}

// The two source voxels around a new voxel's centre, as offsets, and the weight of the second.
typedef struct tap {
    size_t first, second;
    float weight;
} tap;

static tap tap_at(int index, int new_size, int64_t old_size, int64_t stride)
{
    const double last = (double)(old_size - 1);
    const double position = fmin(fmax((index + 0.5) * (double)old_size / new_size - 0.5, 0), last);
    return (tap){(size_t)position * (size_t)stride, (size_t)ceil(position) * (size_t)stride,
                 (float)(position - floor(position))};
}

static float blend_rows(const float *levels, tap x, tap y)
{
    const float *a = levels + y.first, *b = levels + y.second;
    return glm_lerp(glm_lerp(a[x.first], a[x.second], x.weight),
                    glm_lerp(b[x.first], b[x.second], x.weight), y.weight);
}

// With a deviation of 1, by the Box-Muller transform.
static float gaussian(unsigned short state[3])
{
    const double radius = sqrt(-2 * log(1 - erand48(state)));
    return (float)(radius * cos(2 * M_PI * erand48(state)));
}

typedef struct resampling {
    bench_scene *scene;
    const float *levels;
    const int64_t *old_size;
    float noise;
} resampling;

static void resample_slice(void *user, size_t k)
{
    const resampling *job = user;
    const int *size = job->scene->size;
    const int64_t *old_size = job->old_size;
    unsigned short state[3];
    const uint64_t seed = OPR_FINGERPRINT(1, k); // neighbouring seeds would give related noise
    memcpy(state, &seed, sizeof state);
    const tap z = tap_at((int)k, size[2], old_size[2], old_size[0] * old_size[1]);
    uint16_t *voxel = job->scene->voxels + k * (size_t)size[0] * (size_t)size[1];
    for (int j = 0; j < size[1]; j++) {
        const tap y = tap_at(j, size[1], old_size[1], old_size[0]);
        for (int i = 0; i < size[0]; i++) {
            const tap x = tap_at(i, size[0], old_size[0], 1);
            const float level = glm_lerp(blend_rows(job->levels + z.first, x, y),
                                         blend_rows(job->levels + z.second, x, y), z.weight);
            const float added = job->noise > 0 ? job->noise * gaussian(state) : 0;
            *voxel++ = (uint16_t)lrintf(glm_clamp(level + added, 0, UINT16_MAX));
        }
    }
}

opr_status bench_scene_create(bench_scene *self, const opr_volume *source, const bench_scan *scan,
                              int side, opr_error *err)
{
    opr_statistics stats = {.struct_size = sizeof stats};
    OPR_TRY(opr_volume_statistics(source, 0, 0, &stats, err));
    const double range = stats.max > stats.min ? stats.max - stats.min : 1;
    self->slope = range / UINT16_MAX;
    self->intercept = stats.min;

    const opr_volume_params *h = opr_volume_header(source);
    double extent_mm[3];
    for (int axis = 0; axis < 3; axis++)
        extent_mm[axis] = (double)h->size[axis] * h->spacing_mm[axis];
    const double longest_mm = fmax(fmax(extent_mm[0], extent_mm[1]), extent_mm[2]);
    const double mm = self->voxel_mm = longest_mm / side;
    const double spacing[3] = {mm, mm, scan->slice_mm > 0 ? scan->slice_mm : mm};
    const bench_function fitted = {
        2, {{stats.min + 0.12 * range, 0}, {stats.min + 0.6 * range, 0.04}}};
    self->function = scan->function.count ? scan->function : fitted;
    self->unit_mm = scan->function.count ? 1 : longest_mm / 200;
    self->slice_mm = spacing[2];
    self->is_seen_from_inside = scan->is_seen_from_inside;
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        self->size[axis] = (int)fmax(round(extent_mm[axis] / spacing[axis]), 1);
        count *= (size_t)self->size[axis];
    }
    self->voxels = opr_allocate_large(count * sizeof *self->voxels);
    if (!self->voxels)
        return opr_fail_memory(err, count * sizeof *self->voxels, "the benchmark");
    float *levels = NULL;
    const opr_status status = read_levels(source, self, &levels, err);
    if (status == OPR_OK)
        opr_parallel_for((size_t)self->size[2], 1, resample_slice,
                         &(resampling){self, levels, h->size, (float)(scan->noise / self->slope)});
    free(levels);
    OPR_TRY(status);
    return opr_volume_create(
        opr_volume_params(.size = {self->size[0], self->size[1], self->size[2]}, .type = OPR_U16,
                          .spacing_mm = {mm, mm, spacing[2]}, .slope = self->slope,
                          .intercept = self->intercept, .voxels = self->voxels, .borrow = true),
        &self->volume, err);
}

void bench_scene_release(bench_scene *self)
{
    opr_volume_destroy(&self->volume);
    free(self->voxels);
    self->voxels = NULL;
}

opr_status bench_transfer(const bench_scene *self, bool lit, opr_transfer **out, opr_error *err)
{
    const opr_opacity_point *opacity = self->function.points;
    const size_t count = self->function.count;
    opr_color_point color[2] = {{.value = opacity[0].value}, {.value = opacity[count - 1].value}};
    for (int i = 0; i < 2; i++)
        memcpy(color[i].rgb, bench_colors[i], sizeof color[i].rgb);
    return opr_transfer_create(
        opr_transfer_params(.opacity = opacity, .opacity_count = count, .color = color,
                            .color_count = 2, .opacity_unit_mm = self->unit_mm,
                            .lighting = lit ? OPR_LIGHTING_PHONG : OPR_LIGHTING_OFF,
                            .material = {BENCH_AMBIENT, BENCH_DIFFUSE, 0, 1}),
        out, err);
}

bench_camera bench_camera_for(const bench_scene *self, int view, double aspect)
{
    static const float angles[BENCH_VIEWS] = {0.3F, 1.1F, 2.2F, 4.0F};
    const bool inside = self->is_seen_from_inside;
    const float fov = glm_rad(inside ? 60 : 30), distance = inside ? 0.1F : 1.3F;
    const float mm = (float)self->voxel_mm;
    const vec3 spacing = {1, 1, (float)(self->slice_mm / self->voxel_mm)};
    vec3 size = {(float)self->size[0], (float)self->size[1], (float)self->size[2] * spacing[2]};
    const float diagonal = glm_vec3_norm(size);

    bench_camera c = {.forward = {cosf(angles[view]), sinf(angles[view]), -0.35F}};
    glm_vec3_normalize(c.forward);
    glm_vec3_crossn(c.forward, GLM_ZUP, c.right);
    glm_vec3_cross(c.right, c.forward, c.up);
    glm_vec3_scale(c.up, tanf(fov / 2), c.up);
    glm_vec3_scale(c.right, tanf(fov / 2) * (float)aspect, c.right);
    vec3 eye_mm;
    for (int axis = 0; axis < 3; axis++) {
        c.eye[axis] = (size[axis] - spacing[axis]) / 2 - distance * diagonal * c.forward[axis];
        eye_mm[axis] = c.eye[axis] * mm;
    }
    mat4 m;
    // Given the eye, glm_look() would add the direction to it and round away its last digits.
    glm_look(GLM_VEC3_ZERO, c.forward, GLM_ZUP, m);
    glm_vec3_negate(eye_mm);
    glm_translate(m, eye_mm);
    memcpy(c.view, m, sizeof m);
    const float near = inside ? 0.001F : 0.1F;
    glm_perspective(fov, (float)aspect, near * diagonal * mm, 3 * diagonal * mm, m);
    memcpy(c.projection, m, sizeof m);
    c.centre_depth = (m[3][2] / (distance * diagonal * mm) - m[2][2]) / 2 + 0.5F;
    return c;
}
