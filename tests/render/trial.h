// Random scenes that have any set of features.
#ifndef TESTS_RENDER_TRIAL_H
#define TESTS_RENDER_TRIAL_H

#include "support/fixtures.h"

// Two of one group cannot meet in one volume, so the second goes to a volume of its own.
// clang-format off
#define FEATURES(X)                                                                                \
    X(MAXIMUM, MODE) X(MINIMUM, MODE) X(AVERAGE, MODE) X(SOLID, MODE) X(SHELLS, MODE)              \
    X(PHONG, LIGHT) X(SHADOWS, LIGHT) X(MESH_SHADOWS, LIGHT)                                       \
    X(CUBIC, SAMPLING) X(NEAREST, SAMPLING)                                                        \
    X(RGB, VOXELS) X(CHANNELS, VOXELS) X(FALLING, VOXELS) X(HOLES, VOXELS)                         \
    X(COLORING, LABELS) X(MASK, LABELS)                                                            \
    X(LOGARITHMIC, ANY) X(GRADIENT_OPACITY, ANY) X(THIN_PEAK, ANY) X(CROP, ANY) X(PLANES, ANY)     \
    X(OTHER_VOLUME, ANY) X(LAYERS, ANY) X(WALL, ANY) X(TWO_DEPTHS, ANY) X(ORTHOGRAPHIC, ANY)       \
    X(EYE_INSIDE, ANY) X(LOBES, MODE)
// clang-format on

typedef enum group { ANY, MODE, LIGHT, SAMPLING, VOXELS, LABELS } group;
#define AS_VALUE(name, group) name,
typedef enum feature { FEATURES(AS_VALUE) FEATURE_COUNT } feature;
extern const struct feature_row {
    const char *name;
    group group;
} features[FEATURE_COUNT];

#define HAS(set, feature) ((set) >> (feature)&1)

enum { WIDTH = 19, HEIGHT = 14, PIXELS = WIDTH * HEIGHT, PANES = 5, MAP = 24 };

typedef struct trial {
    uint64_t seed;
    unsigned set, other;       // the features of the first volume and of the second
    int64_t least_side;        // of a grid, in voxels; 0 for 12
    opr_volume_params keeping; // of which the volumes take the budget, the team and `streamed`

    mat4 to_shadows;
    setup camera;
    size_t count;
    opr_volume *volumes[2], *segmentation;
    opr_transfer *transfers[OPR_MAX_INSTANCES];
    opr_instance instances[OPR_MAX_INSTANCES];
    opr_label_map maps[2];
    opr_box crop;
    opr_clip_plane planes[OPR_MAX_CLIP_PLANES];
    float depths[2][PIXELS], layer_depths[PANES][PIXELS], shadow_depths[2][MAP * MAP];
    uint8_t layer_colors[PANES][PIXELS][4], shadow_colors[2][MAP * MAP][4];
    opr_scene scene;
} trial;

typedef struct pictures {
    float at[2][PIXELS][4];
} pictures;

// Sets the first three fields.
trial trial_of_pair(uint64_t seed, feature a, feature b);

// Fills in the rest. The trial points into itself from then on.
void trial_create(trial *t);
void trial_release(trial *t);

// Clears `out` too.
opr_target trial_target(trial *t, pictures *out);

#endif
