#include "session/tiles.h"

#include "base/common.h"
#include "session/composition.h"

#include <limits.h>

// OpenGL drops a point whose centre lies outside a tile, so tiles overlap by an apron as wide as
// the largest point's radius.
enum { APRON = 32 };

// With the samples that meshes get by default, it takes the memory of a plain one twice as wide.
enum { LARGEST_SMOOTH_TILE = 4096 };

typedef struct tiling {
    int supersample;
    int tile[2], apron; // in the picture's pixels
    int surface[2];     // in rays: a tile with its apron all around
    bool is_whole;      // the picture is one tile, with one ray for each pixel
    picture rays;       // of one tile
} tiling;

opr_status check_cancellation(cancellation cancel, opr_error *err)
{
    if (cancel.is_wanted && cancel.is_wanted(cancel.user))
        return OPR_FAIL(err, OPR_ERR_CANCELLED, "the export was interrupted; nothing was written");
    return OPR_OK;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static tiling plan_tiles(const picture *result, int n, int most)
{
    const int size[2] = {result->width, result->height};
    const bool fits = size[0] <= most / n && size[1] <= most / n;
    tiling self = {.supersample = n, .apron = fits ? 0 : APRON, .is_whole = fits && n == 1};
    for (int axis = 0; axis < 2; axis++) {
        const int room = most / n > 3 * APRON ? most / n - 2 * APRON : APRON;
        const int count = fits ? 1 : (size[axis] + room - 1) / room;
        self.tile[axis] = (size[axis] + count - 1) / count;
        self.surface[axis] = (self.tile[axis] + 2 * self.apron) * n;
    }
    return self;
}

// A driver may lack the memory for a surface within its limits, so tiles shrink until one suits it.
static opr_status prepare_surface(session *self, const document *doc, tiling *plan, opr_error *err)
{
    const int supersample = doc->settings.supersample;
    const bool is_smooth =
        doc->settings.view.msaa == MSAA_AUTOMATIC && supersample == 1 && opengl_needed_for(doc);
    for (;; self->largest_tile /= 2) {
        const int most = smaller(self->largest_tile, is_smooth ? LARGEST_SMOOTH_TILE : INT_MAX);
        *plan = plan_tiles(&self->result, supersample, self->depth ? INT_MAX : most);
        const opr_status status =
            session_resize_surface(self, plan->surface[0], plan->surface[1], err);
        if (status == OPR_OK || (plan->surface[0] <= 2048 && plan->surface[1] <= 2048))
            return status;
    }
}

// Averages a tile's rays into the result. Colours are premultiplied, so their plain mean is right
// under any transparency.
static void take_tile(const tiling *self, const picture *result, int left, int bottom)
{
    const int n = self->supersample;
    const int width = smaller(self->tile[0], result->width - left);
    const int height = smaller(self->tile[1], result->height - bottom);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            int sums[4] = {0, 0, 0, 0};
            for (int row = 0; row < n; row++) {
                const uint8_t *rays =
                    picture_at(&self->rays, (x + self->apron) * n, (y + self->apron) * n + row);
                for (int i = 0; i < 4 * n; i++)
                    sums[i % 4] += rays[i];
            }
            uint8_t *pixel = picture_at(result, left + x, bottom + y);
            for (int c = 0; c < 4; c++)
                pixel[c] = (uint8_t)((sums[c] + n * n / 2) / (n * n));
        }
}

static opr_status draw_into(session *self, const draw_request *request, const picture *to,
                            opr_error *err)
{
    const bool is_bare = session_is_bare(self);
    const opr_status status =
        is_bare ? bare_draw(&self->bare, session_marcher(self), request, self->depth, to, err)
                : scene_renderer_draw(&self->renderer, request, err);
    OPR_TRY(check_cancellation((cancellation){request->cancel, request->cancel_user}, err));
    OPR_TRY(status);
    if (!is_bare)
        glReadPixels(0, 0, to->width, to->height, GL_RGBA, GL_UNSIGNED_BYTE, to->pixels);
    opr_render_stats stats = OPR_INIT(opr_render_stats);
    opr_renderer_stats(session_marcher(self), true, &stats, NULL);
    self->samples += stats.samples;
    if (stats.peak_voxel_bytes > self->peak_bytes)
        self->peak_bytes = stats.peak_voxel_bytes;
    return OPR_OK;
}

