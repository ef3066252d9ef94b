/// Opalray's core: volumes, transfer functions, and rendering to memory. No OpenGL is needed.
///
/// Conventions that hold in every Opalray header:
///  - World space is LPS millimetres. Matrices are column-major, as in OpenGL.
///  - A struct that starts with `struct_size` may grow in later releases. In C, make one with the
///    macro of the same name. In C++, zero it and set `struct_size` to its `sizeof`. A field left
///    at zero takes its default.
///  - A function that can fail returns a status and fills `err`, which may be NULL. The libraries
///    never print and never exit.
///  - A destructor takes the address of the handle, accepts a NULL handle and leaves it NULL.
#ifndef OPALRAY_OPALRAY_H
#define OPALRAY_OPALRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OPR_VERSION "0.1.0"

#define OPR_API __attribute__((visibility("default")))

/// A pointer to a struct that lives until the end of the enclosing block. C only.
#ifndef __cplusplus
#define OPR_SIZED(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})
#endif

/// The version of the library in use, which may be newer than OPR_VERSION. Threads: any.
OPR_API const char *opr_version(void);

// ---- Errors and notes ----

typedef enum opr_status {
    OPR_OK = 0,
    OPR_ERR_ARGUMENT = 1,    ///< The caller passed something invalid.
    OPR_ERR_IO = 2,          ///< A file could not be opened, read or written.
    OPR_ERR_FORMAT = 3,      ///< A file is cut short, corrupt or of an unknown kind.
    OPR_ERR_MEMORY = 4,      ///< Host or device memory ran out.
    OPR_ERR_UNSUPPORTED = 5, ///< Valid, but not possible with this build, device or context.
    OPR_ERR_DEVICE = 6,      ///< CUDA or OpenGL failed.
    OPR_ERR_CANCELLED = 7,   ///< The caller's `cancel` callback asked to stop.
} opr_status;

typedef struct opr_error {
    opr_status status;
    char message[1020]; ///< One line: what failed, why, and what to do about it.
} opr_error;

