#include "render/outofcore/blocks.h"

#include "base/common.h"
#include "core/footprint.h"
#include "core/grid_cache.h"
#include "core/minmax.h"
#include "render/distributed/share.h"
#include "render/outofcore/saved_rays.h"
#include "render/prepare.h"

// Beyond any ray's reach. Outer blocks end here, so that all of every ray lies in some block.
static const float far_away = 1e15F;

// A ray that lay in the face between two blocks would meet them in no certain order. So the faces
// are this many voxels off the round numbers that cameras have.
static const float askew = 0.0137F;

typedef struct run {
    opr_renderer *renderer;
    const opr_scene *scene;
    const opr_plan *plan;
    opr_saved_rays saved;
    opr_selection least;
    opr_grid *with_minmax[OPR_MAX_INSTANCES];
    opr_prepared ready;
    double eye[3]; // in the lead's grid space
} run;

static opr_status refuse(const opr_plan *plan, const char *feature, const char *remedy,
                         opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "%s cannot be split, and the scene is drawn in blocks because %s; %s", feature,
                    plan->reason, remedy);
}

opr_status opr_check_splitting(const opr_scene *scene, const opr_target *target,
                               const opr_plan *plan, opr_error *err)
{
    bool projects = false, absorbs = target->layers.count > 0;
    for (const opr_instance *one = scene->instances; one < scene->instances + scene->instance_count;
         one++) {
        const opr_transfer_params *transfer = opr_transfer_describe(one->transfer);
        const bool is_absorbing =
            transfer->mode == OPR_MODE_COMPOSITE || transfer->mode == OPR_MODE_ISO;
        projects |= !is_absorbing;
        absorbs |= is_absorbing;
        if (is_absorbing && transfer->lighting == OPR_LIGHTING_SHADOWS)
            return refuse(plan, "lighting with shadows", "use phong lighting", err);
        if (opr_full_header(one->volume)->memory != OPR_MEMORY_HOST)
            return refuse(plan, "a volume in device memory", "keep it on the host", err);
    }
    if (plan->team && projects && absorbs)
        return refuse(
            plan, "a projection together with composite volumes, isosurfaces or translucent meshes",
            "use one process", err);
    if (target->surface_depth && (plan->team || target->second_pixels))
        return refuse(plan,
                      plan->team ? "writing the volume's depth"
                                 : "writing the volume's depth under multisampling",
                      "leave it out", err);
    return OPR_OK;
}

static opr_rectangle footprint_of(const run *self, const bounds *block, const opr_target *target)
{
    const int margin =
        opr_plan_overshoot(self->plan, self->plan->lead, self->plan->lead_instance) + 1;
    const opr_matrix to_world =
        opr_matrix_multiply(opr_anchor_of(self->scene), self->plan->to_anchor);
    opr_outline outline = opr_no_outline();
    for (int corner = 0; corner < 8; corner++) {
        double at[4] = {0, 0, 0, 1}, point[4];
        for (int axis = 0; axis < 3; axis++) // with the samples just outside it
            at[axis] = corner >> axis & 1 ? block->high[axis] + margin : block->low[axis] - margin;
        opr_matrix_apply(&to_world, at, point);
        opr_outline_add(&outline, self->scene, point);
    }
    return opr_outline_pixels(&outline, target->width, target->height, target->top_row_first, 1);
}

static opr_status prepare_pass(run *self, const opr_selection *regions, opr_block_pass_kind kind,
                               const bounds *block, const opr_target *target, int buffer,
                               opr_error *err)
{
    OPR_TRY(opr_prepare(self->renderer, self->scene, target, regions, &self->ready, err));
    const opr_plan *plan = self->plan;
    opr_launch_params *params = &self->ready.job.params;
    float low[3], high[3];
    const opr_matrix steps =
        opr_aligned_space(self->ready.space.centre_mm, self->ready.space.step_mm);
    for (int axis = 0; axis < 3; axis++) {
        const bool is_flat = block->low[axis] == block->high[axis]; // a team larger than the slices
        low[axis] = block->low[axis] == plan->all.low[axis] && !is_flat ? -far_away
                                                                        : (float)block->low[axis];
        high[axis] = block->high[axis] == plan->all.high[axis] && !is_flat
                         ? far_away
                         : (float)block->high[axis];
    }
    params->block =
        (opr_block_pass){kind,
                         self->saved.record_bytes,
                         self->saved.of[buffer],
                         opr_affine_between(steps, plan->to_anchor),
                         {low[0], low[1], low[2]},
                         {high[0], high[1], high[2]},
                         (float)(plan->least_spacing / self->ready.space.step_mm) / 128};
    opr_vec3 *shift = &params->block.to_grid.shift;
    *shift = (opr_vec3){shift->x + askew, shift->y + askew, shift->z + askew};
    self->ready.job.features |= OPR_FEATURE_BLOCKS;
    const bool is_local = kind == OPR_PASS_PROBE || kind == OPR_PASS_MARCH;
    opr_film_cover(&params->film, is_local ? footprint_of(self, block, target)
                                           : (opr_rectangle){0, 0, target->width, target->height});
    return OPR_OK;
}

