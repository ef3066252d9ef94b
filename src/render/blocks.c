// Draws a scene block by block, nearest first. kernels/leg.h has the rays' side of it.
#include "core/footprint.h"
#include "core/grid_cache.h"
#include "core/minmax.h"
#include "core/team.h"
#include "render/carry.h"
#include "render/renderer.h"
#include "render/transforms.h"

// Beyond any ray's reach. Outer blocks end here, so that all of every ray lies in some block.
static const float far_away = 1e15F;

// A ray that lay in the face between two blocks would meet them in no certain order. So the faces
// are this many voxels off the round numbers that cameras have.
static const float askew = 0.0137F;

typedef struct run {
    opr_renderer *renderer;
    const opr_scene *scene;
    const opr_plan *plan;
    opr_carries carries;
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
        const opr_transfer_params *look = opr_transfer_describe(one->transfer);
        const bool is_solid = look->mode == OPR_MODE_COMPOSITE || look->mode == OPR_MODE_ISO;
        projects |= !is_solid;
        absorbs |= is_solid;
        if (is_solid && look->lighting == OPR_LIGHTING_SHADOWS)
            return refuse(plan, "lighting with shadows", "use phong lighting", err);
        if (opr_volume_header(one->volume)->memory != OPR_MEMORY_HOST)
            return refuse(plan, "a volume in device memory", "keep it on the host", err);
    }
    if (plan->team && projects && absorbs)
        return refuse(plan, "a projection together with matter, isosurfaces or translucent meshes",
                      "use one process", err);
    if (target->surface_depth && (plan->team || target->second_pixels))
        return refuse(plan,
                      plan->team ? "writing the volume's depth"
                                 : "writing the volume's depth under multisampling",
                      "leave it out", err);
    return OPR_OK;
}

// In steps.
static float least_voxel(const run *self)
{
    double spacing = INFINITY;
    for (size_t i = 0; i < self->scene->instance_count; i++)
        spacing = fmin(spacing, opr_least_spacing(self->scene->instances[i].volume));
    return (float)(spacing / self->ready.space.step_mm);
}

static opr_rectangle footprint_of(const run *self, const bounds *block, const opr_target *target)
{
    const int margin = opr_plan_overshoot(self->plan, self->plan->lead) + 1;
    opr_outline outline = opr_no_outline();
    for (int corner = 0; corner < 8; corner++) {
        double at[4] = {0, 0, 0, 1}, point[4];
        for (int axis = 0; axis < 3; axis++) // with the samples just outside it
            at[axis] = corner >> axis & 1 ? block->high[axis] + margin : block->low[axis] - margin;
        opr_matrix_apply(&self->plan->to_world, at, point);
        opr_outline_add(&outline, self->scene, point);
    }
    return opr_outline_pixels(&outline, target->width, target->height, target->top_row_first,
                              target->downscale);
}

static opr_status prepare_leg(run *self, const opr_selection *regions, opr_leg_kind kind,
                              const bounds *block, const opr_target *target, int stop,
                              opr_error *err)
{
    OPR_TRY(opr_prepare(self->renderer, self->scene, target, regions, &self->ready, err));
    const opr_plan *plan = self->plan;
    opr_frame *frame = &self->ready.job.frame;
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
    frame->leg = (opr_leg){kind,
                           self->carries.records,
                           self->carries.of[stop],
                           opr_affine_between(steps, plan->to_world),
                           {low[0], low[1], low[2]},
                           {high[0], high[1], high[2]},
                           least_voxel(self) / 128};
    opr_vec3 *shift = &frame->leg.to_grid.shift;
    *shift = (opr_vec3){shift->x + askew, shift->y + askew, shift->z + askew};
    self->ready.job.variant |= OPR_VARIANT_EXTRAS;
    const bool is_local = kind == OPR_LEG_PROBE || kind == OPR_LEG_BLOCK;
    opr_film_cover(&frame->film, is_local ? footprint_of(self, block, target)
                                          : (opr_rectangle){0, 0, target->width, target->height});
    return OPR_OK;
}

// Runs what has been prepared, and waits for it.
static opr_status march(run *self, const opr_target *target, uint64_t *samples, opr_error *err)
{
    opr_device *device = self->renderer->device;
    opr_render_stats one = {0}, *all = &self->renderer->of_blocks;
    opr_scene counting = *self->scene;
    counting.count_samples |= self->ready.job.frame.leg.kind == OPR_LEG_PROBE;
    OPR_TRY(device->ops->march(device, &self->ready.job, &counting, target, err));
    device->ops->stats(device, true, &one);
    all->march_ms += one.march_ms;
    all->peak_voxel_bytes =
        one.voxel_bytes > all->peak_voxel_bytes ? one.voxel_bytes : all->peak_voxel_bytes;
    if (samples)
        *samples += one.samples;
    return OPR_OK;
}

static opr_status run_leg(run *self, const opr_selection *regions, opr_leg_kind kind,
                          const bounds *block, uint64_t *samples, opr_error *err)
{
    for (int stop = 0; stop < self->carries.stops; stop++) {
        const double start_ms = opr_now_ms();
        OPR_TRY(prepare_leg(self, regions, kind, block, &self->carries.targets[stop], stop, err));
        self->renderer->of_blocks.load_ms += opr_now_ms() - start_ms;
        OPR_TRY(march(self, &self->carries.targets[stop], samples, err));
    }
    return OPR_OK;
}