/// Fills `err` unless it is NULL, and returns `status`. For callbacks that report a failure.
/// An argument may point into `err->message`. Threads: any.
OPR_API opr_status opr_fail(opr_error *err, opr_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/// Receives one-line notes about things that worked, but not as asked: a fallback, a guess.
/// Runs on the thread of the call that has something to say. `message` lasts until it returns.
typedef struct opr_log {
    void (*note)(void *user, const char *message);
    void *user;
} opr_log;

// ---- Volumes ----

/// The first four are rendered in their own width. The others are converted when first read.
typedef enum opr_type {
    OPR_U8 = 1,
    OPR_I16 = 2,
    OPR_U16 = 3,
    OPR_F32 = 4,
    OPR_I8 = 5,
    OPR_I32 = 6,
    OPR_U32 = 7,
    OPR_I64 = 8,
    OPR_U64 = 9,
    OPR_F64 = 10,
} opr_type;

/// Bytes in one voxel, or 0 for an unknown type. Threads: any.
OPR_API size_t opr_type_size(opr_type type);

/// "uint8", "int16", "float32" and so on, or NULL for an unknown type. Threads: any.
OPR_API const char *opr_type_name(opr_type type);

typedef enum opr_memory {
    OPR_MEMORY_HOST = 0,
    OPR_MEMORY_DEVICE = 1, ///< On the renderer's CUDA device.
} opr_memory;

/// A box of voxels in one channel, frame and level. Level 0 is full resolution.
typedef struct opr_region {
    int64_t origin[3];
    int64_t size[3];
    int channel;
    int frame;
    int level;
} opr_region;

/// Writes a region, which lies inside the volume, to `voxels`: in the volume's type and the
/// host's byte order, packed, x fastest. Calls for one volume never overlap.
typedef opr_status (*opr_read_fn)(void *user, const opr_region *region, void *voxels,
                                  opr_error *err);

enum { OPR_MAX_INSTANCES = 8 }; ///< Volumes and channels in one scene.

/// Stands for channels 0, 1 and 2 as red, green and blue, wherever a channel is taken, except in a
/// region. Its value is their brightness: the greatest of the three.
enum { OPR_CHANNEL_RGB = -3 };

/// Processes that draw one picture together, each from its own slab of the voxels. The functions
/// do what MPI's of the same names do, on bytes; no call passes more than 1 GiB. If one member
/// fails, they must fail for the others too.
typedef struct opr_team {
    size_t struct_size;
    int rank, size;
    int neighbours; ///< Members on this machine, this one included, which share its memory.
    opr_status (*broadcast)(void *user, void *bytes, size_t size, opr_error *err); ///< From rank 0.
    opr_status (*all_to_all)(void *user, const void *sent, void *received, size_t size_each,
                             opr_error *err);
    opr_status (*all_gather)(void *user, void *parts, size_t size_each,
                             opr_error *err); ///< In place.
    void *user;
} opr_team;
#define opr_team(...) OPR_SIZED(opr_team, __VA_ARGS__)

typedef struct opr_volume_params {
    size_t struct_size;
    int64_t size[3]; ///< Voxels along x, y and z.
    opr_type type;
    int channels; ///< Default 1.
    int frames;   ///< Time points. Default 1.
    bool borrow;  ///< Use `voxels` in place. They must outlive the volume.

    /// Takes voxel centres (whole indices) to the world. Shear and mirroring are allowed.
    /// Default: `spacing_mm` along the world's axes, with the first voxel at the origin.
    double index_to_lps[16];
    double spacing_mm[3]; ///< Used only where no matrix is given. Default 1.

    double slope; ///< Data value = slope x voxel + intercept. Default 1.
    double intercept;

    /// Give either `voxels` (packed; x fastest, then y, z, channel, frame) or `read`.
    const void *voxels;
    opr_read_fn read;
    void (*release)(void *user); ///< Called once, when the volume is destroyed. Optional.
    void *user;

    /// Where `voxels` lie. Device memory is always borrowed and must hold one of the first four
    /// types. A renderer copies from it on the target's stream. Such a volume can only be drawn:
    /// calls that need its values on the host fail with OPR_ERR_UNSUPPORTED.
    opr_memory memory;

    /// What the source says of its channels. A renderer ignores both.
    bool is_rgb;                                ///< The first three are red, green and blue.
    float channel_colors[OPR_MAX_INSTANCES][3]; ///< To show each in; black where none is named.

    /// Bytes of host memory for what comes from `read`. Default: most of what is free. A time point
    /// that would take over a third of it is streamed.
    uint64_t memory_budget;

    /// Optional, and copied. Every member makes the same calls on such a volume, in the same order,
    /// and gets the same results. It is streamed.
    const opr_team *team;

    /// Never hold all the voxels, but only a coarser overview and the regions in use. Passes over
    /// them read them again. The header says whether this holds, for any reason.
    bool streamed;

    /// A region may cost as much as all voxels, as in a compressed stream. Only a lack of memory
    /// then makes the volume streamed, and not its budget.
    bool sequential;

    /// Which DICOM series this is, for `opr_open_params.series` to open it again; otherwise NULL.
    /// It holds no patient's name or ID. It is not copied, so it must outlive the volume.
    const char *series;
} opr_volume_params;
#define opr_volume_params(...) OPR_SIZED(opr_volume_params, __VA_ARGS__)

/// A header and a source of voxels. Threads: any number may use one volume at once.
typedef struct opr_volume opr_volume;

/// Makes a volume. `read` is not called yet; on failure neither is `release`.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_volume_create(const opr_volume_params *params, opr_volume **out,
                                     opr_error *err);
OPR_API void opr_volume_destroy(opr_volume **volume);

