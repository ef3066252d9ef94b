#include "session/handover.h"

#include "base/alpha.h"
#include "base/common.h"
#include "document/layout.h"
#include "session/tiles.h"

#include <opalray/threads.h>

// What keeps the picture from being the volumes alone, with one ray for each pixel.
static const char *find_obstacle(const document *doc, bool on_device)
{
    const scene_settings *settings = &doc->settings;
    const view_settings *view = &settings->view;
    if (opengl_needed_for(doc))
        return opengl_needed_for(doc);
    if (layout_has_slices(settings->slices.layout) || settings->supersample > 1)
        return settings->supersample > 1 ? "`supersample`" : "`layout`";
    bool is_annotated = view->marker == TOGGLE_ON || view->scale_bar == TOGGLE_ON ||
                        view->legend == TOGGLE_ON || view->time_label;
    for (int kind = 0; kind < MARK_KINDS; kind++)
        is_annotated |= settings->marks[kind].count > 0;
    instance_list through;
    document_list_see_through(doc, &through);
    return !on_device             ? NULL
           : is_annotated         ? "annotations"
           : document_filter(doc) ? "`filter`"
           : through.count        ? "`see-through`"
                                  : NULL;
}

static opr_status draw_on_device(session *self, const document *doc, const camera *eye,
                                 const opr_draw_params *params, opr_error *err)
{
    const draw_request request = {.doc = doc,
                                  .eye = eye,
                                  .view = &doc->settings.view,
                                  .width = params->width,
                                  .height = params->height,
                                  .cancel = params->cancel,
                                  .cancel_user = params->user};
    OPR_TRY(bare_march(session_marcher(self), &request,
                       opr_target(.width = request.width, .height = request.height,
                                  .pixels = params->pixels, .depth = params->depth,
                                  .memory = OPR_MEMORY_DEVICE, .top_row_first = true),
                       err));
    return opr_renderer_stats(session_marcher(self), true, &OPR_INIT(opr_render_stats), err);
}

typedef struct row_copy {
    const picture *from;
    uint8_t *to;
    bool is_opaque;
} row_copy;

static void hand_over_row(void *user, size_t y)
{
    const row_copy *self = user;
    const size_t width = (size_t)self->from->width;
    const uint8_t *row = picture_at(self->from, 0, self->from->height - 1 - (int)y);
    if (self->is_opaque)
        memcpy(self->to + 4 * width * y, row, 4 * width);
    else
        opr_unpremultiply(row, width, self->to + 4 * width * y);
}

opr_status session_draw_into(session *self, const document *doc, const camera *eye,
                             const opr_draw_params *params, opr_error *err)
{
    int width = 0, height = 0;
    settings_size(&doc->settings, &width, &height);
    if (!params->pixels || params->width != width || params->height != height)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the pixels must have the document's `size`, %dx%d",
                        width, height);
    const bool on_device = params->memory == OPR_MEMORY_DEVICE;
    const char *obstacle = on_device || params->depth ? find_obstacle(doc, on_device) : NULL;
    if (obstacle)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "a picture %s cannot have %s; leave out either",
                        on_device ? "that stays on the GPU" : "with a depth of its own", obstacle);
    if (on_device)
        return draw_on_device(self, doc, eye, params, err);
    self->depth = params->depth;
    const opr_status status =
        draw_picture(self, doc, eye, (cancellation){params->cancel, params->user}, err);
    self->depth = NULL;
    OPR_TRY(status);
    const bool is_opaque = doc->settings.view.background[3] == 1 && !document_filter(doc);
    opr_parallel_for((size_t)height, 32, hand_over_row,
                     &(row_copy){&self->result, params->pixels, is_opaque});
    return OPR_OK;
}
