// What the host hands to the kernels. Plain C that also compiles as CUDA C++.
//
// Three spaces appear here:
//   screen  normalized device x and y, -1..1 across the picture
//   scene   the world, moved to the volume's centre and measured in steps, so that floats suffice
//           at any scale and a ray's lattice is simply the whole numbers
//   index   voxel centres at whole numbers
#ifndef OPR_KERNELS_TYPES_H
#define OPR_KERNELS_TYPES_H

#include <opalray/opalray.h>

enum {
    OPR_TABLE_SIZE = 4096,
    OPR_TABLE_EMPTY = OPR_TABLE_SIZE, // one more entry, always transparent
    OPR_TABLE_ENTRIES = OPR_TABLE_SIZE + 1,
    OPR_GRADIENT_TABLE_SIZE = 1024,

    OPR_CELL_VOXELS = 4,   // the side of a cell, the unit of skipping
    OPR_MAX_DISTANCE = 32, // in cells: the longest single skip
    OPR_MAX_STOPS = 2,
    OPR_MAX_STEPS = 1 << 22, // from a ray's anchor: a float still holds every half step

    // A gradient of the whole data range per mean spacing has this length. It is chosen so that
    // both ends of what occurs fit a half-precision float.
    OPR_GRADIENT_SCALE = 64,
};

// A variant is a set of these bits. It is always a compile-time constant, so a feature that is off
// leaves no code behind.
enum {
    OPR_VARIANT_TYPE = 7, // the opr_type of the voxels, where fetching depends on it
    OPR_VARIANT_SHADED = 8,
    OPR_VARIANT_GRADIENT_OPACITY = 16, // always together with OPR_VARIANT_SHADED
    OPR_VARIANT_STORED_GRADIENTS = 32,
    OPR_VARIANT_EXTRAS = 64, // a second stop, or the volume's own depth
};

typedef struct opr_vec3 {
    float x, y, z;
} opr_vec3;

typedef struct opr_rgba {
    float r, g, b, a;
} opr_rgba;

typedef struct opr_range {
    float low, high;
} opr_range;

// A number that varies linearly across the screen.
typedef struct opr_linear {
    float centre, per_x, per_y;
} opr_linear;

// Every pixel's ray. Rays start their lattice on one plane that faces the eye; `height` is the
// distance beyond that plane. The near and far planes are homogeneous, as height over w, which
// keeps an infinite far plane (w = 0) finite.
typedef struct opr_camera {
    opr_linear anchor[3];    // where the ray crosses the plane
    opr_linear direction[3]; // scaled to gain one unit of height
    opr_linear near_height, near_w;
    opr_linear far_height, far_w;
    float eye_height;
    float near_depth, far_depth;   // in the window
    float log_range, height_per_w; // for logarithmic depth, where `log_range` is not 0
} opr_camera;

// The voxels. Values are in the back end's own "fetched" units; the host allows for that.
typedef struct opr_field {
    int size[3];
    int cells[3];
    const void *voxels;                           // CPU
    unsigned long long values, smooth, gradients; // CUDA: as sampled, trilinear, and optional
    bool nearest;
    opr_vec3 to_gradient[3]; // rows: central differences to a world gradient
} opr_field;

// The transfer function, as tables in the back end's memory.
typedef struct opr_look {
    float origin, scale;      // table position = 1 + (value - origin) x scale
    const void *entries;      // colour, and the opacity of one step; in the back end's layout
    const float *opacity;     // per opacity unit, for segments that are not a plain step
    const float *by_gradient; // the factor on opacity
    float gradient_scale;     // gradient length to a position in `by_gradient`
    float units_per_step;
    float ambient, diffuse, specular, specular_power;
} opr_look;

typedef struct opr_medium {
    opr_field field;
    opr_look look;
    opr_vec3 to_index[3]; // rows: scene to index
    opr_vec3 index_of_origin;
    const uint8_t *distances; // to the nearest cell with anything visible; NULL not to skip
} opr_medium;

typedef struct opr_film {
    int width, height; // of `pixels`
    int downscale;
    int depth_width, depth_height;
    opr_depth_encoding depth_encoding;
    opr_pixel_format pixel_format;
    opr_display display;
    float display_low, display_scale; // steps or samples to 0..1
    const void *depth[OPR_MAX_STOPS]; // in any order
    void *pixels[OPR_MAX_STOPS];      // for each of those
    float *surface_depth;
} opr_film;

typedef struct opr_frame {
    opr_camera camera;
    opr_medium medium;
    opr_film film;
    float end_transmittance, surface_transmittance;
    bool has_medium;
} opr_frame;

// One convolution: out(x, y) = the sum of weight(i, j) x in(x + i - anchor_x, y + j - anchor_y).
// A separable filter is two such passes with one column each, both writing their result transposed.
typedef struct opr_filter_pass {
    const void *source;
    void *pixels;
    opr_pixel_format source_format, pixel_format;
    int width, height; // of the source
    int columns, rows, anchor_x, anchor_y;
    const float *weights; // column by column, each padded with zeros to `padded_rows`
    int padded_rows;
    bool transposed;
    float threshold; // if positive, this is taken off the source's colour first

    // If not NULL, the unfiltered picture, laid out like `pixels`. It supplies alpha, and this
    // share of its colour is added.
    const void *original;
    float original_share;
} opr_filter_pass;

// What the passes that build the distance map read and write.
typedef struct opr_cell_maps {
    opr_range *ranges;
    const uint16_t *visible_before; // for each table position, the visible entries below it
    uint8_t *distances;
    uint8_t *scratch;
} opr_cell_maps;

#endif
