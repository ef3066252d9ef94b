#include "core/labels.h"

#include "base/common.h"
#include "base/memory.h"
#include "core/grid_cache.h"
#include "core/levels.h"
#include "core/missing.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LABELS = 1 << 16, PLACE_BITS = 17, PLACES = 1 << PLACE_BITS };

// Where a label is in the hash table, or where it would go.
static uint32_t *place_of(const opr_label_list *list, int64_t label)
{
    size_t place = (uint64_t)label * 0x9e3779b97f4a7c15 >> (64 - PLACE_BITS);
    while (list->places[place] && list->labels[list->places[place] - 1] != label)
        place = (place + 1) % PLACES;
    return &list->places[place];
}

size_t opr_label_index(const opr_label_list *list, int64_t label)
{
    const uint32_t place = *place_of(list, label);
    return place ? place - 1 : list->count;
}

opr_status opr_label_list_add(opr_label_list *list, double label, uint16_t *index, opr_error *err)
{
    const double whole = isnan(label) ? 0 : round(label);
    if (!(fabs(whole) <= 0x1p53) || fabs(label - whole) > 0.01)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT,
                        "the label map holds %g, but labels are whole numbers; use a segmentation "
                        "that has not been interpolated",
                        label);
    uint32_t *place = place_of(list, (int64_t)whole);
    if (!*place && list->count == MOST_LABELS)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "the label map has over %d different labels; merge some", MOST_LABELS);
    if (!*place) {
        list->labels[list->count++] = (int64_t)whole;
        *place = (uint32_t)list->count;
    }
    *index = (uint16_t)(*place - 1);
    return OPR_OK;
}

// A missing voxel has label 0. With `is_stored`, those have not been replaced by NaN.
static opr_status index_labels(const opr_grid *grid, bool is_stored, opr_label_list *list,
                               uint16_t *indices, opr_error *err)
{
    double last = 0, run[OPR_RUN];
    uint16_t index = 0;
    for (size_t first = 0; first < grid->count; first += OPR_RUN) {
        const size_t length = opr_run_length(first, grid->count);
        opr_voxels_widen(grid->type, grid->voxels, first, length, run);
        for (size_t i = 0; i < length; i++) {
            const double *missing = grid->stored.missing;
            const double value = is_stored && run[i] >= missing[0] && run[i] <= missing[1]
                                     ? 0
                                     : grid->slope * run[i] + grid->intercept;
            if (value != last)
                OPR_TRY(opr_label_list_add(list, value, &index, err));
            last = value;
            if (indices)
                indices[first + i] = index;
        }
    }
    return OPR_OK;
}

bool opr_index_known_labels(const opr_grid *stored, opr_label_list *list, uint16_t *indices)
{
    const size_t known = list->count;
    return index_labels(stored, true, list, indices, NULL) == OPR_OK && list->count == known;
}

opr_status opr_label_list_create(opr_label_list *list, opr_error *err)
{
    *list = (opr_label_list){.labels = calloc(MOST_LABELS, sizeof *list->labels),
                             .places = calloc(PLACES, sizeof *list->places)};
    return list->labels && list->places
               ? opr_label_list_add(list, 0, &(uint16_t){0}, err)
               : opr_fail_memory(err, PLACES * sizeof *list->labels, "the labels");
}

opr_status opr_index_grid(const opr_grid *grid, bool is_stored, opr_grid **out,
                          opr_label_list *list, opr_error *err)
{
    OPR_TRY(opr_label_list_create(list, err));
    const size_t bytes = grid->count * sizeof(uint16_t);
    uint16_t *indices = opr_allocate_large(bytes);
    const opr_status status = indices ? index_labels(grid, is_stored, list, indices, err)
                                      : opr_fail_memory(err, bytes, "the labels");
    if (status != OPR_OK) {
        free(indices);
        return status;
    }
    const int *size = grid->size;
    return opr_grid_create(
        opr_volume_params(.size = {size[0], size[1], size[2]}, .type = OPR_U16, .slope = 1),
        indices, indices, out, err);
}

// Labels of over 24 bits do not survive in a grid of floats, so those are read again as they are.
opr_status opr_grid_of_labels(const opr_volume *volume, int channel, int frame, int stride,
                              opr_grid **out, opr_label_list *list, opr_error *err)
{
    opr_grid *grid = NULL, *exact = NULL;
    volume = opr_summary_of(volume);
    OPR_TRY(opr_volume_load(volume, channel, frame, err));
    OPR_TRY(opr_volume_coarse_grid(volume, channel, frame, stride, &grid, err));
    opr_status status = OPR_OK;
    if (stride == 1 && opr_loses_labels(volume, grid)) {
        const opr_grid_region all = opr_whole_region(volume, 1);
        status = opr_scan_read_stored(&(opr_scan){volume, channel, frame, .kept = NULL}, NULL, &all,
                                      &exact, err);
    }
    if (exact)
        exact->stored = grid->stored;
    if (status == OPR_OK)
        status = opr_index_grid(exact ? exact : grid, exact != NULL, out, list, err);
    opr_grid_release(&exact);
    opr_grid_release(&grid);
    return status;
}

static opr_status list_slab(void *list, const opr_grid *slab, int y, int z, opr_error *err)
{
    (void)y, (void)z;
    return index_labels(slab, false, list, NULL, err);
}

static opr_status list_all(const opr_label_map *map, opr_label_list *list, opr_error *err)
{
    if (!map->volume)
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "the volume is NULL");
    const opr_volume *volume = map->volume;
    if (opr_full_header(volume)->streamed) {
        OPR_TRY(opr_label_list_create(list, err));
        return opr_scan_run(&(opr_scan){volume, map->channel, map->frame, .alone = true}, list_slab,
                            list, err);
    }
    opr_grid *grid = NULL;
    const opr_status status =
        opr_grid_of_labels(volume, map->channel, map->frame, 1, &grid, list, err);
    opr_grid_release(&grid);
    return status;
}

static int by_label(const void *a, const void *b)
{
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

opr_status opr_label_map_list(const opr_label_map *map, int64_t *labels, size_t capacity,
                              size_t *count, opr_error *err)
{
    opr_label_map own;
    OPR_TRY(OPR_STRUCT_IN(opr_label_map, &own, map, err));
    if (!count || (capacity && !labels))
        return OPR_FAIL(err, OPR_ERR_ARGUMENT, "opr_label_map_list: `labels` or `count` is NULL");
    opr_label_list list = {0};
    const opr_status status = list_all(&own, &list, err);
    *count = status == OPR_OK ? list.count : 0;
    if (*count && capacity) {
        qsort(list.labels, list.count, sizeof *labels, by_label);
        memcpy(labels, list.labels,
               (capacity < list.count ? capacity : list.count) * sizeof *labels);
    }
    opr_label_list_release(&list);
    return status;
}

void opr_label_list_release(opr_label_list *list)
{
    free(list->labels);
    free(list->places);
    *list = (opr_label_list){0};
}
