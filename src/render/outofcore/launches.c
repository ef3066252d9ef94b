#include "render/outofcore/launches.h"

#include "render/transforms.h"

// ---- Setting a stage up ----

// Puts a level's page table in the place of the entry that the voxel cache holds.
static opr_status page_in(opr_paged_render *self, int need, int level, opr_cache_entry **entry,
                          opr_error *err)
{
    if (need < 0 || level == OPR_HELD)
        return OPR_OK;
    opr_tables_in_use *tables = &self->tables;
    opr_paged_grid *grid = self->renderer->bricks->of_need[need];
    opr_page_table *table = NULL;
    OPR_TRY(opr_paged_grid_level(grid, self->renderer->device, level, &table, err));
    *entry = &table->entry;
    for (int i = 0; i < tables->count; i++)
        if (tables->grids[i] == grid && tables->levels[i] == level)
            return OPR_OK;
    tables->grids[tables->count] = grid;
    tables->levels[tables->count++] = level;
    return opr_page_table_publish(table, self->renderer->device, err);
}

static opr_status find_voxels(opr_paged_render *self, opr_instance_voxels *voxels, opr_error *err)
{
    self->tables.count = 0;
    for (size_t i = 0; i < self->scene->instance_count; i++) {
        const int *needs = self->plan->needs.of[i], level = self->stage->values[i];
        opr_instance_voxels *own = &voxels[i];
        *own = self->held[i];
        OPR_TRY(page_in(self, needs[OPR_GRID_VALUES], level, &own->values, err));
        for (int c = 0; c < 3; c++)
            OPR_TRY(page_in(self, needs[OPR_GRID_RED + c], level, &own->colors[c], err));
        OPR_TRY(page_in(self, needs[OPR_GRID_LABELS], self->stage->labels[i], &own->labels, err));
    }
    return OPR_OK;
}

// The longest piece keeps batches whole. But a piece and its margins should not be longer than a
// page, so that a ray never wants more than eight at once.
static void choose_piece(const opr_paged_render *self, const opr_instance_voxels *voxels,
                         opr_paged_pass *pass)
{
    double voxel_mm = INFINITY;
    for (size_t i = 0; i < self->scene->instance_count; i++) {
        const opr_matrix placement = self->ready.data.instances[i]->placement;
        voxel_mm = fmin(voxel_mm, opr_cache_entry_spacing(voxels[i].values, placement));
        if (voxels[i].labels && self->stage->labels[i] != OPR_HELD)
            voxel_mm = fmin(voxel_mm, opr_cache_entry_spacing(voxels[i].labels, placement));
    }
    const double steps_in_voxel = voxel_mm / self->ready.space.step_mm;
    pass->overlap = (float)steps_in_voxel / 128;
    pass->piece = 2 * OPR_SPAN;
    while (pass->piece > 2 && pass->piece > ((1 << self->plan->bits) - 3) * steps_in_voxel)
        pass->piece /= 2;
}

// Says how to take the saved rays over to what has been prepared, and notes that as their measure.
static opr_status carry_over(opr_paged_render *self, const opr_instance_voxels *voxels,
                             opr_paged_pass *pass, opr_error *err)
{
    const double step_mm = self->ready.space.step_mm;
    opr_optics lens;
    OPR_TRY(opr_find_optics(self->scene, self->saved.targets, &self->ready.space, &lens, err));
    pass->far_height = (float)fmin(self->stage->far_mm / step_mm - lens.offset, OPR_MAX_STEPS);
    pass->height_gain = (float)(self->step_mm / step_mm);
    pass->height_shift = (float)(self->height_offset * self->step_mm / step_mm - lens.offset);
    self->step_mm = step_mm;
    self->height_offset = lens.offset;
    for (size_t i = 0; i < self->scene->instance_count; i++) {
        const opr_grid *grid = &voxels[i].values->measured;
        const opr_units units = voxels[i].values->units;
        const opr_to_data before = self->units[i];
        const opr_to_data now = {grid->slope * units.scale,
                                 grid->slope * units.offset + grid->intercept};
        self->renderer->kernel_instances[i].carried_gain = (float)(before.gain / now.gain);
        self->renderer->kernel_instances[i].carried_bias =
            (float)((before.bias - now.bias) / now.gain);
        self->units[i] = now;
    }
    return OPR_OK;
}

static opr_status prepare(opr_paged_render *self, const opr_target *target, opr_error *err)
{
    opr_instance_voxels voxels[OPR_MAX_INSTANCES];
    OPR_TRY(find_voxels(self, voxels, err));
    OPR_TRY(opr_prepare(self->renderer, self->scene, target, voxels, false, &self->ready, err));
    opr_job *job = &self->ready.job;
    job->features |= OPR_FEATURE_PAGED | (self->finds_surface ? OPR_FEATURE_SURFACE_DEPTH : 0);
    opr_film_cover(&job->params.film, self->covered);
    job->params.pass.record_bytes = self->saved.record_bytes;
    opr_confine_to_slab(&self->slabs, &self->ready.space, &job->params.pass);
    choose_piece(self, voxels, &job->params.pass);
    return carry_over(self, voxels, &job->params.pass, err);
}

