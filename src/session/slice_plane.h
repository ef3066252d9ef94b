// One slice as a textured square in the 3D view. It is geometry like any other, so rays stop at it.
#ifndef SESSION_SLICE_PLANE_H
#define SESSION_SLICE_PLANE_H

#include "session/geometry.h"

typedef struct slice_plane {
    bool is_shown;
    GLuint program, texture, vertex_array; // made when first needed
    camera view;                           // these two are what the texture shows
    unsigned revision;                     // 0 while parts of it are coarse
} slice_plane;

// `revision` changes whenever the document does, or is 0 if that is not known. A preview waits for
// no read.
opr_status slice_plane_update(slice_plane *self, const document *doc, unsigned revision,
                              bool is_preview, opr_error *err);
void slice_plane_draw(const slice_plane *self, const geometry_pass *pass);
void slice_plane_release(slice_plane *self);

#endif