/// Says that the voxels have changed; renderers pick them up on their next render, in the memory
/// they already have. `voxels` replaces the pointer of a borrowing volume and is copied by any
/// other; pass NULL if they changed in place or come from a reader.
/// Errors: OPR_ERR_ARGUMENT. Threads: not while another thread uses the volume.
OPR_API opr_status opr_volume_update(opr_volume *volume, const void *voxels, opr_error *err);

/// The header with every default filled in; `spacing_mm` holds the lengths of the matrix's
/// columns. Lasts as long as the volume.
OPR_API const opr_volume_params *opr_volume_header(const opr_volume *volume);

/// The world-aligned box around the volume, which fills indices -0.5 .. size - 0.5.
OPR_API void opr_volume_bounds(const opr_volume *volume, double low_mm[3], double high_mm[3]);

/// Copies a region out, as opr_read_fn describes. Errors: OPR_ERR_ARGUMENT, and the reader's.
OPR_API opr_status opr_volume_read(const opr_volume *volume, const opr_region *region, void *voxels,
                                   opr_error *err);

/// Reads one channel of one frame now, not when first drawn, so that a bad file fails here.
/// A volume keeps the frame it read last, for up to eight channels; a streamed one, its overview.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY, the reader's.
OPR_API opr_status opr_volume_load(const opr_volume *volume, int channel, int frame,
                                   opr_error *err);

/// Reads a frame ahead and keeps it beside the last one, so that the next call to need it does not
/// wait. Meant for another thread: drawing the present frame goes on meanwhile.
/// Errors: as opr_volume_load().
OPR_API opr_status opr_volume_prefetch(const opr_volume *volume, int channel, int frame,
                                       opr_error *err);

/// In data units, over the finite voxels. With none of those, min, max and mean are 0.
typedef struct opr_statistics {
    size_t struct_size;
    uint64_t finite_count;
    double min, max, mean;
    double centroid_lps[3]; ///< Weighted by value - min; the centre where all are equal.
} opr_statistics;

/// Fills `out`, whose `struct_size` the caller sets. Errors: as opr_volume_load().
OPR_API opr_status opr_volume_statistics(const opr_volume *volume, int channel, int frame,
                                         opr_statistics *out, opr_error *err);

/// Counts the finite values in `bins` equal bins from `low` to `high`. Values outside count in
/// the end bins. Errors: as opr_volume_load().
OPR_API opr_status opr_volume_histogram(const opr_volume *volume, int channel, int frame,
                                        double low, double high, uint64_t *counts, size_t bins,
                                        opr_error *err);

// ---- Transfer functions ----

/// Curves are linear between points and constant beyond the ends. Two points at one value make a
/// step. Points are in rising order of value.
typedef struct opr_opacity_point {
    double value;
    double opacity; ///< 0..1
} opr_opacity_point;

typedef struct opr_color_point {
    double value;
    double rgb[3]; ///< Display values, 0..1.
} opr_color_point;

typedef enum opr_lighting {
    OPR_LIGHTING_DEFAULT = 0,
    OPR_LIGHTING_OFF = 1,
    OPR_LIGHTING_PHONG = 2, ///< A two-sided headlight on the gradient.

    /// The scene's light with soft shadows, and ambient occlusion. Every instance that is not a
    /// projection casts them, however it is lit itself.
    OPR_LIGHTING_SHADOWS = 3,
} opr_lighting;

typedef enum opr_sampling {
    OPR_SAMPLING_DEFAULT = 0,
    OPR_SAMPLING_LINEAR = 1,
    OPR_SAMPLING_NEAREST = 2,
    OPR_SAMPLING_CUBIC = 3, ///< A B-spline: it smooths the steps between thick slices.
} opr_sampling;

