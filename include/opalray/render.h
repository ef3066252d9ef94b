/// Drawing volumes into memory, on CUDA or the CPU. No OpenGL is needed.
#ifndef OPALRAY_RENDER_H
#define OPALRAY_RENDER_H

#include <opalray/transfer.h>

#ifdef __cplusplus
extern "C" {
#endif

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

    /// From the volume's space to the world: 16 floats, affine. It may change in every frame, at no
    /// cost. Labels and the function's unit of opacity go with the volume, so a scaled copy looks
    /// the same; cuts and lights stay in the world. Default: the identity.
    const float *model;

    /// A factor on the light that it sends out, which may then exceed white. Default 1.
    double emission;
} opr_instance;
#define opr_instance(...) OPR_SIZED(opr_instance, __VA_ARGS__)

/// How far the visible part of an instance reaches, for framing a view. For each of `count`
/// directions, of three numbers each, it gives the greatest dot product with a point of that part,
/// or -INFINITY if nothing shows. It goes by boxes of voxels, some 32 a side, and so errs outwards.
/// Labels do not count. Errors: as opr_volume_load().
OPR_API opr_status opr_instance_reach(const opr_instance *instance, const double *directions,
                                      size_t count, double *reach, opr_error *err);

/// Makes a coarse volume in host memory that stands in for one in device memory, to fit transfer
/// functions and views to. It fetches at most 131,072 voxels of each channel and frame that is
/// asked for, on the default stream. `volume` must outlive it. Errors: as opr_volume_create().
OPR_API opr_status opr_volume_create_stand_in(const opr_volume *volume, opr_volume **out,
                                              opr_error *err);

enum { OPR_MAX_LIGHTS = 4 };

typedef enum opr_light_kind { OPR_LIGHT_DIRECTIONAL = 0, OPR_LIGHT_POINT = 1 } opr_light_kind;

/// One of the host's lights.
typedef struct opr_light {
    opr_light_kind kind;
    double vector[3]; ///< In the world: the direction towards it, or the place of a point light.
    double rgb[3];    ///< Factors on a lit colour. They may exceed 1.

    /// A point light is divided by 1 + (distance / falloff)^2. Default: it does not fade.
    double falloff_mm;
} opr_light;

/// All but the picture are opaque. Depth and samples span the scene's `display_range`.
typedef enum opr_display {
    OPR_DISPLAY_PICTURE = 0,
    OPR_DISPLAY_DEPTH = 1,   ///< Eye to each ray's stop in mm: white when near, black when far.
    OPR_DISPLAY_SAMPLES = 2, ///< Samples a pixel took: black, through red and yellow, to white.

    /// The share of light that reaches each ray's stop, in red, green and blue alike. Projections
    /// absorb none. Seen from a light, this is the volumes' shadow.
    OPR_DISPLAY_TRANSMITTANCE = 3,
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
    size_t instance_count; ///< Must be set too. For an empty scene, leave `instances` NULL.

    const float *view;       ///< World to eye: 16 floats.
    const float *projection; ///< Eye to clip: 16 floats. The far plane may be at infinity.
    opr_z_order z_order;

    /// Set this if the depth buffer holds log2(1 + clip w) / log2(1 + log_depth_far), which no
    /// matrix reveals. Perspective only. Default: ordinary depth.
    double log_depth_far;

    /// Distance between samples, in the smallest spacing of all. Steps of up to 1.5 double where
    /// that barely shows. Default: from 0.5 to 1, by the error that trial rays through these voxels
    /// find under this transfer function.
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

    /// Polled on the calling thread before the march, while bricks are read, and during a march on
    /// the CPU. Return true to abandon the render.
    bool (*cancel)(void *user);
    void *cancel_user;

    /// Towards the light of OPR_LIGHTING_SHADOWS, in the world. Default: above the eye, to its
    /// left.
    double light_direction[3];

    /// For a moving picture of volumes that are paged. The render waits for no read: it draws what
    /// is missing from a coarser level, and has it read in the background. A volume without a
    /// pyramid shows its overview. opr_render_stats says how coarse the picture is.
    bool preview;

    /// The point of the world that `view` takes as its origin. Floats cannot place a camera in a
    /// scene that lies millions of times its size from the world's own.
    double view_origin_mm[3];

    /// Shifts the pattern of jitter. Count it up in each frame, and temporal antialiasing averages
    /// the noise away.
    uint64_t jitter_seed;

    /// With any light or ambient colour, these replace the headlight and `light_direction` for all
    /// instances that are lit. Each casts shadows on those with OPR_LIGHTING_SHADOWS; a shadow map
    /// belongs to the first.
    const opr_light *lights;
    size_t light_count;
    double ambient_rgb[3]; ///< A factor on the material's ambient term.
} opr_scene;
#define opr_scene(...) OPR_SIZED(opr_scene, __VA_ARGS__)

