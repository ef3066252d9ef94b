#include "render/outofcore/plan.h"

#include "base/common.h"
#include "base/memory.h"
#include "core/derived.h"
#include "core/levels.h"
#include "render/distributed/slab.h"
#include "render/fingerprint.h"
#include "render/outofcore/page_table.h"

#include <math.h>
#include <string.h>

enum {
    SURELY_FITS = 64 << 20,

    // Shares of the budget: for volumes that stay whole beside paged ones, for the overviews, for
    // the page tables, and for the bricks on their way.
    WHOLE_SHARE = 4,
    OVERVIEW_SHARE = 8,
    TABLE_SHARE = 4,
    PENDING_SHARE = 16,

    LEAST_TABLE_BYTES = 32 << 20, // page tables may have these, however small the budget
    MOST_OVERVIEW_VOXELS = 1 << 27,
    MOST_PENDING = 256,

    // A ray wants eight bricks of a grid at once. With few more, each is read many times.
    LEAST_BITS = OPR_CELL_BITS,
    MOST_BITS = 6,
    LEAST_SLOTS = 10,
    AMPLE_SLOTS = 256,
};

// What a view at the level of its pixels could use. By default, a pool for that takes no more.
static const uint64_t ample_pool_bytes = 8ULL << 30;

static double mebibytes(uint64_t bytes)
{
    return (double)bytes / (1 << 20);
}

// ---- Whether to page ----

typedef struct cost {
    uint64_t device, passing; // the second is in host memory, while a grid is loaded
    bool exceeds_texture;
} cost;

static void add_cost(const opr_device *device, const opr_grid_need *need, const int size[3],
                     cost *total)
{
    const opr_volume_params *header = opr_full_header(need->volume);
    const uint64_t voxels = (uint64_t)size[0] * (uint64_t)size[1] * (uint64_t)size[2];
    const uint64_t bytes = opr_grid_need_bytes(device, need, size);
    // A derived channel is made from up to three others, and all are in memory at once.
    const uint64_t grids = opr_is_derived(need->key.channel) ? 4 : 1;
    const uint64_t passing = header->streamed ? voxels * grids * opr_type_size(header->type) : 0;
    total->exceeds_texture |= bytes == UINT64_MAX;
    total->device += bytes == UINT64_MAX ? voxels * opr_type_size(opr_widest_type(need)) : bytes;
    total->passing = passing > total->passing ? passing : total->passing;
}

