// What the host hands to the kernels. Plain C that also compiles as CUDA C++.
//
// Three spaces appear here:
//   screen  normalized device x and y, -1..1 across the picture
//   scene   the world, moved to the volume's centre and measured in steps, so that floats suffice
//           at any scale and a ray's lattice is simply the whole numbers
//   grid    voxel i fills i to i + 1, as in a texture
#ifndef OPR_KERNELS_TYPES_H
#define OPR_KERNELS_TYPES_H

#include <opalray/opalray.h>

enum {
    OPR_TABLE_SIZE = 4095,
    OPR_TABLE_EMPTY = OPR_TABLE_SIZE, // one more entry, always transparent
    OPR_TABLE_ENTRIES = OPR_TABLE_SIZE + 1,
    OPR_GRADIENT_TABLE_SIZE = 1024,

    // The rays of a tile advance together, a span of steps at a time. Eight samples half a voxel
    // apart cross one cell.
    OPR_TILE_WIDTH = 8,
    OPR_TILE_HEIGHT = 4,
    OPR_TILE_RAYS = OPR_TILE_WIDTH * OPR_TILE_HEIGHT,
    OPR_SPAN = 8,

    OPR_CELL_VOXELS = 4,   // the side of a cell, the unit of skipping
    OPR_MAX_DISTANCE = 16, // in cells: no wider beam can skip
    OPR_MAX_STOPS = 2,
    OPR_MAX_STEPS = 1 << 22, // from a ray's anchor: a float still holds every half step

    // A gradient of the whole data range per mean spacing has this length. It is chosen so that
    // both ends of what occurs fit a half-precision float.
    OPR_GRADIENT_SCALE = 64,
};

// A variant is a set of these bits. On the GPU it is a compile-time constant, so a feature that is
// off leaves no code behind.
enum {
    OPR_VARIANT_SHADED = 1,
    OPR_VARIANT_GLOSSY = 2, // with highlights
    OPR_VARIANT_FUSED = 4,  // fetching a value brings its gradient along
    OPR_VARIANT_FINITE = 8, // no voxel is NaN or infinite
    OPR_VARIANT_PREINTEGRATED = 16,
    OPR_VARIANT_EXTRAS = 32, // a second stop, or the volume's own depth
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

// Totals over the table's entries below one, of extinction times colour and of extinction: how many
// times a step halves the light. Whole numbers keep the difference of two totals exact.
typedef struct opr_sums {
    int32_t r, g, b, extinction;
} opr_sums;

// One ray's samples in one span. Each stage of the march fills some of the arrays. On the GPU they
// live in registers, and on the CPU each is one vector.
typedef struct opr_batch {
    float x[OPR_SPAN], y[OPR_SPAN], z[OPR_SPAN]; // in grid space
    float value[OPR_SPAN];
    float gx[OPR_SPAN], gy[OPR_SPAN], gz[OPR_SPAN]; // the gradient, in the world's directions
    float steepness[OPR_SPAN];                      // its length, squared
    int entry[OPR_SPAN];
    float r[OPR_SPAN], g[OPR_SPAN], b[OPR_SPAN], alpha[OPR_SPAN];
} opr_batch;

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
    opr_type type;
    bool nearest;
    opr_vec3 to_gradient[3]; // rows: central differences to a world gradient

    // CPU
    const void *voxels, *bricks;
    int brick_counts[3];
    size_t brick_bytes;

    // CUDA
    unsigned long long values, smooth, gradients; // textures: as sampled, trilinear, and optional
    float gradient_gain, gradient_bias;           // from a stored gradient to a true one
} opr_field;

// The transfer function, as tables in the back end's memory.
typedef struct opr_look {
    float origin, scale;       // table position = 1 + (value - origin) x scale
    int first_visible;         // the lowest entry with any opacity
    const opr_rgba *entries;   // colour, and the opacity of one step
    const opr_sums *sums;      // for pre-integration
    opr_rgba end_terms[2];     // what the first and last entries add to `sums`
    float extinction_per_unit; // of `sums`
    const float *by_gradient;  // the factor on opacity
    float gradient_scale;      // gradient length to a position in `by_gradient`; 0 for no factor
    float units_per_step;
    float faint;  // the opacity of two steps up to which matter is faint
    float hidden; // the transmittance below which steps double
    float ambient, diffuse, specular, specular_power;
} opr_look;

// Chebyshev distances are in cells, and stop at OPR_MAX_DISTANCE.
typedef struct opr_medium {
    opr_field field;
    opr_look look;
    opr_vec3 to_grid[3]; // rows: scene to grid
    opr_vec3 grid_of_origin;
    const uint8_t *to_visible; // the distance to a cell with anything visible
    const uint8_t *to_dense;   // and to one that is not faint
    const uint8_t *corners;    // see opr_cell_corner()
    bool skips, doubles;       // whether to use the maps: to pass empty space, and for longer steps
} opr_medium;

typedef struct opr_film {
    int width, height; // of `pixels`
    int downscale;
    int first_tile[2], tiles[2]; // the columns and rows of those that the volume may cover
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
    float ended_gain; // on the colour and opacity of a ray that has reached its end
    bool jitter, has_medium;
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

// What the passes that build the cell maps read and write.
typedef struct opr_cell_maps {
    opr_range *ranges;
    const uint16_t *visible_before, *dense_before; // for each entry, the number of such below it
    uint8_t *to_visible, *to_dense, *corners;
} opr_cell_maps;

#endif
