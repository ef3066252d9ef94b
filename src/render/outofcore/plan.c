#include "render/outofcore/plan.h"

#include "base/common.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "core/derived.h"
#include "core/team.h"
#include "render/fingerprint.h"
#include "render/transforms.h"

#include <math.h>

enum {
    GRADIENT_REACH = 3, // voxels from a sample
    LEAST_SIDE = 8,     // of a block without its apron
    LONG_ROWS = 8,      // blocks are this much longer along x, since files are read by the row

    // Shares of the budget. What the back end holds leaves room for a block on its way there and
    // for the volumes' overviews.
    BLOCK_SHARE = 8,
    COARSE_SHARE = 4,
    MOST_BLOCK_BYTES = 512 << 20,
    SURELY_FITS = 64 << 20,
};

typedef struct cost {
    uint64_t device, passing; // the second is in host memory, while a region is loaded
    bool exceeds_texture;
} cost;

static cost cost_of(const opr_device *device, const opr_scene *scene, const opr_selection *regions)
{
    opr_grid_needs needs;
    opr_list_grid_needs(scene, regions, &needs);
    cost total = {0};
    for (const opr_grid_need *need = needs.list; need < needs.list + needs.count; need++) {
        const opr_volume_params *header = opr_full_header(need->volume);
        const opr_grid_region *region = &need->key.region;
        const uint64_t bytes = opr_grid_need_bytes(device, need);
        const bool is_copied = header->streamed || !opr_region_is_whole(need->volume, region);
        // A derived channel is made from up to three others, and all are in memory at once.
        const uint64_t grids = opr_is_derived(need->key.channel) ? 4 : 1;
        const uint64_t passing =
            is_copied * opr_region_voxels(region) * grids * opr_type_size(header->type);
        total.exceeds_texture |= bytes == UINT64_MAX;
        total.device += bytes == UINT64_MAX ? 0 : bytes;
        total.passing = passing > total.passing ? passing : total.passing;
    }
    return total;
}

opr_selection opr_select_whole(const opr_scene *scene)
{
    opr_selection all = {0};
    for (size_t i = 0; i < scene->instance_count; i++) {
        const opr_instance *one = &scene->instances[i];
        all.values[i] = opr_whole_region(one->volume, 1);
        if (one->labels)
            all.labels[i] = opr_whole_region(one->labels->volume, 1);
    }
    return all;
}

// The box around a box of one space, in another.
static bounds map_box(opr_matrix from, opr_matrix to, bounds box)
{
    const opr_matrix between = opr_matrix_between(from, to);
    return opr_matrix_map_bounds(&between, box);
}

int opr_plan_overshoot(const opr_plan *self, const opr_volume *volume, size_t instance)
{
    const double spacing = opr_least_spacing(volume, self->placements[instance]);
    return (int)fmin(ceil(self->step_mm / spacing * 0.999), 1 << 20);
}

// Here and below, the volume is that instance's own or its labels.
static int apron_of(const opr_plan *self, const opr_volume *volume, size_t instance)
{
    return opr_plan_overshoot(self, volume, instance) + GRADIENT_REACH;
}

static opr_matrix grid_of(const opr_plan *self, const opr_volume *volume, size_t instance)
{
    return opr_matrix_multiply(self->placements[instance], opr_grid_space(volume));
}

// A volume that the block misses gives its nearest voxels.
static opr_grid_region region_around(const opr_plan *self, const opr_volume *volume,
                                     size_t instance, const bounds *block)
{
    const bounds box = map_box(self->to_anchor, grid_of(self, volume, instance), *block);
    const int apron = apron_of(self, volume, instance);
    opr_grid_region region = {.stride = 1};
    for (int axis = 0; axis < 3; axis++) {
        const double size = (double)opr_full_header(volume)->size[axis];
        const double low = fmin(fmax(floor(box.low[axis] + 1e-3) - apron, 0), size - 1);
        region.origin[axis] = (int)low;
        region.size[axis] = (int)fmax(fmin(ceil(box.high[axis] - 1e-3) + apron, size) - low, 1);
    }
    return region;
}

opr_selection opr_select_block(const opr_plan *self, const opr_scene *scene, const bounds *block)
{
    opr_selection regions = {.room = self->room};
    for (size_t i = 0; i < scene->instance_count; i++) {
        const opr_instance *one = &scene->instances[i];
        regions.values[i] = region_around(self, one->volume, i, block);
        if (one->labels)
            regions.labels[i] = region_around(self, one->labels->volume, i, block);
    }
    return regions;
}

opr_selection opr_select_least(const opr_plan *self, const opr_scene *scene)
{
    opr_selection regions = opr_select_block(self, scene, &self->share);
    regions.is_lasting = true;
    for (size_t i = 0; i < 3 * scene->instance_count; i++)
        regions.values[i / 3].size[i % 3] = regions.labels[i / 3].size[i % 3] = 1;
    return regions;
}