// Runs what has been prepared, and waits for it.
static opr_status march(run *self, const opr_target *target, uint64_t *samples, opr_error *err)
{
    opr_device *device = self->renderer->device;
    opr_render_stats one = {0}, *all = &self->renderer->of_blocks;
    opr_scene counting = *self->scene;
    counting.count_samples |= self->ready.job.params.block.kind == OPR_PASS_PROBE;
    OPR_TRY(device->ops->march(device, &self->ready.job, &counting, target, err));
    device->ops->stats(device, true, &one);
    all->march_ms += one.march_ms;
    all->peak_voxel_bytes =
        one.voxel_bytes > all->peak_voxel_bytes ? one.voxel_bytes : all->peak_voxel_bytes;
    if (samples)
        *samples += one.samples;
    return OPR_OK;
}

static opr_status run_pass(run *self, const opr_selection *regions, opr_block_pass_kind kind,
                           const bounds *block, uint64_t *samples, opr_error *err)
{
    for (int buffer = 0; buffer < self->saved.buffers; buffer++) {
        const double start_ms = opr_now_ms();
        OPR_TRY(
            prepare_pass(self, regions, kind, block, &self->saved.targets[buffer], buffer, err));
        self->renderer->of_blocks.load_ms += opr_now_ms() - start_ms;
        OPR_TRY(march(self, &self->saved.targets[buffer], samples, err));
    }
    return OPR_OK;
}

// Whether any function gives any of a block's values a part in the picture.
static opr_status may_show(run *self, const opr_selection *regions, bool *shows, opr_error *err)
{
    OPR_TRY(opr_prepare(self->renderer, self->scene, self->saved.targets, &self->least,
                        &self->ready, err));
    *shows = self->scene->disable_skipping;
    for (size_t i = 0; i < self->scene->instance_count; i++) {
        double range[2];
        opr_minmax_range(self->with_minmax[i]->minmax, &regions->values[i], range);
        *shows |=
            opr_table_may_show(&self->ready.data.instances[i]->table, self->with_minmax[i], range);
    }
    return OPR_OK;
}

// Before a block is loaded, the rays say whether any reaches it: past geometry, cuts and opaque
// voxels.
static opr_status draw_block(run *self, const bounds *block, opr_error *err)
{
    opr_render_stats *stats = &self->renderer->of_blocks;
    const opr_selection regions = opr_select_block(self->plan, self->scene, block);
    bool shows = false;
    stats->blocks++;
    if (!footprint_of(self, block, self->saved.targets).width)
        return OPR_OK;
    OPR_TRY(may_show(self, &regions, &shows, err));
    if (!shows)
        return OPR_OK;
    if (!opr_voxel_cache_has(&self->renderer->voxels, self->scene, &regions)) {
        uint64_t rays = 0;
        OPR_TRY(run_pass(self, &self->least, OPR_PASS_PROBE, block, &rays, err));
        if (!rays)
            return OPR_OK;
        stats->blocks_loaded++;
    }
    stats->blocks_drawn++;
    return run_pass(self, &regions, OPR_PASS_MARCH, block, &stats->samples, err);
}

// The eye of an orthographic view is infinitely far back.
static void find_eye(run *self)
{
    const opr_camera *camera = &self->ready.job.params.camera;
    const double height = camera->height_per_w != 0 ? camera->eye_height : -1e30;
    const opr_affine *map = &self->ready.job.params.block.to_grid;
    double p[3];
    for (int i = 0; i < 3; i++)
        p[i] = camera->origin[i].centre + height * camera->direction[i].centre;
    const float shifts[3] = {map->shift.x, map->shift.y, map->shift.z};
    for (int i = 0; i < 3; i++)
        self->eye[i] =
            map->rows[i].x * p[0] + map->rows[i].y * p[1] + map->rows[i].z * p[2] + shifts[i];
}

