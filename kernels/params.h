// The launch parameters: all that the host tells the marcher about one picture.
#ifndef OPR_KERNELS_PARAMS_H
#define OPR_KERNELS_PARAMS_H

#include "kernels/device/cpu/textures.h"
#include "kernels/device/cuda/textures.h"
#include "kernels/features.h"
#include "kernels/types.h"

// A number that varies linearly across the screen.
typedef struct opr_linear {
    float centre, per_x, per_y;
} opr_linear;

// Every pixel's ray, in scene space. The rays' origins lie on one plane that faces the eye, and a
// point's height is its distance beyond that plane. The near and far planes are homogeneous, as
// height over w, so that an infinite far plane (w = 0) needs no special case.
typedef struct opr_camera {
    opr_linear origin[3];
    opr_linear direction[3]; // scaled to gain one unit of height
    opr_linear near_height, near_w;
    opr_linear far_height, far_w;
    float eye_height;
    float near_depth, far_depth;   // the window depths of those planes
    float log_range, height_per_w; // for logarithmic depth, which is in use if `log_range` > 0
} opr_camera;

// Where a page's voxels are: a point of it plus `shift` is in the GPU's pool, and `value` is added
// to what is fetched there. A flat page, which has one value throughout, points to a brick of
// zeros.
typedef struct __attribute__((aligned(16))) opr_page {
    opr_vec3 shift;
    float value;
} opr_page;

// A page's state. An empty one is flat, and shows in no instance. From OPR_PAGE_FLAT on, the excess
// is the slot of its brick in the pool.
enum { OPR_PAGE_ABSENT = 0, OPR_PAGE_EMPTY = 1, OPR_PAGE_FLAT = 2 };

// What rays report of a page, in two bits.
enum { OPR_PAGE_USED = 1, OPR_PAGE_WANTED = 2, OPR_MARKS_IN_WORD = 16 };

// The page table of one level; see paging/pages.h.
typedef struct opr_paging {
    const opr_page *pages;  // NULL for a field that is held whole
    uint32_t *states;       // followed by the marks
    const opr_range *cells; // the ranges of values in each slot's cells
} opr_paging;

// A scalar field on a grid. A fetch returns values in units that suit the device, and the host
// converts tables and isovalues to those "fetched units".
typedef struct opr_field {
    int size[3];
    int macrocells[3];
    opr_type type;
    bool nearest, cubic;     // trilinear if neither
    bool has_missing;        // its floats are marked as volume/missing.h describes
    opr_vec3 to_gradient[3]; // rows of the matrix from central differences to a world gradient
    int page_bits;           // a page has 2^page_bits voxels a side
    opr_paging paging;
    union {
        opr_cpu_voxels cpu;
        opr_cuda_voxels cuda;
    };
} opr_field;

// Prefix sums over a transfer table's entries, of optical depth times colour and of optical depth.
// They are integers so that the difference of two sums is exact.
typedef struct opr_sums {
    int32_t r, g, b, optical_depth;
} opr_sums;

// A transfer function and its material, tabulated for one step length in the device's memory.
typedef struct opr_transfer_table {
    float origin, scale;     // position in the table = 1 + (value - origin) x scale
    int first_visible;       // the lowest entry with any opacity
    const opr_rgba *entries; // colour, and opacity corrected for one step
    const float *opacities;  // of the entries, per unit of length

    // For a mixture on the GPU; see device/cuda/fetch.h.
    const void *half_entries;
    int shared_slot; // from 1 on, or 0 for none

    // For pre-integration.
    const opr_sums *sums;
    opr_rgba end_terms[2];       // what the first and the last entry add to `sums`
    float optical_depth_per_sum; // of one step, for a mean of 1 in `sums`

    const float *by_gradient; // factors on opacity
    float gradient_scale;     // from a gradient's magnitude to a position in those; 0 for none
    float units_per_step;

    // The two thresholds of integrator/adaptive.h.
    float faint_opacity; // of a double step
    float occluded_transmittance;

    float ambient, diffuse, specular, specular_power;
    float log_gain, log_bias; // unless the gain is 0, the table is by log2(value x gain + bias)
} opr_transfer_table;

// A field under a transfer function: all that a ray needs to cross one volume.
typedef struct opr_medium {
    opr_field field;
    opr_transfer_table table;
    opr_affine to_grid; // from the scene
    opr_vec3 low, high; // the volume's corners, which a coarser level need not share

    // The skip maps of accel/macrocell.h, with a byte for each macrocell.
    union {
        const uint8_t *to_visible;      // the distance to one with anything visible
        const uint16_t *visible_before; // a paged field has no maps; see opr_skip_maps
    };
    union {
        const uint8_t *to_dense; // the distance to one that is more than faint
        const uint16_t *dense_before;
    };
    const uint8_t *octants; // see opr_macrocell_octant()
    bool skip_empty, adaptive_step;

    unsigned features;
    float gain; // on its colours, to the launch's `light_unit`
} opr_medium;

// For a point p of grid space, across . p + offset is its distance from the plane in mean spacings,
// positive on the side that is kept.
typedef struct opr_plane {
    opr_vec3 across;
    float offset;
    opr_vec3 normal; // in the world, of length 1
} opr_plane;

typedef struct opr_isovalue {
    float value; // in fetched units, times the instance's sign
    float opacity;
} opr_isovalue;

