#include "render/slots.h"

#include "core/transfer.h"

#include <stdlib.h>
#include <string.h>

size_t opr_list_needs(const opr_scene *scene, const opr_selection *regions, opr_held *held,
                      opr_need needs[OPR_MAX_NEEDS])
{
    opr_need *next = needs;
    for (size_t i = 0; i < scene->instance_count; i++) {
        const opr_instance *one = &scene->instances[i];
        const opr_label_map *map = one->labels;
        const opr_grid_region *region = &regions->values[i];
        opr_held_instance *to = &held->instances[i];
        *to = (opr_held_instance){0};
        *next++ = (opr_need){one->volume,     one->channel, one->frame,
                             OPR_ROLE_VALUES, region,       opr_transfer_serial(one->transfer),
                             &to->values};
        for (int c = 0; c < 3 && one->channel == OPR_CHANNEL_RGB; c++)
            *next++ =
                (opr_need){one->volume, c, one->frame, OPR_ROLE_COLOR, region, 0, &to->colors[c]};
        if (map)
            *next++ = (opr_need){map->volume,     map->channel,        map->frame,
                                 OPR_ROLE_LABELS, &regions->labels[i], 0,
                                 &to->labels};
    }
    return (size_t)(next - needs);
}

static bool holds_any_piece(const opr_holding *holding, const opr_need *wanted)
{
    return holding->volume_serial == opr_volume_serial(wanted->volume) &&
           holding->channel == wanted->channel && holding->frame == wanted->frame &&
           holding->role == wanted->role;
}

bool opr_holds(const opr_holding *holding, const opr_need *wanted)
{
    return holds_any_piece(holding, wanted) &&
           memcmp(&holding->region, wanted->region, sizeof holding->region) == 0;
}

bool opr_holdings_have(const opr_holdings *self, const opr_scene *scene,
                       const opr_selection *regions)
{
    opr_need needs[OPR_MAX_NEEDS];
    opr_held unused;
    const size_t count = opr_list_needs(scene, regions, &unused, needs);
    for (const opr_need *wanted = needs; wanted < needs + count; wanted++) {
        int slot = 0;
        while (slot < self->slot_count && !opr_holds(&self->slots[slot], wanted))
            slot++;
        if (slot == self->slot_count)
            return false;
    }
    return true;
}

// From the best slot for a need to the worst.
typedef enum match { SAME_TABLE, SAME_GRID, HAS_MEMORY, EMPTY } match;

static bool suits(const opr_holding *holding, const opr_need *wanted, match how)
{
    if (holding->is_needed)
        return false;
    if (how <= SAME_GRID)
        return opr_holds(holding, wanted) &&
               (how == SAME_GRID || holding->transfer_serial == wanted->transfer_serial);
    return how == EMPTY ? !holding->is_used
                        : holding->is_used && holding->role == wanted->role && !holding->is_kept;
}

static opr_holding *find_slot(opr_holdings *self, const opr_need *needs, size_t index, match how)
{
    const opr_need *wanted = &needs[index];
    for (const opr_need *n = needs; n < wanted && wanted->role != OPR_ROLE_VALUES; n++)
        if (n->volume == wanted->volume && n->channel == wanted->channel &&
            n->frame == wanted->frame && n->role == wanted->role)
            return *n->holding;
    for (opr_holding *holding = self->slots; holding < self->slots + self->slot_count; holding++)
        if (suits(holding, wanted, how))
            return holding;
    return how == EMPTY ? &self->slots[self->slot_count++] : NULL;
}

static void match_all(opr_holdings *self, const opr_need *needs, size_t count, match how)
{
    for (size_t i = 0; i < count; i++) {
        opr_holding **holding = needs[i].holding;
        *holding = *holding ? *holding : find_slot(self, needs, i, how);
        if (*holding)
            (*holding)->is_needed = true;
    }
}

static void empty(opr_holding *holding)
{
    opr_label_list_release(&holding->labels);
    free(holding->table);
    free(holding->styles);
    *holding = (opr_holding){0};
}

// Every frame goes through the same blocks, so of those that it uses, the one just drawn is the one
// that it will need last.
static uint64_t dispensability(const opr_holdings *self, const opr_holding *holding)
{
    if (holding->is_lasting)
        return 0;
    return holding->last_frame + 1 < self->frames ? UINT64_MAX - holding->last_march
                                                  : holding->last_march;
}

static void make_room(opr_holdings *self, opr_device *device, const opr_need *needs, size_t count,
                      uint64_t room)
{
    uint64_t bytes = 0;
    size_t slots = count;
    for (const opr_need *n = needs; n < needs + count; n++) {
        const opr_type type =
            n->role == OPR_ROLE_LABELS ? OPR_U16 : opr_held_type(n->volume, n->channel);
        bytes += room ? device->ops->cost(device, n->region->size, type) : 0;
    }
    for (opr_holding *holding = self->slots; holding < self->slots + self->slot_count; holding++) {
        holding->is_kept = false;
        for (const opr_need *n = needs; n < needs + count && room && !holding->is_needed; n++)
            holding->is_kept |= holds_any_piece(holding, n);
        bytes += holding->is_kept ? holding->bytes : 0;
        slots += holding->is_kept;
    }
    while (bytes > room || slots > OPR_SLOTS) {
        opr_holding *gone = NULL;
        for (opr_holding *holding = self->slots; holding < self->slots + self->slot_count;
             holding++)
            if (holding->is_kept &&
                (!gone || dispensability(self, holding) > dispensability(self, gone)))
                gone = holding;
        if (!gone)
            return;
        gone->is_kept = false;
        bytes -= gone->bytes;
        slots--;
    }
}

void opr_assign_slots(opr_holdings *self, opr_device *device, const opr_need *needs, size_t count,
                      const opr_selection *regions)
{
    for (int slot = 0; slot < self->slot_count; slot++)
        self->slots[slot].is_needed = false;
    match_all(self, needs, count, SAME_TABLE);
    match_all(self, needs, count, SAME_GRID);
    make_room(self, device, needs, count, regions->room);
    // Of several, one that is yet to be replaced could hold more than the budget has left.
    if (count == 1 || !regions->room)
        match_all(self, needs, count, HAS_MEMORY);
    for (int slot = 0; slot < self->slot_count; slot++) {
        opr_holding *holding = &self->slots[slot];
        if (holding->is_used && !holding->is_needed && !holding->is_kept) {
            device->ops->release(device, slot);
            empty(holding);
        }
    }
    match_all(self, needs, count, EMPTY);
    self->marches++;
    for (opr_holding *holding = self->slots; holding < self->slots + self->slot_count; holding++)
        if (holding->is_needed) {
            holding->is_lasting = regions->is_lasting;
            holding->last_frame = self->frames;
            holding->last_march = self->marches;
        }
}

void opr_holdings_release(opr_holdings *self)
{
    for (int slot = 0; slot < self->slot_count; slot++)
        empty(&self->slots[slot]);
}