/// The data values at `count` points of the world, of three numbers each; NaN outside the volume.
/// `sampling` is linear or nearest. A streamed volume answers from its overview, except for a
/// single point. Errors: as opr_volume_load(), and OPR_ERR_UNSUPPORTED for several points of a
/// team's.
OPR_API opr_status opr_volume_sample(const opr_volume *volume, int channel, int frame,
                                     opr_sampling sampling, const double *points_lps, size_t count,
                                     double *values, opr_error *err);

/// The three projections reduce the values along a ray to one, and show its colour and its opacity
/// as they stand, unlit. Whatever lies behind them ends their rays as far as it is opaque.
typedef enum opr_mode {
    OPR_MODE_DEFAULT = 0,
    OPR_MODE_COMPOSITE = 1, ///< Matter that absorbs and glows.
    OPR_MODE_MAXIMUM = 2,
    OPR_MODE_MINIMUM = 3,
    OPR_MODE_AVERAGE = 4, ///< By length.
    OPR_MODE_ISO = 5,     ///< Surfaces, in the function's colours.
} opr_mode;

enum { OPR_MAX_ISOSURFACES = 4 };

/// The boundary of the solid in which values are at least `value`. Cuts through it are capped.
typedef struct opr_isosurface {
    double value;
    double transparency; ///< 0..1
} opr_isosurface;

/// Lit colour = colour x (ambient + diffuse x f) + specular x f^specular_power, f = |normal . ray|.
typedef struct opr_material {
    double ambient, diffuse, specular, specular_power;
} opr_material;

typedef struct opr_transfer_params {
    size_t struct_size;
    const opr_opacity_point *opacity; ///< By data value. At least one point.
    size_t opacity_count;
    const opr_color_point *color; ///< By data value. Default: white.
    size_t color_count;

    /// A factor on opacity, by gradient magnitude: data units per mean voxel spacing, saturating
    /// at a quarter of the data range. Default: 1 everywhere.
    const opr_opacity_point *gradient_opacity;
    size_t gradient_opacity_count;

    /// A path of length L at opacity a lets (1 - a)^(L / unit) through. Default 1.
    double opacity_unit_mm;
    opr_lighting lighting; ///< Default off.
    opr_sampling sampling; ///< Default linear.
    opr_material material; ///< Default, where all four are zero: 0.25, 0.75, 0.2, 24.

    opr_mode mode; ///< Default composite.

    /// For OPR_MODE_ISO, in any order. Default: one, opaque, where opacity first reaches half of
    /// its greatest.
    const opr_isosurface *isosurfaces;
    size_t isosurface_count;

    /// Colour and opacity are linear in the logarithm of the value, so that a function can span
    /// many decades. The points of a curve that has several must lie above 0.
    bool logarithmic;
} opr_transfer_params;
#define opr_transfer_params(...) OPR_SIZED(opr_transfer_params, __VA_ARGS__)

/// How values look. Immutable: to edit one, create another from its description; a renderer
/// notices the change by itself. Threads: any number may use one at once.
typedef struct opr_transfer opr_transfer;

/// Copies the points. Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_transfer_create(const opr_transfer_params *params, opr_transfer **out,
                                       opr_error *err);

/// Makes a function that suits a volume, from its histogram. Errors: as opr_volume_load().
OPR_API opr_status opr_transfer_create_automatic(const opr_volume *volume, int channel, int frame,
                                                 opr_transfer **out, opr_error *err);
typedef struct opr_colormap {
    const char *name;
    const char *summary;
} opr_colormap;

/// The colour maps built in, from index 0; NULL past the last. Lightness changes evenly along each.
OPR_API const opr_colormap *opr_colormap_at(size_t index);

typedef struct opr_ramp_params {
    size_t struct_size;
    int channel, frame;
    opr_mode mode;

    const char *colormap; ///< By name. Default: one colour.
    double rgb[3];        ///< That colour. Default white.

    /// The values at the two ends. Default: percentiles of what this mode shows.
    double range[2];
    bool logarithmic;
} opr_ramp_params;
#define opr_ramp_params(...) OPR_SIZED(opr_ramp_params, __VA_ARGS__)