// ---- Launching ----

// Waits for it. `count` gets its samples, or the stalled rays of a report.
static opr_status launch(opr_paged_render *self, const opr_job *job, const opr_target *target,
                         uint64_t *count, opr_error *err)
{
    opr_device *device = self->renderer->device;
    opr_render_stats one = {0}, *all = &self->renderer->paged;
    opr_scene counting = *self->scene;
    counting.count_samples |= job->params.pass.kind == OPR_PASS_REPORT;
    OPR_TRY(device->ops->march(device, job, &counting, target, err));
    device->ops->stats(device, true, &one);
    all->march_ms += one.march_ms;
    all->light_ms += one.light_ms;
    all->peak_voxel_bytes =
        one.voxel_bytes > all->peak_voxel_bytes ? one.voxel_bytes : all->peak_voxel_bytes;
    if (count)
        *count += one.samples;
    return OPR_OK;
}

// Each depth buffer has rays of its own.
static opr_job job_for(const opr_paged_render *self, opr_paged_pass_kind kind, int buffer)
{
    opr_job job = self->ready.job;
    job.params.pass.kind = kind;
    job.params.pass.saved = self->saved.of[buffer];
    job.params.pass.progress = self->saved.progress[buffer];
    return job;
}

static opr_status launch_pass(opr_paged_render *self, opr_paged_pass_kind kind,
                              opr_rectangle pixels, uint64_t *count, opr_error *err)
{
    for (int buffer = 0; buffer < self->saved.buffers; buffer++) {
        opr_job job = job_for(self, kind, buffer);
        const int ends[2][2] = {{pixels.x, pixels.x + pixels.width},
                                {pixels.y, pixels.y + pixels.height}};
        memcpy(job.params.pass.pixels, ends, sizeof ends);
        opr_film_cover(&job.params.film, pixels);
        job.params.film.depth[0] = self->saved.targets[buffer].depth;
        OPR_TRY(launch(self, &job, &self->saved.targets[buffer], count, err));
    }
    return OPR_OK;
}

opr_status opr_launch_light(opr_paged_render *self, const opr_target *target, opr_error *err)
{
    opr_renderer *renderer = self->renderer;
    OPR_TRY(opr_voxel_cache_load(&renderer->voxels, renderer->device, self->scene,
                                 &self->plan->held, self->held, err));
    OPR_TRY(opr_prepare(renderer, self->scene, target, self->held, true, &self->ready, err));
    opr_job *job = &self->ready.job;
    job->features |= OPR_FEATURE_PAGED;
    job->params.pass.kind = OPR_PASS_MARCH;
    job->params.film = (opr_film){0}; // of no rays
    return job->light_volume ? launch(self, job, target, NULL, err) : OPR_OK;
}

opr_status opr_launch_round(opr_paged_render *self, opr_rectangle pixels, bool begins_stage,
                            opr_round *out, opr_error *err)
{
    opr_renderer *renderer = self->renderer;
    *out = (opr_round){0};
    if (self->scene->cancel && self->scene->cancel(self->scene->cancel_user))
        return OPR_FAIL(err, OPR_ERR_CANCELLED, "the render was cancelled");
    OPR_TRY(prepare(self, self->saved.targets, err));
    if (!pixels.width || !pixels.height)
        return OPR_OK;
    self->ready.job.params.pass.begins_stage = begins_stage;
    OPR_TRY(launch_pass(self, OPR_PASS_AIM, pixels, NULL, err));
    OPR_TRY(launch_pass(self, OPR_PASS_MARCH, pixels, &renderer->paged.samples, err));
    OPR_TRY(launch_pass(self, OPR_PASS_REPORT, pixels, &out->stalled, err));
    return opr_brick_cache_collect(renderer->bricks, renderer->device, &self->tables,
                                   &out->crowding, err);
}

opr_status opr_launch_layers(opr_paged_render *self, opr_error *err)
{
    return self->saved.targets->layers.count
               ? launch_pass(self, OPR_PASS_LAYERS, self->covered, NULL, err)
               : OPR_OK;
}

opr_status opr_launch_end(opr_paged_render *self, const opr_target *target, opr_error *err)
{
    for (int buffer = 0; buffer < self->saved.buffers; buffer++) {
        opr_target one = *target;
        one.depth = buffer ? target->second_depth : target->depth;
        one.pixels = buffer ? target->second_pixels : target->pixels;
        one.second_depth = one.second_pixels = NULL;
        OPR_TRY(prepare(self, &one, err));
        const opr_job job = job_for(self, OPR_PASS_END, buffer);
        OPR_TRY(launch(self, &job, &one, NULL, err));
    }
    return OPR_OK;
}
