// The small types and constants that the host and the kernels share. Like every header outside
// device/, it is written in the common subset of C11 and CUDA C++.
//
// Four spaces appear in the kernels. Their "world" moves with the first volume, so that this one
// never has to be turned; see src/render/transforms.h.
//   screen  normalized device x and y, from -1 to 1 across the picture
//   scene   the world, moved to the volumes' centre and measured in steps. Floats then suffice at
//           any scale, and the samples along a ray are one unit apart
//   grid    the voxels of one volume. Voxel i fills i to i + 1, as in a texture
//   light   the world again, in the texels of the light volume
#ifndef OPR_KERNELS_TYPES_H
#define OPR_KERNELS_TYPES_H

#include <opalray/opalray.h>

enum {
    OPR_TABLE_SIZE = 4095,            // entries in a transfer table
    OPR_TABLE_EMPTY = OPR_TABLE_SIZE, // one more entry, always transparent, for NaN and infinity
    OPR_TABLE_ENTRIES = OPR_TABLE_SIZE + 1,
    OPR_GRADIENT_TABLE_SIZE = 1024,

    // The rays of a tile advance together, by a span of this many steps at a time. Eight samples
    // half a voxel apart cross one macrocell.
    OPR_TILE_WIDTH = 8,
    OPR_TILE_HEIGHT = 4,
    OPR_TILE_RAYS = OPR_TILE_WIDTH * OPR_TILE_HEIGHT,
    OPR_SPAN = 8,

    OPR_MACROCELL_SIDE = 4,  // in voxels
    OPR_MAX_DISTANCE = 16,   // in macrocells, at which the distance maps saturate
    OPR_MAX_DEPTHS = 2,      // for each pixel: under multisampling, its nearest and farthest
    OPR_MAX_STEPS = 1 << 22, // from a ray's origin, so that a float still holds every half step

    // A gradient of the whole data range per mean spacing has this length. It is chosen so that
    // both the weakest and the strongest gradients fit a half-precision float.
    OPR_GRADIENT_SCALE = 64,

    // For paging/. A cell is 2x2x2 macrocells, and the unit of skipping within a brick.
    OPR_CELL_BITS = 3,
    OPR_PAGE_LEAD = 8,   // voxels by which the first page begins before the volume
    OPR_BRICK_APRON = 3, // one layer of voxels below, and two above

    OPR_GRADIENT_BYTES = 8, // of one that is stored
    OPR_TEXEL_CHANNELS = 4, // the most that one fetch gives

    OPR_BOX_FACES = 6,
    OPR_MAX_PLANES = 2 * OPR_BOX_FACES + OPR_MAX_CLIP_PLANES, // volume's box, crop box, clip planes
    OPR_DENSITY_LEVELS = 5,                                   // in the light volume's mipmap
    OPR_VISIBILITY_TEXTURES = OPR_MAX_LIGHTS / 2 + 1,
};

// Along an axis of so many voxels, and two more: samples reach a little beyond a level.
#define OPR_PAGES_ALONG(size, bits) (((OPR_PAGE_LEAD + (size) + 2) >> (bits)) + 1)

typedef struct opr_vec3 {
    float x, y, z;
} opr_vec3;

typedef struct opr_rgba {
    float r, g, b, a;
} opr_rgba;

typedef struct opr_affine {
    opr_vec3 rows[3], shift;
} opr_affine;

typedef struct opr_range {
    float low, high;
} opr_range;

// Of voxels or of macrocells.
typedef struct opr_index_box {
    int first[3], size[3];
} opr_index_box;

// One ray's samples in one span, as a structure of arrays. Each stage of the sampling pipeline
// fills some of them. On the GPU they live in registers, and on the CPU each array is one vector.
typedef struct opr_batch {
    float x[OPR_SPAN], y[OPR_SPAN], z[OPR_SPAN]; // in grid space
    float value[OPR_SPAN];
    float gx[OPR_SPAN], gy[OPR_SPAN], gz[OPR_SPAN]; // the gradient, along the world's axes
    float gradient_squared[OPR_SPAN];               // its squared magnitude
    int entry[OPR_SPAN];                            // in the table that is being read
    float r[OPR_SPAN], g[OPR_SPAN], b[OPR_SPAN], alpha[OPR_SPAN]; // not premultiplied
} opr_batch;

#endif
