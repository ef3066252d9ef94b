// What the renderer asks of a back end. The renderer decides when data is out of date; a back end
// owns the memory and runs the kernels.
#ifndef OPR_RENDER_BACKEND_H
#define OPR_RENDER_BACKEND_H

#include "core/grid.h"
#include "render/table.h"

enum {
    OPR_DEVICE_NAME_SIZE = 256,
    OPR_MAX_NEEDS = 5 * OPR_MAX_INSTANCES, // grids in one march: values, colours and labels
    OPR_SLOTS = 512,                       // a grid in each; most are for blocks
};

// voxel = fetched value x scale + offset
typedef struct opr_units {
    double scale, offset;
} opr_units;

// One march. All pointers to the caller's buffers and to the parts are still the host's own.
typedef struct opr_job {
    opr_frame frame;
    unsigned variant;
    opr_lamp *lamp; // NULL without shadows; the back end clears `is_stale`
} opr_job;

// The first member of every back end's state.
typedef struct opr_device {
    const struct opr_backend_ops *ops;
    opr_log log;
    int cuda_ordinal;
    uint64_t gradient_room; // bytes that stored gradients may take, all together
    uint64_t voxel_bytes;   // that it holds, those included
    char name[OPR_DEVICE_NAME_SIZE];
} opr_device;

typedef struct opr_backend_ops {
    opr_backend backend;
    opr_status (*open)(const opr_renderer_params *params, opr_device **out, opr_error *err);
    void (*close)(opr_device *device);

    // Comes first in each render.
    opr_status (*begin)(opr_device *device, const opr_target *target, opr_error *err);

    // The bytes that a grid would take, or UINT64_MAX if it cannot be held at all.
    uint64_t (*cost)(const opr_device *device, const int size[3], opr_type type);
    // Most of the memory that is free, where that is not the host's.
    uint64_t (*room)(opr_device *device);

    // Memory for the kernels, until the next call; and a copy between any two kinds, which waits.
    opr_status (*reserve)(opr_device *device, size_t bytes, void **memory, opr_error *err);
    opr_status (*copy)(opr_device *device, void *to, const void *from, size_t bytes,
                       opr_error *err);

    // Copies a new grid. `field` has its sizes already. Fills in the range of a grid in device
    // memory.
    opr_status (*set_grid)(opr_device *device, int slot, opr_grid *grid, opr_field *field,
                           opr_units *units, opr_error *err);
    void (*release)(opr_device *device, int slot);

    // Takes a new table, which lives until the next one, and with `remap` rebuilds the cell maps.
    // `medium` has everything but its pointers already.
    opr_status (*set_table)(opr_device *device, int slot, const opr_table *table, bool remap,
                            opr_medium *medium, opr_error *err);

    // Takes the styles of a slot's labels, which live until the next ones, and points to its copy.
    opr_status (*set_styles)(opr_device *device, int slot, const opr_rgba **styles, size_t count,
                             opr_error *err);

    // Gives memory to the lamp's clouds, which have their sizes already.
    opr_status (*set_lamp)(opr_device *device, opr_lamp *lamp, opr_error *err);

    opr_status (*march)(opr_device *device, const opr_job *job, const opr_scene *scene,
                        const opr_target *target, opr_error *err);
    opr_status (*filter)(opr_device *device, const opr_filter *filter, const void *source,
                         const opr_target *target, opr_error *err);
    void (*stats)(opr_device *device, bool wait, opr_render_stats *stats);
} opr_backend_ops;

extern const opr_backend_ops opr_cpu_backend;
extern const opr_backend_ops opr_cuda_backend;

// Lays out a filter's passes and returns how many there are. `weights` is the back end's copy of
// the filter's, and `between` holds a picture in floats if there are two passes.
int opr_plan_filter(const opr_filter *filter, const float *weights, const void *source,
                    void *between, const opr_target *target, opr_filter_pass passes[2]);

static inline size_t opr_picture_bytes(int width, int height, opr_pixel_format format)
{
    return (size_t)width * (size_t)height * (format == OPR_PIXEL_RGBA32F ? sizeof(opr_rgba) : 4);
}

// Whether values and gradients are filtered alike, and at the same places.
static inline bool opr_may_fuse(const opr_frame *frame, unsigned variant)
{
    return (variant & OPR_VARIANT_SHADED) &&
           !(variant & (OPR_VARIANT_PREINTEGRATED | OPR_VARIANT_MIXTURE)) &&
           !frame->medium.field.nearest;
}

static inline void opr_set_sampling(opr_field *field, opr_sampling sampling)
{
    field->nearest = sampling == OPR_SAMPLING_NEAREST;
    field->cubic = sampling == OPR_SAMPLING_CUBIC;
    field->values = field->nearest ? field->blocky : field->smooth;
}

enum { OPR_CLOUDS = OPR_LAMP_LEVELS + 1 };

static inline opr_cloud *opr_cloud_at(opr_lamp *lamp, int index)
{
    return index < OPR_LAMP_LEVELS ? &lamp->density[index] : &lamp->light.reach;
}

static inline void opr_set_field_size(opr_field *field, const int size[3], opr_type type)
{
    field->type = type;
    for (int axis = 0; axis < 3; axis++) {
        field->size[axis] = size[axis];
        field->cells[axis] = (size[axis] + OPR_CELL_VOXELS - 1) / OPR_CELL_VOXELS;
    }
}

static inline size_t opr_cell_count(const opr_field *field)
{
    return (size_t)field->cells[0] * (size_t)field->cells[1] * (size_t)field->cells[2];
}

// The maps share one allocation of this size.
static inline size_t opr_cell_maps_bytes(const opr_field *field)
{
    return opr_cell_count(field) * (sizeof(opr_range) + 3);
}

static inline opr_cell_maps opr_cell_maps_in(void *memory, const opr_field *field)
{
    const size_t count = opr_cell_count(field);
    uint8_t *bytes = (uint8_t *)memory + count * sizeof(opr_range);
    return (opr_cell_maps){.ranges = memory,
                           .to_visible = bytes,
                           .to_dense = bytes + count,
                           .corners = bytes + 2 * count};
}

// Points a medium at a back end's copy of the table, and at its maps.
static inline void opr_connect(opr_medium *medium, const opr_table *table, opr_cell_maps *maps)
{
    medium->look.entries = table->entries;
    medium->look.sums = table->sums;
    medium->look.opacities = table->opacities;
    medium->look.by_gradient = table->by_gradient;
    medium->to_visible = maps->to_visible;
    medium->to_dense = maps->to_dense;
    medium->corners = maps->corners;
    maps->visible_before = table->visible_before;
    maps->dense_before = table->dense_before;
}

#endif
