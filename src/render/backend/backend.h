// What the renderer asks of a back end. The renderer decides when data is out of date; a back end
// owns the memory and runs the kernels.
#ifndef OPR_RENDER_BACKEND_BACKEND_H
#define OPR_RENDER_BACKEND_BACKEND_H

#include "base/common.h"
#include "core/transects.h"
#include "kernels/passes.h"
#include "render/table_data.h"

enum {
    OPR_DEVICE_NAME_SIZE = 256,
    OPR_SLOTS = 5 * OPR_MAX_INSTANCES, // one for each entry of the voxel cache
};

// voxel = fetched value x scale + offset
typedef struct opr_units {
    double scale, offset;
} opr_units;

// Some of a back end's memory.
typedef struct opr_buffer {
    void *memory;
    size_t bytes;
} opr_buffer;

// What a back end's scratch memory is for. Each has its own.
typedef enum opr_scratch {
    OPR_SCRATCH_RAYS,   // between the passes of a paged render
    OPR_SCRATCH_COARSE, // a downscaled picture
    OPR_SCRATCH_MARKS,  // of the macrocells around a patch
    OPR_SCRATCH_ROWS,   // of transects, on their way to the host
    OPR_SCRATCH_UPLOAD, // a brick or some page updates, on their way into place
    OPR_SCRATCHES,
} opr_scratch;

// New voxels for part of a grid.
typedef struct opr_patch {
    const opr_grid *whole;            // as it was measured
    opr_grid *part;                   // of its type and scale
    opr_index_box voxels, macrocells; // the first holds all that the second depend on
} opr_patch;

// What a back end has allocated for one instance. It starts as zeros.
typedef struct opr_instance_memory {
    opr_buffer maps, styles;
} opr_instance_memory;

// One march. All pointers to the caller's buffers and to the instances are still the host's own.
typedef struct opr_job {
    opr_launch_params params;
    unsigned features;
    opr_integrator integrator;
    double longest_ray;             // in steps
    opr_light_volume *light_volume; // NULL without shadows; the back end clears `is_stale`
} opr_job;

// The first member of every back end's state.
typedef struct opr_device {
    const struct opr_backend_ops *ops;
    opr_log log;
    int cuda_ordinal, gpu_count; // the second counts all of the machine's
    uint64_t gradient_room;      // bytes that stored gradients may take, all together
    uint64_t voxel_bytes;        // that it holds, those included
    char name[OPR_DEVICE_NAME_SIZE];
} opr_device;

