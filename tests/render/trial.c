#include "render/trial.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_VOXELS = 48 * 48 * 48 };

#define AS_ROW(name, group) {#name, group},
const struct feature_row features[FEATURE_COUNT] = {FEATURES(AS_ROW)};

static double between(trial *t, double low, double high)
{
    return low + (high - low) * random_unit(&t->seed);
}

static void random_direction(trial *t, double out[3])
{
    const double z = between(t, -0.9, 0.9), turn = between(t, 0, 2 * M_PI);
    out[0] = sqrt(1 - z * z) * cos(turn);
    out[1] = sqrt(1 - z * z) * sin(turn);
    out[2] = z;
}

// About 2 units wide around the origin, turned and sheared.
static opr_volume_params random_grid(trial *t)
{
    opr_volume_params p = t->keeping;
    p.struct_size = sizeof p;
    p.index_to_lps[15] = 1;
    for (int axis = 0; axis < 3; axis++) {
        p.size[axis] = (int)between(t, 0, 5) + (t->least_side ? t->least_side : 12);
        for (int row = 0; row < 3; row++) {
            const double entry = ((row == axis) * 2 + between(t, -0.25, 0.25)) / p.size[axis];
            p.index_to_lps[4 * axis + row] = entry;
            p.index_to_lps[12 + row] -= entry * (p.size[axis] - 1) / 2;
        }
    }
    return p;
}

// A mound from 5 up to 250, with waves and noise on it.
static void fill_channel(trial *t, const opr_volume_params *p, double *values)
{
    double wave[3], centre[3];
    random_direction(t, wave);
    random_direction(t, centre);
    for (int i = 0; i < p->size[0] * p->size[1] * p->size[2]; i++) {
        const int index[3] = {i % p->size[0], i / p->size[0] % p->size[1],
                              i / p->size[0] / p->size[1]};
        double distance = 0, phase = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double x = 2.0 * index[axis] / (p->size[axis] - 1) - 1;
            distance = hypot(distance, x - 0.3 * centre[axis]);
            phase += 5 * x * wave[axis];
        }
        values[i] = round(5 + 205 * exp(-1.6 * distance * distance) *
                                  (1 + 0.1 * sin(phase) + between(t, -0.09, 0.09)));
    }
}

static opr_volume *random_volume(trial *t, unsigned set)
{
    static double values[4 * MOST_VOXELS];
    static union {
        uint8_t u8[4 * MOST_VOXELS];
        int16_t i16[4 * MOST_VOXELS];
        float f32[4 * MOST_VOXELS];
    } voxels;
    opr_volume_params p = random_grid(t);
    const int count = p.size[0] * p.size[1] * p.size[2];
    p.type = (opr_type[]){OPR_U8, OPR_I16, OPR_F32}[(int)between(t, 0, 3)];
    p.type = HAS(set, HOLES) ? OPR_F32 : HAS(set, FALLING) ? OPR_I16 : p.type;
    p.channels = 4;
    p.slope = HAS(set, FALLING) ? -0.25 : 1;
    p.intercept = HAS(set, FALLING) ? 100 : 0;
    for (int c = 0; c < p.channels; c++)
        fill_channel(t, &p, values + c * count);
    for (int i = 0; i < p.channels * count; i++) {
        const bool hole = HAS(set, HOLES) && i % p.size[0] < 5 && i / p.size[0] % p.size[1] < 6;
        const double voxel = (values[i] - p.intercept) / p.slope;
        if (p.type == OPR_U8)
            voxels.u8[i] = voxel;
        else if (p.type == OPR_I16)
            voxels.i16[i] = voxel;
        else
            voxels.f32[i] = hole ? NAN : voxel;
    }
    p.voxels = &voxels;
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(&p, &volume, &err));
    return volume;
}

// Eight blocks, on a grid of its own.
static opr_volume *random_segmentation(trial *t)
{
    static const int32_t labels[] = {0, 1, 2, 3, 700, 2, 100000001, 100000002};
    static int32_t voxels[MOST_VOXELS];
    opr_volume_params p = random_grid(t);
    for (int i = 0; i < p.size[0] * p.size[1] * p.size[2]; i++)
        voxels[i] = labels[(i % p.size[0] > 6) + 2 * (i / p.size[0] % p.size[1] > 6) +
                           4 * (i / p.size[0] / p.size[1] > 6)];
    p.type = OPR_I32;
    p.voxels = voxels;
    opr_volume *volume = NULL;
    assert_ok(opr_volume_create(&p, &volume, &err));
    return volume;
}

