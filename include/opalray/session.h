/// A session draws documents, with their meshes and annotations, into memory or to files. Its
/// pixels are those of the program. It needs EGL, but no display.
///
/// A session has an OpenGL context of its own, which is current only during a call. An EGL context
/// of the caller's is made current again afterwards; a thread with a GLX context current cannot use
/// a session. Threads: one at a time for each session, and for each document.
#ifndef OPALRAY_SESSION_H
#define OPALRAY_SESSION_H

#include <opalray/document.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Keeps the voxels and meshes of what it drew last, so the next picture of them is quick.
typedef struct opr_session opr_session;

typedef struct opr_session_params {
    size_t struct_size;
    opr_backend backend;
    opr_log log;            ///< Hears the renderer's notes, for as long as the session lasts.
    uint64_t memory_budget; ///< As in opr_renderer_params.
    int gpu;                ///< Which GPU to try first, counting round from 0.
    int tile;               ///< Larger pictures are drawn in tiles. At least 128. Default 8192.
    opr_integrator integrator;

    /// Start OpenGL only for the first document that has geometry. Volumes and slices are then
    /// drawn sooner, and where there is no OpenGL driver at all.
    bool defers_opengl;
} opr_session_params;
#define opr_session_params(...) OPR_SIZED(opr_session_params, __VA_ARGS__)

/// `params` may be NULL. Errors: OPR_ERR_DEVICE without OpenGL 3.3, and as opr_renderer_create().
OPR_API opr_status opr_session_create(const opr_session_params *params, opr_session **out,
                                      opr_error *err);
OPR_API void opr_session_destroy(opr_session **self);

/// Which back end runs, and why. Lasts as long as the session, or until a deferred OpenGL starts.
OPR_API const opr_renderer_info *opr_session_describe(const opr_session *self);

/// Only the library makes these; later releases may add fields at the end.
typedef struct opr_picture {
    int width, height;
    uint8_t *pixels; ///< OPR_PIXEL_RGBA8, premultiplied and bottom row first.
} opr_picture;

/// Loads the document and draws it, at its `size`. The picture lasts until the session's next draw
/// or export. Errors: as opr_document_load() and opr_render().
OPR_API opr_status opr_session_draw(opr_session *self, opr_document *doc, const opr_picture **out,
                                    opr_error *err);

typedef struct opr_draw_params {
    size_t struct_size;
    int width, height; ///< The document's `size`.

    /// RGBA bytes, top row first. On the host they are those of a PNG of the document. In device
    /// memory they are the volumes alone, premultiplied, and drawn on the default stream.
    void *pixels;
    opr_memory memory;

    /// Where rays stop: window depth under opr_document_view()'s matrices, top row first and in
    /// `memory` too. Optional.
    const float *depth;

    bool (*cancel)(void *user); ///< As in opr_export_params.
    void *user;
} opr_draw_params;
#define opr_draw_params(...) OPR_SIZED(opr_draw_params, __VA_ARGS__)

/// Loads the document and draws it into the caller's memory, where it is complete on return.
/// Errors: as opr_session_draw(), OPR_ERR_CANCELLED, and OPR_ERR_UNSUPPORTED for geometry, slices
/// or supersampling with `depth` or on the device, and there for annotations and filters too.
OPR_API opr_status opr_session_draw_into(opr_session *self, opr_document *doc,
                                         const opr_draw_params *params, opr_error *err);

typedef struct opr_export_params {
    size_t struct_size;
    bool still;                   ///< One picture, even if the document describes a movie.
    int first_frame, frame_count; ///< A part of the movie. Default: from 0 to its end.

    /// Both are optional, and run on the calling thread. The first is called before each frame of a
    /// movie. The second is polled; return true to abandon the export.
    void (*progress)(void *user, int frames_done, int frame_count);
    bool (*cancel)(void *user);
    void *user;
} opr_export_params;
#define opr_export_params(...) OPR_SIZED(opr_export_params, __VA_ARGS__)

/// Loads the document and writes a PNG. If it describes a movie, a name ending in `.mp4` gives that
/// through `ffmpeg`, and one ending in `.png` numbered frames. The name "-" is standard output.
///
/// Files are written whole or not at all, and replace neither an input of the document nor a file
/// of another kind. `params` may be NULL. Errors: as opr_session_draw() and opr_file_write(), and
/// OPR_ERR_CANCELLED.
OPR_API opr_status opr_session_export(opr_session *self, opr_document *doc, const char *path,
                                      const opr_export_params *params, opr_error *err);

#ifdef __cplusplus
}
#endif

#endif