typedef struct opr_backend_ops {
    opr_backend backend;
    const struct opr_paging_ops *paging;
    opr_status (*open)(const opr_renderer_params *params, opr_device **out, opr_error *err);
    void (*close)(opr_device *device);

    // Comes first in each render.
    opr_status (*begin)(opr_device *device, const opr_target *target, opr_error *err);

    // The bytes that a grid and its min-max grid would take, or UINT64_MAX if it cannot be held at
    // all.
    uint64_t (*cost)(const opr_device *device, const int size[3], opr_type type);
    // Most of the memory that is free, where that is not the host's.
    uint64_t (*room)(opr_device *device);

    // Memory for the kernels, until the next call for it; and a copy between any two kinds, which
    // waits.
    opr_status (*reserve)(opr_device *device, opr_scratch which, size_t bytes, void **memory,
                          opr_error *err);
    opr_status (*copy)(opr_device *device, void *to, const void *from, size_t bytes,
                       opr_error *err);

    // Copies a new grid into a slot. `field` has its sizes already. Fills in the range of a grid in
    // device memory.
    opr_status (*set_grid)(opr_device *device, int slot, opr_grid *grid, opr_field *field,
                           opr_units *units, opr_error *err);
    void (*release_grid)(opr_device *device, int slot);

    // Replaces part of a slot's grid. A part in device memory may turn out not to lie in the range
    // of the whole; `fits` is then cleared, and the slot must be set anew.
    opr_status (*patch_grid)(opr_device *device, int slot, const opr_patch *patch,
                             const opr_field *field, bool *fits, opr_error *err);

    // opr_transects_add() for a part in device memory. NULL for a back end without any.
    opr_status (*gather)(opr_device *device, const opr_grid *part, const int origin[3],
                         opr_transects *transects, opr_error *err);

    // Precomputes a slot's gradients, if there is room and they are out of date, and points `field`
    // to them. NULL for a back end that always computes gradients as it goes.
    opr_status (*store_gradients)(opr_device *device, int slot, opr_field *field, opr_error *err);

    // Takes an instance's new table, which lives until the next one, and with `remap` rebuilds its
    // skip maps from the slot's min-max grid. `medium` has everything but those pointers already.
    opr_status (*set_table)(opr_device *device, int slot, opr_instance_memory *memory,
                            const opr_table_data *table, bool remap, opr_medium *medium,
                            opr_error *err);

    // Rebuilds those maps around some macrocells that have been patched.
    opr_status (*patch_maps)(opr_device *device, int slot, opr_instance_memory *memory,
                             const opr_table_data *table, const opr_index_box *patched,
                             opr_medium *medium, opr_error *err);

    // Takes an instance's label styles, which live until the next ones, and points to its copy.
    opr_status (*set_styles)(opr_device *device, opr_instance_memory *memory,
                             const opr_rgba **styles, size_t count, opr_error *err);
    void (*release_instance)(opr_device *device, opr_instance_memory *memory);

    // Gives memory to the light volume's textures, which have their sizes already.
    opr_status (*set_light_volume)(opr_device *device, opr_light_volume *light_volume,
                                   opr_error *err);

    opr_status (*march)(opr_device *device, const opr_job *job, const opr_scene *scene,
                        const opr_target *target, opr_error *err);
    // One pass of kernels/film/downscale.h in device memory. NULL for a back end without any.
    opr_status (*downscale)(opr_device *device, const opr_downscaling *pass, bool upsamples,
                            opr_error *err);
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

// Whether values and gradients are filtered alike, so one fetch may give both.
static inline bool opr_may_fuse(const opr_launch_params *params, unsigned features)
{
    for (const opr_medium *m = params->media; m < params->media + params->instance_count; m++)
        if ((m->features & OPR_FEATURE_SHADED) && m->field.nearest)
            return false;
    return (features & OPR_FEATURE_SHADED) && !(features & OPR_FEATURE_ISOSURFACE);
}

static inline void opr_set_sampling(const opr_device *device, opr_field *field,
                                    opr_sampling sampling)
{
    field->nearest = sampling == OPR_SAMPLING_NEAREST;
    field->cubic = sampling == OPR_SAMPLING_CUBIC;
    if (device->ops->backend == OPR_BACKEND_CUDA)
        field->cuda.values = field->nearest ? field->cuda.point : field->cuda.linear;
}

static inline void opr_amplify_gradients(const opr_device *device, opr_field *field, float gain,
                                         bool from_stored)
{
    for (opr_vec3 *row = field->to_gradient; row < field->to_gradient + 3; row++)
        *row = (opr_vec3){row->x * gain, row->y * gain, row->z * gain};
    if (device->ops->backend != OPR_BACKEND_CUDA)
        return;
    field->cuda.gradients = from_stored ? field->cuda.gradients : 0;
    field->cuda.gradient_gain *= gain;
    field->cuda.gradient_bias *= gain;
}

enum { OPR_LIGHT_TEXTURES = OPR_DENSITY_LEVELS + OPR_VISIBILITY_TEXTURES };

static inline opr_texture3d *opr_light_texture_at(opr_light_volume *light_volume, int index)
{
    return index < OPR_DENSITY_LEVELS ? &light_volume->density[index]
                                      : &light_volume->light.visibility[index - OPR_DENSITY_LEVELS];
}

static inline void opr_set_field_size(opr_field *field, const int size[3], opr_type type)
{
    field->type = type;
    field->paging = (opr_paging){0};
    for (int axis = 0; axis < 3; axis++) {
        field->size[axis] = size[axis];
        field->macrocells[axis] = (size[axis] + OPR_MACROCELL_SIDE - 1) / OPR_MACROCELL_SIDE;
    }
}

static inline opr_index_box opr_whole_box(const int size[3])
{
    return (opr_index_box){{0, 0, 0}, {size[0], size[1], size[2]}};
}

// By `margin` on each side, but not beyond a grid of this size.
static inline opr_index_box opr_grown_box(opr_index_box box, int margin, const int size[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const int end = box.first[axis] + box.size[axis] + margin;
        box.first[axis] = box.first[axis] > margin ? box.first[axis] - margin : 0;
        box.size[axis] = (end < size[axis] ? end : size[axis]) - box.first[axis];
    }
    return box;
}

static inline size_t opr_macrocell_count(const opr_field *field)
{
    return (size_t)field->macrocells[0] * (size_t)field->macrocells[1] *
           (size_t)field->macrocells[2];
}

static inline size_t opr_ranges_bytes(const opr_field *field)
{
    return opr_macrocell_count(field) * sizeof(opr_range);
}

// An instance's three skip maps share one allocation of this size. A paged field has none.
static inline size_t opr_skip_maps_bytes(const opr_field *field)
{
    return field->paging.pages ? 0 : 3 * opr_macrocell_count(field);
}

// Points a medium at a back end's copy of the table and at the memory of its skip maps. Returns
// what the passes need to build all of those. The octants come last, and until then are scratch.
static inline opr_skip_maps opr_connect(opr_medium *medium, const opr_table_data *table,
                                        const opr_range *ranges, uint8_t *maps)
{
    medium->table.entries = table->entries;
    medium->table.sums = table->sums;
    medium->table.opacities = table->opacities;
    medium->table.by_gradient = table->by_gradient;
    if (medium->field.paging.pages) {
        medium->visible_before = table->visible_before;
        medium->dense_before = table->dense_before;
        return (opr_skip_maps){0};
    }
    const size_t count = opr_macrocell_count(&medium->field);
    const opr_index_box all = opr_whole_box(medium->field.macrocells);
    const opr_skip_maps passes = {ranges,
                                  table->visible_before,
                                  table->dense_before,
                                  maps,
                                  maps + count,
                                  maps + 2 * count,
                                  all,
                                  all,
                                  {maps + 2 * count, NULL}};
    medium->to_visible = passes.to_visible;
    medium->to_dense = passes.to_dense;
    medium->octants = passes.octants;
    return passes;
}

// Confines those passes to the surroundings of a patch. A cubic sample reaches one macrocell
// further than the distances do.
static inline opr_status opr_confine(opr_device *device, const opr_index_box *patched,
                                     opr_skip_maps *maps, opr_error *err)
{
    const opr_index_box all = maps->marked;
    maps->changed = opr_grown_box(*patched, OPR_MAX_DISTANCE, all.size);
    maps->marked = opr_grown_box(maps->changed, OPR_MAX_DISTANCE - 1, all.size);
    const int *size = maps->marked.size;
    const size_t count = (size_t)size[0] * (size_t)size[1] * (size_t)size[2];
    void *memory = NULL;
    OPR_TRY(device->ops->reserve(device, OPR_SCRATCH_MARKS, 2 * count, &memory, err));
    maps->scratch[0] = memory;
    maps->scratch[1] = maps->scratch[0] + count;
    return OPR_OK;
}

// Brings a lattice of voxels from any CUDA device to the host, packed. Strides are in bytes.
opr_status opr_cuda_fetch(const void *first, opr_type type, const int64_t size[3],
                          const int64_t strides[3], float *out, opr_error *err);

#endif