// ---- Where to draw it ----

/// Both hold red, green, blue and alpha in that order, premultiplied.
typedef enum opr_pixel_format {
    OPR_PIXEL_RGBA8 = 0,
    OPR_PIXEL_RGBA32F = 1,
} opr_pixel_format;

/// What the numbers in a picture mean. Transfer functions, labels and RGB voxels always hold
/// display values.
typedef enum opr_color_space {
    OPR_COLOR_AUTO = 0,    ///< Display values in memory; in OpenGL, whatever the frame holds.
    OPR_COLOR_DISPLAY = 1, ///< Colours are lit and mixed as they stand. Lighting stops at white.
    OPR_COLOR_LINEAR = 2,  ///< They are decoded from sRGB first, and light has no upper limit.
} opr_color_space;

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
    const uint8_t *colors; ///< Premultiplied RGBA. Alpha is 0 where a layer has no surface.
} opr_layers;

/// The host's geometry as the light sees it. It shades the instances that are lit with shadows.
typedef struct opr_shadow_map {
    int width, height;
    opr_layers layers; ///< In any order, of 8 bits. Only alpha counts; without colours, opaque.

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

    opr_color_space color_space;   ///< Of the pixels and of the layers' colours.
    opr_pixel_format layer_format; ///< Of those colours.

    /// With `downscale`, stretch the picture to the full size, which all outputs then have. Each
    /// pixel goes by its own depth, so geometry keeps its exact outline.
    bool upsample;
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

typedef enum opr_integrator {
    OPR_INTEGRATOR_FAST = 0,

    /// The plain loop of docs/how-it-works.md, for learning and for checking. It draws one
    /// composite volume with linear or nearest sampling and Phong lighting, as the fast one does
    /// with `plain_steps`. opr_render() refuses anything else by name, with OPR_ERR_UNSUPPORTED.
    OPR_INTEGRATOR_SIMPLE = 1,
} opr_integrator;

/// "fast" or "simple"; NULL for any other value. Threads: any.
OPR_API const char *opr_integrator_name(opr_integrator integrator);

typedef struct opr_renderer_params {
    size_t struct_size;
    opr_backend backend;
    const int *cuda_device; ///< Default: the thread's current one, or else the first that works.
    opr_log log;

    /// Bytes of voxel data that it may hold. Default: most of what is free. Volumes that need more,
    /// exceed the largest texture or belong to a team are paged: rays ask for bricks as they go.
    /// A pyramid that exceeds this is drawn at the levels where a voxel is no larger than a pixel.
    uint64_t memory_budget;

    opr_integrator integrator;
    int threads; ///< The most that its work on the CPU may use. Default: opr_thread_count().
} opr_renderer_params;
#define opr_renderer_params(...) OPR_SIZED(opr_renderer_params, __VA_ARGS__)

/// Holds the voxels and acceleration data of what it drew last. Instances of one channel share its
/// voxels. A CUDA renderer makes its device the calling thread's current one. Threads: one at a
/// time. After fork(), a child can use the CPU back end, but not CUDA if its parent had.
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
/// nothing, unless it pages them; it then also waits for the GPU.
/// Errors: OPR_ERR_ARGUMENT, OPR_ERR_UNSUPPORTED, OPR_ERR_MEMORY, OPR_ERR_DEVICE,
/// OPR_ERR_CANCELLED, and the volume reader's. The renderer stays usable after any of them.
OPR_API opr_status opr_render(opr_renderer *renderer, const opr_scene *scene,
                              const opr_target *target, opr_error *err);

// ---- Picking ----

typedef struct opr_pick_params {
    size_t struct_size;
    int width, height;      ///< Of the viewport.
    double x, y;            ///< From its lower left corner. The first pixel's centre is 0.5, 0.5.
    bool clip_zero_to_one;  ///< As in opr_target.
    double surface_opacity; ///< Default 0.5.
} opr_pick_params;
#define opr_pick_params(...) OPR_SIZED(opr_pick_params, __VA_ARGS__)

/// What was picked, in order of preference.
typedef enum opr_pick_kind {
    OPR_PICK_NOTHING = 0,
    OPR_PICK_SURFACE = 1, ///< The place where the ray's opacity passes `surface_opacity`.
    OPR_PICK_FAINT = 2,   ///< It never does: the place where it has half of what it gets.
    OPR_PICK_EXTREME = 3, ///< The value that a projection shows; for an average, the greatest.
} opr_pick_kind;

typedef struct opr_pick_result {
    size_t struct_size;
    opr_pick_kind kind;
    int instance;       ///< The index of the one that shows most there, or -1.
    double point_mm[3]; ///< In the world.
    double distance_mm; ///< From the near plane, to compare with the host's own geometry.
    double value;       ///< The instance's data value there.
    int64_t label;      ///< In its label map; without one, 0.
} opr_pick_result;

/// Finds what a scene shows at a point of the viewport, by marching that ray as a picture would.
/// Fills `out`, whose `struct_size` the caller sets. Errors: as opr_render().
OPR_API opr_status opr_pick(opr_renderer *renderer, const opr_scene *scene,
                            const opr_pick_params *params, opr_pick_result *out, opr_error *err);

// ---- Statistics ----

typedef struct opr_render_stats {
    size_t struct_size;
    double march_ms;      ///< The marcher alone, with the light of its shadows.
    uint64_t samples;     ///< 0 unless the scene asked to count them.
    uint64_t voxel_bytes; ///< Voxel data that the back end holds, stored gradients included.
    bool reversed_z;      ///< Window depth fell with distance, in the last render begun.
    double light_ms; ///< The part of `march_ms` that finds the light, whatever the picture's size.

    uint64_t peak_voxel_bytes; ///< The most that `voxel_bytes` was during the render.

    /// Without paging the rest is 0. These count bricks: those of all levels, those that rays read,
    /// and those that were loaded for that. One that shows nothing is never drawn.
    uint64_t blocks, blocks_drawn, blocks_loaded;
    double load_ms; ///< Waiting for those, and uploading them.

    /// Of a preview: how many voxels a side the coarsest of its own stands for. Otherwise 0.
    int coarseness;
    bool is_refining; ///< A preview lacked some bricks, so a later one may be sharper.
    int finest_level, coarsest_level; ///< Of the pyramids in the picture.
} opr_render_stats;

/// Fills `out`, whose `struct_size` the caller sets, for the newest finished render. With `wait`
/// that is the last one begun; without, the call never blocks. Errors: OPR_ERR_ARGUMENT.
OPR_API opr_status opr_renderer_stats(opr_renderer *renderer, bool wait, opr_render_stats *out,
                                      opr_error *err);

#ifdef __cplusplus
}
#endif

#endif
