/// Draws volumes into an OpenGL frame. Rays stop at the depth that is already there.
///
/// This header needs no OpenGL header and works beside any loader.
/// Threads: use a handle only while the context it was created in is current. In any other, even
/// one that shares objects, calls fail with OPR_ERR_ARGUMENT.
#ifndef OPALRAY_GL_H
#define OPALRAY_GL_H

#include <opalray/opalray.h>

#ifdef __cplusplus
extern "C" {
#endif

/// How depth gets from the framebuffer to the marcher. All but `off` give the same picture,
/// except that only `shader`, `shared` and `image` keep multisampled silhouettes exact.
typedef enum opr_depth_mode {
    OPR_DEPTH_MODE_AUTO = 0,           ///< The fastest that works and passes a check of its values.
    OPR_DEPTH_MODE_SHADER = 1,         ///< To a texture; a shader writes that into a pixel buffer.
    OPR_DEPTH_MODE_SHARED = 2,         ///< The same, into memory that CUDA owns and OpenGL imports.
    OPR_DEPTH_MODE_IMAGE = 3,          ///< The same, into a texture registered with CUDA.
    OPR_DEPTH_MODE_DEPTH_TO_COLOR = 4, ///< GL_NV_copy_depth_to_color, then a colour read.
    OPR_DEPTH_MODE_PBO_PACKED = 5,     ///< glReadPixels of depth and stencil into a pixel buffer.
    OPR_DEPTH_MODE_PBO_FLOAT = 6,      ///< glReadPixels of depth into a pixel buffer.
    OPR_DEPTH_MODE_HOST = 7,           ///< Through CPU memory, both ways. Needs no interop.
    OPR_DEPTH_MODE_OFF = 8,            ///< No depth: the volume covers everything.
} opr_depth_mode;

/// "auto", "shader", "depth-to-color" and so on. Modes count up from 0; NULL past the last.
/// Threads: any.
OPR_API const char *opr_depth_mode_name(opr_depth_mode mode);

typedef struct opr_gl opr_gl;

/// Needs a current desktop OpenGL context, 3.3 or newer. Creates a renderer from `params`, which
/// may be NULL; its CUDA device defaults to the one behind the context.
/// Errors: OPR_ERR_UNSUPPORTED, OPR_ERR_DEVICE, and those of opr_renderer_create().
OPR_API opr_status opr_gl_create(const opr_renderer_params *params, opr_gl **out, opr_error *err);

/// If its context is not current, this frees all but the OpenGL objects, which go with that
/// context.
OPR_API void opr_gl_destroy(opr_gl **gl);

/// The renderer inside, for opr_renderer_describe() and the like. Lasts as long as `gl`.
OPR_API opr_renderer *opr_gl_renderer(opr_gl *gl);

/// One layer of a depth peeling, as the names of two GL_TEXTURE_2D textures of one size.
typedef struct opr_gl_layer {
    unsigned depth; ///< Window depth: a depth texture, or the red of a float one.
    unsigned color; ///< Premultiplied, with alpha 0 where there is no surface. No sRGB format.
} opr_gl_layer;

typedef struct opr_gl_draw_params {
    size_t struct_size;
    opr_depth_mode depth_mode;
    int downscale;     ///< March fewer rays, and upsample them as opr_target can. Default 1.
    void *cuda_stream; ///< The cudaStream_t that fills a device volume. Default: the default one.

    /// Also write, to the depth buffer, the place where opacity passes `surface_opacity`.
    bool write_depth;
    double surface_opacity; ///< Default 0.5.

    /// Translucent surfaces, nearest first and of the viewport's size. They are drawn here, in
    /// their place among the volumes, so keep them out of the framebuffer. At most OPR_MAX_LAYERS.
    const opr_gl_layer *layers;
    size_t layer_count;

    /// Geometry as the light sees it; see opr_shadow_map. If the layers' colours are 0, all of
    /// them are opaque. Any size will do, and 512 a side is plenty.
    const opr_gl_layer *shadow_layers;
    size_t shadow_layer_count;
    const float *shadow_matrix;

    /// Default: linear light for a float attachment, and for an sRGB one while GL_FRAMEBUFFER_SRGB
    /// is on; otherwise display values.
    opr_color_space color_space;

    /// Keep to the host's stencil test, or to its colour mask. No stencil value is written.
    bool use_stencil_test, use_color_mask;
} opr_gl_draw_params;
#define opr_gl_draw_params(...) OPR_SIZED(opr_gl_draw_params, __VA_ARGS__)

/// Blends a scene over the viewport of the bound draw framebuffer. Call it after the opaque pass,
/// with the matrices of that pass. `params` may be NULL. OpenGL's state is left as it was.
///
/// Each call finds out afresh what is bound: depth format, samples, viewport, scissor, depth range
/// and clip control. It writes the first draw buffer only, from floats if that holds linear light
/// or more than 8 bits a channel. No query or transform feedback may be active. An OpenGL error
/// that was pending before the call is cleared, with a note.
///
/// If CUDA cannot share buffers with the context, every mode falls back to `host`, with one note.
/// Errors: OPR_ERR_UNSUPPORTED when there is no framebuffer or the mode cannot run on this one,
/// and those of opr_render(). The frame is then untouched.
OPR_API opr_status opr_gl_draw(opr_gl *gl, const opr_scene *scene, const opr_gl_draw_params *params,
                               opr_error *err);

/// The names of GL_TEXTURE_2D textures of one size. Only `color` is needed.
typedef struct opr_gl_textures {
    size_t struct_size;
    unsigned depth; ///< Read: a depth texture, at which rays stop.
    unsigned color; ///< Written: the volumes alone, premultiplied.

    /// Written: the window depth at which opacity passes `surface_opacity`, and the far plane's
    /// where it never does. A depth texture or GL_R32F.
    unsigned surface_depth;
} opr_gl_textures;
#define opr_gl_textures(...) OPR_SIZED(opr_gl_textures, __VA_ARGS__)

/// As opr_gl_draw(), for a host that composites by itself. The textures take the place of the
/// framebuffer, viewport and scissor; an sRGB one gets linear light. `write_depth`, the stencil
/// test and the colour mask do not apply. Errors: as opr_gl_draw().
OPR_API opr_status opr_gl_render(opr_gl *gl, const opr_scene *scene,
                                 const opr_gl_textures *textures, const opr_gl_draw_params *params,
                                 opr_error *err);

/// The volumes' shadow on the host's geometry. Give the scene a light's view and projection, and
/// `textures` its shadow map as `depth`. The red of `color` gets the share of the light that
/// reaches that depth. This has buffers of its own, so it can alternate with pictures of another
/// size. Errors: as opr_gl_draw().
OPR_API opr_status opr_gl_transmittance(opr_gl *gl, const opr_scene *scene,
                                        const opr_gl_textures *textures,
                                        const opr_gl_draw_params *params, opr_error *err);

/// Tries a mode on the bound draw framebuffer and checks the values that arrive.
/// Errors: OPR_ERR_UNSUPPORTED, with the reason; OPR_ERR_ARGUMENT.
OPR_API opr_status opr_gl_check_depth_mode(opr_gl *gl, opr_depth_mode mode, opr_error *err);

/// Filters the viewport of the bound draw framebuffer's first draw buffer, in place and inside the
/// scissor. Samples are resolved first. Errors: as opr_gl_draw().
OPR_API opr_status opr_gl_filter(opr_gl *gl, const opr_filter *filter, opr_error *err);

/// A colour texture or renderbuffer of the host's, registered with CUDA so that it can be filtered
/// without a copy through OpenGL. Destroy it before the object is resized or deleted, and before
/// `gl`. Formats other than GL_RGBA8 and GL_RGBA32F work, but take the copy.
typedef struct opr_gl_image opr_gl_image;

/// `target` is GL_TEXTURE_2D or GL_RENDERBUFFER. Errors: OPR_ERR_ARGUMENT, OPR_ERR_MEMORY.
OPR_API opr_status opr_gl_image_create(opr_gl *gl, unsigned target, unsigned name,
                                       opr_gl_image **out, opr_error *err);
OPR_API void opr_gl_image_destroy(opr_gl_image **image);

/// Filters all of the image in place. Errors: as opr_gl_draw().
OPR_API opr_status opr_gl_image_filter(opr_gl_image *image, const opr_filter *filter,
                                       opr_error *err);

/// Optional: call it before the opaque pass, and `geometry_ms` times that pass.
OPR_API void opr_gl_begin_frame(opr_gl *gl);

typedef struct opr_gl_stats {
    size_t struct_size;

    /// What the last draw really used. The strings last as long as the handle.
    opr_depth_mode depth_mode;
    int msaa_samples;            ///< 0 without multisampling.
    bool reversed_z;             ///< Window depth fell with distance.
    const char *depth_format;    ///< "d16", "d24", "d24s8", "d32", "d32f", "d32fs8" or "none".
    const char *interop_failure; ///< Why it fell back to `host`, or NULL.

    /// Each stage's own time, by OpenGL's timers and CUDA's events.
    double geometry_ms, depth_ms, march_ms, composite_ms;
} opr_gl_stats;

/// Fills `out`, whose `struct_size` the caller sets. With `wait` the times are the last frame's;
/// without, they are the newest that are ready and the call never blocks.
/// Errors: OPR_ERR_ARGUMENT.
OPR_API opr_status opr_gl_get_stats(opr_gl *gl, bool wait, opr_gl_stats *out, opr_error *err);

#ifdef __cplusplus
}
#endif

#endif
