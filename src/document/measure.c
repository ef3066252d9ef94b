#include "document/measure.h"

#include "base/common.h"

#include <stdlib.h>

enum { RUN = 1024 };

double mark_degrees(const mark *angle)
{
    double a[3], b[3], across[3];
    advance(angle->points[0], angle->points[1], -1, a);
    advance(angle->points[2], angle->points[1], -1, b);
    cross(a, b, across);
    return atan2(length_of(across), dot(a, b)) * (180 / M_PI);
}

double mark_volume(const mark *sphere)
{
    return 4 * M_PI / 3 * pow(sphere->radius, 3);
}

// ---- Sums ----

// Of differences from the first value, which keeps a small deviation of large values exact.
typedef struct sums {
    uint64_t count;
    double first, sum, squares, min, max;
} sums;

static void add_value(sums *self, double value)
{
    if (!isfinite(value))
        return;
    if (!self->count++)
        self->first = self->min = self->max = value;
    self->sum += value - self->first;
    self->squares += (value - self->first) * (value - self->first);
    self->min = value < self->min ? value : self->min;
    self->max = value > self->max ? value : self->max;
}

static region_values values_of(const sums *self)
{
    const double n = (double)self->count;
    if (!self->count)
        return (region_values){0, NAN, NAN, NAN, NAN};
    const double spread = fmax(self->squares - self->sum * self->sum / n, 0);
    return (region_values){self->count, self->first + self->sum / n, sqrt(spread / fmax(n - 1, 1)),
                           self->min, self->max};
}

// ---- Rows of voxels ----

// One channel of one frame, and how a row of some grid's voxels lies in its space.
typedef struct field {
    const opr_volume *volume;
    int channel, frame;
    opr_matrix from_grid;
} field;

static opr_status check_size(const opr_volume *volume, const int64_t size[3], const char *name,
                             opr_error *err)
{
    const opr_volume_params *header = opr_volume_header(volume);
    const uint64_t bytes = (uint64_t)(size[0] * size[1] * size[2]) * opr_type_size(header->type);
    return header->streamed && (header->team || bytes > header->memory_budget / 3)
               ? OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                          "%s: is streamed, and so much of it cannot be measured; raise the memory "
                          "budget, or choose a coarser `level`",
                          name)
               : OPR_OK;
}

static opr_status check_whole(const opr_volume *volume, const char *name, opr_error *err)
{
    return check_size(volume, opr_volume_header(volume)->size, name, err);
}

static field field_of(const instance_list *list, size_t index, opr_matrix grid)
{
    const opr_instance *what = &list->instances[index];
    return (field){
        what->volume, what->channel, what->frame,
        opr_matrix_multiply(opr_matrix_inverse(document_volume_pose(list->items[index])), grid)};
}

static opr_status read_row(const field *self, const int64_t first[3], int count, double *values,
                           opr_error *err)
{
    const double *m = self->from_grid.m;
    opr_lattice row = {.across = {m[0], m[1], m[2]}, .width = count, .height = 1};
    opr_matrix_map_point(&self->from_grid,
                         (double[]){(double)first[0], (double)first[1], (double)first[2]},
                         row.first);
    return opr_volume_sample_lattice(self->volume, self->channel, self->frame, OPR_SAMPLING_NEAREST,
                                     &row, values, err);
}

// Goes through a box of voxels in runs along x. It starts as {low, high}, with `high` beyond it.
typedef struct runs {
    int64_t low[3], high[3], at[3];
    int count;
} runs;

static bool next_run(runs *self)
{
    if (!self->count)
        memcpy(self->at, self->low, sizeof self->at);
    self->at[0] += self->count;
    for (int axis = 0; axis < 2 && self->at[axis] >= self->high[axis]; axis++) {
        self->at[axis] = self->low[axis];
        self->at[axis + 1]++;
    }
    const int64_t left = self->high[0] - self->at[0];
    self->count = left < RUN ? (int)left : RUN;
    return self->count > 0 && self->at[1] < self->high[1] && self->at[2] < self->high[2];
}

// ---- Spheres ----

bool instance_has_values(const instance_list *list, size_t index)
{
    return !property_shows_labels(&list->items[index]->base->recipe);
}

opr_status measure_sphere(const instance_list *list, size_t index, const mark *sphere,
                          region_values *out, opr_error *err)
{
    const document_volume *item = list->items[index];
    const opr_matrix grid = document_volume_grid(item), to_index = opr_matrix_inverse(grid);
    const field values = field_of(list, index, grid);
    double centre[3], row[RUN];
    opr_matrix_map_point(&to_index, sphere->points[0], centre);
    runs box = {0};
    for (int axis = 0; axis < 3; axis++) {
        const double *m = to_index.m + axis;
        const double reach = sphere->radius * length_of((double[]){m[0], m[4], m[8]});
        const double size = (double)opr_volume_header(item->volume)->size[axis];
        box.low[axis] = (int64_t)clamp(floor(centre[axis] - reach), 0, size);
        box.high[axis] = (int64_t)clamp(ceil(centre[axis] + reach) + 1, 0, size);
    }
    OPR_TRY(check_size(
        item->volume,
        (int64_t[]){box.high[0] - box.low[0], box.high[1] - box.low[1], box.high[2] - box.low[2]},
        item->name, err));
    sums found = {0};
    const double limit = sphere->radius * sphere->radius * (1 + 1e-12);
    while (next_run(&box)) {
        OPR_TRY(read_row(&values, box.at, box.count, row, err));
        double steps[3], first[3], p[3];
        for (int axis = 0; axis < 3; axis++)
            steps[axis] = (double)box.at[axis] - centre[axis];
        opr_matrix_map_direction(&grid, steps, first);
        for (int i = 0; i < box.count; i++) {
            advance(first, grid.m, i, p);
            if (dot(p, p) <= limit)
                add_value(&found, row[i]);
        }
    }
    *out = values_of(&found);
    return OPR_OK;
}