// A field of colour components or of labels, beside the one that gives an instance its values.
typedef struct opr_attribute {
    opr_field field;
    float gain, bias; // on what is fetched
} opr_attribute;

typedef struct opr_labelling {
    const opr_rgba *styles; // by a label's index, or NULL without labels; see volume/tint.h
    opr_attribute labels;
    opr_affine to_labels; // from the instance's grid to that of its labels
} opr_labelling;

// One opr_instance: its medium, and what only some features read.
typedef struct opr_kernel_instance {
    opr_medium medium;
    opr_mode mode;
    float sign;         // -1 if data values fall as fetched ones rise, else 1
    opr_vec3 to_own[3]; // rows of the matrix from directions in the scene to the volume's own

    int plane_count;
    opr_plane planes[OPR_MAX_PLANES]; // the faces of the volume's box, then those that clip it
    int isovalue_count;
    opr_isovalue isovalues[OPR_MAX_ISOSURFACES]; // in rising order
    int empty_band; // how many of them lie below the background; see integrator/isosurface.h

    bool has_colors, decodes_colors; // from sRGB to linear light
    opr_attribute colors[3];
    opr_labelling labelling;

    opr_affine to_light, from_light; // between its grid and light space
    float units_per_texel, texels_per_spacing;

    float carried_gain, carried_bias; // from the fetched units of the stage before
} opr_kernel_instance;

// A 3D texture of the light volume. A texel is two numbers from 0 to 1, of 16 bits each. It has a
// border of one texel all around, and light space starts at the inner corner of that.
typedef struct opr_texture3d {
    int size[3];
    union {
        opr_cpu_texels cpu;
        opr_cuda_texels cuda;
    };
} opr_texture3d;

// From a point p of light space, the way to it is `vector` - `is_point` x p.
typedef struct opr_lamp {
    opr_vec3 vector, rgb;
    float is_point;            // 1 or 0
    float per_falloff_squared; // 0 for a light that does not fade
} opr_lamp;

typedef struct opr_illumination {
    // Two to a texture: of the ambient light, and then of each lamp.
    opr_texture3d visibility[OPR_VISIBILITY_TEXTURES];
    opr_lamp lamps[OPR_MAX_LIGHTS]; // the host's, or else one that is directional
    int lamp_count;
    opr_vec3 ambient;
    float texels_per_step;
} opr_illumination;

// The buffers that a march reads and writes.
typedef struct opr_film {
    int width, height;
    int first_tile[2], tiles[2]; // the columns and rows of the tiles that volumes may cover
    opr_depth_encoding depth_encoding;
    opr_pixel_format pixel_format, layer_format;
    opr_display display;
    float display_low, display_scale;  // from steps or samples to 0..1, in a diagnostic display
    const void *depth[OPR_MAX_DEPTHS]; // either may be the nearer
    void *pixels[OPR_MAX_DEPTHS];      // the picture up to each of those
    float *surface_depth;
    opr_layers layers;
} opr_film;

// The passes that draw a paged scene. See paging/walk.h and paging/resume.h.
typedef enum opr_paged_pass_kind {
    OPR_PASS_WHOLE, // the scene is not paged
    OPR_PASS_END, // takes saved rays to their depths through nothing but layers, and writes pixels
    OPR_PASS_LAYERS, // takes them to the far side of the box in the same way
    OPR_PASS_MARCH,  // marches them up to their limits
    OPR_PASS_AIM,    // sets each limit where the ray would meet an absent page
    OPR_PASS_REPORT, // marks the pages used and wanted, and counts the stalled rays as samples
} opr_paged_pass_kind;

typedef struct opr_paged_pass {
    opr_paged_pass_kind kind;
    int record_bytes;
    void *saved; // a record for each pixel; see paging/saved_ray.h
    struct opr_ray_progress *progress;
    int pixels[2][2]; // the first and the end of the columns and of the rows to aim and report

    // The part of each ray that this process draws.
    opr_affine to_grid; // from the scene to the space of the box
    opr_vec3 low, high; // the box

    // The stage: the rays up to one distance, at one level and one step.
    float far_height;
    float piece;   // rays stall only at multiples of this many steps
    float overlap; // in steps: the uncertainty of an isosurface's place

    // For the first aim in a stage. It makes fresh rays, or with a gain other than 0 it carries
    // them over from the stage before, whose heights are mapped by this gain and shift.
    bool begins_stage;
    float height_gain, height_shift;
} opr_paged_pass;

typedef struct opr_launch_params {
    opr_camera camera;
    opr_film film;
    float end_transmittance;     // early ray termination: a ray ends at this
    float surface_transmittance; // the volume's own depth is where a ray falls to this
    float ended_gain;            // on the colour and opacity of a ray that has ended
    float light_unit; // colours stay within 0..1 along a ray, and count this much in the picture
    bool jitter;
    uint32_t jitter_shift; // added to every pixel's, as a fraction of 2^32
    int instance_count;
    const opr_kernel_instance *instances; // not read by a plain tile without shadows
    opr_illumination light;
    opr_paged_pass pass;

    // Copies from the instances, which the GPU can read as constants. The first medium has the
    // settings of the adaptive step for all.
    opr_labelling first_labelling;
    opr_medium media[OPR_MAX_INSTANCES];
} opr_launch_params;

#endif
