#include "render/downscale.h"

#include "kernels/device/cpu/kernels.h"
#include "render/draw.h"
#include "render/launch_params.h"

#include <stdlib.h>

// The passes run where the target's buffers lie, whichever back end marches.
static opr_status reserve(opr_renderer *self, opr_memory where, size_t bytes, void **memory,
                          opr_error *err)
{
    if (where == OPR_MEMORY_DEVICE)
        return self->device->ops->reserve(self->device, OPR_SCRATCH_COARSE, bytes, memory, err);
    if (bytes > self->coarse.bytes) {
        free(self->coarse.memory);
        self->coarse.memory = malloc(bytes);
        self->coarse.bytes = self->coarse.memory ? bytes : 0;
    }
    *memory = self->coarse.memory;
    return *memory ? OPR_OK : opr_fail_memory(err, bytes, "the picture");
}

static opr_status run_pass(opr_renderer *self, opr_memory where, const opr_downscaling *pass,
                           bool upsamples, opr_error *err)
{
    if (where == OPR_MEMORY_DEVICE)
        return self->device->ops->downscale(self->device, pass, upsamples, err);
    (upsamples ? opr_cpu_upsample : opr_cpu_reduce_cells)(pass);
    return OPR_OK;
}

static void *take(char **next, size_t bytes, bool is_wanted)
{
    *next += bytes;
    return is_wanted ? *next - bytes : NULL;
}

static opr_status make_coarse_target(opr_renderer *self, const opr_target *full, opr_target *coarse,
                                     opr_range **reaches, opr_error *err)
{
    const int n = full->downscale;
    *coarse = *full;
    coarse->width = (full->width + n - 1) / n;
    coarse->height = (full->height + n - 1) / n;
    coarse->downscale = 1;
    coarse->depth_encoding = OPR_DEPTH_FLOAT;
    coarse->layer_format = OPR_PIXEL_RGBA32F;
    const size_t cells = (size_t)coarse->width * (size_t)coarse->height;
    const size_t colors = cells * sizeof(opr_rgba), depths = cells * sizeof(float);
    const size_t layers = (size_t)full->layers.count, pictures = full->upsample ? 2 : 0;
    void *memory = NULL;
    OPR_TRY(reserve(self, full->memory, (layers + pictures) * colors + (layers + 5) * depths,
                    &memory, err));

    // In falling order of alignment.
    char *next = memory;
    const bool has_depth = full->depth || full->second_depth;
    if (full->upsample) {
        coarse->pixel_format = OPR_PIXEL_RGBA32F;
        coarse->pixels = take(&next, colors, true);
        coarse->second_pixels = take(&next, colors, has_depth);
    }
    coarse->layers.colors = take(&next, layers * colors, layers);
    *reaches = take(&next, 2 * depths, true);
    coarse->layers.depths = take(&next, layers * depths, layers);
    coarse->depth = take(&next, depths, full->upsample ? has_depth : full->depth != NULL);
    coarse->second_depth = take(&next, depths, coarse->second_pixels);
    if (full->upsample)
        coarse->surface_depth = take(&next, depths, full->surface_depth);
    return OPR_OK;
}

// The last cells may reach beyond the picture, so the coarse one sees a little more.
static void widen_projection(const float given[16], const opr_target *full,
                             const opr_target *coarse, float out[16])
{
    const double shares[2] = {(double)full->width / (coarse->width * full->downscale),
                              (double)full->height / (coarse->height * full->downscale)};
    const double shifts[2] = {shares[0] - 1, full->top_row_first ? 1 - shares[1] : shares[1] - 1};
    for (int i = 0; i < 16; i++)
        out[i] = i % 4 < 2
                     ? (float)(shares[i % 4] * given[i] + shifts[i % 4] * given[i / 4 * 4 + 3])
                     : given[i];
}

// Layers may lie before or behind the volumes, and then stops out there differ too.
static opr_status measure_reaches(const opr_scene *scene, const opr_target *target,
                                  opr_downscaling *pass, opr_error *err)
{
    const opr_scene_space space = opr_nominal_space(scene);
    opr_optics lens;
    OPR_TRY(opr_find_optics(scene, target, &space, &lens, err));
    double half = 0;
    for (int axis = 0; axis < 3; axis++)
        half += fabs(lens.normal[axis]) * space.half_sides[axis];
    const bool is_bounded = !target->layers.count && scene->display != OPR_DISPLAY_DEPTH;
    pass->camera = opr_camera_of(scene, target, &lens);
    pass->nearest_height = (float)(-lens.offset - half);
    pass->per_height = (float)(0.5 / half);
    pass->reach_limits = is_bounded ? (opr_range){0, 1} : (opr_range){-1e4F, 1e4F};
    return OPR_OK;
}

// Where it is paged, one march cannot give both pictures and the volume's own depth.
static opr_status draw_coarse(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                              opr_error *err)
{
    opr_plan plan;
    OPR_TRY(opr_plan_scene(&self->budget, self->device, scene, &plan, err));
    if (!plan.reason || !target->upsample || !target->surface_depth || !target->second_pixels)
        return opr_draw(self, scene, target, err);
    opr_target one = *target;
    one.second_depth = one.second_pixels = NULL;
    OPR_TRY(opr_draw(self, scene, &one, err));
    one.depth = target->second_depth;
    one.pixels = target->second_pixels;
    return opr_draw(self, scene, &one, err);
}

opr_status opr_draw_downscaled(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                               opr_error *err)
{
    opr_downscaling pass = {
        .full = opr_film_of(target), .factor = target->downscale, .upsamples = target->upsample};
    opr_target coarse;
    OPR_TRY(measure_reaches(scene, target, &pass, err));
    OPR_TRY(make_coarse_target(self, target, &coarse, &pass.reaches, err));
    float projection[16];
    widen_projection(scene->projection, target, &coarse, projection);
    opr_scene widened = *scene;
    widened.projection = projection;
    const opr_rectangle covered = opr_covered_pixels(&widened, &coarse);
    pass.covered = (opr_index_box){{covered.x, covered.y}, {covered.width, covered.height}};
    pass.coarse = opr_film_of(&coarse);

    OPR_TRY(run_pass(self, target->memory, &pass, false, err));
    OPR_TRY(draw_coarse(self, &widened, &coarse, err));
    return target->upsample ? run_pass(self, target->memory, &pass, true, err) : OPR_OK;
}