// ---- Labels ----

opr_status list_labels(const document_volume *item, int place, label_measure **out, size_t *count,
                       opr_error *err)
{
    enum { MOST = 1 << 16 };
    opr_label_map map;
    *out = NULL;
    *count = 0;
    if (!document_volume_labels(item, place, &map))
        return OPR_OK;
    OPR_TRY(check_whole(map.volume, item->name, err));
    int64_t *all = malloc(MOST * sizeof *all);
    size_t found = 0;
    opr_status status = all ? opr_label_map_list(&map, all, MOST, &found, err)
                            : opr_fail_memory(err, MOST * sizeof *all, "the labels");
    *out = found ? calloc(found, sizeof **out) : NULL;
    if (found && !*out)
        status = opr_fail_memory(err, found * sizeof **out, "the labels");
    for (size_t i = 0; i < found && *out; i++)
        if (all[i])
            (*out)[(*count)++].label = all[i];
    free(all);
    return status;
}

static int by_label(const void *key, const void *item)
{
    const int64_t a = *(const int64_t *)key, b = ((const label_measure *)item)->label;
    return (a > b) - (a < b);
}

// Adds to `found`, for each label, the values at the voxels of a grid that have it.
static opr_status sum_by_label(const field *map, const field *values, const int64_t size[3],
                               const label_measure *labels, size_t count, sums *found,
                               opr_error *err)
{
    double marks[RUN], row[RUN], last = 0;
    const label_measure *own = NULL;
    for (runs box = {.high = {size[0], size[1], size[2]}}; next_run(&box);) {
        OPR_TRY(read_row(map, box.at, box.count, marks, err));
        bool has_row = false;
        for (int i = 0; i < box.count; i++) {
            if (marks[i] == 0 || !isfinite(marks[i]))
                continue;
            if (marks[i] != last)
                own =
                    bsearch(&(int64_t){llround(marks[i])}, labels, count, sizeof *labels, by_label);
            last = marks[i];
            if (!has_row)
                OPR_TRY(read_row(values, box.at, box.count, row, err));
            has_row = true;
            if (own)
                add_value(&found[own - labels], row[i]);
        }
    }
    return OPR_OK;
}

// A label's volume is that of its own voxels. Values are those of the measured volume's voxels,
// whose centres may lie in a label of any grid.
static opr_status measure_with(const instance_list *list, const document_volume *item,
                               const opr_label_map *map, label_measure *labels, size_t count,
                               sums *found, opr_error *err)
{
    const opr_volume_params *header = opr_volume_header(map->volume);
    const opr_matrix pose = document_volume_pose(item);
    field marks = {map->volume, map->channel, map->frame, opr_matrix_of(header->index_to_lps)};
    const double voxel =
        fabs(opr_matrix_determinant(&marks.from_grid) * opr_matrix_determinant(&pose));
    OPR_TRY(sum_by_label(&marks, &marks, header->size, labels, count, found, err));
    for (size_t n = 0; n < count; n++)
        labels[n].volume = (double)found[n].count * voxel;
    for (size_t i = 0; i < list->count; i++) {
        memset(found, 0, count * sizeof *found);
        const document_volume *measured = list->items[i];
        const opr_matrix grid = document_volume_grid(measured);
        const field values = field_of(list, i, grid);
        marks.from_grid = opr_matrix_multiply(opr_matrix_inverse(pose), grid);
        if (instance_has_values(list, i)) {
            OPR_TRY(check_whole(measured->volume, measured->name, err));
            OPR_TRY(sum_by_label(&marks, &values, opr_volume_header(measured->volume)->size, labels,
                                 count, found, err));
        }
        for (size_t n = 0; n < count; n++)
            labels[n].values[i] = values_of(&found[n]);
    }
    return OPR_OK;
}

opr_status measure_labels(const instance_list *list, const document_volume *item, int place,
                          label_measure *labels, size_t count, opr_error *err)
{
    opr_label_map map;
    if (!count || !document_volume_labels(item, place, &map))
        return OPR_OK;
    sums *found = calloc(count, sizeof *found);
    if (!found)
        return opr_fail_memory(err, count * sizeof *found, "the labels");
    const opr_status status = measure_with(list, item, &map, labels, count, found, err);
    free(found);
    return status;
}
