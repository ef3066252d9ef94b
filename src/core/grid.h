// A grid is one channel of one frame in memory, in a type that the marcher can sample. Volumes
// and renderers share grids by reference count, so either may be destroyed first.
#ifndef OPR_CORE_GRID_H
#define OPR_CORE_GRID_H

#include "core/numbers.h"

#include <opalray/opalray.h>

#include <stdatomic.h>

// Of the values as a volume stores them. An empty range has its higher end first.
typedef struct opr_value_ranges {
    double valid[2];
    double missing[2]; // empty unless a finite voxel lies in it
    bool has_missing;  // in that range, or not finite
} opr_value_ranges;

// Whether some finite voxels have to be replaced by NaN.
static inline bool opr_ranges_mask(const opr_value_ranges *ranges)
{
    return ranges->missing[0] <= ranges->missing[1];
}

// Missing voxels are NaN or infinite in a grid, whatever the volume stores for them.
typedef struct opr_grid {
    atomic_int references;
    int size[3];
    size_t count;
    opr_type type;     // OPR_U8, OPR_I16, OPR_U16 or OPR_F32
    opr_memory memory; // on a device, the back end has to find `low`, `high` and `has_missing`
    const void *voxels;
    int64_t strides[5];      // on a device, as in opr_volume_params; on the host they are packed
    void *owned;             // the allocation behind `voxels`, unless they are the volume's
    double slope, intercept; // data value = slope x voxel + intercept
    double low, high;        // the range of the finite voxels; 0 and 0 if there are none
    opr_value_ranges stored; // of the whole frame, before any conversion

    // A pyramid's finer levels may exceed the range of its summary, so `low` and `high` leave them
    // room. Gradients and colours then still go by this, the summary's, in data units.
    bool has_nominal_range;
    double nominal_range[2];

    struct opr_minmax *minmax;       // may be NULL
    struct opr_transects *transects; // of the whole frame, if there is a min-max grid
} opr_grid;

// Wraps voxels of the header's size and type. `owned` is NULL or the allocation behind `voxels`,
// which the grid takes over even on failure.
opr_status opr_grid_wrap(const opr_volume_params *header, const void *voxels, void *owned,
                         opr_grid **out, opr_error *err);

// Converts them if need be. A part of a volume is converted as the whole would be.
opr_status opr_grid_fit(opr_grid *grid, const opr_value_ranges *whole, opr_error *err);

// Takes over other voxels of the same type, scale and range, even on failure.
opr_status opr_grid_like(const opr_grid *model, const int size[3], void *owned, opr_grid **out,
                         opr_error *err);

opr_grid *opr_grid_retain(opr_grid *grid);
void opr_grid_release(opr_grid **grid);

// Copies the description. The copy owns nothing, and lasts only as long as the grid.
void opr_grid_view(const opr_grid *grid, opr_grid *view);

static inline bool opr_type_is_native(opr_type type)
{
    return type <= OPR_F32;
}

// Of the finite ones among some voxels or all, as they lie. Without any it is empty.
void opr_grid_range_of(const opr_grid *grid, size_t first, size_t count, double out[2]);
void opr_grid_find_range(const opr_grid *grid, double out[2]);

// Copies `count` voxels of a row from `x` on, or with a `stride` the middle one of each so many.
void opr_grid_copy_row(const opr_grid *grid, int x, int y, int z, int count, int stride, void *out);

// The range in data units, lowest first even where the slope is negative.
void opr_grid_data_range(const opr_grid *grid, double *min, double *max);

// The nominal range if it has one, and otherwise that.
void opr_grid_nominal_range(const opr_grid *grid, double *min, double *max);

static inline double opr_nominal_span(const opr_grid *grid)
{
    const double slope = grid->slope < 0 ? -grid->slope : grid->slope;
    return grid->has_nominal_range ? grid->nominal_range[1] - grid->nominal_range[0]
                                   : slope * (grid->high - grid->low);
}

// The data value of the voxel at an index.
static inline double opr_grid_value(const opr_grid *grid, size_t index)
{
    return grid->slope * opr_load_number(grid->voxels, grid->type, index) + grid->intercept;
}

// Passes over a grid widen this many voxels at a time, so that each is written once for all types.
enum { OPR_RUN = 1024 };

static inline size_t opr_run_length(size_t first, size_t count)
{
    return count - first < OPR_RUN ? count - first : OPR_RUN;
}

static inline size_t opr_run_count(size_t count)
{
    return (count + OPR_RUN - 1) / OPR_RUN;
}

// A thread takes this many voxels at a time, which is worth waking it for.
enum { OPR_TURN = 64 * OPR_RUN, OPR_RUNS_IN_TURN = OPR_TURN / OPR_RUN };

#endif
