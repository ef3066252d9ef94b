#include "render/outofcore/stages.h"

#include "core/team.h"
#include "render/distributed/share.h"
#include "render/outofcore/launches.h"
#include "render/outofcore/loading.h"

static opr_status refuse(const opr_plan *plan, const char *feature, const char *remedy,
                         opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                    "%s cannot be split, and the scene is paged because %s; %s", feature,
                    plan->reason, remedy);
}

// Shadows are found from the overviews, and only a pyramid gives a team one.
opr_status opr_check_paging(const opr_scene *scene, const opr_target *target, const opr_plan *plan,
                            opr_error *err)
{
    bool projects = false, absorbs = target->layers.count > 0, has_shadows = false;
    bool has_overviews = true;
    for (int n = 0; n < plan->needs.count; n++)
        has_overviews &= !plan->team || plan->needs.list[n].volume->summary;
    for (const opr_instance *one = scene->instances; one < scene->instances + scene->instance_count;
         one++) {
        const opr_transfer_params *transfer = opr_transfer_describe(one->transfer);
        const bool is_absorbing =
            transfer->mode == OPR_MODE_COMPOSITE || transfer->mode == OPR_MODE_ISO;
        projects |= !is_absorbing;
        absorbs |= is_absorbing;
        has_shadows |= is_absorbing && transfer->lighting == OPR_LIGHTING_SHADOWS;
    }
    if (has_shadows && !has_overviews)
        return refuse(plan, "lighting with shadows", "use phong lighting", err);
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

// ---- A finished picture ----

static opr_status load(opr_paged_render *self, opr_error *err)
{
    opr_renderer *renderer = self->renderer;
    const double start_ms = opr_now_ms();
    const opr_status status =
        opr_load_wanted(renderer->bricks, renderer->device, &self->tables, self->scene, err);
    renderer->paged.load_ms += opr_now_ms() - start_ms;
    return status;
}

// Leaves the first half in `pixels`.
static opr_rectangle split_off_half(opr_rectangle *pixels)
{
    opr_rectangle rest = *pixels;
    if (pixels->width > pixels->height) {
        rest.x += pixels->width /= 2;
        rest.width -= pixels->width;
    } else {
        rest.y += pixels->height /= 2;
        rest.height -= pixels->height;
    }
    return rest;
}

// Where the rays want more than half of the pool at once, the picture is finished in parts. The
// other half then keeps the bricks that slower rays have yet to reach.
static opr_status finish_stage(opr_paged_render *self, opr_error *err)
{
    opr_rectangle parts[64] = {self->covered}; // each is half of the one before, at most
    int count = 1;
    for (bool begins = true; count && !self->renderer->bricks->is_outdated; begins = false) {
        opr_rectangle *part = &parts[count - 1];
        opr_round round;
        OPR_TRY(opr_launch_round(self, *part, begins, &round, err));
        if (!round.stalled)
            count--;
        else if (round.crowding > 0.5 && (part->width > 1 || part->height > 1))
            parts[count++] = split_off_half(part);
        else if (round.crowding > 1)
            return OPR_FAIL(err, OPR_ERR_MEMORY,
                            "the memory budget has no room for the bricks that one ray needs at "
                            "once; raise it, or shorten the step");
        else
            OPR_TRY(load(self, err));
    }
    return OPR_OK;
}

static opr_status finish_stages(opr_paged_render *self, const opr_stages *stages, opr_error *err)
{
    opr_brick_cache *cache = self->renderer->bricks;
    do {
        OPR_TRY(
            opr_brick_cache_arrange(cache, self->renderer->device, self->scene, self->plan, err));
        self->step_mm = 0;
        self->renderer->paged.samples = 0;
        for (int i = 0; i < stages->count && !cache->is_outdated; i++) {
            self->stage = &stages->list[i];
            OPR_TRY(finish_stage(self, err));
        }
    } while (cache->is_outdated);
    return OPR_OK;
}

// Projections are merged in fetched units, so the members must assume the same ranges. One whose
// ranges grow by that draws its slab again.
static opr_status agree_on_ranges(opr_paged_render *self, const opr_stages *stages, opr_error *err)
{
    opr_brick_cache *cache = self->renderer->bricks;
    for (int n = 0; n < self->plan->needs.count; n++) {
        opr_paged_grid *grid = cache->of_need[n];
        const opr_value_ranges *own = &grid->model.stored;
        opr_value_ranges all = *own;
        OPR_TRY(opr_team_fold(self->plan->team,
                              &(opr_fold){&all, 1, sizeof all, .merge = opr_unite_ranges}, err));
        if (all.valid[0] == own->valid[0] && all.valid[1] == own->valid[1] &&
            all.has_missing == own->has_missing && opr_ranges_mask(&all) == opr_ranges_mask(own))
            continue;
        cache->is_outdated = true;
        OPR_TRY(opr_paged_grid_assume(grid, self->renderer->device, &all, err));
    }
    return cache->is_outdated ? finish_stages(self, stages, err) : OPR_OK;
}

static opr_status draw_finished(opr_paged_render *self, const opr_stages *stages, opr_error *err)
{
    const opr_team *team = self->plan->team;
    for (int i = 0; i < stages->count; i++)
        opr_note_stage(&stages->list[i], self->scene, self->plan, false, &self->renderer->paged);
    OPR_TRY(opr_share_inputs(&self->saved, self->renderer->device, team, err));
    OPR_TRY(finish_stages(self, stages, err));
    if (!team)
        return OPR_OK;
    OPR_TRY(agree_on_ranges(self, stages, err));
    OPR_TRY(opr_launch_layers(self, err));
    const opr_launch_params *params = &self->ready.job.params;
    return opr_merge_shares(&self->saved, self->renderer->device, params, team,
                            opr_nearest_slab(&self->slabs, params), err);
}

// ---- A preview ----

// Coarse bricks are ordered first, since each stands in for many fine ones.
static opr_status draw_preview(opr_paged_render *self, const opr_stages *stages, opr_error *err)
{
    opr_renderer *renderer = self->renderer;
    opr_brick_cache *cache = renderer->bricks;
    const double start_ms = opr_now_ms();
    OPR_TRY(opr_brick_cache_arrange(cache, renderer->device, self->scene, self->plan, err));
    OPR_TRY(opr_take_arrivals(cache, renderer->device, err));
    if (cache->is_outdated)
        OPR_TRY(opr_brick_cache_arrange(cache, renderer->device, self->scene, self->plan, err));
    renderer->paged.load_ms = opr_now_ms() - start_ms;

    opr_tables_in_use tables[OPR_MAX_STAGES];
    opr_round round = {0};
    int count = 0;
    for (; count < stages->in_view || (round.stalled && count < stages->count); count++) {
        self->stage = &stages->list[count];
        opr_note_stage(self->stage, self->scene, self->plan, true, &renderer->paged);
        OPR_TRY(opr_launch_round(self, self->covered, true, &round, err));
        renderer->paged.is_refining |= round.stalled > 0;
        tables[count] = self->tables;
    }
    while (count--)
        OPR_TRY(opr_order_wanted(cache, &tables[count], err));
    return OPR_OK;
}

// ---- Either ----

// A team merges every ray.
static opr_rectangle covered_tiles(const opr_scene *scene, const opr_target *target, bool is_all)
{
    opr_film film;
    opr_film_cover(&film, is_all ? (opr_rectangle){0, 0, target->width, target->height}
                                 : opr_covered_pixels(scene, target));
    const int x = film.first_tile[0] * OPR_TILE_WIDTH, y = film.first_tile[1] * OPR_TILE_HEIGHT;
    return (opr_rectangle){x, y, (int)fmin(film.tiles[0] * OPR_TILE_WIDTH, target->width - x),
                           (int)fmin(film.tiles[1] * OPR_TILE_HEIGHT, target->height - y)};
}

static opr_status draw(opr_paged_render *self, const opr_target *target, const opr_stages *stages,
                       opr_error *err)
{
    opr_renderer *renderer = self->renderer;
    OPR_TRY(opr_check_team(&self->slabs, stages, renderer->info.backend, err));
    OPR_TRY(opr_launch_light(self, target, err));
    OPR_TRY(opr_saved_rays_create(&self->saved, renderer->device, self->scene, target, err));
    OPR_TRY((opr_is_preview(self->scene, self->plan) ? draw_preview : draw_finished)(self, stages,
                                                                                     err));
    return opr_launch_end(self, target, err);
}

opr_status opr_draw_paged(opr_renderer *self, const opr_scene *scene, const opr_target *target,
                          const opr_plan *plan, const opr_stages *stages, opr_error *err)
{
    if (!self->bricks)
        OPR_TRY(opr_brick_cache_create(&self->bricks, err));
    // With a longer step, a ray would need many pages at once.
    opr_scene own = *scene;
    own.step_voxels = fmin(own.step_voxels, fmax(8, (1 << plan->bits) / 4.0) * own.refinement);
    opr_paged_render one = {self,
                            &own,
                            plan,
                            opr_slabs_of(scene, plan->team),
                            .covered = covered_tiles(scene, target, plan->team != NULL),
                            .finds_surface = target->surface_depth != NULL};
    const opr_status status = draw(&one, target, stages, err);
    for (int n = 0; n < plan->needs.count; n++)
        self->paged.blocks += plan->pages[n];
    self->paged.blocks_drawn = self->bricks->drawn;
    self->paged.blocks_loaded = self->bricks->loaded;
    opr_brick_cache_end_render(self->bricks);
    return status;
}