/// Makes a function whose opacity rises across a range of values, as suits a projection, a channel
/// of a microscope or a simulation. `params` may be NULL. Errors: as opr_volume_load().
OPR_API opr_status opr_transfer_create_ramp(const opr_volume *volume, const opr_ramp_params *params,
                                            opr_transfer **out, opr_error *err);
OPR_API void opr_transfer_destroy(opr_transfer **transfer);

/// The description with every default filled in. Lasts as long as the function.
OPR_API const opr_transfer_params *opr_transfer_describe(const opr_transfer *transfer);

/// The colour of a value, and then its opacity per unit.
OPR_API void opr_transfer_evaluate(const opr_transfer *transfer, double value, double rgba[4]);

// ---- What to draw ----

/// Aligned with the world's axes.
typedef struct opr_box {
    double low_mm[3], high_mm[3];
} opr_box;

enum { OPR_MAX_CLIP_PLANES = 6 };

/// Keeps the points p of the world where normal . p + offset >= 0.
typedef struct opr_clip_plane {
    double normal[3];
    double offset;
} opr_clip_plane;

typedef enum opr_label_effect {
    OPR_LABEL_AUTOMATIC = 0, ///< Label 0 is plain, and the others get opr_label_color().
    OPR_LABEL_PLAIN = 1,
    OPR_LABEL_COLORED = 2, ///< The style's colour, at the brightness of the function's own.
    OPR_LABEL_HIDDEN = 3,
} opr_label_effect;

typedef struct opr_label_style {
    int64_t label;
    opr_label_effect effect;
    double rgb[3];
} opr_label_style;

/// A colour that tells a label from those with nearby numbers. Threads: any.
OPR_API void opr_label_color(int64_t label, double rgb[3]);

/// A segmentation: a volume of whole numbers, at most 65536 different ones, in host memory and on
/// any grid. A point has the label of the nearest voxel, and 0 outside.
typedef struct opr_label_map {
    size_t struct_size;
    const opr_volume *volume;
    int channel, frame;
    const opr_label_style *styles; ///< Of two for one label, the later holds.
    size_t style_count;
    opr_label_effect others; ///< For labels without a style. Not OPR_LABEL_COLORED.
} opr_label_map;
#define opr_label_map(...) OPR_SIZED(opr_label_map, __VA_ARGS__)

/// Counts a map's different labels, and writes the lowest `capacity` of them, rising. Label 0 is
/// always among them. Errors: OPR_ERR_UNSUPPORTED for too many, and as opr_volume_load().
OPR_API opr_status opr_label_map_list(const opr_label_map *map, int64_t *labels, size_t capacity,
                                      size_t *count, opr_error *err);

/// One channel of one frame of a volume, and how it looks.
typedef struct opr_instance {
    size_t struct_size;
    const opr_volume *volume;
    const opr_transfer *transfer;

    /// With OPR_CHANNEL_RGB, voxels keep their own colours, at the brightness of the function's.
    int channel;
    int frame;

    /// These are optional. A face that the first two cut is lit as the plane that it is.
    const opr_box *crop;
    const opr_clip_plane *clip_planes;
    size_t clip_plane_count;
    const opr_label_map *labels;
} opr_instance;
#define opr_instance(...) OPR_SIZED(opr_instance, __VA_ARGS__)

/// The two diagnostic displays are opaque and span the scene's `display_range`.
typedef enum opr_display {
    OPR_DISPLAY_PICTURE = 0,
    OPR_DISPLAY_DEPTH = 1,   ///< Eye to each ray's stop in mm: white when near, black when far.
    OPR_DISPLAY_SAMPLES = 2, ///< Samples a pixel took: black, through red and yellow, to white.
} opr_display;