static void coarsen(const opr_volume *volume, size_t most_voxels, opr_grid_region *region)
{
    const int unit = opr_volume_coarseness(volume);
    *region = opr_whole_region(volume, unit);
    while (opr_region_voxels(region) > most_voxels)
        *region =
            opr_whole_region(volume, region->stride + unit * (1 + region->stride / unit / 16));
}

opr_selection opr_select_coarse(const opr_plan *self, const opr_device *device,
                                const opr_scene *scene)
{
    opr_selection regions = {.room = self->room, .is_lasting = true};
    for (size_t most = 1 << 27;; most /= 2) {
        for (size_t i = 0; i < scene->instance_count; i++) {
            const opr_instance *one = &scene->instances[i];
            coarsen(one->volume, most, &regions.values[i]);
            if (one->labels)
                coarsen(one->labels->volume, most, &regions.labels[i]);
        }
        const cost total = cost_of(device, scene, &regions);
        if (most == 1 || (!total.exceeds_texture && total.device <= self->room / COARSE_SHARE))
            return regions;
    }
}

bounds opr_plan_share_of(const opr_plan *self, int rank)
{
    const int64_t slices = opr_full_header(self->lead)->size[2];
    bounds share = self->all;
    if (rank > 0)
        share.low[2] = opr_team_share(self->team, rank, slices);
    if (self->team && rank + 1 < self->team->size)
        share.high[2] = opr_team_share(self->team, rank + 1, slices);
    return share;
}

bounds opr_plan_block(const opr_plan *self, const int index[3])
{
    bounds block;
    for (int axis = 0; axis < 3; axis++) {
        const double low = self->share.low[axis], length = self->share.high[axis] - low;
        block.low[axis] = low + floor(length * index[axis] / self->counts[axis]);
        block.high[axis] = low + floor(length * (index[axis] + 1) / self->counts[axis]);
    }
    return block;
}

static void lay_out(opr_plan *self, const opr_scene *scene)
{
    size_t most = 0;
    const double step_voxels = scene->step_voxels > 0 ? scene->step_voxels / scene->refinement : 1;
    self->least_spacing = INFINITY;
    for (size_t i = 0; i < scene->instance_count; i++) {
        const opr_volume *volume = scene->instances[i].volume;
        self->placements[i] = opr_placement_of(scene, &scene->instances[i]);
        self->least_spacing =
            fmin(self->least_spacing, opr_least_spacing(volume, self->placements[i]));
        const opr_grid_region all = opr_whole_region(volume, 1);
        self->lead_instance = opr_region_voxels(&all) > most ? i : self->lead_instance;
        most = opr_region_voxels(&all) > most ? opr_region_voxels(&all) : most;
    }
    self->step_mm = step_voxels * self->least_spacing;
    self->lead = scene->instances[self->lead_instance].volume;
    self->to_anchor = grid_of(self, self->lead, self->lead_instance);
    for (size_t i = 0; i < scene->instance_count; i++) {
        const int64_t *size = scene->instances[i].volume->header.size;
        const bounds box =
            map_box(grid_of(self, scene->instances[i].volume, i), self->to_anchor,
                    (bounds){.high = {(double)size[0], (double)size[1], (double)size[2]}});
        for (int axis = 0; axis < 3; axis++) {
            self->all.low[axis] = fmin(self->all.low[axis], floor(box.low[axis] + 1e-3));
            self->all.high[axis] = fmax(self->all.high[axis], ceil(box.high[axis] - 1e-3));
        }
    }
    self->share = opr_plan_share_of(self, opr_team_rank(self->team));
}

static bool is_with_lead(const opr_plan *self, size_t instance)
{
    bool is_same = true;
    for (int i = 0; i < 16; i++)
        is_same &= self->placements[instance].m[i] == self->placements[self->lead_instance].m[i];
    return is_same;
}

// The dearest block is taken to be one that lies in the middle of each volume at once.
static cost cost_of_block(const opr_plan *self, const opr_device *device, const opr_scene *scene,
                          const double sides[3])
{
    opr_selection regions = {0};
    for (size_t i = 0; i < 2 * scene->instance_count; i++) {
        const opr_instance *one = &scene->instances[i / 2];
        const opr_volume *volume = i % 2 == 0    ? one->volume
                                   : one->labels ? one->labels->volume
                                                 : NULL;
        if (!volume)
            continue;
        const bounds box = map_box(self->to_anchor, grid_of(self, volume, i / 2),
                                   (bounds){.high = {sides[0], sides[1], sides[2]}});
        opr_grid_region *region = i % 2 ? &regions.labels[i / 2] : &regions.values[i / 2];
        const int margin = 2 * apron_of(self, volume, i / 2) +
                           (volume != self->lead || !is_with_lead(self, i / 2));
        for (int axis = 0; axis < 3; axis++)
            region->size[axis] = (int)fmin(ceil(box.high[axis] - box.low[axis] - 1e-3) + margin,
                                           (double)opr_full_header(volume)->size[axis]);
    }
    return cost_of(device, scene, &regions);
}