static opr_status draw_tiles(session *self, const tiling *plan, draw_request request,
                             opr_error *err)
{
    const int n = request.supersample = plan->supersample;
    request.unfiltered = true;
    request.whole[0] = request.width * n;
    request.whole[1] = request.height * n;
    request.width = plan->rays.width;
    request.height = plan->rays.height;
    for (int bottom = 0; bottom < self->result.height; bottom += plan->tile[1])
        for (int left = 0; left < self->result.width; left += plan->tile[0]) {
            request.corner[0] = (left - plan->apron) * n;
            request.corner[1] = (bottom - plan->apron) * n;
            OPR_TRY(draw_into(self, &request, &plan->rays, err));
            take_tile(plan, &self->result, left, bottom);
        }
    return OPR_OK;
}

// A filter reaches across tiles and counts in the picture's pixels, so it runs on the finished one.
static opr_status filter_result(session *self, const document *doc, opr_error *err)
{
    const opr_filter *filter = document_filter(doc);
    if (!filter || !leads_team(doc) || doc->settings.view.display != OPR_DISPLAY_PICTURE)
        return OPR_OK;
    picture after;
    OPR_TRY(picture_create(&after, self->result.width, self->result.height, err));
    const opr_status status = opr_filter_apply(
        session_marcher(self), filter, self->result.pixels,
        opr_target(.width = after.width, .height = after.height, .pixels = after.pixels), err);
    picture_release(&self->result);
    self->result = after;
    return status;
}

static opr_status draw_in_tiles(session *self, tiling plan, const draw_request *request,
                                opr_error *err)
{
    OPR_TRY(picture_create(&plan.rays, plan.surface[0], plan.surface[1], err));
    const opr_status status = draw_tiles(self, &plan, *request, err);
    picture_release(&plan.rays);
    return status == OPR_OK ? filter_result(self, request->doc, err) : status;
}

static opr_status draw_whole(session *self, const draw_request *request, opr_error *err)
{
    if (self->counts_samples && !may_be_paged(request->doc)) {
        // A first, tiny march takes compiling and uploading out of the times that are reported.
        draw_request tiny = *request;
        tiny.downscale = 256;
        OPR_TRY(scene_renderer_draw(&self->renderer, &tiny, err));
        *self->renderer.warning = '\0';
    }
    OPR_TRY(draw_into(self, request, &self->result, err));
    return session_is_bare(self) ? filter_result(self, request->doc, err) : OPR_OK;
}

// A movie tells of its levels only when they go beyond those that it has told of.
static void tell_levels(session *self, const document *doc)
{
    opr_render_stats stats = {.struct_size = sizeof stats};
    opr_renderer_stats(session_marcher(self), false, &stats, NULL);
    const int finest = stats.finest_level, coarsest = stats.coarsest_level;
    if (!coarsest || !leads_team(doc) || (finest >= self->levels[0] && coarsest <= self->levels[1]))
        return;
    self->levels[0] = finest;
    self->levels[1] = coarsest;
    char levels[48];
    describe_levels(&stats, levels, sizeof levels);
    opr_note(&self->params.log,
             "full resolution exceeds the memory budget, so the picture shows %s of the pyramid, "
             "where a voxel is no larger than a pixel; `level` insists on one",
             levels);
}

// Fills `result` with the 3D view alone.
static opr_status draw_scene(session *self, const document *doc, const camera *eye,
                             const layout_pane *place, cancellation cancel, opr_error *err)
{
    const int width = place->width, height = place->height;
    OPR_TRY(picture_fit(&self->result, width, height, err));
    tiling plan;
    OPR_TRY(prepare_surface(self, doc, &plan, err));
    const draw_request request = {.doc = doc,
                                  .eye = eye,
                                  .view = &doc->settings.view,
                                  .framebuffer = self->target.framebuffer,
                                  .width = width,
                                  .height = height,
                                  .count_samples = self->counts_samples,
                                  .cancel = cancel.is_wanted,
                                  .cancel_user = cancel.user};
    OPR_TRY(plan.is_whole ? draw_whole(self, &request, err)
                          : draw_in_tiles(self, plan, &request, err));
    tell_levels(self, doc);
    return OPR_OK;
}

opr_status draw_picture(session *self, const document *doc, const camera *eye, cancellation cancel,
                        opr_error *err)
{
    int width = 0, height = 0;
    layout_pane panes[MAX_PANES];
    settings_size(&doc->settings, &width, &height);
    layout_panes(doc->settings.slices.layout, width, height, panes);
    self->samples = 0;
    OPR_TRY(panes->axis == PANE_3D ? draw_scene(self, doc, eye, panes, cancel, err)
                                   : check_cancellation(cancel, err));
    if (!layout_has_slices(doc->settings.slices.layout))
        return leads_team(doc) ? compose_picture(doc, eye, &self->result, &self->result, err)
                               : OPR_OK;
    picture scene = self->result;
    opr_status status = picture_create(&self->result, width, height, err);
    if (status == OPR_OK)
        status = compose_picture(doc, eye, &scene, &self->result, err);
    picture_release(&scene);
    return status;
}