// Whether any function gives any of a block's values a part in the picture.
static opr_status may_show(run *self, const opr_selection *regions, bool *shows, opr_error *err)
{
    OPR_TRY(opr_prepare(self->renderer, self->scene, self->carries.targets, &self->least,
                        &self->ready, err));
    *shows = self->scene->disable_skipping;
    for (size_t i = 0; i < self->scene->instance_count; i++) {
        double range[2];
        opr_minmax_range(self->with_minmax[i]->minmax, &regions->values[i], range);
        *shows |= opr_table_may_show(self->ready.held.instances[i].values->table,
                                     self->with_minmax[i], range);
    }
    return OPR_OK;
}

// Before a block is loaded, the rays say whether any reaches it: past geometry, cuts and matter.
static opr_status draw_block(run *self, const bounds *block, opr_error *err)
{
    opr_render_stats *stats = &self->renderer->of_blocks;
    const opr_selection regions = opr_select_block(self->plan, self->scene, block);
    bool shows = false;
    stats->blocks++;
    if (!footprint_of(self, block, self->carries.targets).width)
        return OPR_OK;
    OPR_TRY(may_show(self, &regions, &shows, err));
    if (!shows)
        return OPR_OK;
    if (!opr_holdings_have(&self->renderer->holdings, self->scene, &regions)) {
        uint64_t rays = 0;
        OPR_TRY(run_leg(self, &self->least, OPR_LEG_PROBE, block, &rays, err));
        if (!rays)
            return OPR_OK;
        stats->blocks_loaded++;
    }
    stats->blocks_drawn++;
    return run_leg(self, &regions, OPR_LEG_BLOCK, block, &stats->samples, err);
}

// That of an orthographic view is infinitely far back.
static void find_eye(run *self)
{
    const opr_camera *camera = &self->ready.job.frame.camera;
    const double height = camera->height_per_w != 0 ? camera->eye_height : -1e30;
    const opr_affine *map = &self->ready.job.frame.leg.to_grid;
    double p[3];
    for (int i = 0; i < 3; i++)
        p[i] = camera->anchor[i].centre + height * camera->direction[i].centre;
    const float shifts[3] = {map->shift.x, map->shift.y, map->shift.z};
    for (int i = 0; i < 3; i++)
        self->eye[i] =
            map->rows[i].x * p[0] + map->rows[i].y * p[1] + map->rows[i].z * p[2] + shifts[i];
}

// Along each axis, every ray goes away from the eye's place. So from there upwards, and then from
// there downwards, is an order in which none meets a later block first.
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
    if (self->carries.targets->layers.count)
        OPR_TRY(run_leg(self, &self->least, OPR_LEG_LAYERS, &plan->share, NULL, err));
    return opr_carries_combine(&self->carries, self->renderer->device, &self->ready.job.frame,
                               plan->team, first, err);
}

static opr_status write_pixels(run *self, const opr_target *target, opr_error *err)
{
    for (int stop = 0; stop < self->carries.stops; stop++) {
        opr_target one = *target;
        one.depth = stop ? target->second_depth : target->depth;
        one.pixels = stop ? target->second_pixels : target->pixels;
        one.second_depth = one.second_pixels = NULL;
        OPR_TRY(prepare_leg(self, &self->least, OPR_LEG_END, &self->plan->all, &one, stop, err));
        OPR_TRY(march(self, &one, NULL, err));
    }
    return OPR_OK;
}

// The back ends scale the values that rays carry differently.
static opr_status check_team(const run *self, opr_error *err)
{
    const opr_plan *plan = self->plan;
    bool is_same = false;
    OPR_TRY(opr_team_compare(plan->team, self->renderer->info.backend, &is_same, err));
    if (!is_same)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "some of the processes draw with CUDA and some on the CPU; choose one back "
                        "end for all");
    uint64_t print = OPR_FINGERPRINT(OPR_FINGERPRINT(1, plan->all), plan->to_world);
    OPR_TRY(opr_team_compare(plan->team, print, &is_same, err));
    return is_same ? OPR_OK
                   : OPR_FAIL(
                         err, OPR_ERR_ARGUMENT,
                         "the processes' volumes differ in size or place; give all the same files");
}

static opr_status draw(run *self, const opr_target *target, opr_error *err)
{
    const opr_scene *scene = self->scene;
    OPR_TRY(check_team(self, err));
    for (size_t i = 0; i < scene->instance_count; i++) {
        const opr_instance *one = &scene->instances[i];
        OPR_TRY(opr_volume_grid_with_minmax(one->volume, one->channel, one->frame,
                                            &self->with_minmax[i], err));
    }
    OPR_TRY(opr_carries_create(&self->carries, self->renderer->device, scene, target,
                               self->plan->team, err));
    OPR_TRY(run_leg(self, &self->least, OPR_LEG_BEGIN, &self->plan->share, NULL, err));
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
    opr_holdings_next_frame(&self->holdings);
    const opr_status status = draw(&one, target, err);
    for (size_t i = 0; i < scene->instance_count; i++)
        opr_grid_release(&one.with_minmax[i]);
    return status;
}
