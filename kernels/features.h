// What a launch needs of the marcher, as a set of bits that most kernel functions take.
//
// On the GPU the set is a compile-time constant, so a feature that is off leaves no code behind.
// There are too many sets to compile them all, and a device picks a kernel that has at least the
// features asked for. A set bit therefore means "may be needed": code under it must still be right
// for a scene that does not use the feature.
#ifndef OPR_KERNELS_FEATURES_H
#define OPR_KERNELS_FEATURES_H

enum {
    // How samples are classified and lit.
    OPR_FEATURE_SHADED = 1 << 0,        // gradients are needed, for lighting or for opacity
    OPR_FEATURE_SPECULAR = 1 << 1,      // lighting has highlights
    OPR_FEATURE_FUSED = 1 << 2,         // one fetch gives both a value and its gradient
    OPR_FEATURE_FINITE = 1 << 3,        // no voxel is NaN or infinite
    OPR_FEATURE_PREINTEGRATED = 1 << 4, // see classify/preintegrate.h
    OPR_FEATURE_SHADOWED = 1 << 5,      // lighting reads the light volume
    OPR_FEATURE_LAMPS = 1 << 6,         // it is by the host's lights; see light/lamps.h

    // These need the general tile renderer of integrator/tile.h.
    OPR_FEATURE_CLIPPED = 1 << 7,        // by a crop box or clip planes
    OPR_FEATURE_TWO_DEPTHS = 1 << 8,     // two pictures from one march, for multisampling
    OPR_FEATURE_LAYERS = 1 << 9,         // the host's translucent surfaces
    OPR_FEATURE_SURFACE_DEPTH = 1 << 10, // the depth at which the volume turns opaque is written

    // Fields may lie in a brick pool, and rays are saved and resumed; see paging/. It needs the
    // general tile renderer too.
    OPR_FEATURE_PAGED = 1 << 11,

    // The multi-volume integrator runs: there are several instances, or one that has any of the
    // features below but COMPOSITE. The GPU draws the commonest of those scenes with the
    // single-volume integrator after all; see device/cuda/special.cu.
    OPR_FEATURE_MULTI = 1 << 12,
    OPR_FEATURE_COMPOSITE = 1 << 13,   // emission and absorption
    OPR_FEATURE_PROJECTION = 1 << 14,  // maximum, minimum or average
    OPR_FEATURE_PROJECTIONS = 1 << 15, // more than one of those
    OPR_FEATURE_ISOSURFACE = 1 << 16,
    OPR_FEATURE_SHELLS = 1 << 17,      // an isosurface is translucent
    OPR_FEATURE_TINTED = 1 << 18,      // by labels or by the voxels' own colours
    OPR_FEATURE_COLORED = 1 << 19,     // by the latter
    OPR_FEATURE_CUBIC = 1 << 20,       // B-spline sampling
    OPR_FEATURE_LOGARITHMIC = 1 << 21, // the transfer table is indexed by log2 of the value
    OPR_FEATURE_TURNED = 1 << 22,      // or stretched, against the scene; see volume/turn.h

    // No instance has a missing voxel.
    OPR_FEATURE_COMPLETE = 1 << 23,

    // The instances are unlit and on one grid, and a texel holds them all; see
    // integrator/channels.h.
    OPR_FEATURE_CHANNELS = 1 << 24,

    // There are just two instances: a lit volume, and then another or a projection. With that
    // known,
    // the multi-volume integrator keeps both in registers.
    OPR_FEATURE_PAIR = 1 << 25,

    // These hold for all instances or are not set, and let code be left out.
    OPR_PROMISES = OPR_FEATURE_FUSED | OPR_FEATURE_FINITE | OPR_FEATURE_COMPLETE | OPR_FEATURE_PAIR,

    // Groups of those above.
    OPR_SAMPLING_FEATURES = OPR_FEATURE_CLIPPED - 1,
    OPR_GENERAL_FEATURES = OPR_FEATURE_PAGED - OPR_FEATURE_CLIPPED,
    OPR_MULTI_FEATURES = 2 * OPR_FEATURE_TURNED - OPR_FEATURE_MULTI,
};

#endif
