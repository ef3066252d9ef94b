// What the host hands to the kernels. Plain C that also compiles as CUDA C++.
//
// Four spaces appear here:
//   screen  normalized device x and y, -1..1 across the picture
//   scene   the world, moved to the volumes' centre and measured in steps, so that floats suffice
//           at any scale and a ray's lattice is simply the whole numbers
//   grid    voxel i fills i to i + 1, as in a texture
//   lamp    the world again, in the texels of the coarse grid that holds shadows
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

    OPR_BOX_FACES = 6,
    OPR_MAX_PLANES = 2 * OPR_BOX_FACES + OPR_MAX_CLIP_PLANES,
    OPR_LAMP_LEVELS = 5,
};

// A variant is a set of these bits. On the GPU it is a compile-time constant, so a feature that is
// off leaves no code behind. In a mixture, a part has the features that both it and the frame name.
enum {
    OPR_VARIANT_SHADED = 1,
    OPR_VARIANT_GLOSSY = 2, // with highlights
    OPR_VARIANT_FUSED = 4,  // fetching a value brings its gradient along
    OPR_VARIANT_FINITE = 8, // no voxel is NaN or infinite
    OPR_VARIANT_PREINTEGRATED = 16,
    OPR_VARIANT_EXTRAS = 32, // a second stop, layers, cuts, or the volume's own depth
    OPR_VARIANT_SHADOWED = 64,

    // A mixture has several parts, or one with a feature that follows. It always has extras.
    OPR_VARIANT_MIXTURE = 1 << 7,
    OPR_VARIANT_MATTER = 1 << 8, // the composite mode
    OPR_VARIANT_PROJECTED = 1 << 9,
    OPR_VARIANT_ISO = 1 << 10,
    OPR_VARIANT_PAINTED = 1 << 11, // by labels or by the voxels' own colours
    OPR_VARIANT_CUBIC = 1 << 12,
    OPR_VARIANT_LOGARITHMIC = 1 << 13,

    OPR_VARIANTS_OF_MIXTURES = (1 << 14) - OPR_VARIANT_MIXTURE,
};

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
    bool nearest, cubic;
    opr_vec3 to_gradient[3]; // rows: central differences to a world gradient

    // CPU
    const void *voxels, *bricks;
    int brick_counts[3];
    size_t brick_bytes;

    // CUDA
    unsigned long long smooth, blocky;    // textures: trilinear and nearest
    unsigned long long values, gradients; // whichever of those is sampled, and an optional one
    float gradient_gain, gradient_bias;   // from a stored gradient to a true one
} opr_field;

// The transfer function, as tables in the back end's memory.
typedef struct opr_look {
    float origin, scale;       // table position = 1 + (value - origin) x scale
    int first_visible;         // the lowest entry with any opacity
    const opr_rgba *entries;   // colour, and the opacity of one step
    const float *opacities;    // of the entries, per unit
    const opr_sums *sums;      // for pre-integration
    opr_rgba end_terms[2];     // what the first and last entries add to `sums`
    float extinction_per_unit; // of `sums`
    const float *by_gradient;  // the factor on opacity
    float gradient_scale;      // gradient length to a position in `by_gradient`; 0 for no factor
    float units_per_step;
    float faint;  // the opacity of two steps up to which matter is faint
    float hidden; // the transmittance below which steps double
    float ambient, diffuse, specular, specular_power;
    float log_gain, log_bias; // unless the gain is 0, the table is by log2(value x gain + bias)
} opr_look;

// Chebyshev distances are in cells, and stop at OPR_MAX_DISTANCE.
typedef struct opr_medium {
    opr_field field;
    opr_look look;
    opr_affine to_grid;        // from the scene
    opr_vec3 low, high;        // the volume's corners, of which the field may be only a block
    const uint8_t *to_visible; // the distance to a cell with anything visible
    const uint8_t *to_dense;   // and to one that is not faint
    const uint8_t *corners;    // see opr_cell_corner()
    bool skips, doubles;       // whether to use the maps: to pass empty space, and for longer steps
} opr_medium;