// Visibility order. Along each axis every ray moves away from the eye's coordinate, so it meets
// only blocks from the nearest one upwards, or only those from there downwards. Taking the first
// run and then the second is therefore front to back for all rays.
static int in_turn(int nearest, int count, int turn)
{
    return nearest + turn < count ? nearest + turn : count - 1 - turn;
}

static opr_status draw_share(run *self, opr_error *err)
{
    const opr_plan *plan = self->plan;
    const opr_scene *scene = self->scene;
    int nearest[3] = {0, 0, 0};
    for (int axis = 0; axis < 3; axis++)
        while (nearest[axis] + 1 < plan->counts[axis] &&
               opr_plan_block(plan, nearest).high[axis] <= self->eye[axis])
            nearest[axis]++;
    const int *counts = plan->counts;
    for (int z = 0; z < counts[2] && plan->share.low[2] < plan->share.high[2]; z++)
        for (int y = 0; y < counts[1]; y++)
            for (int x = 0; x < counts[0]; x++) {
                if (scene->cancel && scene->cancel(scene->cancel_user))
                    return OPR_FAIL(err, OPR_ERR_CANCELLED, "the render was cancelled");
                const bounds block =
                    opr_plan_block(plan, (int[]){in_turn(nearest[0], counts[0], x),
                                                 in_turn(nearest[1], counts[1], y),
                                                 in_turn(nearest[2], counts[2], z)});
                OPR_TRY(draw_block(self, &block, err));
            }
    return OPR_OK;
}

static opr_status combine_shares(run *self, opr_error *err)
{
    const opr_plan *plan = self->plan;
    int first = 0;
    while (first + 1 < plan->team->size && opr_plan_share_of(plan, first).high[2] <= self->eye[2])
        first++;
    if (self->saved.targets->layers.count)
        OPR_TRY(run_pass(self, &self->least, OPR_PASS_LAYERS, &plan->share, NULL, err));
    return opr_merge_shares(&self->saved, self->renderer->device, &self->ready.job.params,
                            plan->team, first, err);
}

static opr_status write_pixels(run *self, const opr_target *target, opr_error *err)
{
    for (int buffer = 0; buffer < self->saved.buffers; buffer++) {
        opr_target one = *target;
        one.depth = buffer ? target->second_depth : target->depth;
        one.pixels = buffer ? target->second_pixels : target->pixels;
        one.second_depth = one.second_pixels = NULL;
        OPR_TRY(
            prepare_pass(self, &self->least, OPR_PASS_END, &self->plan->all, &one, buffer, err));
        OPR_TRY(march(self, &one, NULL, err));
    }
    return OPR_OK;
}

static opr_status draw(run *self, const opr_target *target, opr_error *err)
{
    const opr_scene *scene = self->scene;
    OPR_TRY(opr_check_team(self->plan, self->renderer->info.backend, err));
    for (size_t i = 0; i < scene->instance_count; i++) {
        const opr_instance *one = &scene->instances[i];
        OPR_TRY(opr_volume_grid_with_minmax(one->volume, one->channel, one->frame,
                                            &self->with_minmax[i], err));
    }
    OPR_TRY(opr_saved_rays_create(&self->saved, self->renderer->device, scene, target, err));
    OPR_TRY(opr_share_inputs(&self->saved, self->renderer->device, self->plan->team, err));
    OPR_TRY(run_pass(self, &self->least, OPR_PASS_BEGIN, &self->plan->share, NULL, err));
    find_eye(self);
    OPR_TRY(draw_share(self, err));
    if (self->plan->team)
        OPR_TRY(combine_shares(self, err));
    return write_pixels(self, target, err);
}

opr_status opr_draw_blocks(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                           const opr_plan *plan, opr_error *err)
{
    run one = {self, scene, plan, .least = opr_select_least(plan, scene)};
    opr_voxel_cache_next_frame(&self->voxels);
    const opr_status status = draw(&one, target, err);
    for (size_t i = 0; i < scene->instance_count; i++)
        opr_grid_release(&one.with_minmax[i]);
    return status;
}