static opr_transfer *random_transfer(trial *t, unsigned set)
{
    opr_transfer_params p = {
        .struct_size = sizeof p, .opacity_unit_mm = 0.35, .logarithmic = HAS(set, LOGARITHMIC)};
    const bool has_shells = HAS(set, SHELLS) || HAS(set, LOBES);
    p.mode = HAS(set, MAXIMUM)               ? OPR_MODE_MAXIMUM
             : HAS(set, MINIMUM)             ? OPR_MODE_MINIMUM
             : HAS(set, AVERAGE)             ? OPR_MODE_AVERAGE
             : HAS(set, SOLID) || has_shells ? OPR_MODE_ISO
                                             : OPR_MODE_COMPOSITE;
    p.lighting = HAS(set, PHONG)                               ? OPR_LIGHTING_PHONG
                 : HAS(set, SHADOWS) || HAS(set, MESH_SHADOWS) ? OPR_LIGHTING_SHADOWS
                                                               : OPR_LIGHTING_OFF;
    p.sampling = HAS(set, CUBIC)     ? OPR_SAMPLING_CUBIC
                 : HAS(set, NEAREST) ? OPR_SAMPLING_NEAREST
                                     : OPR_SAMPLING_LINEAR;
    const double start = HAS(set, MINIMUM) ? 4 : between(t, 15, 30);
    const opr_opacity_point ramp[] = {{start, 0}, {90, 0.35}, {240, 0.8}};
    const opr_opacity_point peak[] = {
        {start, 0}, {89.5, 0.1}, {90.5, 0.999}, {91.5, 0.1}, {240, 0.3}};
    p.opacity = HAS(set, THIN_PEAK) ? peak : ramp;
    p.opacity_count = HAS(set, THIN_PEAK) ? COUNT(peak) : COUNT(ramp);
    opr_color_point colors[] = {{.value = start}, {.value = 110}, {.value = 240}};
    for (size_t i = 0; i < 3 * COUNT(colors); i++)
        colors[i / 3].rgb[i % 3] = between(t, 0.15, 1);
    p.color = colors;
    p.color_count = COUNT(colors);
    const opr_opacity_point by_gradient[] = {{4, 0.1}, {30, 1}};
    p.gradient_opacity = by_gradient;
    p.gradient_opacity_count = HAS(set, GRADIENT_OPACITY) ? COUNT(by_gradient) : 0;
    const opr_isosurface surfaces[] = {
        {between(t, 70, 110), has_shells ? 0.4 : 0}, {40.5, 0.7}, {160.5, 0.2}};
    p.isosurfaces = surfaces;
    p.isosurface_count = has_shells ? COUNT(surfaces) : 1;
    p.iso_background = HAS(set, LOBES) ? &(const double){130} : NULL;
    opr_transfer *transfer = NULL;
    assert_ok(opr_transfer_create(&p, &transfer, &err));
    return transfer;
}

static void add_volume(trial *t, int index, unsigned set)
{
    static const opr_label_style coloring[] = {{2, OPR_LABEL_COLORED, {1, 0.2, 0}},
                                               {3, OPR_LABEL_PLAIN, {0}},
                                               {100000001, OPR_LABEL_HIDDEN, {0}}};
    static const opr_label_style mask[] = {
        {0, OPR_LABEL_PLAIN, {0}}, {2, OPR_LABEL_PLAIN, {0}}, {100000002, OPR_LABEL_PLAIN, {0}}};
    t->volumes[index] = random_volume(t, set);
    t->maps[index] =
        *opr_label_map(.volume = t->segmentation, .styles = HAS(set, MASK) ? mask : coloring,
                       .style_count = 3,
                       .others = HAS(set, MASK) ? OPR_LABEL_HIDDEN : OPR_LABEL_AUTOMATIC);
    for (int c = 0; c < (HAS(set, CHANNELS) ? 4 : 1); c++, t->count++) {
        t->transfers[t->count] = random_transfer(t, set);
        t->instances[t->count] =
            *opr_instance(.volume = t->volumes[index], .transfer = t->transfers[t->count],
                          .channel = HAS(set, RGB) ? OPR_CHANNEL_RGB : c,
                          .crop = HAS(set, CROP) ? &t->crop : NULL, .clip_planes = t->planes,
                          .clip_plane_count = HAS(set, PLANES) ? OPR_MAX_CLIP_PLANES : 0,
                          .labels = HAS(set, COLORING) || HAS(set, MASK) ? &t->maps[index] : NULL);
    }
}

static void place_camera_and_cuts(trial *t, unsigned set, double back[3])
{
    random_direction(t, back);
    const float distance = HAS(set, EYE_INSIDE) ? 0.5F : 4;
    look_at(&t->camera, (vec3){distance * back[0], distance * back[1], distance * back[2]},
            GLM_VEC3_ZERO, GLM_ZUP);
    if (HAS(set, ORTHOGRAPHIC))
        glm_ortho(-1.2F, 1.2F, -0.9F, 0.9F, 0.1F, 9, t->camera.projection);
    else
        glm_perspective(glm_rad(HAS(set, EYE_INSIDE) ? 80 : 25), 1.35F, 0.1F, 9,
                        t->camera.projection);
    for (int axis = 0; axis < 3; axis++) {
        t->crop.low_mm[axis] = between(t, -0.8, -0.35);
        t->crop.high_mm[axis] = between(t, 0.35, 0.8);
    }
    for (int i = 0; i < OPR_MAX_CLIP_PLANES; i++) {
        random_direction(t, t->planes[i].normal);
        for (int axis = 0; axis < 3 && i == 0; axis++) // this one faces the eye
            t->planes[i].normal[axis] = 0.5 * t->planes[i].normal[axis] - back[axis];
        t->planes[i].offset = i == 0 ? 0.2 : between(t, 0.5, 0.9);
    }
}

