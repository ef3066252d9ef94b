#include "kernels/cpu/kernels.h"

#include "kernels/cpu/device.h"
#include "kernels/pixel.h"

#include <omp.h>
#include <stdatomic.h>

// Neighbouring rays read the same voxels, so each thread takes a square of them.
enum { TILE = 16 };

void opr_cpu_find_ranges(const opr_field *field, opr_type type, opr_range *ranges)
{
#pragma omp parallel for collapse(2) schedule(static)
    for (int z = 0; z < field->cells[2]; z++)
        for (int y = 0; y < field->cells[1]; y++)
            for (int x = 0; x < field->cells[0]; x++)
                ranges[opr_cell_index(field, x, y, z)] = opr_cell_range(field, type, x, y, z);
}

static void spread(const opr_field *field, int axis, const uint8_t *from, uint8_t *to)
{
#pragma omp parallel for collapse(2) schedule(dynamic, 64)
    for (int z = 0; z < field->cells[2]; z++)
        for (int y = 0; y < field->cells[1]; y++)
            for (int x = 0; x < field->cells[0]; x++)
                to[opr_cell_index(field, x, y, z)] = opr_cell_spread(field, from, axis, x, y, z);
}

void opr_cpu_find_distances(const opr_medium *medium, const opr_cell_maps *maps)
{
    const opr_field *field = &medium->field;
    const size_t count = opr_cell_index(field, 0, 0, field->cells[2]);
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < count; i++)
        maps->scratch[i] = opr_cell_mark(&medium->look, maps->visible_before, maps->ranges[i]);
    spread(field, 0, maps->scratch, maps->distances);
    spread(field, 1, maps->distances, maps->scratch);
    spread(field, 2, maps->scratch, maps->distances);
}

OPR_KERNEL uint64_t march_tile(const opr_frame *shared, unsigned variant, int left, int bottom)
{
    // With a copy, the compiler knows that writing a pixel cannot change the frame.
    const opr_frame frame = *shared;
    uint64_t samples = 0;
    for (int y = bottom; y < opr_min_int(bottom + TILE, frame.film.height); y++)
        for (int x = left; x < opr_min_int(left + TILE, frame.film.width); x++)
            samples += (uint64_t)opr_render_pixel(&frame, variant, x, y);
    return samples;
}

// In these, `known` is the part of the variant that is already a compile-time constant.
OPR_KERNEL uint64_t march_tile_shaded(const opr_frame *frame, unsigned variant, unsigned known,
                                      int left, int bottom)
{
    if (variant & OPR_VARIANT_EXTRAS)
        return march_tile(frame, known | OPR_VARIANT_EXTRAS, left, bottom);
    return march_tile(frame, known, left, bottom);
}

OPR_KERNEL uint64_t march_tile_of_type(const opr_frame *frame, unsigned variant, unsigned known,
                                       int left, int bottom)
{
    const unsigned shaded = known | OPR_VARIANT_SHADED;
    if (variant & OPR_VARIANT_GRADIENT_OPACITY)
        return march_tile_shaded(frame, variant, shaded | OPR_VARIANT_GRADIENT_OPACITY, left,
                                 bottom);
    if (variant & OPR_VARIANT_SHADED)
        return march_tile_shaded(frame, variant, shaded, left, bottom);
    return march_tile_shaded(frame, variant, known, left, bottom);
}

// Turns the variant from a run-time value into a compile-time one.
static uint64_t march_any_tile(const opr_frame *frame, unsigned variant, int left, int bottom)
{
    switch (variant & OPR_VARIANT_TYPE) {
    case OPR_U8:
        return march_tile_of_type(frame, variant, OPR_U8, left, bottom);
    case OPR_I16:
        return march_tile_of_type(frame, variant, OPR_I16, left, bottom);
    case OPR_U16:
        return march_tile_of_type(frame, variant, OPR_U16, left, bottom);
    default:
        return march_tile_of_type(frame, variant, OPR_F32, left, bottom);
    }
}

bool opr_cpu_march(const opr_frame *frame, unsigned variant, const opr_scene *scene,
                   uint64_t *samples)
{
    const int columns = (frame->film.width + TILE - 1) / TILE;
    const int tiles = columns * ((frame->film.height + TILE - 1) / TILE);
    atomic_bool cancelled = false;
    uint64_t total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
    for (int tile = 0; tile < tiles; tile++) {
        if (atomic_load(&cancelled))
            continue;
        total += march_any_tile(frame, variant, tile % columns * TILE, tile / columns * TILE);
        if (scene->cancel && omp_get_thread_num() == 0 && scene->cancel(scene->cancel_user))
            atomic_store(&cancelled, true);
    }
    *samples = total;
    return !atomic_load(&cancelled);
}