/// Which end of the projection's depth range is the near plane.
typedef enum opr_z_order {
    /// A perspective matrix shows it. An orthographic one is taken to look along -z in eye space.
    OPR_Z_DETECT = 0,
    OPR_Z_STANDARD = 1, ///< Clip z grows with distance.
    OPR_Z_REVERSED = 2,
} opr_z_order;

enum { OPR_MAX_REFINEMENT = 64 };

typedef struct opr_scene {
    size_t struct_size;
    /// An array of up to OPR_MAX_INSTANCES. They mix at each sample, so their order does not
    /// matter.
    const opr_instance *instances;
    size_t instance_count; ///< Must be set too.

    const float *view;       ///< World to eye: 16 floats.
    const float *projection; ///< Eye to clip: 16 floats. The far plane may be at infinity.
    opr_z_order z_order;

    /// Set this if the depth buffer holds log2(1 + clip w) / log2(1 + log_depth_far), which no
    /// matrix reveals. Perspective only. Default: ordinary depth.
    double log_depth_far;

    /// Distance between samples, in the smallest spacing of all. Steps of up to 1.5 double where
    /// that barely shows. Default: about 0.5, or 0.8 for a gentle transfer function that uses no
    /// gradients.
    double step_voxels;

    /// Divides the step. The default of 1 suits a moving picture; 4 clears a still one of the noise
    /// of jitter, in about three times as long.
    int refinement;
    bool disable_jitter; ///< Sample all rays at the same distances: rings in the place of noise.
    bool plain_steps;    ///< One point sample each step: no doubling and no pre-integration.

    double end_opacity;    ///< A ray ends at this opacity. Default 1 - 1/255, which counts as 1.
    bool disable_skipping; ///< Sample empty space too. Slower; the pixels are the same.
    bool count_samples;    ///< Fill `samples` in opr_render_stats.

    opr_display display;
    double display_range[2]; ///< Default: the volume's own extent in distance or samples.

    /// Polled on the calling thread between blocks, and during a render on the CPU. Return true to
    /// abandon it.
    bool (*cancel)(void *user);
    void *cancel_user;

    /// Towards the light of OPR_LIGHTING_SHADOWS, in the world. Default: above the eye, to its
    /// left.
    double light_direction[3];

    /// Where the volumes would be drawn in blocks, draw a coarser level of them, which is kept.
    /// For a moving picture. opr_render_stats says whether it was used.
    bool preview;
} opr_scene;
#define opr_scene(...) OPR_SIZED(opr_scene, __VA_ARGS__)

// ---- Where to draw it ----

/// Both hold red, green, blue and alpha in that order, premultiplied.
typedef enum opr_pixel_format {
    OPR_PIXEL_RGBA8 = 0,
    OPR_PIXEL_RGBA32F = 1,
} opr_pixel_format;

/// Window depth, 0..1, in four bytes a pixel.
typedef enum opr_depth_encoding {
    OPR_DEPTH_FLOAT = 0,
    OPR_DEPTH_HIGH_24 = 1, ///< Bits 31..8, as GL_UNSIGNED_INT_24_8.
    OPR_DEPTH_LOW_24 = 2,  ///< Bits 23..0.
} opr_depth_encoding;

enum { OPR_MAX_LAYERS = 16 };

/// Translucent surfaces, as depth peeling finds them: one picture after another, nearest first.
typedef struct opr_layers {
    int count;
    const float *depths;
    const uint8_t *colors; ///< OPR_PIXEL_RGBA8. Alpha is 0 where a layer has no surface.
} opr_layers;

/// The host's geometry as the light sees it. It shades the instances that are lit with shadows.
typedef struct opr_shadow_map {
    int width, height;
    opr_layers layers; ///< In any order. Only alpha counts; without colours, all are opaque.

    /// From the world to the map: 16 floats. After division by w, x and y run from 0 to 1 across
    /// it, and z is depth as it is stored, growing away from the light. A depth of 1 is empty.
    const float *matrix;
} opr_shadow_map;