// Of level 0 of one volume's grids, or with NULL of all.
static cost whole_cost(const opr_device *device, const opr_grid_needs *needs,
                       const opr_volume *volume)
{
    cost total = {0};
    for (const opr_grid_need *need = needs->list; need < needs->list + needs->count; need++)
        if (!volume || need->volume == volume)
            add_cost(device, need, opr_whole_region(need->volume, 1).size, &total);
    return total;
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
    const int neighbours = team ? team->neighbours : 1;
    self->host = opr_host_room() / (uint64_t)neighbours;
    if (device->ops->backend == OPR_BACKEND_CPU) {
        self->device = self->host += device->voxel_bytes;
        return;
    }
    // Where a machine has more members than GPUs, they take them in turn.
    const int sharers = (neighbours + device->gpu_count - 1) / device->gpu_count;
    self->device = device->ops->room(device) / (uint64_t)sharers + device->voxel_bytes;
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

// Small volumes stay whole, as those in device memory must. Returns their bytes.
static uint64_t choose_paged(opr_plan *self, const opr_device *device, uint64_t room)
{
    const opr_grid_needs *needs = &self->needs;
    uint64_t held = 0;
    for (int n = 0; n < needs->count; n++) {
        const opr_volume *volume = needs->list[n].volume;
        int first = 0;
        while (needs->list[first].volume != volume)
            first++;
        if (first < n) {
            self->is_paged[n] = self->is_paged[first];
            continue;
        }
        const cost own = whole_cost(device, needs, volume);
        self->is_paged[n] = volume->header.memory == OPR_MEMORY_HOST &&
                            (volume->header.streamed || own.exceeds_texture ||
                             held + own.device > room / WHOLE_SHARE);
        held += self->is_paged[n] ? 0 : own.device;
    }
    return held;
}

// ---- Overviews ----

static int stride_for(const opr_volume *volume, size_t most_voxels)
{
    const opr_volume *summary = opr_summary_of(volume);
    const int unit = opr_volume_coarseness(summary);
    opr_grid_region all = opr_whole_region(summary, unit);
    while (opr_region_voxels(&all) > most_voxels)
        all = opr_whole_region(summary, all.stride + unit * (1 + all.stride / unit / 16));
    return all.stride;
}

// Returns their bytes.
static uint64_t choose_overviews(opr_plan *self, const opr_device *device, const opr_scene *scene,
                                 uint64_t room)
{
    opr_grid_needs *needs = &self->needs;
    cost total = {.exceeds_texture = true};
    for (size_t most = MOST_OVERVIEW_VOXELS;
         most && (total.exceeds_texture || total.device > room / OVERVIEW_SHARE); most /= 2) {
        total = (cost){0};
        for (int n = 0; n < needs->count; n++) {
            opr_grid_need *need = &needs->list[n];
            if (!self->is_paged[n])
                continue;
            need->key.stride = stride_for(need->volume, most);
            add_cost(device, need, opr_region_of_need(need).size, &total);
        }
    }
    self->held.is_for_paging = true;
    for (size_t i = 0; i < scene->instance_count; i++) {
        const int *of = needs->of[i];
        self->held.values[i] = needs->list[of[OPR_GRID_VALUES]].key.stride;
        if (of[OPR_GRID_LABELS] >= 0)
            self->held.labels[i] = needs->list[of[OPR_GRID_LABELS]].key.stride;
    }
    return total.device;
}

// ---- Pages ----

// Leaves out the finest levels of a pyramid until the tables of the rest fit.
static bool fit_tables(opr_plan *self, int n, int bits, uint64_t room, uint64_t *bytes)
{
    const opr_volume *volume = self->needs.list[n].volume;
    int *level = &self->finest_level[n];
    const int levels = volume->summary ? volume->header.level_count : 1;
    uint64_t own = 0;
    self->pages[n] = 0;
    for (*level = levels; *level > 0; --*level) {
        const int64_t *size = volume->levels[*level - 1].size;
        if (opr_page_table_bytes(size, bits) > room - own)
            break;
        own += opr_page_table_bytes(size, bits);
        self->pages[n] += opr_count_pages(size, bits);
    }
    *bytes += own;
    return *level < (opr_keeps_level(volume) ? 1 : levels);
}

// Returns how many slots each grid would get, or 0 if the page tables do not fit.
static uint64_t try_bits(opr_plan *self, int bits, uint64_t room, uint64_t held, uint64_t *each)
{
    uint64_t grids = 0, tables = 0;
    for (int n = 0; n < self->needs.count; n++)
        grids += self->is_paged[n];
    const uint64_t share = room / TABLE_SHARE;
    const uint64_t allowed = share > LEAST_TABLE_BYTES ? share : LEAST_TABLE_BYTES;
    bool all_fit = true;
    *each = 0;
    for (int n = 0; n < self->needs.count; n++)
        if (self->is_paged[n]) {
            all_fit &= fit_tables(self, n, bits, allowed / grids, &tables);
            *each +=
                opr_slot_bytes(bits, opr_type_size(opr_widest_type(&self->needs.list[n])), false);
        }
    held += tables < share ? tables : share;
    self->bits = bits;
    self->pool_bytes = held < room ? room - held : 0;
    return all_fit && *each ? self->pool_bytes / *each : 0;
}

// A team's member should hold little beyond its slab.
static int most_bits(const opr_plan *self)
{
    int64_t slices = 0;
    for (int n = 0; n < self->needs.count; n++) {
        const int64_t own = self->needs.list[n].volume->header.size[2];
        slices = own > slices ? own : slices;
    }
    int bits = MOST_BITS;
    while (self->team && bits > LEAST_BITS && 2 << bits > slices / self->team->size)
        bits--;
    return bits;
}

// Large bricks waste least on their aprons, but a small budget needs small ones.
static opr_status choose_bits(opr_plan *self, const opr_budget *budget, uint64_t room,
                              uint64_t held, opr_error *err)
{
    uint64_t each = 0, most = 0;
    int best = MOST_BITS;
    for (int bits = most_bits(self); bits >= LEAST_BITS && most < AMPLE_SLOTS; bits--) {
        const uint64_t slots = try_bits(self, bits, room, held, &each);
        best = slots > most ? bits : best;
        most = slots > most ? slots : most;
    }
    if (most < LEAST_SLOTS)
        return OPR_FAIL(
            err, OPR_ERR_MEMORY,
            "a budget of %.3g MiB is too small to page these volumes; raise it to %.3g "
            "MiB or more",
            mebibytes(budget->device),
            mebibytes(2 * (room > held + LEAST_SLOTS * each ? room : held + LEAST_SLOTS * each)));
    try_bits(self, best, room, held, &each);
    self->most_pending =
        (uint32_t)fmin(fmax((double)budget->host / PENDING_SHARE / (double)each, 2), MOST_PENDING);
    return OPR_OK;
}

// A team's slabs divide its largest volume, and each member reaches a page further on either side.
static void count_reached(opr_plan *self, const opr_scene *scene)
{
    const opr_slabs slabs = opr_slabs_of(scene, self->team);
    const double share =
        self->team ? fmin(1.0 / self->team->size + (2 << self->bits) / (double)slabs.size[2], 1)
                   : 1;
    for (int n = 0; n < self->needs.count; n++) {
        const int64_t *size = self->needs.list[n].volume->header.size;
        const bool is_divided = memcmp(size, slabs.size, sizeof slabs.size) == 0;
        self->reached[n] = (uint64_t)ceil((double)self->pages[n] * (is_divided ? share : 1));
    }
}

// For a lit volume of integers alone, stored gradients save six fetches in seven. But they take
// most of the pool, so the rest of it must still be ample. A modest pool is no more than ample.
static void size_pool(opr_plan *self, const opr_device *device, const opr_scene *scene,
                      bool is_modest)
{
    const opr_transfer_params *transfer = opr_transfer_describe(scene->instances->transfer);
    const size_t width = opr_type_size(opr_widest_type(self->needs.list));
    const uint64_t plain = opr_slot_bytes(self->bits, width, false);
    const uint64_t fused = opr_slot_bytes(self->bits, width, true);
    const double slots =
        fmin(1.1 * (double)self->reached[0], (double)ample_pool_bytes / (double)plain);
    self->stores_gradients = device->ops->store_gradients && scene->instance_count == 1 &&
                             self->needs.count == 1 && width < sizeof(float) &&
                             transfer->mode == OPR_MODE_COMPOSITE &&
                             transfer->lighting == OPR_LIGHTING_PHONG &&
                             slots * (double)fused <= (double)self->pool_bytes;
    const uint64_t most =
        self->stores_gradients ? ample_pool_bytes / plain * fused : ample_pool_bytes;
    if (is_modest && self->pool_bytes > most)
        self->pool_bytes = most;
}

// On the CPU the same budget also holds the volumes' chunks and overviews.
static opr_status share_out(opr_plan *self, const opr_budget *budget, const opr_device *device,
                            const opr_scene *scene, opr_error *err)
{
    const bool on_host = device->ops->backend == OPR_BACKEND_CPU;
    const uint64_t room = budget->device / 16 * (on_host ? 10 : 15);
    const uint64_t whole = choose_paged(self, device, room);
    bool pages_any = false, keeps_any = self->fits;
    for (int n = 0; n < self->needs.count; n++) {
        pages_any |= self->is_paged[n];
        keeps_any |= self->is_paged[n] && opr_keeps_level(self->needs.list[n].volume);
    }
    if (!pages_any || whole >= room)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "a volume in device memory cannot be split, and the scene is paged because "
                        "%s; keep it on the host",
                        self->reason);
    OPR_TRY(
        choose_bits(self, budget, room, whole + choose_overviews(self, device, scene, room), err));
    count_reached(self, scene);
    size_pool(self, device, scene, !budget->given && !keeps_any);
    return OPR_OK;
}