// Of a plane that leans a little from facing the eye.
static void fill_depths(trial *t, const double back[3], double offset, float depths[PIXELS])
{
    const double normal[3] = {back[0] + between(t, -0.05, 0.05), back[1] + between(t, -0.05, 0.05),
                              back[2]};
    for (int i = 0; i < PIXELS; i++) {
        const ray r = ray_of(&t->camera, i % WIDTH, i / WIDTH, WIDTH, HEIGHT);
        depths[i] = depth_at(&t->camera, r, distance_to_plane(r, normal, offset));
    }
}

static void add_geometry(trial *t, const double back[3], const double light[3])
{
    fill_depths(t, back, -0.1, t->depths[0]);
    fill_depths(t, back, between(t, -0.5, 0.2), t->depths[1]);
    for (int pane = 0; pane < PANES; pane++) {
        fill_depths(t, back, 0.25 - 0.25 * pane, t->layer_depths[pane]);
        const double alpha = between(t, 40, 130);
        for (int i = 0; i < 4 * PIXELS; i++)
            t->layer_colors[pane][i / 4][i % 4] = (i / 4 + pane) % 7 == 0 ? 0
                                                  : i % 4 == 3            ? alpha
                                                               : alpha * ((pane + i % 4) % 3) / 2;
    }
    mat4 view;
    glm_lookat((vec3){light[0], light[1], light[2]}, GLM_VEC3_ZERO, GLM_ZUP, view);
    glm_translate_make(t->to_shadows, (vec3){0.5F, 0.5F, 0.25F});
    glm_scale(t->to_shadows, (vec3){0.25F, 0.25F, -0.25F});
    glm_mat4_mul(t->to_shadows, view, t->to_shadows);
    for (int i = 0; i < MAP * MAP; i++) { // an opaque bar, and a veil over one half
        t->shadow_depths[0][i] = abs(i % MAP - 12) < 2 ? 0.3F : 1;
        t->shadow_depths[1][i] = i / MAP < 12 ? 0.1F : 1;
        t->shadow_colors[0][i][3] = 255;
        t->shadow_colors[1][i][3] = 150;
    }
}

trial trial_of_pair(uint64_t seed, feature a, feature b)
{
    const bool clash = a != b && features[a].group != ANY && features[a].group == features[b].group;
    const unsigned set = 1U << a | (clash ? 0 : 1U << b);
    return (trial){.seed = seed << 16 | a << 8 | b,
                   .set = set,
                   .other = clash                    ? 1U << b
                            : HAS(set, OTHER_VOLUME) ? set
                                                     : 0};
}

void trial_create(trial *t)
{
    double back[3], light[3];
    const unsigned all = t->set | t->other;
    place_camera_and_cuts(t, all, back);
    random_direction(t, light);
    add_geometry(t, back, light);
    t->segmentation = random_segmentation(t);
    add_volume(t, 0, t->set);
    if (t->other)
        add_volume(t, 1, t->other);

    // The peak is pre-integrated only at a long step.
    t->scene = *opr_scene(.instances = t->instances, .instance_count = t->count,
                          .view = t->camera.view[0], .projection = t->camera.projection[0],
                          .refinement = HAS(all, THIN_PEAK) && !HAS(all, NEAREST) ? 2 : 8,
                          .light_direction = {light[0], light[1], light[2]});
}

void trial_release(trial *t)
{
    for (size_t i = 0; i < t->count; i++)
        opr_transfer_destroy(&t->transfers[i]);
    opr_volume_destroy(&t->volumes[0]);
    opr_volume_destroy(&t->volumes[1]);
    opr_volume_destroy(&t->segmentation);
}

opr_target trial_target(trial *t, pictures *out)
{
    const unsigned all = t->set | t->other;
    memset(out, 0, sizeof *out);
    return *opr_target(.width = WIDTH, .height = HEIGHT, .pixel_format = OPR_PIXEL_RGBA32F,
                       .pixels = out->at[0], .depth = HAS(all, WALL) ? t->depths[0] : NULL,
                       .second_depth = HAS(all, TWO_DEPTHS) ? t->depths[1] : NULL,
                       .second_pixels = HAS(all, TWO_DEPTHS) ? out->at[1] : NULL,
                       .layers = {HAS(all, LAYERS) ? PANES : 0, t->layer_depths[0],
                                  t->layer_colors[0][0]},
                       .shadow = {MAP,
                                  MAP,
                                  {HAS(all, MESH_SHADOWS) ? 2 : 0, t->shadow_depths[0],
                                   t->shadow_colors[0][0]},
                                  t->to_shadows[0]});
}
