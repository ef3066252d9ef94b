#include "render/outofcore/brick.h"

#include "kernels/device/cpu/kernels.h"
#include "render/backend/paging.h"

#include <float.h>
#include <stdlib.h>

// Around the apron: the stand-ins for missing voxels reach this far, and cubic samples less.
enum { MARGIN = 3 };

static int clamped(int index, int size)
{
    return index < 0 ? 0 : index < size ? index : size - 1;
}

opr_grid_region opr_brick_region(const opr_volume *volume, const opr_brick_order *order)
{
    opr_grid_region box = {.stride = 1};
    for (int axis = 0; axis < 3; axis++) {
        const int size = (int)opr_volume_level(volume, order->source.level)->size[axis];
        const int first = order->first[axis] - 1;
        box.origin[axis] = clamped(first - MARGIN, size);
        box.size[axis] =
            clamped(first + opr_brick_side(order->bits) - 1 + MARGIN, size) - box.origin[axis] + 1;
    }
    return box;
}

static bool lies_within(const opr_value_ranges *own, const opr_value_ranges *assumed)
{
    return (own->valid[0] > own->valid[1] ||
            (own->valid[0] >= assumed->valid[0] && own->valid[1] <= assumed->valid[1])) &&
           (!own->has_missing || assumed->has_missing) &&
           (!opr_ranges_mask(own) || opr_ranges_mask(assumed));
}

// Leaves `out` NULL for a brick that exceeds the assumed ranges. Release it even on failure.
static opr_status read_voxels(const opr_volume *volume, const opr_grid_region *box, opr_brick *self,
                              opr_grid **out, opr_error *err)
{
    const opr_brick_order *order = &self->order;
    OPR_TRY(order->held ? opr_grid_copy_box(order->held, box, out, err)
                        : opr_read_part(volume, &order->source, box, out, err));
    if (order->is_labels) {
        opr_grid *stored = *out;
        *out = NULL;
        const opr_status status = opr_index_grid(stored, !order->held, out, &self->labels, err);
        opr_grid_release(&stored);
        OPR_TRY(status);
    }
    self->found = (*out)->stored;
    if (order->held || order->is_labels)
        return OPR_OK;
    self->exceeds = !lies_within(&self->found, &order->assumed);
    if (!self->exceeds)
        return opr_grid_fit(*out, &order->assumed, err);
    opr_grid_release(out);
    return OPR_OK;
}

// Gives the field that size, and its min-max grid to the caller to free. The voxels lie in a box of
// the size `stored`.
static opr_status find_ranges(const void *voxels, opr_type type, const int size[3],
                              const int stored[3], opr_field *field, opr_range **out,
                              opr_error *err)
{
    *field = (opr_field){.cpu.rows = voxels};
    opr_set_field_size(field, size, type);
    if (!(*out = reallocarray(NULL, opr_macrocell_count(field), sizeof **out)))
        return opr_fail_memory(err, opr_ranges_bytes(field), "a brick");
    const opr_index_box all = opr_whole_box(stored), macrocells = opr_whole_box(field->macrocells);
    opr_cpu_find_ranges(field, &all, &macrocells, *out);
    return OPR_OK;
}

static opr_status add_stand_ins(opr_grid *part, opr_error *err)
{
    opr_field field;
    opr_range *ranges = NULL;
    OPR_TRY(find_ranges(part->voxels, part->type, part->size, part->size, &field, &ranges, err));
    float *marked = malloc(part->count * sizeof *marked);
    if (marked) {
        opr_cpu_add_stand_ins(&field, ranges, marked);
        free(part->owned);
        part->voxels = part->owned = marked;
    }
    free(ranges);
    return marked ? OPR_OK : opr_fail_memory(err, part->count * sizeof *marked, "a brick");
}

