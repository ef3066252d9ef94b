#include "session/bare.h"

#include "base/common.h"
#include "document/layout.h"

#include <opalray/threads.h>

#include <stdlib.h>

void bare_renderer_release(bare_renderer *self)
{
    opr_renderer_destroy(&self->own);
    opr_renderer_destroy(&self->through);
    picture_release(&self->spare);
}

const char *opengl_needed_for(const document *doc)
{
    const view_settings *view = &doc->settings.view;
    return geometry_has_meshes(doc, false) || geometry_has_meshes(doc, true) ? "a mesh"
           : layout_axis(doc->settings.slices.plane) != PANE_3D              ? "`slice-plane`"
           : view->box == TOGGLE_ON                                          ? "`box`"
                                                                             : NULL;
}

static opr_status march(opr_renderer *marcher, const draw_request *request,
                        const instance_list *list, const opr_target *target, opr_error *err)
{
    opr_scene scene = scene_of_request(request, list);
    mat4 view, projection;
    request_matrices(request, -1, 1, scene.view_origin_mm, view, projection);
    scene.view = view[0];
    scene.projection = projection[0];
    return opr_render(marcher, &scene, target, err);
}

opr_status bare_march(opr_renderer *marcher, const draw_request *request, const opr_target *target,
                      opr_error *err)
{
    instance_list list;
    document_list_instances(request->doc, &list);
    return march(marcher, request, &list, target, err);
}

typedef struct backing {
    const picture *over;
    uint8_t ground[4];
} backing;

// As OpenGL blends bytes.
static void back_row(void *user, size_t y)
{
    const backing *self = user;
    uint8_t ground[4], *row = picture_at(self->over, 0, (int)y);
    memcpy(ground, self->ground, sizeof ground);
    for (int x = 0, width = self->over->width; x < width; x++, row += 4) {
        const int left = 255 - row[3];
        for (int c = 0; c < 4; c++) {
            const int sum = row[c] + (uint16_t)(ground[c] * left + 127) / 255;
            row[c] = (uint8_t)(sum < 255 ? sum : 255);
        }
    }
}

static opr_status add_see_through(bare_renderer *self, opr_renderer *marcher,
                                  const draw_request *request, opr_target target,
                                  const picture *out, opr_error *err)
{
    instance_list list;
    document_list_see_through(request->doc, &list);
    if (!list.count || request->view->display != OPR_DISPLAY_PICTURE)
        return OPR_OK;
    const opr_renderer_info *info = opr_renderer_describe(marcher);
    if (!self->through)
        OPR_TRY(opr_renderer_create(
            opr_renderer_params(.backend = info->backend, .memory_budget = self->memory_budget,
                                .cuda_device = info->cuda_device < 0 ? NULL : &info->cuda_device),
            &self->through, err));
    OPR_TRY(picture_fit(&self->spare, out->width, out->height, err));
    target.pixels = self->spare.pixels;
    OPR_TRY(march(self->through, request, &list, &target, err));
    picture_paste(out, &self->spare, 0, 0);
    return OPR_OK;
}

static opr_status draw_up_to(bare_renderer *self, opr_renderer *marcher,
                             const draw_request *request, const float *depth, const picture *out,
                             opr_error *err)
{
    const opr_target *target = opr_target(.width = out->width, .height = out->height,
                                          .pixels = out->pixels, .depth = depth);
    OPR_TRY(bare_march(marcher, request, target, err));
    backing behind = {.over = out};
    for (int c = 0; c < 4; c++)
        behind.ground[c] = (uint8_t)lrintf(255 * (float)request->view->background[c]);
    opr_parallel_for((size_t)out->height, 32, back_row, &behind);
    return add_see_through(self, marcher, request, *target, out, err);
}

opr_status bare_draw(bare_renderer *self, opr_renderer *marcher, const draw_request *request,
                     const float *depth, const picture *out, opr_error *err)
{
    const size_t width = (size_t)out->width, height = (size_t)out->height;
    float *flipped = depth ? malloc(width * height * sizeof *depth) : NULL;
    if (depth && !flipped)
        return opr_fail_memory(err, width * height * sizeof *depth, "the depth");
    for (size_t y = 0; depth && y < height; y++)
        memcpy(flipped + y * width, depth + (height - 1 - y) * width, width * sizeof *depth);
    const opr_status status = draw_up_to(self, marcher, request, flipped, out, err);
    free(flipped);
    return status;
}