/// Rows are packed and run bottom to top, as in OpenGL. Buffers are aligned to their pixel size
/// on the device, and to their element size on the host.
typedef struct opr_target {
    size_t struct_size;
    int width, height; ///< Either may be 0: nothing is drawn.

    /// One ray for each square of this many pixels a side, so `pixels` has width / downscale by
    /// height / downscale of them, rounded up. `depth` keeps its full size. Default 1.
    int downscale;

    opr_pixel_format pixel_format;
    void *pixels;
    const void *depth; ///< Where rays stop. Default: at the far plane.
    opr_depth_encoding depth_encoding;

    /// Where the buffers lie. A render to host memory is complete when the call returns;
    /// one to device memory is queued on `cuda_stream`.
    opr_memory memory;
    void *cuda_stream; ///< A cudaStream_t. Default: the default stream.

    /// How clip coordinates became this window's, as set by glDepthRange and glClipControl.
    double depth_range[2]; ///< Default 0, 1.
    bool clip_zero_to_one; ///< Clip z runs from 0, not -1.
    bool top_row_first;    ///< In all of the buffers.

    /// Another stop for each ray, nearer or farther, and the picture up to it: both from one
    /// march. For the two extremes of a multisampled pixel. Give both or neither.
    const void *second_depth;
    void *second_pixels;

    /// Receives, at the size of `pixels`, the window depth at which opacity passes
    /// `surface_opacity`, and NaN where it never does. Optional.
    float *surface_depth;
    double surface_opacity; ///< Below the scene's `end_opacity`. Default 0.5.

    /// Both are optional, and lie in `memory` too. Layers have the size of `depth` and hold window
    /// depth. Those in front of a ray's stop are blended into `pixels`, in their place on the ray.
    opr_layers layers;
    opr_shadow_map shadow;
} opr_target;
#define opr_target(...) OPR_SIZED(opr_target, __VA_ARGS__)

// ---- Renderers ----

typedef enum opr_backend {
    OPR_BACKEND_AUTO = 0, ///< CUDA where it works, else the CPU.
    OPR_BACKEND_CUDA = 1,
    OPR_BACKEND_CPU = 2,
} opr_backend;

/// "auto", "cuda" or "cpu"; NULL for any other value. Threads: any.
OPR_API const char *opr_backend_name(opr_backend backend);

typedef struct opr_renderer_params {
    size_t struct_size;
    opr_backend backend;
    const int *cuda_device; ///< The CUDA ordinal to use. Default: the first that works.
    opr_log log;

    /// Bytes of voxel data that it may hold. Default: most of what is free. Volumes that need more,
    /// exceed the largest texture or belong to a team are drawn in blocks, to the same picture.
    uint64_t memory_budget;
} opr_renderer_params;
#define opr_renderer_params(...) OPR_SIZED(opr_renderer_params, __VA_ARGS__)

/// Holds the voxels and acceleration data of what it drew last. A CUDA renderer makes its device
/// the calling thread's current one. Threads: one at a time.
typedef struct opr_renderer opr_renderer;

/// `params` may be NULL. Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY, and OPR_ERR_UNSUPPORTED when
/// CUDA was demanded and cannot run.
OPR_API opr_status opr_renderer_create(const opr_renderer_params *params, opr_renderer **out,
                                       opr_error *err);
OPR_API void opr_renderer_destroy(opr_renderer **renderer);

typedef struct opr_renderer_info {
    opr_backend backend; ///< Never OPR_BACKEND_AUTO.
    int cuda_device;     ///< -1 on the CPU.
    const char *device;  ///< The GPU's name, or the threads and instruction set.
    const char *reason;  ///< Why this back end runs.
} opr_renderer_info;

/// Lasts as long as the renderer. Later releases may add fields at the end.
OPR_API const opr_renderer_info *opr_renderer_describe(const opr_renderer *renderer);

