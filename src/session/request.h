// One frame of a document's 3D view, and what the marcher is told of it.
#ifndef SESSION_REQUEST_H
#define SESSION_REQUEST_H

#include "document/instances.h"

typedef struct draw_request {
    const document *doc;
    const camera *eye;
    const view_settings *view; // the document's, or a variation of it
    unsigned framebuffer;      // to draw into, with depth and stencil; 0 for the default one
    int width, height;
    int downscale;
    int band[2]; // unless 0 and 0, volumes are drawn only from the first of these rows up to the
                 // second

    // For a tile of a larger picture: the whole one's size, and where this one's lower left lies.
    int whole[2], corner[2];
    int supersample;   // how many of these pixels a side make one of the picture's; 0 for 1
    unsigned revision; // changes whenever the document does; 0 if that is not known
    bool unfiltered;
    bool count_samples;
    bool preview;
    bool (*cancel)(void *user);
    void *cancel_user;
} draw_request;

// The step that was asked for, or else a typical one.
static inline double view_step_voxels(const view_settings *view)
{
    return view->step_voxels > 0 ? view->step_voxels : 0.5;
}

// A step that was asked for is taken as it is. The diagnostics show a moving frame's work.
static inline int view_refinement(const view_settings *view)
{
    if (view->refinement)
        return view->refinement;
    return view->step_voxels > 0 || view->display != OPR_DISPLAY_PICTURE ? 1 : 4;
}

// Whether it has a memory budget or a streamed volume.
bool may_be_paged(const document *doc);

// What the diagnostic displays span: millimetres or samples.
void diagnostic_range(const draw_request *request, double range[2]);

// Its matrices are left to the caller. It points into `list`.
opr_scene scene_of_request(const draw_request *request, const instance_list *list);

// As camera_matrices(), for the request's tile.
void request_matrices(const draw_request *request, double near_z, double far_z, double origin[3],
                      mat4 view, mat4 projection);

#endif
