#include "app/export.h"

#include "app/annotations.h"
#include "app/cluster/cluster.h"
#include "app/interrupt.h"
#include "base/common.h"

// A point whose centre lies outside a tile is dropped whole, so tiles overlap by the largest's
// radius.
enum { APRON = 32, LEAST_TILE = 128 };

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

// Returns the size of the surface to draw on.
static display_request plan_tiles(exporter *self, int most)
{
    const int n = self->given->supersample, size[2] = {self->result.width, self->result.height};
    const bool fits = size[0] <= most / n && size[1] <= most / n;
    self->is_whole = fits && n == 1;
    self->apron = fits ? 0 : APRON;
    for (int axis = 0; axis < 2; axis++) {
        const int room = most / n > 3 * APRON ? most / n - 2 * APRON : APRON;
        const int count = fits ? 1 : (size[axis] + room - 1) / room;
        self->tile[axis] = (size[axis] + count - 1) / count;
    }
    return (display_request){.width = (self->tile[0] + 2 * self->apron) * n,
                             .height = (self->tile[1] + 2 * self->apron) * n};
}

static int largest_side(void)
{
    GLint viewport[2] = {0, 0}, texture = 0;
    glGetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport);
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &texture);
    return smaller(smaller(viewport[0], viewport[1]), texture);
}

// A driver's limits show only once it has given a surface, so tiles shrink until one suits it.
static opr_status open_surface(exporter *self, display_request *surface, opr_error *err)
{
    for (int most = self->given->tile;; most /= 2) {
        *surface = plan_tiles(self, most);
        surface->gpu = cluster_local_rank();
        const int side = surface->width > surface->height ? surface->width : surface->height;
        const opr_status status = display_open_headless(&self->screen, *surface, err);
        if (status == OPR_OK && (side <= largest_side() || most <= LEAST_TILE))
            return OPR_OK;
        if (status == OPR_OK)
            display_close(&self->screen);
        else if (side <= 2048)
            return status;
    }
}

opr_status exporter_create(exporter *self, const settings *given, opr_error *err)
{
    *self = (exporter){.given = given};
    int width = 0, height = 0;
    settings_size(given, &width, &height);
    OPR_TRY(picture_create(&self->result, width, height, err));
    display_request surface;
    OPR_TRY(open_surface(self, &surface, err));
    self->is_open = true;
    if (!self->is_whole)
        OPR_TRY(picture_create(&self->rays, surface.width, surface.height, err));
    return stage_create(&self->set, given, stderr_log, err);
}

void exporter_release(exporter *self)
{
    if (self->is_open) {
        stage_release(&self->set);
        display_close(&self->screen);
    }
    picture_release(&self->result);
    picture_release(&self->spare);
    picture_release(&self->rays);
}

// Colours are premultiplied, so their plain mean is right under any transparency.
static void take_tile(exporter *self, int left, int bottom)
{
    const int n = self->given->supersample;
    const int width = smaller(self->tile[0], self->result.width - left);
    const int height = smaller(self->tile[1], self->result.height - bottom);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            int sums[4] = {0, 0, 0, 0};
            for (int row = 0; row < n; row++) {
                const uint8_t *rays =
                    picture_at(&self->rays, (x + self->apron) * n, (y + self->apron) * n + row);
                for (int i = 0; i < 4 * n; i++)
                    sums[i % 4] += rays[i];
            }
            uint8_t *pixel = picture_at(&self->result, left + x, bottom + y);
            for (int c = 0; c < 4; c++)
                pixel[c] = (uint8_t)((sums[c] + n * n / 2) / (n * n));
        }
}

static opr_status draw_into(exporter *self, const shot *frame, const picture *to, opr_error *err)
{
    const opr_status status = stage_draw(&self->set, frame, err);
    OPR_TRY(check_interrupt(err));
    OPR_TRY(status);
    glReadPixels(0, 0, to->width, to->height, GL_RGBA, GL_UNSIGNED_BYTE, to->pixels);
    const opr_render_stats stats = stage_march_stats(&self->set, true);
    self->samples += stats.samples;
    self->peak_bytes =
        stats.peak_voxel_bytes > self->peak_bytes ? stats.peak_voxel_bytes : self->peak_bytes;
    return OPR_OK;
}

static opr_status draw_tiles(exporter *self, shot frame, opr_error *err)
{
    const int n = frame.supersample = self->given->supersample;
    view_settings unfiltered = *frame.view;
    unfiltered.unfiltered = true;
    frame.view = &unfiltered;
    frame.whole[0] = frame.width * n;
    frame.whole[1] = frame.height * n;
    frame.width = self->rays.width;
    frame.height = self->rays.height;
    for (int bottom = 0; bottom < self->result.height; bottom += self->tile[1])
        for (int left = 0; left < self->result.width; left += self->tile[0]) {
            frame.corner[0] = (left - self->apron) * n;
            frame.corner[1] = (bottom - self->apron) * n;
            OPR_TRY(draw_into(self, &frame, &self->rays, err));
            take_tile(self, left, bottom);
        }
    return OPR_OK;
}

// A filter reaches across tiles, and counts in the picture's pixels.
static opr_status filter_result(exporter *self, const opr_filter *filter, opr_error *err)
{
    const picture before = self->result;
    if (!self->spare.pixels)
        OPR_TRY(picture_create(&self->spare, before.width, before.height, err));
    self->result = self->spare;
    self->spare = before;
    return opr_filter_apply(
        opr_gl_renderer(self->set.gl), filter, before.pixels,
        opr_target(.width = before.width, .height = before.height, .pixels = self->result.pixels),
        err);
}

static bool may_be_split(const settings *given, const scene *shown)
{
    bool may = given->budget_mib > 0;
    for (int i = 0; i < shown->volume_count; i++)
        may |= opr_volume_header(shown->volumes[i].volume)->streamed;
    return may;
}

opr_status exporter_draw(exporter *self, const scene *shown, const camera *eye, opr_error *err)
{
    const settings *given = self->given;
    const shot frame = {.shown = shown,
                        .eye = eye,
                        .view = &given->view,
                        .width = self->result.width,
                        .height = self->result.height,
                        .count_samples = given->stats != NULL,
                        .cancel = interrupted};
    if (given->stats && self->is_whole && !may_be_split(given, shown)) {
        // A first, tiny march takes compiling and uploading out of the times that are reported.
        shot tiny = frame;
        tiny.downscale = 256;
        OPR_TRY(stage_draw(&self->set, &tiny, err));
        *self->set.warning = '\0';
    }
    self->samples = 0;
    OPR_TRY(self->is_whole ? draw_into(self, &frame, &self->result, err)
                           : draw_tiles(self, frame, err));
    if (!cluster_leads())
        return OPR_OK;
    if (!self->is_whole && shown->filter && given->view.display == OPR_DISPLAY_PICTURE)
        OPR_TRY(filter_result(self, shown->filter, err));
    return annotate_picture(&frame, &self->result, err);
}