/// Draws a scene. With the same volumes, functions, labels and sizes as before it allocates
/// nothing, unless it draws in blocks; it then also waits for the GPU, and refuses shadows by name.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_UNSUPPORTED, OPR_ERR_MEMORY, OPR_ERR_DEVICE,
/// OPR_ERR_CANCELLED, and the volume reader's. The renderer stays usable after any of them.
OPR_API opr_status opr_render(opr_renderer *renderer, const opr_scene *scene,
                              const opr_target *target, opr_error *err);

typedef struct opr_render_stats {
    size_t struct_size;
    double march_ms;      ///< The marcher alone, with the light of its shadows.
    uint64_t samples;     ///< 0 unless the scene asked to count them.
    uint64_t voxel_bytes; ///< Voxel data that the back end holds, stored gradients included.
    bool reversed_z;      ///< Window depth fell with distance, in the last render begun.
    double light_ms; ///< The part of `march_ms` that finds the light, whatever the picture's size.

    uint64_t peak_voxel_bytes; ///< The most that `voxel_bytes` was during the render.

    /// Without blocks these are 0. Those that show nothing are neither loaded nor drawn.
    uint64_t blocks, blocks_drawn, blocks_loaded;
    double load_ms; ///< Reading and uploading those.
    int coarseness; ///< Of a preview: how many voxels a side one of its stands for. Otherwise 0.
} opr_render_stats;

/// Fills `out`, whose `struct_size` the caller sets, for the newest finished render. With `wait`
/// that is the last one begun; without, the call never blocks. Errors: OPR_ERR_ARGUMENT.
OPR_API opr_status opr_renderer_stats(opr_renderer *renderer, bool wait, opr_render_stats *out,
                                      opr_error *err);

// ---- Post-processing ----

enum { OPR_MAX_KERNEL_SIDE = 64, OPR_MAX_SIGMA = 32 };

typedef enum opr_filter_kind {
    OPR_FILTER_KERNEL = 1,
    OPR_FILTER_SHARPEN = 2, ///< Five times a pixel, less its four neighbours.
    OPR_FILTER_BLUR = 3,    ///< A Gaussian, out to four sigma.
    OPR_FILTER_BLOOM = 4,   ///< Adds a blurred copy of whatever is brighter than a threshold.
} opr_filter_kind;

typedef struct opr_filter_params {
    size_t struct_size;
    opr_filter_kind kind;

    /// For a kernel. The weights lie over the picture as written, top row first, with the one at
    /// (width / 2, height / 2) on the pixel being computed. They are not normalized.
    int width, height;
    const float *weights;

    double sigma;    ///< For blur and bloom, in pixels, up to OPR_MAX_SIGMA. Default 2 and 12.
    double headroom; ///< For bloom: levels above 1 - headroom glow. Default 0.4.
    double strength; ///< For bloom. Default 1.5.
} opr_filter_params;
#define opr_filter_params(...) OPR_SIZED(opr_filter_params, __VA_ARGS__)

/// A convolution, with the picture's edges clamped. Alpha is filtered along with colour if the
/// weights sum to 1, and is kept otherwise and under bloom. Immutable. Threads: any number.
typedef struct opr_filter opr_filter;

/// Copies the weights. Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_filter_create(const opr_filter_params *params, opr_filter **out,
                                     opr_error *err);
OPR_API void opr_filter_destroy(opr_filter **filter);

/// Filters `source` into the target's `pixels`. It has their size, format and memory, and must not
/// overlap them. The target's depth fields and `downscale` play no part.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_UNSUPPORTED, OPR_ERR_MEMORY, OPR_ERR_DEVICE.
OPR_API opr_status opr_filter_apply(opr_renderer *renderer, const opr_filter *filter,
                                    const void *source, const opr_target *target, opr_error *err);

#ifdef __cplusplus
}
#endif

#endif