opr_status opr_plan_scene(opr_budget *budget, opr_device *device, const opr_scene *scene,
                          opr_plan *out, opr_error *err)
{
    *out = (opr_plan){.gradient_room = UINT64_MAX, .held = opr_select_whole()};
    if (!scene->instance_count)
        return OPR_OK;
    OPR_TRY(find_team(scene, &out->team, err));
    opr_list_grid_needs(scene, &out->held, &out->needs);
    const cost whole = whole_cost(device, &out->needs, NULL);
    bool has_pyramid = false;
    for (int n = 0; n < out->needs.count; n++)
        has_pyramid |= out->needs.list[n].volume->summary != NULL;
    if (!budget->given && !out->team && !has_pyramid && !whole.exceeds_texture &&
        whole.device < SURELY_FITS)
        return OPR_OK;
    find_budget(budget, device, scene, out->team);
    const bool on_host = device->ops->backend == OPR_BACKEND_CPU;
    const uint64_t in_host = whole.passing + (on_host ? whole.device : 0);
    out->fits = whole.device / (uint64_t)(out->team ? out->team->size : 1) <= budget->device;
    out->reason = out->team               ? "several processes share it"
                  : whole.exceeds_texture ? "it exceeds this GPU's largest texture"
                  : !out->fits || in_host > budget->host / 16 * 15 ? "it exceeds the memory budget"
                  : has_pyramid                                    ? "it is a large pyramid"
                                                                   : NULL;
    if (budget->given || out->reason)
        out->gradient_room = out->reason ? 0 : budget->given - whole.device;
    return out->reason ? share_out(out, budget, device, scene, err) : OPR_OK;
}