// across . p + offset is the depth of a point of grid space on the side that is kept, in mean
// spacings.
typedef struct opr_plane {
    opr_vec3 across;
    float offset;
    opr_vec3 normal; // in the world, of length 1
} opr_plane;

typedef struct opr_level {
    float value; // fetched, times the part's sign
    float opacity;
} opr_level;

// Another field than the one that gives a part its values.
typedef struct opr_source {
    opr_field field;
    float gain, bias; // on what is fetched
} opr_source;

// One instance, with all that a plain march has no need of.
typedef struct opr_part {
    opr_medium medium;
    unsigned variant;
    opr_mode mode;
    float sign; // -1 where data values fall as fetched ones rise

    int plane_count;
    opr_plane planes[OPR_MAX_PLANES]; // the faces of the volume's box, and then the cuts
    int level_count;
    opr_level levels[OPR_MAX_ISOSURFACES]; // rising

    bool has_colors;
    opr_source colors[3];
    const opr_rgba *styles; // by a label's index, or NULL; see opr_find_paint()
    opr_source labels;
    opr_affine to_labels;

    opr_affine to_lamp, from_lamp;

    float units_per_texel, texels_per_spacing;
} opr_part;

// A coarse grid with two numbers from 0 to 1 in each texel, of 16 bits each. One texel of border
// lies all around: lamp space starts at the inner corner of that.
typedef struct opr_cloud {
    int size[3];
    uint32_t *texels;                    // CPU
    unsigned long long texture, surface; // CUDA
} opr_cloud;

typedef struct opr_light {
    opr_cloud reach;    // how much of the sky and of the light gets to each place
    opr_vec3 direction; // towards the light, of length 1
    float texels_per_step;
} opr_light;

// What the passes that find the light read and write.
typedef struct opr_lamp {
    opr_light light;
    opr_cloud density[OPR_LAMP_LEVELS]; // each half as fine as the one before
    const opr_part *parts;
    int part_count;
    bool is_stale; // the densities and the sky must be found again

    opr_layers shadows;
    int shadow_width, shadow_height;
    opr_affine to_shadows; // homogeneous, with the next
    opr_vec3 shadow_w;
    float shadow_w_shift;
} opr_lamp;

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
    opr_layers layers;
} opr_film;

// What a ray takes from one block to the next. If any part is a projection or an isosurface, one
// more for each part follows; their meanings are in brackets.
typedef struct opr_carry {
    opr_rgba color; // with the transmittance in place of opacity (the paint)
    float value;    // the trace's surface (the reduction's value)
    float weight;   // (the reduction's)
    int count;      // of the layers passed (of the solids that the ray is in, or OPR_UNKNOWN)
    int samples;
} opr_carry;

enum { OPR_UNKNOWN = -1 };

typedef enum opr_leg_kind {
    OPR_LEG_NONE,   // the scene is drawn whole
    OPR_LEG_BEGIN,  // starts the carries, where the rays enter the box
    OPR_LEG_PROBE,  // counts, as samples, the rays that would march in it
    OPR_LEG_BLOCK,  // marches them through it
    OPR_LEG_LAYERS, // takes them to its far side through nothing but layers
    OPR_LEG_END,    // takes them on to their stops in that way, and writes the pixels
} opr_leg_kind;

typedef struct opr_leg {
    opr_leg_kind kind;
    int records; // for each pixel
    opr_carry *carries;
    opr_affine to_grid; // from the scene to the space of the box
    opr_vec3 low, high;

    float overlap; // in steps: the uncertainty of an isosurface's place
} opr_leg;

typedef struct opr_frame {
    opr_camera camera;
    opr_medium medium; // the first part's
    opr_film film;
    float end_transmittance, surface_transmittance;
    float ended_gain; // on the colour and opacity of a ray that has reached its end
    bool jitter;
    int part_count;
    const opr_part *parts; // read only by variants with extras or shadows
    opr_light light;
    opr_leg leg; // read only by variants with extras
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