static opr_status count_blocks(opr_plan *self, const opr_device *device, const opr_scene *scene,
                               const opr_budget *budget, opr_error *err)
{
    const uint64_t least = budget->device < budget->host ? budget->device : budget->host;
    const uint64_t smallest =
        cost_of_block(self, device, scene, (double[]){LEAST_SIDE, LEAST_SIDE, LEAST_SIDE}).device;
    if (2 * smallest > self->room)
        return OPR_FAIL(err, OPR_ERR_MEMORY,
                        "a budget of %.3g MiB is too small even for blocks; raise it to %.3g MiB",
                        (double)least / (1 << 20), 3 * (double)smallest / (1 << 20));
    // Near the smallest, a block is mostly apron and padding.
    const double wanted = fmax(fmin((double)least / BLOCK_SHARE, MOST_BLOCK_BYTES),
                               fmin(2 * (double)smallest, (double)self->room / 2));
    self->counts[0] = self->counts[1] = self->counts[2] = 1;
    for (;;) {
        double sides[3], longest = 0;
        int axis = -1;
        for (int i = 0; i < 3; i++) {
            sides[i] = ceil((self->share.high[i] - self->share.low[i]) / self->counts[i]);
            const double length = i == 0 && sides[i] <= 4096 ? sides[i] / LONG_ROWS : sides[i];
            axis = sides[i] > LEAST_SIDE && length >= longest ? i : axis;
            longest = axis == i ? length : longest;
        }
        const cost block = cost_of_block(self, device, scene, sides);
        if (axis < 0 ||
            (!block.exceeds_texture && fmax((double)block.device, (double)block.passing) <= wanted))
            return OPR_OK;
        self->counts[axis] += 1 + self->counts[axis] / 16;
    }
}

// Asking what is free takes time, and the answer should not change from frame to frame.
static void find_budget(opr_budget *self, opr_device *device, const opr_scene *scene,
                        const opr_team *team)
{
    uint64_t print = 1;
    for (const opr_instance *one = scene->instances; one < scene->instances + scene->instance_count;
         one++)
        print = OPR_FINGERPRINT(OPR_FINGERPRINT(print, opr_full_header(one->volume)->size),
                                opr_full_header(one->volume)->type);
    if (print == self->fingerprint)
        return;
    self->fingerprint = print;
    self->device = self->host = self->given;
    if (self->given)
        return;
    self->host = opr_host_room() / (uint64_t)(team ? team->neighbours : 1);
    if (device->ops->backend == OPR_BACKEND_CPU)
        self->device = self->host += device->voxel_bytes;
    else
        self->device = device->ops->room(device) + device->voxel_bytes;
}

static opr_status find_team(const opr_scene *scene, const opr_team **team, opr_error *err)
{
    *team = opr_full_header(scene->instances->volume)->team;
    for (const opr_instance *one = scene->instances; one < scene->instances + scene->instance_count;
         one++) {
        const opr_team *own = opr_full_header(one->volume)->team;
        if (!own != !*team || (own && (own->rank != (*team)->rank || own->size != (*team)->size)))
            return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                            "a scene's volumes must all belong to one team, or to none");
    }
    return OPR_OK;
}

opr_status opr_plan_scene(opr_budget *budget, opr_device *device, const opr_scene *scene,
                          opr_plan *out, opr_error *err)
{
    *out = (opr_plan){.room = UINT64_MAX};
    if (!scene->instance_count)
        return OPR_OK;
    OPR_TRY(find_team(scene, &out->team, err));
    const opr_selection all = opr_select_whole(scene);
    const cost whole = cost_of(device, scene, &all);
    if (!budget->given && !out->team && !whole.exceeds_texture && whole.device < SURELY_FITS)
        return OPR_OK;
    find_budget(budget, device, scene, out->team);
    const bool on_host = device->ops->backend == OPR_BACKEND_CPU;
    const uint64_t in_host = whole.passing + (on_host ? whole.device : 0);
    out->reason = out->team               ? "several processes share it"
                  : whole.exceeds_texture ? "it exceeds this GPU's largest texture"
                  : whole.device > budget->device || in_host > budget->host / 16 * 15
                      ? "it exceeds the memory budget"
                      : NULL;
    out->is_split = out->reason != NULL;
    out->room = budget->given ? budget->given - whole.device : UINT64_MAX;
    if (!out->is_split)
        return OPR_OK;
    out->room = on_host ? budget->device / 4 * 3 : budget->device;
    lay_out(out, scene);
    return count_blocks(out, device, scene, budget, err);
}