// Beyond the volume's faces, a brick repeats their voxels. `first` is its first voxel in the part.
static void cut_out(const opr_grid *part, const int first[3], int side, char *to)
{
    const size_t width = opr_type_size(part->type);
    const int begin = clamped(-first[0], side + 1);
    const int end = clamped(part->size[0] - first[0], side + 1);
    for (int row = 0; row < side * side; row++, to += (size_t)side * width) {
        const int y = clamped(first[1] + row % side, part->size[1]);
        const int z = clamped(first[2] + row / side, part->size[2]);
        if (begin < end)
            opr_grid_copy_row(part, first[0] + begin, y, z, end - begin, 1,
                              to + (size_t)begin * width);
        for (int x = begin ? 0 : end; x < side; x = x + 1 == begin ? end : x + 1)
            opr_grid_copy_row(part, clamped(first[0] + x, part->size[0]), y, z, 1, 1,
                              to + (size_t)x * width);
    }
}

// The brick's macrocells begin within its apron.
static opr_status find_cells(opr_brick *self, opr_type type, opr_error *err)
{
    const int side = opr_brick_side(self->order.bits), inner = 1 << self->order.bits;
    const size_t n = (size_t)inner >> OPR_CELL_BITS, m = 2 * n;
    const size_t apron = (size_t)((side + 1) * side + 1) * opr_type_size(type);
    const int size[3] = {inner, inner, inner}, stored[3] = {side, side, side};
    opr_field field;
    opr_range *ranges = NULL;
    OPR_TRY(find_ranges((char *)self->voxels + apron, type, size, stored, &field, &ranges, err));
    for (size_t cell = 0; cell < n * n * n; cell++) {
        const opr_range *first = ranges + 2 * ((cell / n / n * m + cell / n % n) * m + cell % n);
        opr_range all = {FLT_MAX, -FLT_MAX};
        for (size_t i = 0; i < 8; i++) {
            const opr_range one = first[(i / 4 * m + i / 2 % 2) * m + i % 2];
            all.low = one.low < all.low ? one.low : all.low;
            all.high = one.high > all.high ? one.high : all.high;
        }
        self->cells[cell] = all;
    }
    free(ranges);
    return OPR_OK;
}

static opr_status make_brick(opr_grid *part, const opr_grid_region *box, opr_brick *self,
                             opr_error *err)
{
    const opr_brick_order *order = &self->order;
    opr_grid_find_range(part, self->range);
    self->is_uniform = self->range[0] == self->range[1] && !self->found.has_missing;
    if (self->is_uniform || self->range[0] > self->range[1])
        return OPR_OK;
    if (part->stored.has_missing)
        OPR_TRY(add_stand_ins(part, err));
    const size_t bytes = opr_brick_voxels(order->bits) * opr_type_size(part->type);
    self->voxels = malloc(bytes);
    self->cells = malloc(opr_brick_cells(order->bits) * sizeof *self->cells);
    if (!self->voxels || !self->cells)
        return opr_fail_memory(err, bytes, "a brick");
    int first[3];
    for (int axis = 0; axis < 3; axis++)
        first[axis] = order->first[axis] - 1 - box->origin[axis];
    cut_out(part, first, opr_brick_side(order->bits), self->voxels);
    return find_cells(self, part->type, err);
}

void opr_brick_read(const opr_volume *volume, opr_brick *self)
{
    const opr_grid_region box = opr_brick_region(volume, &self->order);
    opr_grid *part = NULL;
    opr_status status = read_voxels(volume, &box, self, &part, &self->failure);
    if (status == OPR_OK && part)
        status = make_brick(part, &box, self, &self->failure);
    if (status != OPR_OK && !*self->failure.message) // a reader may give a status alone
        opr_fail(&self->failure, status, "a volume's reader failed");
    self->failure.status = status;
    opr_grid_release(&part);
}

void opr_brick_release(opr_brick *self)
{
    opr_grid_release(&self->order.held);
    opr_label_list_release(&self->labels);
    free(self->voxels);
    free(self->cells);
}
